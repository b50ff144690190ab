"""tf-idf and sentiment against their peers, with Spark already started and in use."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.ml.feature import IDF, CountVectorizer, RegexTokenizer, StopWordsRemover
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from sklearn import feature_extraction
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import textmine_spark as tm
from benchmarks.corpora import SHARED
from benchmarks.measure import MASTER, THREADS, report
from textmine_spark.text.stop_words import snowball_list

Work = Callable[[Path, str], object]

_SMALL = SHARED / "data" / "uscongress.parquet"
_STOP_WORDS = snowball_list("en")
REPEATS = 3


def seconds_of(work: Work, corpus: Path, repeats: int = 1, warm_up: Path = _SMALL) -> float:
    """The median time, after a run on a small corpus."""
    times = []
    for source in [warm_up, *[corpus] * repeats]:
        with TemporaryDirectory() as folder:
            started = time.perf_counter()
            work(source, f"{folder}/out")
            times.append(time.perf_counter() - started)
    return round(median(times[1:]), 2)


def our_step(spark: SparkSession, **step: object) -> Work:
    """Without the report, as the peers write none."""
    return lambda corpus, out: tm.run(spark, {"input": corpus, "out": out, "report": "none", "steps": [step]})


def _sklearn_tf_idf(corpus: Path, out: str) -> None:
    documents = pq.read_table(corpus, columns=["id", "text"])
    counter = feature_extraction.text.CountVectorizer(
        stop_words=[word for word in _STOP_WORDS if "'" not in word]
    )
    counts = counter.fit_transform(documents["text"].to_pylist())
    rows, lengths = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr)), counts.sum(axis=1).A1
    tf = counts.data / lengths[rows]
    idf = np.log(np.count_nonzero(lengths) / np.bincount(counts.indices))[counts.indices]
    terms = pa.array(counter.get_feature_names_out()).take(counts.indices)
    columns = [documents["id"].take(rows), terms, counts.data, tf, idf, tf * idf]
    pq.write_table(pa.table(columns, ["id", "term", "n", "tf", "idf", "tf_idf"]), out)


def _spark_ml_tf_idf(corpus: Path, out: str) -> None:
    spark = SparkSession.active()
    words = RegexTokenizer(inputCol="text", outputCol="words", pattern=r"[^\p{L}\p{N}']+", minTokenLength=2)
    stops = StopWordsRemover(inputCol="words", outputCol="tokens", stopWords=_STOP_WORDS, caseSensitive=True)
    tokens = stops.transform(words.transform(spark.read.parquet(str(corpus)))).select("id", "tokens").cache()
    counter = CountVectorizer(inputCol="tokens", outputCol="counts", vocabSize=2**24).fit(tokens)
    counted = counter.transform(tokens).select("id", "counts", F.size("tokens").alias("length")).cache()
    idf = IDF(inputCol="counts").fit(counted).idf.toArray()
    terms = spark.createDataFrame(
        pa.table({"place": np.arange(len(idf)), "term": counter.vocabulary, "idf": idf})
    )
    vector = F.unwrap_udt("counts")
    entries = F.inline(F.arrays_zip(vector["indices"], vector["values"])).alias("place", "n")
    rows = counted.select("id", "length", entries).join(F.broadcast(terms), "place")
    rows.selectExpr(
        "id", "term", "bigint(n) n", "n / length tf", "idf", "n / length * idf tf_idf"
    ).write.parquet(out)
    spark.catalog.clearCache()


@click.command("tf-idf")
@click.option("--corpus", "name", default="wikipedia_1m")
def tf_idf(name: str) -> None:
    """Raw text to a Parquet table of weights."""
    corpus = SHARED / "data" / name
    times = {}
    # Spark ML needs a large heap, so each tool has a process and a session of its own.
    for tool in ("ours", "scikit-learn", "Spark ML"):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            times[tool] = process.submit(_time_tf_idf, tool, corpus).result()
    report(
        "tf-idf",
        corpus=name,
        **times,
        ratio=round(min(times["scikit-learn"], times["Spark ML"]) / times["ours"], 2),
    )


def _time_tf_idf(tool: str, corpus: Path) -> float:
    if tool == "scikit-learn":
        return seconds_of(_sklearn_tf_idf, corpus)
    if tool == "Spark ML":
        tm.start_spark(MASTER, {"spark.driver.memory": "12g"})
        return seconds_of(_spark_ml_tf_idf, corpus)
    return seconds_of(our_step(tm.start_spark(MASTER), step="tf-idf"), corpus)


@click.command()
@click.option("--corpus", "name", default="imdb_50k.parquet")
def sentiment(name: str) -> None:
    """Raw text to a Parquet table of VADER scores."""
    spark, corpus = tm.start_spark(MASTER), SHARED / "data" / name

    @F.pandas_udf("neg double, neu double, pos double, compound double")
    def scores(batches: Iterator[pd.Series]) -> Iterator[pd.DataFrame]:
        analyzer = SentimentIntensityAnalyzer()
        return (pd.DataFrame(map(analyzer.polarity_scores, texts)) for texts in batches)

    def peer(source: Path, out: str) -> None:
        rows = spark.read.parquet(str(source)).repartition(4 * THREADS)
        rows.select("id", scores("text").alias("scores")).select("id", "scores.*").write.parquet(out)

    own = {
        mode: seconds_of(our_step(spark, step="sentiment", exact=mode == "exact"), corpus, REPEATS)
        for mode in ("default", "exact")
    }
    other = seconds_of(peer, corpus)
    ratios = {mode: round(other / seconds, 1) for mode, seconds in own.items()}
    report("sentiment", corpus=name, **own, vaderSentiment=other, ratios=ratios)
