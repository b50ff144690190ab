"""Options for search."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from textmine_spark.options.base import AnyCase, Listed, Location, OneOrMore
from textmine_spark.options.text import TokenOptions

MOST_QUERIES = 100_000


def _as_texts(value: Any) -> Any:
    """An id or a query may be a number or a date. Spark spells those as Python does."""
    return [str(one) for one in (value if isinstance(value, list | tuple) else [value])]


class SearchOptions(TokenOptions):
    """Rank the documents for queries, or by their likeness to some of them."""

    query: Annotated[tuple[str, ...], OneOrMore, BeforeValidator(_as_texts)] = ()
    """Words to search for. Repeat it for several queries."""

    query_file: Location | None = None
    """A file with a query on each line."""

    like: Annotated[tuple[str, ...], OneOrMore, BeforeValidator(_as_texts)] = ()
    """A document's id, to find those most like it. Repeat it for several."""

    model: Location | None = None
    """A topic model's folder, or an earlier step's name. With one, documents are ranked by their shares."""

    topics: Annotated[tuple[Annotated[int, Field(ge=0)], ...], Listed] = ()
    """With `model`, the topics that together make a theme to search for."""

    ranking: Annotated[Literal["auto", "bm25", "tf-idf"], AnyCase] = "auto"
    """How words are scored. `auto` is `tf-idf` with `like`, else `bm25`."""

    top: int = Field(10, ge=1, le=1_000_000)
    """How many hits to keep for each query."""

    characters: int = Field(5000, ge=0)
    """Keep so many characters of each hit's text, or all with 0."""

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not (self.query or self.query_file or self.like or self.topics):
            raise ValueError("Say what to search for, with query, query_file, like or topics.")
        if self.topics and not self.model:
            raise ValueError("Option 'topics' needs the option 'model'.")
        if self.model and self.ranking != "auto":
            raise ValueError("Give ranking or model, not both.")
        return self
