"""Arithmetic, comparison and truth, for single values and for columns."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from interp.data.storage import string_width
from interp.data.strings import Strings
from interp.errors import StataError, type_mismatch
from interp.runtime.functions import map_distinct
from interp.runtime.scope import is_string

Operation = Callable[[Any, Any], Any]


def finite(value: Any) -> Any:
    """Infinities as NaN, so that a later step cannot turn 1/0 back into a number."""
    if isinstance(value, np.ndarray):
        infinite = np.isinf(value)
        return np.where(infinite, np.nan, value) if np.count_nonzero(infinite) else value
    return math.nan if type(value) is float and math.isinf(value) else value


def add(left: Any, right: Any) -> Any:
    if not (is_string(left) or is_string(right)):
        return left + right
    if not (is_string(left) and is_string(right)):
        raise type_mismatch()
    return map_distinct(operator.add, [left, right], "+")


def subtract(left: Any, right: Any) -> Any:
    _require_numbers(left, right)
    return left - right


def multiply(left: Any, right: Any) -> Any:
    if is_string(left) != is_string(right):
        return map_distinct(_repeated, [left, right] if is_string(left) else [right, left])
    _require_numbers(left, right)
    return left * right


def divide(left: Any, right: Any) -> Any:
    _require_numbers(left, right)
    if type(right) is float:
        return left / right if right else left * math.nan
    return finite(left / right)


def power(base: Any, exponent: Any) -> Any:
    _require_numbers(base, exponent)
    if type(exponent) is float and exponent == 2:
        return base * base
    # In numpy, NaN^0 and 1^NaN are 1.
    result = finite(np.power(base, exponent) + 0 * (base + exponent))
    return result if isinstance(result, np.ndarray) else finite(float(result))


ARITHMETIC: dict[str, Operation] = {"+": add, "-": subtract, "*": multiply, "/": divide, "^": power}
COMPARISONS: dict[str, Operation] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MIRRORED = {operator.lt: operator.gt, operator.le: operator.ge}
_MIRRORED |= {other: test for test, other in _MIRRORED.items()}


def compare(test: Operation, left: Any, right: Any) -> Any:
    """Numbers carry their missing codes here."""
    if is_string(left) != is_string(right):
        raise type_mismatch()
    if isinstance(left, Strings):
        return left.compare(test, right)
    if isinstance(right, Strings):
        return right.compare(_MIRRORED.get(test, test), left)
    return test(left, right)


def truth(value: Any) -> Any:
    """Anything but zero is true, missing values included."""
    if isinstance(value, np.ndarray) and value.ndim:
        return value if value.dtype == bool else value != 0
    _require_numbers(value, 0.0)
    return bool(value)


def _require_numbers(left: Any, right: Any) -> None:
    if is_string(left) or is_string(right):
        raise type_mismatch()


def _repeated(text: str, times: float) -> str:
    if len(text) * times > string_width("strL"):
        raise StataError(1000, "string too long")
    return text * int(times) if text and times >= 1 else ""
