"""A corpus's tokens, as Arrow batches that analyses visit in Spark's tasks."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import (
    BooleanType,
    DateType,
    DoubleType,
    FloatType,
    IntegralType,
    StringType,
    StructField,
    StructType,
)

from textmine_spark.corpus.columns import beside, column, gives_way, holds_tokens
from textmine_spark.corpus.documents import as_input, text_columns, text_field, with_results
from textmine_spark.corpus.ids import id_as_text
from textmine_spark.corpus.token_source import OtherCut, TokenSource
from textmine_spark.errors import InputError
from textmine_spark.progress import stage
from textmine_spark.storage.computed import Computed
from textmine_spark.storage.frames import KeptFrame
from textmine_spark.storage.packing import one_row, pack_batch, packed_rows, unpack_batch
from textmine_spark.text.rules import TextRules
from textmine_spark.text.token_lists import TokenLists

# A batch's chosen columns, and its tokens.
Batches = Iterator[tuple[list[pa.Array], TokenLists]]
Visit = Callable[[Batches], Iterator[pa.RecordBatch]]
Describe = Callable[[TokenLists], list[pa.Array]]

# Ask for this among the columns, to get a 64-bit hash of each id as a string.
KEY = "textmine key"

_PLAIN = StringType | IntegralType | DoubleType | FloatType | BooleanType | DateType
# Bins of documents' lengths, three for each doubling.
LENGTH_BOUNDS = np.unique(np.append(0, np.rint(2 ** np.arange(0, 33, 1 / 3)))).astype(np.int64)

_BATCH_BYTES = 10 * 2**20


class Tokens:
    """Tokens that are cut afresh for each use."""

    def __init__(self, documents: DataFrame, source: TokenSource) -> None:
        self.documents, self.source, self.spark = documents, source, documents.sparkSession
        texts = text_columns(documents) | {source.column} - {"id"}
        self.fields = StructType([field for field in documents.schema if field.name not in texts])
        self._input = as_input(documents.schema[source.column])

    def map(self, visit: Visit, schema: StructType | str, columns: Sequence[str] = ()) -> DataFrame:
        """Call `visit` once in each task, with the task's batches."""
        source = self.source

        def cut(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            return visit((batch.columns[1:], source.read(batch.column(0))) for batch in _joined(batches))

        chosen = [F.xxhash64(id_as_text(self.documents)) if name == KEY else column(name) for name in columns]
        numbered = (value.alias(f"c{place}") for place, value in enumerate([self._input, *chosen]))
        return self.documents.select(*numbered).mapInArrow(cut, schema)

    def described(self, describe: Describe, schema: StructType) -> DataFrame:
        """The documents, with the columns that `describe` makes of their tokens."""
        source = self.source

        return with_results(self.documents, self._input, lambda values: describe(source.read(values)), schema)


class TokensWithoutText(Tokens):
    """Their results have every column but the text."""

    def described(self, describe: Describe, schema: StructType) -> DataFrame:
        names = [*self.fields.names, *(f"textmine {name}" for name in schema.names)]

        def visit(batches: Batches) -> Iterator[pa.RecordBatch]:
            for columns, lists in sliced(batches):
                yield pa.record_batch([*columns, *describe(lists)], names)

        fields = zip(names, [*self.fields, *schema], strict=True)
        layout = StructType(
            [StructField(name, field.dataType, True, field.metadata) for name, field in fields]
        )
        results = (column(f"textmine {name}").alias(name) for name in schema.names)
        return self.map(visit, layout, self.fields.names).select(*beside(self.fields, schema.names), *results)

    def computed(self, describe: Describe, schema: StructType) -> Computed | DataFrame:
        """The same table, for Arrow to write where it writes the columns as Spark would."""
        table = self.described(describe, schema)
        if not all(isinstance(field.dataType, _PLAIN) for field in self.fields):
            return table
        names = table.columns
        places = [place for place, field in enumerate(self.fields) if not gives_way(field, schema.names)]

        def visit(batches: Batches) -> Iterator[pa.RecordBatch]:
            for batch in (own for own in batches if len(own[1].has_text)):
                parts = (
                    [*(own[place] for place in places), *describe(lists)]
                    for own, lists in sliced(iter([batch]))
                )
                yield pa.concat_batches([pa.record_batch(part, names) for part in parts])

        return Computed(
            table.schema,
            lambda finish, layout: self.map(lambda own: finish(visit(own)), layout, self.fields.names),
        )


class KeptTokens(TokensWithoutText):
    """Tokens that are cut once, for several passes or steps."""

    def __init__(self, tokens: Tokens) -> None:
        super().__init__(tokens.documents, tokens.source)
        self._carried = [*self.fields.names, KEY]

        def pack(batches: Batches) -> Iterator[pa.RecordBatch]:
            for columns, lists in batches:
                yield one_row(
                    lists=lists.to_bytes(),
                    columns=pack_batch(
                        pa.record_batch(columns, [str(place) for place in range(len(columns))])
                    ),
                    lengths=np.histogram(lists.lengths, LENGTH_BOUNDS)[0].tobytes(),
                )

        schema = "lists binary, columns binary, lengths binary"
        self._kept = KeptFrame(tokens.map(pack, schema, self._carried))
        self._packed = self._kept.frame
        with stage("Reading tokens" if self.source.ready else "Tokenizing", self.spark):
            sizes = self._packed.select("lengths").collect()
        counts = np.frombuffer(b"".join(own for (own,) in sizes), np.int64)
        self.length_counts = counts.reshape(-1, len(LENGTH_BOUNDS) - 1).sum(axis=0)
        self.document_count = int(self.length_counts.sum())
        self.documents_with_tokens = int(self.length_counts[1:].sum())

    def map(self, visit: Visit, schema: StructType | str, columns: Sequence[str] = ()) -> DataFrame:
        places = [self._carried.index(name) for name in columns]

        def unpack(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            return visit(
                (unpack_batch(row[1]).select(places).columns if places else [], TokenLists.from_bytes(row[0]))
                for row in packed_rows(batches)
            )

        packed = self._packed.select("lists", *["columns"] * bool(places))
        return packed.mapInArrow(unpack, schema)

    def in_one_wave(self) -> KeptTokens:
        """The same tokens in one task for each core, for work whose tasks each have a large result."""
        fewer = copy(self)
        fewer._packed = self._packed.coalesce(self.spark.sparkContext.defaultParallelism)
        return fewer

    def release(self) -> None:
        self._kept.release()


class Altered(Tokens):
    """Other tokens, as `alter` makes them of each batch's keys and lists."""

    def __init__(self, tokens: Tokens, alter: Callable[[np.ndarray, TokenLists], TokenLists]) -> None:
        super().__init__(tokens.documents, tokens.source)
        self._whole, self._alter = tokens, alter

    def map(self, visit: Visit, schema: StructType | str, columns: Sequence[str] = ()) -> DataFrame:
        alter = self._alter
        return self._whole.map(
            lambda batches: visit((own, alter(keys.to_numpy(), lists)) for (*own, keys), lists in batches),
            schema,
            [*columns, KEY],
        )


def sliced(batches: Batches) -> Batches:
    for columns, lists in batches:
        for start, part in lists.numbered_slices():
            yield [values.slice(start, len(part.has_text)) for values in columns], part


def _joined(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Much work is done once for each distinct word of a batch, so Spark's 10,000 rows are too few."""
    for first in batches:
        some, size = [first], first.nbytes
        while size < _BATCH_BYTES and (batch := next(batches, None)) is not None:
            some.append(batch)
            size += batch.nbytes
        yield pa.concat_batches(some)


def cut_otherwise(tokens: Tokens, cut: Callable[[pa.Array, TextRules], TokenLists]) -> Tokens:
    """The same documents' text, as the lists that `cut` makes of it under the same rules."""
    text, rules = text_field(tokens.documents), tokens.source.rules
    if holds_tokens(text) or not rules:
        raise InputError(f"This step reads text, and '{tokens.source.column}' holds ready tokens.")
    return Tokens(tokens.documents, OtherCut(text.name, False, rules, cut=lambda texts: cut(texts, rules)))
