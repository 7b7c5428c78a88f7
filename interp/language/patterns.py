"""Regular expressions that are compiled when first used, since a short run needs few of them."""

import re
from typing import Any, cast


class _Lazy:
    def __init__(self, source: str, flags: int) -> None:
        self._arguments = source, flags

    def __getattr__(self, name: str) -> Any:
        found = vars(self)[name] = getattr(re.compile(*self._arguments), name)
        return found


def lazy_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Use it through its own methods, not through the functions of `re`."""
    return cast("re.Pattern[str]", _Lazy(source, flags))
