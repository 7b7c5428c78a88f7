"""Writes one Python function for a formula of locals, numbers, + - * /, comparisons and exact functions.

The function knows only ordinary numbers. At a missing value, an overflow or a fault it gives None, and the
compiled expression decides. Its source holds only our own names and operators; the rest reaches it as data.
"""

from collections.abc import Callable, Mapping
from typing import Any

from interp.data.missing import MISSING
from interp.language import expression as tree
from interp.runtime.functions import DECLARED
from interp.runtime.operators import COMPARISONS

OfLocals = Callable[[Mapping[str, str]], float | None]


class _NotPlain(Exception):
    pass


class _Writer:
    def __init__(self, holes: Mapping[int, str | float]) -> None:
        self._holes = holes
        self.constants: dict[str, Any] = {}
        self.lines: list[str] = []

    def value(self, node: tree.Node) -> str:
        """The name of the node's value."""
        match node:
            case tree.Hole(offset) if isinstance(name := self._holes[offset], str):
                self.lines.append(f"if '_' in (text := held[{self._constant(name)}]): return None")
                return self._let("float(text)")
            case tree.Hole(offset) if float(self._holes[offset]) < MISSING:
                return self._constant(self._holes[offset])
            case tree.Unary("-", operand):
                return self._let(f"0.0 - {self.value(operand)}")
            case tree.Binary("+" | "-" | "*" | "/" as sign, left, right):
                return self._let(f"{self.value(left)} {sign} {self.value(right)}")
            case tree.Binary(sign, left, right) if sign in COMPARISONS:
                return self._let(f"1.0 if {self.value(left)} {sign} {self.value(right)} else 0.0")
            case tree.Call(name, arguments) if name in DECLARED and (single := DECLARED[name].single):
                return self._let(f"{self._constant(single)}({', '.join(map(self.value, arguments))})")
        raise _NotPlain

    def _let(self, source: str) -> str:
        name = f"v{len(self.lines)}"
        self.lines.append(f"if not {-MISSING} < ({name} := {source}) < {MISSING}: return None")
        return name

    def _constant(self, value: Any) -> str:
        name = f"k{len(self.constants)}"
        self.constants[name] = value
        return name


def plain_function(node: tree.Node, holes: Mapping[int, str | float]) -> OfLocals | None:
    """`holes` has the name of a local, or a number, for the offset of each hole. None for other formulas."""
    writer = _Writer(holes)
    try:
        writer.lines.append(f"return {writer.value(node)}")
    except _NotPlain:
        return None
    body = "".join(f"\n  {line}" for line in writer.lines)
    source = f"def run(held):\n try:{body}\n except (LookupError, ValueError, ArithmeticError): return None"
    exec(source, writer.constants)
    function: OfLocals = writer.constants["run"]
    return function
