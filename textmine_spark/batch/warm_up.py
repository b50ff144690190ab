"""Doing once, after an install, what every first run would: compiling kernels, and loading Java's classes."""

import logging
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark import SparkContext

from textmine_spark.batch.runner import run
from textmine_spark.batch.session import CLASS_ARCHIVE, start_spark
from textmine_spark.errors import RunError

_TEXTS = ["Good tea, and jam.", "An oak. A bad elm."] * 20
_STEPS = [{"step": "tf-idf", "by": "kind"}, "sentiment", {"step": "topics", "k": 2, "iterations": 20}]


def warm_up() -> Path:
    """Java writes the classes that it has used into an archive when it ends."""
    logging.getLogger("textmine_spark").setLevel(logging.ERROR)
    warnings.simplefilter("ignore", FutureWarning)
    try:
        CLASS_ARCHIVE.parent.mkdir(parents=True, exist_ok=True)
        scratch = TemporaryDirectory(dir=CLASS_ARCHIVE.parent)
    except OSError as error:
        raise RunError(f"Cannot write to {CLASS_ARCHIVE.parent}: {error.strerror}.") from None
    with scratch as folder:
        draft, file = Path(folder) / "classes", f"{folder}/in.parquet"
        java = f'-XX:+UseParallelGC -Xlog:disable "-XX:ArchiveClassesAtExit={draft}"'
        spark = start_spark("local[2]", {"spark.driver.extraJavaOptions": java})
        pq.write_table(pa.table({"id": range(len(_TEXTS)), "text": _TEXTS, "kind": ["a", "b"] * 20}), file)
        run(spark, {"input": file, "out": f"{folder}/out", "steps": _STEPS})
        spark.stop()
        process = SparkContext._gateway.proc  # type: ignore[union-attr]
        process.stdin.close()
        if process.wait() or not draft.exists():
            raise RunError("This Java cannot archive its classes. Runs work without that.")
        return draft.replace(CLASS_ARCHIVE)
