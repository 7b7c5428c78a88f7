"""reshape"""

import re
from typing import NamedTuple

import numpy as np

from interp.commands.restructure.combining import blank, stacked, with_variables
from interp.data.dataset import MAX_VARIABLES, Dataset, check_room
from interp.data.formats import general
from interp.data.storage import smallest_type
from interp.data.strings import Strings
from interp.data.variable import Variable
from interp.data.varlist import expand_names
from interp.errors import StataError, invalid_option, no_observations
from interp.language.words import checked_name, split_words
from interp.output.table import Table
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.session import Session
from interp.stats.arrays import Ints
from interp.stats.grouping import distinct_rows, first_of_each, on_rows, run_flags

_SYNTAX = "[anything] [, I(string) J(string asis) String ATwl(string) favor(string)]"


class _Plan(NamedTuple):
    """What the two shapes are. It is kept in Stata's characteristics, for a later bare `reshape`."""

    stubs: list[str]
    i: list[str]
    j: str
    levels: list[str]  # the values of j, if the command listed them
    is_string: bool
    at_long: str  # stands for @ in long names

    def wide_name(self, stub: str, level: str) -> str:
        return stub.replace("@", level, 1) if "@" in stub else stub + level

    def long_name(self, stub: str) -> str:
        return stub.replace("@", self.at_long, 1)

    def record(self, data: Dataset) -> None:
        settings = {
            "ReS_Xij": " ".join(self.stubs),
            "ReS_i": " ".join(self.i),
            "ReS_j": self.j,
            "ReS_jv": " ".join(self.levels),
            "ReS_str": str(int(self.is_string)),
            "ReS_atwl": self.at_long,
            "ReS_ver": "v.2",
        }
        for name, text in settings.items():
            data.set_characteristic("_dta", name, text)


class _Attempt:
    """The last plan, which a failed command cannot leave in the data."""

    plan: _Plan | None = None


@command("reshape long", _SYNTAX)
def reshape_long(session: Session, args: Arguments) -> None:
    data, plan = session.data, _plan(session.data, args)
    if plan.j in data:
        raise StataError(110, f"variable {plan.j} already exists", plan.j, "the data are already long")
    levels = plan.levels or _levels_in_names(data, plan)
    _announce(session, plan, levels)
    data.sort(plan.i)
    if not run_flags([data[name].sort_key() for name in plan.i]).all():
        subject = f"variable {plan.i[0]} does" if len(plan.i) == 1 else f"variables {' '.join(plan.i)} do"
        hint = f"in wide data, i() names one row each; see duplicates list {' '.join(plan.i)}"
        raise StataError(9, f"{subject} not uniquely identify the observations", plan.i[0], hint)
    check_room(data.nobs * len(levels))
    gathered = {
        plan.wide_name(stub, levels[0]): _gathered(session, plan, stub, levels) for stub in plan.stubs
    }
    wide_names = {plan.wide_name(stub, level) for stub in plan.stubs for level in levels}
    repeated = {
        variable.name: variable.rearranged(lambda cells: cells.repeat(len(levels)))
        for variable in data
        if variable.name in plan.i or variable.name not in wide_names
    }
    variables = [*map(repeated.pop, plan.i), _j_variable(data, plan, levels)]
    long = repeated | gathered
    variables += [long.pop(name) for name in data.names if name in long]
    _finish(session, plan, levels, with_variables(data, [*variables, *long.values()], [*plan.i, plan.j]))


@command("reshape wide", _SYNTAX)
def reshape_wide(session: Session, args: Arguments) -> None:
    data, plan = session.data, _plan(session.data, args)
    j = _checked_j(data, plan)
    stubs = [[stub] if "@" in stub else expand_names(data, stub) for stub in plan.stubs]
    plan = plan._replace(j=j.name, stubs=list(dict.fromkeys(stub for each in stubs for stub in each)))
    varying = [data[plan.long_name(stub)] for stub in plan.stubs]
    session.state(_Attempt).plan = plan
    levels, level_codes = _levels_in_rows(j, plan)
    _announce(session, plan, levels)
    codes, examples = _units(data, plan)
    if len(levels) * len(varying) > MAX_VARIABLES:
        raise StataError(134, f"variable {j.name} takes on too many values", j.name)
    # Each cell of the wide table is given its row in the long one. The last level takes unlisted values of j.
    sources = np.full((len(levels) + 1, len(examples)), -1, np.int32)
    sources[level_codes, codes] = np.arange(data.nobs, dtype=np.int32)
    if np.count_nonzero(sources[:-1] >= 0) < np.count_nonzero(level_codes >= 0):
        hint = f"see duplicates list {' '.join(plan.i)} {j.name}"
        raise StataError(9, f"values of variable {j.name} not unique within {' '.join(plan.i)}", j.name, hint)
    if names := _inconstant(data, plan, codes, examples):
        message = "\n".join(f"variable {name} not constant within {' '.join(plan.i)}" for name in names)
        raise StataError(9, message, hint="list it among the stubs, or drop it")
    padded = [variable.padded(1) if variable.is_string else variable for variable in varying]
    spread = [
        (variable.take if variable.is_string else variable.pick)(rows.astype(np.intp)).but(
            name=plan.wide_name(stub, level), label=f"{level} {variable.name}"
        )
        for level, rows in zip(levels, sources, strict=False)
        for stub, variable in zip(plan.stubs, padded, strict=True)
    ]
    variables = [
        *(data[name].take(examples) for name in plan.i),
        *spread,
        *(each.take(examples) for each in _constants(data, plan)),
    ]
    result = with_variables(data, variables, plan.i)
    remembered = {"__JVarLab": j.label, "__JValLabName": j.value_label}
    for name, text in (remembered | {f"__XijVarLab{each.name}": each.label for each in varying}).items():
        result.set_characteristic("_dta", name, text)
    _finish(session, plan, levels, result)


