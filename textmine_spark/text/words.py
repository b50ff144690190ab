"""Texts to lists of tokens, an Arrow batch at a time."""

from functools import cache, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from textmine_spark.kernels import words as kernel
from textmine_spark.kernels.bags import UNKNOWN, renumber
from textmine_spark.kernels.utf8 import CODE_POINTS
from textmine_spark.text.buffers import distinct_spans, string_buffers
from textmine_spark.text.markup import strip_markup
from textmine_spark.text.rules import TextRules
from textmine_spark.text.spelling import APOSTROPHES, normalize
from textmine_spark.text.token_lists import TokenLists, is_written

LONGEST_WORD = 100

_ELISIONS = {
    "en": r"'s$",
    "fr": r"^(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu)'",
    "it": r"^(?:[cdlmstv]|un|all|dall|dell|nell|sull|quest|quell)'",
    "ca": r"^[dlmnst]'",
}
_WORD_OF_ONE_SIGN = r"^[\p{Han}\p{Hangul}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"


def split_words(texts: pa.Array, rules: TextRules) -> TokenLists:
    """Return each text's tokens. A null text has none."""
    data, bounds = string_buffers(texts if rules.verbatim else strip_markup(texts))
    # Two words never touch unless one takes several bytes, so this is room enough.
    edges = np.empty(bounds[-1] - bounds[0] + len(bounds), np.int64)
    offsets = np.empty(len(bounds), np.int64)
    kernel.find_words(data, bounds, _character_kinds(rules.verbatim), edges, offsets)
    codes, spellings = distinct_spans(data, edges[: 2 * offsets[-1]])
    terms, wanted = _as_terms(spellings.cast(pa.string()), rules)
    distinct = pc.if_else(wanted, terms, None).dictionary_encode()
    codes, offsets = renumber(codes, offsets, distinct.indices.fill_null(UNKNOWN).to_numpy().copy())
    has_text = np.diff(offsets) > 0
    has_text[~has_text] = is_written(texts.filter(~has_text))
    return TokenLists(distinct.dictionary, codes, offsets, has_text)


def _as_terms(spellings: pa.Array, rules: TextRules) -> tuple[pa.Array, np.ndarray]:
    """Return the term that each distinct spelling becomes, and whether it is kept."""
    terms = pc.utf8_trim(normalize(spellings, rules.language), "'")
    stop_words = _stop_word_array(rules.stop_words)
    if not rules.verbatim:
        terms = pc.utf8_trim(terms, "_'")
    unwanted = pc.is_in(_caseless(terms), stop_words)
    if not rules.verbatim and rules.language in _ELISIONS:
        joined = pc.match_substring(terms, "'")
        stems = pc.replace_substring_regex(terms.filter(joined), _ELISIONS[rules.language], "")
        terms = pc.replace_with_mask(terms, joined, stems)
        unwanted = pc.or_(unwanted, pc.is_in(_caseless(terms), stop_words))
    length = pc.utf8_length(terms).to_numpy()
    long_enough = (length >= rules.min_length) | _matches(terms, _WORD_OF_ONE_SIGN)
    is_word = _matches(terms, r"[\pL\pN]" if rules.keep_numbers else r"\pL")
    return terms, is_word & long_enough & (length <= LONGEST_WORD) & ~unwanted.to_numpy(zero_copy_only=False)


def _caseless(terms: pa.Array) -> pa.Array:
    """Sharp s has no usual capital, so a stop word matches with either spelling."""
    return pc.replace_substring(terms, "\u00df", "ss")


def _matches(terms: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(terms, pattern).to_numpy(zero_copy_only=False)


@lru_cache(maxsize=8)
def _stop_word_array(stop_words: tuple[str, ...]) -> pa.Array:
    return _caseless(pa.array(stop_words, pa.string()))


@cache
def _character_kinds(verbatim: bool) -> np.ndarray:
    """Each code point's kind, from Unicode's properties. A later line overrides an earlier one."""
    properties = [
        (kernel.LETTER, r"\p{WB=ALetter}\p{WB=Hebrew_Letter}\p{WB=Katakana}\p{Letter}"),
        (kernel.STANDS_ALONE, r"\p{Ideographic}\p{Script=Hiragana}\p{Line_Break=Complex_Context}"),
        (kernel.DIGIT, r"\p{WB=Numeric}"),
        (kernel.CONNECTOR, r"\p{Connector_Punctuation}"),
        (kernel.MARK, r"\p{WB=Extend}\p{WB=Format}\p{WB=ZWJ}"),
        (kernel.JOINS_LETTERS, "\u00b7\u05f4\u2027"),
        (kernel.JOINS_DIGITS, r"\p{WB=MidNum}"),
        (kernel.JOINS_EITHER, APOSTROPHES),
        (kernel.JOINS_EITHER if verbatim else kernel.JOINS_INITIALS, ".\u2024\ufe52\uff0e"),
        (kernel.SEPARATOR, r"\p{Extended_Pictographic}"),
    ]
    everything = np.arange(CODE_POINTS, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    # The planes between hold no characters.
    assigned = [(0, 0x34000), (0xE0000, 0xE1000)]
    kinds = np.full(CODE_POINTS, kernel.SEPARATOR, np.uint8)
    for kind, members in properties:
        for first, last in assigned:
            for run in regex.finditer(f"[{members}]+", everything, pos=first, endpos=last):
                kinds[run.start() : run.end()] = kind
    return kinds
