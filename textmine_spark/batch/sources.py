"""The input as steps need it. Steps that agree share one preparation and one tokenisation."""

from collections.abc import Callable
from typing import Any

from pyspark.sql import DataFrame

from textmine_spark.corpus.models import TokenModel
from textmine_spark.corpus.token_source import TokenSource
from textmine_spark.corpus.tokenize import settled
from textmine_spark.corpus.tokens import KeptTokens, Tokens
from textmine_spark.options.reading import Preparation
from textmine_spark.options.text import TokenOptions
from textmine_spark.preparing.documents import Prepared, prepared


class Sources:
    def __init__(self, rows: DataFrame) -> None:
        self.rows = rows
        # The models of the steps that have run, by name.
        self.models: dict[str, TokenModel] = {}
        self._made: dict[tuple[object, ...], Any] = {}

    def once[Made](self, key: tuple[object, ...], make: Callable[[], Made]) -> Made:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def close(self) -> None:
        for made in self._made.values():
            if isinstance(made, KeptTokens):
                made.release()


class StepInput:
    """One step's view of the sources."""

    def __init__(self, sources: Sources, preparation: Preparation) -> None:
        self.sources, self.preparation = sources, preparation

    @property
    def _key(self) -> str:
        # Only a split depends on the language.
        return self.preparation.model_dump_json(exclude=None if self.preparation.unit else {"language"})

    @property
    def prepared(self) -> Prepared:
        return self.sources.once((self._key,), lambda: prepared(self.sources.rows, self.preparation))

    @property
    def documents(self) -> DataFrame:
        return self.prepared.documents

    def tokens(self, options: TokenOptions) -> Tokens:
        source = TokenSource.for_options(self.documents, options)
        return self.sources.once((self._key, source), lambda: settled(Tokens(self.documents, source)))

    def kept(self, tokens: Tokens) -> KeptTokens:
        return self.sources.once((self._key, tokens.source, "kept"), lambda: KeptTokens(tokens))
