"""VADER's rules (Hutto and Gilbert, 2014), applied to tokens.

The arithmetic runs in vaderSentiment 3.3.2's order, quirks included, so the results agree to the bit.
"""

import math
from typing import NamedTuple

import numpy as np

from textmine_spark.kernels.compiler import bare_kernel, inlined
from textmine_spark.kernels.vader_contrast import weigh_contrast
from textmine_spark.kernels.vader_tokens import (
    ALL_CAPITALS,
    AT_VERY,
    BOOSTER,
    BUT,
    DOUBT,
    EXCLAMATIONS,
    IN_LEXICON,
    KIND,
    LEAST,
    NEGATOR,
    NEVER,
    NO,
    OF,
    OR_NOR,
    QUESTIONS,
    ROLE_BITS,
    SO_THIS,
    TOKENS_END,
    WITHOUT,
)

# Means are taken over whole numbers of these parts of one, so that repetition adds no rounding drift.
_BALANCE_PARTS = 1_000_000
_SHARE_PARTS = 1_000
_SCORE_PARTS = 10_000

# Symbols index the phrase tables: 0 for a word in no phrase, then this one, then the phrases' words.
PHRASE_END = 1

_BOOST_BY_DISTANCE = (1.0, 0.95, 0.9)
_NEVER_SO = 1.25
_SQUASH = 15
_POOLED_SENTENCES = 2


class Weights(NamedTuple):
    """The first three are indexed by word number, the phrase tables by three symbols."""

    valences: np.ndarray
    boosts: np.ndarray
    symbols: np.ndarray
    idioms: np.ndarray  # NaN where there is none
    phrase_boosts: np.ndarray
    capitals: float
    negation: float


@inlined
def _token(sentence: np.ndarray, at: int) -> int:
    return sentence[at] if 0 <= at < len(sentence) else 0


@inlined
def _symbol(weights: Weights, sentence: np.ndarray, at: int) -> int:
    return weights.symbols[_token(sentence, at) >> ROLE_BITS]


@inlined
def _apply_phrases(weights: Weights, sentence: np.ndarray, at: int, value: float) -> float:
    third, second = _symbol(weights, sentence, at - 3), _symbol(weights, sentence, at - 2)
    previous, word = _symbol(weights, sentence, at - 1), _symbol(weights, sentence, at)
    following, last = _symbol(weights, sentence, at + 1), _symbol(weights, sentence, at + 2)
    if not (second or word):  # every phrase below holds one of the two
        return value
    for idiom in (  # in order of precedence
        weights.idioms[word, following, last],
        weights.idioms[word, following, PHRASE_END],
        weights.idioms[previous, word, PHRASE_END],
        weights.idioms[second, previous, word],
        weights.idioms[second, previous, PHRASE_END],
        weights.idioms[third, second, previous],
        weights.idioms[third, second, PHRASE_END],
    ):
        if not math.isnan(idiom):
            value = idiom
            break
    value += weights.phrase_boosts[third, second, previous]
    value += weights.phrase_boosts[third, second, PHRASE_END]
    return value + weights.phrase_boosts[second, previous, PHRASE_END]


@inlined
def _capitals_emphasis(weights: Weights, token: int, value: float, capitals_stand_out: bool) -> float:
    if not (capitals_stand_out and token & ALL_CAPITALS):
        return 0.0
    return weights.capitals if value > 0 else -weights.capitals


@inlined
def _word_value(weights: Weights, sentence: np.ndarray, at: int, capitals_stand_out: bool) -> float:
    """The value of a lexicon word among its neighbours."""
    token, following = sentence[at], _token(sentence, at + 1)
    if token & BOOSTER or (token & KIND and following & OF):
        return 0.0
    previous, second, third = _token(sentence, at - 1), _token(sentence, at - 2), _token(sentence, at - 3)
    value = weights.valences[token >> ROLE_BITS]
    if (previous | second) & NO or (third & NO and previous & OR_NOR):
        value *= weights.negation
    elif token & NO and following & IN_LEXICON:
        value = 0.0
    value += _capitals_emphasis(weights, token, value, capitals_stand_out)

    between = nearer = 0
    for step in range(min(at, 3)):
        earlier = sentence[at - 1 - step]
        if not earlier & IN_LEXICON:
            if earlier & BOOSTER:
                boost = weights.boosts[earlier >> ROLE_BITS] * (-1 if value < 0 else 1)
                boost += _capitals_emphasis(weights, earlier, value, capitals_stand_out)
                value += boost * _BOOST_BY_DISTANCE[step]
            if (earlier & NEVER and nearer & SO_THIS) or (step == 2 and previous & SO_THIS):
                value *= _NEVER_SO
            elif earlier & NEGATOR and not (earlier & WITHOUT and between & DOUBT):
                value *= weights.negation
            if step == 2:
                value = _apply_phrases(weights, sentence, at, value)
        between |= earlier
        nearer = earlier
    if previous & LEAST and not second & AT_VERY:
        value *= weights.negation
    return value


