"""merge"""

from collections.abc import Sequence

import numpy as np

from interp.commands.files.loading import file_name
from interp.commands.restructure.combining import (
    Pairs,
    adopt_labels,
    combined,
    keep_only,
    matched_sides,
    read_using,
    reconcile,
    with_variables,
)
from interp.data.dataset import Dataset
from interp.data.variable import Variable
from interp.data.varlist import expand_names
from interp.errors import StataError, invalid_option, not_implemented
from interp.language.words import match_keyword, split_words
from interp.output.table import Table
from interp.runtime.arguments import Arguments
from interp.runtime.binder import bind_syntax
from interp.runtime.command import command
from interp.runtime.session import Session
from interp.stats.arrays import Array
from interp.stats.grouping import in_order, ranks_within, run_flags

_KINDS = ("1:1", "m:1", "1:m", "m:m")
_SYNTAX = (
    "anything using/ [, KEEPUSing(string) GENerate(name) NOGENerate NOLabel NONOTEs update replace"
    " NOREPort force sorted assert(string) keep(string)]"
)
_OLD_SYNTAX = (
    "[anything] using/ [, keep(string) _merge(name) NOLabel NONOTEs update replace NOKeep NOSUMmary"
    " UNIQue UNIQMaster UNIQUSing sort]"
)
_RESULTS = {"MASters": 1, "USings": 2, "MATches": 3, "MATched": 3, "MATCH_UPdates": 4, "MATCH_CONflicts": 5}
_LABELS = ("master only", "using only", "matched", "missing updated", "nonmissing conflict")


@command("merge", forms=(_SYNTAX, _OLD_SYNTAX))
def merge(session: Session, args: Arguments) -> None:
    kind, rest = args.text[:3].replace("n", "m"), args.text[3:].strip()
    if kind not in _KINDS:
        if kind[1:2] == ":":
            raise StataError(198, f"merge {kind} is an invalid merge type", kind, f"use {', '.join(_KINDS)}")
        _old_merge(session, bind_syntax(args, args.text, _OLD_SYNTAX))
        return
    bind_syntax(args, rest, _SYNTAX)
    if args.main == "_n" and kind != "1:1":
        raise StataError(198, "_n may be used only with merge 1:1", "_n")
    marker = "" if args.one_of("generate", "nogenerate") == "nogenerate" else args["generate"] or "_merge"
    expected, wanted = _result_codes(args, "assert"), _result_codes(args, "keep")
    keys = [] if args.main == "_n" else expand_names(session.data, args.main)
    using = _using(session, file_name(args), keys, args["keepusing"])
    data, results = _merged(session, args, using, keys, kind, force=args["force"])
    if expected and not np.isin(results, expected).all():
        allowed = " or ".join(_LABELS[code - 1] for code in sorted(set(expected)))
        raise StataError(9, f"after merge, not all observations {allowed}", "assert", "the merge was undone")
    if marker:
        data.add(Variable(marker, "byte", results, "%23.0g", value_label="_merge"))
        data.value_labels["_merge"] = {code: f"{text} ({code})" for code, text in enumerate(_LABELS, 1)}
    if wanted and not (kept := np.isin(results, wanted)).all():
        data.take_rows(np.flatnonzero(kept))
        results = results[kept]
    session.data = data
    if not args["noreport"]:
        counts = [int(np.count_nonzero(results == code)) for code in range(6)]
        session.emit("", _report(counts, marker, args["update"]))


def _old_merge(session: Session, args: Arguments) -> None:
    if len(split_words(args.clauses.using or "")) > 1:
        raise not_implemented("merge with several using files", "using")
    session.emit("(note: you are using old merge syntax; see [D] merge for new syntax)")
    keys = expand_names(session.data, args.main) if args.main else []
    unique = args["unique"] or (args["sort"] and not args["uniqmaster"] and not args["uniqusing"])
    kind = ":".join("1" if unique or args[side] else "m" for side in ("uniqmaster", "uniqusing"))
    using = _using(session, file_name(args), keys, args["keep"])
    session.data, results = _merged(session, args, using, keys, kind, force=True)
    session.data.add(Variable(args["_merge"] or "_merge", "byte", results, "%8.0g"))
    if args["nokeep"]:
        session.data.take_rows(np.flatnonzero(results != 2))


