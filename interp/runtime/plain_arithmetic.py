"""Writes one Python function for a formula of locals, numbers, + - * /, comparisons and exact functions.

The function knows only ordinary numbers. At a missing value, an overflow or a fault it gives None, and the
compiled expression decides.
"""

from collections.abc import Callable, Mapping

from interp.data.missing import MISSING
from interp.language import expression as tree
from interp.runtime.functions import DECLARED
from interp.runtime.operators import COMPARISONS
from interp.runtime.source import Source

OfLocals = Callable[[Mapping[str, str]], float | None]


class _NotPlain(Exception):
    pass


class _Writer(Source):
    def __init__(self, holes: Mapping[int, str | float]) -> None:
        super().__init__()
        self._holes = holes

    def value(self, node: tree.Node) -> str:
        """The name of the node's value."""
        match node:
            case tree.Hole(offset) if isinstance(name := self._holes[offset], str):
                self.lines.append(f"if '_' in (text := held[{self.constant(name)}]): return None")
                return self._ordinary("float(text)")
            case tree.Hole(offset) if float(self._holes[offset]) < MISSING:
                return self.constant(self._holes[offset])
            case tree.Unary("-", operand):
                return self._ordinary(f"0.0 - {self.value(operand)}")
            case tree.Binary("+" | "-" | "*" | "/" as sign, left, right):
                return self._ordinary(f"{self.value(left)} {sign} {self.value(right)}")
            case tree.Binary(sign, left, right) if sign in COMPARISONS:
                return self._ordinary(f"1.0 if {self.value(left)} {sign} {self.value(right)} else 0.0")
            case tree.Call(name, arguments) if name in DECLARED and (single := DECLARED[name].single):
                return self._ordinary(f"{self.constant(single)}({', '.join(map(self.value, arguments))})")
        raise _NotPlain

    def _ordinary(self, expression: str) -> str:
        name = self.let(expression)
        self.lines.append(f"if not {-MISSING} < {name} < {MISSING}: return None")
        return name


def plain_function(node: tree.Node, holes: Mapping[int, str | float]) -> OfLocals | None:
    """`holes` has the name of a local, or a number, for the offset of each hole. None for other formulas."""
    writer = _Writer(holes)
    try:
        writer.lines.append(f"return {writer.value(node)}")
    except _NotPlain:
        return None
    return writer.function("held", "try:", "except (LookupError, ValueError, ArithmeticError): return None")
