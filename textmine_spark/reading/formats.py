"""Which of the files that were found are the corpus, and in which format."""

import re
from collections import Counter

from textmine_spark.errors import InputError, some_of
from textmine_spark.storage.paths import Entry, shown

UNREADABLE = "unreadable"

_ENDINGS = {
    "parquet": "parquet|parq|pq",
    "csv": "csv|tsv|tab",
    "jsonl": "jsonl?|ndjson",
    "xlsx": "xls[xmb]?|ods",
    "text": "txt|text|md",
    UNREADABLE: "pdf|docx?|odt|rtf|epub|html?|xml|ya?ml|log|py|ipynb|zip|tar|bz2|xz|zst|jpe?g|png|ini|db",
}
_ABOUT_THE_CORPUS = re.compile(r"(?i)(readme|licen[cs]e|citation)(\.txt|\.md)?")
_FORMATS_READ = "Parquet, CSV, TSV, JSON Lines, xlsx and text, also with gzip"


def format_of(name: str) -> str | None:
    return next(
        (kind for kind, ending in _ENDINGS.items() if re.search(rf"(?i)\.({ending})(\.gz)?$", name)), None
    )


def choose_files(named: list[Entry], found: list[Entry], asked: str) -> tuple[str, list[Entry]]:
    """The format, and the files to read: all that were `named`, and some of those `found` in folders."""
    kinds = {file: format_of(file.name) for file in found if not _ABOUT_THE_CORPUS.fullmatch(file.name)}
    chosen = asked if asked != "auto" else _usual_format(named, kinds)
    # Spark's own Parquet files need no ending. Otherwise a file without one counts only on request.
    fitting = {"text" if chosen in ("lines", "mallet") else chosen}
    fitting |= {None} if asked != "auto" or chosen == "parquet" else set()  # type: ignore[arg-type]
    files = [file for file, kind in kinds.items() if kind in fitting]
    if not files and not named and asked != "auto":
        files = [file for file, kind in kinds.items() if kind != UNREADABLE]
    return chosen, list(dict.fromkeys(named + files))


def _usual_format(named: list[Entry], kinds: dict[Entry, str | None]) -> str:
    own = {format_of(file.name) or "parquet": shown(file.uri) for file in named}
    if UNREADABLE in own:
        raise InputError(f"Cannot read {own[UNREADABLE]}. The formats are {_FORMATS_READ}.")
    if len(own) > 1:
        raise InputError(f"The inputs differ in format: {some_of(own.values())}. Ingest each by itself.")
    if own:
        return next(iter(own))
    counts = Counter(kind for kind in kinds.values() if kind not in (None, UNREADABLE))
    if not counts or "parquet" in counts:
        return "parquet"
    (first, most), *others = counts.most_common()
    if tied := [str(kind) for kind, count in others if count == most]:
        raise InputError(
            f"The input holds as many {first} files as {' and '.join(tied)} files. "
            "Choose with the option 'format', or name the files."
        )
    return str(first)


def nothing_to_read(where: str, skipped: list[str]) -> InputError:
    others = f" The formats are {_FORMATS_READ}; found: {some_of(skipped, 3)}." * bool(skipped)
    return InputError(f"There are no files to read in {where}.{others}")
