"""Writes and runs one Python loop for an expression in which each row sees the changes above it.

Whatever does not depend on those changes is computed beforehand, a column at a time. The source holds only
names and operators of our own choosing; every value from the do-file reaches it as data.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from interp.commands.variables.self_reference import (
    Lag,
    Lookup,
    Node,
    descendants,
    has_fixed_rows,
    is_ordered,
    source_rows,
    with_children,
)
from interp.data.missing import MISSING
from interp.data.storage import INTEGER_TYPES, NUMERIC_TYPES
from interp.data.strings import Strings
from interp.data.variable import Column, Variable
from interp.language import expression as tree
from interp.runtime.compiler import Compiler
from interp.runtime.operators import ARITHMETIC, COMPARISONS
from interp.runtime.scope import Compiled, Scope, is_string, plain
from interp.runtime.source import Source
from interp.stats.arrays import row_numbers

# The usual functions of such expressions, by name and number of arguments, for single numbers with codes.
_SHORTCUTS = {
    ("missing", 1): f"{{0}} >= {MISSING}",
    ("mi", 1): f"{{0}} >= {MISSING}",
    ("cond", 3): "{1} if {0} else {2}",
    ("min", 2): f"min({{0}}, {{1}}, {MISSING})",
    ("max", 2): f"max({{0}}, {{1}}) if {{0}} < {MISSING} > {{1}} else min({{0}}, {{1}}, {MISSING})",
}


class _Slot(NamedTuple):
    """A value that the loop hands to a compiled node."""

    place: int


class _SlotCompiler(Compiler):
    def coded(self, node: Node) -> Compiled:
        if isinstance(node, _Slot):
            return lambda scope: scope.numbers[node.place]
        return super().coded(node)


class RowLoop(Source):
    """`scope` has the rows to visit. With `draws_in_loop`, sum() and random draws wait for their rows too."""

    def __init__(self, target: Variable, scope: Scope, *, draws_in_loop: bool) -> None:
        assert not isinstance(scope.rows, int)
        super().__init__()
        self._target, self._scope, self._rows, self._draws_in_loop = target, scope, scope.rows, draws_in_loop
        self._columns: dict[str, Iterable[Any]] = {"row": row_numbers(scope.rows).data}

    def run(self, expression: Node, condition: Node | None, *, promote: bool) -> Column:
        """The target's values at the scope's rows, once each has had its turn."""
        if condition is not None:
            self.lines.append(f"if not {self._coded(condition)}: continue")
        self._store(self._coded(expression), promote)
        # The extra last cell is what row -1 reads.
        column: Any = self._target.padded(1).values()
        cells = column.tolist() if self._target.is_string else column.data
        loop = self.function("nan, y, rows", f"for {', '.join(self._columns)}, in rows:")
        loop(math.nan, cells, zip(*self._columns.values(), strict=True))
        result: Column = (Strings.of(cells) if self._target.is_string else column)[self._rows]
        return result

    def _store(self, value: str, promote: bool) -> None:
        """Later rows must see the value as its storage type leaves it."""
        type_ = self._target.type
        if type_ == "float" or (type_ in ("byte", "int") and promote):
            cell, limit = self.constant(np.zeros(1, np.float32).data), NUMERIC_TYPES["float"].missing
            rounds = f"{-limit} < {value} < {limit}" + (f" and {value} % 1" if type_ != "float" else "")
            other = f"{value} if {value} >= {MISSING} else {MISSING}" if type_ == "float" else value
            self.lines += [
                f"if {rounds}: {cell}[0] = {value}; y[row] = {cell}[0]",
                f"else: y[row] = {other}",
            ]
        elif type_ in INTEGER_TYPES and not promote:
            spec = NUMERIC_TYPES[type_]
            fits = f"{spec.lowest - 1} < {value} < {spec.missing}"
            self.lines.append(f"y[row] = int({value}) if {fits} else max({value}, {MISSING})")
        else:
            self.lines.append(f"y[row] = {value}")

    def _coded(self, node: Node) -> str:
        """The name of the node's value, with missing codes."""
        if not self._is_live(node):
            return self._known(Compiler().coded(node)(self._scope))
        match node:
            case Lag() | Lookup() if has_fixed_rows(node):
                return self.let(f"y[{self._known(source_rows(node, self._scope))}]")
            case Lookup(subscript):
                return self.let(f"y[{self.constant(self._locate)}(row, {self._coded(subscript)})]")
            case tree.Binary(sign, left, right) if sign in COMPARISONS:
                return self.let(f"{self._coded(left)} {sign} {self._coded(right)}")
            case tree.Binary("&" | "|" as sign, left, right):
                return self.let(f"({self._coded(left)} != 0) {sign} ({self._coded(right)} != 0)")
            case tree.Unary("!", operand):
                return self.let(f"not {self._coded(operand)}")
            case tree.Binary(sign) if sign in ARITHMETIC and not self._has_strings(node):
                value = self._number(node)
                return self.let(f"{value} if {-MISSING} < {value} < {MISSING} else {MISSING}")
            case tree.Call(name, arguments) if (name, len(arguments)) in _SHORTCUTS and not self._has_strings(
                node
            ):
                return self.let(_SHORTCUTS[name, len(arguments)].format(*map(self._coded, arguments)))
        return self._compiled(node)

    def _number(self, node: Node) -> str:
        """The name of the node's value, with NaN for missing."""
        if not self._is_live(node):
            return self._known(Compiler().number(node)(self._scope))
        match node:
            case tree.Binary("+" | "-" | "*" as sign, left, right):
                return self.let(f"{self._number(left)} {sign} {self._number(right)}")
            case tree.Binary(sign, left, right) if sign in ARITHMETIC:
                operands = f"float({self._number(left)}), float({self._number(right)})"
                return self.let(f"{self.constant(ARITHMETIC[sign])}({operands})")
        value = self._coded(node)
        return self.let(f"{value} if {value} < {MISSING} else nan")

    def _compiled(self, node: Node) -> str:
        """Any other node is left to the ordinary evaluator, one row at a time."""
        handed: list[str] = []

        def slot(child: Node) -> Node:
            if not self._is_live(child) and not any(map(is_ordered, descendants(child))):
                return child
            handed.append(self._coded(child))
            return _Slot(len(handed) - 1)

        compiled, scope = _SlotCompiler().coded(with_children(node, slot)), self._scope.at(0)

        def run(row: int, *values: Any) -> Any:
            scope.rows, scope.numbers = (
                row,
                list(map(plain, values)),
            )
            return compiled(scope)

        return self.let(f"{self.constant(run)}(row, {', '.join(handed)})")

    def _is_live(self, node: Node) -> bool:
        return any(
            isinstance(each, Lag | Lookup) or (self._draws_in_loop and is_ordered(each))
            for each in descendants(node)
        )

    def _has_strings(self, node: Node) -> bool:
        """Whether any operand is a string, judged by evaluating it on no rows."""

        def unmarked(each: Node) -> Node:
            return (
                tree.Name(self._target.name)
                if isinstance(each, Lag | Lookup)
                else with_children(each, unmarked)
            )

        nowhere = self._scope.at(slice(0, 0))
        return any(is_string(Compiler().coded(unmarked(each))(nowhere)) for each in tree.children_of(node))

    def _locate(self, row: int, subscript: float) -> int:
        start, size = self._scope.at(row).group_bounds()
        return int(start + subscript - 1) if 1 <= subscript < size + 1 else -1

    def _known(self, value: Any) -> str:
        if not isinstance(value, np.ndarray | Strings):
            return self.constant(value)
        name = f"c{len(self._columns)}"
        self._columns[name] = (
            value.tolist() if isinstance(value, Strings) else np.ascontiguousarray(value).data
        )
        return name