@command("reshape error", "")
def reshape_error(session: Session, args: Arguments) -> None:
    """Lists the rows that the last reshape could not tell apart, or the variables that it found varying."""
    data, plan = session.data, session.state(_Attempt).plan
    if plan is None:
        raise StataError(111, "data have not been reshaped yet")
    keys = [*plan.i, plan.j] if plan.j in data else plan.i
    if len(first_of_each([data[name].sort_key() for name in keys])) < data.nobs:
        session.execute(f"duplicates list {' '.join(keys)}")
    elif plan.j in data and (names := _inconstant(data, plan, *_units(data, plan))):
        session.emit(f"These variables are not constant within {' '.join(plan.i)}: {' '.join(names)}")
    else:
        session.emit('there is no error with which "reshape error" can help.')


def _units(data: Dataset, plan: _Plan) -> tuple[Ints, Ints]:
    return distinct_rows([data[name].sort_key() for name in plan.i])


def _plan(data: Dataset, args: Arguments) -> _Plan:
    if args.main:
        if not args["i"]:
            raise StataError(198, "option i() required")
        given, _, flag = (args["j"] or "_j").partition(",")
        j, *levels = split_words(given) or ["_j"]
        is_string = args["string"] or bool(flag.strip())
        i = list(dict.fromkeys(expand_names(data, args["i"])))
        stubs = list(dict.fromkeys(split_words(args.main)))
        plan = _Plan(stubs, i, checked_name(j), _listed(levels, is_string), is_string, args["atwl"] or "")
    else:
        stubs_, i_, j, levels_, flag, at_long = (
            data.characteristic("_dta", f"ReS_{name}") for name in ("Xij", "i", "j", "jv", "str", "atwl")
        )
        if not (stubs_ and i_ and j):
            raise StataError(111, "data have not been reshaped yet", hint="give stub names, i() and j()")
        plan = _Plan(stubs_.split(), expand_names(data, i_), j, levels_.split(), flag == "1", at_long)
    if not data.nobs:
        raise no_observations()
    args.session.state(_Attempt).plan = plan
    return plan


def _listed(words: list[str], is_string: bool) -> list[str]:
    if is_string:
        return sorted(set(words))
    numbers: set[int] = set()
    for word in words:
        found = re.fullmatch(r"(\d{1,15})(?:[-/](\d{1,15}))?", word)
        if not found or not 0 <= int(found[2] or found[1]) - int(found[1]) < MAX_VARIABLES:
            raise invalid_option("j", "after the name it takes whole numbers, or ranges such as 80-82")
        numbers.update(range(int(found[1]), int(found[2] or found[1]) + 1))
    return [str(number) for number in sorted(numbers)]


def _levels_in_names(data: Dataset, plan: _Plan) -> list[str]:
    level = "(.+)" if plan.is_string else "([0-9]+)"
    patterns = [re.compile(plan.wide_name(re.escape(stub), level)) for stub in plan.stubs]
    names = [name for name in data.names if name not in plan.i]
    found = {match[1] for pattern in patterns for name in names if (match := pattern.fullmatch(name))}
    if not found:
        hint = f"no name is like {plan.wide_name(plan.stubs[0], '#')}; if the suffixes are words, add string"
        raise StataError(111, "no xij variables found", plan.stubs[0], hint)
    return sorted(found) if plan.is_string else [str(number) for number in sorted(set(map(int, found)))]


