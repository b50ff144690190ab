"""Comparing the topics' shares between groups, over time, and with each other."""

import logging
from collections.abc import Callable
from functools import reduce
from operator import and_

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from scipy.stats import rankdata

from textmine_spark.corpus.arcs import Arc
from textmine_spark.corpus.columns import POSITION, WORK, column, marked, names_beside
from textmine_spark.corpus.sums import ARRAYS, packed_result, totals_of
from textmine_spark.errors import InputError, SettingsError, some_of
from textmine_spark.findings.clustering import cluster_tables, distances
from textmine_spark.findings.group_shares import by_topic, group_means
from textmine_spark.findings.study import (
    SHARES,
    TOKENS,
    Findings,
    Shares,
    Tables,
    in_one_wave,
    in_slices,
    share_matrix,
)
from textmine_spark.options.findings import CompareOptions
from textmine_spark.progress import stage
from textmine_spark.storage.computed import Batches
from textmine_spark.storage.frames import KeptFrame

log = logging.getLogger(__name__)

# The driver holds a number for each pair.
_MOST_CLUSTERED, _MOST_CORRELATED = 2000, 4000


def compare_groups(shares: Shares, options: CompareOptions) -> Findings:
    rows, k, work = shares.with_result, shares.k, marked(shares.rows, WORK)
    asked = shares.find(options.by, "by")
    over = shares.find([options.over], "over")[0] if options.over else marked(rows, POSITION)
    is_grouped = reduce(and_, (column(name).isNotNull() for name in asked), F.lit(True))
    grouped, others = rows.agg(F.count_if(is_grouped), F.count_if(~is_grouped)).collect()[0]
    if not grouped:
        raise InputError("No document has both a term that the model knows and a value for the option 'by'.")
    if others:
        log.warning("%s documents lack a value for the option 'by', and are left out.", f"{others:,}")
    rows = rows.where(is_grouped)
    with stage("Correlating topics", shares.spark):
        variances, found = _correlations(rows, k)
    if by := asked or ([work] if work else []):
        with stage("Comparing groups", shares.spark):
            found |= _Groups(rows, by, k).tables(variances, options)
    elif options.prototypes or options.clusters:
        raise SettingsError("The options 'prototypes' and 'clusters' need the option 'by'.")
    if over:
        placed, names, steps = Arc(rows, over, options.period, options.bins).place(
            rows, asked, column(TOKENS)
        )
        trends = by_topic(
            group_means(placed, [*map(column, names), *steps], k), k, ["share"], lambda own: [own]
        )
        ours = [*placed.select(*steps).columns, "topic", "documents", "share"]
        in_order = trends.sortWithinPartitions(*trends.columns[:-2])
        found["trends"] = in_order.toDF(*names_beside(names, ours), *ours)
    return Findings(found, statuses=shares.statuses(is_grouped))


def _sums(
    rows: DataFrame, k: int, add: Callable[[pa.RecordBatch, np.ndarray], list[np.ndarray]]
) -> list[np.ndarray]:
    """`add` gets each batch, and its last column as a matrix."""

    def work(batches: Batches) -> Batches:
        sums = None
        for batch in in_slices(batches, k):
            parts = add(batch, share_matrix(batch.columns[-1], k))
            sums = parts if sums is None else list(map(np.add, sums, parts, strict=False))
        return packed_result(sums) if sums else iter(())

    return totals_of(in_one_wave(rows).mapInArrow(work, ARRAYS))


def _correlations(rows: DataFrame, k: int) -> tuple[np.ndarray, Tables]:
    """Each topic's variance among the documents, and the table of Pearson's correlations."""
    paired = k * (k <= _MOST_CORRELATED)

    def add(_: pa.RecordBatch, own: np.ndarray) -> list[np.ndarray]:
        return [np.array([len(own)]), own.sum(0), (own**2).sum(0), own[:, :paired].T @ own[:, :paired]]

    (documents,), sums, squares, products = _sums(rows.select(column(SHARES)), k, add)
    means = sums / documents
    variances = squares / documents - means**2
    if not paired:
        log.warning("There are no correlations for over %s topics.", f"{_MOST_CORRELATED:,}")
        return variances, {}
    a, b = (topics.astype(np.int32) for topics in np.triu_indices(k, 1))
    covariances = products.reshape(k, k)[a, b] / documents - means[a] * means[b]
    values = pa.array(_ratio(covariances, np.sqrt((variances[a] * variances[b]).clip(0))), from_pandas=True)
    return variances, {"correlations": pa.table({"topic_a": a, "topic_b": b, "correlation": values})}


