"""From documents and options to tokens."""

import json
import logging
from dataclasses import replace
from typing import Any

import regex
from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType, StringType, StructField, StructType

from textmine_spark.corpus.columns import REPLACEABLE, RULES, TOKENIZED, move_mark
from textmine_spark.corpus.documents import STATUS, as_documents, first_texts
from textmine_spark.corpus.phrases import find_phrases
from textmine_spark.corpus.token_source import TokenSource
from textmine_spark.corpus.tokens import Tokens
from textmine_spark.options.base import takes
from textmine_spark.options.extras import how_to_install, is_installed
from textmine_spark.options.terms import PhraseLimits
from textmine_spark.options.text import TokenOptions
from textmine_spark.text.parts_of_speech import load_tagger
from textmine_spark.text.rules import FROM_THE_CORPUS
from textmine_spark.text.unspaced import SCRIPTS

log = logging.getLogger(__name__)


@takes(TokenOptions)
def tokenize(documents: DataFrame, **options: Any) -> DataFrame:
    """Add each document's `tokens` and `status`."""
    return token_table(tokens_of(documents, TokenOptions.check(options)))


def tokens_of(frame: DataFrame, options: TokenOptions) -> Tokens:
    documents = as_documents(frame, options)
    return settled(Tokens(documents, TokenSource.for_options(documents, options)))


def settled(tokens: Tokens) -> Tokens:
    """With the phrases that the corpus is to give, and after the checks that need a look at it."""
    if tokens.source.ready or not (rules := tokens.source.rules):
        return tokens
    if rules.spacy_model:
        load_tagger(rules.spacy_model)
    lacks_segmenter = not (is_installed("icu4py") or rules.token_pattern)
    if lacks_segmenter and regex.search(f"[{SCRIPTS}]{{4}}", " ".join(first_texts(tokens.documents))):
        log.warning(
            "The text has a script without spaces, which is not segmented: each character is a token. "
            "For words: %s",
            how_to_install("icu4py"),
        )
    if rules.phrases != FROM_THE_CORPUS:
        return tokens
    phrases = find_phrases(tokens, PhraseLimits())["phrase"].to_pylist()
    log.info("Joining %s frequent phrases.", f"{len(phrases):,}")
    return Tokens(
        tokens.documents, replace(tokens.source, rules=replace(rules, phrases=tuple(sorted(phrases))))
    )


def token_table(tokens: Tokens) -> DataFrame:
    metadata: dict[str, Any] = {REPLACEABLE: True}
    if tokens.source.rules:
        metadata[RULES] = json.dumps(tokens.source.rules.to_json())
    schema = StructType([StructField("tokens", ArrayType(StringType()), metadata=metadata), STATUS])
    table = tokens.described(lambda lists: [lists.to_arrow(), lists.statuses()], schema)
    return table if tokens.source.ready else move_mark(table, TOKENIZED, tokens.source.column)
