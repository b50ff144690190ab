"""The input as steps need it. Steps that agree share one check of the ids and one tokenisation."""

from pyspark.sql import DataFrame

from textmine_spark.corpus.documents import documents_from
from textmine_spark.corpus.models import TokenModel
from textmine_spark.corpus.token_source import TokenSource
from textmine_spark.corpus.tokens import KeptTokens, Tokens
from textmine_spark.options.text import ColumnOptions


class Sources:
    def __init__(self, rows: DataFrame) -> None:
        self.rows = rows
        # The models of the steps that have run, by name.
        self.models: dict[str, TokenModel] = {}
        self._documents: dict[tuple[str | None, str | None], DataFrame] = {}
        self._tokens: dict[tuple[str | None, str | None, TokenSource], KeptTokens] = {}

    def documents(self, options: ColumnOptions) -> DataFrame:
        key = options.text, options.id
        if key not in self._documents:
            self._documents[key] = documents_from(self.rows, options)
        return self._documents[key]

    def tokens(self, options: ColumnOptions, source: TokenSource) -> KeptTokens:
        key = options.text, options.id, source
        if key not in self._tokens:
            self._tokens[key] = KeptTokens(Tokens(self.documents(options), source))
        return self._tokens[key]

    def close(self) -> None:
        for tokens in self._tokens.values():
            tokens.release()