def _levels_in_rows(j: Variable, plan: _Plan) -> tuple[list[str], Ints]:
    """The values of j as suffixes, and each row's place among them: -1 if j() did not list its value."""
    codes, examples = distinct_rows([j.sort_key()])
    values = [j.at(row) for row in examples.tolist()]
    found = [value if isinstance(value, str) else general(value, 18) for value in values]
    if not plan.levels:
        return found, codes
    places = {level: place for place, level in enumerate(plan.levels)}
    return plan.levels, np.array([places.get(level, -1) for level in found])[codes]


def _checked_j(data: Dataset, plan: _Plan) -> Variable:
    j = data.find(plan.j)
    if j is None:
        raise StataError(111, f"variable {plan.j} not found", plan.j, "the data may be wide already")
    if j.is_string != plan.is_string:
        advice = "is string; specify string option" if j.is_string else "is numeric; omit string option"
        raise StataError(109, f"variable {j.name} {advice}", j.name)
    if j.has_missing:
        raise StataError(498, f"variable {j.name} contains missing values", j.name)
    return j


def _constants(data: Dataset, plan: _Plan) -> list[Variable]:
    """The variables of long data that the plan does not name."""
    named = {plan.j, *plan.i, *(data[plan.long_name(stub)].name for stub in plan.stubs)}
    return [variable for variable in data if variable.name not in named]


def _inconstant(data: Dataset, plan: _Plan, codes: Ints, examples: Ints) -> list[str]:
    keys = {
        each.name: each.strings.codes if each.is_string else each.array for each in _constants(data, plan)
    }
    return [name for name, key in keys.items() if (key != on_rows(key[examples], codes)).any()]


def _gathered(session: Session, plan: _Plan, stub: str, levels: list[str]) -> Variable:
    """A stub's wide variables, interleaved."""
    data, names = session.data, [plan.wide_name(stub, level) for level in levels]
    session.emit(*(f"(note: {name} not found)" for name in names if name not in data))
    present = [data[name] for name in names if name in data]
    like = present[-1] if present else Variable.of(stub, np.zeros(0))
    whole = stacked(
        [blank(like, 0), *(data[name] if name in data else blank(like, data.nobs) for name in names)]
    )
    name = plan.long_name(stub)
    whole = whole.rearranged(lambda cells: cells.reshape(len(levels), -1).T.ravel())
    return whole.but(name=name, label=data.characteristic("_dta", f"__XijVarLab{name}"))


def _j_variable(data: Dataset, plan: _Plan, levels: list[str]) -> Variable:
    if plan.is_string:
        j = Variable.of(plan.j, Strings.of(levels))
    else:
        numbers = np.array(levels, float)
        j = Variable.of(plan.j, numbers, smallest_type(numbers)).but(format="%10.0g")
    if data.characteristic("_dta", "ReS_j") == plan.j:
        value_label = "" if plan.is_string else data.characteristic("_dta", "__JValLabName")
        j = j.but(label=data.characteristic("_dta", "__JVarLab"), value_label=value_label)
    return j.rearranged(lambda cells: np.tile(cells, data.nobs))


def _announce(session: Session, plan: _Plan, levels: list[str]) -> None:
    if not plan.levels:
        session.emit(f"(note: j = {' '.join(levels)})")


def _finish(session: Session, plan: _Plan, levels: list[str], result: Dataset) -> None:
    old, to_long = session.data, plan.j in result
    table = Table("{<30}{9}   ->   {<}")
    table.heading("Data", *(("wide", "long") if to_long else ("long", "wide")))
    table.draw("-" * 77)
    counts = "{<30}{9%9.0f}   ->{8%8.0f}"
    table.row("Number of obs.", old.nobs, result.nobs, layout=counts)
    table.row("Number of variables", len(old.names), len(result.names), layout=counts)
    title = f"j variable ({len(levels)} values)"
    layout = f"{{<}}{{{max(39 - len(title), 0)}}}   ->   {{<}}"
    table.row(title, *(("", plan.j) if to_long else (plan.j, "(dropped)")), layout=layout)
    table.row("xij variables:", layout="{<}")
    for stub in plan.stubs:
        names = [plan.wide_name(stub, level) for level in levels]
        wide = " ".join(names if len(names) <= 3 else [*names[:2], "...", names[-1]])
        before, after = (wide, plan.long_name(stub)) if to_long else (plan.long_name(stub), wide)
        # The arrow and the new name keep their columns for as long as there is room.
        gaps = max(42 - max(len(before), 39), 0), max(45 - max(len(before), 42), 0)
        table.row(before, after, layout=f"{{39}}{' ' * gaps[0]}->{' ' * gaps[1]}{{<}}")
    table.draw("-" * 77)
    plan.record(result)
    session.data = result
    session.emit("", table)
