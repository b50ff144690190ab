"""The package as it is shipped: packed for a real cluster, and installed outside the checkout."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import psutil
import pyspark
import pytest
import yaml

import textmine_spark as tm
from tests.conftest import QUICK_JAVA, ROOT
from tests.operations.tables import leftovers, record_in, rows_in
from tests.samples import tea_and_trees
from textmine_spark.options.steps import STEP_OPTIONS

pytestmark = pytest.mark.slow

SPARK = Path(pyspark.__file__).parent
# Neither this Python nor this package can be found.
BARE = {"PATH": "/usr/bin:/bin", "SPARK_HOME": str(SPARK), "SPARK_LOCAL_IP": "127.0.0.1"}
BARE |= {name: os.environ[name] for name in ("JAVA_HOME", "HOME") if name in os.environ}


@contextmanager
def running(folder, name, *words):
    with (folder / f"{name}.log").open("w") as log:
        process = subprocess.Popen(list(map(str, words)), cwd=folder, env=BARE, stdout=log, stderr=log)
    try:
        yield process
    finally:
        for own in [*psutil.Process(process.pid).children(True), process] if process.poll() is None else []:
            own.kill()
        process.wait()


@contextmanager
def cluster(folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    daemon, on_loopback = SPARK / "bin/spark-class", ["--host", "127.0.0.1", "--webui-port", 0]
    (settings := folder / "daemons.conf").write_text("spark.master.rest.enabled false\n")
    with ExitStack() as stack:
        kind, url = "org.apache.spark.deploy", f"spark://127.0.0.1:{port}"
        stack.enter_context(
            running(
                folder,
                "master",
                daemon,
                f"{kind}.master.Master",
                *on_loopback,
                "-p",
                port,
                "--properties-file",
                settings,
            )
        )
        workers = [
            stack.enter_context(
                running(
                    folder,
                    name,
                    daemon,
                    f"{kind}.worker.Worker",
                    *on_loopback,
                    "-c",
                    1,
                    "-m",
                    "2g",
                    "-d",
                    folder / name,
                    url,
                )
            )
            for name in ("first", "second")
        ]
        yield url, workers


def test_every_step_runs_on_a_cluster_that_loses_an_executor(spark, parquet, saved, tmp_path):
    subprocess.run([ROOT / "scripts/pack"], env={**os.environ, "DIST": str(tmp_path / "dist")}, check=True)
    draw, themes = (
        np.random.default_rng(0),
        [[f"{theme}{n}" for n in range(30)] + ["good", "noise"] for theme in ("tea", "oak", "cat")],
    )
    texts = [" ".join(draw.choice(themes[number % 3], 40)) for number in range(600)]
    for part in range(3):
        numbers = range(part, 600, 3)
        parquet(
            f"lake/in/{part}.parquet",
            id=list(numbers),
            text=texts[part::3],
            kind=[f"k{n % 3}" for n in numbers],
        )
    saved("lake/labels.csv", "topic,label\n0,First\n")
    # Relative paths, which mean nothing in an executor's folder.
    saved("stop.txt", "noise"), saved("lexicon.csv", "word,score\ngood,2\n")
    fit = {"step": "topics", "k": 3, "iterations": 8, "optimize_interval": 2}
    with_model = {
        "describe": {},
        "judge": {},
        "effects": {"formula": "kind"},
        "wording": {"by": "kind"},
        "compare": {"by": "kind"},
        "apply": {},
        "export": {"to": "mallet"},
    }
    with_model["label"] = {"table": "viewfs://lake/data/labels.csv"}
    own = {name: {"model": "topics", **options} for name, options in with_model.items()}
    own |= {
        "topics": fit | {"executor": "partitioned"},
        "choose-k": {"k": [2, 3], "iterations": 10},
        "sentiment": {"lexicon": "lexicon.csv"},
    }
    own |= {"distinctive": {"by": "kind"}, "classify": {"label": "kind"}, "search": {"query": "tea1"}}
    job = {
        "input": "viewfs://lake/data/in",
        "out": "viewfs://lake/data/out",
        "checkpoint_minutes": 0,
        "tokenize": {"stop_words": "stop.txt"},
    }
    saved(
        "job.yaml", yaml.dump(job | {"steps": [{"step": kind, **own.get(kind, {})} for kind in STEP_OPTIONS]})
    )
    settings = {
        "spark.hadoop.fs.viewfs.mounttable.lake.link./data": (tmp_path / "lake").as_uri(),
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": 4,
        **{f"spark.{role}.extraJavaOptions": QUICK_JAVA for role in ("driver", "executor")},
    }
    out = tmp_path / "lake/out"
    with cluster(tmp_path) as (url, workers):
        flags = [
            "--properties-file",
            ROOT / "conf/standalone.conf",
            "--master",
            url,
            *(f"--conf={name}={value}" for name, value in settings.items()),
        ]
        with running(
            tmp_path, "driver", SPARK / "bin/spark-submit", *flags, ROOT / "jobs/pipeline.py", "job.yaml"
        ) as driver:
            while driver.poll() is None and not list(out.glob("topics/_checkpoint-*-3/whole")):
                time.sleep(0.05)
            for executor in psutil.Process(workers[0].pid).children():
                executor.kill()
            assert driver.wait(1500) == 0, (tmp_path / "driver.log").read_text()[-3000:]
    steps = {step["name"]: step for step in record_in(out)["steps"]}
    assert [step["outcome"] for step in steps.values()] == ["done"] * len(STEP_OPTIONS)
    assert "An executor was lost" in steps["topics"]["notices"][0]
    assert "report is incomplete" not in (tmp_path / "driver.log").read_text()
    assert (leftovers(out), (out / "report.html").exists()) == ([], True)
    local = {
        "input": tmp_path / "lake/in",
        "out": tmp_path / "local",
        "steps": [fit | {"stop_words": tmp_path / "stop.txt"}],
    }
    tm.run(spark, local)
    for table in ("summary", "topic_terms", "documents", "model"):
        assert rows_in(out / "topics" / table) == rows_in(tmp_path / "local/topics" / table)
    assert sum(row["score"] for row in rows_in(out / "sentiment/documents")) == 2 * " ".join(texts).count(
        "good"
    )


def test_the_main_job_runs_from_a_wheel_and_from_a_git_url(parquet, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PYTHONPATH", "PYSPARK", "SPARK_HOME"))
    }

    def call(program, *words):
        subprocess.run([tmp_path / "venv/bin" / program, *words], cwd=tmp_path, env=environment, check=True)

    call("pip", "wheel", "-q", "--no-deps", "-w", "wheels", ROOT)
    file = parquet(
        "in.parquet", text=[f"{text} own{number} good" for number, text in enumerate(tea_and_trees() * 4)]
    )
    shutil.copy(ROOT / "conf/wikipedia.yaml", tmp_path)
    for name, source in {"wheel": next(tmp_path.glob("wheels/*.whl")), "git": f"git+{ROOT.as_uri()}"}.items():
        call("pip", "install", "-q", source)
        call("textmine", "run", "wikipedia.yaml", "--input", file, "--out", name, "--quiet")
        assert [step["outcome"] for step in record_in(tmp_path / name)["steps"]] == ["done"] * 3
        assert "Map of topics" in (tmp_path / name / "report.html").read_text()
        call("pip", "uninstall", "-q", "-y", "textmine-spark")
