"""Regular expressions that are compiled when first used, since a short run needs few of them."""

import re
import struct
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, cast


class _Lazy:
    def __init__(self, make: Callable[..., re.Pattern[str]], *arguments: Any) -> None:
        self._make = partial(make, *arguments)

    def __getattr__(self, name: str) -> Any:
        found = vars(self)[name] = getattr(self._make(), name)
        return found


def lazy_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Use it through its own methods, not through the functions of `re`."""
    return cast("re.Pattern[str]", _Lazy(re.compile, source, flags))


def reduce_compiled(pattern: re.Pattern[str]) -> tuple[Any, ...]:
    """For a pickle that only this build of Python will read. An ordinary one compiles the pattern again."""
    tree = import_module("re._parser").parse(pattern.pattern, pattern.flags)
    words = import_module("re._compiler")._code(tree, pattern.flags)
    code = struct.pack(f"{len(words)}I", *words)
    return _Lazy, (_from_code, pattern.flags, code, pattern.groups, dict(pattern.groupindex))


def _from_code(flags: int, code: bytes, groups: int, numbers: dict[str, int]) -> re.Pattern[str]:
    names = {number: name for name, number in numbers.items()}
    words, in_order = memoryview(code).cast("I").tolist(), tuple(map(names.get, range(groups + 1)))
    pattern: re.Pattern[str] = import_module("_sre").compile("", flags, words, groups, numbers, in_order)
    return pattern
