"""Checks a command line against a declared syntax, and gives its parts their meanings."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from interp.data.dataset import Dataset
from interp.data.missing import MISSING, parse_number
from interp.data.varlist import Part, Term, expand_new, expand_terms
from interp.errors import StataError, invalid_option, invalid_syntax, not_implemented, option_not_allowed
from interp.language.declaration import Declaration, Element, parse_declaration
from interp.language.numlist import parse_numlist
from interp.language.shape import Clauses, Option, Weight, parse_clauses, parse_options, split_at
from interp.language.words import checked_name, match_keyword, unquote
from interp.runtime.arguments import Arguments
from interp.runtime.command import Command
from interp.runtime.operators import COMPARISONS

if TYPE_CHECKING:
    from interp.runtime.session import Session

_LARGEST_INTEGER = 2**31 - 1
_WEIGHT_NAMES = {
    "aweight": "analytic",
    "fweight": "frequency",
    "pweight": "sampling",
    "iweight": "importance",
}


def bind(args: Arguments, command: Command) -> Arguments:
    if command.syntax is None:
        return args
    text = args.text
    if command.prefix:
        text, *inner = split_at(text, "COLON", 1)
        if not inner or not inner[0]:
            raise StataError(198, "invalid syntax", hint=f"{command.name} needs a colon and then a command")
        args.inner = inner[0]
    return bind_syntax(args, text, command.syntax, command.lacks)


def bind_syntax(args: Arguments, text: str, syntax: str, lacks: str = "") -> Arguments:
    """Bind `text` into `args`. A command with several forms declares no syntax and calls this itself."""
    return bind_declaration(args, text, parse_declaration(syntax), lacks)


def bind_declaration(args: Arguments, text: str, declaration: Declaration, lacks: str) -> Arguments:
    args.clauses = clauses = parse_clauses(text)
    _bind_main(args, clauses, declaration)
    args.expression, args.using = _checked_clauses(clauses, declaration)
    if clauses.weight is not None:
        _bind_weight(args, clauses.weight, declaration)
    args.options, args.other_options = _bind_options(args.session, clauses.options, declaration, lacks)
    return args


@lru_cache(maxsize=4096)
def _checked_clauses(clauses: Clauses, declaration: Declaration) -> tuple[str, str]:
    """The expression after = and the file after `using`, once the clauses are known to be allowed."""
    main = declaration.main
    given = {"if": clauses.condition, "in": clauses.range, "using": clauses.using}
    given["=exp"] = None if main and (main.has("equalok") or main.has("everything")) else clauses.assignment
    for name, value in given.items():
        element = declaration.clauses.get(name)
        if value is not None and element is None and not (main and main.has("everything")):
            raise StataError(101, f"{name} not allowed", "=" if name == "=exp" else name)
        if value is None and element is not None and not element.optional:
            raise StataError(100, f"{name} required")
        if value == "":
            if name == "=exp" and clauses.condition is not None:
                raise StataError(111, "if not found", "if", "an expression belongs between = and if")
            raise invalid_syntax(hint=f"something must follow {name.removesuffix('exp')}")
    return given["=exp"] or "", unquote(clauses.using or "")


def bind_options(
    session: Session, options: str | Sequence[Option], syntax: str, lacks: str = ""
) -> Arguments:
    """Bind optional options on their own, such as `args.other_options` or the inside of `legend()`."""
    args = Arguments(session, "", "")
    parsed = parse_options(options) if isinstance(options, str) else options
    args.options, args.other_options = _bind_options(
        session, parsed, parse_declaration(f"[, {syntax}]"), lacks
    )
    return args


def _bind_main(args: Arguments, clauses: Clauses, declaration: Declaration) -> None:
    element, data = declaration.main, args.session.data
    args.main = text = clauses.main
    if element is None:
        if text:
            raise StataError(101, "varlist not allowed", text.split()[0])
        return
    if element.has("equalok"):
        args.main = text = clauses.body
    elif element.has("everything"):
        args.main = text = str(
            clauses._replace(options=(), weight=None if declaration.weights else clauses.weight)
        )
    if not text and not element.optional:
        missing = {"anything": "something", "name": "name", "namelist": "namelist"}.get(
            element.word, "varlist"
        )
        raise StataError(100, f"{missing} required")
    if element.word in ("varlist", "varname"):
        if not text and element.word == "varlist" and element.setting("default") != "none":
            wanted = [each for each in data if not (element.has("numeric") and each.is_string)]
            args.terms = [(Part(each.name),) for each in wanted]
        elif text:
            args.terms = _terms(data, text, element.word, element)
        args.names = [term[0].name for term in args.terms]
    elif element.word in ("newvarlist", "newvarname") and text:
        new = _counted(expand_new(data, text), element.word, element)
        args.names, args.types = [name for name, _ in new], [type_ for _, type_ in new]
    elif element.word in ("name", "namelist") and text:
        args.names = _counted([checked_name(word) for word in text.split()], element.word, element)


def _terms(data: Dataset, text: str, kind: str, element: Element) -> list[Term]:
    terms = expand_terms(data, text, factors=element.has("fv"), series=element.has("ts"))
    if element.has("numeric") or element.has("string"):
        for part in (part for term in terms for part in term):
            if data[part.name].is_string == element.has("numeric"):
                wrong = "string" if element.has("numeric") else "numeric"
                message = f"{wrong} variables not allowed in varlist;\n{part.name} is a {wrong} variable"
                raise StataError(109, message, part.name)
    return _counted(terms, kind, element)


def _counted(items: list[Any], kind: str, element: Element) -> list[Any]:
    least, most = _limits(kind, element)
    if least <= len(items) <= most:
        return items
    code, amount = (102, "few") if len(items) < least else (103, "many")
    raise StataError(code, f"too {amount} {'names' if kind.startswith('name') else 'variables'} specified")


@lru_cache(maxsize=1024)
def _limits(kind: str, element: Element) -> tuple[int, float]:
    is_single = kind.endswith("name")
    return int(element.setting("min") or is_single), float(element.setting("max") or is_single or "inf")


def _bind_weight(args: Arguments, weight: Weight, declaration: Declaration) -> None:
    if not declaration.weights and declaration.main and declaration.main.has("everything"):
        return
    if not declaration.weights:
        raise StataError(101, "weights not allowed", "[")
    if weight.kind == "weight":
        weight = weight._replace(kind=declaration.weights[0])
        args.session.emit(f"({_WEIGHT_NAMES[weight.kind]} weights assumed)")
    if weight.kind not in declaration.weights:
        raise StataError(101, f"{weight.kind}s not allowed", "[")
    args.weight = weight


def _bind_options(
    session: Session, given: Sequence[Option], declaration: Declaration, lacks: str
) -> tuple[dict[str, Any], list[Option]]:
    values: dict[str, Any] = {}
    others = []
    for option in given:
        fitting = declaration.spellings.get(option.name, [])
        element = next(
            (each for each in fitting if (each.details is None) == (option.argument is None)), None
        )
        if element is not None and (element.name not in values or option.argument is None):
            values[element.name] = (
                True if option.argument is None else _option_value(session, element, option)
            )
        elif lacking := match_keyword(option.name, lacks.split()):
            raise not_implemented(f"option {lacking}", option.name)
        elif declaration.open_ended:
            others.append(option)
        elif option.argument is not None or f"no{option.name}" not in declaration.spellings:
            if element is not None:
                raise StataError(198, f"option {element.name}() may be given only once", option.name)
            if fitting and option.argument is None:
                raise invalid_option(fitting[0].name, "it needs an argument")
            shown = option.name if option.argument is None else f"{option.name}()"
            raise option_not_allowed(shown, (each.name for each in declaration.options))
    defaults, levels, required = _defaults(declaration)
    for element in required:
        if values.get(element.name) is None:
            raise StataError(198, f"option {element.name}{'' if element.details is None else '()'} required")
    bound = defaults.copy()
    for name in levels:
        bound[name] = session.settings.level
    bound.update(values)
    return bound, others


@lru_cache(maxsize=1024)
def _defaults(declaration: Declaration) -> tuple[dict[str, Any], list[str], list[Element]]:
    """Each option's value when it is not given, those that follow `set level`, and the required ones."""
    defaults: dict[str, Any] = {}
    options = declaration.options
    for element in options:
        is_number = _kind(element) in ("real", "integer") and len(element.details or ()) > 1
        absent = False if element.details is None else None
        defaults.setdefault(
            element.name, _number(element, element.details[1]) if element.details and is_number else absent
        )
    levels = [element.name for element in options if _kind(element) == "cilevel"]
    return defaults, levels, [element for element in options if not element.optional]


