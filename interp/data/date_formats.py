"""The %t and %d display formats."""

import datetime
import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from interp.data import dates
from interp.errors import StataError, not_implemented

_DEFAULT_CODES = {
    "c": "DDmonCCYY_HH:MM:SS",
    "C": "DDmonCCYY_HH:MM:SS",
    "d": "DDmonCCYY",
    "w": "CCYY!www",
    "m": "CCYY!mnn",
    "q": "CCYY!qq",
    "h": "CCYY!hh",
    "y": "CCYY",
}
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_ORDINAL_OF_1960 = datetime.date(1960, 1, 1).toordinal()


class _Moment(NamedTuple):
    date: datetime.date
    hour: int = 0
    minute: int = 0
    milliseconds: int = 0  # into the minute

    @property
    def day_of_year(self) -> int:
        return self.date.timetuple().tm_yday


class _Code(NamedTuple):
    width: int  # of its longest text
    text: Callable[[_Moment], str]
    field: str = "day"  # the only part of a moment that it reads


def _number(spellings: str, width: int, value: Callable[[_Moment], int]) -> dict[str, _Code]:
    """Spellings that begin with a capital have leading zeros."""
    padded = _Code(width, lambda moment: str(value(moment)).zfill(width))
    bare = _Code(width, lambda moment: str(value(moment)))
    return {code: padded if code[0].isupper() else bare for code in spellings.split()}


def _name(spellings: str, width: int, name: Callable[[_Moment], str]) -> dict[str, _Code]:
    return dict.fromkeys(spellings.split(), _Code(width, lambda moment: name(moment)[:width]))


def _of(field: str, *tables: dict[str, _Code]) -> dict[str, _Code]:
    return {spelling: code._replace(field=field) for table in tables for spelling, code in table.items()}


def _month(moment: _Moment) -> str:
    return dates.MONTHS[moment.date.month - 1]


def _weekday(moment: _Moment) -> str:
    return _WEEKDAYS[moment.date.weekday()]


def _fraction(moment: _Moment) -> str:
    return f".{moment.milliseconds % 1000:03}"


# Most single letters are the codes of the old %d formats, which Stata still reads.
_CODES = {
    **_number("CC cc C c", 2, lambda moment: moment.date.year // 100),
    **_number("YY yy Y y", 2, lambda moment: moment.date.year % 100),
    **_number("JJJ jjj J j", 3, lambda moment: moment.day_of_year),
    **_number("NN nn N n", 2, lambda moment: moment.date.month),
    **_number("DD dd D d", 2, lambda moment: moment.date.day),
    **_number("WW ww W w", 2, lambda moment: min((moment.day_of_year + 6) // 7, 52)),
    **_number("h", 1, lambda moment: (moment.date.month + 5) // 6),
    **_number("q", 1, lambda moment: (moment.date.month + 2) // 3),
    **_name("Month M", 9, _month),
    **_name("Mon m", 3, _month),
    **_name("month L", 9, lambda moment: _month(moment).lower()),
    **_name("mon l", 3, lambda moment: _month(moment).lower()),
    **_name("DAYNAME", 9, lambda moment: _weekday(moment).ljust(9)),
    **_name("Dayname", 9, _weekday),
    **_name("Day", 3, _weekday),
    **_name("Da", 2, _weekday),
    **_name("day", 3, lambda moment: _weekday(moment).lower()),
    **_name("da", 2, lambda moment: _weekday(moment).lower()),
    **_of(
        "hour",
        _number("HH hH", 2, lambda moment: moment.hour),
        _number("Hh hh", 2, lambda moment: moment.hour % 12 or 12),
        _name("am", 2, lambda moment: "am" if moment.hour < 12 else "pm"),
        _name("AM", 2, lambda moment: "AM" if moment.hour < 12 else "PM"),
        _name("a.m.", 4, lambda moment: "a.m." if moment.hour < 12 else "p.m."),
        _name("A.M.", 4, lambda moment: "A.M." if moment.hour < 12 else "P.M."),
    ),
    **_of("minute", _number("MM mm", 2, lambda moment: moment.minute)),
    **_of("second", _number("SS ss", 2, lambda moment: moment.milliseconds // 1000)),
    **_of("fraction", _name(".s", 2, _fraction), _name(".ss", 3, _fraction), _name(".sss", 4, _fraction)),
}
_PUNCTUATION = {mark: mark for mark in ".,:-/\\'"} | {"_": " ", "+": ""}
_PIECE = re.compile("|".join([*map(re.escape, sorted(_CODES, key=len, reverse=True)), "!?."]))


class DateFormat(NamedTuple):
    unit: str  # as in interp.data.dates
    pieces: tuple[_Code | str, ...]

    @property
    def width(self) -> int:
        return sum(len(piece) if isinstance(piece, str) else piece.width for piece in self.pieces)

    def text(self, value: float) -> str | None:
        """Unpadded; None for a value outside the calendar."""
        days = value // 1 if self.unit == "d" else float(dates.to_days(self.unit, value))
        if not dates.FIRST_DAY <= days <= dates.LAST_DAY:
            return None
        time = map(int, dates.time_of_day(self.unit, value)) if self.unit in "cC" else ()
        return _spell(self.pieces, _Moment(_date(int(days)), *time))

    def runs(self) -> list[tuple[str, Callable[[int], str]]]:
        """Stretches of the text that each depend on one field, with a function of that field's value."""
        runs: list[tuple[str, list[_Code | str]]] = [("day", [])]
        for piece in self.pieces:
            if not isinstance(piece, str) and piece.field != runs[-1][0]:
                runs.append((piece.field, []))
            runs[-1][1].append(piece)
        return [(field, partial(_spell_field, field, pieces)) for field, pieces in runs if pieces]


def _date(days: int) -> datetime.date:
    return datetime.date.fromordinal(days + _ORDINAL_OF_1960)


def _spell(pieces: Sequence[_Code | str], moment: _Moment) -> str:
    return "".join([piece if isinstance(piece, str) else piece.text(moment) for piece in pieces])


def _spell_field(field: str, pieces: Sequence[_Code | str], value: int) -> str:
    milliseconds = value * 1000 if field == "second" else value
    return _spell(pieces, _Moment(_date(value if field == "day" else 0), value, value, milliseconds))


@lru_cache(maxsize=128)
def parse_date_format(text: str) -> DateFormat:
    """`text` is a format without its %: td, tmCCYY!mNN, or the old dD_m_Y."""
    unit, codes = ("d", text[1:]) if text[0] == "d" else (text[1:2], text[2:])
    if unit == "b":
        raise not_implemented("the business calendar format %tb", text)
    if unit not in _DEFAULT_CODES:
        raise StataError(120, "invalid %format", f"%{text}")
    pieces: list[_Code | str] = []
    for code in _PIECE.findall(codes or _DEFAULT_CODES[unit]):
        piece = code[1:] if code[0] == "!" else _CODES.get(code) or _PUNCTUATION.get(code)
        if piece is None:
            raise StataError(120, "invalid %format", f"%{text}", f"for a literal {code}, write !{code}")
        pieces.append(piece)
    return DateFormat(unit, tuple(pieces))
