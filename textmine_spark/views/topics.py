"""Views of a topic model: its map, terms and top documents."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
from pyspark.sql import functions as F

from textmine_spark.findings.describing import best_shares, ranked_documents, share_schema
from textmine_spark.findings.study import in_slices, share_matrix
from textmine_spark.findings.top_terms import map_table
from textmine_spark.options.text import TokenizeOptions
from textmine_spark.storage.computed import Batches
from textmine_spark.text.rules import TextRules
from textmine_spark.text.terms import words_of
from textmine_spark.text.tokenizer import terms_of
from textmine_spark.topics.model import LDAModel, labelled
from textmine_spark.topics.weights import TopicWeights
from textmine_spark.views.excerpts import CHARACTERS, TERMS, TOPICS, Outcome, Views, fetched
from textmine_spark.views.mixtures import mixture_views

_RELEVANCE_WEIGHTS = np.linspace(0, 1, 11)
_LEAST_OF_A_TERM, _MARKED_TERMS = 0.03, 30
_DOCUMENTS_IN_ALL, _MOST_DOCUMENTS = 2000, 5


def of_fit(outcome: Outcome) -> Views:
    model = LDAModel.given(outcome.model)
    weights = model.weights.first(TOPICS)
    views = {
        "summary": labelled(model.summary_table(), model)[:TOPICS],
        "map": map_table(weights).drop_columns("share"),
        **_terms(model, weights),
        **outcome.as_they_are("scores"),
        **mixture_views(model, outcome),
        **model.trace_table(),
    }
    return views | ({"top_documents": _top_documents(model, outcome)} if outcome.with_text else {})


def _terms(model: LDAModel, shown: TopicWeights) -> Views:
    """Every term that leads a topic at some weight of relevance, and how those terms divide among topics."""
    totals = np.bincount(model.weights.words, model.weights.weights, shown.terms)
    own, lift = np.log(shown.weights), np.log(shown.weights / totals[shown.words])
    order = np.argsort(shown.topics, kind="stable")
    chosen = []
    for entries in np.split(order, np.searchsorted(shown.topics[order], np.arange(1, shown.k))):
        relevance = np.outer(_RELEVANCE_WEIGHTS, own[entries]) + np.outer(
            1 - _RELEVANCE_WEIGHTS, lift[entries]
        )
        if len(entries) > TERMS:
            entries = entries[np.unique(np.argpartition(-relevance, TERMS, axis=1)[:, :TERMS])]
        chosen.append(entries)
    leading = np.concatenate(chosen)
    is_shown = np.isin(shown.words, shown.words[leading]) & (lift >= np.log(_LEAST_OF_A_TERM))
    is_shown[leading] = True
    words = shown.words[is_shown]
    return {
        "terms": pa.table(
            {
                "topic": shown.topics[is_shown],
                "term": model.terms["term"].take(words),
                "in_topic": shown.weights[is_shown],
                "in_all_topics": totals[words],
            }
        )
    }


def _top_documents(model: LDAModel, outcome: Outcome) -> pa.Table:
    assert outcome.tokens
    k, most = model.k, min(_DOCUMENTS_IN_ALL // min(model.k, TOPICS), _MOST_DOCUMENTS)

    def candidates(batches: Batches) -> Batches:
        for batch in in_slices(batches, k):
            yield best_shares(batch["id"], share_matrix(batch["shares"], k)[:, :TOPICS], most, 0)

    rows = outcome.stored("documents").where("shares is not null").select("id", "shares")
    ranked = ranked_documents(
        rows.mapInArrow(candidates, share_schema(outcome.tokens)), outcome.tokens, most, CHARACTERS
    )
    table = fetched(
        ranked.select("topic", "rank", "share", F.col("id").cast("string"), "text"), "topic", "rank"
    )
    return table.set_column(4, "passages", _marked(table, model))


def _marked(table: pa.Table, model: LDAModel) -> pa.Array:
    """Each text in parts, of which every second is one of its topic's top words."""
    rules = model.rules or TextRules.from_options(TokenizeOptions(verbatim=True, stop_words="none"))
    words = words_of(table["text"].combine_chunks(), rules, False)
    terms = terms_of(words.spellings.to_pylist(), replace(rules, phrases=(), ngrams=(1,)))
    top_terms = [
        {
            part
            for term in model.terms["term"].take(own).to_pylist()
            for part in (term, *re.split("[ _]", term))
        }
        for own in model.weights.top_words(_MARKED_TERMS)[:TOPICS]
    ]
    data, edges, marked = words.data.tobytes(), words.edges.reshape(-1, 2), []
    for row, topic in enumerate(table["topic"].to_pylist()):
        own = [
            word
            for word in range(*words.offsets[row : row + 2])
            if terms[words.codes[word]] in top_terms[topic]
        ]
        cuts = [words.bounds[row], *edges[own].ravel(), words.bounds[row + 1]]
        marked.append([data[start:end].decode(errors="replace") for start, end in pairwise(cuts)])
    return pa.array(marked, pa.list_(pa.string()))
