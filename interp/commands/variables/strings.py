"""encode, decode, destring, tostring and split: between strings and numbers."""

import re

import numpy as np

from interp.commands.new_variable import spread
from interp.commands.variables.naming import attach_label, copy_characteristics, paired_names
from interp.data.formats import parse_format
from interp.data.missing import MISSING
from interp.data.spelling import formatted, parsed, spelled
from interp.data.storage import INTEGER_TYPES, smallest_type
from interp.data.strings import Strings
from interp.data.variable import Variable
from interp.errors import StataError, invalid_option
from interp.language.shape import split_at
from interp.language.words import split_words, unquote
from interp.output.name_columns import name_columns
from interp.runtime.arguments import Arguments
from interp.runtime.binder import bind_options
from interp.runtime.command import command
from interp.runtime.functions import bulk_result, map_distinct
from interp.runtime.functions.text import strpos, subinstr
from interp.runtime.session import Session
from interp.stats.arrays import Ints

MAX_LABELLED_VALUES = 65_536
_DEFAULT_FORMAT = "%12.0g"  # of tostring


@command("encode", "varname [if] [in] , Generate(newvarname) [Label(name) NOExtend]")
def encode(session: Session, args: Arguments) -> None:
    data, old, name = session.data, args.variables[0], args["generate"]
    if not old.is_string:
        raise StataError(107, "not possible with numeric variable", old.name)
    label, texts = args["label"] or name, old.strings[args.rows].compact()
    labels = data.value_labels.get(label, {})
    numbers = {text: value for value, text in sorted(labels.items(), reverse=True)} | {"": MISSING}
    unknown = sorted(set(texts.pool) - set(numbers))
    if unknown and args["noextend"]:
        message = f"{old.name} contains values not present in label {label}, and noextend was specified"
        raise StataError(459, message, old.name)
    if len(labels) + len(unknown) > MAX_LABELLED_VALUES:
        raise StataError(134, "too many values", old.name, f"egen {name} = group({old.name}) has no limit")
    highest = max((value for value in labels if value < MISSING), default=0)
    added = {float(highest + index): text for index, text in enumerate(unknown, 1)}
    numbers |= {text: value for value, text in added.items()}
    data.value_labels[label] = {**labels, **added}
    values = spread(texts.measure(numbers.__getitem__), args.rows, data.nobs)
    data.add(Variable.of(name, values, "long", old.label).but(format="%8.0g"))
    attach_label(data, [name], label)


@command("decode", "varname [if] [in] , Generate(newvarname) [MAXLength(integer 32000)]")
def decode(session: Session, args: Arguments) -> None:
    data, old = session.data, args.variables[0]
    if old.is_string:
        raise StataError(108, "not possible with string variable", old.name)
    if not old.value_label:
        raise StataError(
            182, f"{old.name} not labeled", old.name, "use tostring for a variable without labels"
        )
    if not 1 <= args["maxlength"] <= 32000:
        raise invalid_option("maxlength", "it must be between 1 and 32000")
    labels = data.labels_of(old)
    texts = spelled(old.coded(args.rows), lambda value: labels.get(value, "")[: args["maxlength"]])
    data.add(Variable.of(args["generate"], spread(texts, args.rows, data.nobs), label=old.label))


@command("destring", "[varlist] [, Generate(string) REPLACE Ignore(string asis) FORCE FLOAT PERCENT DPCOMMA]")
def destring(session: Session, args: Arguments) -> None:
    for old, name in _conversions(session, args):
        if not old.is_string:
            session.emit(f"{old.name} already numeric; no {_verb(args)}")
        else:
            _destring(session, args, old, name)


def _destring(session: Session, args: Arguments, old: Variable, name: str) -> None:
    texts, removed = old.strings, []
    for mark in dict.fromkeys(_ignored(session, args["ignore"] or "") + "%" * args["percent"]):
        if map_distinct(strpos, [texts, mark], "strpos").any():
            texts = _replaced(texts, mark, "")
            removed.append(mark)
    texts = _replaced(texts, ",", ".") if args["dpcomma"] else texts
    numbers = parsed(texts)
    unread = np.flatnonzero(np.isnan(numbers))
    numbers[unread.compress(~texts[unread].measure(str.strip, bool))] = MISSING
    if np.isnan(numbers).any():
        culprits = "characters not specified in ignore()" if args["ignore"] else "nonnumeric characters"
        finding = f"contains {culprits}"
        if not args["force"]:
            session.emit(f"{old.name}: {finding}; no {_verb(args)}")
            return
    elif removed:
        marks = " ".join("space" if mark == " " else mark for mark in removed)
        finding = f"character{'s' * (len(removed) > 1)} {marks} removed"
    else:
        finding = "all characters numeric"
    if args["percent"] and "%" in removed:
        numbers = np.where(numbers < MISSING, numbers / 100, numbers)
    type_ = smallest_type(numbers, "double")
    type_ = "float" if args["float"] and type_ in ("long", "double") else type_
    new = Variable.of(name, numbers, type_, old.label).but(format="%10.0g")
    _store(session, old, new)
    session.emit(
        f"{old.name}: {finding}; {'replaced' if args['replace'] else f'{name} generated'} as {type_}"
    )
    if blanks := int(new.missing().sum()):
        session.emit(f"({blanks} missing value{'s' * (blanks > 1)} generated)")


