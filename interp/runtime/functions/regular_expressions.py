"""Regular-expression functions.

Stata runs `generate x = regexs(1) if regexm(...)` row by row. Here the condition runs on whole columns first,
so each search is remembered with its rows, and regexs() finds the last one that matched each row.
"""

import re
import unicodedata
from functools import cache, lru_cache, partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from interp.data.strings import Strings
from interp.errors import StataError
from interp.runtime.functions import bulk_result, function, map_distinct
from interp.runtime.scope import Scope
from interp.stats.arrays import Ints, row_numbers

_POSIX_CLASSES = {
    "alpha": "L",
    "upper": "Lu",
    "lower": "Ll",
    "digit": "Nd",
    "alnum": "L Nd",
    "punct": "P",
    "cntrl": "Cc",
    "graph": "L M N P S",
    "print": "L M N P S Zs",
}
_BLANK_CLASSES = {"space": r"\s", "blank": r" \t", "xdigit": "0-9A-Fa-f"}
_PATTERN_PIECE = re.compile(
    r"\\[pP]\{\w+\}|\\.|\[:\w+:\]|\[\^?\]?(?:\[:\w+:\]|\\.|[^]])*\]|\(\?<(?=\w)", re.S
)
_CLASS_PIECE = re.compile(r"\\[pP]\{\w+\}|\\.|\[:\w+:\]|[\[&|~]", re.S)
_REPLACEMENT_PIECE = re.compile(r"\$(\d)|\\(.)|\\", re.S)


class _Search(NamedTuple):
    """The rows that one call matched, and its arguments on those rows."""

    rows: Ints
    arguments: tuple[Any, ...]


class _Matches:
    """What regexs() reads: the searches of the last column expression, or else one match."""

    def __init__(self) -> None:
        self.searches: list[_Search] = []
        self.single: re.Match[str] | None = None


@function("regexm regexmatch ustrregexm", "ss|n", scoped=True)
def regexm(scope: Scope, text: Any, pattern: Any, ignore_case: Any = 0.0) -> Any:
    state, arguments = scope.session.state(_Matches), (text, pattern, ignore_case)
    if isinstance(scope.rows, int) or not any(isinstance(each, Strings | np.ndarray) for each in arguments):
        if match := _search(*arguments):
            state.searches, state.single = [], match
        return match is not None
    if isinstance(text, Strings) and isinstance(pattern, str) and isinstance(ignore_case, float):
        search, matched = _compiled(pattern, ignore_case).search, bulk_result("regexm", arguments)
        matched = text.measure(search, bool) if matched is None else matched
    else:
        matched = map_distinct(lambda *each: _search(*each) is not None, arguments) != 0
    state.searches, state.single = scope.memo.setdefault(_Search, []), None
    state.searches.append(_Search(row_numbers(scope.rows)[matched], _at(arguments, matched)))
    return matched


@function("regexs regexcapture ustrregexs", "n", scoped=True)
def regexs(scope: Scope, group: Any) -> Any:
    state = scope.session.state(_Matches)
    if not state.searches:
        return map_distinct(partial(_group, state.single), [group])
    rows = np.array([scope.rows]) if isinstance(scope.rows, int) else row_numbers(scope.rows)
    pieces, source = [Strings.repeat("", 1)], np.zeros(len(rows), np.intp)
    for search in scope.memo.setdefault(_Search, list(state.searches)):
        if not len(search.rows):
            continue
        places = np.minimum(np.searchsorted(search.rows, rows), len(search.rows) - 1)
        if len(hits := np.flatnonzero(search.rows[places] == rows)):
            source[hits] = sum(map(len, pieces)) + np.arange(len(hits))
            arguments = [*_at(search.arguments, places[hits]), *_at([group], hits)]
            pieces.append(map_distinct(_capture, arguments, "regexs"))
    result = pieces[1] if len(pieces) == 2 and source.all() else Strings.concatenate(pieces)[source]
    return result.at(0) if isinstance(scope.rows, int) else result


@function("regexr", "sss", each=True)
def regexr(text: str, pattern: str, new: str) -> str:
    return _compiled(pattern, 0.0).sub(new.replace("\\", r"\\"), text, 1)


@function("ustrregexrf regexreplace", "sss|n", each=True)
def replace_first(text: str, pattern: str, new: str, ignore_case: float = 0.0) -> str:
    return replace_all(text, pattern, new, ignore_case, 1)


@function("ustrregexra regexreplaceall", "sss|n", each=True)
def replace_all(text: str, pattern: str, new: str, ignore_case: float = 0.0, most: int = 0) -> str:
    try:
        return _compiled(pattern, ignore_case).sub(_template(new), text, most)
    except re.error as fault:
        raise StataError(198, f"invalid replacement {new}", new, fault.msg) from None


def _at(arguments: Any, rows: Any) -> tuple[Any, ...]:
    return tuple(each[rows] if isinstance(each, Strings | np.ndarray) else each for each in arguments)


def _search(text: str, pattern: str, ignore_case: float) -> re.Match[str] | None:
    return _compiled(pattern, ignore_case).search(text)


def _capture(text: str, pattern: str, ignore_case: float, group: float) -> str:
    return _group(_compiled(pattern, ignore_case).search(text), group)


def _group(match: re.Match[str] | None, group: float) -> str:
    return (match[int(group)] or "") if match and 0 <= group <= match.re.groups else ""


@lru_cache(maxsize=256)
def _compiled(pattern: str, ignore_case: float) -> re.Pattern[str]:
    try:
        return re.compile(_PATTERN_PIECE.sub(_translate, pattern), re.IGNORECASE if ignore_case else 0)
    except (re.error, OverflowError) as fault:
        raise StataError(198, f"invalid regular expression {pattern}", pattern, str(fault)) from None


@lru_cache(maxsize=256)
def _template(replacement: str) -> str:
    """$1 is a group, and a backslash makes the next character literal."""
    return _REPLACEMENT_PIECE.sub(
        lambda piece: rf"\g<{piece[1]}>" if piece[1] else (piece[2] or "").replace("\\", r"\\"), replacement
    )


def _translate(match: re.Match[str]) -> str:
    """Spell for Python what it lacks: named classes of characters, and (?<name>."""
    piece = match[0]
    if piece == "(?<":
        return "(?P<"
    if piece[:3] in (r"\p{", r"\P{") or re.fullmatch(r"\[:\w+:\]", piece):
        return f"[{_class_members(match)}]"
    return piece if piece[0] == "\\" else f"[{_CLASS_PIECE.sub(_class_members, piece[1:-1])}]"


def _class_members(match: re.Match[str]) -> str:
    piece = match[0]
    if len(piece) <= 2:
        return piece if piece[0] == "\\" else f"\\{piece}"
    name = piece[2:].strip(":]{}")
    return _BLANK_CLASSES.get(name) or _ranges(_POSIX_CLASSES.get(name.lower(), name), piece[1] != "P")


@cache
def _ranges(categories: str, wanted: bool) -> str:
    """The characters in, or else those outside, some Unicode general categories."""
    prefixes = tuple(categories.split())

    def is_member(code: int) -> bool:
        return unicodedata.category(chr(code)).startswith(prefixes)

    runs = [(member, list(run)) for member, run in groupby(range(0x32000), is_member)]
    if len(runs) == 1:
        raise re.error(f"unknown class of characters {categories}")
    return "".join(f"\\U{run[0]:08x}-\\U{run[-1]:08x}" for member, run in runs if member == wanted)
