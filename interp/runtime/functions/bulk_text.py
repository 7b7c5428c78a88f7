"""The common string functions on long columns of distinct strings, by Arrow's kernels.

Each gives just what the function of single values does, or None where it cannot be sure to.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pyarrow.compute as pc

from interp.data import arrow_arrays as arrow
from interp.data.arrow_arrays import Texts
from interp.data.date_texts import parsed_dates
from interp.data.missing import MISSING
from interp.data.number_texts import parsed_texts
from interp.data.packed_strings import PackedStrings
from interp.data.strings import Strings
from interp.stats.arrays import Array

# Literals, plain classes, groups and single quantifiers mean the same to Arrow as to Python.
_PLAIN_ATOM = r"""[\w ,:;/@#%&=<>!~'".)-]|\\[^\w\s]|\[\^?-?(?:\w-\w|[\w ,.;/@])+-?\]"""
_PLAIN_PATTERN = re.compile(rf"(?:[|^$(]|(?:{_PLAIN_ATOM})(?:[*+?]|\{{\d\d?(?:,\d?\d?)?\}})?)+", re.ASCII)
_MAPS: dict[str, Callable[[Texts], Texts]] = {
    "strupper": pc.ascii_upper,
    "strlower": pc.ascii_lower,
    "ascii reverse": pc.ascii_reverse,
    "strproper": pc.ascii_title,
    "strtrim": partial(pc.ascii_trim, characters=" "),
    "strltrim": partial(pc.ascii_ltrim, characters=" "),
    "strrtrim": partial(pc.ascii_rtrim, characters=" "),
}
_SAME_IN_PLAIN_TEXT = {
    **{
        f"u{name}": name
        for name in ("strupper", "strlower", "strtrim", "strltrim", "strrtrim", "strpos", "substr")
    },
    **dict.fromkeys(("strreverse", "ustrreverse"), "ascii reverse"),
}
_MEASURES: dict[str, Callable[[Texts], Array]] = {
    "strlen": lambda texts: np.diff(arrow.offsets_of(texts)),
    "ustrlen": lambda texts: arrow.numbers_of(pc.utf8_length(texts)),
    "real": lambda texts: np.nan_to_num(parsed_texts(texts), nan=MISSING),
}


def in_bulk(name: str, values: list[Any]) -> Any:
    """A function, by the first of its names, of values among which is a bulky column."""
    match name, values:
        case "+", _:
            return _joined(*values)
        case _, [Strings() as column] if name in _MAPS:
            return PackedStrings.like(column).mapped(_MAPS[name])
        case _, [Strings() as column] if name in _MEASURES:
            return PackedStrings.like(column).measured(_MEASURES[name])
        case "strpos", [Strings() as column, str(part)] if part:
            return PackedStrings.like(column).measured(partial(_positions, part)) + 1
        case "subinstr", [Strings() as column, str(old), str(new), float(count)] if old and not count < 1:
            most = int(count) if count < 2**31 else None
            return PackedStrings.like(column).mapped(partial(_replaced, old, new, most))
        case "rjust" | "ljust", [Strings() as column, int(width)]:  # for `outfile`
            pad = pc.utf8_lpad if name == "rjust" else pc.utf8_rpad
            return PackedStrings.like(column).mapped(partial(pad, width=width))
        case "substr", [Strings() as column, start, length]:
            return _part(PackedStrings.like(column).in_rows(), start, length)
        case "word", [Strings() as column, float(index)] if 1 <= abs(index) < 2**31 and not index % 1:
            column = PackedStrings.like(column)
            return column.mapped(partial(_word, int(index))) if _is_plain(column.used.texts, '"') else None
        case "regexm", [Strings() as column, str(pattern), 0.0] if _has_plain_groups(pattern):
            column = PackedStrings.like(column)
            return column.measured(partial(_matches, pattern)) if _is_plain(column.used.texts) else None
        case "regexs", [Strings() as column, str(pattern), 0.0, float(group)] if _has_plain_groups(pattern):
            column = PackedStrings.like(column)
            if _is_plain(column.used.texts) and 1 <= group <= re.compile(pattern).groups:
                return column.mapped(partial(_captured, pattern, int(group)))
        case "regexr" | "ustrregexra", [Strings() as column, str(pattern), str(new)]:
            column, most = PackedStrings.like(column), 1 if name == "regexr" else None
            if _is_plain_swap(pattern, new) and _is_plain(column.used.texts):
                return column.mapped(partial(_swapped, pattern, new, most))
        case "dates", [Strings() as column, str(unit), str(mask), float(top_year)]:
            column = PackedStrings.like(column)
            if arrow.is_ascii(column.used.texts):
                return column.measured(partial(parsed_dates, unit, mask, top_year))
        case _, [Strings() as column, *rest] if name in _SAME_IN_PLAIN_TEXT:
            column = PackedStrings.like(column)
            return (
                in_bulk(_SAME_IN_PLAIN_TEXT[name], [column, *rest]) if _is_plain(column.used.texts) else None
            )
        case "wordcount", [Strings() as column]:
            column = PackedStrings.like(column)
            return column.measured(_word_counts) if _is_plain(column.used.texts, '"') else None
        case "split", [Strings() as column, str(mark), bool(trim)]:
            texts = PackedStrings.like(column).in_rows()
            texts = pc.ascii_trim(texts, " ") if trim else texts
            lists = pc.split_pattern(texts, mark) if mark != " " else _between_blanks(texts)
            return PackedStrings.of_texts(lists.values), np.diff(_bounds(lists)).astype(np.intp)
    return None


def _joined(left: Strings | str, right: Strings | str) -> Strings:
    def join(first: Any, second: Any) -> Texts:
        return pc.binary_join_element_wise(first, second, arrow.to_text(""))

    if isinstance(right, str) and isinstance(left, Strings):
        return PackedStrings.like(left).mapped(partial(join, second=arrow.to_text(right)))
    assert isinstance(right, Strings)
    if isinstance(left, str):
        return PackedStrings.like(right).mapped(partial(join, arrow.to_text(left)))
    return PackedStrings.of_texts(
        join(PackedStrings.like(left).in_rows(), PackedStrings.like(right).in_rows())
    )


def _positions(part: str, texts: Texts) -> Array:
    return arrow.numbers_of(pc.find_substring(texts, part))


def _replaced(old: str, new: str, most: int | None, texts: Texts) -> Texts:
    return pc.replace_substring(texts, old, new, max_replacements=most)


def _matches(pattern: str, texts: Texts) -> Array:
    return arrow.flags_of(pc.match_substring_regex(texts, pattern))


def _has_plain_groups(pattern: str) -> bool:
    """The libraries may differ on what a repeated group keeps, and Arrow limits how often it repeats."""
    with suppress(re.error):  # it is reported on the usual path
        is_plain = _PLAIN_PATTERN.fullmatch(pattern) and not re.search(r"\)[*+{]", pattern)
        return bool(is_plain and re.compile(pattern))
    return False


def _captured(pattern: str, group: int, texts: Texts) -> Texts:
    """Every text matches."""
    named = re.sub(r"\\.|(\()", lambda piece: f"(?P<at{piece.start()}>" if piece[1] else piece[0], pattern)
    return pc.extract_regex(texts, named).field(group - 1)


def _is_plain_swap(pattern: str, new: str) -> bool:
    """Arrow treats anchors and empty matches in its own way."""
    is_anchored = re.search(r"\$|(?<!\[)\^|\\\[\^", pattern)
    return _has_plain_groups(pattern) and not (is_anchored or re.match(pattern, "") or set(new) & set("$\\"))


def _swapped(pattern: str, new: str, most: int | None, texts: Texts) -> Texts:
    return pc.replace_substring_regex(texts, pattern, new, max_replacements=most)


def _between_blanks(texts: Texts) -> Any:
    return pc.ascii_split_whitespace(texts) if _is_plain(texts) else pc.split_pattern_regex(texts, " +")


def _bounds(lists: Any) -> Array:
    return arrow.numbers_of(lists.offsets, f"i{lists.offsets.type.bit_width // 8}")


def _is_plain(texts: Texts, unwanted: str = "\x7f") -> bool:
    """Printable ASCII, about whose blanks and line ends all libraries agree."""
    content = arrow.bytes_of(texts)
    return content.min(initial=32) >= 32 and arrow.is_ascii(texts) and not (content == ord(unwanted)).any()


def _part(texts: Texts, start: Any, length: Any) -> Strings | None:
    """Bytes of other characters could be cut apart."""
    if not arrow.is_ascii(texts):
        return None
    sizes = np.diff(arrow.offsets_of(texts))
    is_inside = (np.abs(start) >= 1) & (np.abs(start) <= sizes) & np.logical_not(length < 1)
    start = np.trunc(np.nan_to_num(start).clip(-(2**40), 2**40)).astype(np.int64)
    firsts = (start - 1 + (start < 0) * (sizes + 1)) * is_inside
    stops = np.minimum(firsts + np.fmin(length, 2**40).astype(np.int64), sizes) * is_inside
    return PackedStrings.of_texts(arrow.cut(texts, firsts, stops))


def _word_counts(texts: Texts) -> Array:
    trimmed = pc.ascii_trim(texts, " ")
    return np.asarray(
        np.diff(_bounds(pc.ascii_split_whitespace(trimmed))) * (np.diff(arrow.offsets_of(trimmed)) > 0)
    )


def _word(index: int, texts: Texts) -> Texts:
    lists = pc.ascii_split_whitespace(pc.ascii_trim(texts, " "))
    bounds = _bounds(lists)
    places = bounds[:-1] + index - 1 if index > 0 else bounds[1:] + index
    is_there = (places >= bounds[:-1]) & (places < bounds[1:])
    words = lists.values.take(arrow.to_arrow(places * is_there)) if len(lists.values) else texts
    sizes = np.diff(arrow.offsets_of(words))
    return words if is_there.all() else arrow.cut(words, 0 * sizes, sizes * is_there)
