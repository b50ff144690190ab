"""What is searched for, as tokens."""

from dataclasses import dataclass

import pyarrow as pa
from pyspark.sql import functions as F

from textmine_spark.corpus.documents import as_input
from textmine_spark.corpus.tokens import Tokens
from textmine_spark.errors import InputError, SettingsError, some_of
from textmine_spark.options.searching import MOST_QUERIES, SearchOptions
from textmine_spark.storage.text_files import read_text_file
from textmine_spark.text.token_lists import TokenLists


@dataclass
class Queries:
    names: list[str]
    lists: TokenLists
    # For each, the id of the document that it is, which is no hit of its own. Null for the others.
    ids: pa.Array


def queries_of(tokens: Tokens, options: SearchOptions) -> Queries:
    """Cut by the same rules as the documents."""
    lines = read_text_file(options.query_file).splitlines() if options.query_file else []
    texts = list(dict.fromkeys(filter(None, map(str.strip, [*options.query, *lines]))))
    likes = list(dict.fromkeys(options.like))
    if not (texts or likes or options.topics):
        raise SettingsError("Every query is empty.")
    if (count := len(texts) + len(likes)) > MOST_QUERIES:
        raise SettingsError(f"There are {count:,} queries, and the limit is {MOST_QUERIES:,}.")
    ids, examples = _documents(tokens, likes)
    words = pa.concat_arrays([tokens.source.read_queries(texts), examples])
    names = [*texts, *(f"like {name}" for name in likes)]
    return Queries(
        names, TokenLists.from_arrow(words), pa.concat_arrays([pa.nulls(len(texts), ids.type), ids])
    )


def _documents(tokens: Tokens, names: list[str]) -> tuple[pa.Array, pa.Array]:
    """The ids and the tokens of the documents with these names."""
    documents, name = tokens.documents, F.col("id").cast("string")
    found = documents.where(name.isin(names)).select(
        name, "id", as_input(documents.schema[tokens.source.column])
    )
    spelled, ids, values = (own.combine_chunks() for own in found.toArrow().columns)
    places = {own: place for place, own in enumerate(spelled.to_pylist())}
    if lost := [f"'{own}'" for own in names if own not in places]:
        raise InputError(f"Option 'like': no document has the id {some_of(lost)}.")
    order = pa.array([places[own] for own in names], pa.int64())
    return ids.take(order), tokens.source.read(values.take(order)).to_arrow()
