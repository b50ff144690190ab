"""Terms that occur together. A limit on the vocabulary keeps the work linear in a document's length."""

import logging
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark import Broadcast
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import DoubleType, LongType, StringType, StructField, StructType

from textmine_spark.corpus.sums import SPAN_CELLS, SPANS, merge_spans, spans_of, sparse_row
from textmine_spark.corpus.tokenize import tokens_of
from textmine_spark.corpus.tokens import KeptTokens
from textmine_spark.corpus.units import Units, units_by
from textmine_spark.corpus.vocabulary import TermIndex, build_vocabulary, require_terms
from textmine_spark.errors import InputError, some_of
from textmine_spark.kernels.pairs import WHOLE_LIST, count_pairs
from textmine_spark.options.base import takes
from textmine_spark.options.terms import PairOptions
from textmine_spark.progress import stage
from textmine_spark.storage.computed import Batches, Computed
from textmine_spark.storage.frames import KeptFrame
from textmine_spark.storage.packing import unpack_arrays
from textmine_spark.terms.chosen import chosen_terms
from textmine_spark.text.token_lists import Bags, TokenLists

log = logging.getLogger(__name__)

_USUAL_TERMS, _USUAL_PARTNERS = 5000, 100_000
# Each task holds eight bytes for each.
_MOST_CELLS = 2**28
# The span that holds each term's own count, and last the number of units.
_SINGLES = -1
_SCHEMA = StructType(
    [
        *(StructField(name, StringType()) for name in ("term_a", "term_b")),
        *(StructField(name, LongType()) for name in ("n", "n_a", "n_b")),
        *(StructField(name, DoubleType()) for name in ("phi", "npmi")),
    ]
)


@takes(PairOptions)
def pairs(documents: DataFrame, **options: Any) -> DataFrame:
    """Returns `term_a`, `term_b`, the units that hold both and each (`n`, `n_a`, `n_b`), `phi` and `npmi`."""
    checked = PairOptions.check(options)
    table = pair_table(KeptTokens(tokens_of(documents, checked)), checked)[0]
    return table.frame() if isinstance(table, Computed) else table


def pair_table(tokens: KeptTokens, options: PairOptions) -> tuple[Computed | DataFrame, dict[str, int]]:
    """The table, and the numbers of `terms` and `units` that it comes from."""
    tokens, context = tokens.in_one_wave(), tokens.spark.sparkContext
    units, chosen = units_by(tokens, options.by), chosen_terms(options.terms, tokens)
    terms = _terms(units, chosen, options)
    if (rows := len(chosen) or len(terms)) * len(terms) > _MOST_CELLS:
        raise InputError(
            f"{rows:,} by {len(terms):,} terms are more than {_MOST_CELLS:,} pairs. Lower max_terms."
        )
    index = context.broadcast(TermIndex(terms))
    work = partial(_count, index, rows, options.window or WHOLE_LIST)
    parts = tokens.map(work, SPANS) if options.window else units.map(work, SPANS)
    tasks = min(context.defaultParallelism, rows * len(terms) // SPAN_CELLS + 1)
    sums = KeptFrame(parts.repartition(tasks, "span").mapInArrow(merge_spans, SPANS)).frame
    with stage("Counting pairs", tokens.spark):
        places, values = unpack_arrays(sums.where(f"span = {_SINGLES}").collect()[0].data)
    singles = np.zeros(len(terms) + 1, np.int64)
    singles[places] = values
    if absent := [f"'{term}'" for term, count in zip(chosen, singles, strict=False) if not count]:
        log.warning("These terms do not occur: %s.", some_of(absent))
    measure = partial(_measures, index, context.broadcast(singles), len(chosen), options.min_count)
    table = Computed(
        _SCHEMA,
        lambda finish, layout: sums.where("span >= 0").mapInArrow(
            lambda spans: finish(measure(spans)), layout
        ),
    )
    facts = {"terms": len(terms), "units": int(singles[-1])}
    if not chosen:
        return table, facts
    ranking = Window.partitionBy("term_a").orderBy(F.desc_nulls_last("phi"), F.desc("n"), "term_b")
    return table.frame().withColumn("rank", F.row_number().over(ranking)), facts


def _terms(units: Units, chosen: list[str], options: PairOptions) -> pa.Array:
    """The chosen terms, and then the others in alphabetical order."""
    most = options.max_terms or (_USUAL_PARTNERS if chosen else _USUAL_TERMS)
    terms = require_terms(build_vocabulary(units, options.model_copy(update={"max_terms": most + 1}))).terms
    if len(terms) > most and not options.max_terms:
        log.warning("Only the %s most frequent terms are paired. For more, raise max_terms.", f"{most:,}")
    first = pa.array(chosen, pa.string())
    return pa.concat_arrays([first, terms[:most].filter(pc.invert(pc.is_in(terms[:most], first))).sort()])


def _count(
    index: Broadcast, rows: int, window: int, batches: Iterable[tuple[Any, Bags | TokenLists]]
) -> Batches:
    size = len(index.value.terms)
    counts, singles = np.zeros((rows, size), np.int64), np.zeros(size + 1, np.int64)
    for _, lists in batches:
        codes = index.value.numbers(lists.terms)[lists.codes]
        singles[-1] += count_pairs(codes, lists.offsets, window, counts, singles[:-1])
    yield from spans_of(counts)
    yield sparse_row(_SINGLES, singles)


def _measures(
    index: Broadcast, singles: Broadcast, chosen: int, least: int, spans: Batches
) -> Iterator[pa.RecordBatch]:
    terms, units = index.value.terms, float(singles.value[-1])
    for batch in spans:
        for span, data in zip(batch["span"].to_pylist(), batch["data"], strict=True):
            places, both = unpack_arrays(data.as_buffer())
            first, second = np.divmod(span * SPAN_CELLS + places[both >= least].astype(np.int64), len(terms))
            both, mutual = both[both >= least], second < chosen
            # Two chosen terms are each among the other's partners.
            first, second = np.append(first, second[mutual]), np.append(second, first[mutual])
            both, own = np.append(both, both[mutual]), [singles.value[first], singles.value[second]]
            a, b = (counts.astype(np.float64) for counts in own)
            with np.errstate(invalid="ignore", divide="ignore"):
                phi = (units * both - a * b) / np.sqrt(a * b * (units - a) * (units - b))
                npmi = np.log(units * both / (a * b)) / np.log(units / both)
            names = (
                pa.DictionaryArray.from_arrays(codes.astype(np.int32), terms) for codes in (first, second)
            )
            scores = (pa.array(values, mask=~np.isfinite(values)) for values in (phi, npmi))
            yield pa.record_batch([*names, both, *own, *scores], _SCHEMA.names)
