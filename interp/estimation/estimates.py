"""The result of any estimator, and the session's stack of them."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from interp.data.dataset import Dataset, Mark
from interp.data.matrix import Matrix
from interp.errors import StataError, near_match, no_estimates
from interp.estimation.columns import Column, find_columns, parse_column
from interp.estimation.design import Regressors
from interp.output.table import Table
from interp.stats.arrays import Floats, Rows

# What r() and e() hold. Numbers may use NaN for missing.
Result = float | str | Matrix


class Prediction(NamedTuple):
    values: Floats
    label: str


class Request(NamedTuple):
    """One use of `predict`, or one predict() inside another command."""

    statistic: str
    argument: str = ""  # the text in the statistic's parentheses
    options: Mapping[str, Any] = {}  # `Model.modifiers`, bound
    count: int | None = 1  # type: ignore[assignment]  # how many variables were named; None for stub*
    uniforms: Callable[[int], Floats] | None = None  # draws from the session's stream


class Model:
    """What a fit can do beyond its coefficients. A subclass is a frozen dataclass of plain data."""

    # The statistics of `predict`, as options in the `syntax` language, and the one it assumes.
    statistics = "XB STDP"
    default_statistic = "xb"
    default_note = "fitted values"
    # Options that go beside a statistic, such as OUTcome(string); equation() and nooffset are always there.
    modifiers = ""
    lacks = ""  # real options of `predict` that are not implemented

    def response(self, fit: "Estimates", statistic: str) -> Callable[[Floats], Floats] | None:
        """The statistic as a function of the linear indexes (a row for each equation), if it is one.

        This is all that `margins` and `predictnl` need to know of a model.
        """
        return (lambda indexes: indexes[0]) if statistic == "xb" else None

    def offset(self, data: Dataset, rows: Rows) -> Floats | float:
        """What is added to the first equation's index."""
        return 0.0

    def predict(
        self, fit: "Estimates", data: Dataset, rows: Rows, statistic: str, argument: str
    ) -> Prediction:
        if statistic == "stdp":
            return Prediction(fit.index_errors(data, rows), "S.E. of the prediction")
        response = self.response(fit, statistic)
        assert response is not None
        return Prediction(response(fit.indexes(data, rows)), "Linear prediction")

    def predictions(self, fit: "Estimates", data: Dataset, rows: Rows, request: Request) -> list[Prediction]:
        """One for each new variable. Override this for statistics that make several, or take modifiers."""
        equation = request.options.get("equation")
        if not equation:
            return [self.predict(fit, data, rows, request.statistic, request.argument)]
        name = fit.equation_named(equation)
        if request.statistic == "stdp":
            return [Prediction(fit.index_errors(data, rows, name), "S.E. of the prediction")]
        if request.statistic != "xb":
            raise StataError(198, f"option equation() is not allowed with {request.statistic}", "equation")
        return [Prediction(fit.indexes(data, rows)[list(fit.equations).index(name)], "Linear prediction")]

    def response_to(self, fit: "Estimates", request: Request) -> Callable[[Floats], Floats] | None:
        """`response`, for models whose statistics take arguments or modifiers."""
        return self.response(fit, request.statistic)

    def response_variables(self) -> tuple[str, ...]:
        """Variables whose values follow the indexes, as further rows, in the argument of `response_to`."""
        return ()

    def assumption(self, request: Request, is_named: bool) -> str:
        """What `predict` says that it assumed, if anything."""
        return "" if is_named else f"(option {self.default_statistic} assumed; {self.default_note})"

    def explanation(self, request: Request, linesize: int) -> Sequence[Table | str]:
        """What `predict` prints beyond its assumption."""
        return ()

    def default_margins(self, fit: "Estimates") -> list[str]:
        """The options of each predict() that `margins` assumes: ["pr outcome(1)", "pr outcome(2)"]."""
        return [""]


