"""Loads the lark grammars and turns lark's errors into Stata's."""

import re
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from lark import Lark, UnexpectedInput

from interp.errors import StataError
from interp.language.parser_cache import cached_parser

_HINTS = {
    r"=[<>]": "the = comes second: >= or <=",
    r"=": "to compare, use ==",
    r"//|(?<=/)/": "// and /// need a blank before them",
    r";": "a command ends with its line, unless #delimit ; is in force",
    r"[\u2010-\u2015−×÷≤≥≠]": "this sign comes from a word processor; retype it with the keyboard's own",
}


class Parser:
    """One grammar, loaded on first use, with the object that builds its nodes while it parses."""

    def __init__(self, name: str, starts: list[str], builder: object, hints: Mapping[str, str] = {}) -> None:
        """`builder` has a method for each rule, as a lark Transformer does.

        `hints` are for common mistakes, each under a pattern that matches where the parse fails.
        """
        self._hints = {**_HINTS, **hints}
        self._name = name
        self._starts = starts
        self._builder = builder
        self._lark: Lark | None = None

    def parse(self, text: str, start: str) -> Any:
        if self._lark is None:
            self._lark = self._load()
        try:
            return self._lark.parse(text, start)
        except UnexpectedInput as fault:
            raise _explain(text, fault, self._hints) from None

    def _load(self) -> Lark:
        path = Path(import_module("interp.grammar").__path__[0], f"{self._name}.lark")
        grammars = [each.read_text("utf-8") for each in (path, path.with_stem("strings"))]
        return cached_parser(
            self._name,
            repr([grammars, self._starts, list(vars(type(self._builder)))]),
            lambda: Lark.open(str(path), parser="lalr", start=self._starts, transformer=self._builder),
        )


def _explain(text: str, fault: UnexpectedInput, hints: Mapping[str, str]) -> StataError:
    token = getattr(fault, "token", None)
    at_end = token is not None and token.type == "$END"
    offset = len(text) if at_end else fault.pos_in_stream or 0
    bare = "".join(text.split('"')[::2])
    unclosed = sum(map(bare.count, "([")) - sum(map(bare.count, ")]"))
    if unclosed:
        message = "too few ')' or ']'" if unclosed > 0 else "too many ')' or ']'"
        return StataError(132, message, span=(text, offset))
    hint = next((hint for pattern, hint in hints.items() if re.compile(pattern).match(text, offset)), "")
    return StataError(198, "invalid syntax", hint=hint, span=(text, offset))
