"""Stata's 27 missing values, held as numbers above every real one so that they compare and sort last.

Arithmetic must never see these codes: `to_nan` is the way in, and `to_codes` the way back.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import overload

import numpy as np

from interp.stats.arrays import Floats
from interp.stats.scans import blanked

MISSING = 2.0**1023
MISSING_STEP = 2.0**1011  # from . to .a, from .a to .b ...
_USUAL_GAPS = {"": "nan", ".": "nan"}


def missing_code(letter: str) -> float:
    """The code of `.` (for "") or of `.a` to `.z`."""
    return MISSING + (ord(letter) - ord("a") + 1) * MISSING_STEP if letter else MISSING


def missing_name(code: float) -> str:
    index = (code - MISSING) / MISSING_STEP
    return "." + chr(ord("a") + int(index) - 1) if 1 <= index <= 26 else "."


def is_missing(value: float) -> bool:
    """True of codes, NaN and infinities."""
    return not -MISSING < value < MISSING


def parse_number(text: str) -> float | None:
    """The number or missing code that `text` spells, if any."""
    text = text.strip()
    if text == "." or (len(text) == 2 and text[0] == "." and "a" <= text[1] <= "z"):
        return missing_code(text[1:])
    try:
        value = float(text)
    except ValueError:
        return None
    return None if is_missing(value) or "_" in text or not text.isascii() else value


def plain_numbers(texts: Sequence[str]) -> Floats:
    """A quick first reading of many texts. It leaves NaN for `parse_number` to decide, and may leave all."""
    joined = "".join(texts)
    if joined.isascii() and "_" not in joined:
        with suppress(ValueError):
            has_gaps = "" in texts or "." in texts
            spelled = map(_USUAL_GAPS.get, texts, texts) if has_gaps else texts
            values = np.fromiter(map(float, spelled), float, len(texts))
            return blanked(values, np.abs(values) >= MISSING)
    return np.full(len(texts), np.nan)


def parse_numbers(texts: list[str]) -> Floats:
    """`parse_number` of each, with NaN for None."""
    values = plain_numbers(texts)
    undecided = np.flatnonzero(np.isnan(values))
    values[undecided] = np.array([parse_number(texts[place]) for place in undecided.tolist()], float)
    return values


@overload
def to_nan(values: float) -> float: ...
@overload
def to_nan(values: Floats) -> Floats: ...
def to_nan(values: float | Floats) -> float | Floats:
    if not isinstance(values, np.ndarray):
        return values if values < MISSING else np.nan
    missing = values >= MISSING
    return blanked(values, missing) if missing.any() else values


@overload
def to_codes(values: float) -> float: ...
@overload
def to_codes(values: Floats) -> Floats: ...
def to_codes(values: float | Floats) -> float | Floats:
    """NaN and overflow become `.`."""
    if not isinstance(values, np.ndarray):
        return values if -MISSING < values < MISSING else MISSING
    if (np.abs(values) < MISSING).all():
        return values
    coded: Floats = np.fmin(values, MISSING, out=np.empty(values.shape))  # unlike `where`, it does not branch
    coded[coded <= -MISSING] = MISSING
    return coded


def as_stored(value: float) -> float:
    """A Python float that keeps missing codes, and has `.` for NaN and infinities."""
    return float(value) if -MISSING < value < np.inf else MISSING
