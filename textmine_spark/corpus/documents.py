"""Documents: rows with one unique `id`, and a column of text."""

import logging
from collections import Counter
from collections.abc import Callable

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import BinaryType, NullType, StringType, StructField, StructType

from textmine_spark.corpus.columns import (
    REMOVED,
    REPLACEABLE,
    RULES,
    TEXT,
    beside,
    column,
    find_column,
    holds_tokens,
    look_up,
    marked,
    move_mark,
)
from textmine_spark.corpus.ids import check_ids, id_from_content, trust_ids
from textmine_spark.errors import InputError, some_of
from textmine_spark.options.text import ColumnOptions
from textmine_spark.status import NO_TEXT, OK
from textmine_spark.storage.connect import refuse_connect

STATUS = StructField("status", StringType(), metadata={REPLACEABLE: True})

log = logging.getLogger(__name__)


def as_documents(frame: DataFrame, options: ColumnOptions) -> DataFrame:
    """Give each row its unique id, and note which column holds the text."""
    require_frame(frame)
    if repeated := [name for name, uses in Counter(map(str.lower, frame.columns)).items() if uses > 1]:
        raise InputError(f"Several columns are called {some_of(repeated)}. Rename or drop all but one.")
    text = text_field(frame, options.text)
    if isinstance(text.dataType, BinaryType):
        _require_utf8(frame, text)
    name = find_column(frame.columns, options.id, "id") if options.id else look_up(frame.columns, "id")
    others = [field for field in frame.schema if not (field.name == name and name.lower() == "id")]
    identifier = column(name) if name else id_from_content(frame)
    documents = with_text(frame.select(identifier.alias("id"), *beside(others, ["id"])), text.name)
    if name:
        check_ids(documents, name)
    else:
        trust_ids(documents)
    return documents


def require_frame(frame: object) -> None:
    refuse_connect(frame)
    if not isinstance(frame, DataFrame):
        raise InputError(
            f"Expected a Spark DataFrame, not {type(frame).__name__}. Use read_corpus for files."
        )


def documents_from(rows: DataFrame, options: ColumnOptions) -> DataFrame:
    """Stored rows as documents. A `tokens` column counts only if `tokenize` made it, or it is the text."""
    documents = as_documents(rows, options)
    if "tokens" not in rows.columns or text_field(documents).name == "tokens":
        return documents
    if RULES in rows.schema["tokens"].metadata:
        return documents
    if holds_tokens(rows.schema["tokens"]):
        log.warning(
            "The text is cut afresh. To use the column 'tokens' instead, name it with the option 'text'."
        )
    return documents.select(*beside(documents.schema, ["tokens"]))


def with_text(documents: DataFrame, name: str) -> DataFrame:
    return move_mark(documents, TEXT, "id", name)


def chosen_text(frame: DataFrame) -> str | None:
    """The column that an earlier call took for the text, if it is still there."""
    holder = marked(frame, TEXT)
    return holder and look_up(frame.columns, frame.schema[holder].metadata[TEXT])


def default_text(frame: DataFrame) -> str | None:
    return chosen_text(frame) or look_up(frame.columns, "text") or look_up(frame.columns, "tokens")


def text_field(frame: DataFrame, name: str | None = None) -> StructField:
    """The column of text, or of ready tokens where there is no text."""
    name = name or default_text(frame)
    field = frame.schema[find_column(frame.columns, name or "text", "text")]
    if not (isinstance(field.dataType, StringType | BinaryType | NullType) or holds_tokens(field)):
        texts = [f"'{other.name}'" for other in frame.schema if isinstance(other.dataType, StringType)]
        raise InputError(
            f"The column '{field.name}' holds {field.dataType.simpleString()}, not text. "
            f"Name another with the option 'text'. Columns of text: {some_of(texts, 50) or 'none'}."
        )
    return field


def removed_from(documents: DataFrame, text: str | None = None) -> list[str]:
    """The patterns whose matches were taken out of the text."""
    return text_field(documents, text).metadata.get(REMOVED, [])


def first_texts(documents: DataFrame) -> list[str]:
    """The openings of some documents, to see their script and language by."""
    text = as_input(text_field(documents))
    openings = documents.where(text.isNotNull()).select(F.make_valid_utf8(F.substring(text, 1, 1000)))
    return [opening for (opening,) in openings.take(200)]


def statuses_of_texts(documents: DataFrame) -> DataFrame:
    """Each document's `id`, and a `status` that says only whether it has text."""
    field = text_field(documents)
    is_written = as_input(field).isNotNull() if holds_tokens(field) else as_input(field).rlike(r"(?U)\S")
    return documents.select("id", F.when(is_written, OK).otherwise(NO_TEXT).alias("status"))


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


def _require_utf8(frame: DataFrame, text: StructField) -> None:
    if rows := frame.where(~F.is_valid_utf8(as_input(text))).count():
        raise InputError(
            f"The column '{text.name}' holds bytes that are not UTF-8, in {rows:,} of the rows. "
            "Decode it first, as with Spark's decode(column, 'ISO-8859-1')."
        )
