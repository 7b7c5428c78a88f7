"""mfp: fractional polynomials in several variables, chosen by the closed test procedure."""

from dataclasses import dataclass, replace

import numpy as np

from interp.commands.linear.basis import add_basis, basis_of
from interp.commands.linear.power_search import fit_with, search_powers, spell_powers, spell_terms
from interp.commands.linear.refit import Block, Refitter, without_collinear
from interp.commands.new_variable import plural
from interp.data.dataset import Dataset
from interp.data.formats import abbreviate, general
from interp.data.missing import parse_number
from interp.data.variable import Variable
from interp.data.varlist import expand_names
from interp.errors import StataError, invalid_option
from interp.estimation.estimates import Estimates
from interp.output.table import Table
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.session import Session
from interp.stats.arrays import Rows, rows_where
from interp.stats.blockwise import Reader, assembled
from interp.stats.fractional import POWERS, Powers, Scale, fractional_power, fractional_powers

_LINEAR = (1.0,)


@dataclass
class _Predictor:
    block: Block
    x: Variable | None  # in the sample; None for a block of several columns, which can only stay or go
    df: int
    select: float
    alpha: float
    scale: Scale
    powers: Powers = _LINEAR

    def term(self, data: Dataset, powers: Powers, index: int) -> Reader:
        return lambda rows: fractional_power(
            self.scale.of(data[self.block.text].numbers(rows)), powers, index
        )


