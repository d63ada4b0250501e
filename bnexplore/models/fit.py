"""A network's conditional probability tables, by maximum likelihood or smoothed.

P(level k | parent configuration j) = (nⱼₖ + aⱼ pₖ) / (nⱼ + aⱼ), where n are counts, pₖ is the level's overall share,
and aⱼ is `smoothing` times the product of the parents' overall shares (0 for maximum likelihood). This is the BDe prior
(Heckerman, Geiger and Chickering, 1995, Machine Learning 20) of a network with no links. Unlike a uniform prior it
leaves a rare outcome rare, and it gives equivalent DAGs the same answers, so an arbitrary direction changes nothing.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from bnexplore.core.arrays import Bools, Codes, Floats, Ints
from bnexplore.core.display import results_html
from bnexplore.core.errors import InputError, unknown_name
from bnexplore.core.jit import kernel
from bnexplore.core.settings import OneOf, Option, Settings
from bnexplore.core.wording import counted, quoted
from bnexplore.data.codes import GAP
from bnexplore.data.column import Variable
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.dag import Dag, dag_from_arcs
from bnexplore.search.settings import SearchSettings

MAX_TABLE_CELLS = 1_000_000
FEW_PATIENTS = 5
ESTIMATORS = {
    "smoothed": Option("Smoothed", "Pulls rows with few patients toward the overall shares, so none is 0% or 100%."),
    "mle": Option("Maximum likelihood", "The plain shares. What no patient in the table had counts as impossible."),
}


class FitSettings(Settings):
    estimator: Annotated[str, OneOf("estimator", ESTIMATORS)] = Field(
        "smoothed", title="Probabilities", description="How counts of patients become probabilities."
    )
    smoothing: float = Field(
        10.0,
        ge=0.001,
        le=10_000,
        title="Smoothing",
        description="Imaginary patients spread over each table. More of them give less extreme probabilities.",
    )


class PredictionSettings(FitSettings, SearchSettings):
    resamples: int = Field(
        100, ge=1, le=10_000, title="Resamples", description="More resamples make the interval's ends more precise."
    )


class Tables(NamedTuple):
    """All tables end to end, each [parent, ..., own level] with the parents in the order of the variables."""

    dag: Bools
    arity: Ints
    starts: Ints
    cells: Floats


@dataclass(frozen=True, eq=False, repr=False)
class FittedNetwork:
    columns: tuple[Variable, ...]
    tables: Tables
    counts: Ints  # laid out as `tables.cells`
    recorded: Ints  # `counts`, without the patients for whom the variable or a parent was imputed
    settings: FitSettings
    outcome: str | None = None

    @cached_property
    def variables(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def dag(self) -> Dag:
        return Dag(self.variables, self.tables.dag)

    def position(self, name: str) -> int:
        if name not in self.variables:
            raise unknown_name("variable", name, self.variables)
        return self.variables.index(name)

    def parents(self, name: str) -> list[Variable]:
        return [self.columns[parent] for parent in np.flatnonzero(self.tables.dag[:, self.position(name)])]

    def probabilities(self, name: str) -> Floats:
        """[parent configuration, level], the last parent varying fastest. Empty rows hold what queries assume."""
        return self._rows(self.tables.cells, name)

    def patients(self, name: str) -> tuple[Ints, Ints]:
        """For each row, all its patients, and those of them for whom nothing in the row was imputed."""
        return self._rows(self.counts, name).sum(axis=1), self._rows(self.recorded, name).sum(axis=1)

    def table(self, name: str) -> pd.DataFrame:
        """One row for each combination of the parents. A row that no patient was seen in has no probabilities."""
        variable, parents = self.columns[self.position(name)], self.parents(name)
        patients, recorded = self.patients(name)
        shares = np.where(recorded[:, None] > 0, self.probabilities(name), np.nan)
        table = pd.DataFrame(shares, columns=[f"P({level})" for level in variable.levels])
        table["Patients"] = recorded
        if (patients > recorded).any():
            table["More with a filled value"] = patients - recorded
        remarks = ["No patients", "Filled values only", "Few patients"]
        table["Remark"] = np.select([patients == 0, recorded == 0, recorded < FEW_PATIENTS], remarks, "")
        if parents:
            headings = [*table.columns, *(parent.label for parent in parents)]
            labels = [it.label if headings.count(it.label) == 1 else f"{it.label} ({it.name})" for it in parents]
            table.index = pd.MultiIndex.from_product([parent.levels for parent in parents], names=labels)
        return table

    def describe(self, name: str) -> str:
        """What the variable's table is split by, and how many of its rows are thin."""
        label, parents, (_, recorded) = self.columns[self.position(name)].label, self.parents(name), self.patients(name)
        if not parents:
            return f"The table of “{label}” has one row, from {counted(int(recorded[0]), 'patient')}."
        thin, empty = int((recorded < FEW_PATIENTS).sum()), int((recorded == 0).sum())
        support = f"each has at least {counted(int(recorded.min()), 'patient')}"
        if thin:
            support = f"{thin:,} {'has' if thin == 1 else 'have'} fewer than {FEW_PATIENTS} patients"
            support += f" ({empty:,} with none)" * (empty > 0)
        split = quoted(parent.label for parent in parents)
        return f"The table of “{label}” is split by {split}. Of its {counted(len(recorded), 'row')}, {support}."

    def to_pgmpy(self) -> Any:
        """The same network as pgmpy's `DiscreteBayesianNetwork`."""
        try:
            from pgmpy.factors.discrete import TabularCPD
            from pgmpy.models import DiscreteBayesianNetwork
        except ImportError:
            raise InputError('to_pgmpy needs pgmpy. In the project\'s folder, run: pip install ".[pgmpy]"') from None

        model = DiscreteBayesianNetwork()
        model.add_nodes_from(self.variables)
        model.add_edges_from(self.dag.arcs)
        for variable in self.columns:
            parents = self.parents(variable.name)
            table = TabularCPD(
                variable.name,
                len(variable.levels),
                self.probabilities(variable.name).T,
                [parent.name for parent in parents],
                [len(parent.levels) for parent in parents],
                {member.name: list(member.levels) for member in (variable, *parents)},
            )
            model.add_cpds(table)
        return model

    def _rows(self, flat: Any, name: str) -> Any:
        place, starts = self.position(name), self.tables.starts
        return flat[starts[place] : starts[place + 1]].reshape(-1, self.tables.arity[place])

    def __repr__(self) -> str:
        size = f"{counted(len(self.columns), 'variable')}, {counted(int(self.tables.dag.sum()), 'link')}"
        return f"Fitted network: {size}, {ESTIMATORS[self.settings.estimator].label.lower()}"

    def _repr_html_(self) -> str:
        shown = self.columns[self.position(self.outcome) if self.outcome else 0]
        return results_html(self, self.table(shown.name), [f"The table of {shown.label}:"])


