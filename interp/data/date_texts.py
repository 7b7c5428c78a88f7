"""Long columns of distinct times to text and back, through Arrow."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow.compute as pc

from interp.data import arrow_arrays as arrow
from interp.data import dates
from interp.data.arrow_arrays import Texts
from interp.data.date_formats import DateFormat
from interp.data.date_parsing import assemble, compile_mask, field_number
from interp.data.missing import to_nan
from interp.data.number_texts import respelled
from interp.stats.arrays import Floats
from interp.stats.grouping import distinct_rows

_DIGITS_AS_ZERO = np.array([ord("0") if chr(byte) in "0123456789" else byte for byte in range(256)], np.uint8)


def clock_texts(values: Floats, format_: DateFormat, spell: Callable[[float], str]) -> Texts:
    """Unpadded. A day, an hour, a minute and a second each repeat, so each is spelled once."""
    days = dates.to_days(format_.unit, to_nan(values))
    is_odd = np.isnan(days)
    hour, minute, milliseconds = dates.time_of_day(format_.unit, np.where(is_odd, 0, values))
    clock = {"day": np.nan_to_num(days), "hour": hour, "minute": minute}
    clock |= {"second": milliseconds // 1000, "fraction": milliseconds % 1000}
    columns: list[Any] = []
    for field, text_of in format_.runs():
        codes, examples = distinct_rows([clock[field]])
        texts = arrow.to_texts([text_of(int(value)) for value in clock[field][examples].tolist()])
        columns.append(texts.take(arrow.to_arrow(codes)))
    joined = pc.binary_join_element_wise(*columns, arrow.to_text(""))
    return respelled(pc.ascii_trim(joined, " "), is_odd, values, spell)


def parsed_dates(unit: str, mask: str, top_year: float, texts: Texts) -> Floats:
    """As `parse_dates`, for ASCII days or times. Texts that differ only in digits are matched once."""
    result = np.full(len(texts), np.nan)
    pattern, century = compile_mask(mask, unit)
    if pattern is None:
        return result
    offsets = arrow.offsets_of(texts)
    shapes = arrow.joined_texts(
        offsets - offsets[0], _DIGITS_AS_ZERO.take(arrow.bytes_of(texts))
    ).dictionary_encode()
    matches = [pattern.fullmatch(shape.lower()) for shape in shapes.dictionary.to_pylist()]
    codes = arrow.numbers_of(shapes.indices, "i4")
    if not len(rows := np.flatnonzero(np.array([match is not None for match in matches], bool)[codes])):
        return result
    texts, codes = texts.take(arrow.to_arrow(rows)), codes[rows]

    def numbers(field: str) -> Floats:
        if len(field) > 1:  # a word, which is part of the shape
            return np.array([field_number(field, (match and match[field]) or "") for match in matches])[codes]
        starts, stops = np.array([_span(match, field) for match in matches]).T[:, codes]
        values, is_there = np.full(len(codes), np.nan), stops > starts
        digits = arrow.cut(texts, starts, stops).take(arrow.to_arrow(np.flatnonzero(is_there)))
        values[is_there] = arrow.numbers_of(digits.cast("float64"), "f8")
        return values

    result[rows] = assemble(unit, {field: numbers(field) for field in pattern.groupindex}, century, top_year)
    return result


def _span(match: re.Match[str] | None, field: str) -> tuple[int, int]:
    return match.span(field) if match and match[field] else (0, 0)
