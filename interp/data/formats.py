"""Display formats: %9.0g, %12.2fc, %10.3e, %-18s, %21x, %td."""

import math
import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from interp.data.missing import MISSING, missing_name
from interp.errors import StataError, type_mismatch

if TYPE_CHECKING:
    from interp.data.date_formats import DateFormat

_FORMAT = re.compile(r"%([-~]?)(0?)(\d{0,4})(?:([.,])(\d{1,2}))?(?:([efg])(c?)|u?d?(s)|(x)|([td].*))")
_FINAL_NUMBER = re.compile(r"\d+(?:_\d+)*$")
_EUROPEAN = str.maketrans(".,", ",.")


class Format(NamedTuple):
    kind: str  # e, f, g, s, x, or t for dates
    width: int
    digits: int
    align: str  # as in Python's format(): < > ^
    zeros: bool
    commas: bool
    decimal_comma: bool
    date: str  # such as "td" or "tmCCYY"

    @property
    def unit(self) -> str:
        """What a date format counts, as in interp.data.dates; empty for other formats."""
        return _date_format(self.date).unit if self.kind == "t" else ""


@lru_cache(maxsize=512)
def parse_format(text: str) -> Format:
    match = _FORMAT.fullmatch(text)
    if not match or (match[6] and not match[4]):
        raise StataError(120, "invalid %format", text)
    flag, zeros, width, point, digits, numeric, commas, string, hexadecimal, date = match.groups("")
    kind = numeric or string or hexadecimal or "t"
    align = {"-": "<", "~": "^", "": ">"}[flag]
    if date.startswith("tg"):  # generic time is a plain number
        return Format("g", 9, 0, align, False, False, False, date)
    if date:
        return Format(
            kind, max(int(width or 0), _date_format(date).width), 0, align, False, False, False, date
        )
    return Format(
        kind, int(width or 0), int(digits or 0), align, bool(zeros), bool(commas), point == ",", date
    )


def format_value(value: float | str, format_: str) -> str:
    """`value` padded to the format's width. NaN counts as missing."""
    spec = parse_format(format_)
    if isinstance(value, str) != (spec.kind == "s"):
        raise type_mismatch()
    text = value if isinstance(value, str) else _number(value, spec)
    if spec.zeros and text.lstrip("-")[:1].isdigit():
        return text.zfill(spec.width)
    return f"{text:{spec.align}{spec.width}}"


def general(value: float, width: int = 9) -> str:
    """`value` in %w.0g, unpadded. Macros hold numbers in width 18."""
    size = abs(value)
    if width == 18 and 1.0 <= size < 1e15:  # what loops ask for
        return "%.16g" % value  # noqa: UP031 (twice as fast as an f-string)
    if not size < MISSING:
        return missing_name(value)
    # Only a short binary fraction can be a tie.
    if width > 2 and size < 10.0 ** (width - 3) and (width > 17 or size * 2**16 % 1 or not size % 1):
        if size >= 1.0:
            return "%.*g" % (width - 2, value)  # noqa: UP031
        if size > 0.001 and width > 6:
            text = ("%.*f" % (width - 2, value)).rstrip("0").rstrip(".")  # noqa: UP031
            return text.replace("0.", ".", 1)
    return _general(value, width, width - 2)


def abbreviate(name: str, width: int) -> str:
    """Shorten a name as Stata does: displacement, in eight characters, is displa~t. A final number stays."""
    if len(name) <= width:
        return name
    number = _FINAL_NUMBER.search(name)
    tail = number[0][-max(width - 3, 1) :] if number else name[-1]
    return f"{name[: width - 1 - len(tail)]}~{tail}"


def _date_format(text: str) -> "DateFormat":
    from interp.data.date_formats import parse_date_format

    return parse_date_format(text)


def _number(value: float, spec: Format) -> str:
    if not -MISSING < value < MISSING:
        return missing_name(value)
    if spec.kind == "t":
        return _date_format(spec.date).text(value) or general(value, max(spec.width, 8))
    if spec.kind == "x":
        mantissa, exponent = float(value).hex().split("p")
        return f"{'-' if value < 0 else '+'}{mantissa.split('x')[1]:0<15}X{int(exponent):+04x}"
    if spec.kind == "e":
        text = _scientific(value, spec.width, spec.digits or spec.width)
    elif spec.kind == "f":
        text = _fixed(value, spec)
    else:
        text = _general(value, spec.width, spec.digits or spec.width - 2)
        text = _with_commas(value, text, spec.width) if spec.commas else text
    return text.translate(_EUROPEAN) if spec.decimal_comma else text


def _untied(value: float, decimals: int) -> float:
    """Stata rounds an exact half away from zero, and Python to even; so a half moves outward by one bit."""
    if not -20 < decimals < 20 or abs(value) >= 10.0 ** (15 - decimals):
        return value
    unit = (
        10.0**-decimals if decimals < 0 else 2.0**-decimals
    )  # an exact half is an odd multiple of half this
    return math.nextafter(value, 2 * value) if value % unit == unit / 2 else value


def _exponent(value: float) -> int:
    return math.floor(math.log10(abs(value))) if value else 0


def _scientific(value: float, width: int, most_decimals: int) -> str:
    long_exponent = value != 0 and not 1e-99 <= abs(value) < 1e100
    decimals = max(1, min(most_decimals, width - 7 - long_exponent))
    return f"{_untied(value, decimals - _exponent(value)):.{decimals}e}"


def _fixed(value: float, spec: Format) -> str:
    # A narrow format may overflow its width by as much as exponent notation would.
    room = max(spec.width, 8, spec.digits + 3)
    for grouping in (",", "") if spec.commas else ("",):
        text = f"{_untied(value, spec.digits) + 0.0:{grouping}.{spec.digits}f}"
        if len(text) <= room:
            return text
    return _scientific(value, spec.width, spec.width)


def _general(value: float, width: int, significant: int) -> str:
    places = max(width - 2, 1)  # the sign and the point each keep a place
    size = abs(value)
    if size < 1:
        if not size:
            return "0"
        exponent = int(f"{size:.{max(significant, 1) - 1}e}".partition("e")[2])
        if exponent < (-5 if places > 5 else -4):
            return _scientific(value, width, significant - 1)
        decimals = max(min(places, significant - 1 - exponent), 1)
        text = f"{_untied(value, decimals):.{decimals}f}".rstrip("0").rstrip(".")
        return text.replace("0.", ".", 1) if text not in ("0", "-0") else _scientific(value, width, 1)
    digits = max(min(places, significant), 1)
    text = f"{_untied(value, digits - 1 - _exponent(value)):.{digits}g}"
    if "e" not in text:
        return text
    whole = f"{_untied(value, 0):.0f}"
    return whole if len(whole.lstrip("-")) <= places else _scientific(value, width, significant - 1)


def _with_commas(value: float, text: str, width: int) -> str:
    if "e" in text or abs(value) < 1000:
        return text
    room = width - 2 - len(f"{abs(value):,.0f}")  # the sign and the point each keep a place
    if room < 0:
        return text
    decimals = min(len(text.partition(".")[2]), room)
    text = f"{_untied(value, decimals):,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text
