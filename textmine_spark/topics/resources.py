"""What the driver has to work with."""

from contextlib import suppress
from pathlib import Path

import psutil
from pyspark.sql import SparkSession

from textmine_spark.errors import InputError
from textmine_spark.kernels.vectors import padded

# The counts, the sampler's table, and the earlier or summed counts, at four bytes a cell each.
_BYTES_PER_CELL = 16
_MOST_CELLS = 2**32


def is_local(spark: SparkSession) -> bool:
    return str(spark.sparkContext.master).partition("[")[0] == "local"


def driver_cores(spark: SparkSession) -> int:
    context = spark.sparkContext
    return (
        context.defaultParallelism
        if is_local(spark)
        else int(context.getConf().get("spark.driver.cores", "1"))
    )


def free_memory() -> int:
    """Bytes, within a container's limit."""
    free = psutil.virtual_memory().available
    for limit in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            free = min(free, int(Path(limit).read_text()))
    return free


def model_bytes(terms: int, k: int) -> int:
    return terms * padded(k) * _BYTES_PER_CELL


def require_room(terms: int, k: int, tried: int = 0) -> None:
    """`tried` is the number of topics that the fit holds on its way, where that is more than k."""
    room = min(free_memory(), _MOST_CELLS * _BYTES_PER_CELL)
    if (needed := model_bytes(terms, max(k, tried))) > room:
        raise InputError(
            f"{k:,} topics over {terms:,} terms need {needed / 2**30:.1f} GiB on the driver, "
            f"and {room / 2**30:.1f} GiB can be used. Lower k or max_terms."
        )
