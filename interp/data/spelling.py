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

_PLAIN_FORMAT = lazy_pattern(r"%([7-9]|1[0-8])\.0([gf])")
_BLOCK_ROWS = 1 << 15


def spelled(values: Floats, spell: Callable[[float], str]) -> Strings:
    """Each distinct number is spelled once."""
    codes, examples = distinct_rows([values])
    return Strings.of(map(spell, values[examples].tolist()))[codes]


def formatted(values: Floats, format_: str, labels: Mapping[float, str] | None = None) -> Strings:
    """Unpadded."""
    plain = _PLAIN_FORMAT.fullmatch(format_)
    spell: Callable[[float], str] = (
        partial(general, width=int(plain[1]))
        if plain and plain[2] == "g"
        else lambda value: format_value(value, format_).strip()
    )
    if labels:
        return spelled(values, lambda value: labels.get(value) or spell(value))
    if not (plain and seldom_repeats(len(values), lambda rows: values[rows].tolist())):
        return spelled(values, spell)
    from interp.data.number_texts import formatted_texts
    from interp.data.packed_strings import PackedStrings

    spec, parts = parse_format(format_), blocks(len(values), _BLOCK_ROWS)
    return PackedStrings.of_pieces(
        map_threads(lambda part: formatted_texts(values[part], spec, spell), parts)
    )


def parsed(column: Strings) -> Floats:
    """Each row's number or missing code; NaN if it spells none."""
    if not column.is_packed:
        places, texts = column.listed()
        return np.asarray(parse_numbers(texts)[places])
    from interp.data.number_texts import parsed_texts
    from interp.data.packed_strings import PackedStrings

    return PackedStrings.like(column).measured(parsed_texts)
