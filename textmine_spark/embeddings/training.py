"""Learning word vectors."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pyarrow.compute as pc

from textmine_spark.corpus.models import fitted_settings
from textmine_spark.corpus.tokens import KeptTokens
from textmine_spark.corpus.units import document_units
from textmine_spark.corpus.vocabulary import build_vocabulary
from textmine_spark.embeddings.model import Word2VecModel
from textmine_spark.embeddings.sentences import shuffled_sentences
from textmine_spark.errors import InputError
from textmine_spark.kernels.vectors import aligned_zeros, padded
from textmine_spark.kernels.word2vec import LOGISTIC, Network, draw_first_vectors, train_sentences
from textmine_spark.options.embeddings import VectorOptions
from textmine_spark.options.terms import VocabularyOptions
from textmine_spark.progress import stage
from textmine_spark.storage.packing import list_rows
from textmine_spark.text.tokenizer import SENTENCE_END
from textmine_spark.topics.blocks import Block
from textmine_spark.topics.gibbs.threads import Threads

# As in word2vec itself: the first learning rates, and the frequency above which a word is thinned out.
_RATE, _COMMON = {"cbow": 0.05, "skip-gram": 0.025}, 1e-3
_USUAL_WORDS, _FEWEST_ITERATIONS, _MOST_ITERATIONS = 50_000_000, 5, 50
_NOISE_PER_TERM, _LEAST_NOISE = 8, 2**14


def fit_vectors(tokens: KeptTokens, options: VectorOptions) -> Word2VecModel:
    """`tokens` come from `in_sentences`."""
    wanted = (pc.field("n") >= options.min_count) & (pc.field("term") != SENTENCE_END)
    vocabulary = build_vocabulary(
        document_units(tokens), VocabularyOptions(max_terms=options.max_terms), wanted
    )
    if len(vocabulary) < 2:
        raise InputError(f"Fewer than two terms occur {options.min_count} times. Lower min_count.")
    counts = vocabulary.table["n"].to_numpy()
    size = int(counts.sum())
    with stage("Loading sentences", tokens.spark):
        blocks = shuffled_sentences(tokens, vocabulary.terms, size, options.seed)
    if all(block.lengths.max() < 2 for block in blocks):
        raise InputError("No sentence has two known words, so there is nothing to learn vectors from.")
    usual = min(max(-(-_USUAL_WORDS // size), _FEWEST_ITERATIONS), _MOST_ITERATIONS)
    vectors = train(blocks, counts, iterations := options.iterations or usual, options)
    details = {"settings": fitted_settings(options, tokens), "fit": {"iterations": iterations, "words": size}}
    return Word2VecModel(
        vocabulary.table.append_column("vector", list_rows(vectors)), tokens.source.rules, details
    )


def train(blocks: list[Block], counts: np.ndarray, iterations: int, options: VectorOptions) -> np.ndarray:
    network, longest = _network(counts, options), max(block.lengths.max() for block in blocks)

    def work(iteration: int, numbers: Iterable[int]) -> None:
        kept, targets = np.zeros(longest + 1, np.int64), np.zeros((2, options.negatives + 1), np.int64)
        scratch = aligned_zeros(3, padded(max(options.dimensions, options.negatives + 1)), np.float32)
        for number in numbers:
            block, done = blocks[number], (iteration + number / len(blocks)) / iterations
            rate = _RATE[options.method] * (1 - done)
            arrays = block.keys, block.offsets, block.words
            train_sentences(network, *arrays, options.seed, iteration, rate, kept, targets, scratch)

    with stage("Learning vectors") as progress, Threads(options.threads) as threads:
        for iteration in range(iterations):
            threads.share(partial(work, iteration), list(range(len(blocks))))
            progress.report(iteration + 1, iterations, "passes")
    vectors = network.inputs[:, : options.dimensions]
    if not np.isfinite(vectors).all():
        raise InputError("The vectors grew without bound. Lower window or negatives.")
    return vectors


def _network(counts: np.ndarray, options: VectorOptions) -> Network:
    inputs, outputs = (aligned_zeros(len(counts), padded(options.dimensions), np.float32) for _ in range(2))
    draw_first_vectors(inputs, options.dimensions, options.seed)
    # In a tiny vocabulary every word is common, and little would be left.
    rarity = max(_COMMON, 1 / len(counts)) * counts.sum() / counts
    # The power 0.75, by square roots, which are the same on every CPU.
    bounds = np.cumsum(np.sqrt(counts * np.sqrt(counts)))
    slots = max(_NOISE_PER_TERM * len(counts), _LEAST_NOISE)
    noise = np.searchsorted(bounds, (np.arange(slots) + 0.5) * (bounds[-1] / slots)).astype(np.int32)
    keep, skip_gram = (np.sqrt(rarity) + rarity).astype(np.float32), options.method == "skip-gram"
    return Network(inputs, outputs, keep, noise, LOGISTIC, options.window, options.negatives, skip_gram)
