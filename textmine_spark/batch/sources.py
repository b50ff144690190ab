"""The input as steps need it. Steps that agree share one preparation and one tokenisation."""

from collections.abc import Callable
from typing import Any

from pyspark.sql import DataFrame

from textmine_spark.corpus.documents import default_text
from textmine_spark.corpus.models import TokenModel
from textmine_spark.corpus.token_source import TokenSource
from textmine_spark.corpus.tokenize import settled
from textmine_spark.corpus.tokens import KeptTokens, Tokens
from textmine_spark.findings.study import Study
from textmine_spark.options.reading import Preparation, ReadOptions
from textmine_spark.options.text import ColumnOptions, TokenOptions
from textmine_spark.preparing.documents import Prepared, prepared
from textmine_spark.preparing.selecting import selected
from textmine_spark.reading.inputs import Input
from textmine_spark.storage.paths import HadoopPath
from textmine_spark.topics.gibbs.checkpoints import Checkpoints


class Sources:
    def __init__(self, rows: DataFrame, location: str, roots: list[str], out: HadoopPath) -> None:
        self.rows, self.location, self.roots, self.out = rows, location, roots, out
        self.steps_done: list[str] = []
        # Stored models by their location, and those of the steps that have run by name.
        self.models: dict[str, TokenModel] = {}
        self._made: dict[tuple[object, ...], Any] = {}

    def once[Made](self, key: tuple[object, ...], make: Callable[[], Made]) -> Made:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def forget_studies(self) -> None:
        """Their shares are local checkpoints, which a lost executor takes with it."""
        self._made = {key: made for key, made in self._made.items() if not isinstance(made, Study)}

    def close(self) -> None:
        for made in self._made.values():
            if isinstance(made, KeptTokens):
                made.release()


class StepInput:
    """One step's view of the sources."""

    def __init__(
        self, sources: Sources, preparation: Preparation, name: str, checkpoints: Checkpoints | None = None
    ) -> None:
        self.checkpoints = checkpoints
        # Of its input and settings.
        self.fingerprint = checkpoints and checkpoints.mark
        self.sources, self.preparation, self.folder = sources, preparation, sources.out / name
        # What the preparation did, once the step has asked for its documents.
        self.facts: dict[str, Any] = {}
        # The tokens that the step last asked for, and whether it asked for documents at all.
        self.used: Tokens | None = None
        self._has_read = False

    @property
    def _key(self) -> str:
        # Only a split depends on the language.
        named = self.preparation.model_copy(update={"text": self._text})
        return named.model_dump_json(exclude=None if self.preparation.unit else {"language"})

    @property
    def _text(self) -> str | None:
        """A model names the column that its fit found by default."""
        return self.preparation.text or default_text(self.sources.rows)

    @property
    def prepared(self) -> Prepared:
        made = self.sources.once((self._key,), lambda: prepared(self.sources.rows, self.preparation))
        self.facts, self._has_read = made.facts, True
        return made

    @property
    def documents(self) -> DataFrame:
        return self.prepared.documents

    def tokens(self, options: TokenOptions) -> Tokens:
        source = TokenSource.for_options(self.documents, options)
        self.used = self.sources.once((self._key, source), lambda: settled(Tokens(self.documents, source)))
        return self.used

    def kept(self, tokens: Tokens) -> KeptTokens:
        self.used = kept = self.sources.once((self._key, tokens.source, "kept"), lambda: KeptTokens(tokens))
        return kept

    def is_first_to_read(self) -> bool:
        """Whether no earlier step had the same documents, cut in the same way."""
        keys = [(self._key, "read"), *([(self._key, self.used.source.rules, "read")] if self.used else [])]
        return self._has_read and [self.sources.once(key, lambda: self) for key in keys][-1] is self

    def tokens_for(self, model: TokenModel, options: ColumnOptions) -> Tokens:
        """The model's patterns clean each work before it is split, as they did in the fit."""
        columns = model.with_fitted_columns(options, self.sources.rows)
        fitted = {
            "text": columns.text,
            "id": columns.id,
            "language": model.rules.language if model.rules else "en",
        }
        remove = tuple(dict.fromkeys([*model.removes, *self.preparation.remove]))
        self.preparation = self.preparation.model_copy(update={**fitted, "remove": remove})
        source = TokenSource.for_model(self.documents, model.rules, model.removes, columns.text)
        self.used = Tokens(self.documents, source)
        return self.used

    def table(self, location: str | None = None) -> DataFrame:
        """Rows that need hold no text: the input's, or those at a location or in an earlier step's table."""
        sources, condition = self.sources, self.preparation.where
        if not location:
            return selected(sources.rows, condition, self.facts) if condition else sources.rows
        if location.partition("/")[0] in sources.steps_done:
            location = (sources.out / location).uri
        return Input(sources.out.spark, [location], ReadOptions()).rows([None], [], in_order=True)
