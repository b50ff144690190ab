"""The `gibbs` engine: hands a corpus to the executor that suits its size."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame

from textmine_spark.corpus.tokens import KEY, Batches, Tokens
from textmine_spark.options.topics import TopicOptions
from textmine_spark.progress import stage
from textmine_spark.storage.packing import one_row
from textmine_spark.storage.paths import literally
from textmine_spark.topics.blocks import Block, arrange
from textmine_spark.topics.estimate import Estimate
from textmine_spark.topics.gibbs.checkpoints import Checkpoints
from textmine_spark.topics.gibbs.partitioned import PartitionedExecutor, fetch_blocks
from textmine_spark.topics.gibbs.resident import ResidentExecutor
from textmine_spark.topics.gibbs.sampler import Sampler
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


@dataclass
class Start:
    seeds: Seeds
    # An earlier model's topics.
    guide: Estimate | None
    checkpoints: Checkpoints | None


def fit_gibbs(
    tokens: Tokens,
    index: Broadcast,
    term_counts: np.ndarray,
    documents: int,
    options: TopicOptions,
    start: Start,
) -> Estimate:
    spark, size, terms, k = tokens.spark, int(term_counts.sum()), len(term_counts), options.k
    if one_in := None if start.guide else sample_one_in(size, documents, k):
        require_room(terms, k, candidates(k))
    name = options.executor if options.executor != "auto" else _choose(tokens, size, terms, k)
    groups, saved = refreshes_per_sweep(size), start.checkpoints.latest(k) if start.checkpoints else None
    with Threads(options.threads or driver_cores(spark)) as threads:
        executor: ResidentExecutor | PartitionedExecutor
        with stage("Loading tokens", spark):
            if name == "resident":
                blocks = [] if saved else fetch_blocks(_blocks(tokens, index), size)
                executor = ResidentExecutor(blocks, size, groups, threads)
                del blocks
                if saved:
                    executor.load(saved.tokens)
            else:
                partitions = _partitions(spark.sparkContext.defaultParallelism, size, terms * k)
                rows = spark.read.parquet(literally(saved.tokens.uri)) if saved else _blocks(tokens, index)
                executor = PartitionedExecutor(rows.repartition(partitions), size, partitions, groups)
        with closing(executor):
            guide = start.guide
            if one_in and not saved:
                guide = warm_start(executor.excerpt(one_in), terms, options, threads, start.seeds)
            sampler = Sampler(executor, term_counts, options, threads, start.seeds)
            estimate = sampler.run(saved or guide, checkpoints=start.checkpoints)
    estimate.facts["executor"] = name
    if one_in and sampler.schedule.warm:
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
