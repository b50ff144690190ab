"""A corpus's sentences, as term numbers in the driver's memory."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from textmine_spark.corpus.columns import holds_tokens
from textmine_spark.corpus.documents import text_field
from textmine_spark.corpus.tokens import KEY, Batches, Tokens, cut_otherwise
from textmine_spark.corpus.vocabulary import TermIndex
from textmine_spark.errors import InputError
from textmine_spark.kernels.draws import shuffled_keys
from textmine_spark.storage.packing import one_row
from textmine_spark.text.tokenizer import SENTENCE_END, split_words
from textmine_spark.topics.blocks import Block, arrange
from textmine_spark.topics.gibbs.partitioned import fetch_blocks
from textmine_spark.topics.resources import free_memory

# The fetched, the joined and the shuffled words, and their sentences' keys and offsets.
_BYTES_PER_TOKEN = 20
# The learning rate falls, and threads share the work, a block at a time.
_TOKENS_PER_BLOCK, _LEAST_BLOCKS = 2**16, 16
# A longer sentence, as a document of ready tokens may be, is cut.
_LONGEST = 1000


def in_sentences(tokens: Tokens) -> Tokens:
    """With a mark between sentences, where there is text to find them in."""
    rules = tokens.source.rules
    if rules and rules.ngrams != (1,):
        raise InputError("Word vectors need single words, but these were cut with 'ngrams'.")
    if holds_tokens(text_field(tokens.documents)) or not rules:
        return tokens
    return cut_otherwise(tokens, partial(split_words, marks_sentences=True))


def shuffled_sentences(tokens: Tokens, terms: pa.Array, size: int, seed: int) -> list[Block]:
    """In an order that depends only on the seed and the documents' ids."""
    if (needed := size * _BYTES_PER_TOKEN) > (free := free_memory()):
        raise InputError(
            f"{size:,} words need {needed / 2**30:.1f} GiB on the driver; {free / 2**30:.1f} GiB is free. "
            "Learn from a sample, with the option 'where'."
        )
    index = tokens.spark.sparkContext.broadcast(
        TermIndex(pa.concat_arrays([terms, pa.array([SENTENCE_END])]))
    )

    def encode(batches: Batches) -> Iterator[pa.RecordBatch]:
        for (keys,), lists in batches:
            whole = _sentences(keys.to_numpy(), *index.value.known(lists), len(index.value.terms) - 1)
            yield from (one_row(block=block.to_bytes()) for block in arrange([whole], 1))

    whole = Block.joining(fetch_blocks(tokens.map(encode, "block binary", [KEY]), size))
    index.destroy()
    order = np.argsort(shuffled_keys(whole.keys, seed))
    blocks = min(max(size // _TOKENS_PER_BLOCK, _LEAST_BLOCKS), len(order))
    return [whole.take(some) for some in np.array_split(order, blocks)]


def _sentences(keys: np.ndarray, words: np.ndarray, offsets: np.ndarray, mark: int) -> Block:
    owners = np.repeat(np.arange(len(keys)), np.diff(offsets))
    places, is_word = np.arange(len(words)) - offsets[owners], words != mark
    starts = np.flatnonzero(~is_word | (places % _LONGEST == 0))
    lengths = np.add.reduceat(is_word, starts, dtype=np.int64)
    return Block.of(keys[owners[starts]] + places[starts], lengths, words[is_word])
