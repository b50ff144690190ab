"""What every model of tokens shares: a vocabulary, text rules, and the settings that it was fitted with."""

from abc import abstractmethod
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
lazy import pandas as pd

from textmine_spark.corpus.columns import look_up
from textmine_spark.corpus.documents import as_documents, chosen_text, removed_from, text_field
from textmine_spark.corpus.token_source import TokenSource
from textmine_spark.corpus.tokens import Tokens
from textmine_spark.options.steps import TransformOptions
from textmine_spark.options.text import ColumnOptions, TokenOptions
from textmine_spark.storage.models import SavedModel, Stored
from textmine_spark.text.rules import TextRules


def fitted_settings(options: TokenOptions, tokens: Tokens) -> dict[str, Any]:
    text = text_field(tokens.documents).name if tokens.source.rules else tokens.source.column
    return {**options.model_dump(mode="json"), "text": text, "remove": removed_from(tokens.documents)}


class TokenModel(SavedModel):
    def __init__(self, terms: pa.Table, rules: TextRules | None, details: dict[str, Any]) -> None:
        """`terms` has a row for each term. `details` is plain JSON, with the fit's options as `settings`."""
        super().__init__()
        self.terms, self.rules, self.details = terms, rules, details

    @property
    def vocabulary(self) -> list[str]:
        return self.terms["term"].to_pylist()

    @property
    def removes(self) -> list[str]:
        """The patterns that cleaned the fitted text."""
        return self.details["settings"].get("remove", [])

    def glimpse(self) -> pa.Table:
        """What a notebook shows of the model."""
        return self.terms.select(
            [field.name for field in self.terms.schema if not pa.types.is_list(field.type)]
        )[:10]

    def _repr_html_(self) -> str:
        with pd.option_context("display.max_colwidth", None):
            table = (
                self.glimpse().to_pandas().to_html(index=False, max_rows=100, float_format="{:.3g}".format)
            )
        return f"<p><b>{type(self).__name__}</b> of {len(self.terms):,} terms</p>{table}"

    def to_stored(self) -> Stored:
        return Stored(self.kind, {**self.details, "rules": self.rules and self.rules.to_json()}, self.terms)

    @classmethod
    def from_stored(cls, stored: Stored) -> Any:
        details = dict(stored.details)
        rules = details.pop("rules")
        return cls(stored.terms, rules and TextRules.from_json(rules), details)

    def with_fitted_columns(self, options: ColumnOptions, frame: DataFrame) -> ColumnOptions:
        """Unless told otherwise, new documents have their text and ids where the fitted ones had them."""
        if not isinstance(frame, DataFrame) or chosen_text(frame):
            return options
        fitted = {
            name: self.details["settings"].get(name) for name in ("text", "id") if not getattr(options, name)
        }
        found = {name: value and look_up(frame.columns, value) for name, value in fitted.items()}
        return options.model_copy(update=found)

    def tokens_in(self, frame: DataFrame, options: ColumnOptions) -> Tokens:
        """Cleaned and cut as the fitted documents were."""
        options = self.with_fitted_columns(options, frame)
        documents = as_documents(frame, options)
        return Tokens(documents, TokenSource.for_model(documents, self.rules, self.removes, options.text))

    def apply_to(self, frame: DataFrame, options: TransformOptions) -> DataFrame:
        return self.results_for(self.tokens_in(frame, options), options)

    @abstractmethod
    def results_for(self, tokens: Tokens, options: TransformOptions) -> DataFrame: ...

    def _transform(self, dataset: DataFrame) -> DataFrame:
        return self.apply_to(dataset, TransformOptions())
