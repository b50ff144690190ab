"""Matching a lexicon's words and phrases, before any stop list or stem."""

import logging
import re
from collections.abc import Collection

import numpy as np
import pyarrow as pa

from textmine_spark.errors import SettingsError, some_of
from textmine_spark.options.sentiment import BUILT_IN, ScoreOptions
from textmine_spark.options.text import TokenizeOptions, WordOptions
from textmine_spark.sentiments.lexicon_files import NEGATIVE, POSITIVE, Lexicon, read_lexicon
from textmine_spark.sentiments.vader_lexicon import rated_words
from textmine_spark.text.list_files import read_entries
from textmine_spark.text.phrase_index import PhraseIndex
from textmine_spark.text.rules import TextRules
from textmine_spark.text.spelling import normalize
from textmine_spark.text.terms import as_phrases, plain_terms, words_of
from textmine_spark.text.token_lists import TokenLists
from textmine_spark.text.tokenizer import lists_of

log = logging.getLogger(__name__)

# Scores are summed as whole billionths, so that 0.1, 0.2 and -0.3 make a neutral text.
_PARTS = 10**9


class WordList:
    def __init__(self, options: ScoreOptions) -> None:
        given = options.model_dump(include=set(WordOptions.model_fields))
        self.rules = TextRules.from_options(TokenizeOptions.check(given | {"stop_words": "none"}))
        lexicon = _lexicon(options.lexicon)
        self.categories = lexicon.categories
        self.entries = self._matchable(lexicon, options.lexicon)
        self._has_scores = any(POSITIVE in values or NEGATIVE in values for values in self.entries.values())
        if not self._has_scores:
            log.warning(
                "No entry of the lexicon is positive or negative, so there are no scores. It counts: %s.",
                some_of(self.categories[2:]),
            )
        excluded = as_phrases(read_entries(options.exclude), self.rules)
        if options.lexicon != "vader":
            name_unknown(excluded, self.entries)
        self.entries = {entry: values for entry, values in self.entries.items() if entry not in set(excluded)}
        self._index, self._terms = PhraseIndex(list(self.entries)), pa.array(list(self.entries), pa.string())
        scores = [values.get(POSITIVE, 0) + values.get(NEGATIVE, 0) for values in self.entries.values()]
        self._scores = np.rint(np.array(scores) * _PARTS)
        self._members = np.array(
            [[name in values for values in self.entries.values()] for name in self.categories]
        )

    def _matchable(self, lexicon: Lexicon, name: str) -> dict[str, dict[str, float]]:
        """An entry such as `a+` would lose a sign, and match another word. tidytext matches no hyphen."""
        matchable, lost, written = Lexicon(), [], list(lexicon.entries)
        spelled = normalize(pa.array(written, pa.string()), self.rules.language).to_pylist()
        joiners = re.compile(r"\s" if self.rules.verbatim else r"[\s-]")
        for entry, spelling, phrase in zip(written, spelled, as_phrases(written, self.rules), strict=True):
            if phrase and joiners.sub("", spelling) == joiners.sub("", phrase):
                matchable.add(phrase, lexicon.entries[entry])
            else:
                lost.append(f"'{entry}'")
        if not matchable.entries:
            raise SettingsError(f"No entry of the lexicon {name} is a word or a phrase: {some_of(lost)}.")
        if lost and name not in BUILT_IN:
            log.warning("These entries hold signs that no word does, and cannot match: %s.", some_of(lost))
        return matchable.entries

    def matches_in(self, texts: pa.Array) -> tuple[TokenLists, np.ndarray]:
        """Each text's matches, and its number of words."""
        words = words_of(texts, self.rules, True)
        terms = plain_terms(words.spellings, self.rules)[0]
        starts, _, found = self._index.find(terms, words.codes, words.linked(across_pauses=False))
        return lists_of(texts, self._terms, found, np.searchsorted(starts, words.offsets)), np.diff(
            words.offsets
        )

    def score(self, texts: pa.Array) -> list[pa.Array]:
        """Each text's score, score per word, matches of each category, words and matches."""
        matches, words = self.matches_in(texts)
        owners = np.repeat(np.arange(len(texts)), matches.lengths)
        scores = np.bincount(owners, self._scores[matches.codes], len(texts)) / _PARTS
        counts = (
            np.bincount(owners[members[matches.codes]], minlength=len(texts)) for members in self._members
        )
        unscored = np.full(len(texts), not self._has_scores)
        per_word = pa.array(scores / np.maximum(words, 1), mask=unscored | (words == 0))
        return [pa.array(scores, mask=unscored), per_word, *map(pa.array, (*counts, words, matches.lengths))]


def name_unknown(excluded: list[str], entries: Collection[str]) -> None:
    if unknown := [f"'{word}'" for word in excluded if word not in entries]:
        log.warning("These words are to be excluded, but are not in the lexicon: %s.", some_of(unknown))


def _lexicon(choice: str) -> Lexicon:
    if choice != "vader":
        return read_lexicon(choice)
    lexicon = Lexicon()
    for word, score in rated_words().items():
        lexicon.rate(word, score)
    return lexicon
