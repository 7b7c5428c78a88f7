"""Declaring commands, and finding one from the first words of a line."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple

from interp.errors import StataError, near_match, not_implemented
from interp.language.words import abbreviations

if TYPE_CHECKING:
    from interp.runtime.arguments import Arguments
    from interp.runtime.session import Session

Handler = Callable[["Session", "Arguments"], None]
ByMode = Literal["repeat", "groups"] | None
_NOT_IN_WORD = re.compile(r"\W")


class Command(NamedTuple):
    name: str
    run: Handler
    syntax: str | None
    by: ByMode
    prefix: bool
    control: bool
    lacks: str
    forms: tuple[str, ...] = ()


DECLARED: dict[str, Command] = {}


def command(
    names: str,
    syntax: str | None = None,
    *,
    by: ByMode = None,
    prefix: bool = False,
    control: bool = False,
    lacks: str = "",
    forms: tuple[str, ...] = (),
) -> Callable[[Handler], Handler]:
    """Declare a built-in command.

    names    full names, separated by commas; a subcommand is two words: "estat hettest, hettest"
    syntax   what it takes, in Stata's `syntax` language; None hands over `args.text` untouched
    by       "repeat" runs it once for each by-group; "groups" runs it once, to use `args.by` itself
    prefix   `syntax` covers the text before the first colon, and `args.inner` is the command after it
    control  it may take a block, and the data are not rolled back when it fails: for commands that only
             run other commands, or never touch the data and run often
    lacks    real Stata options that are not implemented, spelled as in `syntax`
    forms    in place of `syntax`, those that it may bind for itself; for help, completion and the checker
    """

    def declare(run: Handler) -> Handler:
        for name in names.split(", "):
            DECLARED[name] = Command(name, run, syntax, by, prefix, control, lacks, forms)
        return run

    return declare


class CommandTable:
    """Maps typed names to commands, importing a command's module when it is first used."""

    def __init__(self, modules: Mapping[str, str], lacking: Callable[[], frozenset[str]]) -> None:
        """`modules` gives each module's commands, with capitals marking the shortest abbreviations."""
        self.modules: dict[str, str] = {}
        self._lacking = lacking
        self._words: dict[str, str] = {}
        self._subcommands: dict[str, dict[str, str]] = {}
        for module, spellings in modules.items():
            for spelling in spellings.split(", "):
                first, _, second = spelling.partition(" ")
                self.modules[spelling.lower()] = module
                _enter(self._words, first)
                if second:
                    _enter(self._subcommands.setdefault(first.lower(), {}), second)

    def find(self, word: str, rest: str) -> tuple[Command, str] | None:
        """The command that a line's first word names, and the text left for it."""
        name = self._words.get(word)
        if name is None:
            return None
        if name in self._subcommands:
            name, rest = self._with_subcommand(name, rest)
        if name not in DECLARED:
            import_module(self.modules[name])
        return DECLARED[name], rest

    def unknown(self, word: str) -> StataError:
        if word in self._lacking():
            return not_implemented(f"command {word}", word, 199)
        return StataError(
            199, f"command {word} is unrecognized", word, near_match(word, set(self._words.values()))
        )

    def _with_subcommand(self, family: str, rest: str) -> tuple[str, str]:
        word = rest.partition(" ")[0]
        word = word if word.isalpha() else _NOT_IN_WORD.split(word, 1)[0]
        after = rest[len(word) :].lstrip()
        known = self._subcommands[family]
        if family in self.modules and after.startswith(("=", "[")):
            return family, rest  # `matrix l = ...` defines a matrix named l
        if word in known:
            return f"{family} {known[word]}", after
        if f"{family} {word}" in self._lacking():
            raise not_implemented(f"{family} {word}", word)
        if family in self.modules:
            return family, rest
        hint = near_match(word, known.values()) or f"use one of: {', '.join(sorted(set(known.values())))}"
        raise StataError(
            198, f"{family}: unknown subcommand {word}" if word else "invalid syntax", word, hint
        )


def _enter(words: dict[str, str], spelling: str) -> None:
    """A full name wins over another name's abbreviation."""
    if (name := spelling.lower()) != spelling:
        for abbreviation in abbreviations(spelling):
            words.setdefault(abbreviation, name)
    words[name] = name
