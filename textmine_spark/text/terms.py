"""What a spelling becomes before stop lists and stems apply, and which terms are then kept."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textmine_spark.text.markup import strip_markup
from textmine_spark.text.patterns import as_strings
from textmine_spark.text.rules import TextRules
from textmine_spark.text.spelling import normalize
from textmine_spark.text.unspaced import with_spaces
from textmine_spark.text.words import Words, matches

LONGEST_WORD = 100

_ELISIONS = {
    "en": r"'s$",
    "fr": r"^(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu)'",
    "it": r"^(?:[cdlmstv]|un|all|dall|dell|nell|sull|quest|quell)'",
    "ca": r"^[dlmnst]'",
}
_WORD_OF_ONE_SIGN = r"^[\p{Han}\p{Hangul}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"


def words_of(texts: pa.Array, rules: TextRules, with_breaks: bool) -> Words:
    """`with_breaks` is for callers that ask what lies between the words."""
    if rules.pos:
        texts = pa.array(as_strings(texts), pa.string())
    if not rules.verbatim:
        texts = strip_markup(texts, with_breaks)
    if rules.verse and with_breaks:
        texts = pc.replace_substring(texts, "\n", "\n\n")
    if segmented := rules.segmenter == "icu":
        texts = with_spaces(texts)
    if rules.token_pattern:
        return Words.matching(texts, rules.language, rules.token_pattern)
    return Words.of(texts, rules.language, rules.verbatim, segmented)


def plain_terms(spellings: pa.Array, rules: TextRules) -> tuple[pa.Array, np.ndarray]:
    """The term that each spelling stands for, and whether it is a stop word."""
    terms = normalize(spellings, rules.language)
    if not rules.token_pattern:
        terms = pc.utf8_trim(terms, "'" if rules.verbatim else "_'")
    is_stop = is_stop_word(terms, rules)
    if not (rules.verbatim or rules.token_pattern) and rules.language in _ELISIONS:
        joined = pc.match_substring(terms, "'")
        bare = pc.replace_substring_regex(terms.filter(joined), _ELISIONS[rules.language], "")
        terms = pc.replace_with_mask(terms, joined, bare)
        is_stop[joined.to_numpy(zero_copy_only=False)] |= is_stop_word(bare, rules)
    return terms, is_stop


def is_kept(terms: pa.Array, rules: TextRules) -> np.ndarray:
    """Whether each term is a word of a fitting length."""
    length = pc.utf8_length(terms).to_numpy()
    long_enough = (length >= rules.min_length) | matches(terms, _WORD_OF_ONE_SIGN)
    is_word = matches(terms, r"\S" if rules.token_pattern else r"[\pL\pN]" if rules.keep_numbers else r"\pL")
    return is_word & long_enough & (length <= LONGEST_WORD)


def is_stop_word(terms: pa.Array, rules: TextRules) -> np.ndarray:
    return pc.is_in(_caseless(terms), _stop_word_array(rules.stop_words)).to_numpy(zero_copy_only=False)


def as_phrases(entries: Sequence[str], rules: TextRules) -> list[str]:
    """Each entry of a user's list as its plain terms, with one space between them."""
    words = words_of(pa.array(entries, pa.string()), rules, False)
    terms = plain_terms(words.spellings, rules)[0].take(words.codes)
    return pc.binary_join(pa.LargeListArray.from_arrays(words.offsets, terms), " ").to_pylist()


def _caseless(terms: pa.Array) -> pa.Array:
    """Sharp s has no usual capital, so a stop word matches with either spelling."""
    return pc.replace_substring(terms, "\u00df", "ss")


@lru_cache(maxsize=8)
def _stop_word_array(stop_words: tuple[str, ...]) -> pa.Array:
    return _caseless(pa.array(stop_words, pa.string()))
