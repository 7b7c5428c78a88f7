"""Sets of variables that together stand for a curve in one variable."""

from collections.abc import Iterable, Sequence

from interp.commands.new_variable import spread
from interp.data.dataset import Dataset
from interp.data.variable import Variable
from interp.stats.arrays import Floats, Rows


def add_basis(
    data: Dataset,
    source: str,
    names: Sequence[str],
    values: Iterable[Floats],
    rows: Rows,
    type_: str,
    labels: Sequence[str] = (),
) -> None:
    """Add a variable for each row of `values`, each remembering its source in a characteristic."""
    for index, (name, column) in enumerate(zip(names, values, strict=True)):
        data.add(Variable.of(name, spread(column, rows, data.nobs), type_, labels[index] if labels else ""))
        data.set_characteristic(name, "basis_of", source)


def basis_of(data: Dataset, name: str) -> str:
    """The variable from which this one was made; itself if it is in no basis."""
    return data.characteristic(name, "basis_of") or name
