"""Keeps built parsers on disk. They load four times as fast as the tables that lark's own cache holds."""

import os
import pickle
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


def cached_parser(name: str, sources: str, build: Callable[[], lark.Lark]) -> lark.Lark:
    """`sources` is all that the parser is built from."""
    stamp = zlib.crc32(f"{sources}{lark.__version__}{sys.version}".encode())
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
            _Pickler(file).dump(parser)
        draft.replace(path)
    return parser


class _Pickler(pickle.Pickler):
    def reducer_override(self, held: object) -> Any:
        if isinstance(held, Action):  # lark tells Shift from Reduce by identity
            return held.name
        return (import_module, (held.__name__,)) if isinstance(held, ModuleType) else NotImplemented
