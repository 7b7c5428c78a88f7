"""Keeps built parsers on disk. lark's own cache holds only tables, and leaves most of the work to do."""

import os
import pickle
import re
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import lark
from lark.parsers.lalr_analysis import Action

from interp import __version__
from interp.language.patterns import reduce_compiled


def cached_parser(name: str, sources: str, build: Callable[[], lark.Lark]) -> lark.Lark:
    """`sources` is all that the parser is built from."""
    stamp = zlib.crc32(f"{sources}{__version__}{lark.__version__}{sys.version}".encode())
    # A pickle can run code, so the folder is the user's own. platformdirs would cost more than it saves.
    folder = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    path = Path(folder, "dostat", f"{name}-{stamp:08x}.parser")
    if not path.is_absolute():  # there is no home, and the working folder may be anyone's
        return build()
    with suppress(Exception):  # a damaged pickle can raise anything
        found: lark.Lark = pickle.loads(path.read_bytes())
        return found
    parser = build()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with (draft := path.with_suffix(f".{os.getpid()}")).open("wb") as file:
            contextual: Any = parser.parser.lexer
            for lexer in contextual.lexers.values():
                _ = lexer.scanner  # or each run would compile the patterns that it meets
            _Pickler(file).dump(parser)
        draft.replace(path)
    return parser


class _Pickler(pickle.Pickler):
    def reducer_override(self, held: object) -> Any:
        if isinstance(held, re.Pattern):
            return reduce_compiled(held)
        if isinstance(held, Action):  # lark tells Shift from Reduce by identity
            return held.name
        return (import_module, (held.__name__,)) if isinstance(held, ModuleType) else NotImplemented
