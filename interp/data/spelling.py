"""Columns of numbers as strings, and of strings as numbers."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from interp.data.formats import format_value, general, parse_format
from interp.data.missing import parse_numbers
from interp.data.strings import Strings, seldom_repeats
from interp.language.patterns import lazy_pattern
from interp.stats.arrays import Floats, blocks
from interp.stats.grouping import distinct_rows
from interp.stats.threads import map_threads

_PLAIN_GENERAL = lazy_pattern(r"%([7-9]|1[0-8])\.0g")
_BLOCK_ROWS = 1 << 15
_VALUES_WORTH_ARROW = 30_000


def spelled(values: Floats, spell: Callable[[float], str]) -> Strings:
    """Each distinct number is spelled once."""
    codes, examples = distinct_rows([values])
    return Strings.of(map(spell, values[examples].tolist()))[codes]


def formatted(values: Floats, format_: str, labels: Mapping[float, str] | None = None) -> Strings:
    """Unpadded."""
    spec = parse_format(format_)
    is_general = spec.kind == "g" and _PLAIN_GENERAL.fullmatch(format_)
    spell: Callable[[float], str] = (
        partial(general, width=spec.width)
        if is_general
        else lambda value: format_value(value, format_).strip()
    )
    if labels:
        return spelled(values, lambda value: labels.get(value) or spell(value))
    is_fixed = (
        spec.kind == "f" and not (spec.commas or spec.decimal_comma) and spec.digits + 2 < min(spec.width, 12)
    )
    is_usual = is_general or is_fixed or spec.unit in ("c", "C")
    if not is_usual:
        return spelled(values, spell)
    codes = None
    if not seldom_repeats(len(values), lambda rows: values[rows].tolist()):
        codes, examples = distinct_rows([values])
        values = values[examples]
        if len(values) < _VALUES_WORTH_ARROW:
            return Strings.of(map(spell, values.tolist()))[codes]
    from interp.data.date_formats import parse_date_format
    from interp.data.date_texts import clock_texts
    from interp.data.number_texts import fixed_texts, general_texts
    from interp.data.packed_strings import PackedStrings

    if spec.unit:  # whole, so that each day is spelled once
        return PackedStrings.of_texts(clock_texts(values, parse_date_format(spec.date), spell), codes)
    texts_of, parts = general_texts if is_general else fixed_texts, blocks(len(values), _BLOCK_ROWS)
    pieces = map_threads(lambda part: texts_of(values[part], spec, spell), parts, least=2)
    return PackedStrings.of_pieces(pieces, codes)


def parsed(column: Strings) -> Floats:
    """Each row's number or missing code; NaN if it spells none."""
    if not column.is_packed:
        places, texts = column.listed()
        return np.asarray(parse_numbers(texts)[places])
    from interp.data.number_texts import parsed_texts
    from interp.data.packed_strings import PackedStrings

    return PackedStrings.like(column).measured(parsed_texts)
