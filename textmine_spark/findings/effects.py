"""The effects of covariates on the topics' shares."""

import logging
from itertools import product

import numpy as np
import pyarrow as pa
from pyspark.sql import functions as F
from scipy import stats

from textmine_spark.corpus.columns import WORK, column, marked, names_beside
from textmine_spark.errors import InputError, some_of
from textmine_spark.findings.design import Columns, Design
from textmine_spark.findings.regression import Fit, Regression
from textmine_spark.findings.study import SHARES, TOKENS, Findings, Shares
from textmine_spark.options.findings import EffectOptions
from textmine_spark.options.formulas import parse_formula
from textmine_spark.progress import stage

log = logging.getLogger(__name__)

_FEW_UNITS = 30
_MOST_POINTS = 2000
_PREDICTED = ["topic", "covariate", "share", "std_error", "lower", "upper"]


def estimate_effects(shares: Shares, options: EffectOptions) -> Findings:
    columns = Columns(parse_formula(options.formula), shares.fields)
    unit = _unit(shares, options.unit)
    is_complete = columns.are_present() & (column(unit).isNotNull() if unit else F.lit(True))
    complete = shares.with_result.where(is_complete)
    with stage("Estimating effects", shares.spark):
        modelled, documents = shares.with_result.agg(F.count("*"), F.count_if(is_complete)).collect()[0]
        if not documents:
            raise InputError("No document has both topics and a value for every covariate.")
        design, units = Design(columns, complete), [column(unit).cast("string").alias("unit")] if unit else []
        own = column(SHARES).alias("shares"), column(TOKENS).alias("tokens")
        fit = Regression(design, shares.k, shares.prior).fit(
            complete.select(*columns.values(), *own, *units), documents
        )
    references = {one.name: one.points[0] for one in design.covariates if one.is_factor}
    _tell(modelled - documents, references if columns.formula.has_intercept else {}, unit, fit)
    tables = {
        "coefficients": _coefficients(design, fit, options.level),
        "predictions": _predictions(design, fit, options.level),
    }
    facts = {"references": references, "unit": unit, "units": fit.units, "degrees_of_freedom": fit.freedom}
    return Findings(dict(tables), facts, shares.statuses(is_complete))


def _unit(shares: Shares, asked: str | None) -> str | None:
    if not asked:
        return marked(shares.rows, WORK)
    return None if asked.lower() == "none" else shares.find([asked], "unit")[0]


def _tell(incomplete: int, references: dict[str, str], unit: str | None, fit: Fit) -> None:
    if incomplete:
        log.warning("%s documents lack a covariate or a unit, and are left out.", f"{incomplete:,}")
    for name, level in references.items():
        log.warning("The reference level of '%s' is '%s'.", name, level)
    if unit:
        caution = " That is few, so only large effects can show." * (fit.units < _FEW_UNITS)
        log.warning(
            "The uncertainty rests on %s independent units, by '%s'.%s", f"{fit.units:,}", unit, caution
        )


def _intervals(fit: Fit, weights: np.ndarray, names: list[str], level: float) -> dict[str, np.ndarray]:
    """A row for each topic and each row of the weights."""
    estimates, errors = (values.ravel() for values in fit.combinations(weights))
    reach, k = stats.t.ppf((1 + level) / 2, fit.freedom) * errors, len(fit.covariances)
    return {
        "topic": np.repeat(np.arange(k, dtype=np.int32), len(names)),
        "covariate": np.tile(np.array(names, object), k),
        "estimate": estimates,
        "std_error": errors,
        "lower": estimates - reach,
        "upper": estimates + reach,
    }


def _coefficients(design: Design, fit: Fit, level: float) -> pa.Table:
    table = _intervals(fit, np.eye(len(design.names)), design.names, level)
    with np.errstate(invalid="ignore", divide="ignore"):
        t = table["estimate"] / table["std_error"]
    p = np.nan_to_num(2 * stats.t.sf(abs(t), fit.freedom), nan=1)
    q = stats.false_discovery_control(p.reshape(-1, len(design.names)), axis=0).ravel()
    if (unknown := np.isnan(table["std_error"])).any():
        names = some_of(f"'{name}'" for name in dict.fromkeys(table["covariate"][unknown]))
        log.warning("There is no interval for %s, since a single unit decides each.", names)
        p[unknown] = q[unknown] = np.nan
    return _with_nulls({**table, "t": np.where(np.isfinite(t), t, np.nan), "p_value": p, "q_value": q})


def _with_nulls(columns: dict[str, np.ndarray]) -> pa.Table:
    return pa.table({name: pa.array(values, from_pandas=True) for name, values in columns.items()})


def _predictions(design: Design, fit: Fit, level: float) -> pa.Table:
    """Each term's covariates take each of their points, and the others their typical value."""
    covariates, names, rows = design.covariates, [], []
    for varied in dict.fromkeys(map(tuple, design.term_covariates)):
        choices = [one.points if place in varied else [one.typical] for place, one in enumerate(covariates)]
        name = ":".join(covariates[place].name for place in varied)
        if np.prod([len(points) for points in choices], dtype=float) > _MOST_POINTS:
            log.warning("There are no predictions for %s: it has over %s points.", name, f"{_MOST_POINTS:,}")
            continue
        rows += (grid := list(product(*choices)))
        names += [name] * len(grid)
    rows, names = rows or [tuple(one.typical for one in covariates)], names or [""]
    values = list(zip(*rows, strict=True))
    table = _with_nulls(_intervals(fit, design.matrix(list(map(pa.array, values))), names, level))
    table, repeats = table.rename_columns(_PREDICTED), np.tile(np.arange(len(rows)), len(fit.covariances))
    free = names_beside([one.name for one in covariates], _PREDICTED)
    for place, (covariate, own) in enumerate(zip(covariates, values, strict=True)):
        table = table.add_column(2 + place, free[place], covariate.shown(own).take(repeats))
    return table
