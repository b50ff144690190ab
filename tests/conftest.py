import logging
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import settings

import textmine_spark as tm
from benchmarks.peers import gensim_apart
from textmine_spark.cli import main

ROOT = Path(__file__).resolve().parents[1]
# On jobs this small, Java's optimising compiler costs more than it saves.
QUICK_JAVA = "-XX:+UseParallelGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m"

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the test corpora in ../shared/data are not here")
    return folder


@pytest.fixture(scope="session")
def gensim():
    """Calls a function of benchmarks/peers/gensim_jobs.py."""
    if not gensim_apart.is_installed():
        pytest.skip("gensim is not installed; run python -m benchmarks.peers.gensim_apart")
    return gensim_apart.result_of


@pytest.fixture(scope="session")
def spark():
    settings = {"spark.sql.shuffle.partitions": 4, "spark.driver.extraJavaOptions": QUICK_JAVA}
    session = tm.start_spark("local[2]", settings)
    yield session
    session.stop()


@pytest.fixture(scope="session", autouse=True)
def whole_reports():
    """A fault in the report is only a notice to users, and must fail a test."""

    def refuse(record):
        pytest.fail(record.getMessage())

    logging.getLogger("textmine_spark.batch.viewing").addFilter(refuse)


@pytest.fixture
def corpus(spark):
    """Makes documents with the ids 0, 1 and so on."""
    return lambda *texts: spark.createDataFrame(list(enumerate(texts)), "id long, text string")


@pytest.fixture
def parquet(tmp_path):
    """Writes columns as a Parquet file under the test's folder."""

    def write(name, **columns):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), file)
        return file

    return write


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes as a file under the test's folder."""

    def write(name, content):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    return write


@pytest.fixture
def textmine(capsys):
    """Runs the command in this process. Returns its exit status and all that it printed."""

    def run(*words):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, words)))
        return ended.value.code, "".join(capsys.readouterr())

    return run
