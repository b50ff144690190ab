"""VADER's tokens: what each records, how a word becomes one, and where vaderSentiment cuts a text.

A token is one uint32: the word's roles in the low bits, and above them its number in the word table.
Texts arrive with one byte per character: ASCII, or a stand-in that keeps only the character's case.
"""

import string
from typing import NamedTuple

import numpy as np

from textmine_spark.kernels.compiler import bare_kernel, inlined

# Roles in scoring.
IN_LEXICON = 1 << 0
BOOSTER = 1 << 1
NEGATOR = 1 << 2
ALL_CAPITALS = 1 << 3
NO = 1 << 4
OR_NOR = 1 << 5
KIND = 1 << 6
OF = 1 << 7
BUT = 1 << 8
NEVER = 1 << 9
SO_THIS = 1 << 10
WITHOUT = 1 << 11
DOUBT = 1 << 12
LEAST = 1 << 13
AT_VERY = 1 << 14
# Roles in finding words and sentences.
ABBREVIATION = 1 << 15
CLEAR_EMOTICON = 1 << 16
DOMAIN_ENDING = 1 << 17
ROLE_BITS = 18

# Stand-ins. No word that VADER knows has a character beyond ASCII.
OTHER_CAPITAL = b"\x80"
OTHER_SMALL = b"\x81"
OTHER_CASELESS = b"\x82"

# Kinds of byte.
SPACE = 1
PUNCTUATION = 2
CAPITAL = 4
SMALL = 8
DIGIT = 16
CASELESS = 32
WORD_PART = CAPITAL | SMALL | DIGIT | CASELESS

# Columns of the table of sentences.
TOKENS_END = 0
EXCLAMATIONS = 1
QUESTIONS = 2

SLOTS = 1 << 16


def _byte_kinds() -> np.ndarray:
    kinds = np.full(256, CASELESS, np.uint8)
    kinds[[byte for byte in range(128) if chr(byte).isspace()]] = SPACE
    kinds[list(string.punctuation.encode())] = PUNCTUATION
    kinds[list(string.ascii_uppercase.encode() + OTHER_CAPITAL)] = CAPITAL
    kinds[list(string.ascii_lowercase.encode() + OTHER_SMALL)] = SMALL
    kinds[list(string.digits.encode())] = DIGIT
    return kinds


_KINDS = _byte_kinds()
_LOWERED = np.frombuffer(bytes(range(256)).lower(), np.uint8)


class WordTable(NamedTuple):
    """A hash table of lower-case words. Word 0 is empty, and stands for every unknown word."""

    spellings: np.ndarray
    bounds: np.ndarray
    tokens: np.ndarray
    hashes: np.ndarray
    slots: np.ndarray


@inlined
def byte_at(data: np.ndarray, at: int) -> int:
    # An unsigned index spares Numba's test for a negative one.
    return data[np.uint64(at)]


@inlined
def kind_at(data: np.ndarray, at: int) -> int:
    return _KINDS[byte_at(data, at)]


@inlined
def _hash_on(hashed: int, byte: int) -> int:
    return hashed * 257 + _LOWERED[byte]


@inlined
def _slot(hashed: int) -> int:
    return (hashed * 0x61C8864680B583EB >> 48) & (SLOTS - 1)


@inlined
def read_chunk(data: np.ndarray, at: int, end: int) -> tuple[int, int, int]:
    """Read up to the next space. Returns where it is, and the hash and the kinds of the bytes before it."""
    hashed = kinds = 0
    while at < end and kind_at(data, at) != SPACE:
        hashed = _hash_on(hashed, byte_at(data, at))
        kinds |= kind_at(data, at)
        at += 1
    return at, hashed, kinds


@bare_kernel
def index_words(words: WordTable) -> None:
    """Fill in the table's hashes and slots."""
    for word in range(1, len(words.tokens)):
        hashed = read_chunk(words.spellings, words.bounds[word], words.bounds[word + 1])[1]
        slot = _slot(hashed)
        while words.slots[slot]:
            slot = (slot + 1) % SLOTS
        words.slots[slot] = word
        words.hashes[word] = hashed


@inlined
def _spells(words: WordTable, word: int, data: np.ndarray, start: int, end: int) -> bool:
    first = words.bounds[word]
    differences = words.bounds[word + 1] - first - (end - start)
    # Seven bytes fit in the hash whole, so equal hashes have settled it.
    if end - start > 7 and not differences:
        for index in range(end - start):
            differences |= _LOWERED[byte_at(data, start + index)] ^ byte_at(words.spellings, first + index)
    return not differences


@inlined
def look_up(words: WordTable, data: np.ndarray, start: int, end: int, hashed: int, kinds: int) -> int:
    """The token for a span whose hash and kinds `read_chunk` has given."""
    slot = _slot(hashed)
    word = words.slots[slot]  # Numba cannot type := in a loop's condition
    while word and not (words.hashes[word] == hashed and _spells(words, word, data, start, end)):
        slot = (slot + 1) & (SLOTS - 1)
        word = words.slots[slot]
    return words.tokens[word] | (ALL_CAPITALS if kinds & (CAPITAL | SMALL) == CAPITAL else 0)


@bare_kernel
def token_of(words: WordTable, data: np.ndarray, start: int, end: int) -> int:
    """The token for any span without spaces."""
    _, hashed, kinds = read_chunk(data, start, end)
    token = look_up(words, data, start, end, hashed, kinds)
    if kinds & PUNCTUATION:
        for at in range(start + 1, end - 1):
            before, after = _LOWERED[data[at - 1]], _LOWERED[data[at + 1]]
            if before == ord("n") and data[at] == ord("'") and after == ord("t"):
                token |= NEGATOR
    return token


@inlined
def strip_punctuation(data: np.ndarray, start: int, end: int) -> tuple[int, int]:
    while start < end and kind_at(data, start) == PUNCTUATION:
        start += 1
    while start < end and kind_at(data, end - 1) == PUNCTUATION:
        end -= 1
    return start, end


@bare_kernel
def split_at_spaces(
    data: np.ndarray,
    bounds: np.ndarray,
    words: WordTable,
    tokens: np.ndarray,
    sentences: np.ndarray,
    text_ends: np.ndarray,
) -> None:
    """Tokenize as vaderSentiment does, with a whole text as one sentence.

    `text_ends` receives the number of sentences up to the end of each text.
    """
    count = sentence = 0
    for text in range(len(bounds) - 1):
        at, end = bounds[text], bounds[text + 1]
        first, exclamations, questions = count, 0, 0
        while at < end:
            stop, hashed, kinds = read_chunk(data, at, end)
            if kinds & PUNCTUATION:
                for mark in range(at, stop):
                    exclamations += byte_at(data, mark) == ord("!")
                    questions += byte_at(data, mark) == ord("?")
                left, right = strip_punctuation(data, at, stop)
                if right - left <= 2:  # probably an emoticon
                    left, right = at, stop
                tokens[count] = token_of(words, data, left, right)
                count += 1
            elif kinds:
                tokens[count] = look_up(words, data, at, stop, hashed, kinds)
                count += 1
            at = stop + 1
        if count > first:
            record_sentence(sentences, sentence, count, exclamations, questions)
            sentence += 1
        text_ends[text] = sentence


@inlined
def record_sentence(sentences: np.ndarray, row: int, end: int, exclamations: int, questions: int) -> None:
    sentences[row, TOKENS_END] = end
    sentences[row, EXCLAMATIONS] = exclamations
    sentences[row, QUESTIONS] = questions
