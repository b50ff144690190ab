"""Stems and lemmas. A process looks each word up once."""

from collections.abc import Callable
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc
from Stemmer import Stemmer
lazy from simplemma.strategies import DefaultStrategy

from textmine_spark.options.languages import lemma_code, stemmer_code
from textmine_spark.text.spelling import normalize

_MOST_REMEMBERED = 2**21


class _Forms(dict[str, str]):
    def __init__(self, look_up: Callable[[str], str]) -> None:
        self._look_up = look_up

    def __missing__(self, word: str) -> str:
        self[word] = form = (word and self._look_up(word)) or word
        return form

    def of(self, words: pa.Array) -> pa.Array:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        return pa.array(list(map(self.__getitem__, words.to_pylist())), pa.string())


def stems_of(terms: pa.Array, language: str) -> pa.Array:
    return _stems(language).of(terms)


def lemmas_of(terms: pa.Array, is_capital: pa.Array, language: str) -> pa.Array:
    """In German a capital tells a noun from a verb: Fragen is Frage, and fragen stays."""
    words = pc.if_else(is_capital, pc.utf8_capitalize(terms), terms) if language == "de" else terms
    return normalize(_lemmas(language).of(words), language)


@cache
def _stems(language: str) -> _Forms:
    return _Forms(Stemmer(stemmer_code(language), 0).stemWord)


@cache
def _lemmas(language: str) -> _Forms:
    strategy, code = DefaultStrategy(), lemma_code(language)
    return _Forms(lambda word: strategy.get_lemma(word, code) or word)
