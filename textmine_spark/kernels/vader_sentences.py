"""Finding words, emoticons and sentences for VADER in text as people type it.

Punctuation between two tokens is no token itself. It lends emphasis, and may end the sentence.
"""

import numpy as np

from textmine_spark.kernels.compiler import bare_kernel, inlined
from textmine_spark.kernels.vader_tokens import (
    ABBREVIATION,
    ALL_CAPITALS,
    CAPITAL,
    CLEAR_EMOTICON,
    DIGIT,
    DOMAIN_ENDING,
    IN_LEXICON,
    NO,
    PUNCTUATION,
    SMALL,
    WORD_PART,
    WordTable,
    byte_at,
    kind_at,
    look_up,
    read_chunk,
    record_sentence,
    strip_punctuation,
    token_of,
)

_NO_TOKEN = _NOWHERE = -1


def _any_of(characters: bytes) -> np.ndarray:
    return np.isin(np.arange(256), list(characters))


_JOINS_WORDS = _any_of(b"'-_&*@$")
_JOINS_DIGITS = _any_of(b".,:/")
_FOLLOWS_EMOTICON = _any_of(b".,!?")
_STARTS_EMOTICON = _any_of(b":;=<")
_PAUSES = _any_of(b".,:;-")


@inlined
def _run_end(data: np.ndarray, at: int, end: int) -> int:
    while at < end and kind_at(data, at) & WORD_PART:
        at += 1
    return at


@inlined
def _word_end(data: np.ndarray, at: int, end: int) -> int:
    """A word runs on over one joiner: isn't, cover-up, 3.14, U.S.A."""
    stop = _run_end(data, at, end)
    while stop + 1 < end and kind_at(data, stop + 1) & WORD_PART:
        joiner, following = byte_at(data, stop), _run_end(data, stop + 1, end)
        in_number = _JOINS_DIGITS[joiner] and kind_at(data, stop - 1) == kind_at(data, stop + 1) == DIGIT
        in_initials = joiner == ord(".") and stop - at <= 2 and following == stop + 2
        if not (_JOINS_WORDS[joiner] or in_number or in_initials):
            break
        at, stop = stop + 1, following
    return stop


@inlined
def _is_address(words: WordTable, data: np.ndarray, start: int, end: int) -> bool:
    for at in range(start + 1, end - 2):
        mark = byte_at(data, at)
        if mark == ord(":") and data[at + 1] == data[at + 2] == ord("/"):
            return True
        if mark == ord(".") and kind_at(data, at - 1) & WORD_PART:
            if at == start + 3 and data[start] == data[start + 1] == data[start + 2] == ord("w"):
                return True
            if token_of(words, data, at + 1, _run_end(data, at + 1, end)) & DOMAIN_ENDING:
                return True
    return False


@bare_kernel
def _unbreakable_span(words: WordTable, data: np.ndarray, start: int, end: int) -> tuple[int, int]:
    """The part of a chunk that is one token despite its punctuation: an emoticon, j/k, an address."""
    bare = end
    while bare > start and _FOLLOWS_EMOTICON[byte_at(data, bare - 1)]:
        bare -= 1
    left, right = strip_punctuation(data, start, end)
    if left == start < bare == right == _run_end(data, left, right):  # a plain word, the common case
        return left, right
    for span in ((start, end), (start, bare)):
        if token_of(words, data, span[0], span[1]) & IN_LEXICON:
            return span
    if _run_end(data, left, right) < right and (
        token_of(words, data, left, right) & IN_LEXICON or _is_address(words, data, left, right)
    ):
        return left, right
    return _NOWHERE, _NOWHERE


@inlined
def _glued_emoticon_end(words: WordTable, data: np.ndarray, at: int, end: int) -> int:
    """Where the emoticon at `at` ends, or `at`. Neither note:Done nor note:(see holds one."""
    if _STARTS_EMOTICON[byte_at(data, at)]:
        for stop in range(at + 2, min(at + 4, end + 1)):
            is_apart = stop == end or kind_at(data, stop) == PUNCTUATION or data[stop - 1] == ord(")")
            if is_apart and token_of(words, data, at, stop) & CLEAR_EMOTICON:
                return stop
    return at


