"""Starting Spark: quiet, on loopback, and with memory to match the machine."""

import os
import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import psutil
from py4j.protocol import Py4JJavaError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException, PySparkRuntimeError
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession, is_remote

from textmine_spark.errors import SettingsError
from textmine_spark.storage.connect import NO_CONNECT

# Java's launcher turns Spark's progress bar on, so it is told as well as the session.
_NO_PROGRESS_BAR = {"spark.ui.showConsoleProgress": "false"}
_ANY_MASTER = {
    "spark.app.name": "textmine",
    **_NO_PROGRESS_BAR,
    # Text grows several times over when it is read, and spark-submit's heap is 1 GB by default.
    "spark.sql.files.maxPartitionBytes": "32m",
    # Spark adds this to a file's size before sharing it out, so its 4 MB leave the last core short of work.
    "spark.sql.files.openCostInBytes": "512k",
    "spark.sql.execution.arrow.maxBytesPerBatch": "16m",
    "spark.sql.parquet.columnarReaderBatchSize": "1024",
    # Over TCP, Linux can stall for good when Java and Python both fill their buffers.
    "spark.python.unix.domain.socket.enabled": str(os.name == "posix").lower(),
    # A socket's path must be short, and a container's own temporary folder often is not.
    "spark.python.unix.domain.socket.dir": "/tmp",
    # glibc would hand each batch's arrays back to the system, and fault them in again for the next.
    "spark.executorEnv.MALLOC_TRIM_THRESHOLD_": str(2**28),
    "spark.executorEnv.MALLOC_MMAP_THRESHOLD_": str(2**27),
}
# Java starts from this, once `textmine warm-up` has made it, and passes over it if Spark or Java has changed.
CLASS_ARCHIVE = Path(sys.prefix) / "share" / "textmine" / "spark-classes.jsa"
# Heap for a single very large document.
_SPARE_MB = 2048
_LOCAL_MASTER = {
    "spark.ui.enabled": "false",
    # Spark's 200 make each task open as many files.
    "spark.sql.shuffle.partitions": str(max(4 * (os.cpu_count() or 1), 8)),
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    # Listing files in a Spark job pays only on remote storage with many machines.
    "spark.sql.sources.parallelPartitionDiscovery.threshold": "100000",
}


def start_spark(
    master: str | None = None, settings: Mapping[str, Any] | None = None, *, is_brief: bool = False
) -> SparkSession:
    """Return the active SparkSession, or start one. What spark-submit was told comes before `settings`.

    A local one that `is_brief` starts faster, and is slower on a large corpus.
    """
    asks_for_connect = "SPARK_REMOTE" in os.environ or "spark.remote" in (settings or {})
    if asks_for_connect or str(master).startswith("sc://") or is_remote():
        raise SettingsError(NO_CONNECT)
    if session := SparkSession.getActiveSession():
        return session
    chosen = {
        name: str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in (settings or {}).items()
    }
    if "PYSPARK_GATEWAY_PORT" not in os.environ and not SparkContext._gateway:
        _start_java({**chosen, **({"spark.master": master} if master else {})}, is_brief)
    SparkContext._ensure_initialized()
    conf = SparkConf().setMaster(master) if master else SparkConf().setIfMissing("spark.master", "local[*]")
    defaults = dict(_ANY_MASTER)
    if is_local := str(conf.get("spark.master")).startswith("local"):
        # Workers must have this package, and the `python3` on the path may be another one.
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        defaults |= _LOCAL_MASTER
    for name, value in {**defaults, **chosen}.items():
        conf.setIfMissing(name, value)
    if is_local:
        _use_quiet_daemon(conf)
    # A task's failure reaches Python as an exception, so a local log would only repeat it.
    _set_log_level(conf.get("spark.log.level") or ("OFF" if is_local else "WARN"))
    if not (is_local or conf.get("spark.log.level")):
        _hush_expected_warnings()
    try:
        session = SparkSession.builder.config(conf=conf).getOrCreate()
        # SQL settings are parsed on first use.
        session._jsparkSession.sessionState()
    except (Py4JJavaError, PySparkException) as error:
        causes = re.findall(r"(?m)^(?:: |Caused by: )[\w.$]+: (.+)", str(error)) or [str(error)]
        raise SettingsError(
            f"Spark did not start. Check its master and settings: {causes[-1]:.500}"
        ) from None
    return session


def _use_quiet_daemon(conf: SparkConf) -> None:
    """A daemon starts before --py-files reach its path, so it is told where this package is."""
    setting = "spark.executorEnv.PYTHONPATH"
    conf.set(setting, os.pathsep.join(filter(None, [conf.get(setting), str(Path(__file__).parents[2])])))
    conf.setIfMissing("spark.python.daemon.module", f"{__package__}.quiet_daemon")


def _set_log_level(name: str) -> None:
    """Spark's own setting applies only after its first lines, and its first use of the log resets it."""
    utils = getattr(getattr(SparkContext._jvm, "org.apache.spark.util.Utils$"), "MODULE$")
    utils.initializeLogIfNecessary(False, True)
    utils.setLogLevel(getattr(SparkContext._jvm, "org.apache.logging.log4j.Level").toLevel(name))


def _hush_expected_warnings() -> None:
    """Spark warns of every sweep's freed checkpoint, and of every ranking of a small table."""
    configurator = getattr(SparkContext._jvm, "org.apache.logging.log4j.core.config.Configurator")
    for name in ("rdd.MapPartitionsRDD", "sql.execution.window.WindowExec"):
        configurator.setLevel(f"org.apache.spark.{name}", "ERROR")


def _start_java(chosen: Mapping[str, str], is_brief: bool) -> None:
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise SettingsError(
            "Spark needs Java 17 or later, and there is none. Run scripts/setup, or set JAVA_HOME."
        )
    launch = {**_NO_PROGRESS_BAR, **chosen}
    if chosen.get("spark.master", "local").startswith("local"):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        launch = {**_local_java_settings(is_brief), **launch}
    with TemporaryFile() as noise:
        try:
            gateway = launch_gateway(
                SparkConf(loadDefaults=False).setAll([*launch.items()]),
                {} if "spark.log.level" in chosen else {"stderr": noise},
            )
        except PySparkRuntimeError:
            noise.seek(0)
            told = noise.read(2000).decode(errors="replace").strip()
            raise SettingsError(
                f"Spark did not start. It needs Java 17 or later. Java said: {told}"
            ) from None
    SparkContext._ensure_initialized(gateway=gateway)


def _local_java_settings(is_brief: bool) -> dict[str, str]:
    if "SPARK_CONF_DIR" in os.environ or "PYSPARK_SUBMIT_ARGS" in os.environ:
        return {}
    most = max(psutil.virtual_memory().total // 2**20 // 3, 1024)
    usual = min(1024 + 512 * (os.cpu_count() or 1), most)
    # Java fills the young generation whatever its size, but takes the rest only when it must.
    options = f"-XX:+UseParallelGC -XX:MaxNewSize={usual // 3}m"
    if CLASS_ARCHIVE.exists():
        options += f' -Xlog:disable "-XX:SharedArchiveFile={CLASS_ARCHIVE}"'
    if is_brief:
        # The optimising compiler would take a core, and the run would end before that paid.
        options += " -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m"
    return {
        "spark.driver.memory": f"{min(usual + _SPARE_MB, most)}m",
        "spark.driver.extraJavaOptions": options,
    }
