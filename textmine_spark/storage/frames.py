"""Keeping a DataFrame of large rows between jobs."""

from pyspark import StorageLevel
from pyspark.sql import DataFrame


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

    def release(self) -> None:
        self._rows.unpersist(False)
