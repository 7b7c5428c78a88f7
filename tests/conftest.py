"""The `stata` fixture: a fresh session in an empty working folder."""

import os
import textwrap

import pytest

from interp.commands.table import command_table
from interp.errors import StataError
from interp.runtime.evaluate import evaluate
from interp.runtime.files import Files
from interp.runtime.session import Session
from interp.runtime.transcript import run_source

os.environ["DOSTAT_OFFLINE"] = "1"


class Driver:
    def __init__(self, folder):
        self.folder = folder
        self.session = Session(command_table(), Files(folder))
        self.items = []
        self.session.listeners.append(self.items.append)

    def __call__(self, source):
        """Run commands; return what they printed, without the echo or surrounding blank lines."""
        start = len(self.items)
        run_source(self.session, textwrap.dedent(source).split("\n"), "test.do", echo=False)
        return "".join(item.render() for item in self.items[start:]).strip("\n")

    def error(self, source):
        with pytest.raises(StataError) as caught:
            self(source)
        return caught.value

    def value(self, expression):
        return evaluate(self.session, expression)

    def column(self, name):
        """A variable as a list of strings, or an array with NaN for missing."""
        variable = self.session.data[name]
        return variable.strings.tolist() if variable.is_string else variable.numbers()

    def load(self, frame):
        """Put a pandas DataFrame in memory."""
        frame.to_stata(self.folder / "_frame.dta", write_index=False, version=118)
        self("use _frame, clear")


@pytest.fixture
def stata(tmp_path):
    return Driver(tmp_path)


@pytest.fixture
def as_if_long(monkeypatch):
    """Call it to have short data worked on as long data are: by blocks of `cells`, with nothing held."""

    def switch(cells=400):
        monkeypatch.setattr("interp.stats.blockwise._ROWS_WORTH_HOLDING", -1)
        monkeypatch.setattr("interp.stats.order_statistics._SAMPLE_ROWS", cells // 4)
        monkeypatch.setattr("interp.estimation.refitting._CACHED_CELLS", cells)
        monkeypatch.setattr("interp.stats.resampling._CACHED_UNITS", cells // 4)
        monkeypatch.setattr("interp.estimation.standardized._CELLS_WORTH_HOLDING", 0)
        for module in ("blockwise", "batched_glm"):
            monkeypatch.setattr(f"interp.stats.{module}.BLOCK_CELLS", cells)

    return switch


@pytest.fixture
def auto(stata):
    stata("sysuse auto")
    return stata
