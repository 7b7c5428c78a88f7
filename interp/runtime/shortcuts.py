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
from interp.language.patterns import lazy_pattern
from interp.language.template import Reference, split_template
from interp.runtime.evaluate import compile_text
from interp.runtime.macros import MACRO_WIDTH
from interp.runtime.scope import Compiled, Scope

if TYPE_CHECKING:
    from interp.runtime.session import Session

Shortcut = Callable[["Session"], bool]  # False if it declined

_ASSIGNMENT = lazy_pattern(r"(local|scalar) +([^\W\d]\w{0,30}) *=(.+)")
_STEP = lazy_pattern(r"local +([-+])\1([^\W\d]\w*)")
_GLUED = lazy_pattern(r"[\w.']`|'[\w.]")  # x`i' and `i'.5 are not numbers on their own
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
        self._holes: list[tuple[str, int]] = []  # where in `_numbers` each local goes
        is_plain = all(not each.is_global for each in references) and all(map(str.isidentifier, names))
        if is_plain and not _GLUED.search(text) and (compiled := self._compile(0)):
            self._numbers = compiled[1]
            self._holes = list(zip(names, map(compiled[1].index, self._stand_ins), strict=True))

    def value(self, session: Session) -> float | str | None:
        """None unless every local holds a number."""
        if self._numbers is None:
            return None
        numbers, signs, locals_ = self._numbers.copy(), 0, session.locals
        try:
            for name, hole in self._holes:
                text = locals_[name]
                if not text[-1].isdigit() or "_" in text:  # Python also reads inf, nan and 1_000
                    return None
                numbers[hole] = number = float(text)
                signs += signs
                if number <= 0.0 and text.lstrip()[0] == "-":
                    numbers[hole], signs = -number, signs + 1
        except (LookupError, ValueError):
            return None
        if signs not in self._forms:
            compiled = self._compile(signs)
            self._forms[signs] = compiled and compiled[0]
        run = self._forms[signs]
        return run(Scope(session, 0, numbers)) if run else None

    def _compile(self, signs: int) -> tuple[Compiled, list[float]] | None:
        stand_ins = self._stand_ins
        spelled = (f"{'-' * (signs >> (stand_ins[-1] - each) & 1)}{each}" for each in stand_ins)
        text = "".join(part if isinstance(part, str) else next(spelled) for part in self._parts)
        try:
            program, numbers = compile_text(text, "coded")
        except StataError:
            return None
        # A stand-in that is not lifted out was in a string or the name of a coefficient.
        return (program.run, numbers) if all(numbers.count(each) == 1 for each in stand_ins) else None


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
            session.locals[name] = value if isinstance(value, str) else general(value, MACRO_WIDTH)
        else:
            session.set_scalar(name, value)
        return True

    return assign
