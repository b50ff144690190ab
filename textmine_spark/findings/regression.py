"""Least squares for every topic at once, from sums that tasks make.

Tasks turn the design X into Z = X R⁻¹, whose columns are orthonormal. The normal equations of X itself would
lose half their digits to a covariate such as the year.

stm draws each document's shares from their posterior, refits, and pools the fits. Least squares is linear
in the shares, so what that gives with ever more draws follows from the posterior variances alone.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from textmine_spark.corpus.group_bags import sorted_groups
from textmine_spark.corpus.sums import ARRAYS, packed_result, totals_of
from textmine_spark.errors import InputError, some_of
from textmine_spark.findings.design import Design
from textmine_spark.findings.study import in_one_wave, in_slices, share_matrix
from textmine_spark.storage.computed import Batches
from textmine_spark.storage.packing import unpack_arrays

# Of a column's length, what must be left beside the earlier columns.
_INDEPENDENT = 1e-9


@dataclass
class Fit:
    """`estimates` is coefficients by topics, and `covariances` has a matrix for each topic, both for Z."""

    estimates: np.ndarray
    covariances: np.ndarray
    whitening: np.ndarray
    freedom: int
    units: int
    # Projects on the directions of Z that one unit decides alone, so that no residual shows their error.
    unchecked: np.ndarray | None = None

    def combinations(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The estimate and standard error, for each topic, of each row's weighted sum of X's coefficients."""
        own = weights @ self.whitening
        variances = [((own @ covariance) * own).sum(axis=1) for covariance in self.covariances]
        errors = np.sqrt(np.clip(variances, 0, None))
        if self.unchecked is not None:
            errors[:, ((own @ self.unchecked) * own).sum(axis=1) > 1e-6 * (own * own).sum(axis=1)] = np.nan
        return (own @ self.estimates).T, errors


