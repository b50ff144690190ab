"""Faults that the user can mend. The command prints one line, and exits with their `status`."""

import difflib
from collections.abc import Iterable


class TextmineError(ValueError):
    """The input or the settings are at fault, or else the run was kept from finishing."""

    status = 2


class InputError(TextmineError):
    """A corpus, model or output folder cannot be used as it is."""


class NothingSelected(InputError):
    """No row meets the condition."""


class RunError(TextmineError):
    """A disk is full, Java has ended or the output is busy. The same run may succeed later."""

    status = 1


class SettingsError(TextmineError):
    """One or more options are wrong."""

    def __init__(self, *faults: str) -> None:
        super().__init__(*faults)
        self.faults = faults

    def __str__(self) -> str:
        if len(self.faults) == 1:
            return self.faults[0]
        return "\n  - ".join([f"{len(self.faults)} faults in the settings:", *self.faults])


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence that names the likely intended word, or nothing."""
    by_spelling = {word.lower().replace("-", "_"): word for word in known}
    close = difflib.get_close_matches(name.lower().replace("-", "_"), by_spelling, n=1)
    return f" Did you mean '{by_spelling[close[0]]}'?" if close else ""


def some_of(items: Iterable[object], most: int = 10) -> str:
    """A list for a message, cut short if it is long."""
    shown = [str(item) for item in items]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")
