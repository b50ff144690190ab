"""The lengths of the documents, and what becomes of the first few."""

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from textmine_spark.corpus.columns import holds_tokens
from textmine_spark.corpus.documents import as_input, removed_from, text_field
from textmine_spark.corpus.token_source import OtherCut
from textmine_spark.corpus.tokens import LENGTH_BOUNDS, KeptTokens, Tokens
from textmine_spark.text.markup import strip_markup
from textmine_spark.text.patterns import remove_matches
from textmine_spark.text.tokenizer import split_words
from textmine_spark.views.excerpts import CHARACTERS, Views

_SAMPLED, _CLEANED_CHARACTERS = 3, 100_000


def corpus_views(documents: DataFrame, uncleaned: DataFrame, tokens: Tokens | None, with_text: bool) -> Views:
    views = {"lengths": _lengths(documents, tokens)}
    if with_text and not holds_tokens(text_field(documents)):
        views["sample"] = _sample(documents, uncleaned, tokens)
    return views


def _lengths(documents: DataFrame, tokens: Tokens | None) -> pa.Table:
    """In tokens where those are counted already."""
    field = text_field(documents)
    if isinstance(tokens, KeptTokens) and not isinstance(tokens.source, OtherCut):
        unit, counts = "tokens", tokens.length_counts
    else:
        unit, measure = ("tokens", F.size) if holds_tokens(field) else ("characters", F.length)
        length = F.greatest(measure(as_input(field)), F.lit(0))
        lengths, uses = (np.asarray(own) for own in documents.groupBy(length).count().toArrow().columns)
        counts = np.histogram(lengths, LENGTH_BOUNDS, weights=uses)[0]
    used = np.flatnonzero(counts)
    bins = np.arange(used[0], used[-1] + 1) if len(used) else used
    bounds = {"from": LENGTH_BOUNDS[bins], "to": LENGTH_BOUNDS[bins + 1] - 1}
    return pa.table({"unit": [unit] * len(bins), **bounds, "documents": counts[bins]})


def _sample(documents: DataFrame, uncleaned: DataFrame, tokens: Tokens | None) -> pa.Table:
    text = F.substring(as_input(text_field(uncleaned)), 1, _CLEANED_CHARACTERS)
    raw = [
        own for (own,) in uncleaned.where(text.rlike(r"\S")).select(F.make_valid_utf8(text)).take(_SAMPLED)
    ]
    cleaned, rules = pa.array(raw, pa.string()), tokens.source.rules if tokens else None
    if patterns := [own for own in removed_from(documents) if own not in removed_from(uncleaned)]:
        cleaned = remove_matches(cleaned, patterns)[0]
    if rules and not rules.verbatim:
        cleaned = strip_markup(cleaned, False)
    openings = pa.array([own[:CHARACTERS] for own in cleaned.to_pylist()], pa.string())
    table = pa.table({"raw": [own[:CHARACTERS] for own in raw], "cleaned": openings})
    return table.append_column("tokens", split_words(openings, rules).to_arrow()) if rules else table
