"""Any table as CSV that a spreadsheet opens as it is, and in which text stays text."""

import codecs
import logging
import re
from collections.abc import Iterator
from itertools import groupby, takewhile

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import (
    ArrayType,
    AtomicType,
    BooleanType,
    DataType,
    NullType,
    NumericType,
    UserDefinedType,
)

from textmine_spark.corpus.columns import PATH, ROW, column, find_column, look_up
from textmine_spark.errors import InputError
from textmine_spark.exports.folder import Folder, as_lines
from textmine_spark.options.findings import ExportOptions

log = logging.getLogger(__name__)

# Excel's limits.
MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 2**20 - 1, 2**14, 2**15 - 1
# What a spreadsheet would run as a formula, or turn into another value: 007, 1.10, 1e5, 3-1, 16 digits.
_NOT_TAKEN_AS_TEXT = (
    r"^(\s*[=+@\uff1d\uff0b\uff20\uff0d-]|[\t\r]|(0\d+|\d+\.\d*0|[\d.]+[eE][+-]?\d+|\d+[-/]\d+|\d{16,})$)"
)
_FIRST_NUMBERS = ("n", "probability", "estimate", "share")


def write_csv(
    table: DataFrame, name: str, labels: list[str | None], options: ExportOptions, folder: Folder
) -> None:
    """Rows past a sheet's limit go on in NAME-textmine-2.csv, and so on."""
    if options.wide:
        table = _wide(table, options.wide, labels)
    elif PATH in table.columns:
        table = table.orderBy(column(PATH), column(ROW)).drop(PATH, ROW)
    separator, header, cells = ";" if options.decimal_comma else ",", [], []
    for field in table.schema:
        values, kind = column(field.name), field.dataType
        if (
            field.name == "shares"
            and isinstance(kind, ArrayType)
            and isinstance(kind.elementType, NumericType)
        ):
            k = table.agg(F.max(F.size(values))).collect()[0][0] or 1
            header += [_topic_name(topic, labels) for topic in range(k)]
            listed = F.array_join(values.cast("array<string>"), separator, "")
            cells.append(F.coalesce(_with_mark(listed, options), F.lit(separator * (k - 1))))
        else:
            header.append(field.name)
            cells.append(F.coalesce(_cell(values, kind, options), F.lit("")))
    if len(header) > _MOST_COLUMNS:
        raise InputError(f"The table has {len(header):,} columns, and a sheet holds {_MOST_COLUMNS:,}.")
    heading = separator.join(
        '"' + re.sub(_NOT_TAKEN_AS_TEXT, r"'\g<0>", own).replace('"', '""') + '"' for own in header
    )
    lines = folder.spool(table.select(F.concat_ws(separator, *cells).alias("line")))
    folder.outdates = rf"{re.escape(name)}-textmine-\d+\.csv"
    for sheet, parts in groupby(_by_sheet(lines("line")), key=lambda part: part[0]):
        with (
            folder.file(f"{name}{f'-textmine-{sheet + 1}' * bool(sheet)}.csv") as path,
            path.open("wb") as file,
        ):
            # Without the mark, Excel would not take the file for UTF-8.
            file.write(codecs.BOM_UTF8 + f"{heading}\r\n".encode())
            file.writelines(as_lines("", some, ending="\r\n") for _, some in parts)
    _tell_of_long_cells(table)


def _by_sheet(batches: Iterator[pa.RecordBatch]) -> Iterator[tuple[int, pa.Array]]:
    yield 0, pa.array([], pa.string())
    done = 0
    for (lines,) in (batch.columns for batch in batches):
        while len(lines):
            sheet, filled = divmod(done, MOST_ROWS)
            some, lines = lines[: MOST_ROWS - filled], lines[MOST_ROWS - filled :]
            done += len(some)
            yield sheet, some


def _cell(values: Column, kind: DataType, options: ExportOptions) -> Column:
    if isinstance(kind, NumericType):
        text = values.cast("string")
        # A spreadsheet keeps 15 digits, which would change an id.
        return F.when(text.rlike(r"^-?\d{16,}$"), F.concat(F.lit("'"), text)).otherwise(
            _with_mark(text, options)
        )
    if isinstance(kind, ArrayType) and isinstance(kind.elementType, AtomicType):
        text = F.array_join(values.cast("array<string>"), ", ", "")
    elif isinstance(kind, AtomicType | BooleanType | NullType | UserDefinedType):
        text = values.cast("string")
    else:
        text = F.to_json(values)
    guarded = F.regexp_replace(F.make_valid_utf8(text), _NOT_TAKEN_AS_TEXT, "'$0")
    return F.concat(F.lit('"'), F.replace(guarded, F.lit('"'), F.lit('""')), F.lit('"'))


def _with_mark(numbers: Column, options: ExportOptions) -> Column:
    return F.translate(numbers, ".", ",") if options.decimal_comma else numbers


def _topic_name(topic: int, labels: list[str | None]) -> str:
    return f"topic_{topic}" + (f" {labels[topic]}" if topic < len(labels) and labels[topic] else "")


def _wide(table: DataFrame, name: str, labels: list[str | None]) -> DataFrame:
    value, topic = (find_column(table.columns, own, "wide") for own in (name, "topic"))
    place = table.columns.index(topic)
    # Our own tables name a row's term or covariates after its topic, and before any number of ours.
    later = list(takewhile(lambda own: own not in _FIRST_NUMBERS, table.columns[place + 1 :]))
    naming = [own for own in later if own != "topic_label"] if {"term", "covariate"} & set(later) else []
    keys = [column(own) for own in (*table.columns[:place], *naming) if own != value]
    if not table.groupBy(*keys, column(topic)).count().where("count > 1").isEmpty():
        raise InputError(
            "Option 'wide' needs one row for each topic and value of the columns before `topic`."
        )
    label = column(own) if (own := look_up(table.columns, "topic_label")) else F.lit(None)
    topics = dict(
        map(tuple, table.select(column(topic).try_cast("int"), label).distinct().take(_MOST_COLUMNS))
    )
    if None in topics:
        raise InputError("Option 'wide' needs a topic's number in every row.")
    labels = labels or [
        topics.get(number) for number in range(min(max(topics, default=0) + 1, _MOST_COLUMNS))
    ]
    gathered = F.map_from_entries(F.collect_list(F.struct(column(topic).cast("int"), column(value))))
    rows = table.groupBy(*keys).agg(gathered.alias("textmine values"))
    spread = (
        column("textmine values")[number].alias(_topic_name(number, labels)) for number in sorted(topics)
    )
    return (rows.orderBy(*keys) if keys else rows).select(*keys, *spread)


def _tell_of_long_cells(table: DataFrame) -> None:
    names = [name for name, kind in table.dtypes if kind == "string"]
    longest = table.agg(F.count("*"), *(F.max(F.length(column(name))) for name in names)).collect()[0][1:]
    for name, length in zip(names, longest, strict=True):
        if (length or 0) > _LONGEST_CELL:
            log.warning(
                "The column '%s' has texts of over %s characters, which Excel cuts.",
                name,
                f"{_LONGEST_CELL:,}",
            )