def fit_network(data: Dataset, dag: Dag, settings: FitSettings) -> FittedNetwork:
    matrix = dag.matrix if list(dag.variables) == data.variables else dag_from_arcs(dag.arcs, data.variables).matrix
    matrix = np.ascontiguousarray(matrix)
    starts = _table_starts(data, matrix)
    counts = _count(np.ascontiguousarray(data.codes), matrix, data.arity, starts)
    recorded = _count(np.ascontiguousarray(data.observed), matrix, data.arity, starts) if data.imputation else counts
    smoothing = float(settings.smoothing) if settings.estimator == "smoothed" else 0.0
    tables = Tables(matrix, data.arity, starts, np.empty(len(counts)))
    _estimate(tables, counts, smoothing)
    return FittedNetwork(data.columns, tables, counts, recorded, settings, data.outcome)


def _table_starts(data: Dataset, dag: Bools) -> Ints:
    sizes = np.where(dag, data.arity[:, None], 1.0).prod(axis=0) * data.arity
    if sizes.max() > MAX_TABLE_CELLS:
        raise InputError(
            f"The probability table of “{data.columns[sizes.argmax()].label}” would have {sizes.max():,.0f} cells, and "
            f"the limit is {MAX_TABLE_CELLS:,}. Allow fewer parents, or use fewer bins or levels."
        )
    return np.concatenate([[0], sizes.cumsum()]).astype(np.int64)


@kernel
def _count(codes: Codes, dag: Bools, arity: Ints, starts: Ints) -> Ints:
    """Rows with a missing value in a family are left out of that family's table."""
    n, n_rows = codes.shape
    counts, cells = np.zeros(starts[n], np.int64), np.empty(n_rows, np.int64)
    for child in range(n):
        cells[:] = 0
        for place in range(n + 1):
            if place == n or dag[place, child]:
                member = child if place == n else place
                for row in range(n_rows):
                    level = codes[member, row]
                    cells[row] = -1 if level == GAP or cells[row] < 0 else cells[row] * arity[member] + level
        for cell in cells:
            if cell >= 0:
                counts[starts[child] + cell] += 1
    return counts


@kernel
def _estimate(tables: Tables, counts: Ints, smoothing: float) -> None:
    """Fill `tables.cells`. With no smoothing an empty row is uniform, as in pgmpy."""
    dag, arity, starts, cells = tables
    n = len(arity)
    overall = np.zeros((n, GAP))  # No level has a code as high as a missing value's.
    for child in range(n):
        total = 1  # One more patient, split evenly, so that no level is impossible.
        for cell in range(starts[child], starts[child + 1]):
            total += counts[cell]
        for level in range(arity[child]):
            overall[child, level] = 1 / arity[child] / total
        for cell in range(starts[child], starts[child + 1]):
            overall[child, (cell - starts[child]) % arity[child]] += counts[cell] / total
    for child in range(n):
        for first in range(starts[child], starts[child + 1], arity[child]):
            imaginary, configuration = smoothing, (first - starts[child]) // arity[child]
            for parent in range(n - 1, -1, -1):
                if dag[parent, child]:
                    imaginary *= overall[parent, configuration % arity[parent]]
                    configuration //= arity[parent]
            weight = imaginary
            for level in range(arity[child]):
                weight += counts[first + level]
            for level in range(arity[child]):
                share = counts[first + level] + imaginary * overall[child, level]
                cells[first + level] = share / weight if weight > 0 else 1 / arity[child]
