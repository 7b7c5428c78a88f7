"""Arithmetic on locals without going through text, for the lines that loops repeat most.

When `s' and `i' hold numbers, local s = `s' + sqrt(`i') expands to text that differs from pass to pass only
in those numbers. A shortcut compiles the line once and reads the locals straight into its holes. It declines
whenever a local holds anything else, and the line then takes the usual path.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from interp.data.formats import general
from interp.errors import StataError
from interp.language.expression import HOLE, lift_numbers, parse_expression
from interp.language.patterns import lazy_pattern
from interp.language.template import Reference, split_template
from interp.runtime.evaluate import compile_text
from interp.runtime.macros import MACRO_WIDTH
from interp.runtime.scope import Compiled, Scope

if TYPE_CHECKING:
    from interp.runtime.plain_arithmetic import OfLocals
    from interp.runtime.session import Session

Shortcut = Callable[["Session"], bool]  # False if it declined

_ASSIGNMENT = lazy_pattern(r"(local|scalar) +([^\W\d]\w{0,30}) *=(.+)")
_STEP = lazy_pattern(r"local +([-+])\1([^\W\d]\w*)")
_GLUED = lazy_pattern(r"[\w.']`|'[\w.]")  # x`i' and `i'.5 are not numbers on their own
_USES_WORTH_WRITING = 200
_FIRST_STAND_IN = 7_391_046_820  # numbers that stand for locals while a line is compiled


class Formula:
    """An expression that has only plain locals in it."""

    def __init__(self, text: str) -> None:
        template = split_template(text)
        self._parts = (template,) if isinstance(template, str) else template
        references = [part for part in self._parts if isinstance(part, Reference)]
        names = [str(each.inside) for each in references]
        self._stand_ins = range(_FIRST_STAND_IN, _FIRST_STAND_IN + len(names))
        # A minus sign is part of the expression, not of the number, so each pattern of signs has a form.
        self._forms: dict[int, Compiled | None] = {}
        self._numbers: list[float] | None = None
        self._holes: list[tuple[str, int, int]] = []  # a local, its place in `_numbers`, its sign's bit
        self._plain: OfLocals | None = None
        self._uses = 0
        is_plain = all(not each.is_global for each in references) and all(map(str.isidentifier, names))
        if is_plain and not _GLUED.search(text) and (compiled := self._compile(0)):
            self._numbers = compiled[1]
            places = map(compiled[1].index, self._stand_ins)
            self._holes = [(name, next(places), 1 << index) for index, name in enumerate(names)]

    def value(self, session: Session) -> float | str | None:
        """None unless every local holds a number."""
        if self._plain and (value := self._plain(session.locals)) is not None:
            return value
        if self._numbers is None:
            return None
        self._uses += 1
        if self._uses == _USES_WORTH_WRITING:
            self._plain = self._as_plain(self._numbers)
        numbers, signs, locals_ = self._numbers.copy(), 0, session.locals
        try:
            for name, hole, bit in self._holes:
                text = locals_[name]
                numbers[hole] = number = float(text)
                if "_" in text or not -1e308 < number < 1e308:  # Python also reads 1_000, inf and nan
                    return None
                if number <= 0.0 and text.lstrip()[0] == "-":
                    numbers[hole], signs = -number, signs + bit
        except (LookupError, ValueError):
            return None
        try:
            run = self._forms[signs]
        except KeyError:
            compiled = self._compile(signs)
            run = self._forms[signs] = compiled and compiled[0]
        return run(Scope(session, 0, numbers)) if run else None

    def _text(self, signs: int) -> str:
        spelled = (f"{'-' * (signs >> index & 1)}{each}" for index, each in enumerate(self._stand_ins))
        return "".join(part if isinstance(part, str) else next(spelled) for part in self._parts)

    def _as_plain(self, numbers: list[float]) -> OfLocals | None:
        """Its operators bind less tightly than a minus sign, so one function serves for all signs."""
        from interp.runtime.plain_arithmetic import plain_function

        skeleton, names = lift_numbers(self._text(0))[0], {hole: name for name, hole, _ in self._holes}
        offsets = [offset for offset, character in enumerate(skeleton) if character == HOLE]
        holes = {offset: names.get(index, numbers[index]) for index, offset in enumerate(offsets)}
        return plain_function(parse_expression(skeleton), holes)

    def _compile(self, signs: int) -> tuple[Compiled, list[float]] | None:
        try:
            program, numbers = compile_text(self._text(signs), "coded")
        except StataError:
            return None
        # A stand-in that is not lifted out was in a string or the name of a coefficient.
        return (program.run, numbers) if all(numbers.count(each) == 1 for each in self._stand_ins) else None


@lru_cache(maxsize=8192)
def find_shortcut(code: str) -> Shortcut | None:
    """For `local name = ...`, `scalar name = ...` and `local ++name`."""
    if step := _STEP.fullmatch(code):
        return find_shortcut(f"local {step[2]} = `{step[2]}' {step[1]} 1")
    match = _ASSIGNMENT.fullmatch(code)
    if not match:
        return None
    is_local, name, formula = match[1] == "local", match[2], Formula(match[3])

    def assign(session: Session) -> bool:
        value = formula.value(session)
        if value is None:
            return False
        if is_local:
            session.locals[name] = general(value, MACRO_WIDTH) if type(value) is float else str(value)
        else:
            session.set_scalar(name, value)
        return True

    return assign
