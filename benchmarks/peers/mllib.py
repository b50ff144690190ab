"""Spark MLlib's two optimisers, stepped one iteration at a time as its own `LDA.run` steps them."""

from itertools import count
from tempfile import TemporaryDirectory

import numpy as np
from pyspark.ml.feature import CountVectorizer
from pyspark.mllib.common import callJavaFunc

import textmine_spark as tm
from benchmarks.corpora import Corpus
from benchmarks.measure import MASTER, THREADS
from benchmarks.peers import ALPHA_SUM, BETA, ONLINE_OFFSET, Training

_MINIBATCH = 10_000


def train(corpus: Corpus, k: int, seed: int, optimizer: str) -> Training:
    settings = {
        "spark.driver.memory": "14g",
        "spark.driver.maxResultSize": 0,
        "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
        "spark.kryoserializer.buffer.max": "2000m",
    }
    spark = tm.start_spark(MASTER, settings)
    tokens, online = spark.read.parquet(str(corpus.training)), optimizer == "online"
    counter = CountVectorizer(inputCol="tokens", outputCol="features").fit(tokens)
    # Online sums a whole table from each partition in each iteration, so it gets only one for each core.
    vectors = counter.transform(tokens).select("features").repartition(THREADS if online else 4 * THREADS)
    java = spark._jvm.org.apache.spark
    documents = getattr(getattr(java.ml.clustering, "LDA$"), "MODULE$").getOldDataset(
        vectors._jdf, "features"
    )
    documents.cache()
    # EM finds the posterior's mode, so its priors are one higher for the same smoothing.
    shift = 0 if online else 1
    lda = java.mllib.clustering.LDA().setK(k).setSeed(seed).setOptimizer(optimizer)
    lda.setDocConcentration(ALPHA_SUM / k + shift).setTopicConcentration(BETA + shift)
    state = lda.getOptimizer()
    if online:
        state.setMiniBatchFraction(min(_MINIBATCH / documents.count(), 1.0)).setTau0(ONLINE_OFFSET)

    def probabilities() -> np.ndarray:
        model = state.getLDAModel(spark.sparkContext._gateway.new_array(spark._jvm.double, 0))
        weights = callJavaFunc(spark.sparkContext, model.topicsMatrix).toArray()
        return corpus.in_order(weights.T + shift * BETA, counter.vocabulary)

    with TemporaryDirectory() as folder:
        spark.sparkContext.setCheckpointDir(folder)
        state.initialize(documents, lda)
        for iterations in count(1):
            state.next()
            yield iterations, probabilities
