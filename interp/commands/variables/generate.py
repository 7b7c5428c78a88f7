"""generate, replace and clonevar"""

import re

import numpy as np

from interp.commands.new_variable import add_generated, plural, report_missing, spread
from interp.commands.variables.naming import attach_label, copy_characteristics, new_name
from interp.commands.variables.order import move_beside
from interp.data.storage import NUMERIC_TYPES
from interp.data.variable import Column, Variable
from interp.errors import StataError
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.evaluate import both_draw, evaluate_long_variable, evaluate_storable, evaluate_where
from interp.runtime.session import Session
from interp.stats.arrays import Rows, count_rows

# The names before a subscript or after an operator's dot; a cheap sieve that spares most commands a parse.
_READ_ELSEWHERE = re.compile(r"([^\W\d]\w*)\s*\[|(?<=[\w)]\.)\(?([^\W\d]\w*)")


@command("generate", "anything =exp [if] [in] [, Before(varname) After(varname)]", by="groups")
def generate(session: Session, args: Arguments) -> None:
    data, side = session.data, args.one_of("before", "after")
    name, type_, label = new_name(data, args.main)
    usual_type = type_ or session.settings.type
    text, condition = args.expression, args.clauses.condition
    if name in _read_elsewhere(args):
        blank = Variable.blank(name, usual_type if usual_type in NUMERIC_TYPES else "strL", data.nobs)
        session.data = data.copy()
        session.data.add(blank)
        values, rows = _in_row_order(args, blank, promote=False)
        session.data = data
        add_generated(session, name, type_, values, rows)
    elif both_draw(text, condition):
        add_generated(session, name, type_, *evaluate_where(session, text, condition, args.range, args.by))
    elif (
        variable := evaluate_long_variable(session, name, usual_type, text, args.rows, args.by)
    ) is not None:
        data.add(variable)
        report_missing(session, variable)
    else:
        add_generated(session, name, type_, evaluate_storable(session, text, args.rows, args.by), args.rows)
    if label:
        attach_label(data, [name], label)
    if side:
        move_beside(data, [name], side, args[side])


@command("replace", "varname =exp [if] [in] [, NOPromote]", by="groups")
def replace(session: Session, args: Arguments) -> None:
    old, promote = args.variables[0], not args["nopromote"]
    if count_rows(args.range) > 1 and any(map(old.name.startswith, _read_elsewhere(args))):
        values, rows = _in_row_order(args, old, promote=promote)
    else:
        values, rows = evaluate_where(session, args.expression, args.clauses.condition, args.range, args.by)
    new = old.put(rows, values, promote=promote)
    changed = old.differences(new, rows)
    if changed.any():
        session.data.update(new)
    if session.quiet:
        return
    if new.type != old.type:
        session.emit(f"variable {old.name} was {old.type} now {new.type}")
    blanked = 0 if new.is_string else np.count_nonzero(changed & new.missing(rows))
    to_missing = f", {blanked:,} to missing" if blanked else ""
    session.emit(f"({plural(np.count_nonzero(changed), 'real change')} made{to_missing})")


def _read_elsewhere(args: Arguments) -> list[str]:
    text = f"{args.expression} {args.clauses.condition or ''}"
    found = _READ_ELSEWHERE.findall(text) if "[" in text or "." in text else []
    return [subscripted or operated for subscripted, operated in found]


def _in_row_order(args: Arguments, target: Variable, *, promote: bool) -> tuple[Column, Rows]:
    from interp.commands.variables.row_order import values_in_row_order

    return values_in_row_order(args, target, promote=promote)


@command("clonevar", "newvarname =exp [if] [in]")
def clonevar(session: Session, args: Arguments) -> None:
    data = session.data
    if not args.expression.isidentifier():
        raise StataError(
            198, "clonevar copies one variable", args.expression, "use generate for an expression"
        )
    old = data[args.expression]
    new = old.with_values(spread(old.values(args.rows), args.rows, data.nobs)).but(name=args.names[0])
    data.add(new)
    copy_characteristics(data, old.name, new.name)
    report_missing(session, new)
