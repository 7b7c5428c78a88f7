"""Storage types, and moving numbers between them and double precision."""

from typing import NamedTuple

import numpy as np

from interp.data.missing import MISSING, MISSING_STEP
from interp.language.patterns import lazy_pattern
from interp.stats.arrays import Array, Floats, blocks
from interp.stats.scans import has_fraction
from interp.stats.threads import map_threads

MAX_STR_WIDTH = 2045
_BLOCK_ROWS = 1 << 17


class NumericType(NamedTuple):
    dtype: str
    lowest: float
    missing: float  # the code of `.`; real values lie below it
    step: float  # between one missing code and the next
    format: str


NUMERIC_TYPES = {
    "byte": NumericType("i1", -127, 101, 1, "%8.0g"),
    "int": NumericType("i2", -32767, 32741, 1, "%8.0g"),
    "long": NumericType("i4", -2147483647, 2147483621, 1, "%12.0g"),
    "float": NumericType("f4", -(2.0**127), 2.0**127, 2.0**115, "%9.0g"),
    "double": NumericType("f8", -MISSING, MISSING, MISSING_STEP, "%10.0g"),
}
INTEGER_TYPES = ("byte", "int", "long")
_STRING_TYPE = lazy_pattern(r"str(?:L|[1-9]\d{0,3})?")


def is_storage_type(word: str) -> bool:
    return word in NUMERIC_TYPES or (word[:3] == "str" and bool(_STRING_TYPE.fullmatch(word)))


def string_type(width: int) -> str:
    return f"str{max(width, 1)}" if width <= MAX_STR_WIDTH else "strL"


def string_width(type_: str) -> int:
    """The most bytes that a string type holds."""
    return 2_000_000_000 if type_ == "strL" else int(type_[3:])


def default_format(type_: str) -> str:
    if type_ in NUMERIC_TYPES:
        return NUMERIC_TYPES[type_].format
    return "%9s" if type_ == "strL" else f"%{max(9, string_width(type_))}s"


def widen(stored: Array, type_: str) -> Floats:
    """Stored numbers as doubles, with the missing codes of doubles."""
    values = stored.astype(np.float64, copy=False)
    spec = NUMERIC_TYPES[type_]
    if type_ != "double" and (highest := stored.max(initial=0)) >= spec.missing:
        missing = np.flatnonzero(stored >= spec.missing)
        letters = (values[missing] - spec.missing) / spec.step if highest > spec.missing else 0
        values[missing] = MISSING + letters * MISSING_STEP
    return values


def narrow(values: Floats, type_: str) -> Array:
    """Doubles in a storage type. Integers truncate; NaN and what does not fit become `.`."""
    return narrow_and_check(values, type_)[0]


def narrow_and_check(values: Floats, type_: str) -> tuple[Array, bool]:
    """`narrow`, and whether any of the results is missing."""
    if len(values) <= _BLOCK_ROWS:
        return narrow_block(values, type_)
    parts, spec = blocks(len(values), _BLOCK_ROWS), NUMERIC_TYPES[type_]
    if type_ == "double" and all(map_threads(lambda part: _all_fit(values[part], spec), parts)):
        return values, False
    stored = np.empty(len(values), spec.dtype)

    def convert(part: slice) -> bool:
        stored[part], has_missing = narrow_block(values[part], type_)
        return has_missing

    return stored, any(map_threads(convert, parts))


def _all_fit(values: Array, spec: NumericType) -> bool:
    # One quick pass settles most fractions. Whole numbers have limits too narrow for it.
    if spec.dtype[0] == "f" and not (squares := np.vdot(values, values)) >= 1e38:
        return bool(squares < 1e38)  # or else there is a NaN
    return (
        not len(values)
        or spec.lowest <= np.minimum.reduce(values) <= np.maximum.reduce(values) < spec.missing
    )


def narrow_block(values: Floats, type_: str) -> tuple[Array, bool]:
    """`narrow_and_check` for a short array."""
    spec = NUMERIC_TYPES[type_]
    converted = np.trunc(values) if type_ in INTEGER_TYPES else values.astype(spec.dtype, copy=False)
    if _all_fit(converted, spec):
        return converted.astype(spec.dtype, copy=False), False
    converted = np.fmin(converted, spec.missing)
    converted[converted < spec.lowest] = spec.missing
    if len(lettered := np.flatnonzero(values > MISSING)):
        letters = (values[lettered] - MISSING) / MISSING_STEP
        is_code = (letters <= 26) & (letters % 1 == 0)  # the rest have overflowed
        converted[lettered] = spec.missing + np.where(is_code, letters, 0) * spec.step
    return converted.astype(spec.dtype, copy=False), True


def smallest_type(values: Floats, fractional: str = "float") -> str:
    """The smallest integer type that holds `values`; `fractional` if some are not whole."""
    real = values if values.max(initial=0) < MISSING else values.compress(values < MISSING)
    low, high = real.min(initial=0), real.max(initial=0)
    if has_fraction(real):
        return "double" if max(-low, high) >= NUMERIC_TYPES["float"].missing else fractional
    fitting = (
        name
        for name in INTEGER_TYPES
        if NUMERIC_TYPES[name].lowest <= low <= high < NUMERIC_TYPES[name].missing
    )
    return next(fitting, "double")


def common_type(first: str, second: str) -> str:
    """The smallest type that holds every value of two numeric types, or of two string types."""
    if first not in NUMERIC_TYPES:
        return max(first, second, key=string_width)
    return (
        "double"
        if {first, second} == {"long", "float"}
        else max(first, second, key=list(NUMERIC_TYPES).index)
    )
