"""fp and fp generate"""

import math
import re
from collections.abc import Callable
from functools import partial

import numpy as np

from interp.commands.linear.basis import add_basis
from interp.commands.linear.power_search import Candidate, fit_with, search_powers, spell_powers, spell_terms
from interp.commands.linear.refit import Refitter
from interp.data.formats import abbreviate, general
from interp.data.matrix import Matrix
from interp.data.missing import parse_number
from interp.data.storage import NUMERIC_TYPES
from interp.data.variable import Variable
from interp.errors import StataError, invalid_option, invalid_syntax, no_observations
from interp.estimation.estimates import Estimates, Result
from interp.language.numlist import parse_numlist
from interp.output.table import Cell, Table
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.session import Session
from interp.stats.arrays import Floats, Rows, rows_where
from interp.stats.blockwise import Reader, assembled
from interp.stats.fractional import POWERS, Powers, Scale, fractional_power

_TERM_OPTIONS = "replace SCAle SCAle2(numlist min=2 max=2) CENTer CENTer2(string) zero"
_GENERATED = re.compile(r"(\w+)\s*\^\s*\(([^()]+)\)")


class _Term:
    """A variable as the options scale and centre it, judging by some of its rows."""

    def __init__(self, args: Arguments, source: Variable, rows: Rows, *, is_classic: bool = False) -> None:
        self.args, self.source, x = args, source, source.numbers(rows)
        x = x[~np.isnan(x)] if source.has_missing else x
        if not len(x):
            raise no_observations()
        self.scale = (
            Scale.automatic(x[x > 0] if args["zero"] else x) if args["scale"] or is_classic else Scale()
        )
        if args["scale2"]:
            self.scale = Scale(*args["scale2"])
        if not self.scale.divisor > 0:
            raise invalid_option("scale", "its second number must be positive")
        if not args["zero"] and self.scale.of(x.min()) <= 0:
            hint = "add the option scale or zero"
            raise StataError(459, f"nonpositive values in {source.name}", source.name, hint)
        self.centre = float(x.mean()) if args["center"] or is_classic or args["center2"] == "mean" else None
        if args["center2"] not in (None, "mean"):
            if (centre := parse_number(args["center2"])) is None:
                raise invalid_option("center", "it takes mean or a number")
            self.centre = centre

    def values(self, powers: Powers) -> list[Reader]:
        """A term for each power."""

        def term_at(index: int, rows: Rows) -> Floats:
            scaled, centre = self.scale.of(self.source.numbers(rows)), self.centre
            values = np.where(
                scaled <= 0, 0 if self.args["zero"] else np.nan, fractional_power(scaled, powers, index)
            )
            return (
                values
                if centre is None
                else values - fractional_power(self.scale.of(np.array([centre])), powers, index)
            )

        return [partial(term_at, index) for index in range(len(powers))]

    def generate(self, stub: str, powers: Powers, rows: Rows, type_: str = "double") -> list[str]:
        data, names = self.args.session.data, [f"{stub}_{number + 1}" for number in range(len(powers))]
        if self.args["replace"]:
            data.drop(name for name in data.names if re.fullmatch(rf"{stub}_\d+", name))
        shown = self.source.name
        if self.scale != Scale():
            shown = f"(({shown}+{general(self.scale.shift)})/{general(self.scale.divisor)})"
        labels = [label + ", centered" * (self.centre is not None) for label in spell_terms(shown, powers)]
        terms = (assembled(data.nobs, at)[rows] for at in self.values(powers))
        add_basis(data, self.source.name, names, terms, rows, type_, labels)
        return names


@command("fp generate", f"anything(equalok) [if] [in] [, {_TERM_OPTIONS}]", lacks="CATZero")
def fp_generate(session: Session, args: Arguments) -> None:
    match = _GENERATED.search(args.main)
    words = args.main[: match.start()].replace("=", " ").split() if match else []
    type_ = words.pop(0) if words and words[0] in NUMERIC_TYPES else "double"
    if not match or len(words) > 1 or match.end() < len(args.main):
        raise invalid_syntax(hint="the form is: fp generate [type] [stub =] x^(powers)")
    source, powers = session.data[match[1]], tuple(sorted(parse_numlist(match[2])))
    _Term(args, source, args.rows).generate(words[0] if words else source.name, powers, args.rows, type_)