@dataclass(frozen=True, eq=False)
class Estimates:
    b: Floats
    V: Floats
    columns: tuple[Column, ...]
    results: Mapping[str, Result] = field(default_factory=dict)  # the rest of e()
    sample: Mark | None = None
    model: Model | None = None
    notes: tuple[str, ...] = ()  # printed once, before the first report
    uses_offset: bool = True  # False under the option nooffset of `predict`

    def but(self, **changes: Any) -> "Estimates":
        changed = object.__new__(Estimates)  # several times as fast as dataclasses.replace
        vars(changed).update(vars(self), **changes)
        vars(changed).pop("equations", None)
        return changed

    def with_results(self, **results: Result) -> "Estimates":
        return self.but(results={**self.results, **results})

    def result(self, name: str) -> Result | None:
        """e(name)"""
        if name not in (("b",) if self.macro("properties") == "b" else ("b", "V")) or not self.columns:
            return self.results.get(name)
        names = [column.full_name for column in self.columns]
        return Matrix.of(self.b, ["y1"], names) if name == "b" else Matrix.of(self.V, names, names)

    @property
    def matrices(self) -> dict[str, Result]:
        """e(b) and e(V)"""
        return {name: matrix for name in ("b", "V") if (matrix := self.result(name)) is not None}

    def scalar(self, name: str) -> float:
        value = self.results.get(name)
        return np.nan if value is None or isinstance(value, str | Matrix) else float(value)

    def macro(self, name: str) -> str:
        value = self.results.get(name)
        return value if isinstance(value, str) else ""

    @property
    def df(self) -> float | None:
        """The degrees of freedom of t and F tests; None where tests are z and chi-squared."""
        return self.scalar("df_r") if "df_r" in self.results else None

    @property
    def standard_errors(self) -> Floats:
        errors: Floats = np.sqrt(np.diagonal(self.V))
        return errors

    @cached_property
    def equations(self) -> dict[str, list[int]]:
        """The positions of each equation's coefficients. Each free parameter is an equation, named /name."""
        positions: dict[str, list[int]] = {}
        for index, column in enumerate(self.columns):
            positions.setdefault(f"/{column.name}" if column.equation == "/" else column.equation, []).append(
                index
            )
        return positions

    def equation_named(self, text: str) -> str:
        """The key in `equations` that a name or #2 stands for."""
        names, text = list(self.equations), self._outcome_equation(text.strip())
        if text[:1] == "#" and text[1:].isdecimal() and 0 < int(text[1:]) <= len(names):
            return names[int(text[1:]) - 1]
        for name in (text, f"/{text}"):
            if name in names:
                return name
        raise StataError(303, f"equation {text} not found", text, near_match(text, names))

    def _outcome_equation(self, text: str) -> str:
        """An equation that is named by an outcome's label also answers to the outcome's value."""
        outcomes = self.results.get("out")
        if not isinstance(outcomes, Matrix) or text in self.equations:
            return text
        values = (f"{value:g}" for value in outcomes.values.flat)
        return dict(zip(values, self.equations, strict=False)).get(text, text)

    def position(self, name: str, variables: Container[str] = ()) -> int:
        """Where _b[name] is. The full name of one of `variables` is never taken for an abbreviation."""
        wanted = parse_column(name)
        if "out" in self.results:
            wanted = wanted._replace(equation=self._outcome_equation(wanted.equation))
        if wanted in self.columns:
            return self.columns.index(wanted)
        found = find_columns(self.columns, wanted, variables)
        if not found:
            hint = near_match(name, (column.name for column in self.columns))
            raise StataError(111, f"[{name}] not found", name, hint)
        return found[0]

    def indexes(
        self, data: Dataset, rows: Rows, overrides: Mapping[str, float | Floats] | None = None
    ) -> Floats:
        """The linear index of each equation, a row for each; see `Regressors` for `overrides`."""
        each = [
            Regressors(data, [self.columns[index] for index in positions], overrides).times(
                self.b[positions], rows
            )
            for positions in self.equations.values()
        ]
        indexes = each[0][None] if len(each) == 1 else np.array(each)
        indexes[0] += self.model.offset(data, rows) if self.model and self.uses_offset else 0
        return indexes

    def index_errors(self, data: Dataset, rows: Rows, equation: str | None = None) -> Floats:
        """The standard error of an equation's index; the first, unless one is named."""
        positions = next(iter(self.equations.values())) if equation is None else self.equations[equation]
        variance = self.V[np.ix_(positions, positions)]
        regressors = Regressors(data, [self.columns[index] for index in positions])
        errors: Floats = np.sqrt(
            regressors.map_blocks(lambda x: np.einsum("ij,ij->j", variance @ x, x), rows)
        )
        return errors


class EstimateStack:
    """The active estimates, those held beneath them, and those stored by name."""

    def __init__(self) -> None:
        self.active: Estimates | None = None
        self.held: list[Estimates | None] = []
        self.stored: dict[str, Estimates] = {}

    @property
    def last(self) -> Estimates:
        if self.active is None:
            raise no_estimates()
        return self.active

    def named(self, name: str) -> Estimates:
        """Stored estimates; `.` is the active ones."""
        if name == ".":
            return self.last
        if name not in self.stored:
            raise StataError(111, f"estimation result {name} not found", name, near_match(name, self.stored))
        return self.stored[name]

    @contextmanager
    def holding(self) -> Iterator[None]:
        """Put back the active estimates after auxiliary fits."""
        self.held.append(self.active)
        try:
            yield
        finally:
            self.active = self.held.pop()
