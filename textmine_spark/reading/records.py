"""What a format's parser is given, and what it gives back."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import pyarrow as pa

from textmine_spark.corpus.columns import look_up
from textmine_spark.errors import InputError
from textmine_spark.options.reading import ReadOptions
from textmine_spark.storage.text_files import decoded

BATCH_CHARACTERS = 2**23


@dataclass
class Records:
    """Columns of strings. `forms` has those columns' possible forms that the parser knows itself."""

    columns: dict[str, pa.Array]
    forms: dict[str, set[str] | None] = field(default_factory=dict)


@dataclass
class File:
    data: bytes
    options: ReadOptions
    # The header is likely to have one of these columns.
    expected: tuple[str, ...]
    name: str = ""
    encoding: str = ""
    notices: list[str] = field(default_factory=list)

    def text(self) -> str:
        """With one kind of line break."""
        return self._decode().replace("\r\n", "\n").replace("\r", "\n")

    def lines(self) -> io.TextIOWrapper:
        if not self.encoding:
            self._decode()
        return io.TextIOWrapper(io.BytesIO(self.data), self.encoding)

    def _decode(self) -> str:
        result = decoded(self.data, named := self.options.encoding_of(self.name))
        if named == "utf-8" and not (result.original_encoding or named).startswith("utf"):
            self.notices.append("it holds bytes that are not UTF-8, and they are read as \ufffd")
            result = decoded(self.data.decode(errors="replace").encode())
        self.data, self.encoding = result.markup, result.original_encoding or "utf-8"
        # A stray zero occurs in real text. UTF-16 is full of them, and a binary file is not Unicode.
        zeros = (text := result.unicode_markup or "").count("\0")
        if zeros > (len(text) // 10 if self.encoding.startswith("utf") else 0):
            raise InputError(
                "it is not text. For UTF-16 without its mark, set the option 'encoding' to utf-16-le"
            )
        return text


def one_of(names: Iterable[str], expected: tuple[str, ...]) -> str | None:
    return next(filter(None, (look_up(names, name) for name in expected)), None)


def in_batches[Item](items: Iterable[tuple[int, Item]]) -> Iterator[list[Item]]:
    """Each item comes after its number of characters."""
    batch, filled = [], 0
    for size, item in items:
        batch.append(item)
        if (filled := filled + size + 8) >= BATCH_CHARACTERS:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch
