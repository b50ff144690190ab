"""Options for a whole run."""

from typing import Annotated, Literal

from pydantic import Field

from textmine_spark.options.base import AnyCase, Location, OneOrMore, Options
from textmine_spark.options.reading import ReadOptions


class Checks(Options):
    min_documents: int | None = Field(None, ge=1)
    """Fail, before a step publishes, if it read fewer documents."""

    max_empty_share: float | None = Field(None, ge=0, le=1)
    """Fail likewise if a larger share of its documents is left without a result, from 0 to 1."""

    max_unknown_share: float | None = Field(None, ge=0, le=1)
    """Fail likewise if a larger share of the tokens is unknown to the model that `apply` uses."""


class RunOptions(Checks, ReadOptions):
    input: Annotated[tuple[Location, ...], OneOrMore, Field(min_length=1)]
    """The corpus: files, folders or patterns, or `table:NAME` for a table of Spark's catalog."""

    out: Location
    """The folder for the results."""

    master: str | None = None
    """Spark's master. Default: spark-submit's, else `local[*]`."""

    report: Annotated[Literal["full", "no-text", "none"], AnyCase] = "full"
    """What `report.html` holds. `no-text` leaves out the documents' text, and `none` writes no report."""

    incremental: bool = False
    """Work only on the input's new or changed partitions, and keep the others' results."""

    force: bool = False
    """Run every step, even where nothing has changed."""

    dry_run: bool = False
    """Show which steps would run, and write nothing."""

    checkpoint_minutes: float = Field(5, ge=0)
    """How often a Gibbs fit saves its state, from which it goes on after a crash."""
