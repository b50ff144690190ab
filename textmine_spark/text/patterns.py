"""Users' regular expressions, at work on a batch of texts.

They run in the `regex` module, since Arrow's `\\w` and `\\b` know only ASCII.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

import numpy as np
import pyarrow as pa
import regex

from textmine_spark.errors import InputError
from textmine_spark.options.patterns import compiled

_LEAST_SECONDS, _SECONDS_PER_CHARACTER = 10, 5e-6


def as_strings(texts: pa.Array) -> list[str]:
    """Spark does not validate strings, so a malformed byte is replaced. A null is empty."""
    return [
        text.decode(errors="replace") for text in texts.cast(pa.large_binary()).fill_null(b"").to_pylist()
    ]


def remove_matches(texts: pa.Array, patterns: Sequence[str]) -> tuple[pa.Array, list[np.ndarray]]:
    """The texts without the patterns' matches, and each pattern's number of matches in each text."""
    strings, matches = [text.replace("\r\n", "\n") for text in as_strings(texts)], []
    for pattern in map(compiled, patterns):
        with _naming_slow(pattern):
            results = [pattern.subn("", text, timeout=_patience(text)) for text in strings]
        # A match of nothing removes nothing.
        changed = (count * (len(new) < len(old)) for old, (new, count) in zip(strings, results, strict=True))
        matches.append(np.fromiter(changed, np.int64, len(results)))
        strings = [text for text, _ in results]
    return pa.array(strings, pa.string(), mask=texts.is_null().to_numpy(zero_copy_only=False)), matches


def find_spans(strings: list[str], pattern: str) -> list[np.ndarray]:
    """For each string, the start and end of each match that is not empty, in characters."""
    spans, search = [], compiled(pattern)
    with _naming_slow(search):
        for text in strings:
            found = map(regex.Match.span, search.finditer(text, timeout=_patience(text)))
            pairs = np.fromiter(chain.from_iterable(found), np.int64).reshape(-1, 2)
            spans.append(pairs[pairs[:, 0] < pairs[:, 1]])
    return spans


def _patience(text: str) -> float:
    return _LEAST_SECONDS + _SECONDS_PER_CHARACTER * len(text)


@contextmanager
def _naming_slow(pattern: regex.Pattern) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise InputError(
            f"The pattern '{pattern.pattern}' took too long on one document. "
            "Simplify it: a repeat within a repeat, as in (a+)+, can take without end."
        ) from None