class _Selection:
    def __init__(self, args: Arguments, model: Refitter, predictors: list[_Predictor]) -> None:
        self.args, self.session, self.model, self.predictors = args, args.session, model, predictors

    def fit(self, changed: _Predictor | None = None, powers: Powers = ()) -> Estimates:
        """The model as it stands, but for one predictor."""
        forms = [(each, powers if each is changed else each.powers) for each in self.predictors]
        plain = [each.block.text for each, form in forms if form == _LINEAR]
        curved = [(each, form) for each, form in forms if form != _LINEAR]
        values = [
            each.term(self.session.data, form, index) for each, form in curved for index in range(len(form))
        ]
        return fit_with(self.session, values, lambda names: self.model.fit([*plain, *names]))

    def cycle(self, order: list[_Predictor], number: int) -> bool:
        """Choose each predictor's form in turn; whether any changed."""
        before, table = (
            [each.powers for each in order],
            Table("{<13}{<7}{<6}{10%9.3f}{10%9.3f}{7%5.3f}{<4}{<10}{}"),
        )
        if number == 1:
            table.heading(
                "Variable     Model (vs.)   Deviance  Dev diff.   P      Powers   (vs.)", layout="{}"
            )
            table.draw("-" * 70)
        for predictor in order:
            if predictor.df == 1 and predictor.select >= 1:
                table.row(f"[{predictor.block.text} included with 1 df in model]", layout="{}")
            else:
                self._choose(predictor, table)
            table.row(layout="")
        has_changed = before != [each.powers for each in order]
        if has_changed:
            table.draw("-" * 70)
            table.row(number, -2 * self.fit().scalar("ll"), layout="End of Cycle {}: deviance = {11%11.3f}")
            table.draw("-" * 70)
        self.session.emit("", table)
        return has_changed

    def _choose(self, predictor: _Predictor, table: Table) -> None:
        choices = sorted(set(self.args["powers"] or POWERS))
        candidates = search_powers(lambda powers: self.fit(predictor, powers), choices, predictor.df // 2)
        if predictor.df == 1:  # a block may have several coefficients
            added = candidates[1].fit.scalar("rank") - candidates[0].fit.scalar("rank")
            candidates[1] = candidates[1]._replace(df=int(added))
        chosen = best = candidates[-1]
        labels = ["null", "lin.", *(f"FP{degree}" for degree in range(1, len(candidates) - 1))]
        first = int(predictor.select >= 1)
        for index in range(first, len(candidates) - 1):
            each, is_first = candidates[index], index == first
            p = each.p_against(best)
            is_rejected = p <= (predictor.alpha if index else predictor.select)
            table.row(
                abbreviate(predictor.block.text, 12) * is_first,
                labels[index],
                labels[-1] * is_first,
                *(each.deviance, each.deviance - best.deviance, p),
                ("+" if index else "*") * is_rejected,
                spell_powers(each.powers) or ".",
                spell_powers(best.powers) * is_first,
            )
            if not is_rejected:
                chosen = each
                break
        table.row("", "Final", "", chosen.deviance, None, None, "", spell_powers(chosen.powers) or ".")
        predictor.powers = chosen.powers


@command(
    "mfp",
    "[, ALPha(string) SELect(string) df(string) DFDefault(integer 4) CYCles(integer 5) POWers(numlist)"
    " CENTer(string) noSCAling ALL]",
    prefix=True,
    lacks="SEQuential XOrder XPowers ZERo CATzero",
)
def mfp(session: Session, args: Arguments) -> None:
    if args["center"] not in (None, "mean", "no"):
        raise invalid_option("center", "it takes mean or no")
    model, data = Refitter(session, args.inner), session.data
    full = model.fit([block.text for block in model.blocks()])
    rows = rows_where(data.rows, data.marked(full.sample))
    predictors = [_predictor(args, block, rows) for block in without_collinear(session, model.blocks(), full)]
    selection = _Selection(args, model, predictors)
    order = sorted(predictors, key=lambda each: each.block.wald(full).p)
    with model.on_sample_of(full):
        deviance, nobs = -2 * selection.fit().scalar("ll"), full.scalar("N")
        session.emit(
            "", f"Deviance for model with all terms untransformed = {deviance:.3f}, {nobs:.0f} observations"
        )
        cycles = next(
            (number for number in range(1, args["cycles"] + 1) if not selection.cycle(order, number)), 0
        )
        if not cycles:
            raise StataError(
                430, f"mfp did not converge in {plural(args['cycles'], 'cycle')}", hint="raise cycles()"
            )
        session.emit(
            "", f"Fractional polynomial fitting algorithm converged after {plural(cycles, 'cycle')}."
        )
        session.emit("", "Transformations of covariates:", "")
        names = [
            name for each in predictors for name in _generate(args, each, data.rows if args["all"] else rows)
        ]
        session.emit("", f"Final multivariable fractional polynomial model for {model.outcome}")
        session.emit(_summary(predictors))
        deviance = -2 * model.fit(names).scalar("ll")
    model.report()
    session.emit(f"Deviance: {deviance:.3f}.")
    session.estimates.active = session.estimates.last.with_results(fp_cmd="fracpoly", fp_dev=deviance)


def _predictor(args: Arguments, block: Block, rows: Rows) -> _Predictor:
    data = args.session.data
    x = data[block.text].numbers(rows) if block.text in data else None
    distinct = 0 if x is None else len(np.unique(x))
    usual = 1 if distinct <= 3 else min(2, args["dfdefault"]) if distinct <= 5 else args["dfdefault"]
    df = 1 if distinct <= 2 else _setting(args, "df", block, usual)
    if df not in (1, 2, 4, 6, 8):
        raise invalid_option("df", "degrees of freedom are 1, 2, 4, 6 or 8")
    scale = Scale() if x is None or args["noscaling"] else Scale.automatic(x)
    if x is not None and df > 1 and scale.of(x).min() <= 0:
        raise StataError(459, f"nonpositive values in {block.text}", block.text)
    select, alpha = _setting(args, "select", block, 1), _setting(args, "alpha", block, 0.05)
    if not (0 < select <= 1 and 0 < alpha <= 1):
        raise StataError(198, "select() and alpha() take numbers above 0 and at most 1")
    return _Predictor(
        block, None if x is None else data[block.text].take(rows), int(df), select, alpha, scale
    )


def _setting(args: Arguments, option: str, block: Block, default: float) -> float:
    """A predictor's number in an option such as select(.05, age weight: 1); the last that applies wins."""
    for item in args[option].split(",") if args[option] else ():
        names, _, text = item.rpartition(":")
        number = parse_number(text.strip())
        if number is None:
            raise invalid_option(option, "it takes a number, or items such as varlist: number")
        if not names or block.text.split()[0] in expand_names(args.session.data, names):
            default = number
    return default


def _generate(args: Arguments, predictor: _Predictor, rows: Rows) -> list[str]:
    """The predictor's final variables, centred at the mean; a binary one at its lower value."""
    data, name, powers = args.session.data, predictor.block.text, predictor.powers
    if not powers or predictor.x is None:
        return [name] * bool(powers)
    x = predictor.x.array
    centre = (
        0.0 if args["center"] == "no" else float(x.min() if len(np.unique(x)) == 2 else x.mean(dtype=float))
    )
    if powers == _LINEAR and not centre:
        return [name]
    scale = Scale() if powers == _LINEAR else predictor.scale
    offsets = fractional_powers(scale.of(np.array([centre])), powers) * (args["center"] != "no")
    offsets = np.nan_to_num(offsets, posinf=0, neginf=0)
    stems = (f"I{name[:4]}_{mark}" for mark in "_abcdefghijklmnopqrstuvwxyz")
    stem = next(each for each in stems if f"{each}1" not in data or basis_of(data, f"{each}1") == name)
    data.drop(each for each in data.names if each[:-1] == stem and basis_of(data, each) == name)
    names = [f"{stem}{number + 1}" for number in range(len(powers))]
    terms = spell_terms(name if scale == Scale() else "X", powers)
    labels = [term + _added(-offset) for term, offset in zip(terms, offsets[:, 0], strict=True)]
    final = replace(predictor, scale=scale)
    values = (
        assembled(data.nobs, final.term(data, powers, index))[rows] - offset
        for index, offset in enumerate(offsets[:, 0])
    )
    add_basis(data, name, names, values, rows, "double", labels)
    where = "" if args["all"] else " if e(sample)"
    args.session.emit(
        *(f"-> gen double {each} = {label}{where}" for each, label in zip(names, labels, strict=True))
    )
    if scale != Scale():
        shifted = f"({name}{_added(scale.shift)})" if scale.shift else name
        args.session.emit(f"   (where: X = {shifted}{f'/{general(scale.divisor)}' * (scale.divisor != 1)})")
    return names


def _added(number: float) -> str:
    return f"{'-' if number < 0 else '+'}{general(abs(number), 12)}" if number else ""


def _summary(predictors: list[_Predictor]) -> Table:
    table = Table("{12} |{5}{11%6.4f}{9%6.4f}{7}{7}     {<10}")
    table.rule("-")
    table.heading("Variable", "-----Initial-----", "-----Final-----", layout="{12} |{21}{25}")
    table.heading("", "df", "Select", "Alpha", "Status", "df", "Powers", layout="{12} |{5}{11}{8}{10}{6}{10}")
    table.rule()
    for each in predictors:
        df = 1 if each.powers == _LINEAR else 2 * len(each.powers)
        final = "in" if df else "out", df, spell_powers(each.powers)
        table.row(abbreviate(each.block.text, 12), each.df, each.select, each.alpha, *final)
    table.rule("-")
    return table
