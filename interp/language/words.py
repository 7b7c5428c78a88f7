"""Names, quotes, abbreviations and the blank-separated words of a macro."""

import re
from collections.abc import Iterable
from functools import lru_cache

from interp.errors import invalid_name

MAX_NAME_LENGTH = 32
_RESERVED = re.compile(
    r"_all|_b|byte|_coef|_cons|double|float|if|in|int|long|_n|_N|_pi|_pred|_rc|_se|_skip|str\d+|strL|using|with"
)
_COMPOUND_MARK = re.compile('`"|"\'')
_BARE_WORD = re.compile(r"\S+")


def is_name(text: str) -> bool:
    return text.isidentifier() and len(text) <= MAX_NAME_LENGTH


@lru_cache(maxsize=1024)
def is_variable_name(text: str) -> bool:
    return is_name(text) and not _RESERVED.fullmatch(text)


def checked_name(text: str) -> str:
    if not is_name(text):
        raise invalid_name(text)
    return text


def checked_macro_name(text: str) -> str:
    """Unlike other names, a macro's may start with a digit."""
    if not 0 < len(text) <= MAX_NAME_LENGTH or not f"_{text}".isidentifier():
        raise invalid_name(text)
    return text


def quoted_end(text: str, start: int) -> int:
    """The index just past the string that opens at `start`; `start` itself if none does."""
    if text.startswith('"', start):
        return text.find('"', start + 1) + 1 or len(text)
    if not text.startswith('`"', start):
        return start
    depth = 0
    for mark in _COMPOUND_MARK.finditer(text, start):
        depth += 1 if mark[0] == '`"' else -1
        if not depth:
            return mark.end()
    return len(text)


def unquote(text: str) -> str:
    """Drop the quotes around `text`, if it is one quoted string."""
    if not text or quoted_end(text, 0) < len(text):
        return text
    return text[1:].removesuffix('"') if text[0] == '"' else text[2:].removesuffix("\"'")


def quote(text: str) -> str:
    return f'`"{text}"\''


def split_words(text: str, *, keep_quotes: bool = False) -> list[str]:
    """Split at blanks; a quoted string is one word."""
    if '"' not in text:
        return text.split()
    words, position = [], 0
    while match := _BARE_WORD.search(text, position):
        end = quoted_end(text, match.start())
        position = end if end > match.start() else match.end()
        words.append(text[match.start() : position])
    return words if keep_quotes else [unquote(word) for word in words]


@lru_cache(maxsize=4096)
def abbreviations(spelling: str) -> tuple[str, ...]:
    """Every accepted form of a word whose capitals mark its shortest: REGress gives reg, regr ... regress."""
    capitals = [index for index, letter in enumerate(spelling) if letter.isupper()]
    shortest = capitals[-1] + 1 if capitals else len(spelling)
    return tuple(spelling[:length].lower() for length in range(shortest, len(spelling) + 1))


def match_keyword(word: str, spellings: Iterable[str]) -> str | None:
    """The full lowercase form of the first spelling that `word` abbreviates."""
    return next((spelling.lower() for spelling in spellings if word in abbreviations(spelling)), None)
