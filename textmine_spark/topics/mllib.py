"""The `mllib` engine: Spark MLlib's LDA, online or EM."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from pyspark import Broadcast
from pyspark.ml import clustering
from pyspark.ml.linalg import VectorUDT
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import to_arrow_type
from pyspark.sql.types import LongType, StructField, StructType

from textmine_spark.corpus.tokens import KEY, Batches, Tokens
from textmine_spark.corpus.vectors import count_vectors
from textmine_spark.options.topics import TopicOptions
from textmine_spark.progress import stage
from textmine_spark.topics.estimate import Estimate
from textmine_spark.topics.resources import is_local

log = logging.getLogger(__name__)

_ITERATIONS = 100
_TOKENS_PER_PARTITION = 2**21
# MLlib's minibatch of 5% would be a handful of documents in a small corpus, or none.
_LEAST_MINIBATCH = 1000
# Counts below this are rounding, and would only make the tables dense.
_LEAST_WEIGHT = 1e-4


def fit_mllib(
    tokens: Tokens, index: Broadcast, term_counts: np.ndarray, documents: int, options: TopicOptions
) -> Estimate:
    log.warning(
        "MLlib's results repeat only to about 1e-6, not to the bit. The engine 'gibbs' repeats exactly."
    )
    online, iterations = options.optimizer == "online", options.iterations or _ITERATIONS
    # EM finds the posterior's mode, so its priors are one higher for the same smoothing.
    shift = 0 if online else 1
    estimator = clustering.LDA(
        k=options.k,
        maxIter=iterations,
        seed=options.seed,
        optimizer=options.optimizer,
        docConcentration=[alpha + shift for alpha in options.starting_alpha],
        topicConcentration=options.beta + shift,
        optimizeDocConcentration=options.optimize_interval > 0,
        subsamplingRate=min(max(0.05, _LEAST_MINIBATCH / documents), 1),
        # The default of 1024 takes such small steps that 100 iterations leave much of the random start.
        learningOffset=1,
        keepLastCheckpoint=True,
    )
    # MLlib's draws follow the partitions and the order of rows, so both are made to follow the data alone.
    partitions = max(-(-int(term_counts.sum()) // _TOKENS_PER_PARTITION), 2)
    vectors = _vectors(tokens, index).repartition(partitions, "key").sortWithinPartitions("key")
    with stage("Fitting with MLlib", tokens.spark), _checkpoints(tokens.spark):
        fitted = estimator.fit(vectors)
        weights = fitted.topicsMatrix().toArray() - (options.beta if online else 0)
        alpha = fitted.estimatedDocConcentration().toArray() - shift
        if isinstance(fitted, clustering.DistributedLDAModel):
            fitted._call_java("deleteCheckpointFiles")
    weights[weights < _LEAST_WEIGHT] = 0
    return Estimate(weights, 1, alpha.astype(np.float32), options.beta, {"sweeps": iterations})


def _vectors(tokens: Tokens, index: Broadcast) -> DataFrame:
    layout = to_arrow_type(VectorUDT.sqlType())

    def encode(batches: Batches) -> Iterator[pa.RecordBatch]:
        for (keys,), lists in batches:
            features, known = count_vectors(lists, index.value)
            yield pa.record_batch({"key": keys, "features": features.cast(layout)}).filter(known > 0)

    return tokens.map(
        encode, StructType([StructField("key", LongType()), StructField("features", VectorUDT())]), [KEY]
    )


@contextmanager
def _checkpoints(spark: SparkSession) -> Iterator[None]:
    """Without checkpoints, EM's lineage overflows the stack. A cluster must name its own folder."""
    context = spark.sparkContext
    if context.getCheckpointDir() or not is_local(spark):
        yield
        return
    with TemporaryDirectory(prefix="textmine-") as folder:
        context.setCheckpointDir(f"file:{folder}")
        try:
            yield
        finally:
            context.setCheckpointDir(None)  # type: ignore[arg-type]
