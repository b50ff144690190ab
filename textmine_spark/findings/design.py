"""From a formula and the documents' columns to a design matrix that every task builds alike."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import reduce
from typing import Any

import formulaic
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import NumericType, StructType

from textmine_spark.corpus.columns import column, single_valued
from textmine_spark.corpus.periods import day_of, is_dated
from textmine_spark.errors import InputError, SettingsError, some_of
from textmine_spark.options.formulas import FACTOR, LOG, SPLINE, Formula, Variable

MOST_COLUMNS = 300

_EPOCH, _DAYS_PER_YEAR = date(1970, 1, 1), 365.2425
_USUAL_FREEDOM, _DEGREE = 10, 3
# A number with up to so many values is predicted at each. Exact quantiles hold each value in memory.
_FEW_VALUES, _MANY_VALUES, _POINTS = 12, 10**6, 40
_PART = re.compile(r"(?:C\(|bs\()?v(\d+)(?:, [^)]*\))?(?:\[(?:T\.)?(\d+)\])?")


@dataclass
class Covariate:
    """A factor's values are its levels' names, and a date's are years."""

    name: str
    is_factor: bool
    is_date: bool
    # The values to predict at. For a factor, all its levels, with the reference first.
    points: list[Any]
    # The commonest level, or the median.
    typical: Any

    def shown(self, values: Sequence[Any]) -> pa.Array:
        if self.is_date:
            return pa.array(
                _EPOCH + timedelta(round((years - _EPOCH.year) * _DAYS_PER_YEAR)) for years in values
            )
        return pa.array(values)


class Columns:
    """The columns that a formula names, before any data is seen."""

    def __init__(self, formula: Formula, schema: StructType) -> None:
        self.formula = formula
        self.of = {one: single_valued(schema, [one.column], "formula")[0] for one in formula.variables}
        self.kinds = {name: schema[name].dataType for name in self.of.values()}
        self.is_factor: dict[str, bool] = {}
        for variable, name in self.of.items():
            is_number = isinstance(self.kinds[name], NumericType) or is_dated(self.kinds[name])
            if variable.function in (SPLINE, LOG) and not is_number:
                raise InputError(
                    f"{variable} needs numbers, but '{name}' holds {self.kinds[name].simpleString()}."
                )
            is_factor = variable.function == FACTOR or not is_number
            if self.is_factor.setdefault(name, is_factor) != is_factor:
                raise SettingsError(f"Option 'formula' takes '{name}' both as a factor and as a number.")

    def value(self, name: str) -> Column:
        """Null where it is missing, or where the formula cannot take it."""
        own, kind = column(name), self.kinds[name]
        if self.is_factor[name]:
            text = own.cast("string")
            is_missing = F.isnan(own) if isinstance(kind, NumericType) else F.trim(text) == ""
            return F.when(~is_missing, text)
        if is_dated(kind):
            return F.unix_date(day_of(own, kind)) / _DAYS_PER_YEAR + _EPOCH.year
        has_log = any(one.function == LOG and found == name for one, found in self.of.items())
        number = own.cast("double")
        return F.when((number > (0 if has_log else -math.inf)) & (number < math.inf), number)

    def values(self) -> list[Column]:
        return [self.value(name).alias(f"c{place}") for place, name in enumerate(self.kinds)]

    def are_present(self) -> Column:
        return reduce(Column.__and__, (self.value(name).isNotNull() for name in self.kinds))