def _kind(element: Element) -> str:
    kinds = ["INTeger", "REAL", "STRing", "VARLIST", "VARNAME", "NUMLIST", "NAMELIST", "NAME", "CILEVEL"]
    word = element.details[0] if element.details else "string"
    return match_keyword(word, kinds) or word


def _number(element: Element, text: str) -> float:
    kind, number = _kind(element), parse_number(text)
    if number is None or (kind == "integer" and (number % 1 or _LARGEST_INTEGER < abs(number) < MISSING)):
        raise invalid_option(element.name, f"it takes {'a whole' if kind == 'integer' else 'a'} number")
    if kind == "cilevel" and not 10 <= number <= 99.99:
        raise StataError(198, "level() must be between 10 and 99.99 inclusive", text)
    return int(number) if kind == "integer" and number < MISSING else number


def _option_value(session: Session, element: Element, option: Option) -> Any:
    """By kind: an int, a float, a str, a name, or a list of numbers, names or (with fv or ts) terms."""
    kind, text = _kind(element), option.argument or ""
    if kind in ("integer", "real", "cilevel"):
        number = _number(element, text)
        if kind == "integer" and number >= MISSING and not element.has("."):
            raise invalid_option(element.name, "it takes a whole number")
        return number
    if kind == "string":
        return text if element.has("asis") else unquote(text)
    if kind == "passthru":
        return f"{element.name}({text})"
    if not text:
        return None
    if kind == "numlist":
        return _numlist(text, element)
    if kind in ("varlist", "varname"):
        terms = _terms(session.data, unquote(text), kind, element)
        items = terms if element.has("fv") or element.has("ts") else [term[0].name for term in terms]
        return items[0] if kind == "varname" else items
    if kind in ("newvarlist", "newvarname"):
        names = _counted([name for name, _ in expand_new(session.data, text)], kind, element)
    elif kind in ("name", "namelist"):
        names = _counted([checked_name(word) for word in unquote(text).split()], kind, element)
    else:
        raise StataError(197, "invalid syntax", kind)
    return names[0] if kind.endswith("name") else names


def _numlist(text: str, element: Element) -> list[float]:
    numbers = parse_numlist(text)
    if len(numbers) < int(element.setting("min") or 0):
        raise StataError(122, "invalid numlist has too few elements", text)
    if len(numbers) > int(element.setting("max") or len(numbers)):
        raise StataError(123, "invalid numlist has too many elements", text)
    if element.has("integer") and any(number % 1 for number in numbers):
        raise StataError(126, "invalid numlist has noninteger elements", text)
    if element.has("ascending") and numbers != sorted(set(numbers)):
        raise StataError(124, "invalid numlist has elements out of order", text)
    for bound in (detail for detail in element.details or () if detail[0] in "<>"):
        sign = bound[:2] if bound[1] == "=" else bound[0]
        if not all(COMPARISONS[sign](number, float(bound.removeprefix(sign))) for number in numbers):
            raise StataError(125, "invalid numlist has elements outside of allowed range", text)
    return sorted(numbers) if element.has("sort") else numbers
