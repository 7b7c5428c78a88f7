"""Survival settings, kept in the characteristics where Stata keeps them, and the records they select."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from interp.data.dataset import Dataset
from interp.errors import StataError, no_observations
from interp.estimation.cox import codes_of
from interp.estimation.sample import Sample
from interp.language.shape import Weight
from interp.output.table import Table
from interp.runtime.arguments import Arguments
from interp.stats.grouping import first_rows, narrow_codes

ST_VARIABLES = ("_st", "_d", "_t", "_t0")


class Settings(NamedTuple):
    """Each field is the characteristic _dta[st_FIELD]."""

    bt: str = ""  # the time variable
    bt0: str = ""  # time0()
    bd: str = ""  # the failure variable
    ev: str = ""  # its values that mean failure
    id: str = ""
    orig: str = ""
    enter: str = ""
    exit: str = ""
    bs: str = "1"  # scale()
    wt: str = ""  # the kind of weight
    wv: str = ""
    ifexp: str = ""
    show: str = ""

    @classmethod
    def of(cls, data: Dataset) -> "Settings":
        if data.characteristic("_dta", "_dta") != "st":
            raise StataError(119, "data not st", hint="declare survival data with stset")
        return cls(*(data.characteristic("_dta", f"st_{name}") for name in cls._fields))

    def store(self, data: Dataset) -> None:
        derived = {
            "ver": "2",
            "o": "_origin" if self.orig else "0",
            "s": self.bs,
            "d": "_d",
            "t0": "_t0",
            "t": "_t",
            "w": str(self.weight or ""),
        }
        forget(data)
        data.set_characteristic("_dta", "_dta", "st")
        for name, text in (self._asdict() | derived).items():
            data.set_characteristic("_dta", f"st_{name}", text)

    @property
    def weight(self) -> Weight | None:
        return Weight(self.wt, self.wv) if self.wv else None

    def analysis_time(self, time: str) -> str:
        return (f"({time}-origin)" if self.orig else time) + (f"/{self.bs}" if self.bs != "1" else "")


def forget(data: Dataset) -> None:
    for name in data.characteristics.get("_dta", {}):
        if name == "_dta" or name.startswith("st_"):
            data.set_characteristic("_dta", name, "")


def labelled_lines(width: int, lines: dict[str, str]) -> Table:
    table = Table(f"{{{width}}}:  {{}}")
    for label, text in lines.items():
        if text:
            table.row(label, text)
    return table


def settings_header(args: Arguments) -> list[Table | str]:
    """What each st command prints first."""
    st = Settings.of(args.session.data)
    if st.show == "noshow" or args["noshow"]:
        return []
    lines = {
        "failure _d": f"{st.bd} == {st.ev}" if st.ev else st.bd or "1 (meaning all fail)",
        "analysis time _t": st.analysis_time(st.bt),
        "origin": st.orig,
        "enter on or after": st.enter,
        "exit on or before": st.exit,
        "id": st.id,
        "weight": str(st.weight or ""),
    }
    return ["", labelled_lines(19, lines)]


def survival_sample(args: Arguments, complete_in: Sequence[str] = ()) -> Sample:
    """The selected records that `stset` kept, with its weights."""
    data = args.session.data
    args.weight = Settings.of(data).weight
    sample = args.sample(data[name] for name in (*ST_VARIABLES, *complete_in))
    sample = sample.where(data["_st"].cells_at(sample.rows) != 0)
    if not sample.size:
        raise no_observations()
    return sample


def count_subjects(data: Dataset, sample: Sample, subject: str) -> float:
    if not subject:
        return sample.weight_sum
    codes, count = narrow_codes([data[subject].sort_key(sample.rows)])
    weights = sample.raw_weights
    return float(count if weights is None else np.sum(weights[first_rows(codes, count)]))


def group_titles(data: Dataset, names: Sequence[str], sample: Sample, *, named: bool) -> list[list[str]]:
    """Each group's value of each variable, in the order of `codes_of`; `named` gives x=1 where unlabelled."""
    codes = codes_of(data, names, sample)
    examples = np.arange(data.nobs)[sample.rows][first_rows(codes, int(codes.max()) + 1)]

    def title(name: str, row: int) -> str:
        variable = data[name]
        is_plain = not (variable.is_string or variable.value_label)
        return f"{name}=" * (named and is_plain) + data.shown(variable, variable.at(row))

    return [[title(name, row) for name in names] for row in examples.tolist()]
