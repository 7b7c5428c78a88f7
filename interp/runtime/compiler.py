"""Compiles expression trees to closures. Names are looked up on every run, so a closure depends only on text.

A number takes one of three forms. `coded` has Stata's missing codes, for comparing and storing; `number` has
NaN, for arithmetic; `flag` is boolean. Each node is computed in its natural form and converted as needed.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from interp.data.matrix import Matrix
from interp.data.missing import MISSING, as_stored, missing_code, to_codes, to_nan
from interp.errors import StataError, invalid_syntax, type_mismatch
from interp.language import expression as tree
from interp.language.expression import Node
from interp.runtime import lookups
from interp.runtime.functions import Function, find_function, map_distinct
from interp.runtime.operators import ARITHMETIC, COMPARISONS, Operation, compare, finite, subtract, truth
from interp.runtime.scope import Compiled, Scope, is_string, plain
from interp.runtime.stored import RESULT_CLASSES

_SYSTEM_VARIABLES: dict[str, Compiled] = {
    "_n": Scope.row_number,
    "_N": lambda scope: plain(scope.group_bounds()[1]),
    "_pi": lambda _: math.pi,
    "_rc": lambda scope: float(scope.session.rc),
    "_cons": lambda _: 1.0,
}
_LOOKUPS = (*RESULT_CLASSES, "scalar", "matrix")  # written like functions, but their argument is a name
_IN_PLACE = {"+": np.add, "-": np.subtract, "*": np.multiply}
_NUMERIC = (float, np.ndarray)
_FLOAT_SHORTCUTS: dict[str, Operation] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / b if b else math.nan,
}


class Compiler:
    def __init__(self, text: str = "") -> None:
        self._text = text  # to number its holes
        self.ordered_calls: list[str] = []

    def coded(self, node: Node) -> Compiled:
        match node:
            case tree.Number(value):
                return partial(_constant, as_stored(value))
            case tree.Hole(offset):
                index = self._hole_index(offset)
                return lambda scope: scope.numbers[index] if scope.numbers[index] < MISSING else MISSING
            case tree.Missing(letter):
                return partial(_constant, missing_code(letter))
            case tree.String(text):
                return partial(_constant, text)
            case tree.Name(name):
                return _SYSTEM_VARIABLES.get(name) or partial(lookups.read_name, name)
            case tree.Operated(text):
                return lambda scope: scope.read(lookups.operated_variable(text, scope))
            case tree.Coefficient(statistic, name):
                return partial(lookups.read_coefficient, statistic, name)
            case tree.Subscript():
                return self._subscript(node)
            case tree.Call(class_, (tree.Name(name) | tree.String(name),)) if class_ in RESULT_CLASSES:
                return partial(lookups.read_result, class_, name)
            case tree.Call("scalar", (tree.Name(name),)):
                return partial(lookups.read_scalar, name)
            case tree.Call("matrix", (inside,)):
                whole = self.matrix(inside)
                return lambda scope: lookups.only_cell(whole(scope))
            case tree.Call(class_, _) if class_ in _LOOKUPS:
                raise invalid_syntax(hint=f"{class_}() takes one name")
            case tree.Call() | tree.Literal() if _keeps_codes(node):
                return _unless_ordinary(self.call(node), _without_nan)
        if _is_logical(node):
            return _then(self.flag(node), plain)
        return _unless_ordinary(self.number(node), _as_codes)

    def storable(self, node: Node) -> Compiled:
        """`coded`, but what is computed keeps its NaN and infinities, which storing makes missing."""
        is_computed = isinstance(node, tree.Binary) and node.operator in ARITHMETIC
        return self._term(node, leads=True) if is_computed or _gives_number(node) else self.coded(node)

    def _term(self, node: Node, *, leads: bool = False) -> Compiled:
        """`number`, under nothing but + - and *. Those keep an infinity missing, so it need not be sought.

        The first term `leads`: it goes straight into the scope's `out`, and the others join it there.
        """
        match node:
            case tree.Binary(sign, left, right) if sign in _IN_PLACE:
                terms = self._term(left, leads=leads), self._term(right)
                return _arithmetic(sign, *terms, _spare_operand(node), leads=leads)
            case tree.Call(name, (inside,)) if leads and _is_elementary(node):
                return partial(_into_out, find_function(name), self.number(inside))
            case tree.Call() if _gives_number(node):
                return _then(self.call(node), plain)
        return self.number(node)

    def number(self, node: Node) -> Compiled:
        match node:
            case tree.Binary(sign, left, right) if sign in ARITHMETIC:
                return _arithmetic(sign, self.number(left), self.number(right), _spare_operand(node))
            case tree.Hole(offset):
                index = self._hole_index(offset)
                return lambda scope: value if (value := scope.numbers[index]) < MISSING else math.nan
            case tree.Unary("-", operand):
                return _then(self.number(operand), partial(subtract, 0.0))
            case tree.Unary("+", operand):
                return self.number(operand)
            case tree.Name(name) if name not in _SYSTEM_VARIABLES:
                return partial(lookups.read_number, name)
            case tree.Call() if gives_matrix(node):
                raise _matrix_not_allowed()
            case tree.Call() | tree.Literal() if not _keeps_codes(node):
                return _unless_ordinary(self.call(node), _without_infinity)
            case tree.Binary() | tree.Unary() | tree.Span():
                if not _is_logical(node):
                    raise _matrix_not_allowed()
                return self.coded(node)
        return _unless_ordinary(self.coded(node), _as_nan)

    def flag(self, node: Node) -> Compiled:
        match node:
            case tree.Binary(sign, left, right) if sign in COMPARISONS:
                test, first, second = COMPARISONS[sign], self.coded(left), self.coded(right)
                return lambda scope: compare(test, first(scope), second(scope))
            case tree.Binary("&" | "|" as sign, left, right):
                join, first, second = (
                    operator.and_ if sign == "&" else operator.or_,
                    self.flag(left),
                    self.flag(right),
                )
                return lambda scope: join(first(scope), second(scope))
            case tree.Unary("!", operand):
                return _then(self.flag(operand), partial(operator.xor, True))
            case tree.Call(name, _) if name not in _LOOKUPS and not gives_matrix(node):
                return _then(self.call(node), truth)
        return _then(self.coded(node), truth)

    def matrix(self, node: Node) -> Callable[[Scope], Matrix]:
        from interp.runtime.matrix_compiler import compile_matrix

        return compile_matrix(node, self)

    def _hole_index(self, offset: int) -> int:
        if not self._text:  # no numbers were lifted, so the script itself holds the character
            raise invalid_syntax(hint="the line holds a null character")
        return self._text.count(tree.HOLE, 0, offset)

    def _subscript(self, node: tree.Subscript) -> Compiled:
        target, indices = node
        if len(indices) == 2:
            return self.coded(tree.Call("el", (target, *indices)))
        if len(indices) > 2 or not isinstance(target, tree.Name | tree.Operated):
            raise invalid_syntax("[")
        find = partial(
            lookups.operated_variable if isinstance(target, tree.Operated) else lookups.variable_named,
            target[0],
        )
        match indices[0]:
            case tree.Binary("+" | "-" as sign, tree.Name("_n"), tree.Number() | tree.Hole() as step):
                shift = self.number(tree.Unary(sign, step))
                return lambda scope: scope.read_near(find(scope), shift(scope))
        subscript = self.number(indices[0])
        return lambda scope: scope.read_at(find(scope), _checked("n", subscript(scope)))

    def call(self, node: tree.Call | tree.Literal) -> Compiled:
        """The function's result as it comes: it may be flags, integers or a Matrix."""
        declared = find_function(node.function)
        nodes = node.arguments if isinstance(node, tree.Call) else (tree.String(node.text),)
        kinds = declared.kinds(node.function, len(nodes))
        if kinds == "t" and not isinstance(nodes[0], tree.String):
            raise invalid_syntax(node.function, f"{node.function}() takes a date as typed, not an expression")
        forms: dict[str, Callable[[Node], Compiled]] = {"n": self.number, "m": self.matrix}
        arguments = [forms.get(kind, self.coded)(each) for kind, each in zip(kinds, nodes, strict=True)]
        if declared.ordered:
            self.ordered_calls.append(node.function)
        if declared.scoped and not arguments:
            return declared.run
        if declared.single:
            return _with_shortcut(declared.single, partial(_apply, declared, kinds), arguments)
        return lambda scope: _apply(declared, kinds, scope, [argument(scope) for argument in arguments])