class _Groups:
    def __init__(self, rows: DataFrame, by: list[str], k: int) -> None:
        self._by, self._k = by, k
        self._means = KeptFrame(group_means(rows, list(map(column, by)), k)).frame
        self._keys = self._means.columns[:-2]

    def tables(self, variances: np.ndarray, options: CompareOptions) -> Tables:
        def add(batch: pa.RecordBatch, own: np.ndarray) -> list[np.ndarray]:
            sizes = batch["documents"].to_numpy()
            return [
                np.array([len(own), sizes.sum()]),
                own.sum(0),
                (own**2).sum(0),
                sizes @ own,
                sizes @ own**2,
            ]

        (groups, documents), sums, squares, *weighted = _sums(self._means.drop(*self._keys), self._k, add)
        means = sums / groups
        deviations = np.sqrt(_ratio((squares - groups * means**2).clip(0), np.full(self._k, groups - 1.0)))
        explained = _ratio((weighted[1] / documents - (weighted[0] / documents) ** 2).clip(0), variances)
        ranks = rankdata(-np.nan_to_num(explained), "ordinal").astype(np.int32)
        spread = {"topic": np.arange(self._k, dtype=np.int32), "mean": means, "sd": deviations}
        spread |= {"explained": explained, "rank": ranks}
        tables: Tables = {
            "shares": self._shares(means, deviations),
            "topics": pa.table({name: pa.array(values, from_pandas=True) for name, values in spread.items()}),
        }
        if options.prototypes:
            tables["prototypes"] = self._to_prototypes(options)
        if groups > _MOST_CLUSTERED:
            log.warning("There are no clusters or distances for over %s groups.", f"{_MOST_CLUSTERED:,}")
        elif groups > 1:
            named = self._means.orderBy(*self._keys).select(self._name(), "shares").toArrow().combine_chunks()
            names, shares = (values.chunk(0) for values in named.columns)
            tables |= cluster_tables(names, share_matrix(shares, self._k), options.metric, options.clusters)
        return tables

    def _shares(self, means: np.ndarray, deviations: np.ndarray) -> DataFrame:
        def measure(own: np.ndarray) -> list[np.ndarray]:
            ranks = rankdata(means - own, "ordinal", axis=1).astype(np.int32)
            return [own, _ratio(own, means), own - means, _ratio(own - means, deviations), ranks]

        names = ["share", "normalized", "difference", "z", "rank"]
        return self._named(by_topic(self._means.sortWithinPartitions(*self._keys), self._k, names, measure))

    def _to_prototypes(self, options: CompareOptions) -> DataFrame:
        wanted, k, metric = [name.lower() for name in options.prototypes], self._k, options.metric
        is_chosen = F.lower(self._name()).isin(wanted)
        chosen = self._means.where(is_chosen).select(F.lower(self._name()), "shares").collect()
        if unknown := [
            f"'{name}'" for name in options.prototypes if name.lower() not in {row[0] for row in chosen}
        ]:
            raise SettingsError(f"Option 'prototypes': no group is called {some_of(unknown)}.")
        centre = np.mean(sorted(row.shares for row in chosen), axis=0, keepdims=True)

        def distance(shares: pa.Array) -> pa.Array:
            return pa.array(distances(share_matrix(shares, k), centre, metric)[:, 0])

        own = F.arrow_udf(distance, "double")("shares").alias("distance")  # type: ignore[call-overload]
        return self._named(self._means.select(*self._keys, is_chosen.alias("is_prototype"), own))

    def _name(self) -> Column:
        return F.concat_ws("/", *(F.coalesce(F.col(key).cast("string"), F.lit("null")) for key in self._keys))

    def _named(self, table: DataFrame) -> DataFrame:
        ours = table.columns[len(self._by) :]
        return table.toDF(*names_beside(self._by, [*ours, "topic"]), *ours)


def _ratio(values: np.ndarray, wholes: np.ndarray) -> np.ndarray:
    """NaN where the whole is nothing, or only rounding."""
    return np.divide(values, wholes, np.full(values.shape, np.nan), where=wholes > 1e-15)