def _result_codes(args: Arguments, option: str) -> list[int]:
    codes = {word.lower(): code for word, code in _RESULTS.items()} | {
        str(code): code for code in range(1, 6)
    }
    found = []
    for word in (args[option] or "").split():
        code = codes.get(match_keyword(word, _RESULTS) or word)
        if code is None:
            raise invalid_option(
                option, f"{word} is not master, using, match, match_update or match_conflict"
            )
        found.append(code)
    return found


def _using(session: Session, name: str, keys: Sequence[str], wanted: str | None) -> Dataset:
    using = read_using(session, name)
    for key in keys:
        if key not in using:
            raise StataError(111, f"variable {key} not found", key, "the using data do not have it")
    if wanted:
        keep_only(using, [*keys, *expand_names(using, wanted)])
    return using


def _merged(
    session: Session, args: Arguments, using: Dataset, keys: list[str], kind: str, *, force: bool
) -> tuple[Dataset, Array]:
    """The merged data, and each row's result code."""
    if args["replace"] and not args["update"]:
        raise StataError(198, "option replace requires option update", "replace")
    master = session.data
    pairs = _paired(master, using, keys, kind)
    reconcile(session, master, using, force=force)
    adopt_labels(
        session, master, using, labels=not args["nolabel"], notes=not args["nonotes"], backwards=True
    )
    variables, results = combined(master, using, pairs, keys, update=args["update"], replace=args["replace"])
    order = master.sorted_by if master.is_sorted_by(keys) and not args["update"] else keys
    return with_variables(master, variables, order if len(results) == master.nobs else ()), results


def _paired(master: Dataset, using: Dataset, keys: list[str], kind: str) -> Pairs:
    """The master's rows in key order, then the using rows that are left."""
    if not keys:
        rows = np.arange(max(master.nobs, using.nobs))
        return Pairs(np.where(rows < master.nobs, rows, -1), np.where(rows < using.nobs, rows, -1))
    if master.nobs == using.nobs and _are_in_step(
        [master[key] for key in keys], [using[key] for key in keys]
    ):
        return Pairs(*[np.arange(master.nobs)] * 2)
    ours, theirs = matched_sides([master[key] for key in keys], [using[key] for key in keys])
    for name, limit, side in (("master", kind[0], ours), ("using", kind[2], theirs)):
        if limit == "1" and not side.is_unique:
            subject = f"variable {keys[0]} does" if len(keys) == 1 else f"variables {' '.join(keys)} do"
            raise StataError(459, f"{subject} not uniquely identify observations in the {name} data", keys[0])
    if theirs.is_unique:
        partners = theirs.only_rows()
        left = partners.compress(ours.sizes == 0)
        return Pairs(
            np.append(ours.order, np.full(len(left), -1)), np.append(partners.repeat(ours.sizes), left)
        )
    # Within a key, rows pair off in order, and the shorter side repeats its last row.
    surplus = np.maximum(theirs.sizes - ours.sizes, 0)
    later = ranks_within(surplus) + ours.sizes.repeat(surplus)
    return Pairs(
        np.append(ours.order, ours.rows(surplus, later)),
        np.append(theirs.rows(ours.sizes, ranks_within(ours.sizes)), theirs.rows(surplus, later)),
    )


def _are_in_step(master: list[Variable], using: list[Variable]) -> bool:
    """Whether both sides have the same keys, each once and in order."""
    for ours, theirs in zip(master, using, strict=True):
        if ours.is_string or ours.type != theirs.type or not np.array_equal(ours.array, theirs.array):
            return False
    keys = [each.array for each in master]
    return in_order(keys) and bool(run_flags(keys).all())


def _report(counts: list[int], marker: str, update: bool) -> Table:
    table = Table("    {<25}{16%16.0fc}  {<}")

    def coded(title: str, code: int) -> None:
        table.row(title, counts[code], f"({marker}=={code})" if marker else "")

    table.heading("Result", "# of obs.", layout="    {<25}{17}")
    table.draw("    " + "-" * 41)
    table.row("not matched", counts[1] + counts[2])
    if counts[1] + counts[2]:
        coded("    from master", 1)
        coded("    from using", 2)
    if counts[1] + counts[2] or update:
        table.row()
    if update:
        table.row("matched", sum(counts[3:]))
        for code, title in enumerate(("not updated", *_LABELS[3:]), 3):
            coded(f"    {title}", code)
    else:
        coded("matched", 3)
    table.draw("    " + "-" * 41)
    return table
