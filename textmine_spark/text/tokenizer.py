"""Texts to lists of tokens, an Arrow batch at a time."""

from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textmine_spark.kernels.bags import UNKNOWN, renumber
from textmine_spark.kernels.gaps import CAPITAL
from textmine_spark.text.known_grams import KnownGrams
from textmine_spark.text.ngrams import ngrams_of
from textmine_spark.text.parts_of_speech import has_part_of_speech
from textmine_spark.text.phrase_index import PhraseIndex
from textmine_spark.text.rules import TextRules
from textmine_spark.text.terms import as_phrases, is_kept, is_stop_word, plain_terms, words_of
from textmine_spark.text.token_lists import TokenLists, is_written
from textmine_spark.text.word_forms import lemmas_of, stems_of
from textmine_spark.text.words import Words

SENTENCE_END = ""


def split_words(
    texts: pa.Array, rules: TextRules, marks_sentences: bool = False, known: KnownGrams | None = None
) -> TokenLists:
    """Return each text's tokens. A null text has none.

    On request SENTENCE_END parts its sentences, or n-grams are spelled only where they are `known`.
    """
    needs_links = marks_sentences or rules.ngrams != (1,)
    words = words_of(texts, rules, needs_links or bool(rules.phrases))
    plain, is_stop = plain_terms(words.spellings, rules)
    terms = _forms(plain, words, rules)
    wanted = is_kept(plain, rules) & ~is_stop
    if rules.lemmas:
        wanted &= ~is_stop_word(terms, rules)
    terms, codes, offsets = pc.if_else(wanted, terms, None), words.codes, words.offsets
    linked = words.linked(across_pauses=True) if needs_links else None
    if rules.pos:
        codes = np.where(
            has_part_of_speech(words, rules.pos, rules.spacy_model or ""), codes, np.int32(UNKNOWN)
        )
    if rules.phrases:
        index, joined = _phrases(rules)
        starts, lengths, found = index.find(plain, words.codes, words.linked(across_pauses=False))
        stays = _outside(starts + 1, starts + lengths, len(codes))
        codes[starts], terms = len(terms) + found, pa.concat_arrays([terms, joined])
        codes, offsets = codes[stays], np.append(0, np.cumsum(stays))[offsets]
        linked = None if linked is None else linked[stays]
    terms, numbers = distinct_terms(terms)
    if linked is not None and marks_sentences:
        return _marked_lists(texts, terms, numbers[codes], linked, offsets)
    if linked is not None and known:
        return lists_of(texts, known.terms, *known.find(terms, numbers[codes], linked, offsets, rules.ngrams))
    if linked is not None:
        return _ngram_lists(texts, *ngrams_of(terms, numbers[codes], linked, rules.ngrams), offsets)
    return lists_of(texts, terms, *renumber(codes, offsets, numbers))


def phrase_candidates(texts: pa.Array, rules: TextRules) -> TokenLists:
    """Runs of one to three plain terms, without punctuation. Only the middle one may be a stop word."""
    words = words_of(texts, rules, True)
    plain, is_stop = plain_terms(words.spellings, rules)
    wanted = is_kept(plain, rules) & ~is_stop
    terms, numbers = distinct_terms(pc.if_else(wanted | is_stop, plain, None))
    at_ends = np.bincount(numbers[:-1][wanted], minlength=len(terms)) > 0
    grams = ngrams_of(terms, numbers[words.codes], words.linked(across_pauses=False), (1, 2, 3), at_ends)
    return _ngram_lists(texts, *grams, words.offsets)


def terms_of(entries: list[str], rules: TextRules) -> list[str | None]:
    """The token that each of a user's words or phrases is under these rules, if it can be one."""
    spelled = split_words(pa.array(entries, pa.string()), rules.without_context()).to_arrow().to_pylist()
    sizes = [phrase.count(" ") + 1 for phrase in as_phrases(entries, rules)]

    def term(tokens: list[str], size: int) -> str | None:
        if len(tokens) == 1 and tokens[0].count("_") + 1 >= size and 1 in rules.ngrams:
            return tokens[0]
        return " ".join(tokens) if len(tokens) == size and size in rules.ngrams else None

    return list(map(term, spelled, sizes, strict=False))


def lists_of(texts: pa.Array, terms: pa.Array, codes: np.ndarray, offsets: np.ndarray) -> TokenLists:
    has_text = np.diff(offsets) > 0
    has_text[~has_text] = is_written(texts.filter(~has_text))
    return TokenLists(terms, codes, offsets, has_text)


def _forms(plain: pa.Array, words: Words, rules: TextRules) -> pa.Array:
    if rules.lemmas:
        is_capital = pa.array(words.traits & CAPITAL != 0) if rules.language == "de" else None
        return lemmas_of(plain, is_capital, rules.language)
    return stems_of(plain, rules.language) if rules.stems else plain


def distinct_terms(terms: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The distinct terms, and each one's number. A null, and the code UNKNOWN, have the number UNKNOWN."""
    encoded = terms.dictionary_encode()
    return encoded.dictionary, np.append(encoded.indices.fill_null(UNKNOWN).to_numpy(), np.int32(UNKNOWN))


def _ngram_lists(texts: pa.Array, grams: pa.Array, table: np.ndarray, offsets: np.ndarray) -> TokenLists:
    numbers = np.append(np.arange(len(grams), dtype=np.int32), np.int32(UNKNOWN))
    return lists_of(texts, grams, *renumber(table.ravel(), offsets * table.shape[1], numbers))


def _marked_lists(
    texts: pa.Array, terms: pa.Array, codes: np.ndarray, linked: np.ndarray, offsets: np.ndarray
) -> TokenLists:
    kept = np.flatnonzero(codes != UNKNOWN)
    offsets, sentences = np.searchsorted(kept, offsets), np.cumsum(~linked, dtype=np.int32)[kept]
    marks = np.setdiff1d(np.flatnonzero(np.diff(sentences)) + 1, offsets)
    terms, codes = (
        pa.concat_arrays([terms, pa.array([SENTENCE_END])]),
        np.insert(codes[kept], marks, len(terms)),
    )
    return lists_of(texts, terms, codes, offsets + np.searchsorted(marks, offsets))


def _outside(starts: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    """Which places lie in none of the spans, which neither overlap nor touch."""
    changes = np.zeros(size + 1, np.int8)
    changes[starts], changes[ends] = 1, -1
    return np.cumsum(changes[:-1], dtype=np.int8) == 0


@lru_cache(maxsize=4)
def _phrases(rules: TextRules) -> tuple[PhraseIndex, pa.Array]:
    phrases = [phrase for phrase in dict.fromkeys(as_phrases(rules.phrases, rules)) if " " in phrase]
    return PhraseIndex(phrases), pa.array([phrase.replace(" ", "_") for phrase in phrases], pa.string())
