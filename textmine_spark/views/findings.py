"""Views of the analyses of a topic model, of classifiers, of word vectors and of hits."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
lazy from sklearn.manifold import TSNE

from textmine_spark.storage.packing import rows_of_lists
from textmine_spark.views.excerpts import (
    CHARACTERS,
    GROUPS,
    ROWS,
    TOPICS,
    Outcome,
    Views,
    fetched,
    keys_before,
    named,
    of_largest_groups,
)
from textmine_spark.views.mixtures import principal_axes
from textmine_spark.views.sentiments import steps_of

_FEW, _WORDED_GROUPS, _TRENDS, _CORRELATIONS = 10, 6, 6, 20
_MAPPED_TERMS, _FEWEST_FOR_TSNE, _HITS = 250, 50, 2000


def of_description(outcome: Outcome) -> Views:
    terms = outcome.small["terms"]
    ranks = [name for name in terms.column_names if name.endswith("_rank")]
    is_leading = pc.less_equal(
        pc.min_element_wise(*terms.select(ranks).columns), min(_FEW, outcome.options.top_terms)
    )
    return {"terms": terms.filter(is_leading).select(["topic", "term", *ranks])[:ROWS]}


def of_judgement(outcome: Outcome) -> Views:
    return {"topics": outcome.small["topics"][:TOPICS], **outcome.as_they_are("overall")}


def of_effects(outcome: Outcome) -> Views:
    return {name: _whole_topics(outcome.small[name]) for name in ("coefficients", "predictions")}


def _whole_topics(table: pa.Table) -> pa.Table:
    """As many topics as there is room for. The table is sorted by them."""
    return table.filter(
        pc.field("topic") < (table["topic"][ROWS // 3].as_py() if len(table) > ROWS // 3 else TOPICS)
    )


def _of_shown_topics(table: DataFrame) -> DataFrame:
    return table.where(F.col("topic") < TOPICS)


def of_wording(outcome: Outcome) -> Views:
    table = outcome.stored("terms")
    keys = [name for name in keys_before(table, "term") if name not in ("topic", "topic_label")]
    table = of_largest_groups(
        named(table, keys, "topic", "rank", "term", "n", "z"), F.sum("n"), _WORDED_GROUPS
    )
    return {"terms": fetched(_of_shown_topics(table).where(F.col("rank") <= _FEW), "topic", "group", "rank")}


def of_comparison(outcome: Outcome) -> Views:
    views = outcome.as_they_are("clusters", "merges")
    if "correlations" in outcome.small:
        table = outcome.small["correlations"].drop_null()
        views["correlations"] = table.take(
            pc.select_k_unstable(table, _CORRELATIONS, [("correlation", "descending")])
        )
    if "shares" in outcome.names:
        table = outcome.stored("shares")
        table = named(table, keys_before(table, "topic"), "topic", "documents", "share", "difference")
        views["shares"] = fetched(
            _of_shown_topics(of_largest_groups(table, F.max("documents"))), "topic", "group"
        )
    if "trends" in outcome.names:
        keys, step = steps_of(table := outcome.stored("trends"), "topic")
        table = of_largest_groups(
            named(table, keys, step, "topic", "documents", "share"), F.sum("documents"), _TRENDS
        )
        views["trends"] = _whole_trends(
            fetched(_of_shown_topics(table), "topic", "group", step, most=ROWS + 1)
        )
    if "prototypes" in outcome.names:
        table = outcome.stored("prototypes")
        table = named(table, keys_before(table, "is_prototype"), "is_prototype", "distance")
        views["prototypes"] = fetched(table, "distance", "group", most=GROUPS)
    return views


def _whole_trends(table: pa.Table) -> pa.Table:
    return table.filter(pc.field("topic") < table["topic"][ROWS]) if len(table) > ROWS else table


def of_classifier(outcome: Outcome) -> Views:
    return outcome.as_they_are("metrics", "classes", "confusion", "terms")


def of_vectors(outcome: Outcome) -> Views:
    """The map has terms from just below the commonest, which are mostly a language's small words."""
    terms = outcome.small["vectors"]
    chosen = terms.slice(min(max(len(terms) - _MAPPED_TERMS, 0), 100), _MAPPED_TERMS)
    vectors = rows_of_lists(chosen["vector"], outcome.options.dimensions)
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    is_many = len(chosen) >= _FEWEST_FOR_TSNE
    x, y = (
        TSNE(perplexity=15, random_state=1).fit_transform(vectors).T if is_many else principal_axes(vectors)
    )
    return {"map": pa.table({"term": chosen["term"], "x": x, "y": y}), **outcome.as_they_are("neighbours")}


def of_hits(outcome: Outcome) -> Views:
    text = [F.substring("text", 1, CHARACTERS).alias("text")] if outcome.with_text else []
    hits = outcome.stored("hits").where(F.col("rank") <= _FEW)
    hits = hits.select("query", "rank", "score", F.col("id").cast("string"), *text)
    return {"hits": fetched(hits, "query", "rank", most=_HITS)}