@command(
    "fp",
    f"anything [, POWers(numlist) DIMension(integer 2) fp(numlist) CLASSIC ALL noCOMPare {_TERM_OPTIONS}]",
    prefix=True,
    lacks="CATZero",
)
def fp(session: Session, args: Arguments) -> None:
    marker, data = args.main, session.data
    if not (marker.startswith("<") and marker.endswith(">")) or marker not in args.inner:
        raise invalid_syntax(hint="the form is: fp <x>: regress y <x> z")
    if not 1 <= args["dimension"] <= 4:
        raise invalid_option("dimension", "it takes 1 to 4")
    source, model = data[marker[1:-1].strip()], Refitter(session, args.inner)

    def run(names: list[str]) -> Estimates:
        joined = " ".join(names)
        words = [joined if word == marker else word.replace(marker, f"({joined})") for word in model.words]
        kept = [word for word, typed in zip(words, model.words, strict=True) if names or marker not in typed]
        return model.fit(kept)

    linear = run([source.name])
    rows = rows_where(data.rows, data.marked(linear.sample))
    term = _Term(args, source, rows, is_classic=args["classic"])
    with model.on_sample_of(linear):
        candidates = [] if args["fp"] else _search(args, term, run)
        powers = tuple(sorted(args["fp"])) if args["fp"] else candidates[-1].powers
        names = term.generate(source.name, powers, data.rows if args["all"] else rows)
        if candidates and not args["nocompare"]:
            session.emit("", "Fractional polynomial comparisons:", _comparison(source.name, candidates))
        elif args["fp"]:
            session.emit(f"-> {args.inner.replace(marker, ' '.join(names))}")
        run(names)
    model.report()
    results: dict[str, Result] = {"fp_cmd": "fp", "fp_variable": source.name, "fp_terms": " ".join(names)}
    session.estimates.active = session.estimates.last.with_results(**results, fp_fp=Matrix.of(powers))


def _search(args: Arguments, term: _Term, run: Callable[[list[str]], Estimates]) -> list[Candidate]:
    choices, degree = sorted(set(args["powers"] or POWERS)), args["dimension"]
    args.session.emit(f"(fitting {math.comb(len(choices) + degree, degree) - 1} models)")
    candidates = search_powers(
        lambda powers: fit_with(args.session, term.values(powers), run), choices, degree
    )
    args.session.emit(f"({''.join(f'....{percent}%' for percent in range(10, 101, 10))})")
    return candidates


def _comparison(name: str, candidates: list[Candidate]) -> Table:
    best = candidates[-1]
    spread = "{11%10.3f}" if best.df_r is not None else "{0}"
    table = Table("{12} |{5}{12%10.3f}" + spread + "{11%10.3f}{9%8.3f}   {<14}")
    table.rule("-")
    titles = "df", "Deviance", "Res. s.d." * (best.df_r is not None), "Dev. dif.", "P(*)", "Powers"
    table.heading(abbreviate(name, 12), *titles, layout="{12} |{5}{12}" + spread + "{12}{7}   {}")
    table.rule()
    labels = ["omitted", "linear", *(f"m = {degree}" for degree in range(1, len(candidates) - 1))]
    for label, each in zip(labels, candidates, strict=True):
        deviance = Cell(each.deviance, "%10.3f" if abs(candidates[0].deviance) < 1e4 else "%10.2f")
        rmse = None if best.df_r is None else each.fit.scalar("rmse")
        p = "--" if each is best else each.p_against(best)
        table.row(label, each.df, deviance, rmse, each.deviance - best.deviance, p, spell_powers(each.powers))
    table.rule("-")
    basis = "chi^2 of dev. dif." if best.df_r is None else f"F with {best.df_r:.0f} denominator dof."
    table.row(f"(*) P = sig. level of model with {labels[-1]} based on {basis}", layout="{}")
    return table