def _is_elementary(node: tree.Call) -> bool:
    declared = find_function(node.function) if _gives_number(node) else None
    return declared is not None and declared.signature == "n" and isinstance(declared.run, np.ufunc)


def _into_out(declared: Function, argument: Compiled, scope: Scope) -> Any:
    value = argument(scope)
    if isinstance(value, np.ndarray):
        return declared.run(value, out=scope.out)
    return plain(_apply(declared, "n", scope, [value]))


def _gives_number(node: Node) -> bool:
    return isinstance(node, tree.Call) and not gives_matrix(node) and not _keeps_codes(node)


def gives_matrix(node: tree.Call) -> bool:
    name = node.function
    return name in ("nullmat", "get") or (name not in _LOOKUPS and find_function(name).gives == "m")


def _apply(declared: Function, kinds: str, scope: Scope, values: list[Any]) -> Any:
    for kind, value in zip(kinds, values, strict=True):
        if type(value) is not float or kind == "s":
            _checked(kind, value)
    run = partial(declared.run, scope) if declared.scoped else declared.run
    return map_distinct(run, values, declared.name) if declared.each else run(*values)


def _with_shortcut(
    single: Callable[..., float], general: Callable[[Scope, list[Any]], Any], arguments: list[Compiled]
) -> Compiled:
    """For functions of one or two numbers, which loops call often."""
    first, second = arguments[0], arguments[1] if len(arguments) > 1 else None

    def call(scope: Scope) -> Any:
        x = first(scope)
        y = second(scope) if second else x
        if type(x) is type(y) is float:
            try:
                return single(x, y) if second else single(x)
            except (ValueError, ArithmeticError):
                pass
        return general(scope, [x, y] if second else [x])

    return call


