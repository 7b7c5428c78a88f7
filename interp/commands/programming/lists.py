"""Commands that make lists for loops: levelsof, ds, numlist, unab and its kin."""

from fnmatch import fnmatchcase

import numpy as np

from interp.data.dataset import Dataset
from interp.data.formats import abbreviate
from interp.data.matrix import Matrix
from interp.data.missing import to_nan
from interp.data.variable import Variable
from interp.data.varlist import spell_term
from interp.errors import StataError, invalid_option
from interp.estimation.design import build_columns, variables_of
from interp.estimation.estimates import Result
from interp.language.words import checked_macro_name, match_keyword, quote, split_words, unquote
from interp.output.name_columns import name_columns
from interp.runtime.arguments import Arguments
from interp.runtime.binder import bind_options, bind_syntax
from interp.runtime.command import command
from interp.runtime.macros import as_macro
from interp.runtime.session import Session
from interp.stats.arrays import Ints, Rows, rows_within
from interp.stats.grouping import distinct_rows


def levels_of(variable: Variable, rows: Rows) -> tuple[list[float] | list[str], Ints]:
    """The distinct values in order, and how often each occurs."""
    if not variable.is_string:
        codes, examples = distinct_rows([variable.sort_key(rows)])
        return variable.coded(rows_within(rows, examples)).tolist(), np.bincount(codes)
    strings = variable.strings[rows].compact()
    order = np.argsort(strings.pool)
    return strings.pool[order].tolist(), np.bincount(strings.codes, minlength=len(order))[order]


@command(
    "levelsof",
    "varname [if] [in] [, Clean Local(string) MIssing Separate(string) MATCELL(name) MATROW(name)]",
    lacks="HEXadecimal",
)
def levelsof(session: Session, args: Arguments) -> None:
    variable = args.variables[0]
    if args["matrow"] and variable.is_string:
        raise StataError(109, "option matrow() not allowed with a string variable", "matrow")
    sample = args.sample([] if args["missing"] else [variable])
    levels, counts = levels_of(variable, sample.rows)
    words = (
        quote(each) if isinstance(each, str) and not args["clean"] else as_macro(each) for each in levels
    )
    text = (args["separate"] or " ").join(words)
    if args["local"]:
        session.locals[checked_macro_name(args["local"])] = text
    if args["matcell"] and levels:
        session.matrices[args["matcell"]] = Matrix.of(counts[:, None])
    if args["matrow"] and levels:
        session.matrices[args["matrow"]] = Matrix.of(to_nan(np.array(levels, float))[:, None])
    results: dict[str, Result] = {"N": sample.size, "r": len(levels), "levels": text}
    session.r = results
    session.emit(text)


@command("unab, tsunab, fvunab", "anything", prefix=True, control=True)
def unab(session: Session, args: Arguments) -> None:
    name, allowed = (
        checked_macro_name(args.main),
        {"unab": "", "tsunab": "ts", "fvunab": "ts fv"}[args.command],
    )
    bind_syntax(args, args.inner, f"varlist({allowed}) [, MIN(integer 1) MAX(integer 120000) NAME(string)]")
    if not args["min"] <= len(args.names) <= args["max"]:
        code, fault = (102, "few") if len(args.names) < args["min"] else (103, "many")
        raise StataError(code, f"too {fault} variables specified")
    session.locals[name] = " ".join(map(spell_term, args.terms))


@command("fvexpand", "[varlist(default=none fv ts)] [if] [in]")
def fvexpand(session: Session, args: Arguments) -> None:
    rows = args.sample(variables_of(session.data, args.terms)).rows
    names = " ".join(column.name for column in build_columns(session.data, args.terms, rows))
    parts = [part for term in args.terms for part in term]
    operators = {
        "fvops": any(part.is_factor for part in parts),
        "tsops": any(part.operators for part in parts),
    }
    session.r = {"varlist": names} | {name: "true" for name, is_used in operators.items() if is_used}


@command(
    "numlist",
    "anything [, ASCending DESCending INTeger MISSingokay MIN(integer) MAX(integer) Range(string) SORT]",
)
def numlist(session: Session, args: Arguments) -> None:
    rules = [flag for flag in ("ascending", "descending", "integer", "missingokay", "sort") if args[flag]]
    rules += [f"{bound}={args[bound]}" for bound in ("min", "max") if args[bound] is not None]
    syntax = f"list(numlist {' '.join(rules)} {args['range'] or ''})"
    numbers = bind_options(session, f"list({unquote(args.main)})", syntax)["list"]
    if not numbers:
        raise StataError(122, "invalid numlist has too few elements")
    session.r = {"numlist": " ".join(map(as_macro, numbers))}


@command(
    "ds",
    "[varlist] [, Alpha Detail HAS(string asis) INSEnsitive INDent(integer 0) SKip(integer 2)"
    " Varwidth(integer 12) *]",
)
def ds(session: Session, args: Arguments) -> None:
    data, names = session.data, list(dict.fromkeys(args.names))
    # `not` is both a flag and an option with an argument.
    lacking = [option for option in args.other_options if str(option) != "not"]
    if len(lacking) < len(args.other_options):
        names = [name for name in data.names if name not in args.names]
    unwanted = bind_options(session, lacking, "NOT(string asis)")["not"]
    for spec, wanted in ((args["has"], True), (unwanted, False)):
        if spec:
            names = [name for name in names if _has(data, data[name], spec, args["insensitive"]) == wanted]
    if args["alpha"]:
        names.sort(key=str.lower)
    if names and args["detail"]:
        session.execute(f"describe {' '.join(names)}")
    elif names:
        shown = [abbreviate(name, max(args["varwidth"], 5)) for name in names]
        width = session.settings.linesize
        gap, indent = min(max(args["skip"], 1), width), min(args["indent"], width)
        session.emit(name_columns(shown, width, gap=gap, indent=indent))
    session.r = {"varlist": " ".join(names)} if names else {}


def _has(data: Dataset, variable: Variable, spec: str, insensitive: bool) -> bool:
    word, *patterns = split_words(spec)
    kind = match_keyword(word, ["Type", "Format", "VARLabel", "VALLabel", "Char"])
    if kind is None:
        raise invalid_option("has", "it takes type, format, varlabel, vallabel or char")
    if kind == "type":
        names = [variable.type, "string" if variable.is_string else "numeric"]
        return any(
            pattern in (*names, names[1][:3]) or f"str{pattern}" == variable.type for pattern in patterns
        )
    texts = {"format": [variable.format], "varlabel": [variable.label], "vallabel": [variable.value_label]}
    fold = str.lower if insensitive else str
    return any(
        text and fnmatchcase(fold(text), fold(pattern))
        for text in texts.get(kind, data.characteristics.get(variable.name, {}))
        for pattern in patterns or ["*"]
    )
