"""String functions. Those named u... count characters; the rest count bytes and change only ASCII letters."""

import codecs
import re
import unicodedata
from collections.abc import Callable
from fnmatch import fnmatchcase
from itertools import groupby
from typing import Any, AnyStr

import numpy as np

from interp.data.formats import abbreviate, format_value, general
from interp.data.missing import MISSING, parse_number
from interp.data.spelling import formatted
from interp.errors import StataError, Unsupported
from interp.language.words import MAX_NAME_LENGTH, split_words
from interp.runtime.functions import bulk_result, function, map_distinct

_BLANK_RUN = re.compile(" {2,}")
_UNICODE_WORD = re.compile(r"\w+(?:(?:['’.]|(?<=\d),(?=\d))\w+)*|\S")
_LETTER_RUN = re.compile(r"[A-Za-z]+")
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|x[0-9a-fA-F]{2}|[0-7]{1,3}|[abfnrtv\\\"'])")
_SOUNDEX_DIGITS = dict(zip("BFPVCGJKQSXZDTLMNR", "111122222222334556", strict=True))
_ENCODING_ERRORS: dict[float, str] = {1: "replace", 2: "ignore", 3: "strict", 4: "backslashreplace"}

_SIMPLE: dict[tuple[str, str], Callable[..., Any]] = {
    ("strlen length", "s"): lambda text: len(text) if text.isascii() else len(text.encode()),
    ("ustrlen", "s"): len,
    ("strupper upper", "s"): lambda text: text.upper() if text.isascii() else text.encode().upper().decode(),
    ("strlower lower", "s"): lambda text: text.lower() if text.isascii() else text.encode().lower().decode(),
    ("ustrupper", "s|s"): lambda text, _locale="": text.upper(),
    ("ustrlower", "s|s"): lambda text, _locale="": text.lower(),
    ("ustrtitle", "s|s"): lambda text, _locale="": _UNICODE_WORD.sub(lambda word: word[0].capitalize(), text),
    ("strproper proper", "s"): lambda text: text.encode().title().decode(),
    ("strtrim trim", "s"): lambda text: text.strip(" "),
    ("strltrim ltrim", "s"): lambda text: text.lstrip(" "),
    ("strrtrim rtrim", "s"): lambda text: text.rstrip(" "),
    ("ustrtrim", "s"): str.strip,
    ("ustrltrim", "s"): str.lstrip,
    ("ustrrtrim", "s"): str.rstrip,
    ("strreverse reverse", "s"): lambda text: text.encode()[::-1].decode(errors="replace"),
    ("ustrreverse", "s"): lambda text: text[::-1],
    ("strrpos", "ss"): lambda text, part: text.encode().rfind(part.encode()) + 1,
    ("ustrleft", "sn"): lambda text, count: text[: int(count)] if count >= 1 else "",
    ("ustrright", "sn"): lambda text, count: text[-int(count) :] if count >= 1 else "",
    ("wordcount", "s"): lambda text: len(split_words(text)),
    ("ustrwordcount", "s|s"): lambda text, _locale="": len(_UNICODE_WORD.findall(text)),
    ("ustrword", "sn|s"): lambda text, index, _locale="": _nth(_UNICODE_WORD.findall(text), index),
    ("word", "sn"): lambda text, index: _nth(split_words(text, keep_quotes=True), index),
    ("char", "n"): lambda code: chr(int(code)) if 0 <= code < 256 else "",
    ("uchar", "n"): lambda code: chr(int(code)) if 0 <= code < 0xD800 or 0xE000 <= code < 0x110000 else "",
    ("uisdigit", "s"): lambda text: text[:1].isdecimal(),
    ("uisletter", "s"): lambda text: text[:1].isalpha(),
}
for (_names, _signature), _run in _SIMPLE.items():
    function(_names, _signature, each=True)(_run)


def _nth(words: list[str], index: float) -> str:
    """Counted from 1, or back from -1."""
    return words[int(index) - (index > 0)] if 1 <= abs(index) <= len(words) else ""


@function("usubstr", "snn", each=True)
def part_of(text: AnyStr, start: float, length: float) -> AnyStr:
    """A negative start counts from the end, and a missing length takes all the rest."""
    if not 1 <= abs(start) <= len(text) or length < 1:
        return text[:0]
    first = int(start) - 1 if start > 0 else len(text) + int(start)
    return text[first : first + int(length)] if length < MISSING else text[first:]


@function("substr bsubstr", "snn")
def substr(text: Any, start: Any, length: Any) -> Any:
    if (found := bulk_result("substr", [text, start, length])) is not None:
        return found
    if isinstance(start, float) and isinstance(length, float) and start >= 1 and length >= 1:
        cut = slice(int(start) - 1, int(start) - 1 + int(min(length, 2**40)))  # the same for every row
        return map_distinct(lambda one: one[cut] if one.isascii() else _bytes_of(one, start, length), [text])
    return map_distinct(_bytes_of, [text, start, length])


def _bytes_of(text: str, start: float, length: float) -> str:
    return part_of(text.encode(), start, length).decode(errors="replace")


