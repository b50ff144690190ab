"""Files with a document on each line: plain, or after a name and a label as MALLET takes them."""

import re
from collections.abc import Iterator

import pyarrow as pa

from textmine_spark.errors import InputError
from textmine_spark.reading.records import File, Records, in_batches

# Between tabs, a name or a label may hold spaces.
_TABBED = re.compile(r"([^\t]+)\t([^\t]*)\t(.*)")
_SPACED = re.compile(r"\s*(\S+?),?\s[\s,]*(\S+?),?(?:\s[\s,]*|$)(.*)")


def parse_lines(file: File) -> list[Records]:
    """Empty lines are kept, for they part the paragraphs when lines are joined."""
    rows = ((len(line), (str(number), line.rstrip("\n"))) for number, line in enumerate(file.lines(), 1))
    return _records(["line", "text"], rows)


def parse_mallet(file: File) -> list[Records]:
    def rows() -> Iterator[tuple[int, tuple[str, ...]]]:
        for number, line in enumerate(file.lines(), 1):
            if match := _TABBED.match(line) or _SPACED.match(line.rstrip()):
                yield len(line), match.groups()
            elif line.strip():
                raise InputError(f"line {number:,} does not start with a name and a label")

    return _records(["id", "label", "text"], rows())


def _records(names: list[str], rows: Iterator[tuple[int, tuple[str, ...]]]) -> list[Records]:
    columns = (map(pa.array, zip(*batch, strict=True)) for batch in in_batches(rows))
    return [Records(dict(zip(names, arrays, strict=True))) for arrays in columns]
