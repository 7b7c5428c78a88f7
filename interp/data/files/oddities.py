"""Signs that imported data hold more than observations. They are kept, as in Stata, but pointed out."""

import re

import numpy as np

from interp.data.dataset import Dataset
from interp.data.variable import Variable
from interp.language.patterns import lazy_pattern

_TOTAL = lazy_pattern(r"\s*(grand )?totals?:?\s*", re.IGNORECASE)


def oddities(data: Dataset) -> list[str]:
    if data.nobs < 2 or len(data.names) < 2:
        return []
    notes, first = [], data[data.names[0]]
    if _has_empty_rows(data):
        notes.append("empty rows were read as observations whose values are all missing")
    if first.is_string and _TOTAL.fullmatch(word := first.strings.at(-1)) and _is_single(first, word):
        notes.append(f'the last row, "{word.strip()}", was read as an observation')
    padded = [each.name for each in data if each.is_string and each.strings.at(0).startswith(" ")]
    if padded:
        notes.append(f"values of {padded[0]} begin with a space; strtrim() removes it")
    return notes


def _is_single(variable: Variable, text: str) -> bool:
    return int(np.count_nonzero(variable.strings.equals(text))) == 1


def _has_empty_rows(data: Dataset) -> bool:
    if not all(each.is_string or each.has_missing for each in data):
        return False
    empty = np.ones(data.nobs, bool)
    for variable in data:
        empty &= variable.missing()
    return bool(empty.any())
