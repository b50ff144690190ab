"""vaderSentiment's lexicons and word lists as the tables that the kernels read, built once a process."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

import numpy as np
import pyarrow as pa
from vaderSentiment import vaderSentiment as reference

from textmine_spark.kernels import vader_tokens as roles
from textmine_spark.kernels.vader_scores import PHRASE_END, Weights
from textmine_spark.kernels.vader_tokens import ROLE_BITS, SLOTS, WordTable, index_words
from textmine_spark.text.abbreviations import ABBREVIATIONS
from textmine_spark.text.buffers import string_buffers

_WORDS_BY_ROLE = {
    roles.NO: "no",
    roles.OR_NOR: "or nor",
    roles.KIND: "kind",
    roles.OF: "of",
    roles.BUT: "but",
    roles.NEVER: "never",
    roles.SO_THIS: "so this",
    roles.WITHOUT: "without",
    roles.DOUBT: "doubt",
    roles.LEAST: "least",
    roles.AT_VERY: "at very",
    roles.ABBREVIATION: ABBREVIATIONS["en"],
    roles.DOMAIN_ENDING: "com org net edu gov info io co ly tv fm uk ca au nz de fr nl eu",
}
# Emoticons that ordinary punctuation does not produce, and so count even when glued to a word.
_CLEAR_EMOTICON = re.compile(r"[:;][-'^]?[()dp]|=[()]|</?3")


@cache
def _analyzer() -> reference.SentimentIntensityAnalyzer:
    return reference.SentimentIntensityAnalyzer()


def emoji_descriptions() -> Mapping[str, str]:
    return _analyzer().emojis


def rated_words() -> Mapping[str, float]:
    return _analyzer().lexicon


@lru_cache(maxsize=4)
def tables(excluded: tuple[str, ...] = ()) -> tuple[WordTable, Weights]:
    lexicon = {word: value for word, value in rated_words().items() if word not in excluded}
    boosters = reference.BOOSTER_DICT
    phrase_words = sorted(
        {word for phrase in _phrases([*reference.SPECIAL_CASES, *boosters]) for word in phrase.split()}
    )
    symbols = {word: symbol for symbol, word in enumerate(phrase_words, PHRASE_END + 1)}
    roles_of = dict.fromkeys(["", *phrase_words], 0)
    for role, members in (
        (roles.IN_LEXICON, lexicon),
        (roles.BOOSTER, boosters),
        (roles.NEGATOR, reference.NEGATE),
        (roles.CLEAR_EMOTICON, filter(_CLEAR_EMOTICON.fullmatch, lexicon)),
        *((role, listed.split()) for role, listed in _WORDS_BY_ROLE.items()),
    ):
        for word in members:
            # A token is lower-cased and has no spaces, so other entries can never match.
            if word == word.lower() and " " not in word:
                roles_of[word] = roles_of.get(word, 0) | role

    return _word_table(roles_of), Weights(
        valences=np.array([lexicon.get(word, 0.0) for word in roles_of]),
        boosts=np.array([boosters.get(word, 0.0) for word in roles_of]),
        symbols=np.array([symbols.get(word, 0) for word in roles_of], np.uint8),
        idioms=_phrase_table(reference.SPECIAL_CASES, symbols, absent=np.nan),
        phrase_boosts=_phrase_table(boosters, symbols, absent=0.0),
        capitals=reference.C_INCR,
        negation=reference.N_SCALAR,
    )


def _word_table(roles_of: Mapping[str, int]) -> WordTable:
    tokens = np.array(
        [number << ROLE_BITS | role for number, role in enumerate(roles_of.values())], np.uint32
    )
    spellings, bounds = string_buffers(pa.array(list(roles_of)))
    words = WordTable(spellings, bounds, tokens, np.zeros(len(tokens), np.int64), np.zeros(SLOTS, np.uint16))
    index_words(words)
    return words


def _phrases(entries: Iterable[str]) -> list[str]:
    return [entry for entry in entries if " " in entry]


def _phrase_table(values: Mapping[str, float], symbols: Mapping[str, int], absent: float) -> np.ndarray:
    table = np.full((max(symbols.values()) + 1,) * 3, absent)
    for phrase in _phrases(values):
        table[(*(symbols[word] for word in phrase.split()), PHRASE_END)[:3]] = values[phrase]
    return table
