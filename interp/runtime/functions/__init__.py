"""The functions of expressions: how they are declared, found and applied to columns."""

from collections.abc import Callable, Sequence
from importlib import import_module
from itertools import repeat
from typing import Any, NamedTuple, TypeVar

import numpy as np

from interp.data.strings import Strings
from interp.errors import StataError, near_match, not_implemented
from interp.stats.arrays import Array
from interp.stats.grouping import group_codes

# Searched in this order, each imported only if the earlier ones lack the function.
_MODULES = (
    "mathematical",
    "programming",
    "random",
    "text",
    "distributions",
    "matrices",
    "calendar",
    "regular_expressions",
    "environment",
)

Implementation = TypeVar("Implementation", bound=Callable[..., Any])


class Function(NamedTuple):
    name: str  # the first of its names
    run: Callable[..., Any]
    signature: str
    each: bool
    scoped: bool
    ordered: bool
    gives: str
    single: Callable[..., float] | None

    def kinds(self, name: str, count: int) -> str:
        """The kind of each of `count` arguments."""
        required, _, optional = self.signature.rstrip("*").partition("|")
        kinds = required + optional
        if count < len(required) or (count > len(kinds) and not self.signature.endswith("*")):
            fault = "too few" if count < len(required) else "too many"
            raise StataError(198, "invalid syntax", name, f"{fault} arguments for {name}()")
        return kinds[:count].ljust(count, kinds[-1:] or " ")


DECLARED: dict[str, Function] = {}


def function(
    names: str,
    signature: str,
    *,
    each: bool = False,
    scoped: bool = False,
    ordered: bool = False,
    gives: str = "",
    single: Callable[..., float] | None = None,
) -> Callable[[Implementation], Implementation]:
    """Declare a function under blank-separated `names`.

    The signature has a letter for each argument; those after | are optional, and * repeats the last.
        n  a number, NaN when missing        c  a number with its missing code
        s  a string                          a  a string, or a number with its missing code
        m  a Matrix                          t  the bare text of td(01jan2020)
    Each argument is one value or a column. In the result NaN is missing; so are codes, given a `c` or `a`.

    each     it takes single values only, and is called once for each distinct set of arguments
    scoped   it takes the Scope first
    ordered  rows must reach it in order, on one thread, as for sum() and random draws
    gives    `m` if the result is a Matrix; `c` if it may hold missing codes although no argument does
    single   a quicker way to the same float from plain floats; where it raises an error, `run` decides
    """
    gives = gives or ("c" if set(signature) & set("ca") else "n")

    def declare(run: Implementation) -> Implementation:
        declared = Function(names.split()[0], run, signature, each, scoped, ordered, gives, single)
        DECLARED.update(dict.fromkeys(names.split(), declared))
        return run

    return declare


def find_function(name: str) -> Function:
    for module in _MODULES:
        if name in DECLARED:
            break
        import_module(f"{__name__}.{module}")
    if name in DECLARED:
        return DECLARED[name]
    from interp.runtime.functions.lacking import LACKING

    if name in LACKING:
        raise not_implemented(f"function {name}()", name, 133)
    raise StataError(133, f"unknown function {name}()", name, near_match(name, DECLARED))


def map_distinct(run: Callable[..., Any], arguments: Sequence[Any], name: str = "") -> Any:
    """Apply a function of single values to columns. One that has a `name` may be done in bulk."""
    columns = [each for each in arguments if isinstance(each, np.ndarray | Strings)]
    if not columns:
        return run(*arguments)
    if not len(columns[0]):
        blanks = (
            "" if isinstance(each, Strings) else 1.0 if isinstance(each, np.ndarray) else each
            for each in arguments
        )
        return Strings.of([]) if isinstance(run(*blanks), str) else np.zeros(0)
    if name and (found := bulk_result(name, arguments)) is not None:
        return found
    codes, distinct = _distinct_rows(columns)
    lists = iter(distinct)
    values = [next(lists) if isinstance(each, np.ndarray | Strings) else repeat(each) for each in arguments]
    results = list(map(run, *values))
    return (Strings.of(results) if isinstance(results[0], str) else np.array(results, float))[codes]


def bulk_result(name: str, arguments: Sequence[Any]) -> Any:
    """None unless a column of strings is bulky, and Arrow can do the work."""
    if not any(isinstance(each, Strings) and each.is_bulky for each in arguments):
        return None
    from interp.runtime.functions.bulk_text import in_bulk

    return in_bulk(name, list(arguments))


def _distinct_rows(columns: Sequence[Any]) -> tuple[Array, list[list[Any]]]:
    """A code for each row, and each column's value for each code."""
    if len(columns) == 1 and isinstance(columns[0], Strings):
        places, texts = columns[0].listed()
        return places, [texts]
    if any(isinstance(each, Strings) and each.is_packed for each in columns):
        return np.arange(len(columns[0])), [each.tolist() for each in columns]
    codes, count = group_codes(
        [each.codes if isinstance(each, Strings) else np.nan_to_num(each, nan=np.inf) for each in columns]
    )
    examples = np.empty(count, np.intp)
    examples[codes] = np.arange(len(codes))
    return codes, [each[examples].tolist() for each in columns]
