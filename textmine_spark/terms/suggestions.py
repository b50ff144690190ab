"""What a corpus suggests for its own tokenizer: stop words, and phrases."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import DoubleType, LongType, StringType, StructField

from textmine_spark.corpus.columns import WORK, marked
from textmine_spark.corpus.phrases import find_phrases
from textmine_spark.corpus.tokenize import tokens_of
from textmine_spark.corpus.tokens import Altered, KeptTokens, Tokens, cut_otherwise
from textmine_spark.corpus.units import document_units, grouping_columns, units_by
from textmine_spark.corpus.vocabulary import TermIndex, build_vocabulary
from textmine_spark.kernels.bags import renumber
from textmine_spark.kernels.gaps import CAPITAL
from textmine_spark.options.base import takes
from textmine_spark.options.terms import PhraseOptions, SuggestionOptions, VocabularyOptions
from textmine_spark.text.rules import TextRules
from textmine_spark.text.terms import is_kept, plain_terms, words_of
from textmine_spark.text.token_lists import Bags, TokenLists
from textmine_spark.text.tokenizer import distinct_terms, lists_of, split_words

log = logging.getLogger(__name__)

# Of a name's uses, the share that is in its work, and within sentences the share with a capital.
_NEARLY_ALL = 0.9
# What comes before a term to tell how it was used.
_OPENING, _SMALL, _CAPITAL = ".", "a", "A"
_CONFINED = [
    StructField("term", StringType()),
    StructField("n", LongType()),
    StructField("share", DoubleType()),
]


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
    kept = KeptTokens(cut_otherwise(tokens, _with_uses))
    shared = tokens.spark.sparkContext.broadcast(_capitalised(kept, options.min_count))

    def only_names(lists: TokenLists) -> TokenLists:
        bare = pc.utf8_slice_codeunits(lists.terms, 1)
        terms, numbers = distinct_terms(pc.if_else(pc.is_in(bare, shared.value[0].terms), bare, None))
        return TokenLists(terms, *renumber(lists.codes, lists.offsets, numbers), lists.has_text)

    def confined(keys: list[pa.Array], bags: Bags) -> list[Any]:
        index, totals = shared.value
        uses = totals[index.numbers(bags.terms)[bags.codes]]
        own = np.flatnonzero(bags.counts / uses >= _NEARLY_ALL)
        works = (key.take(bags.owners[own]) for key in keys)
        return [*works, bags.terms.take(bags.codes[own]), uses[own], bags.counts[own] / uses[own]]

    units = units_by(Altered(kept, lambda _, lists: only_names(lists)), names)
    table = replace(units, names=[key.name for key in units.keys]).computed(confined, _CONFINED).frame()
    work = F.concat_ws("/", *(F.col(key.name).cast("string") for key in units.keys))
    rank = F.row_number().over(Window.partitionBy("work").orderBy(F.desc("n"), "term"))
    table = table.select("term", F.lit("name").alias("reason"), "n", "share", work.alias("work"))
    return table.withColumn("rank", rank).where(F.col("rank") <= options.top)


def _capitalised(tokens: Tokens, least: int) -> tuple[TermIndex, np.ndarray]:
    """The terms that nearly always have a capital within sentences, and all their uses."""
    table = build_vocabulary(document_units(tokens), VocabularyOptions()).table
    terms, numbers = distinct_terms(pc.utf8_slice_codeunits(table["term"], 1).combine_chunks())
    opening, small, capital = (
        np.bincount(numbers[:-1], table["n"].to_numpy() * np.asarray(pc.starts_with(table["term"], use)))
        for use in (_OPENING, _SMALL, _CAPITAL)
    )
    is_name = (capital >= least) & (capital >= _NEARLY_ALL * (capital + small))
    return TermIndex(terms.filter(is_name)), (opening + small + capital)[is_name].astype(np.int64)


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
