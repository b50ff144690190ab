"""What a step is to the runner, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pyspark.sql import DataFrame

from textmine_spark.batch.sources import StepInput
from textmine_spark.corpus.models import TokenModel
from textmine_spark.storage.published import Table
from textmine_spark.views.excerpts import Outcome, Views

# A step without a row for each document gives every document's status under this name.
# The runner keeps only the rows of those without a result.
LEFT_OUT = "left_out"
RESCUED_MODEL = "rescued-model"


@dataclass
class Result:
    tables: dict[str, Table]
    model: TokenModel | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    # Columns of the table with the statuses, whose sums go on record.
    summed: tuple[str, ...] = ()
    # Tables that are made from `documents` once that is written.
    derived: dict[str, Callable[[DataFrame], DataFrame]] = field(default_factory=dict)
    # What the step wrote into its folder by itself.
    files: list[str] = field(default_factory=list)
    # For views that need more than the step's tables.
    viewer: Callable[[Outcome], Views] | None = None


@dataclass(frozen=True)
class Definition:
    run: Callable[[StepInput, Any], Result]
    # All that it may publish, so that the runner can check the folders first.
    folders: tuple[str, ...]
