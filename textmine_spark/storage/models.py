"""Saved models: a Parquet table with a row for each term, and a manifest that holds the rest."""

from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import pyarrow as pa
from pyspark.ml import Model
from pyspark.ml.util import MLReadable, MLReader, MLWritable, MLWriter
from pyspark.sql import SparkSession

from textmine_spark.errors import InputError
from textmine_spark.storage.paths import HadoopPath
from textmine_spark.storage.published import (
    Publication,
    read_manifest,
    read_small_table,
    require_format,
    sealed,
    staging_in,
    write_staged,
)

FORMAT = 1


def model_folder(spark: SparkSession, path: str | Path) -> HadoopPath:
    """`path` is a model's folder, or that of the step which made it."""
    folder = HadoopPath.of(spark, path)
    return folder / "model" if (folder / "model").exists() else folder


@dataclass
class Stored:
    kind: str
    details: dict[str, Any]
    terms: pa.Table

    def publish_to(self, folder: HadoopPath) -> None:
        with staging_in(folder) as staged:
            self.sealed(staged, folder).commit()

    def sealed(self, staged: HadoopPath, folder: HadoopPath) -> Publication:
        write_staged(self.terms, staged)
        return sealed(staged, folder, model={"kind": self.kind, "format": FORMAT, **self.details})

    @classmethod
    def read(cls, spark: SparkSession, path: str | Path) -> Self:
        folder = model_folder(spark, path)
        manifest = read_manifest(folder)
        if not manifest or "model" not in manifest:
            raise InputError(
                f"There is no saved model at {folder}. A step saves its model at OUT/STEP/model."
            )
        details = dict(manifest["model"])
        require_format(details.pop("format"), FORMAT, folder)
        return cls(details.pop("kind"), details, read_small_table(folder))


class SavedModel(Model, MLWritable, MLReadable):
    """A Spark ML Model that saves as data, and loads under its public name wherever its class moves."""

    kind: ClassVar[str]

    @abstractmethod
    def to_stored(self) -> Stored: ...

    @classmethod
    @abstractmethod
    def from_stored(cls, stored: Stored) -> Self: ...

    def write(self) -> MLWriter:
        return _Writer(self)

    @classmethod
    def read(cls) -> MLReader:
        return _Reader(cls)


class _Writer(MLWriter):
    def __init__(self, model: SavedModel) -> None:
        super().__init__()
        self._model = model

    def save(self, path: str) -> None:
        """Unlike Spark's writers, this one never deletes files that it did not write."""
        spark, model = self.sparkSession, self._model
        folder = HadoopPath.of(spark, path)
        if folder.entries() and not self.shouldOverwrite:
            raise InputError(
                f"{folder} exists. To replace a model, use model.write().overwrite().save(path)."
            )
        model.to_stored().publish_to(folder)
        # What a PipelineModel reads to find the class of a stage.
        card = {
            "class": f"textmine_spark.{type(model).__name__}",
            "uid": model.uid,
            "sparkVersion": spark.version,
        }
        (folder / "metadata" / "part-00000").write_json(card, indent=None)


class _Reader(MLReader):
    def __init__(self, model_class: type[SavedModel]) -> None:
        super().__init__()
        self._model_class = model_class

    def load(self, path: str) -> SavedModel:
        stored = Stored.read(self.sparkSession, path)
        if stored.kind != self._model_class.kind:
            raise InputError(f"{path} holds a {stored.kind} model, not a {self._model_class.kind} model.")
        return self._model_class.from_stored(stored)
