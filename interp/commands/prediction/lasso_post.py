"""lassocoef, lassoknots, lassoselect, lassogof and lassoinfo"""

from collections.abc import Iterator

import numpy as np

from interp.commands.estimation_sample import estimation_sample
from interp.commands.prediction.lasso import row_weights
from interp.commands.prediction.lasso_report import footnotes, marked_id, measures, model_of
from interp.data.formats import abbreviate, parse_format
from interp.data.matrix import Matrix
from interp.data.missing import parse_number
from interp.errors import StataError, invalid_option, invalid_syntax
from interp.estimation.columns import CONSTANT, Column
from interp.estimation.estimates import Estimates
from interp.estimation.lasso import PenalizedModel, at_choice, chosen_columns, plain_name, training_of
from interp.estimation.stubs import term_stubs
from interp.estimation.style import Style
from interp.language.shape import split_at
from interp.language.words import match_keyword
from interp.output.table import Cell, Content, Table
from interp.runtime.arguments import Arguments
from interp.runtime.binder import bind_options
from interp.runtime.command import command
from interp.runtime.session import Session
from interp.stats.penalty_search import Choice, Trace

_KINDS = "STANDardized PENalized POSTselection"
_SYNONYMS = {"cvmd": "cvmpe", "cvdevratio": "osr2", "devratio": "r2"}


def named_fits(session: Session, text: str) -> dict[str, Estimates]:
    """Stored estimates by name; with no names, the active ones."""
    words = list(session.estimates.stored) if text in ("*", "_all") else text.split()
    return {"active" if word == "." else word: session.estimates.named(word) for word in words or ["."]}


@command("lassocoef", "[anything] [, DIsplay(string) sort(string) noFVLABel noLEGend noLSTRETCH]")
def lassocoef(session: Session, args: Arguments) -> None:
    fits = named_fits(session, args.main)
    shown, options = _coefficient_option(args, "display", "x u coef", "eform Format(string)")
    order, ordering = _coefficient_option(args, "sort", "none names coef", "")
    values = [_coefficients(fit, options.one_of(*_KINDS.lower().split())) for fit in fits.values()]
    columns = list(dict.fromkeys(column for each in values for column in each if column != CONSTANT))
    if order == "names":
        columns.sort(key=lambda column: (column.term, column.factors[0].level or 0))
    elif order == "coef":
        sizes = [_coefficients(fit, ordering.one_of(*_KINDS.lower().split())) for fit in fits.values()]
        columns.sort(key=lambda column: [-abs(each.get(column, 0)) for each in sizes])
    columns.append(CONSTANT)
    numbers = np.array([[each.get(column, np.nan) for each in values] for column in columns])
    numbers = np.exp(numbers) if options["eform"] else numbers
    format_ = options["format"] or "%9.0g"
    stubs = list(
        term_stubs(columns, range(len(columns)), session.data, Style(value_labels=not args["nofvlabel"]))
    )
    width = min(max(12, *(len(line.strip()) + 1 for stub in stubs for line in stub.lines(40))), 40)
    cell = max(9, parse_format(format_).width, *map(len, fits)) + 1
    table = Table(f"{{{width + 1}}}|" + f"{{{'' if shown == 'coef' else '^'}{cell}{format_}}}" * len(fits))
    table.rule("-")
    table.heading("", *fits)
    table.rule()
    marks = ("x", "") if shown == "x" else ("", "u")
    for stub in stubs:
        *above, name = stub.lines(width)
        for line in above:
            table.row(line)
        cells = [] if stub.position is None else numbers[stub.position].tolist()
        table.row(
            name,
            *(marks[each != each] if shown != "coef" else None if each != each else each for each in cells),
        )
    table.rule("-")
    legend = ["Legend:", "  b - base level", "  e - empty cell", "  o - omitted"]
    legend += {"x": ["  x - estimated"], "u": ["  u - not selected for estimation"]}.get(shown, [])
    session.emit("", table, *legend * (not args["nolegend"]))
    names = [column.name for column in columns]
    session.r = {"names": " ".join(fits), "coef": Matrix.of(numbers, names, list(fits))}


