"""The list of expressions before a prefix's colon, and running the command that gives them values."""

import re
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from interp.data.dataset import Dataset
from interp.data.missing import to_nan
from interp.data.variable import Variable
from interp.errors import StataError, Unsupported
from interp.estimation.columns import Column, Factor
from interp.estimation.estimates import Estimates
from interp.language.shape import parse_pieces, split_at, split_bound
from interp.language.words import checked_name, is_variable_name, unquote
from interp.output.table import Table
from interp.runtime.arguments import Arguments
from interp.runtime.evaluate import evaluate_number
from interp.runtime.session import Session
from interp.stats.arrays import Floats

_WHOLE_VECTOR = re.compile(r"(_b|_se)(\[\])?")
_EQUALS = re.compile(r"\s*(?<![=!~<>])=(?!=)\s*")


class Statistic(NamedTuple):
    expression: str
    variable: str  # its name in a dataset of replicates
    column: Column  # its name in a table
    is_listed: bool  # typed out, rather than an element of _b or _se


@dataclass(frozen=True, eq=False)
class Trial:
    """A command, and what is collected each time it runs."""

    command: str
    statistics: tuple[Statistic, ...]
    columns: tuple[Column, ...] | None = None  # that a replicate's fit must have, to be comparable
    reject: str | None = None
    noisily: bool = False

    def values(self, session: Session) -> Floats:
        return np.array([to_nan(evaluate_number(session, each.expression)) for each in self.statistics])

    def run(self, session: Session, data: Dataset) -> Floats:
        """The statistics on `data`; all NaN if the command fails or its result is rejected."""
        home, session.data, session.r = session.data, data, {}
        try:
            with session.quietly(session.quiet or not self.noisily):
                session.execute(self.command)
            is_comparable = self.columns is None or session.estimates.last.columns == self.columns
            if is_comparable and not (self.reject and evaluate_number(session, self.reject)):
                return self.values(session)
        except StataError as error:
            if isinstance(error, Unsupported) or error.code == 1:
                raise
            if self.noisily:
                session.emit(error.message, "an error occurred; posting missing values")
        finally:
            session.data = home  # so that the next replicate's data do not join these in memory
        return np.full(len(self.statistics), np.nan)


class FirstRun(NamedTuple):
    trial: Trial
    values: Floats
    fit: Estimates | None  # if the command left new estimates
    name: str  # of the command

    @property
    def is_coefficients(self) -> bool:
        """Whether the statistics are e(b) and nothing else."""
        columns = tuple(each.column for each in self.trial.statistics)
        return self.fit is not None and columns == self.fit.columns


def run_first(session: Session, args: Arguments, stem: str, line: str) -> FirstRun:
    """Run the command once, which shows what its statistics are. Unnamed ones become _stem_1 ..."""
    noisily, before = args["noisily"], session.estimates.active
    name = command_name(session, args.inner)
    try:
        with session.quietly(session.quiet or not noisily):
            session.execute(line)
    except StataError as error:
        error.message += f"\nan error occurred when {args.command} executed {name}"
        raise
    fit = None if session.estimates.active is before else session.estimates.active
    trial = Trial(line, _statistics(args.main, fit, stem), None, args.options.get("reject"), noisily)
    if trial.reject and evaluate_number(session, trial.reject):
        raise StataError(9, f"{args.command} rejected results from {name} while using the entire dataset")
    return FirstRun(trial, trial.values(session), fit, name)


def command_name(session: Session, line: str) -> str:
    """The full name of the command, past any `quietly` or `noisily`."""
    command, rest = session.resolve(line)
    rest = rest.removeprefix(":").lstrip()
    return command_name(session, rest) if rest and command.name in ("quietly", "noisily") else command.name


def _statistics(text: str, fit: Estimates | None, stem: str) -> tuple[Statistic, ...]:
    if not text and (fit is None or not fit.columns):
        raise StataError(198, "expression list required", hint="name the results to collect: mean=r(mean)")
    items = split_bound(_EQUALS.sub("=", text) or "_b")
    vectors = [match[1] for item in items if (match := _WHOLE_VECTOR.fullmatch(item))]
    if vectors and (fit is None or not fit.columns):
        raise StataError(301, f"{vectors[0]} needs a command that leaves estimates", vectors[0])
    unnamed = (f"_{stem}_{number}" for number in count(1))
    statistics = []
    for vector in vectors:
        assert fit is not None
        for column in fit.columns:
            equation, name = column.equation.strip("/"), column.name.removeprefix("_")
            variable = f"{equation}{vector}_{name}"
            shown = f"{equation}_{vector[1:]}".lstrip("_") if len(vectors) > 1 else column.equation
            statistics.append(
                Statistic(
                    f"{vector}[{column.full_name}]",
                    variable if is_variable_name(variable) else next(unnamed),
                    column._replace(equation=shown),
                    is_listed=False,
                )
            )
    equation = f"_eq{len({each.column.equation for each in statistics}) + 1}" if vectors else ""
    for item in (item for item in items if not _WHOLE_VECTOR.fullmatch(item)):
        *named, expression = split_at(_unwrapped(unquote(item)), "EQUALS", 1)
        name = checked_name(named[0]) if named else next(unnamed)
        variable = f"{equation}_{name}" if equation else name
        statistics.append(
            Statistic(_unwrapped(expression), variable, Column((Factor(name),), equation), True)
        )
    if len({each.variable for each in statistics}) < len(statistics):
        raise StataError(110, "a name is repeated in the expression list")
    return tuple(statistics)


def _unwrapped(text: str) -> str:
    """Without parentheses around the whole."""
    return text[1:-1].strip() if [piece.kind for piece in parse_pieces(text)] == ["PARENS"] else text


def as_kept(values: Floats, args: Arguments) -> Floats:
    """Stata holds replicates as floats, unless they are saved as doubles."""
    return values if args["double"] else values.astype(np.float32).astype(float)


def legend(command: str, entries: list[tuple[str, str]]) -> Table:
    table = Table("{13}:  {}")
    for entry in [("command", command), *entries]:
        table.row(*entry)
    return table


def listed(statistics: tuple[Statistic, ...]) -> list[tuple[str, str]]:
    return [
        (f"[{each.column.equation}]{each.column.name}".removeprefix("[]"), each.expression)
        for each in statistics
        if each.is_listed
    ]


def replicate_data(args: Arguments, first: FirstRun, values: Floats) -> Dataset:
    type_ = "double" if args["double"] else "float"
    data = Dataset(
        Variable.of(each.variable, column, type_, each.expression[:80])
        for each, column in zip(first.trial.statistics, values.T.copy(), strict=True)
    )
    data.label = f"{args.command}: {first.name}"
    return data
