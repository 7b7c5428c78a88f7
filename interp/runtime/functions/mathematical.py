"""Mathematical functions."""

import math
from functools import reduce
from typing import Any

import numpy as np

from interp.data.missing import MISSING, to_nan
from interp.runtime.functions import function
from interp.runtime.operators import finite
from interp.runtime.scope import Scope
from interp.stats.distributions import special
from interp.stats.running import running

# Only exact functions have a `single` form: libm and numpy may differ in the last bit of the others.
function("abs", "n", single=abs)(np.abs)
function("sqrt", "n", single=math.sqrt)(np.sqrt)
for _names, _ufunc in {
    "exp": np.exp,
    "expm1": np.expm1,
    "ln log": np.log,
    "ln1p log1p": np.log1p,
    "log10": np.log10,
    "sign": np.sign,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "asinh": np.arcsinh,
    "acosh": np.arccosh,
    "atanh": np.arctanh,
}.items():
    function(_names, "n")(_ufunc)
function("atan2", "nn")(np.arctan2)
function("ln1m log1m", "n")(lambda x: np.log1p(-x))
function("logit", "n")(lambda p: np.log(np.divide(p, 1 - p)))
function("invlogit", "n")(lambda x: 1 / (1 + np.exp(-x)))
function("cloglog", "n")(lambda p: np.log(-np.log1p(-p)))
function("invcloglog", "n")(lambda x: -np.expm1(-np.exp(x)))
function("lngamma", "n")(lambda x: special().gammaln(x))
function("digamma", "n")(lambda x: special().psi(x))
function("trigamma", "n")(lambda x: special().polygamma(1, x))

# Missing codes are whole numbers, so these keep .a as .a.
function("int trunc", "c", single=lambda x: float(int(x)))(np.trunc)
function("floor", "c", single=lambda x: x // 1)(np.floor)
function("ceil", "c", single=lambda x: float(math.ceil(x)))(np.ceil)


@function("round", "c|n")
def round_(x: Any, unit: Any = 1.0) -> Any:
    """Halves go up."""
    return np.where((x >= MISSING) | (unit == 0), x, np.floor(np.divide(x, unit) + 0.5) * unit)


@function("mod", "nn", single=lambda x, y: x - y * math.floor(x / y) if y > 0 else math.nan)
def mod(x: Any, y: Any) -> Any:
    return np.where(y > 0, x - y * np.floor(np.divide(x, y)), np.nan)


@function("max", "nn*")
def maximum(*values: Any) -> Any:
    return reduce(np.fmax, values)


@function("min", "nn*")
def minimum(*values: Any) -> Any:
    return reduce(np.fmin, values)


@function("float", "c")
def as_float(x: Any) -> Any:
    return np.where(x >= MISSING, x, np.asarray(to_nan(x), np.float32).astype(float))


@function("lnfactorial lnfact", "n")
def log_factorial(n: Any) -> Any:
    return np.where((n >= 0) & (n % 1 == 0), special().gammaln(n + 1), np.nan)


@function("comb", "nn", each=True)
def combinations(n: float, k: float) -> float:
    if not (0 <= k <= n and n % 1 == k % 1 == 0) or min(k, n - k) > 600:  # more would overflow
        return math.nan
    count = math.comb(int(n), int(k))
    return float(count) if count < MISSING else math.nan


@function("reldif", "cc")
def relative_difference(x: Any, y: Any) -> Any:
    """Equal missing values differ by 0."""
    return np.where(x == y, 0, np.abs(to_nan(x) - to_nan(y)) / (np.abs(y) + 1))


@function("sum", "n", scoped=True, ordered=True)
def running_sum(scope: Scope, x: Any) -> Any:
    """Missing counts as zero, and each by-group starts again."""
    if scope.size is None:
        totals: _RowTotals = scope.memo.setdefault(_RowTotals, _RowTotals())
        return totals.add(scope, x if math.isfinite(x) else 0.0)
    if not np.isfinite(x).all():
        x = finite(x)
        x = np.fmax(x, 0.0) + np.fmin(x, 0.0)  # unlike `where`, it does not branch
    terms = np.broadcast_to(x, scope.size)
    if scope.by is None or not scope.size:
        return np.cumsum(terms)
    groups = scope.by.codes[scope.rows]
    return running(np.add, terms, np.flatnonzero(np.append(True, groups[1:] != groups[:-1])))


class _RowTotals:
    """The totals of an expression that runs row by row. Every row makes its calls in the same order."""

    def __init__(self) -> None:
        self._row: Any = None
        self._call = 0
        self._totals: dict[tuple[int, int], float] = {}

    def add(self, scope: Scope, term: float) -> float:
        self._call = self._call + 1 if scope.rows == self._row else 0
        self._row = scope.rows
        key = scope.group_bounds()[0], self._call
        self._totals[key] = total = self._totals.get(key, 0.0) + term
        return total
