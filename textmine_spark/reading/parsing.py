"""A task's work on files that Python parses: their records as packed strings, and a summary of them."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from textmine_spark.corpus.columns import PATH, ROW
from textmine_spark.errors import InputError
from textmine_spark.options.reading import ReadOptions
from textmine_spark.reading.column_types import common_forms, forms_of
from textmine_spark.reading.delimited import parse_delimited
from textmine_spark.reading.json_records import parse_json
from textmine_spark.reading.lines import parse_lines, parse_mallet
from textmine_spark.reading.records import File, Records, in_batches, one_of
from textmine_spark.reading.workbooks import parse_workbook
from textmine_spark.storage.paths import local_path

# A file is decoded whole, and Spark holds no value above 2 GB.
LARGEST_BYTES = 2 * 10**9
TOO_LARGE = f"holds over {LARGEST_BYTES // 10**9} GB, the limit for a file that is not Parquet. Split it"
_MOST_COLUMNS = 2000

_PARSERS: dict[str, Callable[[File], list[Records]]] = {
    "csv": parse_delimited,
    "jsonl": parse_json,
    "xlsx": parse_workbook,
    "lines": parse_lines,
    "mallet": parse_mallet,
}


@dataclass
class Source:
    uri: str
    name: str
    # None for a file that the task opens itself.
    data: bytes | None


@dataclass
class Summary:
    files: int = 0
    records: int = 0
    # By each column's name in lower case: where it first is and how it is spelled there, and its forms.
    places: dict[str, tuple[str, int, str]] = field(default_factory=dict)
    forms: dict[str, set[str] | None] = field(default_factory=dict)
    # By the files' names.
    encodings: dict[str, str] = field(default_factory=dict)
    notices: dict[str, list[str]] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    # Those with records, but without an expected column.
    textless: list[str] = field(default_factory=list)

    def add_column(self, key: str, place: tuple[str, int, str], forms: set[str] | None) -> None:
        self.places[key] = min(self.places.get(key, place), place)
        self.forms[key] = common_forms(self.forms.get(key), forms)

    def add(self, other: Summary) -> None:
        self.files += other.files
        self.records += other.records
        for key, place in other.places.items():
            self.add_column(key, place, other.forms[key])
        self.encodings |= other.encodings
        self.notices |= other.notices
        self.faults |= other.faults
        self.textless += other.textless


@dataclass(frozen=True)
class Parser:
    format: str
    options: ReadOptions
    expected: tuple[str, ...]
    # Columns that stay strings, in lower case.
    untyped: frozenset[str]
    with_places: bool

    def batches(self, sources: Iterable[Source], summary: Summary) -> Iterator[pa.RecordBatch]:
        """The batches' columns have their names in lower case."""
        if self.format == "text":
            texts = (
                (len(text), (source, text))
                for source in sources
                for text in self._parsed(source, summary, lambda file: [file.text()])
            )
            for some in in_batches(texts):
                columns = {"file": [source.name for source, _ in some], "text": [text for _, text in some]}
                records = Records(
                    {name: pa.array(values) for name, values in columns.items()}, {"file": set()}
                )
                yield self._batch(records, "", summary, pa.array([source.uri for source, _ in some]), 0)
            return
        for source in sources:
            first, parsed = summary.records, self._parsed(source, summary, self._records)
            if parsed and not any(one_of(records.columns, self.expected) for records in parsed):
                summary.textless.append(source.name)
            for records in parsed:
                if self.format == "lines":
                    records.columns["file"] = pa.repeat(source.name, len(records.columns["text"]))
                    records.forms["file"] = set()
                yield self._batch(records, source.name, summary, source.uri, summary.records - first)

    def _records(self, file: File) -> list[Records]:
        batches = list(map(_with_one_spelling, _PARSERS[self.format](file)))
        if not batches:
            file.notices.append("it holds no records")
        return batches

    def _parsed(self, source: Source, summary: Summary, parse: Callable[[File], list]) -> list:
        summary.files += 1
        try:
            file = File(_content(source), self.options, self.expected, source.name)
            results = parse(file)
        except InputError as error:
            summary.faults[source.name] = str(error)
            return []
        if file.encoding and not file.encoding.startswith("utf"):
            summary.encodings[source.name] = file.encoding
        if file.notices:
            summary.notices[source.name] = file.notices
        return results

    def _batch(
        self, records: Records, file: str, summary: Summary, uris: pa.Array | str, row: int
    ) -> pa.RecordBatch:
        columns = {}
        for place, (name, values) in enumerate(records.columns.items()):
            key = name.strip().lower()
            if name in records.forms:
                forms = records.forms[name]
            else:
                forms = set() if key in self.untyped else forms_of(values)
            summary.add_column(key, (file, place, name.strip()), forms)
            columns[key] = values
        summary.records += (size := len(next(iter(columns.values()))))
        if self.with_places:
            columns[PATH] = pa.repeat(uris, size) if isinstance(uris, str) else uris
            columns[ROW] = pa.array(range(row, row + size), pa.int64())
        return pa.record_batch(columns)


def _with_one_spelling(records: Records) -> Records:
    """Some records may say `Text` where others say `text`."""
    if not 0 < len(records.columns) <= _MOST_COLUMNS:
        raise InputError(
            f"its records have {len(records.columns):,} columns; the limits are 1 and {_MOST_COLUMNS:,}"
        )
    first: dict[str, str] = {}
    for name in list(records.columns):
        if (known := first.setdefault(name.strip().lower(), name)) != name:
            kept, other = records.columns[known], records.columns.pop(name)
            if pc.and_(kept.is_valid(), other.is_valid()).true_count:
                raise InputError(f"a record has both '{known}' and '{name}'. Rename one")
            records.columns[known] = pc.coalesce(kept, other)
            records.forms[known] = common_forms(records.forms[known], records.forms.pop(name))
    return records


def _content(source: Source) -> bytes:
    try:
        data = source.data if source.data is not None else local_path(source.uri).read_bytes()  # type: ignore[union-attr]
        if source.name.lower().endswith(".gz"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(LARGEST_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(str(getattr(error, "strerror", None) or error)) from None
    if len(data) > LARGEST_BYTES:
        raise InputError(f"it {TOO_LARGE}")
    return data