@inlined
def _is_initial(data: np.ndarray, start: int, end: int) -> bool:
    """Whether a word ends in a letter that stands for a name: J, U.S, e.g, but not I."""
    if end - start == 1:
        return kind_at(data, start) == CAPITAL and data[start] != ord("I")
    return data[end - 2] == ord(".") and kind_at(data, end - 1) & (CAPITAL | SMALL) != 0


@bare_kernel
def _read_gap(data: np.ndarray, word: int, start: int, end: int, token: int) -> tuple[bool, bool]:
    """Whether the gap `start:end` ends a sentence, and whether it is a pause.

    The token before it begins at `word`, and another begins at `end`.
    """
    dots = line_breaks = 0
    is_closed = is_pause = False
    for at in range(start, end):
        mark = byte_at(data, at)
        dots += mark == ord(".")
        line_breaks += mark == ord("\n")
        is_closed |= mark == ord("!") or mark == ord("?")
        is_pause |= _PAUSES[mark]
    if is_closed or line_breaks > 1:
        return True, is_pause
    following = kind_at(data, end)
    if dots != 1:
        return dots > 1 and following == CAPITAL, is_pause
    is_shortened = data[start] == ord(".") and (token & ABBREVIATION != 0 or _is_initial(data, word, start))
    starts_number = following == DIGIT and (
        token & NO != 0 or (end > start + 1 and data[end - 1] == ord("."))
    )
    return not (is_shortened or starts_number), is_pause


@bare_kernel
def split_into_sentences(
    data: np.ndarray,
    bounds: np.ndarray,
    words: WordTable,
    tokens: np.ndarray,
    sentences: np.ndarray,
    text_ends: np.ndarray,
) -> None:
    """Fill the same arrays as `split_at_spaces`, sentence by sentence."""
    count = sentence = 0
    for text in range(len(bounds) - 1):
        at, end = bounds[text], bounds[text + 1]
        first, exclamations, questions = count, 0, 0
        last_start = last_stop = chunk_end = at
        whole_start = whole_stop = _NOWHERE
        while at < end:
            token = _NO_TOKEN
            if at >= chunk_end:
                chunk_end, hashed, kinds = read_chunk(data, at, end)
                if not kinds:
                    at += 1
                    continue
                if kinds & PUNCTUATION:
                    whole_start, whole_stop = _unbreakable_span(words, data, at, chunk_end)
                else:
                    stop, token = chunk_end, look_up(words, data, at, chunk_end, hashed, kinds)
            if token == _NO_TOKEN:
                if at == whole_start:
                    stop = whole_stop
                elif kind_at(data, at) & WORD_PART:
                    stop = _word_end(data, at, chunk_end)
                else:
                    stop = _glued_emoticon_end(words, data, at, chunk_end)
                if stop == at:
                    exclamations += byte_at(data, at) == ord("!")
                    questions += byte_at(data, at) == ord("?")
                    at += 1
                    continue
                token = token_of(words, data, at, stop)

            if count > first and (at != last_stop + 1 or byte_at(data, last_stop) != ord(" ")):
                is_end, is_pause = _read_gap(data, last_start, last_stop, at, tokens[count - 1])
                if is_end:
                    record_sentence(sentences, sentence, count, exclamations, questions)
                    sentence += 1
                    exclamations = questions = 0
                elif is_pause and tokens[count - 1] & NO:
                    tokens[count - 1] &= ALL_CAPITALS  # "No, I love it" negates nothing
            tokens[count] = token
            count += 1
            last_start, last_stop, at = at, stop, stop
        if count > first:
            record_sentence(sentences, sentence, count, exclamations, questions)
            sentence += 1
        text_ends[text] = sentence
