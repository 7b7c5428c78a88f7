"""The checks of `diagnose`. docs/prediction.md gives each rule."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from interp.commands.linear.basis import basis_of
from interp.commands.new_variable import plural
from interp.commands.prediction.remedies import Remedies
from interp.errors import StataError
from interp.estimation.columns import Column
from interp.estimation.examined import Examined
from interp.runtime.arguments import parse_row_range
from interp.runtime.evaluate import rows_satisfying
from interp.runtime.session import Session
from interp.stats.arrays import Floats, count_rows
from interp.stats.distributions import chi2_tail, two_sided_p
from interp.stats.inflation import generalized_inflation
from interp.stats.least_squares import factorize_columns
from interp.stats.normality import shapiro_wilk
from interp.stats.random import Stream
from interp.stats.specification import Test, breusch_pagan

LEVEL = 0.01  # of each test, so that a sound model seldom fails any
_LARGE_SAMPLE = 30  # residual degrees of freedom a coefficient, beyond which normality hardly matters
_SHAPIRO_LIMIT = 2000
_PICTURE = "diagnose, graph"


class Finding(NamedTuple):
    key: str
    statistic: str = ""
    value: float = np.nan
    p: float = np.nan
    status: str = "ok"  # ok, note or problem
    remark: str = ""
    remedy: str = ""


class Checks:
    def __init__(self, session: Session, examined: Examined) -> None:
        self.session, self.examined, self.working = session, examined, examined.working
        self.fit, self.family = examined.fit, examined.diagnostics.family
        self.remedies = Remedies(session, examined.fit)
        self.slopes = [index for index, column in enumerate(examined.columns) if not column.is_constant]
        self.is_linear = self.fit.macro("cmd") in ("regress", "anova")
        self.spread = self._spread()
        self.is_misspread = self.spread is not None and self.spread.status != "ok"
        if self.is_misspread:  # so that overdispersion does not make every row look influential
            self.working = self.working.with_estimated_scale()

    def __iter__(self) -> Iterator[Finding]:
        is_gaussian = self.examined.spec.family == "gaussian"
        yield self._linearity()
        if self.spread is not None:
            yield self.spread
        if is_gaussian or not (
            self.examined.is_binary or self.is_misspread or "scaled_by" in self.fit.results
        ):
            yield self._normality(is_gaussian)
        if is_gaussian:
            yield self._outliers()
        yield self._influence()
        yield self._collinearity()
        yield self._missing()

    def _spread(self) -> Finding | None:
        """Whether the variance is what the model takes it to be."""
        if self.family.has_scale:
            return self._constant_variance()
        return None if self.examined.is_binary or self.fit.macro("cmd") == "nbreg" else self._overdispersion()

    def _linearity(self) -> Finding:
        examined = self.examined
        # With the variance wrong, the usual test would cry wolf.
        robust = self.is_misspread and self.working.df > 50
        candidates = {
            column.factors[0].key: values
            for column, values in zip(examined.columns, examined.x, strict=True)
            if len(column.factors) == 1 and not column.is_categorical and self._is_original(column)
        }
        if len(self.slopes) > 1 or not candidates:
            candidates[""] = examined.x.T @ [self.fit.b[self.fit.columns.index(c)] for c in examined.columns]
        found = {name: self.working.curvature(values, robust=robust) for name, values in candidates.items()}
        tests = {name: test for name, test in found.items() if test is not None}
        if not tests:
            return Finding("linearity", remark="no curve could be added")
        name = min(tests, key=lambda each: tests[each].p)
        finding = _tested("linearity", tests[name], len(tests))
        if not finding.p < LEVEL:
            return finding
        # Curvature in one variable also shows in the fitted values; the variable is the more useful answer.
        named = [each for each in tests if each and tests[each].p * len(tests) < LEVEL]
        if not named:
            return finding._replace(status="problem", remark="curved in the fitted values", remedy="linktest")
        name = min(named, key=lambda each: tests[each].p)
        powers = ["#".join([f"c.{name}"] * power) for power in (2, 3)]
        remedy = self.remedies.with_term(" ".join(powers[-tests[name].df :]))
        return _tested("linearity", tests[name], len(tests))._replace(
            status="problem", remark=f"curved in {name}", remedy=remedy
        )

    def _is_original(self, column: Column) -> bool:
        name = column.factors[0].name
        return not column.is_constant and basis_of(self.session.data, name) == name

    def _constant_variance(self) -> Finding:
        standardized = self.working.influence.rstandard
        known = ~np.isnan(standardized)
        is_roomy = 0 < 10 * len(self.slopes) <= len(known)
        z = self.examined.x[self.slopes] if is_roomy else self.examined.diagnostics.eta[None]
        test = breusch_pagan(standardized[known], list(z[:, known]), None, "iid")
        if not test.df:
            return Finding("variance", remark="nothing for it to vary with")
        finding = _tested("variance", test)
        if not finding.p < LEVEL:
            return finding
        if self.examined.is_robust:
            return finding._replace(status="note", remark="varies, as vce() allows")
        remedy = self.remedies.with_variance("vce(hc3)" if self.is_linear else "vce(robust)")
        return finding._replace(status="problem", remark="errors' spread varies", remedy=remedy or _PICTURE)

    def _overdispersion(self) -> Finding:
        p = self.working.overdispersion(self.examined.kurtoses)
        finding = Finding("dispersion", "Pearson/df", self.working.dispersion, p)
        if not (p < LEVEL and finding.value > 1.1):
            return finding
        if self.examined.is_robust or "scaled_by" in self.fit.results:
            return finding._replace(status="note", remark="present, and allowed for")
        is_poisson = self.remedies.command == "poisson"
        remedy = (
            self.remedies.as_negative_binomial() if is_poisson else self.remedies.with_variance("scale(x2)")
        )
        return finding._replace(status="problem", remark="standard errors too small", remedy=remedy)

    def _normality(self, is_gaussian: bool) -> Finding:
        """Other families are judged by quantile residuals, drawn apart from the session's stream."""
        key, nobs = "normality" if is_gaussian else "distribution", len(self.examined.rows)
        values = (
            self.working.influence.rstandard
            if is_gaussian
            else self.examined.diagnostics.quantile(Stream().uniforms(nobs))
        )
        finding = _normal(key, values[~np.isnan(values)])
        if not finding.p < LEVEL:
            return finding
        if not is_gaussian:
            status = "note" if self.examined.is_robust else "problem"
            return finding._replace(status=status, remark="outcome fits the family badly", remedy=_PICTURE)
        if self.working.df > _LARGE_SAMPLE * max(len(self.examined.columns), 4):
            return finding._replace(status="note", remark="not normal, but N is large", remedy=_PICTURE)
        remedy = "" if self.fit.macro("wtype") else self.remedies.with_variance("vce(bootstrap, reps(1000))")
        if self.fit.macro("vce") == "bootstrap":
            return finding._replace(status="note", remark="not normal, as vce() allows")
        return finding._replace(status="problem", remark="errors are not normal", remedy=remedy or _PICTURE)

    def _outliers(self) -> Finding:
        """Bonferroni's bound for the largest studentized residual."""
        influence = self.working.influence
        # Leaving out the only row off a perfect line leaves no variance, which rounding may make negative.
        sizes = np.where(np.isnan(influence.rstandard), 0, np.nan_to_num(abs(influence.rstudent), nan=np.inf))
        worst = int(sizes.argmax())
        p = min(float(two_sided_p(sizes[worst], self.working.df - 1)) * len(sizes), 1)
        finding = Finding("outliers", "max |t|", sizes[worst], p)
        if not p < LEVEL:
            return finding
        row = self._row(worst)
        status = (
            "problem" if self.working.df <= _LARGE_SAMPLE * max(len(self.examined.columns), 4) else "note"
        )
        return finding._replace(
            status=status, remark=f"row {row} is far from the fit", remedy=self._listing(row)
        )

    def _influence(self) -> Finding:
        influence = self.working.influence
        if (influence.leverages > 1 - 1e-9).any():
            row = self._row(int(influence.leverages.argmax()))
            remark = f"row {row} alone sets a coefficient"
            return Finding("influence", "max leverage", 1, np.nan, "problem", remark, self._listing(row))
        distances = influence.cooksd
        finding = Finding("influence", "max Cook's D", float(distances.max()))
        if finding.value < 1:
            return finding
        row = self._row(int(distances.argmax()))
        return finding._replace(
            status="problem", remark=f"row {row} sways the fit", remedy=self.remedies.without_row(row)
        )

    def _collinearity(self) -> Finding:
        has_constant = len(self.slopes) < len(self.examined.columns)
        remedy = "estat vif, generalized" if has_constant and self.slopes else "estat condition"
        groups = self._families()
        finding = Finding("collinearity", "max VIF", 1)
        if len(groups) > 1:
            root = factorize_columns(self.examined.x[self.slopes], self.working.roots**2, centre=has_constant)
            factors = generalized_inflation(root.triangle, list(groups.values()))
            factors **= 1 / np.array([len(each) for each in groups.values()])
            finding = finding._replace(value=float(factors.max()))
            if finding.value >= 5:
                remark = f"{list(groups)[factors.argmax()]} overlaps others"
                return finding._replace(
                    status="problem" if finding.value >= 10 else "note", remark=remark, remedy=remedy
                )
        if omitted := [column for column in self.fit.columns if column.status == "omitted"]:
            remark = f"{omitted[0]._replace(status='').name} was omitted"
            return finding._replace(status="note", remark=remark, remedy=remedy)
        return finding

    def _families(self) -> dict[str, list[int]]:
        """Columns that share a variable overlap by design (levels, powers, splines), and count as one."""
        families: list[tuple[set[str], list[int]]] = []
        for position, index in enumerate(self.slopes):
            factors = self.examined.columns[index].factors
            names = {each._replace(name=basis_of(self.session.data, each.name)).key for each in factors}
            joined = [each for each in families if each[0] & names]
            families = [each for each in families if not each[0] & names]
            members = [*(member for _, each in joined for member in each), position]
            families.append((names.union(*(each for each, _ in joined)), members))
        return {"/".join(sorted(names)): members for names, members in families}

    def _missing(self) -> Finding:
        data, clauses = self.session.data, self.remedies.clauses
        try:
            span = parse_row_range(clauses.range, data.nobs) if clauses.range else data.rows
            rows = rows_satisfying(self.session, clauses.condition, span, None) if clauses.condition else span
        except StataError:
            return Finding("missing", remark="the model's if or in no longer applies")
        gaps = {name: data[name].missing(rows) for name in self._variables()}
        lost = np.count_nonzero(np.any(list(gaps.values()), axis=0))
        finding = Finding("missing", "% of rows", 100 * lost / max(count_rows(rows), 1))
        if not lost:
            return finding
        return finding._replace(
            status="problem" if finding.value >= 10 else "note",
            remark=f"{plural(lost, 'row')} left out",
            remedy=f"misstable summarize {' '.join(name for name, each in gaps.items() if each.any())}",
        )

    def _variables(self) -> list[str]:
        spec = self.examined.spec
        names = [spec.outcome.rpartition(".")[2], spec.offset, str(spec.trials)]
        names += [factor.name for column in self.fit.columns for factor in column.factors]
        return [name for name in dict.fromkeys(names) if name in self.session.data]

    def _row(self, position: int) -> int:
        return int(self.examined.rows[position]) + 1

    def _listing(self, row: int) -> str:
        return f"list {' '.join(self._variables())} in {row}"


def _tested(key: str, test: Test, tries: int = 1) -> Finding:
    name = f"chi2({test.df})" if test.df_r is None else f"F({test.df},{test.df_r:.0f})"
    return Finding(key, name, test.statistic, min(test.p * tries, 1))


def _normal(key: str, values: Floats) -> Finding:
    """Shapiro and Wilk's test where it is valid, and Jarque and Bera's in larger samples."""
    if len(values) <= _SHAPIRO_LIMIT:
        w, _, _, p = shapiro_wilk(np.sort(values))
        return Finding(key, "W", w, p)
    z = (values - values.mean()) / values.std()
    chi2 = len(z) * float(np.mean(z**2 * z) ** 2 / 6 + (np.mean((z**2) ** 2) - 3) ** 2 / 24)
    return Finding(key, "chi2(2)", chi2, float(chi2_tail(2, chi2)))