@function("strpos index", "ss", each=True)
def strpos(text: str, part: str) -> int:
    return (text.find(part) if text.isascii() else text.encode().find(part.encode())) + 1


@function("ustrpos", "ss|n", each=True)
def ustrpos(text: str, part: str, start: float = 1) -> int:
    return text.find(part, int(start) - 1) + 1 if start >= 1 else 0


@function("ustrrpos", "ss|n", each=True)
def ustrrpos(text: str, part: str, end: float = MISSING) -> int:
    return text.rfind(part, 0, int(end) if 0 <= end < len(text) else len(text)) + 1


@function("indexnot", "ss", each=True)
def indexnot(text: str, allowed: str) -> int:
    rest = text.lstrip(allowed)
    return len(text.encode()) - len(rest.encode()) + 1 if rest else 0


@function("subinstr usubinstr", "sssn", each=True)
def subinstr(text: str, old: str, new: str, count: float) -> str:
    """A missing count replaces all."""
    if not old or count < 1:
        return text
    return text.replace(old, new, int(count)) if count < len(text) else text.replace(old, new)


@function("subinword", "sssn", each=True)
def subinword(text: str, old: str, new: str, count: float) -> str:
    if not old or count < 1:
        return text
    most = int(count) if count < len(text) else 0
    return re.sub(f"(?<![^ ]){re.escape(old)}(?![^ ])", lambda _: new, text, count=most)


@function("stritrim itrim", "s", each=True)
def stritrim(text: str) -> str:
    """Blanks at either end stay."""
    if "  " not in text:
        return text
    inner = text.strip(" ")
    return text.replace(inner, _BLANK_RUN.sub(" ", inner), 1)


@function("strmatch match", "ss", each=True)
def strmatch(text: str, pattern: str) -> bool:
    return fnmatchcase(text, pattern.replace("[", "[[]"))


@function("string strofreal", "c|s")
def string(value: Any, format_: Any = "%9.0g") -> Any:
    if isinstance(value, np.ndarray) and isinstance(format_, str) and _in_format(1.0, format_):
        return formatted(value, format_)
    return map_distinct(_in_format, [value, format_])


def _in_format(value: float, format_: str) -> str:
    """An invalid format gives the empty string."""
    if format_ == "%9.0g":
        return general(value)
    try:
        return format_value(value, format_).strip()
    except Unsupported:
        raise
    except StataError:
        return ""


@function("real", "s", each=True, gives="c")
def real(text: str) -> float:
    value = parse_number(text)
    return MISSING if value is None else value


@function("abbrev", "sn", each=True)
def abbrev(name: str, width: float) -> str:
    return abbreviate(name, max(int(width), 8 if "." in name else 5)) if width < MISSING else name


@function("plural", "ns|s", each=True)
def plural(count: float, singular: str, change: str = "+s") -> str:
    """`change` is the plural itself, or +suffix to add, or -suffix to remove."""
    if abs(count) == 1:
        return singular
    if change[:1] == "-":
        return singular.removesuffix(change[1:])
    return singular + change[1:] if change[:1] == "+" else change


@function("strtoname ustrtoname", "s|n", each=True)
def strtoname(text: str, guard_digit: float = 1) -> str:
    name = re.sub(r"\W", "_", text)
    return ("_" * bool(guard_digit and name[:1].isdigit()) + name)[:MAX_NAME_LENGTH]


@function("soundex", "s", each=True)
def soundex(text: str) -> str:
    letters = "".join(_LETTER_RUN.findall(text)).upper()
    sounds = [digit for digit, _ in groupby(_SOUNDEX_DIGITS.get(letter, "") for letter in letters)]
    return letters and (letters[0] + "".join(sounds[1:]) + "000")[:4]


@function("udstrlen", "s", each=True)
def display_columns(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text)


@function("ustrnormalize", "ss", each=True)
def normalize(text: str, form: str) -> str:
    if form == "nfkcc":
        return unicodedata.normalize("NFKC", text).casefold()
    known: dict[str, Any] = {name.lower(): name for name in ("NFC", "NFD", "NFKC", "NFKD")}
    return unicodedata.normalize(known[form], text) if form in known else ""


@function("ustrto", "ssn", each=True)
def encode(text: str, encoding: str, mode: float) -> str:
    """Strings are always Unicode here, so this drops or marks the characters that the encoding lacks."""
    try:
        return text.encode(encoding, _ENCODING_ERRORS[mode]).decode(encoding)
    except (LookupError, ValueError):
        return ""


@function("ustrunescape", "s", each=True)
def unescape(text: str) -> str:
    try:
        plain = _ESCAPE.sub(lambda escape: codecs.decode(escape[0], "unicode_escape"), text)
        return plain.encode("utf-16", "surrogatepass").decode("utf-16")  # joins surrogate pairs
    except UnicodeError:
        return ""


@function("ustrtohex", "s|n", each=True)
def to_hex(text: str, start: float = 1) -> str:
    codes = map(ord, part_of(text, start, 200))
    return "".join(f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}" for code in codes)
