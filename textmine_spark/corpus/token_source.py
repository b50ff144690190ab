"""Where a step's tokens come from: a column of them, or text and the rules to cut it by."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import pyarrow as pa
from pyspark.sql import DataFrame

from textmine_spark.corpus.columns import RULES, TOKENIZED, holds_tokens
from textmine_spark.corpus.documents import removed_from, text_field
from textmine_spark.errors import InputError
from textmine_spark.options.text import TokenizeOptions, TokenOptions
from textmine_spark.text.known_grams import KnownGrams
from textmine_spark.text.patterns import remove_matches
from textmine_spark.text.rules import TextRules
from textmine_spark.text.token_lists import TokenLists
from textmine_spark.text.tokenizer import split_words

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TokenSource:
    column: str
    ready: bool
    # For ready tokens, the rules that made them, if known.
    rules: TextRules | None
    # A model's patterns, for text that they have not cleaned yet.
    remove: tuple[str, ...] = ()

    @classmethod
    def for_options(cls, documents: DataFrame, options: TokenOptions) -> TokenSource:
        """Tokens that are there already serve. Options change only what they name of those tokens' rules."""
        text, earlier = text_field(documents), cls._earlier(documents, options.text)
        given = options.model_dump(include=set(TokenizeOptions.model_fields), exclude_unset=True)
        if earlier and earlier.ready and not given:
            return earlier
        carried = earlier.rules.as_options() if earlier and earlier.rules else options.own_defaults()
        if given.get("stems") or given.get("lemmas"):
            carried |= {"stems": False, "lemmas": False}
        rules = TextRules.from_options(TokenizeOptions.check(carried | given))
        if earlier and earlier.rules == rules:
            return earlier
        if holds_tokens(text):
            raise InputError(
                f"The column '{text.name}' holds ready tokens, so the tokenizer's options cannot apply."
            )
        if earlier and not earlier.rules:
            log.warning("The tokenizer's options cut the text afresh, so the column 'tokens' is not used.")
        return cls(text.name, False, rules)

    @classmethod
    def for_model(
        cls, documents: DataFrame, rules: TextRules | None, patterns: Sequence[str], text_option: str | None
    ) -> TokenSource:
        """New documents are cleaned and cut by the rules that the model was fitted with."""
        earlier, text = cls._earlier(documents, text_option), text_field(documents)
        remove = tuple(pattern for pattern in patterns if pattern not in removed_from(documents))
        if (
            earlier
            and earlier.ready
            and (holds_tokens(text) or rules is None or (earlier.rules in (rules, None) and not remove))
        ):
            return earlier
        if rules is None:
            raise InputError(
                "The model was fitted on ready tokens, so it needs a column of tokens, not text."
            )
        return cls(text.name, False, rules, remove)

    @classmethod
    def _earlier(cls, documents: DataFrame, text_option: str | None) -> Self | None:
        """The documents' own tokens. If their text has changed, it is to be cut by the same rules."""
        tokens = text = text_field(documents)
        is_their_text = TOKENIZED in text.metadata
        if not holds_tokens(text) and "tokens" in documents.columns and (is_their_text or not text_option):
            tokens = documents.schema["tokens"]
        if not holds_tokens(tokens):
            return None
        if RULES not in tokens.metadata:
            return cls(tokens.name, True, None)
        rules = TextRules.from_json(json.loads(tokens.metadata[RULES]))
        return (
            cls(tokens.name, True, rules) if tokens is text or is_their_text else cls(text.name, False, rules)
        )

    def read(self, values: pa.Array) -> TokenLists:
        return self.read_knowing(values, None)

    def read_knowing(self, values: pa.Array, known: KnownGrams | None) -> TokenLists:
        if self.ready or not self.rules:
            return TokenLists.from_arrow(values)
        return split_words(
            remove_matches(values, self.remove)[0] if self.remove else values, self.rules, known=known
        )

    def read_queries(self, texts: list[str]) -> pa.ListArray:
        """Text that is not the corpus's, cut as that is. Without rules, at spaces."""
        if not self.rules:
            return pa.array([text.split() for text in texts], pa.list_(pa.string()))
        # A tagger cannot tell what a word is outside a sentence.
        return split_words(pa.array(texts, pa.string()), replace(self.rules, pos=())).to_arrow()


@dataclass(frozen=True)
class OtherCut(TokenSource):
    """Text that is cut into something other than its tokens, to be counted as they are."""

    cut: Callable[[pa.Array], TokenLists] = TokenLists.from_arrow

    def read(self, values: pa.Array) -> TokenLists:
        return self.cut(values)
