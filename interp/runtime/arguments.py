"""What a command receives."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from interp.data.variable import Variable
from interp.data.varlist import Term
from interp.errors import StataError
from interp.estimation.sample import Sample
from interp.language.reader import Statement
from interp.language.shape import Clauses, Option, Weight
from interp.runtime.evaluate import evaluate_numbers, rows_satisfying
from interp.runtime.groups import ByGroups
from interp.stats.arrays import Rows

if TYPE_CHECKING:
    from interp.runtime.session import Session


class Arguments:
    """One use of a command. Everything below `by` is filled in by the binder, from the declared syntax."""

    within: slice | None = None  # the by-group of a repeated command
    inner = ""  # the command after a prefix's colon
    clauses = Clauses()  # as typed
    main = ""  # the text of `anything`
    names: Sequence[str] = ()  # a varlist (each term's first variable), newvarlist or namelist
    types: Sequence[str | None] = ()  # those given in a newvarlist
    terms: Sequence[Term] = ()
    expression = ""  # after =
    using = ""  # without quotes
    weight: Weight | None = None
    options: Mapping[str, Any] = {}
    other_options: Sequence[Option] = ()  # those taken by *

    def __init__(
        self,
        session: Session,
        command: str,
        text: str,
        body: tuple[Statement, ...] | None = None,
        by: ByGroups | None = None,
    ) -> None:
        self.session = session
        self.command = command  # its full name
        self.text = text  # all that follows the name
        self.body = body
        self.by = by

    def __getitem__(self, option: str) -> Any:
        """An option by its full lowercase name: True or False for a flag, else its value, default or None."""
        return self.options[option]

    def one_of(self, *options: str) -> str | None:
        """Which of some options that exclude one another was given."""
        values = self.options
        given = [name for name in options if values[name] is not False and values[name] not in (None, "")]
        if len(given) > 1:
            raise StataError(198, f"options {given[0]} and {given[1]} may not be combined", given[1])
        return given[0] if given else None

    @property
    def variables(self) -> list[Variable]:
        """The varlist, with time-series operators applied."""
        return [term[0].variable(self.session.data) for term in self.terms]

    @cached_property
    def range(self) -> slice:
        """The rows that `in` and the by-group allow."""
        if self.clauses.range is None:
            return self.within or self.session.data.rows
        if self.by is not None:
            raise StataError(190, "'in' may not be combined with by", "in")
        return parse_row_range(self.clauses.range, self.session.data.nobs)

    @cached_property
    def rows(self) -> Rows:
        """The rows that `if`, `in` and the by-group select."""
        if self.clauses.condition is None:
            return self.range
        return rows_satisfying(self.session, self.clauses.condition, self.range, self.by)

    def sample(self, complete_in: Iterable[Variable] = ()) -> Sample:
        """`rows` with their weights, less those with no weight or a missing value in `complete_in`."""
        sample = Sample(self.rows).complete(complete_in)
        if self.weight is None:
            return sample
        weights = evaluate_numbers(self.session, self.weight.expression, sample.rows, self.by)
        return Sample.weighted(sample.rows, weights, self.weight.kind)


def parse_row_range(text: str, nobs: int) -> slice:
    bounds = []
    for word in map(str.strip, text.split("/", 1)):
        named = {"f": 1, "F": 1, "l": nobs, "L": nobs}.get(word)
        if named is None and not word.removeprefix("-").isdecimal():
            raise StataError(198, f"'{word}' invalid observation number", word)
        number = int(word) if named is None else named
        bounds.append(nobs + number + 1 if number < 0 else number)
    if not 1 <= bounds[0] <= bounds[-1] <= nobs:
        raise StataError(198, "Obs. nos. out of range", text, f"there are {nobs:,} observations")
    return slice(bounds[0] - 1, bounds[-1])
