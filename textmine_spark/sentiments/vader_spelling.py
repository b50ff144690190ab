"""Texts respelled for VADER's kernels: emoji as words, and one byte for every other character."""

import html
import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from textmine_spark.kernels.utf8 import CODE_POINTS
from textmine_spark.kernels.vader_characters import count_characters, replace_characters
from textmine_spark.kernels.vader_tokens import OTHER_CAPITAL, OTHER_CASELESS, OTHER_SMALL
from textmine_spark.sentiments.vader_lexicon import emoji_descriptions
from textmine_spark.text.buffers import string_buffers
from textmine_spark.text.spelling import APOSTROPHES

_PLAIN_FORMS = {
    **dict.fromkeys(APOSTROPHES + "\u201a\u201b\u2032", "'"),
    **dict.fromkeys("\x91\x92", "'"),  # Windows-1252's, read as Latin-1
    **dict.fromkeys("\u201c\u201d\u201e\u201f\u00ab\u00bb\u2039\u203a\u2033", '"'),
    **dict.fromkeys("\u2010\u2012\u2013\u2212", "-"),
    **dict.fromkeys("\u2014\u2015\u2e3a\u2e3b", "--"),
    **dict.fromkeys("\x85\u2028", "\n"),
    "\u2029": "\n\n",
    "\u3001": ",",
    "\u3002": ". ",
    "\u203c": "!!",
    "\u2049": "!?",
    "\U0001f494": " heartbroken ",  # its description, "broken heart", adds up to a positive score
}
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Emoji_Modifier}]")

# A tag's attributes need an equals sign, so that "a <b and c> d" stays prose.
_ATTRIBUTES = r"(?:\s[^<>=]*=[^<>]*)?\s*/?>"
_LINE_BREAK = f"<(?i:/?br){_ATTRIBUTES}"
_OTHER_TAGS = {
    f"<(?i:/?(?:p|div|li|ul|ol|tr|table|h[1-6]|hr|blockquote|title)){_ATTRIBUTES}": "\n\n",
    f"<(?i:/?(?:a|b|i|u|em|strong|span|font|wbr)){_ATTRIBUTES}": "",
    f"<(?i:/?[a-z][a-z0-9:-]*){_ATTRIBUTES}": " ",
}
_ENTITY = r"&#?\w{1,31};"


def spell_exactly(texts: pa.Array) -> pa.Array:
    """Keep all that vaderSentiment would see in the texts."""
    return _replace_characters(texts, _exact_spelling)


def spell_plainly(texts: pa.Array) -> pa.Array:
    """Give typographic variants one spelling, and take out HTML."""
    texts = _replace_characters(texts, _plain_spelling)
    texts = pc.replace_substring_regex(texts, _LINE_BREAK, "\n")
    texts = _where_found(texts, "<", _replace_tags)
    texts = _where_found(texts, _ENTITY, _replace_entities)
    return _where_found(texts, "`", lambda found: pc.replace_substring(found, "`", "'"))


def _exact_spelling(character: str) -> bytes:
    if character.isascii():
        return character.encode()
    if description := emoji_descriptions().get(character):
        return b" " + b"".join(map(_exact_spelling, description))
    if character.isspace():
        return b" "
    if character.lower().isascii():  # the Kelvin sign
        return character.lower().upper().encode()
    return _stand_in(character)


@lru_cache(maxsize=1 << 16)
def _plain_spelling(character: str) -> bytes:
    if character in _PLAIN_FORMS:
        return _PLAIN_FORMS[character].encode()
    if character.isascii():
        return character.encode()
    if _INVISIBLE.match(character):
        return b""
    if description := emoji_descriptions().get(character):
        return _plain_text(f" {description} ")
    if (decomposed := unicodedata.normalize("NFKD", character)) != character:
        return _plain_text(decomposed)
    return _stand_in(character) if unicodedata.category(character)[0] in "LMN" else b" "


def _plain_text(text: str) -> bytes:
    return b"".join(map(_plain_spelling, text))


def _stand_in(character: str) -> bytes:
    if character.isupper():
        return OTHER_CAPITAL
    return OTHER_SMALL if character.islower() or character.istitle() else OTHER_CASELESS


def _replace_characters(texts: pa.Array, spell: Callable[[str], bytes]) -> pa.Array:
    """Respell each distinct character beyond ASCII once. Returns binary values, with nulls as empty."""
    data, bounds = string_buffers(texts)
    counts = np.zeros(CODE_POINTS, np.int64)
    count_characters(data, bounds, counts)
    points = np.flatnonzero(counts != 0)
    numbers = np.empty(CODE_POINTS, np.int32)
    numbers[points] = np.arange(len(points))
    spellings, spelling_bounds = binary_buffers(pa.array(map(spell, map(chr, points)), pa.large_binary()))

    out = np.empty(bounds[-1] - bounds[0] + (counts[points] * np.diff(spelling_bounds)).sum(), np.uint8)
    out_bounds = np.empty_like(bounds)
    replace_characters(data, bounds, numbers, spellings, spelling_bounds, out, out_bounds)
    return pa.Array.from_buffers(pa.large_binary(), len(texts), [None, *map(pa.py_buffer, (out_bounds, out))])


def binary_buffers(values: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """`string_buffers` for large binary values, which need not be UTF-8."""
    return string_buffers(values.view(pa.large_string()))


def _where_found(texts: pa.Array, pattern: str, mend: Callable[[pa.Array], pa.Array]) -> pa.Array:
    found = pc.match_substring_regex(texts, pattern)
    return pc.replace_with_mask(texts, found, mend(texts.filter(found))) if found.true_count else texts


def _replace_tags(texts: pa.Array) -> pa.Array:
    for tag, replacement in _OTHER_TAGS.items():
        texts = pc.replace_substring_regex(texts, tag, replacement)
    return texts


def _replace_entities(texts: pa.Array) -> pa.Array:
    entity = re.compile(_ENTITY.encode())
    plain = [entity.sub(lambda match: _entity_spelling(match[0]), text) for text in texts.to_pylist()]
    return pa.array(plain, texts.type)


@lru_cache(maxsize=1 << 12)
def _entity_spelling(entity: bytes) -> bytes:
    characters = html.unescape(entity.decode())
    # In "all&nothing;" the standard library would find the entity &not.
    return entity if len(characters) > 1 and characters.endswith(";") else _plain_text(characters)
