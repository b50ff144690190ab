"""The same seed gives the same bits, however the work is divided."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql import functions as F

import textmine_spark as tm
from tests.conftest import QUICK_JAVA, ROOT
from tests.samples import tea_and_trees

BIN = Path(sys.executable).parent
# A small corpus refreshes the table several times a sweep; a large one once, with momentum.
# Many topics take the sparse kernel.
SETTINGS = {
    "small": {"k": 2, "seed": 7, "iterations": 3, "optimize_interval": 1},
    "large": {"k": 20, "seed": 7, "iterations": 6, "optimize_interval": 2},
    "many topics": {"k": 260, "seed": 7, "iterations": 4, "optimize_interval": 2},
}


@pytest.fixture(scope="module", params=list(SETTINGS))
def case(request, spark, tmp_path_factory):
    if request.param == "small":
        columns = {"text": tea_and_trees()}
    else:
        random = np.random.default_rng(0)
        offsets = np.cumsum([0, *random.integers(0, 280, 16_000)], dtype=np.int32)
        words = pa.array(random.zipf(1.2, offsets[-1]) % 5000).cast(pa.string())
        columns = {"tokens": pa.ListArray.from_arrays(offsets, words)}
    table = pa.table(columns)
    file = tmp_path_factory.mktemp("corpus") / "in.parquet"
    pq.write_table(table.append_column("id", [np.arange(len(table))]), file, row_group_size=len(table) // 4)
    documents, settings = tm.read_corpus(spark, file), SETTINGS[request.param]
    return file, documents, settings, tables(documents.coalesce(1), **settings, threads=1)


def tables(documents, **settings):
    model = tm.LDA(**settings).fit(documents)
    shares = model.transform(documents).select("id", "topic", "shares").toArrow().sort_by("id")
    return cells(model.topic_terms_table(), model.summary_table(), shares)


def cells(*tables):
    """Spark and Arrow name a list's items differently."""
    return [
        [(own.value_lengths(), own.flatten()) if pa.types.is_list(own.type) else own for own in columns]
        for columns in ([own.combine_chunks() for own in table.columns] for table in tables)
    ]


@pytest.mark.parametrize("how", [{"threads": 2}, {"threads": 9}, {"executor": "partitioned"}], ids=str)
def test_case_12_threads_partitions_row_order_and_executor(case, how):
    _, documents, settings, expected = case
    assert tables(documents.orderBy(F.rand(1)).repartition(7), **settings, **how) == expected


def test_many_tasks_that_merge_their_sums(case, monkeypatch):
    _, documents, settings, expected = case
    monkeypatch.setattr("textmine_spark.topics.gibbs.engine._partitions", lambda *_: 5)
    monkeypatch.setattr("textmine_spark.topics.gibbs.partitioned._CELLS_PER_FETCH", 400_000)
    assert tables(documents, **settings, executor="partitioned") == expected


def test_another_seed_gives_another_model(case):
    _, documents, settings, expected = case
    assert tables(documents, **{**settings, "seed": 8})[0] != expected[0]


@pytest.mark.parametrize(
    "case",
    [pytest.param(name, marks=[pytest.mark.slow] * (name != "large")) for name in SETTINGS],
    indirect=True,
)
def test_spark_submit_on_separate_executors(case, tmp_path):
    file, _, settings, expected = case
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    flags += ["--report=none"] * (settings != SETTINGS["small"])
    command = [
        BIN / "spark-submit",
        *(f"--conf=spark.{role}.extraJavaOptions={QUICK_JAVA}" for role in ("driver", "executor")),
        "--master",
        "local-cluster[2,1,1024]",
        ROOT / "jobs/step.py",
        "topics",
        file,
    ]
    # Sixteen lanes split over the narrowest registers must give the same bits.
    narrow = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    environment = {
        **narrow,
        **os.environ,
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    subprocess.run(
        [*command, *flags, "--executor=partitioned", f"--out={tmp_path}"], env=environment, check=True
    )
    terms, summary, shares = (
        pq.read_table(tmp_path / "topics" / name) for name in ("topic_terms", "summary", "documents")
    )
    shares = shares.select(["id", "topic", "shares"]).sort_by("id")
    assert cells(terms, summary, shares) == expected


def test_the_partitioned_executor_leaves_nothing_in_spark(spark, corpus):
    held = set(spark.sparkContext._jsc.getPersistentRDDs())
    tm.LDA(k=2, iterations=1, executor="partitioned").fit(corpus("tea jam", "oak elm"))
    assert set(spark.sparkContext._jsc.getPersistentRDDs()) <= held
