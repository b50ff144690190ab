"""The labelled documents, brought to the driver as rows of a matrix."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import BooleanType, FractionalType, IntegralType
from scipy import sparse

from textmine_spark.corpus.columns import WORK, column, find_column, marked, single_valued
from textmine_spark.corpus.tokens import KEY, Batches, Tokens
from textmine_spark.errors import InputError, some_of
from textmine_spark.progress import stage
from textmine_spark.status import OK
from textmine_spark.storage.frames import KeptFrame, fetch_in_pieces
from textmine_spark.storage.packing import one_row, pack_arrays, pack_batch, unpack_arrays, unpack_batch
from textmine_spark.topics.model import LDAModel
from textmine_spark.topics.resources import free_memory

log = logging.getLogger(__name__)

MOST_LABELS = 1000
# The fetched bags, their matrix, a fold's weights, and liblinear's copy of those.
_COPIES = 8
_BYTES_PER_FETCH = 2**27
_OWN = {name: f"textmine {name}" for name in ("label", "unit", "side", "text")}
# As R, Excel, pandas and databases write it. `None` may be a real code.
_NO_LABEL = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]


@dataclass
class Labelled:
    """Only the documents that have features, in an order that does not depend on partitions."""

    # Columns: id, label, side, and hashes of the unit and the text.
    rows: pa.Table
    # Counts of `terms`, or the shares of topics.
    matrix: sparse.csr_array
    terms: pa.Array
    classes: pa.Array
    # Each row's place in `classes`.
    labels: np.ndarray
    # The `id` and `status` of every labelled document.
    statuses: pa.Table


def label_of(documents: DataFrame, name: str) -> Column:
    """Numbers and flags keep their type. Blank text, NaN and the usual signs for nothing are no label."""
    (found,) = single_valued(documents.schema, [name], "label")
    kind, value = documents.schema[found].dataType, column(found)
    if isinstance(kind, IntegralType | BooleanType):
        return value
    if isinstance(kind, FractionalType):
        return F.when(~F.isnan(value) & (F.abs(value) < float("inf")), value.cast("double"))
    return F.when(~_trimmed(value).isin(_NO_LABEL), _trimmed(value))


def fetch_labelled(
    tokens: Tokens, label: str, unit: str | None, split: str | None, topics: LDAModel | None
) -> Labelled:
    documents = tokens.documents
    units = [unit and find_column(documents.columns, unit, "unit"), marked(documents, WORK)]
    names = [_trimmed(column(name)) for name in units if name]
    hashes = (F.when(name.isNotNull(), F.xxhash64(name)) for name in names)
    side = _trimmed(column(find_column(documents.columns, split, "split"))) if split else F.lit("")
    own = {
        _OWN["label"]: label_of(documents, label),
        _OWN["unit"]: F.coalesce(*hashes, F.lit(None).cast("long")),
        _OWN["text"]: F.xxhash64(column(tokens.source.column)),
        _OWN["side"]: F.lower(side),
    }
    chosen = Tokens(documents.withColumns(own).where(column(_OWN["label"]).isNotNull()), tokens.source)
    with stage("Reading the labelled documents", tokens.spark):
        parts = _fetched(_packed(chosen, topics))
    if not parts:
        raise InputError(f"The column '{label}' holds no labels.")
    rows = pa.Table.from_batches(unpack_batch(part.rows) for part in parts).combine_chunks()
    terms, matrix = _joined(parts)
    usable = np.flatnonzero(pc.equal(rows["status"], OK))
    if not len(usable):
        raise InputError("No labelled document has any tokens. Check the option 'text'.")
    order = usable[np.argsort(rows["key"].to_numpy()[usable])]
    kept = rows.take(order)
    classes, labels = _classes(kept["label"].combine_chunks(), label)
    columns = [kept["id"], classes.take(labels), pc.coalesce(kept["unit"], kept["key"]), kept["side"]]
    table = pa.table(columns, ["id", "label", "unit", "side"]).append_column("text", kept["text"])
    return Labelled(table, matrix[order], terms, classes, labels, rows.select(["id", "status"]))


def _trimmed(value: Column) -> Column:
    return F.nullif(F.regexp_replace(value.cast("string"), r"(?U)^\s+|\s+$", ""), F.lit(""))


def _packed(tokens: Tokens, topics: LDAModel | None) -> DataFrame:
    inference = topics.broadcast(tokens.spark) if topics else None

    def pack(batches: Batches) -> Iterator[pa.RecordBatch]:
        for columns, lists in batches:
            if inference:
                statuses, shares = inference.value.share_rows(lists)
                terms, own = pa.array(range(shares.shape[1])), sparse.csr_array(shares)
                arrays = own.data, own.indices, own.indptr
            else:
                statuses, bags = lists.statuses(), lists.bags()
                terms, arrays = bags.terms, (bags.counts.astype(np.float32), bags.codes, bags.offsets)
            yield one_row(
                rows=pack_batch(pa.record_batch([*columns, statuses], ["id", "key", *_OWN, "status"])),
                terms=pack_batch(pa.record_batch([terms], ["term"])),
                matrix=pack_arrays(*arrays),
            )

    return tokens.map(pack, "rows binary, terms binary, matrix binary", ["id", KEY, *_OWN.values()])


def _fetched(packed: DataFrame) -> list[Any]:
    kept = KeptFrame(packed)
    try:
        size = (
            kept.frame.selectExpr("sum(length(rows) + length(terms) + length(matrix))").collect()[0][0] or 0
        )
        if _COPIES * size > (free := free_memory()):
            raise InputError(
                f"Learning from the labelled documents needs {_COPIES * size / 2**30:.1f} GiB on the "
                f"driver, and {free / 2**30:.1f} GiB is free. Learn from a sample, with the option 'where', "
                "then use apply."
            )
        return list(fetch_in_pieces(kept.frame, -(-size // _BYTES_PER_FETCH)))
    finally:
        kept.release()


def _joined(parts: list[Any]) -> tuple[pa.Array, sparse.csr_array]:
    """One matrix, whose terms are in alphabetical order."""
    own_terms = [unpack_batch(part.terms)["term"] for part in parts]
    encoded = pa.concat_arrays(own_terms).dictionary_encode()
    order = pc.sort_indices(encoded.dictionary)
    places = np.argsort(order).astype(np.int32)[encoded.indices]
    blocks = []
    for part, numbers in zip(parts, np.split(places, np.cumsum(list(map(len, own_terms)))), strict=False):
        values, codes, offsets = unpack_arrays(part.matrix)
        shape = len(offsets) - 1, len(order)
        blocks.append(sparse.csr_array((values, numbers[codes], offsets.astype(np.int32)), shape))
    return encoded.dictionary.take(order), sparse.vstack(blocks, "csr")


def _classes(labels: pa.Array, name: str) -> tuple[pa.Array, np.ndarray]:
    """The distinct labels in order, and each row's place among them."""
    if pa.types.is_string(labels.type):
        labels = _in_one_spelling(labels)
    classes = labels.unique().sort()
    if len(classes) > MOST_LABELS:
        raise InputError(
            f"The column '{name}' has {len(classes):,} labels, and the limit is {MOST_LABELS:,}."
        )
    return classes, pc.index_in(labels, classes).to_numpy()


def _in_one_spelling(labels: pa.Array) -> pa.Array:
    uses, chosen = Counter(labels.to_pylist()), dict[str, str]()
    for spelling in sorted(uses, key=lambda spelling: (-uses[spelling], spelling)):
        chosen.setdefault(spelling.casefold(), spelling)
    merged = [f"'{own}' as '{usual}'" for own in uses if own != (usual := chosen[own.casefold()])]
    if merged:
        log.warning("Labels that differ only in letter case count as one: %s.", some_of(merged))
    return pa.array([chosen[label.casefold()] for label in labels.to_pylist()], pa.string())
