"""DataFrames of large rows: keeping them between jobs, and bringing them to the driver."""

from collections.abc import Iterator, Mapping

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame, Row, SparkSession

PIECES_AT_ONCE = 2


def fetch_in_pieces(frame: DataFrame, pieces: int) -> Iterator[Row]:
    """All rows, with only a few pieces in the JVM at a time. `toLocalIterator` would keep them all there."""
    if pieces <= PIECES_AT_ONCE:
        yield from frame.collect()
        return
    rows = frame.repartition(pieces).rdd
    for first in range(0, pieces, PIECES_AT_ONCE):
        yield from rows.context.runJob(rows, iter, range(pieces)[first : first + PIECES_AT_ONCE])


def as_frames(tables: Mapping[str, DataFrame | pa.Table]) -> dict[str, DataFrame]:
    spark = SparkSession.active()
    return {
        name: spark.createDataFrame(own) if isinstance(own, pa.Table) else own for name, own in tables.items()
    }


def side_by_side(left: DataFrame, right: DataFrame) -> DataFrame:
    """Pair the rows of two frames of one binary column, whose partitions match row for row.

    A join would shuffle them, and PySpark's `zip` would pickle them.
    """
    spark = left.sparkSession
    encoders = spark.sparkContext._jvm.org.apache.spark.sql.Encoders  # type: ignore[union-attr]
    binary = encoders.BINARY()
    first, second = (getattr(frame._jdf, "as")(binary).javaRDD() for frame in (left, right))
    pairs = spark._jsparkSession.createDataset(first.zip(second).rdd(), encoders.tuple(binary, binary))
    return DataFrame(pairs.toDF(), spark)


def release_checkpoint(frame: DataFrame) -> None:
    """Free a local checkpoint, which `DataFrame.unpersist` does not."""
    frame._jdf.queryExecution().analyzed().rdd().unpersist(False)


class KeptFrame:
    """A DataFrame that is computed once, on first use, and kept on the executors' disks.

    `DataFrame.persist` gathers 10,000 rows at a time, too many when each is megabytes. Spark
    recomputes what a lost executor held, and frees the disk when nothing refers to the frame.
    """

    def __init__(self, source: DataFrame) -> None:
        spark = source.sparkSession
        level = spark.sparkContext._getJavaStorageLevel(StorageLevel.DISK_ONLY)
        self._rows = source._jdf.javaRDD().persist(level)
        self.frame = DataFrame(spark._jsparkSession.createDataFrame(self._rows, source._jdf.schema()), spark)

    @property
    def partitions(self) -> int:
        return self._rows.getNumPartitions()

    def release(self) -> None:
        self._rows.unpersist(False)
