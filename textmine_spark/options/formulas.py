"""Regression formulas. A formula is only parsed: nothing that a user writes in one is ever evaluated."""

import keyword
import re
from dataclasses import dataclass
from typing import Any

# Lazy, because it brings pandas.
lazy import formulaic

FACTOR, SPLINE, LOG = "C", "s", "log"

_FUNCTIONS = {"c": FACTOR, "factor": FACTOR, "s": SPLINE, "bs": SPLINE, "log": LOG}
_CALL = re.compile(r"(\w+)\((`[^`]+`|[\w.]+)(?:, *(?:(?:df|ref) *= *)?('[^']*'|\"[^\"]*\"|-?[\d.]+))?\)")
# formulaic reads a call as Python, where a column cannot be called `class`.
_KEYWORD, _MASK = re.compile(rf"\( *`?({'|'.join(keyword.kwlist)})`?(?= *[,)])"), "textmine_keyword_"
_ALLOWED = "columns, C(x), C(x, ref='level'), s(x), s(x, df=5) and log(x), joined by + - : * /"
# Each product can double the number of terms.
_MOST_PRODUCTS, _LONGEST = 10, 2000


@dataclass(frozen=True)
class Variable:
    column: str
    function: str | None = None
    # A factor's reference level, or a spline's degrees of freedom.
    argument: str | None = None

    def __str__(self) -> str:
        return f"{self.function}({self.column})" if self.function in (SPLINE, LOG) else self.column


@dataclass(frozen=True)
class Formula:
    terms: tuple[tuple[Variable, ...], ...]
    has_intercept: bool

    @property
    def variables(self) -> list[Variable]:
        return list(dict.fromkeys(variable for term in self.terms for variable in term))


def parse_formula(text: str) -> Formula:
    """Raises a ValueError that names the fault. Whatever is left of `~` is passed over."""
    bare = re.sub("`[^`]*`", "", text)
    if len(text) > _LONGEST or bare.count("*") > _MOST_PRODUCTS or re.search(r"(\*\*|\^)(?! *[23]\b)", bare):
        raise ValueError(f"it is too large. The limits are {_MOST_PRODUCTS} products, and powers of 3.")
    try:
        parsed = formulaic.Formula(_KEYWORD.sub(rf"({_MASK}\1", re.sub(r"^[\w. ]*~", "", text.strip())))
    except (formulaic.errors.FormulaicError, SyntaxError) as error:
        raise ValueError(f"{str(error).splitlines()[0]} A formula may hold {_ALLOWED}.") from None
    if not isinstance(parsed, formulaic.SimpleFormula):
        raise ValueError(f"it has several parts. A formula may hold {_ALLOWED}.")
    terms = [tuple(map(_variable, term.factors)) for term in parsed if str(term) != "1"]
    if not terms:
        raise ValueError("it names no covariate.")
    return Formula(tuple(terms), len(terms) < len(parsed))


def _variable(factor: Any) -> Variable:
    if factor.eval_method.value == "lookup":
        return Variable(factor.expr.removeprefix(_MASK))
    call = _CALL.fullmatch(factor.expr)
    if not call or not (function := _FUNCTIONS.get(call[1].lower())) or (function == LOG and call[3]):
        raise ValueError(f"'{factor.expr}' is not allowed. A formula may hold {_ALLOWED}.")
    if function == SPLINE and call[3] and not (call[3].isdecimal() and 1 <= int(call[3]) <= 100):
        raise ValueError(f"'{factor.expr}' needs from 1 to 100 degrees of freedom.")
    argument = call[3] and (call[3][1:-1] if call[3][0] in "'\"" else call[3])
    return Variable(call[2].strip("`").removeprefix(_MASK), function, argument)