def _coefficient_option(args: Arguments, name: str, choices: str, more: str) -> tuple[str, Arguments]:
    """display(coef, penalized) and its like."""
    word, *rest = split_at(args[name] or choices.split()[0], "COMMA", 1)
    if word not in choices.split() or (rest and word != "coef"):
        raise invalid_option(name, f"it takes one of: {choices}")
    return word, bind_options(args.session, "".join(rest), f"{_KINDS} {more}")


def _coefficients(fit: Estimates, kind: str | None) -> dict[Column, float]:
    """Any other estimator's are shown as they stand."""
    b = (
        fit.model.coefficients(fit, kind or "standardized")
        if isinstance(fit.model, PenalizedModel)
        else fit.b
    )
    pairs = zip(fit.columns, b.tolist(), strict=True)
    return {column._replace(equation=""): value for column, value in pairs if not column.status}


@command("lassoknots", "[, DIsplay(string) ALLlambdas noLSTRETCH]")
def lassoknots(session: Session, args: Arguments) -> None:
    fit = session.estimates.last
    model, is_net = model_of(fit), fit.macro("cmd") == "elasticnet"
    names, lists_variables = _knot_columns(model, args["display"])
    layout = ("{<5}{7} |{9}" if is_net else "{}{6} |{9}") + "{11}" * len(names)
    table = Table(layout + " | {<31}" * lists_variables)
    table.rule("-")
    headings = [measures(model, model.traces[0])[name].heading for name in names]
    stubs = [("",) * 3, ("",) * 3, ("alpha" * is_net, "ID", "lambda")]
    for line, title in enumerate(("", "Variables (A)dded, (R)emoved,", "or left (U)nchanged")):
        table.heading(*stubs[line], *(each[line] for each in headings), *[title] * lists_variables)
    knots = []
    for index, trace in enumerate(model.traces):
        table.rule()
        if is_net:
            table.row(Cell(trace.alpha, "%5.3f"))
        found = measures(model, trace)
        for step, label in enumerate(marked_id(model, index, step) for step in range(len(trace.b))):
            changes = list(_changes(model, trace, step))
            if changes or args["alllambdas"] or not label.isdecimal() or step == len(trace.b) - 1:
                numbers = [Cell(found[name].values[step], found[name].format) for name in names]
                first, *others = (changes or ["U"]) if lists_variables else [""]
                table.row("", label, trace.penalties[step], *numbers, *[first] * lists_variables)
                for change in others:
                    table.row(*[""] * (3 + len(names)), change)
                knots.append(
                    [int(label.split()[-1]), trace.penalties[step], *(each.value for each in numbers)]
                )
    table.rule("-")
    session.emit("", table, *footnotes(model, is_net))
    session.r = {"table": Matrix.of(knots, (), ["ID", "lambda", *names])}


def _knot_columns(model: PenalizedModel, text: str | None) -> tuple[list[str], bool]:
    """The measures to show, and whether to list the variables."""
    available = measures(model, model.traces[0])
    words = (text or f"nonzero { {'cv': 'cvmpe', 'bic': 'bic'}.get(model.method, 'r2') } variables").split()
    spellings = ["NONZero", "VARiables", *available, *_SYNONYMS]
    names = [_SYNONYMS.get(name, name) for name in (match_keyword(word, spellings) or word for word in words)]
    if unknown := set(names) - {*available, "variables"}:
        raise invalid_option("display", f"{min(unknown)} is not among: variables {' '.join(available)}")
    return [name for name in names if name != "variables"], "variables" in names


