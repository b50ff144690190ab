"""First topics for a large corpus, from fits to a sample of its documents.

Most sweeps of a fit go into finding the topics' outlines, which a sample shows as well as the corpus does.
A fit also keeps the muddled topics that it falls into early. So the sample is first fitted with more topics
than are wanted, and only the most coherent go on.
"""

import math
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace

import numpy as np

from textmine_spark.options.topics import TopicOptions
from textmine_spark.topics.blocks import Block, arrange
from textmine_spark.topics.coherence import TOP_TERMS, npmi_in_blocks
from textmine_spark.topics.estimate import Estimate
from textmine_spark.topics.gibbs.resident import ResidentExecutor
from textmine_spark.topics.gibbs.sampler import MOST_DENSE_TOPICS, Sampler
from textmine_spark.topics.gibbs.schedule import refreshes_per_sweep
from textmine_spark.topics.gibbs.threads import Threads
from textmine_spark.topics.seeds import NO_SEEDS, Seeds
from textmine_spark.topics.weights import TopicWeights

# What a sample needs. The driver holds it, on any master.
_LEAST_TOKENS, _TOKENS_PER_TOPIC, _DOCUMENTS_PER_TOPIC = 4_000_000, 40_000, 100
_MOST_TOKENS = 16_000_000
# A larger share of the corpus saves too little.
_LEAST_ONE_IN = 4
_CANDIDATES_PER_TOPIC = 1.6
# Two topics that share so many of their ten top words are one.
_REPEATED_WORDS = 4
# The sweeps of each fit to the sample. A user who asks for few iterations wants a quick answer.
_MOST_SWEEPS, _SWEEPS_PER_ITERATION = 80, 3
# Counting pairs takes a bit for each top word and document of a block.
_BLOCK_TOKENS = 2**18


def sample_one_in(tokens: int, documents: int, k: int) -> int | None:
    """The sample is one in so many documents. None where the fit starts from random topics."""
    one_in = min(tokens // max(_LEAST_TOKENS, _TOKENS_PER_TOPIC * k), documents // (_DOCUMENTS_PER_TOPIC * k))
    suits = k <= MOST_DENSE_TOPICS and one_in >= _LEAST_ONE_IN and tokens <= one_in * _MOST_TOKENS
    return one_in if suits else None


def candidates(k: int) -> int:
    return math.ceil(k * _CANDIDATES_PER_TOPIC)


def warm_start(
    blocks: Iterable[Block], terms: int, options: TopicOptions, threads: Threads, seeds: Seeds = NO_SEEDS
) -> Estimate | None:
    """Topics of the sample in `blocks`. None if it is empty, as when few documents have a known term."""
    sample = list(arrange(blocks, 1, _BLOCK_TOKENS))
    if not sample:
        return None
    term_counts = np.bincount(Block.joining(sample).words[:-1], minlength=terms)
    tokens = int(term_counts.sum())
    sweeps = min(_SWEEPS_PER_ITERATION * (options.iterations or _MOST_SWEEPS), _MOST_SWEEPS)

    def fit(guide: Estimate | None, **changes: object) -> Estimate:
        settings = options.model_copy(update={"iterations": sweeps, "optimize_interval": 0, **changes})
        with closing(ResidentExecutor(sample, tokens, refreshes_per_sweep(tokens), threads)) as executor:
            return Sampler(executor, term_counts, settings, threads, seeds).run(
                guide, "Finding topics in a sample"
            )

    wide = {"k": candidates(options.k), "alpha": (), "alpha_sum": math.fsum(options.starting_alpha)}
    return fit(_best(fit(None, **wide), options.k, sample, len(seeds.words)))


def _best(estimate: Estimate, k: int, sample: list[Block], seeded: int) -> Estimate:
    weights = TopicWeights.of(estimate, np.arange(len(estimate.alpha)))
    top_words = weights.top_words(TOP_TERMS)
    ranked = rank_topics(top_words, npmi_in_blocks(sample, weights.terms, top_words))
    kept = list(dict.fromkeys([*range(seeded), *ranked]))[:k]
    return replace(estimate, weights=estimate.weights[:, kept], alpha=estimate.alpha[kept])


def rank_topics(top_words: list[np.ndarray], coherence: list[float | None]) -> list[int]:
    """Most coherent first. Surplus topics split true ones, so a topic that repeats a better one goes last."""
    words = [set(top.tolist()) for top in top_words]
    distinct: list[int] = []
    repeats: list[int] = []
    for topic in np.argsort([math.inf if score is None else -score for score in coherence], kind="stable"):
        is_repeat = any(len(words[topic] & words[other]) >= _REPEATED_WORDS for other in distinct)
        (repeats if is_repeat else distinct).append(int(topic))
    return distinct + repeats
