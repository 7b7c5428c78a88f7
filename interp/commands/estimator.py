"""What every estimation command does around its own fit: variance options, replay, posting and reporting."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from interp.data.formats import parse_format
from interp.data.matrix import Matrix
from interp.data.variable import Variable
from interp.errors import StataError, no_estimates, no_observations, not_implemented
from interp.estimation.coefficient_table import Style, results_matrix
from interp.estimation.columns import Column, Factor
from interp.estimation.design import build_columns, variables_of
from interp.estimation.estimates import Estimates, Result
from interp.estimation.sample import Sample
from interp.estimation.variance import Vce
from interp.language.shape import Clauses, split_at
from interp.language.words import match_keyword
from interp.runtime.arguments import Arguments
from interp.runtime.binder import bind_syntax
from interp.runtime.command import command
from interp.runtime.session import Session

Fit = Callable[[Session, Arguments], Estimates]
Report = Callable[[Session, Estimates, Arguments], None]
ResultsTable = Callable[[Estimates, Arguments], Matrix]

_VCE_OPTIONS = "vce(string asis) Robust CLuster(varname)"
# What `style_of` reads.
DISPLAY_OPTIONS = (
    "Level(cilevel) BASElevels noBASElevels ALLBASElevels noOMITted noEMPTYcells noFVLABel noLSTRETCH"
    " COEFLegend noCI noPValues VSQUISH FVWRAP(integer 1) CFORMAT(string) PFORMAT(string) SFORMAT(string)"
)
_REPORT_OPTIONS = f"noHEADer noTABle {DISPLAY_OPTIONS}"
_LACKING_OPTIONS = "FVWRAPON"


class Resampling(NamedTuple):
    """`cmd, vce(bootstrap, reps(99))` as `bootstrap, reps(99): cmd`."""

    prefix: str
    options: str
    clauses: Clauses  # the command's own, without vce()

    def run(self, args: Arguments) -> None:
        args.session.execute(f"{self.prefix}, {self.options}: {args.command} {self.clauses}")


class Setup(NamedTuple):
    """The usual `depvar indepvars` model, ready to fit."""

    outcome: Column
    columns: list[Column]  # without _cons
    sample: Sample
    vce: Vce


def estimator(
    name: str,
    syntax: str,
    report: Report,
    *,
    options: str = "",
    report_options: str = "",
    lacks: str = "",
    eform: Callable[[Arguments], str] = lambda _: "",
    replays: tuple[str, ...] = (),
    table: ResultsTable = lambda fit, args: results_matrix(fit, style_of(args)),
    resample: Callable[[Resampling, Arguments], None] = Resampling.run,
) -> Callable[[Fit], Fit]:
    """Declare an estimation command from a function that fits and one that reports.

    `syntax` is the part before the comma. `report_options` also work on replay, when the command is typed
    alone. `eform` gives the heading under which those options exponentiate, if they do. `replays` names
    other commands whose results it can show. `table` gives r(table). `resample` runs vce(bootstrap)
    and vce(jackknife).
    """
    shown = f"{report_options} {_REPORT_OPTIONS}"
    fitting, replaying = f"{syntax} [, {options} {_VCE_OPTIONS} {shown}]", f"[, {shown}]"
    lacking = f"{lacks} {_LACKING_OPTIONS}"

    def declare(fit: Fit) -> Fit:
        @command(name, by="repeat", lacks=lacking, forms=(fitting, replaying))
        def run(session: Session, args: Arguments) -> None:
            if not args.text or args.text.startswith(","):
                if session.estimates.last.macro("cmd") not in (name, *replays):
                    raise no_estimates()
                bind_syntax(args, args.text, replaying, lacking)
            else:
                bind_syntax(args, args.text, fitting, lacking)
                if resampling := _as_prefix(args):
                    return resample(resampling, args)
                _post(session, args, fit(session, args))
            args.options = {**args.options, "eform": eform(args)}
            if not session.quiet:
                report(session, session.estimates.last, args)
            session.r = _ReportResults(partial(table, session.estimates.last, args), args["level"])
            return None

        return fit

    return declare


def style_of(args: Arguments) -> Style:
    settings = args.session.settings
    base_levels = "all" if args["allbaselevels"] else "some" if args["baselevels"] else ""
    if not base_levels and not args["nobaselevels"]:
        base_levels = {"on": "some", "all": "all"}.get(settings.showbaselevels, "")
    line_width = settings.linesize if settings.linesize_is_set else None
    return Style(
        args["level"],
        args["eform"] if isinstance(args.options.get("eform"), str) else "",
        base_levels=base_levels,
        hide_omitted=args["noomitted"] or not settings.showomitted,
        hide_empty=args["noemptycells"] or not settings.showemptycells,
        value_labels=settings.fvlabel and not args["nofvlabel"] and args["fvwrap"] > 0,
        squished=args["vsquish"],
        label_lines=args["fvwrap"],
        line_width=0 if args["nolstretch"] or not settings.lstretch else line_width,
        tests=not args["nopvalues"],
        intervals=not args["noci"],
        legend=args["coeflegend"],
        coefficient_format=_table_format(args, "cformat", "%9.0g", 9),
        statistic_format=_table_format(args, "sformat", "%8.2f", 8),
        p_format=_table_format(args, "pformat", "%5.3f", 5),
    )


def _table_format(args: Arguments, option: str, default: str, widest: int) -> str:
    format_: str = args[option] or getattr(args.session.settings, option) or default
    if parse_format(format_).kind not in "efg":
        raise StataError(120, f"invalid {option}(): it takes a numeric format", option)
    return format_ if parse_format(format_).width <= widest else default


def read_vce(args: Arguments, kinds: str) -> Vce:
    """The variance estimator asked for. `kinds` are those besides robust and cluster, the default first."""
    if not (args["vce"] or args["cluster"] or args["robust"] or args.weight):
        return Vce(kinds.partition(" ")[0].lower())
    asked = [text for text in (args["vce"], args["cluster"] and f"cluster {args['cluster']}") if text]
    if len(asked) > 1:
        raise StataError(198, "options vce() and cluster() may not be combined", "cluster")
    is_sampled = args.weight is not None and args.weight.kind == "pweight"
    default = "robust" if args["robust"] or is_sampled else kinds.split()[0].lower()
    word, *rest = (asked[0] if asked else default).split()
    kind = match_keyword(word, [*kinds.split(), "Robust", "CLuster"])
    if kind is None or len(rest) != (kind == "cluster"):
        raise StataError(198, f"vcetype '{asked[0]}' not allowed", word)
    if default == "robust" and kind == kinds.split()[0].lower():
        raise StataError(198, f"vce({kind}) is not allowed with robust or pweights", word)
    return Vce(kind, args.session.data[rest[0]] if rest else None)


def set_up(args: Arguments, vce_kinds: str, also_complete: tuple[Variable, ...] = ()) -> Setup:
    data = args.session.data
    (first, *crossed), *terms = args.terms
    if crossed or first.is_factor:
        raise StataError(198, "depvar may not be a factor variable", first.name)
    variables = variables_of(data, args.terms)
    for variable in variables:
        if variable.is_string:
            hint = f"{variable.name} is a string variable; see encode and destring"
            is_factor = any(part.is_factor and part.name == variable.name for term in terms for part in term)
            message = f"{variable.name}:  string variables may not be used as factor variables"
            raise StataError(
                *((109, message) if is_factor else (2000, "no observations")), variable.name, hint
            )
    vce = read_vce(args, vce_kinds)
    sample = args.sample([*variables, *also_complete, *([] if vce.cluster is None else [vce.cluster])])
    if not sample.size:
        raise no_observations()
    return Setup(
        Column((Factor(first.name, first.operators),)), build_columns(data, terms, sample.rows), sample, vce
    )


def _post(session: Session, args: Arguments, fit: Estimates) -> None:
    results: dict[str, Result] = {
        "cmdline": f"{args.command} {args.text}",
        "cmd": args.command,
        "properties": "b V",
    }
    if args.weight:
        results |= {"wtype": args.weight.kind, "wexp": f"= {args.weight.expression}"}
    session.emit(*fit.notes)
    if fit.notes or not results.keys() <= fit.results.keys():
        fit = fit.but(results={**fit.results, **results, **fit.results}, notes=())
    session.estimates.active = fit


def _as_prefix(args: Arguments) -> Resampling | None:
    if not args["vce"]:
        return None
    kind, *options = split_at(args["vce"], "COMMA", 1)
    prefix = match_keyword(kind, ["BOOTstrap", "JACKknife"])
    if prefix is None:
        return None
    if args.by is not None:
        raise not_implemented(f"vce({prefix}) under by", "vce")
    inner = args.clauses._replace(options=tuple(each for each in args.clauses.options if each.name != "vce"))
    return Resampling(prefix, "".join(options), inner)


class _ReportResults(Mapping[str, Result]):
    """r() after a fit. r(table) is built when first read, so that a quiet fit in a loop never pays for it."""

    def __init__(self, table: Callable[[], Matrix], level: float) -> None:
        self._table = table
        self._level = level

    def __getitem__(self, name: str) -> Result:
        return self._table() if name == "table" else {"level": self._level}[name]

    def __iter__(self) -> Iterator[str]:
        return iter(("level", "table"))

    def __len__(self) -> int:
        return 2