def _constant(value: float | str, _: Scope) -> float | str:
    return value


def _then(compiled: Compiled, convert: Callable[[Any], Any]) -> Compiled:
    return lambda scope: convert(compiled(scope))


def _unless_ordinary(compiled: Compiled, convert: Callable[[Any], Any]) -> Compiled:
    """`_then` for a change of form, which leaves a single number alone unless it is missing."""
    low, high = -MISSING, MISSING

    def converted(scope: Scope) -> Any:
        value = compiled(scope)
        return value if type(value) is float and low < value < high else convert(value)

    return converted


def _spare_operand(node: tree.Binary) -> int | None:
    """Which operand of + - or * is sure to be a temporary, whose array can take the result."""
    if node.operator not in _IN_PLACE:
        return None
    operands = enumerate((node.left, node.right))
    return next((index for index, each in operands if isinstance(each, tree.Binary)), None)


def _arithmetic(
    sign: str, left: Compiled, right: Compiled, spare: int | None, *, leads: bool = False
) -> Compiled:
    general = ARITHMETIC[sign]
    shortcut, in_place = _FLOAT_SHORTCUTS.get(sign, general), _IN_PLACE.get(sign)

    def calculate(scope: Scope) -> Any:
        first = left(scope)
        second = right(scope)
        if type(first) is float and type(second) is float:
            return shortcut(first, second)
        if in_place and type(first) in _NUMERIC and type(second) in _NUMERIC:
            out = None if spare is None else (first, second)[spare]
            out = scope.out if leads and scope.out is not None else out
            return in_place(first, second, out=out if type(out) is np.ndarray else None)
        return general(first, second)

    return calculate


def _is_logical(node: Node) -> bool:
    return isinstance(node, tree.Binary | tree.Unary) and node.operator in (*COMPARISONS, "&", "|", "!")


def _keeps_codes(node: tree.Call | tree.Literal) -> bool:
    if isinstance(node, tree.Call) and gives_matrix(node):
        return False
    return node.function in _LOOKUPS or find_function(node.function).gives == "c"


def _checked(kind: str, value: Any) -> Any:
    if kind in "ncs" and is_string(value) != (kind == "s"):
        raise type_mismatch()
    return value


def _as_nan(value: Any) -> Any:
    if type(value) is float:
        return value if value < MISSING else math.nan
    return value if is_string(value) else to_nan(value)


def _as_codes(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        # A finite sum of squares rules out NaN and overflow in one pass.
        return value if math.isfinite(np.vdot(value, value)) else to_codes(value)
    return value if is_string(value) else to_codes(value)


def _without_infinity(value: Any) -> Any:
    return finite(plain(value))


def _without_nan(value: Any) -> Any:
    if isinstance(value := plain(value), np.ndarray):
        valid = np.isfinite(value)
        return value if valid.all() else np.where(valid, value, MISSING)
    return value if is_string(value) else as_stored(value)


def _matrix_not_allowed() -> StataError:
    return StataError(509, "matrix operators that return matrices not allowed in this context")
