"""Documents' ids: making them, checking them, and spelling them the same way everywhere."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import TimestampType

from textmine_spark.corpus.columns import column
from textmine_spark.errors import InputError
from textmine_spark.progress import stage

_IDS_NAMED = 10

# The plans of the id columns that were found unique. A union, a join or a filter makes another plan.
_unique: set[tuple[int, str]] = set()


def id_from_content(frame: DataFrame) -> Column:
    """Identical rows are interchangeable, so it does not matter which gets which number."""
    row = F.to_json(F.struct(*map(column, sorted(frame.columns))), {"timeZone": "UTC"})
    digest = F.substring(F.sha2(row, 256), 1, 20)
    return F.concat_ws("-", digest, F.row_number().over(Window.partitionBy(digest).orderBy(digest)))


def id_as_text(documents: DataFrame) -> Column:
    """A time's own text would follow the session's time zone."""
    is_time = isinstance(documents.schema["id"].dataType, TimestampType)
    return (F.unix_micros("id") if is_time else F.col("id")).cast("string")


def trust_ids(documents: DataFrame) -> None:
    _unique.add(_plan_of_ids(documents))


def check_ids(documents: DataFrame, name: str) -> None:
    if _plan_of_ids(documents) in _unique:
        return
    # Counting before the shuffle, as Spark would, saves nothing on unique ids.
    ids = documents.select("id").repartition(2 * documents.sparkSession.sparkContext.defaultParallelism, "id")
    faults = ids.groupBy("id").count().where("count > 1 or id is null")
    with stage("Checking ids", documents.sparkSession):
        faulty = (
            faults.select(F.col("id").cast("string"), "count").orderBy("id").limit(_IDS_NAMED + 1).collect()
        )
    advice = "Mend them, or name another column with the option 'id'."
    if faulty and faulty[0].id is None:
        raise InputError(f"The id column '{name}' is empty in {faulty[0]['count']:,} of the rows. {advice}")
    if faulty:
        named = ", ".join(f"'{row.id:.80}' ({row['count']:,} rows)" for row in faulty[:_IDS_NAMED])
        more = " and more" if len(faulty) > _IDS_NAMED else ""
        raise InputError(f"The id column '{name}' has duplicates: {named}{more}. {advice}")
    trust_ids(documents)


def _plan_of_ids(documents: DataFrame) -> tuple[int, str]:
    """A file that is read again may have changed. The hash stays, but its columns get new numbers."""
    ids = documents.select(F.isnull("id"), F.col("id").cast("string"))
    query = ids._jdf.queryExecution()
    return query.optimizedPlan().semanticHash(), query.analyzed().collectLeaves().toString()
