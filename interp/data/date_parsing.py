"""Reads dates and times from text, in the order that a mask such as "MDY hm" gives."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from interp.data import dates
from interp.errors import StataError
from interp.stats.arrays import Floats

# Digits that run together are read two at a time, so a lone digit must stand alone.
_NUMBER = r"\d\d|(?<!\d)\d(?!\d)"
_GAP = r"[\W_]*"
_PATTERNS = {
    "Y": r"(?P<Y>\d{4}|\d\d|(?<!\d)\d{1,3}(?!\d))",
    "M": rf"(?:m?(?P<M>{_NUMBER})|(?P<name>[a-z]{{3,9}})(?![a-z]))",
    "D": rf"(?P<D>{_NUMBER})",
    "W": rf"w?(?P<W>{_NUMBER})",
    "Q": r"q?(?P<Q>0?\d)",
    "H": r"h?(?P<H>0?\d)",
    "h": rf"(?P<h>{_NUMBER})",
    "m": rf"(?P<m>{_NUMBER})",
    "s": rf"(?P<s>(?:{_NUMBER})(?:\.\d+)?)",
    "#": r"(?:\d+(?!\d)|[a-z]+(?![a-z]))",
}
_CODES_OF_UNIT = {"w": "YW#", "m": "YM#", "q": "YQ#", "h": "YH#", "y": "Y#"}
_MONTH_NUMBERS = {
    name[:length].lower(): number
    for number, name in enumerate(dates.MONTHS, 1)
    for length in range(3, len(name) + 1)
}
_MASK_CODE = re.compile(r"(?:(\d\d)(?=Y))?(\S)")
_LITERAL_MASKS = {
    "c": "DMYhms DMYhm hms hm",
    "d": "DMY",
    "w": "YW",
    "m": "YM",
    "q": "YQ",
    "h": "YH",
    "y": "Y",
}


def parse_dates(unit: str, texts: Sequence[str], mask: str, top_year: float = np.nan) -> Floats:
    """Each text as a date in `unit`. A two-digit year becomes the latest that does not pass `top_year`."""
    result = np.full(len(texts), np.nan)
    pattern, century = compile_mask(mask, unit)
    if pattern is None:
        return result
    found = [match and match.groups("") for match in map(pattern.fullmatch, map(str.lower, texts))]
    if rows := list(filter(None, found)):
        fields = map(_field_numbers, pattern.groupindex, zip(*rows, strict=True))
        numbers = dict(zip(pattern.groupindex, fields, strict=True))
        result[np.fromiter(map(bool, found), bool)] = assemble(unit, numbers, century, top_year)
    return result


def parse_literal(unit: str, text: str) -> float:
    """A date as it is typed in td(01jan2020) or tq(2001q1)."""
    for mask in _LITERAL_MASKS.get(unit.lower(), "").split():
        if not np.isnan(value := float(parse_dates(unit, [text], mask)[0])):
            return value
    raise StataError(198, "invalid syntax", text, f"{text} is not a %t{unit} date")


@lru_cache(maxsize=128)
def compile_mask(mask: str, unit: str) -> tuple[re.Pattern[str] | None, int]:
    """The pattern, or None for an invalid mask; and the first year of the century that 19Y or 20Y names."""
    elements, allowed = _MASK_CODE.findall(mask), _CODES_OF_UNIT.get(unit, "YMDhms#")
    codes = [code for _, code in elements]
    read = [code for code in codes if code != "#"]
    if not read or len(set(read)) < len(read) or not set(codes) <= set(allowed):
        return None, 0
    parts = [_PATTERNS[code] for code in codes]
    if "h" in codes:
        parts[max(index for index, code in enumerate(codes) if code in "hms")] += (
            r"(?:\s*(?P<noon>[ap])\.?m)?"
        )
    if codes[-1] == "#":  # a last # ignores all the rest
        parts[-1] = r"(?!(?<=\d)\d).*"
    century = max(int(digits or 0) for digits, _ in elements) * 100
    # Only days and times may run together: Stata reads "200601" as no month.
    gap = _GAP if "D" in allowed else rf"(?!(?<=\d)\d){_GAP}"
    return re.compile(gap.join(["", *parts, ""]), re.ASCII), century


def field_number(field: str, text: str) -> float:
    """What one group of a mask's pattern caught; NaN for nothing."""
    if field == "noon":
        return {"a": 0, "p": 12}.get(text, np.nan)
    return _MONTH_NUMBERS.get(text, np.nan) if field == "name" else float(text or "nan")


def _field_numbers(field: str, texts: tuple[str, ...]) -> Floats:
    numbers = {text: field_number(field, text) for text in set(texts)}
    return np.fromiter(map(numbers.__getitem__, texts), float)


def assemble(unit: str, fields: dict[str, Floats], century: int, top_year: float) -> Floats:
    def read(code: str, default: float) -> Floats:
        return fields.get(code, np.array([default]))

    top_year = century + 99 if century else top_year
    year, month, hour = read("Y", 1960), np.fmax(read("M", 1), read("name", np.nan)), read("h", 0)
    year = np.where(year < 100, top_year - (top_year - year) % 100, year)
    if not np.isnan(noon := read("noon", np.nan)).all():
        hour = np.where(np.isnan(noon), hour, dates.within(hour, 0, 12) % 12 + noon)
    if unit == "y":
        result = dates.within(year, 100, 9999)
    elif unit in dates.PERIODS_PER_YEAR:
        result = dates.period(unit, year, month if unit == "m" else read(unit.upper(), 1))
    else:
        days = dates.from_civil(year, month, read("D", 1))
        result = dates.instant_of("c" if unit == "d" else unit, days, hour, read("m", 0), read("s", 0))
    return np.asarray(dates.to_days("c", result) if unit == "d" else result)