@inlined
def _rounded(value: float, parts: int) -> float:
    """`value * parts` as a whole number, rounded from the exact product as Python's round() does."""
    product = value * parts
    if product - np.floor(product) == 0.5:
        # The tie may be the multiplication's doing. Dekker's split recovers what that lost.
        spread = value * (2**27 + 1)
        high = spread - (spread - value)
        lost = (high * parts - product) + (value - high) * parts
        if lost != 0:
            return product + math.copysign(0.5, lost)
    return np.rint(product)


@inlined
def _punctuation_emphasis(exclamations: int, questions: int) -> float:
    from_questions = 0.96 if questions > 3 else questions * 0.18 if questions > 1 else 0.0
    return min(exclamations, 4) * 0.292 + from_questions


@inlined
def _sum(values: np.ndarray, compensated: bool) -> float:
    """Python's sum(), which from 3.12 on adds back its rounding errors by Neumaier's method."""
    total = lost = 0.0
    for value in values:
        larger, smaller = (total, value) if abs(total) >= abs(value) else (value, total)
        total += value
        lost += (larger - total) + smaller
    return total + lost if compensated else total


@inlined
def _summarize(
    values: np.ndarray, balance: float, neutral: int, emphasis: float, summary: np.ndarray
) -> None:
    positive = negative = 0.0
    for value in values:
        if value > 0:
            positive += value + 1
        else:
            negative += 1 - value
    if balance != 0:
        balance += math.copysign(emphasis, balance)
    if positive > negative:
        positive += emphasis
    elif negative > positive:
        negative += emphasis
    weight = positive + negative + neutral
    summary[0] = balance
    summary[1] = _rounded(positive / weight, _SHARE_PARTS)
    summary[2] = _rounded(neutral / weight, _SHARE_PARTS)
    summary[3] = _rounded(negative / weight, _SHARE_PARTS)


@bare_kernel
def summarize_sentences(
    tokens: np.ndarray,
    sentences: np.ndarray,
    weights: Weights,
    compensated: bool,
    values: np.ndarray,
    contrast_scratch: tuple[np.ndarray, np.ndarray, np.ndarray],
    summaries: np.ndarray,
) -> None:
    """Give each sentence its balance of values, and its positive, neutral and negative shares in parts."""
    start = 0
    for row in range(len(sentences)):
        sentence = tokens[start : sentences[row, TOKENS_END]]
        start += len(sentence)
        in_any, in_all = 0, ALL_CAPITALS
        for at in range(len(sentence)):
            in_any |= sentence[at]
            in_all &= sentence[at]
        capitals_stand_out = in_any & ALL_CAPITALS != in_all

        count, before_but = 0, -1
        for at in range(len(sentence)):
            if sentence[at] & IN_LEXICON:
                values[count] = _word_value(weights, sentence, at, capitals_stand_out)
                count += values[count] != 0
            elif sentence[at] & BUT and before_but < 0:
                before_but = count
        if before_but >= 0:
            weigh_contrast(values[:count], before_but, *contrast_scratch)
        emphasis = _punctuation_emphasis(sentences[row, EXCLAMATIONS], sentences[row, QUESTIONS])
        balance = _sum(values[:count], compensated)
        _summarize(values[:count], balance, len(sentence) - count, emphasis, summaries[row])


@inlined
def _pooled_balance(summaries: np.ndarray) -> float:
    """The balance of two average sentences among those that take a side, or of one if all are alike.

    A sum would grow with length. A plain mean would let "I love it. Thanks!" score below "I love it."
    """
    first = first_parts = total = 0.0
    count, all_alike = 0, True
    for row in range(len(summaries)):
        parts = np.rint(summaries[row, 0] * _BALANCE_PARTS)
        if parts != 0:
            if count == 0:
                first, first_parts = summaries[row, 0], parts
            all_alike &= parts == first_parts
            total += parts
            count += 1
    return first if all_alike else _POOLED_SENTENCES * (total / count) / _BALANCE_PARTS


@bare_kernel
def pool_sentences(summaries: np.ndarray, text_ends: np.ndarray, scores: np.ndarray) -> None:
    """Give each text's column of `scores` its score and its mean positive, neutral and negative shares."""
    start = 0
    for text in range(len(text_ends)):
        own = summaries[start : text_ends[text]]
        start += len(own)
        balance = _pooled_balance(own)
        squashed = balance / math.sqrt(balance * balance + _SQUASH)
        scores[0, text] = _rounded(squashed, _SCORE_PARTS) / _SCORE_PARTS
        for share in range(1, 4):
            parts = 0.0
            for row in range(len(own)):
                parts += own[row, share]
            scores[share, text] = parts / (_SHARE_PARTS * max(len(own), 1))