def _replaced(texts: Strings, old: str, new: str) -> Strings:
    changed: Strings = map_distinct(subinstr, [texts, old, new, np.nan], "subinstr")
    return changed


def _ignored(session: Session, text: str) -> str:
    """The characters in ignore("chars" [, aschars]). Unquoted, a comma is one of them."""
    if not text.startswith(('"', '`"')):
        return text.replace(" ", "")
    quoted, *options = split_at(text, "COMMA")
    if all(each.startswith(('"', '`"')) for each in options):
        return "".join(word for each in (quoted, *options) for word in split_words(each))
    bind_options(session, " ".join(options), "ASChars", lacks="ASBytes ILlegal")
    return "".join(split_words(quoted))


@command("tostring", "varlist [, Generate(string) REPLACE FORCE FORMAT(string) Usedisplayformat]")
def tostring(session: Session, args: Arguments) -> None:
    args.one_of("format", "usedisplayformat")
    if args["format"] and parse_format(args["format"]).kind == "s":
        raise StataError(120, "invalid %format", args["format"])
    for old, name in _conversions(session, args):
        if old.is_string:
            session.emit(f"{old.name} already string; no {_verb(args)}")
            continue
        if old.value_label and args["replace"] and not args["force"]:
            session.emit(f"{old.name} has value label; no replace")
            continue
        format_ = old.format if args["usedisplayformat"] else args["format"] or _DEFAULT_FORMAT
        texts = formatted(old.coded(), format_)
        reversible = (format_ == _DEFAULT_FORMAT and old.type in INTEGER_TYPES) or (
            parsed(texts) == old.coded()
        ).all()
        if not reversible and not args["force"]:
            session.emit(f"{old.name} cannot be converted reversibly; no {_verb(args)}")
            continue
        new = Variable.of(name, texts, label=old.label)
        _store(session, old, new)
        session.emit(
            f"{name} was {old.type} now {new.type}" if args["replace"] else f"{name} generated as {new.type}"
        )
        if not reversible:
            session.emit(f"{name} was forced to string; some loss of information")


def _conversions(session: Session, args: Arguments) -> list[tuple[Variable, str]]:
    if not args.one_of("generate", "replace"):
        raise StataError(198, "must specify either generate or replace option")
    names = args.names if args["replace"] else paired_names(session.data, args.names, args["generate"])
    return list(zip(args.variables, names, strict=True))


def _verb(args: Arguments) -> str:
    return "replace" if args["replace"] else "generate"


def _store(session: Session, old: Variable, new: Variable) -> None:
    data = session.data
    if new.name == old.name:
        data.update(new)
        return
    data.add(new)
    copy_characteristics(data, old.name, new.name)


@command(
    "split",
    "varname(string) [if] [in] [, Generate(name) Parse(string asis) Limit(integer) noTrim DESTRING"
    " Ignore(string asis) FORCE FLOAT PERCENT]",
)
def split(session: Session, args: Arguments) -> None:
    data, old = session.data, args.variables[0]
    marks = [mark for word in split_words(args["parse"] or "", keep_quotes=True) if (mark := unquote(word))]
    if args["notrim"] and marks in ([], [" "]):
        raise StataError(198, "notrim not allowed with parsing on spaces", "notrim")
    if args["limit"] is not None and args["limit"] < 1:
        raise invalid_option("limit", "it must be positive")
    pieces, starts, counts = _pieces(old.strings[args.rows], marks or [" "], trim=not args["notrim"])
    counts -= pieces[starts + counts - 1].equals("")  # a mark at the very end adds no piece
    pieces = Strings.concatenate([pieces, Strings.repeat("", 1)])
    width = min(counts.max(initial=0), args["limit"] or len(pieces))
    names = [f"{args['generate'] or old.name}{index + 1}" for index in range(width)]
    if not names:
        raise StataError(2000, "no observations")
    for index, name in enumerate(names):
        column = pieces[np.where(index < counts, starts + index, -1)]
        data.add(Variable.of(name, spread(column, args.rows, data.nobs)))
    session.emit(f"variable{'s' * (len(names) > 1)} {'born' if args['destring'] else 'created'} as string: ")
    session.emit(name_columns(names, session.settings.linesize, down=False))
    if args["destring"]:
        args.options = {**args.options, "replace": True, "dpcomma": False}
        for name in names:
            _destring(session, args, data[name], name)
    session.r = {"nvars": float(len(names)), "k_new": float(len(names)), "varlist": " ".join(names)}


def _pieces(column: Strings, marks: list[str], *, trim: bool) -> tuple[Strings, Ints, Ints]:
    """The pieces of all the texts, where each row's begin, and how many it has."""
    if len(marks) == 1 and (found := bulk_result("split", [column, marks[0], trim])):
        return found[0], np.cumsum(found[1]) - found[1], found[1]
    pattern = re.compile(" +" if marks == [" "] else "|".join(map(re.escape, marks)))
    (places, texts), pieces, counts = column.listed(), list[str](), []
    for text in texts:  # a list kept for each text would have the garbage collector walk them all
        pieces += (own := pattern.split(text.strip(" ") if trim else text))
        counts.append(len(own))
    sizes = np.array(counts, np.intp)
    return Strings.of(pieces), (np.cumsum(sizes) - sizes)[places], sizes[places]
