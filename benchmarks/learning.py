"""Classifiers, word vectors and search, with Spark already started and in use."""

import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.ml.feature import Word2Vec
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

import textmine_spark as tm
from benchmarks.corpora import SHARED
from benchmarks.measure import MASTER, THREADS, report
from benchmarks.peers import gensim_apart
from benchmarks.steps import REPEATS, our_step, seconds_of
from textmine_spark.options.text import TokenizeOptions
from textmine_spark.text.rules import TextRules
from textmine_spark.text.tokenizer import SENTENCE_END, split_words

_RATES = {"cbow": 0.05, "skip-gram": 0.025}
_BILLS, _REVIEWS, _WIKIPEDIA = (
    SHARED / "data" / name for name in ("uscongress.parquet", "imdb_50k.parquet", "wikipedia_1m")
)


@click.command()
def classifiers() -> None:
    """The scores of the default classifier, and of the others on the bills."""
    spark = tm.start_spark(MASTER)
    runs = [(_BILLS, {"seed": seed}) for seed in (1, 2, 3)]
    runs += [
        *((_BILLS, {"method": name}) for name in ("naive-bayes", "tree")),
        (_REVIEWS, {"split": "split"}),
    ]
    for corpus, options in runs:
        with TemporaryDirectory() as out:
            (step,) = our_step(spark, step="classify", label="label", **options)(corpus, out)["steps"]
            scores = {
                row.metric: round(row.value, 4)
                for row in tm.read_table(spark, f"{out}/classify/metrics").collect()
            }
        facts = {name: step[name] for name in ("seconds", "features", "regularization")}
        report("classifiers", corpus=corpus.stem, **options, **scores, **facts)


@click.command()
def coding() -> None:
    """`apply` on `wikipedia_1m`, against scikit-learn in two processes, each from Parquet to Parquet.

    scikit-learn has no stems, so both take whole words.
    """
    spark = tm.start_spark(MASTER)
    for corpus in (_BILLS, _REVIEWS):
        model = tm.Classifier(label="label", regularization=1, stems=False).fit(tm.read_corpus(spark, corpus))
        examples = pq.read_table(corpus, columns=["text", "label"]).to_pydict().values()
        features = TfidfVectorizer(
            ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"\w+", vocabulary=model.vocabulary
        )
        peer = make_pipeline(features, LinearSVC()).fit(*examples)
        with TemporaryDirectory() as folder, ProcessPoolExecutor(THREADS, get_context("spawn")) as processes:
            model.save(f"{folder}/model")
            work = our_step(spark, step="apply", model=f"{folder}/model")
            # Java is still compiling in the first run. New paths make each run check the ids.
            ours = [seconds_of(work, _linked(Path(folder) / str(run))) for run in range(REPEATS)]
            theirs = seconds_of(partial(_sklearn_coding, processes, peer), _WIKIPEDIA)
        times = {"ours": ours, "scikit-learn": theirs, "ratio": round(theirs / median(ours), 2)}
        report("coding", model=corpus.stem, terms=len(model.terms), **times)


def _linked(folder: Path) -> Path:
    folder.mkdir()
    for file in _WIKIPEDIA.glob("*.parquet"):
        (folder / file.name).symlink_to(file)
    return folder


def _sklearn_coding(processes: ProcessPoolExecutor, peer: Pipeline, corpus: Path, out: str) -> None:
    files = sorted(corpus.glob("*.parquet")) or [corpus] * THREADS
    shares = [files[first::THREADS] for first in range(THREADS)]
    list(processes.map(partial(_code_files, peer, out), shares))


def _code_files(peer: Pipeline, out: str, files: list[Path]) -> None:
    for file in files:
        documents = pq.read_table(file)
        scores = peer.decision_function(documents["text"].to_pylist())
        chances = softmax(scores if scores.ndim > 1 else np.c_[-scores, scores], axis=1).astype(np.float32)
        table = documents.drop_columns("text").append_column("predicted", [peer.classes_[chances.argmax(1)]])
        listed = pa.FixedSizeListArray.from_arrays(chances.ravel(), chances.shape[1])
        pq.write_table(table.append_column("probabilities", listed), f"{out}-{file.name}")


