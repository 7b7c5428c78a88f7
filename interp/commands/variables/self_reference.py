"""Finds where an expression reads other rows of the variable that is being changed."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from interp.data.timeseries import lagged_rows
from interp.data.variable import Variable
from interp.data.varlist import expand_terms
from interp.errors import not_implemented
from interp.language import expression as tree
from interp.runtime.compiler import Compiler
from interp.runtime.functions import find_function
from interp.runtime.scope import Scope
from interp.runtime.stored import RESULT_CLASSES
from interp.stats.arrays import Ints, count_rows, row_numbers

Node = Any  # a node of the expression tree, or one of the two below


class Lag(NamedTuple):
    """The target some periods back."""

    periods: int


class Lookup(NamedTuple):
    """The target under a subscript."""

    subscript: Node


def children(node: Node) -> tuple[Node, ...]:
    return (node.subscript,) if isinstance(node, Lookup) else tree.children_of(node)


def with_children(node: Node, change: Callable[[Node], Node]) -> Node:
    match node:
        case tree.Call(function, arguments):
            return tree.Call(function, tuple(map(change, arguments)))
        case tree.Unary(sign, operand):
            return tree.Unary(sign, change(operand))
        case tree.Binary(sign, left, right):
            return tree.Binary(sign, change(left), change(right))
        case tree.Subscript(target, indices):
            return tree.Subscript(target, tuple(map(change, indices)))
    return node


def descendants(node: Node) -> list[Node]:
    nodes = [node]
    for each in nodes:
        nodes += children(each)
    return nodes


def reads_of(node: Node) -> list[Lag | Lookup]:
    return [each for each in descendants(node) if isinstance(each, Lag | Lookup)]


def is_ordered(node: Node) -> bool:
    """A call of sum() or a random draw."""
    if not isinstance(node, tree.Call) or node.function in (*RESULT_CLASSES, "scalar"):
        return False
    return find_function(node.function).ordered


def has_fixed_rows(read: Lag | Lookup) -> bool:
    """Whether the rows that it reads can be worked out beforehand."""
    return not any(isinstance(each, Lag | Lookup) or is_ordered(each) for each in descendants(read)[1:])


def mark_reads(node: Node, target: Variable, scope: Scope) -> Node:
    """The tree with Lag and Lookup for reads of `target`. Its own row is as yet unchanged."""
    data = scope.session.data
    match node:
        case tree.Subscript(tree.Name(name), (index,)) if data.find(name) is target:
            return Lookup(mark_reads(index, target, scope))
        case tree.Subscript(tree.Operated() as operated, _) if reads_of(mark_reads(operated, target, scope)):
            raise not_implemented(f"a subscript on {operated.text} while {target.name} is being changed")
        case tree.Operated(text):
            parts = [part for term in expand_terms(data, text) for part in term]
            if any(part.name == target.name and part.operators for part in parts):
                if len(parts) > 1 or parts[0].is_factor:
                    raise not_implemented(f"{text} while {target.name} is being changed")
                steps = re.findall(r"([LFDS])(\d*)", parts[0].operators)
                return _lags(target.name, [(letter, int(count or 1)) for letter, count in steps], 0)
    return with_children(node, lambda child: mark_reads(child, target, scope))


def _lags(name: str, steps: list[tuple[str, int]], periods: int) -> Node:
    if not steps:
        return Lag(periods) if periods else tree.Name(name)
    (letter, count), *rest = steps
    if letter in "LF":
        return _lags(name, rest, periods + (count if letter == "L" else -count))
    if letter == "D" and count > 1:
        rest, count = [("D", count - 1), *rest], 1
    return tree.Binary("-", _lags(name, rest, periods), _lags(name, rest, periods + count))


def source_rows(read: Lag | Lookup, scope: Scope) -> Ints:
    """The row that each of the scope's rows reads; -1 if there is none."""
    rows = scope.rows
    assert not isinstance(rows, int)
    if isinstance(read, Lag):
        return lagged_rows(scope.session.data, read.periods)(rows)
    start, size = scope.group_bounds()
    match read.subscript:
        case tree.Binary("-", tree.Name("_n"), tree.Number(back)) if back.is_integer() and back < 2**31:
            sources = row_numbers(rows) - int(back)
            sources[sources < start] = -1
            return sources
    subscript = np.broadcast_to(Compiler().number(read.subscript)(scope), count_rows(rows))
    return np.where((subscript >= 1) & (subscript < size + 1), subscript + (start - 1), -1).astype(np.intp)
