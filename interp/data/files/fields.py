"""Gives names and storage types to the columns of files that have neither."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np

from interp.data.missing import MISSING, parse_number, plain_numbers
from interp.data.storage import NUMERIC_TYPES, smallest_type
from interp.data.strings import Strings
from interp.data.variable import Variable
from interp.language.patterns import lazy_pattern
from interp.language.words import MAX_NAME_LENGTH, is_variable_name
from interp.stats.arrays import Floats
from interp.stats.scans import has_fraction

MAX_EXACT_INTEGER = 2.0**53
MAX_LABEL_LENGTH = 80
DECIMAL_COMMA_REASON = "has a decimal comma"
_LONG = NUMERIC_TYPES["long"]
_DECORATED_NUMBER = lazy_pattern(r"\s*[-−(]?[$€£]?\s?[-−]?\d+([.,'\s]\d{3})*([.,]\d+)?\s?[%€)]?\s*")
_DECIMAL_COMMA = lazy_pattern(r"\s*-?[\d.]*\d,(\d{1,2}|\d{4,})\s*")


def variable_names(headers: Sequence[str], fallbacks: Sequence[str], case: str) -> list[str]:
    """Headers without their illegal characters. One that is then unusable or repeated gets its fallback."""
    names: dict[str, None] = {}
    for header, fallback in zip(headers, fallbacks, strict=True):
        name = re.sub(r"\W", "", header).lstrip("0123456789")[:MAX_NAME_LENGTH]
        name = name.lower() if case == "lower" else name.upper() if case == "upper" else name
        if not is_variable_name(name) or name in names:
            name = fallback
        while name in names:
            name += "_"
        names[name] = None
    return list(names)


def field_number(text: str) -> float | None:
    """The number in a field; an empty one is missing."""
    return parse_number(text) if text.strip() else MISSING


def loses_digits(text: str, number: float) -> bool:
    digits = re.sub(r"\.0*$", "", text.strip().lstrip("+-"))
    return abs(number) >= MAX_EXACT_INTEGER and digits.isdecimal() and int(digits) != abs(number)


def numeric_variable(name: str, values: Floats, fractional: str) -> Variable:
    """In the smallest type. As in Stata, a whole number beyond long makes it double, even among fractions."""
    if values.min(initial=0) < _LONG.lowest or values.max(initial=0) >= _LONG.missing:
        large = values.compress((values < _LONG.lowest) | ((values >= _LONG.missing) & (values < MISSING)))
        if (large == np.trunc(large)).any():
            return Variable.of(name, values, "double")
    has_early_fraction = has_fraction(values[:1000])  # spares a pass over the rest
    return Variable.of(name, values, fractional if has_early_fraction else smallest_type(values, fractional))


class FieldReader:
    """Turns columns of text into variables, and collects notes on those that only nearly hold numbers."""

    def __init__(self, fractional: str, decimal_mark: str = ".", group_mark: str = "") -> None:
        self.fractional = fractional
        self.notes: list[str] = []
        marks = (decimal_mark, "."), (group_mark, "")
        self._marks = {ord(mark): plain for mark, plain in marks if mark not in ("", plain)}

    def number(self, text: str) -> float | None:
        return field_number(text if text == "." else text.translate(self._marks))

    def plain_variable(self, fields: Sequence[str]) -> Variable | None:
        """An unnamed variable, if every field is a plain number. Most columns need nothing more."""
        if self._marks or not (np.abs(numbers := plain_numbers(fields)) < MAX_EXACT_INTEGER).all():
            return None
        return numeric_variable("", numbers, self.fractional)

    def variable(self, name: str, fields: Strings, *, force_numeric: bool = False) -> Variable:
        if fields.is_packed and not force_numeric and self._are_words(fields[slice(0, 1000)].tolist()):
            return Variable.of(name, fields)
        fields = fields.compact()
        texts = fields.pool.tolist()
        numbers = np.full(len(texts), np.nan) if self._marks else plain_numbers(texts)
        for place in np.flatnonzero(~(np.abs(numbers) < MAX_EXACT_INTEGER)):
            number = self.number(text := texts[place])
            if not force_numeric and (number is None or loses_digits(text, number)):
                self.explain(name, texts, text)
                return Variable.of(name, fields)
            numbers[place] = MISSING if number is None else number
        return numeric_variable(name, numbers, self.fractional).take(fields.codes)

    def explain(self, name: str, texts: list[str], culprit: str) -> None:
        """Note why a column stays a string, if it looks meant to be numeric."""
        words = (text for text in texts if self.number(text) is None)
        if self.number(culprit) is not None:
            reason = "has more digits than a double holds"
        elif _DECORATED_NUMBER.fullmatch(culprit) and all(map(_DECORATED_NUMBER.fullmatch, words)):
            reason = DECIMAL_COMMA_REASON if _DECIMAL_COMMA.fullmatch(culprit) else "is not a plain number"
        elif self._mostly_numbers(texts):
            reason = "is not a number"
        else:
            return
        self.notes.append(f'{name} is a string variable because "{culprit[:40]}" {reason}')

    def _are_words(self, texts: list[str]) -> bool:
        """Whether some of a column's texts show that it is a string variable, and needs no note."""
        return (
            sum(self.number(text) is None and not _DECORATED_NUMBER.fullmatch(text) for text in set(texts))
            > 3
        )

    def _mostly_numbers(self, texts: list[str]) -> bool:
        words = list(islice((text for text in texts if self.number(text) is None), 4))
        return len(words) < 4 and sum(1 for text in texts if text.strip()) > len(words)
