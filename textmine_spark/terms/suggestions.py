"""What a corpus suggests for its own tokenizer: stop words, and phrases."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from textmine_spark.corpus.columns import WORK, marked
from textmine_spark.corpus.phrases import find_phrases
from textmine_spark.corpus.tokenize import tokens_of
from textmine_spark.corpus.tokens import Tokens, cut_otherwise
from textmine_spark.corpus.units import document_units, grouping_columns, term_counts
from textmine_spark.corpus.vocabulary import build_vocabulary
from textmine_spark.kernels.bags import renumber
from textmine_spark.kernels.gaps import CAPITAL
from textmine_spark.options.base import takes
from textmine_spark.options.terms import PhraseOptions, SuggestionOptions, VocabularyOptions
from textmine_spark.text.rules import TextRules
from textmine_spark.text.terms import is_kept, plain_terms, words_of
from textmine_spark.text.token_lists import TokenLists
from textmine_spark.text.tokenizer import distinct_terms, lists_of, split_words

log = logging.getLogger(__name__)

# Of a name's uses, the share that is in its work, and within sentences the share with a capital.
_NEARLY_ALL = 0.9
# What comes before a term to tell how it was used.
_OPENING, _SMALL, _CAPITAL = ".", "a", "A"


@takes(PhraseOptions)
def phrases(documents: DataFrame, **options: Any) -> DataFrame:
    """Find frequent phrases. Returns `phrase`, `n` and `npmi`, most frequent first."""
    checked = PhraseOptions.check(options)
    return documents.sparkSession.createDataFrame(find_phrases(tokens_of(documents, checked), checked))


@takes(SuggestionOptions)
def stop_words(documents: DataFrame, **options: Any) -> DataFrame:
    """Suggest stop words. Returns `term`, `reason`, `n`, `share`, `work` and `rank`."""
    checked = SuggestionOptions.check(options)
    return suggestion_table(tokens_of(documents, checked), checked)


def suggestion_table(tokens: Tokens, options: SuggestionOptions) -> DataFrame:
    if tokens.source.rules and tokens.source.rules.language == "de":
        log.warning("German nouns have capitals, so the names include nouns that are confined to one work.")
    return _widespread(tokens, options.top).union(_names(tokens, options))


def _widespread(tokens: Tokens, top: int) -> DataFrame:
    vocabulary = build_vocabulary(document_units(cut_otherwise(tokens, _stoppable)), VocabularyOptions())
    table = vocabulary.table.sort_by([("documents", "descending")])[:top]
    columns = {
        "term": table["term"],
        "reason": ["widespread"] * len(table),
        "n": table["n"],
        "share": table["documents"].to_numpy() / vocabulary.units_with_tokens,
        "work": pa.nulls(len(table), pa.string()),
        "rank": np.arange(1, len(table) + 1, dtype=np.int32),
    }
    return tokens.spark.createDataFrame(pa.table(columns))


def _names(tokens: Tokens, options: SuggestionOptions) -> DataFrame:
    names = grouping_columns(tokens, options.by or [marked(tokens.documents, WORK) or "id"])
    counts = term_counts(cut_otherwise(tokens, _with_uses), names)
    work = F.concat_ws("/", *(F.col(key).cast("string") for key in counts.columns[: len(names)]))
    uses = counts.select(work.alias("work"), F.expr("substr(term, 2) term"), F.expr("left(term, 1) use"), "n")
    capitals, smalls = (
        F.sum(F.when(F.col("use") == use, F.col("n")).otherwise(0)) for use in (_CAPITAL, _SMALL)
    )
    by_work = uses.groupBy("term", "work").agg(
        F.sum("n").alias("n"), capitals.alias("capitals"), smalls.alias("smalls")
    )
    terms = by_work.groupBy("term").agg(
        F.sum("n").alias("n"),
        (F.max("n") / F.sum("n")).alias("share"),
        F.max_by("work", "n").alias("work"),
        *(F.sum(name).alias(name) for name in ("capitals", "smalls")),
    )
    is_name = f"capitals >= {options.min_count} and capitals >= {_NEARLY_ALL} * (capitals + smalls)"
    rank = F.row_number().over(Window.partitionBy("work").orderBy(F.desc("n"), "term")).alias("rank")
    confined = terms.where(f"{is_name} and share >= {_NEARLY_ALL}")
    ranked = confined.select("term", F.lit("name").alias("reason"), "n", "share", "work", rank)
    return ranked.where(F.col("rank") <= options.top)


def _stoppable(texts: pa.Array, rules: TextRules) -> TokenLists:
    """A stop list matches words and lemmas, but no stems."""
    return split_words(texts, replace(rules, stems=False, ngrams=(1,), phrases=()))


def _with_uses(texts: pa.Array, rules: TextRules) -> TokenLists:
    words = words_of(texts, rules, True)
    plain, is_stop = plain_terms(words.spellings, rules)
    plain = pc.if_else(is_kept(plain, rules) & ~is_stop, plain, None)
    within = pc.if_else(words.traits & CAPITAL != 0, _CAPITAL, _SMALL)
    uses = [pc.binary_join_element_wise(use, plain, "") for use in (within, _OPENING)]
    terms, numbers = distinct_terms(pa.concat_arrays(uses))
    codes = words.codes + np.where(words.linked(across_pauses=False), 0, len(plain)).astype(np.int32)
    return lists_of(texts, terms, *renumber(codes, words.offsets, numbers))