class Design:
    """formulaic gets only names and numbers of our own making, so it evaluates nothing of the user's."""

    def __init__(self, columns: Columns, rows: DataFrame) -> None:
        """`rows` have every covariate."""
        self.covariates = [
            (_factor if columns.is_factor[name] else _number)(columns, name, rows) for name in columns.kinds
        ]
        places = {one: list(columns.kinds).index(name) for one, name in columns.of.items()}
        self._variables, self._context, spelled = list(places.items()), dict[str, Any](), {}
        for number, (variable, place) in enumerate(self._variables):
            covariate, spelled[variable] = self.covariates[place], f"v{number}"
            if covariate.is_factor:
                spelled[variable] = f"C(v{number}, levels=a{number})"
                self._context[f"a{number}"] = list(range(len(covariate.points)))
            elif variable.function == SPLINE:
                spelled[variable] = f"bs(v{number}, **a{number})"
                self._context[f"a{number}"] = _spline(
                    variable, covariate, columns.value(covariate.name), rows
                )
        terms = columns.formula.terms
        self.term_covariates = [sorted({places[one] for one in term}) for term in terms]
        widths = {one: self._width(number) for number, one in enumerate(places)}
        if (width := sum(math.prod(map(widths.__getitem__, term)) for term in terms)) > MOST_COLUMNS:
            raise InputError(f"The formula makes about {width:,} coefficients. The limit is {MOST_COLUMNS}.")
        products = (":".join(map(spelled.__getitem__, term)) for term in terms)
        self._formula = " + ".join([str(int(columns.formula.has_intercept)), *products])
        example = self._frame([pa.array([covariate.typical]) for covariate in self.covariates])
        self.names = [_PART.sub(self._named, name) for name in example.columns]

    def matrix(self, values: Sequence[pa.Array]) -> np.ndarray:
        return self._frame(values).to_numpy(np.float64)

    def _frame(self, values: Sequence[pa.Array]) -> pd.DataFrame:
        data = {}
        for number, (variable, place) in enumerate(self._variables):
            own, covariate = values[place], self.covariates[place]
            own = (pc.index_in(own, pa.array(covariate.points)) if covariate.is_factor else own).to_numpy()
            data[f"v{number}"] = np.log(own) if variable.function == LOG else own
        return formulaic.model_matrix(self._formula, pd.DataFrame(data), context=self._context)

    def _width(self, number: int) -> int:
        given = self._context.get(f"a{number}", [0, 1])
        return len(given["knots"]) + given["degree"] if isinstance(given, dict) else len(given) - 1

    def _named(self, part: re.Match[str]) -> str:
        variable, place = self._variables[int(part[1])]
        covariate = self.covariates[place]
        name = str(Variable(covariate.name, variable.function))
        if part[2] is None:
            return name
        return f"{name}[{covariate.points[int(part[2])] if covariate.is_factor else part[2]}]"


def _factor(columns: Columns, name: str, rows: DataFrame) -> Covariate:
    counted = rows.groupBy(columns.value(name).alias("level")).agg(
        F.min(column(name)).alias("order"), F.count("*").alias("n")
    )
    counts = dict(map(tuple, counted.orderBy("order").select("level", "n").take(MOST_COLUMNS + 1)))
    if len(counts) > MOST_COLUMNS:
        raise InputError(
            f"The factor '{name}' has over {MOST_COLUMNS} levels. Is it a number that was read as text?"
        )
    if len(counts) < 2:
        raise InputError(f"The design is singular: '{name}' is always {some_of(counts)}. Leave it out.")
    asked = [one.argument for one, found in columns.of.items() if found == name and one.argument is not None]
    if asked and asked[0] not in counts:
        raise InputError(f"The factor '{name}' has no level '{asked[0]}'. It has: {some_of(counts, 50)}.")
    return Covariate(
        name, True, False, list(dict.fromkeys([*asked[:1], *counts])), max(counts, key=counts.__getitem__)
    )


def _number(columns: Columns, name: str, rows: DataFrame) -> Covariate:
    value = columns.value(name)
    least, median, most = _quantiles(value, [0, 0.5, 1], rows)
    few = sorted(one for (one,) in rows.select(value).distinct().take(_FEW_VALUES + 1))
    points = few if len(few) <= _FEW_VALUES else np.linspace(least, most, _POINTS).tolist()
    return Covariate(name, False, is_dated(columns.kinds[name]), points, median)


def _spline(variable: Variable, covariate: Covariate, value: Column, rows: DataFrame) -> dict[str, Any]:
    """A B-spline with knots at quantiles, as R's `bs` and stm's `s` make it."""
    freedom = int(variable.argument or max(min(_USUAL_FREEDOM, len(covariate.points) - 1), 1))
    degree, least, most = min(_DEGREE, freedom), covariate.points[0], covariate.points[-1]
    knots = _quantiles(value, np.linspace(0, 1, freedom - degree + 2).tolist(), rows)
    inner = sorted({knot for knot in knots if least < knot < most})
    return {
        "knots": inner,
        "degree": degree,
        "lower_bound": least,
        "upper_bound": most,
        "extrapolation": "clip",
    }


def _quantiles(value: Column, shares: list[float], rows: DataFrame) -> list[float]:
    is_exact = rows.agg(F.approx_count_distinct(value)).collect()[0][0] <= _MANY_VALUES
    wanted = [float(share) for share in shares]
    return rows.agg((F.percentile if is_exact else F.percentile_approx)(value, wanted)).collect()[0][0]