@dataclass
class Regression:
    """Rows have the design's covariates first, then `shares`, `tokens`, and perhaps `unit`."""

    design: Design
    k: int
    # The sum of alpha. None takes the shares for exact.
    prior: float | None

    def fit(self, rows: DataFrame, documents: int) -> Fit:
        size = len(self.design.names)
        if documents <= size:
            raise InputError(f"{documents:,} documents are too few for {size} coefficients.")
        covariates = rows.select(rows.columns[: len(self.design.covariates)])
        parts = in_one_wave(covariates).mapInArrow(self._triangle, ARRAYS).collect()
        stacked = np.vstack([unpack_arrays(data)[0].reshape(-1, size) for (data,) in parts])
        triangle = np.linalg.qr(stacked, "r")
        _require_full_rank(triangle, self.design.names)
        whitening = np.linalg.inv(triangle)
        products, squares, spread, drawn = _summed(rows.drop("unit"), partial(self._sums, whitening))
        estimates, drawn = products.reshape(size, self.k), drawn.reshape(self.k, size, size)
        if "unit" not in rows.columns:
            residual = (squares - (estimates**2).sum(0)).clip(0) + spread - drawn.trace(axis1=1, axis2=2)
            plain = residual[:, None, None] / (documents - size) * np.eye(size)
            return Fit(estimates, plain + drawn, whitening, documents - size, documents)
        by_unit = rows.repartition(rows.sparkSession.sparkContext.defaultParallelism, "unit")
        work = partial(self._unit_sums, whitening, estimates)
        meat, between, alone, (units,) = _summed(by_unit.sortWithinPartitions("unit"), work)
        # Each direction of the design that varies only between units uses up one of them.
        used = np.count_nonzero(np.linalg.eigvalsh(between.reshape(size, size)) > 1 - 1e-6)
        if units <= max(used, 1):
            raise InputError(
                f"{units:,} units are too few for the {used} coefficients that are constant within each. "
                "Simplify the formula, or choose other units with the option 'unit'."
            )
        correction = units / (units - 1) * (documents - 1) / (documents - size)
        clustered = correction * (meat.reshape(drawn.shape) + drawn)
        return Fit(
            estimates,
            clustered + drawn,
            whitening,
            int(units - max(used, 1)),
            int(units),
            alone.reshape(size, size),
        )

    def _matrix(self, batch: pa.RecordBatch) -> np.ndarray:
        return self.design.matrix(batch.columns[: len(self.design.covariates)])

    def _triangle(self, batches: Batches) -> Batches:
        triangle = np.zeros((0, len(self.design.names)))
        for batch in batches:
            triangle = np.linalg.qr(np.vstack([triangle, self._matrix(batch)]), "r")
        return packed_result([triangle])

    def _whitened(
        self, whitening: np.ndarray, batches: Batches, cells: int
    ) -> Iterator[tuple[pa.RecordBatch, np.ndarray, np.ndarray]]:
        for batch in batches:
            whitened, start = self._matrix(batch) @ whitening, 0
            for part in in_slices([batch], cells):
                yield part, whitened[start : start + len(part)], share_matrix(part["shares"], self.k)
                start += len(part)

    def _sums(self, whitening: np.ndarray, batches: Batches) -> list[np.ndarray]:
        size = len(whitening)
        products, drawn = np.zeros((size, self.k)), np.zeros((self.k, size * size))
        squares, spread = np.zeros((2, self.k))
        for batch, z, shares in self._whitened(whitening, batches, size * size + self.k):
            products += z.T @ shares
            squares += (shares**2).sum(0)
            if self.prior is not None:
                # Those of a Dirichlet distribution with the document's expected counts, plus alpha.
                variances = shares * (1 - shares) / (batch["tokens"].to_numpy()[:, None] + self.prior + 1)
                spread += variances.sum(0)
                drawn += variances.T @ (z[:, :, None] * z[:, None, :]).reshape(len(z), -1)
        return [products, squares, spread, drawn]

    def _unit_sums(self, whitening: np.ndarray, estimates: np.ndarray, batches: Batches) -> list[np.ndarray]:
        size, units = len(whitening), 0
        meat, (between, alone) = np.zeros((self.k, size, size)), np.zeros((2, size, size))

        def parts() -> Iterator[tuple[pa.Array, np.ndarray]]:
            for batch, z, shares in self._whitened(whitening, batches, (size + 1) * (self.k + 1)):
                # The ones add each unit's sums of Z, and its number of documents.
                ones, starts = np.ones((len(z), 1)), sorted_groups([batch["unit"]], len(z))[1]
                scores = np.hstack([shares - z @ estimates, ones])[:, :, None] * np.hstack([z, ones])[:, None]
                yield batch["unit"].take(starts), np.add.reduceat(scores, starts)

        for sums in _whole_units(parts()):
            scores, totals = np.ascontiguousarray(sums[:, :-1, :-1].transpose(1, 0, 2)), sums[:, -1]
            meat += scores.transpose(0, 2, 1) @ scores
            means = totals[:, :-1] / np.sqrt(totals[:, -1:])
            deciding = means[(means * means).sum(axis=1) > 1 - 1e-6]
            between += means.T @ means
            alone += deciding.T @ deciding
            units += len(sums)
        return [meat, between, alone, np.array([units])]


def _summed(rows: DataFrame, work: Callable[[Batches], list[np.ndarray]]) -> list[np.ndarray]:
    return totals_of(in_one_wave(rows).mapInArrow(lambda batches: packed_result(work(batches)), ARRAYS))


def _whole_units(parts: Iterable[tuple[pa.Array, np.ndarray]]) -> Iterator[np.ndarray]:
    """A unit's rows are adjacent, but may lie in several parts."""
    last, waiting = None, None
    for units, sums in parts:
        if waiting is not None and units[0] == last:
            sums[0] += waiting[0]
        elif waiting is not None:
            yield waiting
        yield sums[:-1]
        last, waiting = units[-1], sums[-1:]
    if waiting is not None:
        yield waiting


def _require_full_rank(triangle: np.ndarray, names: list[str]) -> None:
    lengths = np.linalg.norm(triangle, axis=0)
    columns, independent, faults = triangle / np.where(lengths > 0, lengths, 1), list[int](), []
    for place, name in enumerate(names):
        weights = np.linalg.lstsq(columns[:, independent], columns[:, place])[0]
        if np.linalg.norm(columns[:, place] - columns[:, independent] @ weights) > _INDEPENDENT:
            independent.append(place)
        elif others := [
            f"'{names[other]}'" for other, part in zip(independent, weights, strict=True) if abs(part) > 1e-6
        ]:
            faults.append(f"'{name}' follows from {some_of(others, 5)}")
        else:
            faults.append(f"'{name}' is zero in every document")
    if faults:
        raise InputError(f"The design is singular: {'; '.join(faults[:5])}. Simplify the formula.")
