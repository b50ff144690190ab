"""Views of counts, weights and pairs."""

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
lazy import networkx

from textmine_spark.views.excerpts import (
    GROUPS,
    Outcome,
    Views,
    fetched,
    keys_before,
    leading,
    named,
    of_largest_groups,
)

_IN_A_CLOUD, _LINKS, _LISTED = 100, 70, 200
# A high phi is easily had by rare terms, so the network draws on the commonest pairs.
_COMMON_PAIRS = 3000


def of_counts(outcome: Outcome) -> Views:
    table = outcome.stored("counts")
    keys = keys_before(table, "term")
    if outcome.options.terms:
        return {"traced": fetched(named(table, keys, "position", "term", "n", "share"), "position", "term")}
    totals = table.groupBy("term").agg(F.sum("n").alias("n"))
    views = {"frequent": fetched(totals, F.desc("n"), "term", most=_IN_A_CLOUD)}
    return views | ({"by_group": leading(_some_groups(table, "n", "share"), F.col("n"))} if keys else {})


def of_weights(outcome: Outcome) -> Views:
    assert outcome.model
    return {
        "frequent": outcome.model.terms.select(["term", "n"])[:_IN_A_CLOUD],
        "by_group": leading(_some_groups(outcome.stored("weights"), "n", "tf_idf"), F.col("tf_idf"), most=40),
    }


def of_distinctive(outcome: Outcome) -> Views:
    return {
        "by_group": leading(_some_groups(outcome.stored("terms"), "n", "tf_idf", "z"), F.col("z"), most=40)
    }


def _some_groups(table: DataFrame, *measures: str) -> DataFrame:
    """The largest. Documents are too many to weigh up, so of those the first."""
    keys = keys_before(table, "term")
    if keys == ["id"]:
        first = table.select("id").limit(100 * GROUPS).distinct().orderBy("id").limit(GROUPS)
        return named(
            table.where(F.col("id").isin([row.id for row in first.collect()])), keys, "term", *measures
        )
    return of_largest_groups(named(table, keys, "term", *measures), F.sum("n"))


def of_pairs(outcome: Outcome) -> Views:
    table = outcome.stored("pairs").where("phi > 0").select("term_a", "term_b", "n", "phi")
    common = table.orderBy(F.desc("n"), "term_a", "term_b").limit(_COMMON_PAIRS)
    links = fetched(common, F.desc("phi"), "term_a", "term_b", most=_LINKS)
    graph = networkx.Graph(list(zip(*links.select([0, 1]).to_pydict().values(), strict=True)))
    return {"links": links, "nodes": _placed(graph)} if graph else {}


def _placed(graph: networkx.Graph) -> pa.Table:
    """Terms that no path joins are set only a little further apart than others, to stay in view."""
    steps = networkx.floyd_warshall_numpy(graph)
    steps[np.isinf(steps)] = max(np.quantile(steps[np.isfinite(steps)], 0.9) + 1, len(graph) ** 0.5 / 2)
    apart = {term: dict(zip(graph, row, strict=True)) for term, row in zip(graph, steps, strict=True)}
    x, y = np.transpose(list(networkx.kamada_kawai_layout(graph, apart).values()))
    return pa.table({"term": list(graph), "x": x, "y": y})


def of_phrases(outcome: Outcome) -> Views:
    return {"listed": outcome.small["phrases"][:_LISTED]}


def of_suggestions(outcome: Outcome) -> Views:
    table = outcome.stored("suggestions")
    return {"listed": fetched(table, F.col("reason") != "widespread", "work", "rank", most=_LISTED)}
