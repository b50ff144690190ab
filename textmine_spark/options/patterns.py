"""Regular expressions as options."""

from typing import Annotated

import regex
from pydantic import AfterValidator, Field


def compiled(pattern: str) -> regex.Pattern:
    """`^` and `$` match at each line."""
    return regex.compile(pattern, regex.MULTILINE)


def _valid(pattern: str) -> str:
    try:
        compiled(pattern)
    except (regex.error, RecursionError) as error:
        raise ValueError(f"'{pattern:.200}' is not a valid regular expression: {error}.") from None
    # Meant as a heading such as [Chorus], this would take single letters out of every word.
    if regex.fullmatch(r"\[[\p{L}\d ]*\p{L}{3}[\p{L}\d :]*\]", pattern):
        raise ValueError(
            f"'{pattern}' matches any one of those letters. For the text itself write '\\{pattern[:-1]}\\]'; "
            f"for the letters, '({pattern})'."
        )
    return pattern


Pattern = Annotated[str, Field(min_length=1), AfterValidator(_valid)]
