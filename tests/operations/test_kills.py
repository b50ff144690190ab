"""A driver that is killed at any moment."""

import os
import random
import signal
import subprocess
import sys
import time

import pytest
import yaml

import textmine_spark as tm
from tests.conftest import QUICK_JAVA
from tests.operations.tables import all_tables, leftovers, rows_by_manifest, rows_in
from tests.samples import tea_and_trees


def wait_for(process, out, pattern, is_there=True):
    while process.poll() is None and any(out.glob(pattern)) != is_there:
        time.sleep(0.0005)


@pytest.mark.parametrize("kills", [2, pytest.param(20, marks=pytest.mark.slow)])
def test_every_kill_leaves_whole_tables_and_a_rerun_mends_all(spark, parquet, tmp_path, kills):
    out, draw = tmp_path / "out", random.Random(kills)
    files = [parquet(f"{name}.parquet", text=tea_and_trees()[name:] * 5) for name in (0, 7)]
    steps = [{"step": "topics", "k": 2, "iterations": 100}, "count"]
    jobs = [
        {"input": str(file), "out": str(out), "report": "none", "checkpoint_minutes": 0.0005, "steps": steps}
        for file in files
    ]
    results = [(tm.run(spark, job), all_tables(out))[1] for job in jobs]

    def started(version):
        (job := tmp_path / "job.yaml").write_text(
            yaml.dump(jobs[version] | {"spark": {"spark.driver.extraJavaOptions": QUICK_JAVA}})
        )
        command = [sys.executable, "-m", "textmine_spark", "run", job, "--quiet"]
        process = subprocess.Popen(
            command, start_new_session=True, env={**os.environ, "TMPDIR": str(tmp_path)}
        )
        wait_for(process, out, "_lock-*.json")
        return process

    seconds = 6
    if kills > 2:
        with started(0):
            seconds = -time.monotonic()
        seconds += time.monotonic()
        tm.run(spark, jobs[1])
    states = []
    for kill in range(kills):
        with started(version := kill % 2) as process:
            # Publishing is brief, so some kills wait for a table's turn, and some for a checkpoint.
            if kill % 4 == 0:
                wait_for(process, out, f"{draw.choice(sorted(results[0]))}/_SUCCESS", is_there=False)
            elif kill % 4 == 1:
                wait_for(process, out, "topics/_checkpoint-*/whole")
            time.sleep(draw.uniform(0, [0.01, 0.3, seconds, seconds][kill % 4]))
            if process.poll() is None:
                draw.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
        for name in results[0]:
            assert (rows := rows_by_manifest(out / name)) in (results[0][name], results[1][name])
            assert not (out / name / "_SUCCESS").exists() or rows_in(out / name) == rows
        states.append(
            (
                sum(rows_by_manifest(out / name) == own for name, own in results[version].items()),
                len(list(out.glob("*/*/_SUCCESS"))),
            )
        )
        tm.run(spark, jobs[version])
        assert (all_tables(out), leftovers(out)) == (results[version], [])
    print("New tables, and tables with _SUCCESS, after each kill:", states)