def _changes(model: PenalizedModel, trace: Trace, step: int) -> Iterator[str]:
    now = trace.b[step, 1:] != 0
    before = trace.b[step - 1, 1:] != 0 if step else np.zeros_like(now)
    for letter, changed in (("A", now & ~before), ("R", before & ~now)):
        for index in np.flatnonzero(changed).tolist():
            yield f"{letter} {plain_name(model.design.columns[index])}"


@command("lassoselect", "anything(equalok)")
def lassoselect(session: Session, args: Arguments) -> None:
    fit, data = session.estimates.last, session.data
    model = model_of(fit)
    choice = _read_choice(model, args.main)
    sample = estimation_sample(session, fit)
    columns = chosen_columns(model, choice)
    weights = row_weights(data, sample, fit.macro("clustvar"))
    training, design = training_of(data, model.spec, columns, 0, sample.rows, weights)
    if len(design.columns) < len(columns) or sample.nobs != fit.scalar("N") or np.isnan(training.y.min()):
        raise StataError(459, "the data have changed since the model was fitted")
    session.estimates.active = at_choice(fit, choice, training, design)
    trace, table = model.traces[choice.trace], Table("ID = {}  {}lambda = {} selected")
    alpha = f"alpha = {trace.alpha:.3f}  " * (fit.macro("cmd") == "elasticnet")
    table.row(model.id_of(choice), alpha, trace.penalties[choice.step])
    session.emit(table)


def _read_choice(model: PenalizedModel, text: str) -> Choice:
    """`id = #`, `lambda = #`, or `alpha = # lambda = #`."""
    words = text.replace("=", " = ").split()
    asked = dict(zip(map(str.lower, words[::3]), map(parse_number, words[2::3]), strict=False))
    forms = [{"id"}, {"alpha", "lambda"}, *[{"lambda"}] * (len(model.traces) == 1)]
    if (
        set(asked) not in forms
        or len(words) != 3 * len(asked)
        or set(words[1::3]) != {"="}
        or None in asked.values()
    ):
        raise invalid_syntax(hint="give id = #, lambda = #, or with several alphas, alpha = # lambda = #")
    choices = [
        Choice(index, step, "user") for index, each in enumerate(model.traces) for step in range(len(each.b))
    ]
    if "id" in asked:
        found = [each for number, each in enumerate(choices, 1) if number == asked["id"]]
    else:
        found = [each for each in choices if asked.get("alpha") in (None, model.traces[each.trace].alpha)]
    if not found:
        raise StataError(
            198, f"no fitted model has that {'ID' if 'id' in asked else 'alpha'}", hint="see lassoknots"
        )
    return min(
        found,
        key=lambda each: abs(model.traces[each.trace].penalties[each.step] - (asked.get("lambda") or 0)),
    )


@command("lassoinfo", "[anything] [, each]")
def lassoinfo(session: Session, args: Arguments) -> None:
    for name, fit in named_fits(session, args.main).items():
        model, is_net = model_of(fit), fit.macro("cmd") == "elasticnet"
        table = Table("{11} |{9}{11}{11}" + ("{10}" if is_net else "{}") + "{10}{11}")
        table.rule("-")
        table.heading(*[""] * 6, "No. of")
        table.heading("Dependent", "", "Selection", "Selection", "", "", "selected")
        table.heading("variable", "Model", "method", "criterion", "alpha" * is_net, "lambda", "variables")
        table.rule()
        alpha: Content = Cell(fit.scalar("alpha_sel"), "%5.3f") if is_net else ""
        criterion = fit.macro("sel_criterion").replace("stopping rule", "stop")
        method = "user" if criterion == "user" else model.method
        chosen = (alpha, fit.scalar("lambda_sel"), fit.scalar("k_nonzero_sel"))
        table.row(abbreviate(model.spec.outcome, 11), model.kind, method, criterion, *chosen)
        table.rule("-")
        session.emit("", f"    Estimate: {name}", f"     Command: {fit.macro('cmd')}", table)