@click.command()
@click.option("--method", "methods", multiple=True, type=click.Choice(list(_RATES)), default=list(_RATES))
@click.option("--mllib/--no-mllib", default=True)
def vectors(methods: tuple[str, ...], mllib: bool) -> None:
    """Word2Vec on `imdb_50k`. We start from raw text, and the peers from our sentences."""
    gensim_apart.install()
    spark = tm.start_spark(MASTER)
    with TemporaryDirectory() as folder:
        sentences, file = _saved_sentences(Path(folder)), f"{folder}/vectors.txt"

        def tell(tool: str, method: str, seconds: float) -> None:
            score = gensim_apart.result_of("wordsim", vectors_file=file)
            report("vectors", tool=tool, method=method, seconds=round(seconds, 1), wordsim=round(score, 4))

        our_step(spark, step="embed", iterations=1)(_BILLS, f"{folder}/out")
        for method in methods:
            for threads in (1, THREADS):
                started = time.perf_counter()
                our_step(spark, step="embed", method=method, threads=threads)(_REVIEWS, f"{folder}/out")
                seconds = time.perf_counter() - started
                tm.export(tm.read_table(spark, f"{folder}/out/embed/vectors"), file, to="word2vec")
                tell(f"ours, {threads} threads", method, seconds)
            for alpha in dict.fromkeys([0.025, _RATES[method]]):
                settings = {"sg": method == "skip-gram", "workers": THREADS, "alpha": alpha}
                files = {"sentences_file": str(sentences), "vectors_file": file}
                tell(
                    f"gensim, alpha {alpha}", method, gensim_apart.result_of("word2vec", **files, **settings)
                )
        if mllib:
            tell("MLlib", "skip-gram", _mllib_vectors(spark, sentences, file))


def _saved_sentences(folder: Path) -> Path:
    texts = pq.read_table(_REVIEWS)["text"].combine_chunks()
    lists = split_words(
        texts, TextRules.from_options(TokenizeOptions(stop_words="none")), marks_sentences=True
    )
    lists.terms = pc.if_else(pc.equal(lists.terms, SENTENCE_END), "\n", lists.terms)
    (path := folder / "sentences.txt").write_text(
        "\n".join(pc.binary_join(lists.to_arrow(), " ").to_pylist())
    )
    return path


def _mllib_vectors(spark: SparkSession, sentences: Path, file: str) -> float:
    """With its defaults, which make one pass."""
    started = time.perf_counter()
    words = spark.read.text(str(sentences)).select(F.split(F.trim("value"), " ").alias("words"))
    model = Word2Vec(inputCol="words", outputCol="vector", seed=1).fit(words)
    seconds = time.perf_counter() - started
    table = model.getVectors().select(
        F.col("word").alias("term"), F.lit(1).alias("n"), F.unwrap_udt("vector")["values"].alias("vector")
    )
    tm.export(table, file, to="word2vec")
    return seconds


@click.command()
def search() -> None:
    """From the raw text of `wikipedia_1m` to the table of hits."""
    spark, some = tm.start_spark(MASTER), pq.read_table(min(_WIKIPEDIA.glob("*.parquet")))
    titles, first = some["title"].unique()[:1000].to_pylist(), str(some["id"][0])
    with TemporaryDirectory() as folder:
        sample = tm.read_corpus(spark, _WIKIPEDIA).sample(0.1, seed=1)
        tm.LDA(k=100, iterations=30).fit(sample).save(f"{folder}/model")
        cases: dict[str, dict[str, Any]] = {
            "bm25": {"query": "roman empire"},
            "bm25, 1,000 queries": {"query": titles},
            "tf-idf": {"query": "roman empire", "ranking": "tf-idf"},
            "like": {"like": first},
            "topics": {"query": "roman empire", "model": f"{folder}/model"},
        }
        for name, options in cases.items():
            work = our_step(spark, step="search", **options)
            warm_up = min(_WIKIPEDIA.glob("*.parquet")) if "like" in options else _BILLS
            report("search", case=name, seconds=seconds_of(work, _WIKIPEDIA, warm_up=warm_up))
