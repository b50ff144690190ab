"""Documents: rows with one unique `id`, and a column of text."""

from collections.abc import Callable

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import BinaryType, NullType, StringType, StructField, StructType

from textmine_spark.corpus.columns import (
    CHECKED_ID,
    REPLACEABLE,
    TEXT,
    beside,
    column,
    find_column,
    holds_tokens,
    look_up,
    marked,
    move_mark,
)
from textmine_spark.errors import InputError, some_of
from textmine_spark.options.text import ColumnOptions
from textmine_spark.progress import stage

STATUS = StructField("status", StringType(), metadata={REPLACEABLE: True})

_IDS_NAMED = 10


def as_documents(frame: DataFrame, options: ColumnOptions) -> DataFrame:
    """Mark the text column, and give each row its id. Ids are checked unless an earlier call did."""
    if not isinstance(frame, DataFrame):
        raise InputError(
            f"Expected a Spark DataFrame, not {type(frame).__name__}. Use read_corpus for files."
        )
    frame = move_mark(frame, TEXT, text_field(frame, options.text).name)
    name = find_column(frame.columns, options.id, "id") if options.id else look_up(frame.columns, "id")
    if name == "id" and CHECKED_ID in frame.schema[name].metadata:
        return frame
    if name:
        _check_ids(frame, name)
    identifier = column(name) if name else _id_from_content(frame)
    others = [field for field in frame.schema if not (field.name == name and name.lower() == "id")]
    return move_mark(frame.select(identifier.alias("id"), *beside(others, ["id"])), CHECKED_ID, "id")


def text_field(frame: DataFrame, name: str | None = None) -> StructField:
    """The column of text, or of ready tokens where there is no text."""
    name = name or marked(frame, TEXT) or look_up(frame.columns, "text") or look_up(frame.columns, "tokens")
    field = frame.schema[find_column(frame.columns, name or "text", "text")]
    if not (isinstance(field.dataType, StringType | BinaryType | NullType) or holds_tokens(field)):
        texts = [f"'{other.name}'" for other in frame.schema if isinstance(other.dataType, StringType)]
        raise InputError(
            f"The column '{field.name}' holds {field.dataType.simpleString()}, not text. "
            f"Name another with the option 'text'. Columns of text: {some_of(texts, 50) or 'none'}."
        )
    return field


def text_columns(documents: DataFrame) -> set[str]:
    """The text, and the tokens that `tokenize` made of it. Stored results do not repeat them."""
    has_tokens = "tokens" in documents.columns and REPLACEABLE in documents.schema["tokens"].metadata
    return {text_field(documents).name, *["tokens"] * has_tokens} - {"id"}


def as_input(field: StructField) -> Column:
    """A column of text or tokens in the plain type that our Arrow functions take."""
    return column(field.name).cast("array<string>" if holds_tokens(field) else "string")


def with_results(
    documents: DataFrame, source: Column, describe: Callable[[pa.Array], list[pa.Array]], schema: StructType
) -> DataFrame:
    """Add the columns that `describe` makes of one. The others never leave Spark."""

    def results(values: pa.Array) -> pa.Array:
        return pa.StructArray.from_arrays(describe(values), schema.names)

    # Spark refuses a function's result whose declared fields have metadata.
    function = F.arrow_udf(results, StructType([StructField(field.name, field.dataType) for field in schema]))  # type: ignore[call-overload]
    packed = documents.select("*", function(source).alias("textmine results"))
    fields = (
        packed["textmine results"][field.name].alias(field.name, metadata=field.metadata) for field in schema
    )
    return packed.select(*beside(documents.schema, schema.names), *fields)


def _id_from_content(frame: DataFrame) -> Column:
    """Identical rows are interchangeable, so it does not matter which gets which number."""
    row = F.to_json(F.struct(*map(column, sorted(frame.columns))), {"timeZone": "UTC"})
    digest = F.substring(F.sha2(row, 256), 1, 20)
    return F.concat_ws("-", digest, F.row_number().over(Window.partitionBy(digest).orderBy(digest)))


def _check_ids(frame: DataFrame, name: str) -> None:
    uses = frame.groupBy(column(name).cast("string").alias("id")).count()
    with stage("Checking ids", frame.sparkSession):
        faulty = uses.where("count > 1 or id is null").orderBy("id").limit(_IDS_NAMED + 1).collect()
    advice = "Mend them, or name another column with the option 'id'."
    if faulty and faulty[0].id is None:
        raise InputError(f"The id column '{name}' is empty in {faulty[0]['count']:,} of the rows. {advice}")
    if faulty:
        named = ", ".join(f"'{row.id:.80}' ({row['count']:,} rows)" for row in faulty[:_IDS_NAMED])
        more = " and more" if len(faulty) > _IDS_NAMED else ""
        raise InputError(f"The id column '{name}' has duplicates: {named}{more}. {advice}")
