"""Some works or documents, each with its mix of topics and its uses of their top words."""

import zlib
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark import Broadcast
from pyspark.sql.types import BooleanType, IntegralType, StringType

from textmine_spark.corpus.columns import POSITION, WORK, column, marked
from textmine_spark.corpus.tokens import Batches, KeptTokens
from textmine_spark.corpus.weighting import count_matrix
from textmine_spark.kernels.bags import take_lists
from textmine_spark.storage.packing import list_rows, one_row, pack_batch, rows_of_lists, unpack_batch
from textmine_spark.text.token_lists import TokenLists
from textmine_spark.topics.model import LDAModel
from textmine_spark.views.excerpts import TOPICS, Outcome, Views

_SAMPLED, _TOPICS_OF_EACH, _TOP_WORDS, _LEAST_SHARE = 500, 8, 10, 0.01
_COLUMNS_TRIED, _COLOURS, _LONGEST_GROUP = 20, 9, 60


def mixture_views(model: LDAModel, outcome: Outcome) -> Views:
    tokens = outcome.tokens
    assert isinstance(tokens, KeptTokens)
    name = marked(tokens.documents, WORK) or "id"
    count = outcome.works or tokens.documents_with_tokens
    if name != "id" and not outcome.works:
        count = tokens.documents.select(column(name)).distinct().count()
    one_in = -(-count // _SAMPLED)
    columns = [
        field.name
        for field in tokens.fields
        if isinstance(field.dataType, StringType | IntegralType | BooleanType)
        and field.name not in ("id", name, marked(tokens.documents, POSITION), name != "id" and "pieces")
    ][:_COLUMNS_TRIED]
    top_words = model.weights.top_words(_TOP_WORDS)[:TOPICS]
    words, inference = np.unique(np.concatenate(top_words)), model.broadcast(tokens.spark)
    packed = tokens.map(partial(_sums, inference, words, one_in), "sums binary", [name, *columns]).collect()
    inference.destroy()
    if not packed:
        return {}
    parts = pa.Table.from_batches(unpack_batch(data) for (data,) in packed)
    names, first, owners = np.unique(parts["name"].to_numpy(), return_index=True, return_inverse=True)
    shares, uses = (
        _added(owners, rows_of_lists(parts[own], size))
        for own, size in (("shares", model.k), ("uses", len(words)))
    )
    shares /= shares.sum(axis=1, keepdims=True)
    x, y = principal_axes(np.sqrt(shares))
    own = shares[:, :TOPICS]
    rows, topics = np.nonzero(
        own >= np.sort(own)[:, -min(_TOPICS_OF_EACH, own.shape[1])].clip(_LEAST_SHARE)[:, None]
    )
    listed = [
        uses[row, np.searchsorted(words, top_words[topic])].tolist()
        for row, topic in zip(rows, topics, strict=True)
    ]
    views = {
        "documents": pa.table({"name": names, "x": x, "y": y, "is_work": np.full(len(names), name != "id")}),
        "mixtures": pa.table(
            {"name": names[rows], "topic": topics, "share": own[rows, topics], "uses": listed}
        ),
    }
    groups = [
        pa.table({"column": [own] * len(names), "name": names, "group": values})
        for place, own in enumerate(columns)
        if _names_groups(values := parts[f"column{place}"].take(first), outcome.with_text)
    ]
    return views | ({"groups": pa.concat_tables(groups)} if groups else {})


def _names_groups(values: pa.ChunkedArray, with_text: bool) -> bool:
    """A long value may be text, and so may one that is not repeated."""
    uses = values.value_counts().field("counts").to_numpy()
    is_short = pc.max(pc.binary_length(values)).as_py() <= _LONGEST_GROUP
    return 2 <= len(uses) <= min(_COLOURS, len(values) - 1) and is_short and (with_text or uses.min() > 1)


def principal_axes(rows: np.ndarray) -> np.ndarray:
    """Each row's place along the two directions in which the rows differ most."""
    left, lengths, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    return np.pad(left * lengths, ((0, 0), (0, 2)))[:, :2].T


def _added(owners: np.ndarray, rows: np.ndarray) -> np.ndarray:
    sums = np.zeros((owners.max() + 1, rows.shape[1]), rows.dtype)
    np.add.at(sums, owners, rows)
    return sums


def _sums(inference: Broadcast, words: np.ndarray, one_in: int, batches: Batches) -> Iterator[pa.RecordBatch]:
    """For the sampled names in each batch: their first values, and their sums of shares and of uses."""
    for columns, lists in batches:
        names, *others = (values.cast(pa.string()).fill_null("(none)") for values in columns)
        chosen = [name for name in names.unique().to_pylist() if zlib.crc32(name.encode()) % one_in == 0]
        rows = np.flatnonzero(pc.is_in(names, pa.array(chosen, pa.string())))
        some = TokenLists(lists.terms, *take_lists(lists.codes, lists.offsets, rows), lists.has_text[rows])
        for start, part in some.numbered_slices():
            shares = inference.value.share_rows(part)[1].astype(np.float64)
            if not len(known := np.flatnonzero(shares.any(axis=1))):
                continue
            own = rows[start + known]
            _, first, owners = np.unique(np.asarray(names.take(own)), return_index=True, return_inverse=True)
            uses = count_matrix(part, inference.value.index)[known][:, words].tocoo()
            counts = np.zeros((len(first), len(words)), np.int64)
            np.add.at(counts, (owners[uses.row], uses.col), uses.data)
            table = {
                "name": names.take(own[first]),
                "shares": list_rows(_added(owners, shares[known])),
                "uses": list_rows(counts),
                **{f"column{place}": values.take(own[first]) for place, values in enumerate(others)},
            }
            yield one_row(sums=pack_batch(pa.record_batch(table), "zstd"))
