"""Views of sentiment."""

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from textmine_spark.corpus.documents import as_input, text_field
from textmine_spark.sentiments.summaries import Summaries
from textmine_spark.views.excerpts import (
    CHARACTERS,
    Outcome,
    Views,
    fetched,
    keys_before,
    leading,
    named,
    of_largest_groups,
)

_BINS, _EXTREMES, _ARCS, _WORDS = 21, 5, 12, 40
# VADER's step lists its words only on request, since that takes another pass.
_READ_FOR_WORDS = 20_000


def of_sentiment(summaries: Summaries, outcome: Outcome) -> Views:
    scored = outcome.stored("documents").where("score is not null").select("id", "score")
    views = {"distribution": _distribution(scored, bool(summaries.scorer.word_list))}
    if "words" in outcome.names:
        words = outcome.stored("words")
    else:
        words = summaries.words(summaries.scorer.documents.limit(_READ_FOR_WORDS))
    words = named(words, keys_before(words, "category"), "category", "term", "n", "contribution")
    views["words"] = leading(
        of_largest_groups(words, F.sum("n")), F.abs("contribution"), "category", most=_WORDS
    )
    if "words" not in outcome.names:
        views["words"] = views["words"].append_column(
            "first_documents", pa.repeat(_READ_FOR_WORDS, len(views["words"]))
        )
    if "groups" in outcome.names:
        groups = outcome.stored("groups")
        groups = named(groups, keys_before(groups, "documents"), "documents", "mean_score")
        views["groups"] = fetched(
            of_largest_groups(groups, F.sum("documents")), F.desc("mean_score"), "group"
        )
    if "arcs" in outcome.names:
        views["arcs"] = _arcs(outcome.stored("arcs"))
    if outcome.with_text:
        views["extremes"] = _extremes(scored, summaries.scorer.documents)
    return views


def steps_of(table: DataFrame, first_own: str) -> tuple[list[str], str]:
    """The columns that name an arc's groups, and the one that gives its step."""
    keys = keys_before(table, first_own)
    return (keys[:-1], "period") if keys[-1] == "period" else (keys[:-2], "progress")


def _arcs(table: DataFrame) -> pa.Table:
    keys, step = steps_of(table, "documents")
    return fetched(
        of_largest_groups(named(table, keys, step, "documents", "mean_score"), F.sum("documents"), _ARCS),
        "group",
        step,
    )


def _distribution(scored: DataFrame, is_sum: bool) -> pa.Table:
    """The middle bin is about zero. A sum of whole numbers gets bins of a whole, odd width."""
    scores, uses = (np.asarray(own) for own in scored.groupBy(F.round("score", 4)).count().toArrow().columns)
    width = 2 / _BINS
    if is_sum and len(scores):
        width = 2 * max(float(abs(scores).max()), 1e-4) / (_BINS - 1)
        width = 2 * np.ceil((width - 1) / 2) + 1 if (scores % 1 == 0).all() else width
    bounds = (np.arange(_BINS + 1) - _BINS / 2) * width
    counts = np.histogram(scores.clip(bounds[0], bounds[-1]), bounds, weights=uses)[0]
    return pa.table({"from": bounds[:-1], "to": bounds[1:], "documents": counts}).filter(counts > 0)


def _extremes(scored: DataFrame, documents: DataFrame) -> pa.Table:
    best = scored.where("score > 0").orderBy(F.desc("score"), "id").limit(_EXTREMES)
    worst = scored.where("score < 0").orderBy("score", "id").limit(_EXTREMES)
    texts = documents.select("id", F.substring(as_input(text_field(documents)), 1, CHARACTERS).alias("text"))
    chosen = texts.join(F.broadcast(best.union(worst)), "id").withColumn("id", F.col("id").cast("string"))
    return fetched(chosen, F.abs("score").desc(), "id")
