"""collapse and contract"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from interp.commands.variables.rows import fill_in
from interp.data.dataset import Dataset
from interp.data.formats import parse_format
from interp.data.storage import INTEGER_TYPES, default_format, smallest_type
from interp.data.variable import Column, Variable
from interp.data.varlist import expand_terms
from interp.errors import StataError, invalid_syntax, near_match, no_observations
from interp.estimation.sample import Sample
from interp.language.shape import parse_pieces
from interp.language.words import match_keyword
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.groups import group_numbers
from interp.runtime.session import Session
from interp.stats.arrays import Array, Floats, Ints, rows_where, rows_within
from interp.stats.group_statistics import GroupStatistics, group_sizes
from interp.stats.grouping import example_rows, first_rows, last_rows

_STATISTICS = (
    "MEAN MEDian SD SEMean SEBinomial SEPoisson SUM RAWSUM COUNT PERCENT MAX MIN IQR"
    " FIRST LAST FIRSTNM LASTNM"
)
_POSITIONAL = ("first", "last", "firstnm", "lastnm")


class Target(NamedTuple):
    name: str
    statistic: str
    source: Variable


class _Groups(NamedTuple):
    sample: Sample
    codes: Ints  # each row's slot
    sizes: Ints  # each slot's rows: none, for some

    @classmethod
    def of(cls, data: Dataset, by: Sequence[str], sample: Sample) -> "_Groups":
        if not sample.size:
            raise no_observations()
        codes, count = group_numbers(data, sample.rows, None, by)
        return cls(sample, codes, group_sizes(codes, count))

    def keys(self, data: Dataset, by: Sequence[str]) -> list[Variable]:
        """The by-variables, with a row for each group."""
        if len(by) == 1 and not (key := data[by[0]]).is_string and key.array.dtype == self.codes.dtype:
            # Small whole numbers are their own slots.
            return [key.but(stored=np.flatnonzero(self.sizes).astype(self.codes.dtype))]
        examples = example_rows(self.codes, len(self.sizes), int(np.count_nonzero(self.sizes)))
        rows = rows_within(self.sample.rows, examples.compress(self.sizes > 0))
        return [data[name].take(rows) for name in by]


@command("collapse", "anything(equalok) [if] [in] [aweight fweight pweight iweight] [, BY(varlist) CW FAST]")
def collapse(session: Session, args: Arguments) -> None:
    data, by = session.data, list(dict.fromkeys(args["by"] or ()))
    targets = _targets(data, args.main)
    _check(targets, by, args.weight.kind if args.weight else "")
    sample = args.sample([target.source for target in targets] if args["cw"] else ())
    groups = _Groups.of(data, by, sample)
    sources: dict[str, list[Target]] = {}
    for target in targets:
        sources.setdefault(target.source.name, []).append(target)
    made = {each.name: each for batch in sources.values() for each in _summarized(batch, groups, args)}
    session.data = _successor(data, [*groups.keys(data, by), *(made[each.name] for each in targets)], by)


def _targets(data: Dataset, text: str) -> list[Target]:
    """Read `(stat) varlist new=old ...`."""
    runs, position, statistic = [], 0, "mean"
    for piece in parse_pieces(text):
        if piece.kind == "PARENS" and not text[: piece.start].endswith(".") and text[piece.end :][:1] != ".":
            runs.append((statistic, text[position : piece.start]))
            statistic, position = _statistic(piece.text[1:-1].strip()), piece.end
    targets = []
    for each, run in [*runs, (statistic, text[position:])]:
        for word in re.sub(r"\s*([=-])\s*", r"\1", run).split():
            name, equals, source = word.rpartition("=")
            terms = expand_terms(data, source, factors=False) if source else []
            if equals and (len(terms) != 1 or not name):
                raise invalid_syntax(word, "write NEWNAME = VARIABLE")
            variables = [term[0].variable(data) for term in terms]
            targets += [
                Target(name or variable.name.replace(".", ""), each, variable) for variable in variables
            ]
    if not targets:
        raise StataError(100, "varlist required")
    return targets


def _statistic(word: str) -> str:
    statistic = word if re.fullmatch(r"p[1-9]\d?", word) else match_keyword(word.lower(), _STATISTICS.split())
    if statistic is None:
        raise StataError(
            198, f"({word}) invalid statistic", word, near_match(word, _STATISTICS.lower().split())
        )
    return statistic


def _check(targets: list[Target], by: Sequence[str], weight: str) -> None:
    seen = set(by)
    for name, statistic, source in targets:
        Dataset().check_new_name(name)
        if name in seen:
            hint = (
                f"{name} is also in by()" if name in by else f"give one a new name, as in new={source.name}"
            )
            raise StataError(
                198, f"error:\n       {name} = ({statistic}) {source.name}\nname conflict", name, hint
            )
        seen.add(name)
        if source.is_string and statistic not in _POSITIONAL:
            raise StataError(109, "type mismatch", source.name, f"{source.name} is a string variable")
        spread = statistic in ("sd", "semean", "sebinomial", "sepoisson")
        if spread and (weight == "pweight" or (weight == "iweight" and statistic != "sd")):
            raise StataError(135, f"{statistic} not allowed with {weight}s", statistic)
        if weight == "aweight" and statistic in ("sebinomial", "sepoisson"):
            raise StataError(135, f"{statistic} not allowed with aweights", statistic)


def _summarized(targets: list[Target], groups: _Groups, args: Arguments) -> list[Variable]:
    """The targets that share one source."""
    source, (sample, codes, sizes) = targets[0].source, groups
    analytic = bool(args.weight and args.weight.kind == "aweight")
    numbers = np.full(sample.size, np.nan) if source.is_string else source.numbers(sample.rows)
    complete = not (source.is_string or source.has_missing)
    statistics = GroupStatistics(
        numbers, codes, len(sizes), sample.raw_weights, analytic=analytic, sizes=sizes, complete=complete
    )
    made = []
    for name, statistic, _ in targets:
        if statistic in _POSITIONAL:
            values = _positional(source, statistic, groups)[sizes > 0]
        else:
            values = _computed(statistics, statistic, analytic).compress(sizes > 0)
        type_ = _type(statistic, source.type, values)
        shown = "p 50" if statistic == "median" else re.sub(r"^p(?=\d)", "p ", statistic)
        variable = Variable.of(name, values, type_, f"({shown}) {source.name}")
        made.append(variable if statistic == "percent" else variable.but(format=source.format))
    return made


def _positional(source: Variable, statistic: str, groups: _Groups) -> Column:
    codes, rows = groups.codes, groups.sample.rows
    if statistic.endswith("nm"):
        known = ~source.missing(rows)
        rows, codes = rows_where(rows, known), codes.compress(known)
    found = (first_rows if statistic.startswith("first") else last_rows)(codes, len(groups.sizes))
    return source.take(rows).pick(found).values()


def _computed(statistics: GroupStatistics, name: str, analytic: bool) -> Floats:
    match name:
        case "sum" if analytic:  # the weights of each group are scaled to add up to its size
            return np.nan_to_num(statistics.mean * statistics.count)
        case "percent":
            return 100 * statistics.count / float(statistics.count.sum())
        case "sebinomial":
            others = (statistics.values != 0) & (statistics.values != 1)
            binary = np.bincount(statistics.codes[others], minlength=statistics.groups) == 0
            return np.where(
                binary, np.sqrt(statistics.mean * (1 - statistics.mean) / statistics.count), np.nan
            )
        case "sepoisson":
            return np.where(statistics.min >= 0, np.sqrt(statistics.mean / statistics.count), np.nan)
    return statistics.of(name)


def _type(statistic: str, source: str, values: Column) -> str:
    if statistic in (*_POSITIONAL, "min", "max"):
        return source
    if statistic == "count":
        assert isinstance(values, np.ndarray)
        return "long" if smallest_type(values, "double") in INTEGER_TYPES else "double"
    return "double" if statistic in ("sum", "rawsum", "percent") or source in ("long", "double") else "float"


def _successor(data: Dataset, variables: list[Variable], by: Sequence[str]) -> Dataset:
    result = Dataset(variables)
    result.label, result.value_labels = data.label, data.value_labels
    result.characteristics = {
        name: held for name, held in data.characteristics.items() if name in ("_dta", *by)
    }
    result.sorted_by, result.changed = tuple(by), True
    return result


@command(
    "contract",
    "varlist [if] [in] [fweight] [, Freq(name) CFreq(name) Percent(name) CPercent(name) FLOAT FORMat(string)"
    " Zero noMISS]",
)
def contract(session: Session, args: Arguments) -> None:
    names = list(dict.fromkeys(args.names))
    groups = _Groups.of(session.data, names, args.sample(args.variables if args["nomiss"] else ()))
    data, name = _successor(session.data, groups.keys(session.data, names), names), args["freq"] or "_freq"
    counts = np.bincount(groups.codes, groups.sample.weights) if args.weight else groups.sizes
    data.add(Variable.of(name, counts[np.flatnonzero(groups.sizes)], "double"))
    if args["zero"]:
        fill_in(data, names)
        data.sort(names)
    counts = np.nan_to_num(data[name].numbers())
    data.update(_counts(name, counts, "Frequency"))
    percent_format = args["format"] or "%8.2f"
    parse_format(percent_format)
    if args["cfreq"]:
        data.add(_counts(args["cfreq"], np.cumsum(counts), "Cumulative frequency"))
    for option, label, parts in (
        ("percent", "Percent", counts),
        ("cpercent", "Cumulative percent", np.cumsum(counts)),
    ):
        if args[option]:
            percents = Variable.of(
                args[option], 100 * parts / counts.sum(), "float" if args["float"] else "double", label
            )
            data.add(percents.but(format=percent_format))
    session.data = data


def _counts(name: str, values: Array, label: str) -> Variable:
    return Variable.of(name, values, smallest_type(values), label).but(format=default_format("long"))
