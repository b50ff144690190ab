"""Word vectors in word2vec's text format."""

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from textmine_spark.errors import InputError
from textmine_spark.exports.folder import Folder, as_lines


def write_word2vec(table: DataFrame, name: str, folder: Folder) -> None:
    if not {"term", "n", "vector"} <= set(table.columns):
        raise InputError("An export to word2vec needs the table `vectors`, which the step embed writes.")
    # Readers take the order for that of frequency, and a space for the end of the term.
    term = F.regexp_replace("term", r"[\s\p{Z}]", "_").alias("word")
    rows = folder.spool(table.orderBy(F.desc("n"), "term").select(term, "vector"))
    shape = table.select(F.count("*"), F.max(F.size("vector"))).collect()[0]
    with folder.file(f"{name}.txt") as path, path.open("wb") as file:
        file.write(f"{shape[0]} {shape[1] or 0}\n".encode())
        for terms, vectors in (batch.columns for batch in rows("word", "vector")):
            file.write(as_lines(" ", terms, pc.binary_join(vectors.cast(pa.list_(pa.string())), " ")))
