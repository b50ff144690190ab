"""Passages that a fit leaves out, so that its perplexity can be measured on them.

A passage is up to 200 tokens of one document. So a short document is held out whole, and a corpus of a few
long works still has something to hold out.
"""

from functools import partial

import numpy as np
from pyspark.sql import functions as F

from textmine_spark.corpus.ids import id_as_text
from textmine_spark.corpus.tokens import Altered, Tokens
from textmine_spark.kernels.assignments import are_drawn
from textmine_spark.kernels.bags import take_lists
from textmine_spark.text.token_lists import TokenLists

_PASSAGE = 200


def passages(keys: np.ndarray, lists: TokenLists, share: float) -> TokenLists:
    """A list for each passage that is held out."""
    bounds, _, is_held = _cut(keys, lists, share)
    codes, offsets = take_lists(lists.codes, bounds, np.flatnonzero(is_held))
    return TokenLists(lists.terms, codes, offsets, np.ones(len(offsets) - 1, bool))


def without_passages(keys: np.ndarray, lists: TokenLists, share: float) -> TokenLists:
    bounds, firsts, is_held = _cut(keys, lists, share)
    sizes = np.diff(bounds)
    offsets = np.append(0, np.cumsum(sizes * ~is_held))[firsts]
    return TokenLists(lists.terms, lists.codes[np.repeat(~is_held, sizes)], offsets, lists.has_text)


def _cut(keys: np.ndarray, lists: TokenLists, share: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The passages' offsets, each document's first passage, and which passages are held out."""
    counts = -(-lists.lengths // _PASSAGE)
    firsts, owners = np.append(0, np.cumsum(counts)), np.repeat(np.arange(len(counts)), counts)
    places = np.arange(len(owners)) - firsts[owners]
    bounds = np.append(lists.offsets[owners] + places * _PASSAGE, lists.offsets[-1])
    return bounds, firsts, are_drawn(keys[owners], places, share)


def training_part(tokens: Tokens, share: float | None) -> Tokens:
    return Altered(tokens, partial(without_passages, share=share)) if share else tokens


def mark_of_ids(tokens: Tokens) -> str:
    """Other ids would draw other passages, most of which the fit has seen."""
    keys = F.xxhash64(id_as_text(tokens.documents))
    return "{} {}".format(*tokens.documents.select(F.count("*"), F.bit_xor(keys)).collect()[0])
