"""Lists of numbers: `1 2 5`, `1/10`, `0(.5)3`, `10 20 to 50`."""

import math
import re

from interp.errors import StataError
from interp.language.patterns import lazy_pattern

MAX_NUMLIST = 2500
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_ELEMENT = lazy_pattern(
    rf"""[\s,]*(?P<first>{_NUMBER})
    (?: \s*/\s*(?P<unit_last>{_NUMBER})
      | \s*[(\[]\s*(?P<step>{_NUMBER})\s*[)\]]\s*(?P<last>{_NUMBER})
      | [\s,]+(?P<second>{_NUMBER})\s*(?:to|:)\s*(?P<to>{_NUMBER})
    )?(?=[\s,]|$)""",
    re.VERBOSE,
)
_MISSING = lazy_pattern(r"(?<![^\s,])(\.[a-z]?)(?![^\s,])")


def parse_range(text: str) -> tuple[float, float, int]:
    """The first value, step and count of one upward range, as `forvalues` takes it."""
    match = _ELEMENT.fullmatch(text.strip())
    if not match or match.lastgroup == "first":
        raise StataError(198, "invalid syntax", text.strip(), "write a range, such as 1/10 or 0(5)100")
    return _progression(match, may_descend=False)


def parse_with_missing(text: str) -> list[float | str]:
    """A numlist that may hold missing values, which stay as they are spelled: `1/3 . .a`."""
    return [
        item
        for index, part in enumerate(_MISSING.split(text))
        for item in ([part] if index % 2 else parse_numlist(part))
    ]


def parse_numlist(text: str, limit: int = MAX_NUMLIST) -> list[float]:
    numbers: list[float] = []
    text, position = text.strip(" ,"), 0
    while position < len(text):
        match = _ELEMENT.match(text, position)
        if not match:
            if _MISSING.match(rest := text[position:].strip(" ,")):
                raise StataError(127, "invalid numlist has missing values", rest)
            raise StataError(121, "invalid numlist", rest)
        first, step, count = _progression(match, may_descend=True)
        if len(numbers) + count > limit:
            raise StataError(123, "invalid numlist has too many elements")
        # Thirteen digits, as Stata keeps, so that 0(.1)1 holds .3 rather than .30000000000000004.
        numbers += [first, *(float(f"{first + index * step:.13g}") for index in range(1, count))][:count]
        position = match.end()
    return numbers


def _progression(match: re.Match[str], *, may_descend: bool) -> tuple[float, float, int]:
    first = float(match["first"])
    if match["unit_last"]:
        last = float(match["unit_last"])
        step = -1.0 if may_descend and last < first else 1.0
    elif match["step"]:
        step, last = float(match["step"]), float(match["last"])
    elif match["second"]:
        step, last = float(match["second"]) - first, float(match["to"])
    else:
        return first, 1.0, 1
    if not step or not math.isfinite(steps := (last - first) / step):
        raise StataError(121, "invalid numlist", match[0].strip())
    return first, step, max(0, math.floor(steps + 1e-9) + 1)
