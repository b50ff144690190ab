"""The `gibbs` engine: hands a corpus to the executor that suits its size."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np
import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame

from textmine_spark.corpus.tokens import KEY, Batches, Tokens
from textmine_spark.options.topics import TopicOptions
from textmine_spark.progress import stage
from textmine_spark.storage.packing import one_row
from textmine_spark.topics.blocks import Block, arrange
from textmine_spark.topics.estimate import Estimate
from textmine_spark.topics.gibbs.partitioned import PartitionedExecutor, fetch_blocks
from textmine_spark.topics.gibbs.resident import ResidentExecutor
from textmine_spark.topics.gibbs.sampler import run_sampler
from textmine_spark.topics.gibbs.schedule import refreshes_per_sweep
from textmine_spark.topics.gibbs.threads import Threads
from textmine_spark.topics.gibbs.warm_start import candidates, sample_one_in, warm_start
from textmine_spark.topics.resources import driver_cores, free_memory, is_local, model_bytes, require_room
from textmine_spark.topics.seeds import Seeds

_RESIDENT_BYTES_PER_TOKEN = 8
# What any driver may hold: about 100 MB.
_ALWAYS_RESIDENT_TOKENS = 16_000_000
# Each task rebuilds the table, which should cost less than sampling its tokens does.
_LEAST_TOKENS_PER_CELL, _MOST_TOKENS_PER_TASK = 0.25, 2**27
_TOKENS_PER_ROW = 2**18


def fit_gibbs(
    tokens: Tokens,
    index: Broadcast,
    term_counts: np.ndarray,
    documents: int,
    options: TopicOptions,
    seeds: Seeds,
) -> Estimate:
    spark, size, terms, k = tokens.spark, int(term_counts.sum()), len(term_counts), options.k
    if one_in := sample_one_in(size, documents, k):
        require_room(terms, k, candidates(k))
    name = options.executor if options.executor != "auto" else _choose(tokens, size, terms, k)
    blocks, groups = _blocks(tokens, index), refreshes_per_sweep(size)
    with Threads(options.threads or driver_cores(spark)) as threads:
        executor: ResidentExecutor | PartitionedExecutor
        with stage("Loading tokens", spark):
            if name == "resident":
                executor = ResidentExecutor(fetch_blocks(blocks, size), size, groups, threads)
            else:
                partitions = _partitions(spark.sparkContext.defaultParallelism, size, terms * k)
                executor = PartitionedExecutor(blocks.repartition(partitions), size, partitions, groups)
        with closing(executor):
            guide = warm_start(executor.excerpt(one_in), terms, options, threads, seeds) if one_in else None
            estimate = run_sampler(executor, term_counts, options, threads, guide, seeds)
    estimate.facts["executor"] = name
    if guide:
        estimate.facts["sample_one_in"] = one_in
    return estimate


def _choose(tokens: Tokens, size: int, terms: int, k: int) -> str:
    fits = size * _RESIDENT_BYTES_PER_TOKEN + model_bytes(terms, k) <= free_memory() // 2
    return (
        "resident" if size <= _ALWAYS_RESIDENT_TOKENS or (fits and is_local(tokens.spark)) else "partitioned"
    )


def _partitions(cores: int, size: int, cells: int) -> int:
    """One task for each core that has enough to do, in as many waves as memory needs."""
    worthwhile = max(int(size / (cells * _LEAST_TOKENS_PER_CELL)), 2)
    tasks = min(cores, worthwhile)
    return tasks * -(-size // (tasks * _MOST_TOKENS_PER_TASK))


def _blocks(tokens: Tokens, index: Broadcast) -> DataFrame:
    def encode(batches: Batches) -> Iterator[pa.RecordBatch]:
        for (keys,), lists in batches:
            words, offsets = index.value.known(lists)
            whole = Block.of(keys.to_numpy(), np.diff(offsets), words)
            yield from (one_row(block=block.to_bytes()) for block in arrange([whole], 1, _TOKENS_PER_ROW))

    return tokens.map(encode, "block binary", [KEY])
