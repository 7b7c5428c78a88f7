"""Many numbers to text, and back, through Arrow. What is out of the ordinary is left to the usual rules."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from interp.data.arrow_arrays import Texts, flags_of, numbers_of, to_arrow, to_text, to_texts
from interp.data.formats import Format
from interp.data.missing import MISSING, parse_numbers
from interp.stats.arrays import Array, Floats, Mask
from interp.stats.scans import has_fraction

_MOST_ROUNDED_DIGITS = 10  # beyond, Arrow writes exponents
_TENS = 10.0 ** np.arange(16)
_PLAIN_NUMBER = r"^-?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"


def shortest_texts(values: Array) -> Texts:
    """The fewest digits that read back to the same number. Zero may come out empty."""
    if (np.abs(values) < 2**53).all() and not has_fraction(values):  # spared exponent notation
        return to_arrow(values.astype(np.int64)).cast(pa.large_string())
    texts = to_arrow(values).cast(pa.large_string())
    return pc.replace_substring(pc.ascii_ltrim(texts, "0"), "-0.", "-.")  # no zero before the point


def respelled(texts: Texts, odd: Mask, values: Floats, spell: Callable[[float], str]) -> Texts:
    """With `spell` of their values in place of the `odd` ones."""
    if not odd.any():
        return texts
    levels, codes = np.unique(values[odd], return_inverse=True)
    places = np.arange(len(texts))
    places[odd] = len(texts) + codes
    return pa.concat_arrays([texts, to_texts(list(map(spell, levels.tolist())))]).take(to_arrow(places))


def fixed_texts(values: Floats, spec: Format, spell: Callable[[float], str]) -> Texts:
    """Unpadded, in %w.df. `spell` gives one number in that format."""
    scaled = np.fmin(np.abs(values), 1e15) * _TENS[spec.digits]
    whole, is_negative = np.rint(scaled), values < 0
    room = spec.width - (spec.digits > 0)
    most = np.where(is_negative, _TENS[min(room - 1, 12)], _TENS[min(room, 12)])
    is_plain = (
        (whole < most) & (np.abs(scaled - whole) < 0.499) & ~(is_negative & (spec.zeros | (whole == 0)))
    )
    texts = pc.ascii_lpad(shortest_texts(whole * is_plain), room if spec.zeros else spec.digits + 1, "0")
    if spec.digits:
        texts = pc.binary_replace_slice(texts, -spec.digits, -spec.digits, ".")
    signs = to_texts(["", "-"]).take(to_arrow(is_negative.view(np.int8)))
    return respelled(pc.binary_join_element_wise(signs, texts, to_text("")), ~is_plain, values, spell)


def general_texts(values: Floats, spec: Format, spell: Callable[[float], str]) -> Texts:
    """As `fixed_texts`, in %w.0g."""
    sizes, digits = np.abs(values), min(spec.width - 2, 15)
    is_plain = (sizes >= 0.01) & (sizes < _TENS[digits - 1])
    if digits > _MOST_ROUNDED_DIGITS or not has_fraction(values):
        is_plain = (sizes >= 1) & (sizes < _TENS[digits]) & (values == np.trunc(values))
        return respelled(shortest_texts(np.where(is_plain, values, 1)), ~is_plain, values, spell)
    scales = _TENS.take(digits - _TENS.searchsorted(sizes, "right"), mode="clip")
    scaled = np.where(is_plain, values, 1) * scales
    rounded = np.rint(scaled)
    is_plain &= np.abs(scaled - rounded) < 0.4999  # a near tie needs exact arithmetic
    return respelled(shortest_texts(rounded / scales), ~is_plain, values, spell)


def parsed_texts(texts: Texts) -> Floats:
    """As `parse_numbers`."""
    values = np.full(len(texts), np.nan)
    try:
        values[:] = numbers_of(texts.cast(pa.float64()), "f8")
    except pa.ArrowInvalid:
        plain = np.flatnonzero(flags_of(pc.match_substring_regex(texts, _PLAIN_NUMBER)))
        with suppress(pa.ArrowInvalid):
            values[plain] = numbers_of(texts.take(to_arrow(plain)).cast(pa.float64()), "f8")
    if len(odd := np.flatnonzero(~(np.abs(values) < MISSING))):
        encoded = texts.take(to_arrow(odd)).dictionary_encode()
        values[odd] = parse_numbers(encoded.dictionary.to_pylist())[numbers_of(encoded.indices, "i4")]
    return values
