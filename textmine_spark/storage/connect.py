"""Spark Connect, whose clients have no broadcasts, no stored partitions and no Hadoop file system."""

from textmine_spark.errors import SettingsError

NO_CONNECT = (
    "textmine cannot work under Spark Connect: it needs broadcasts, stored partitions and Hadoop's file "
    "system. Use a classic session or spark-submit, and unset SPARK_REMOTE."
)


def refuse_connect(session_or_frame: object) -> None:
    if type(session_or_frame).__module__.startswith("pyspark.sql.connect"):
        raise SettingsError(NO_CONNECT)
