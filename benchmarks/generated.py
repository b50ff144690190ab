"""Corpora of any size, drawn from a model of `wikipedia_1m` with 100 topics."""

from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numba import njit

from benchmarks import sampler_alone
from benchmarks.corpora import WORK, Corpus
from benchmarks.measure import THREADS
from benchmarks.peers import ALPHA_SUM
from textmine_spark.topics.gibbs.sampler import Sampler

_K = 100
_TOKENS_PER_FILE = 4_500_000


def generated(documents: int, length: int | None = None) -> Path:
    """Without a `length`, documents are as long as the source's."""
    folder, source = WORK / "corpora" / f"generated-{documents}-{length}", Corpus("wikipedia_1m")
    if (folder / "_SUCCESS").exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    random, (words, bounds) = np.random.default_rng(0), _words_by_topic()
    lengths = np.full(documents, length) if length else random.choice(np.diff(source.numbered[1]), documents)
    for number, ids in enumerate(np.array_split(np.arange(documents), lengths.sum() // _TOKENS_PER_FILE)):
        offsets = np.append(0, np.cumsum(lengths[ids])).astype(np.int32)
        topics = _draw_topics(offsets, random.random(offsets[-1]))
        drawn = words[random.integers(bounds[topics], bounds[topics + 1])]
        tokens = pa.ListArray.from_arrays(offsets, pa.DictionaryArray.from_arrays(drawn, source.terms))
        pq.write_table(
            pa.table({"id": ids, "tokens": tokens}), folder / f"{number}.parquet", store_schema=False
        )
    (folder / "_SUCCESS").touch()
    return folder


@cache
def _words_by_topic() -> tuple[np.ndarray, np.ndarray]:
    """Each topic's words, repeated by their counts, and where each topic starts."""
    words, offsets = Corpus("wikipedia_1m").numbered
    with sampler_alone.resident(words, offsets, THREADS) as (executor, term_counts, threads):
        estimate = Sampler(
            executor, term_counts, sampler_alone.fixed_priors(_K, iterations=40), threads
        ).run()
    counts = np.rint(estimate.weights.T / estimate.scale).astype(np.int64)
    words = np.repeat(np.tile(np.arange(len(term_counts), dtype=np.int32), _K), counts.ravel())
    return words, np.append(0, np.cumsum(counts.sum(axis=1)))


@njit
def _draw_topics(offsets: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
    """Polya's urn: a token repeats an earlier one's topic, or draws from the prior."""
    topics = np.empty(len(uniforms), np.int64)
    for document in range(len(offsets) - 1):
        start = offsets[document]
        for place in range(offsets[document + 1] - start):
            point = uniforms[start + place] * (place + ALPHA_SUM)
            fresh = min(int((point - place) / ALPHA_SUM * _K), _K - 1)
            topics[start + place] = topics[start + int(point)] if point < place else fresh
    return topics
