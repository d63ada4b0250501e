"""The settings of an assessment, and how much work it does.

The work depends on the table's size and never on the clock, so results repeat.
"""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from bnexplore.analysis.sweeps.choices import CHOICES
from bnexplore.analysis.sweeps.grid import Axes, grid_axes
from bnexplore.core.settings import Seed, Settings
from bnexplore.data.dataset import Dataset
from bnexplore.scores.settings import MaxParents
from bnexplore.search.settings import PARENTS_WITH_BINS, SearchSettings


class EvidenceSettings(Settings):
    """All that the verdicts depend on, beside the data. The algorithm and the score are varied, and so are not here."""

    max_parents: MaxParents = None
    resamples: int | None = Field(
        None,
        ge=20,
        le=10_000,
        title="Resamples",
        description="More resamples make borderline verdicts steadier. If unset, 100, or fewer for a very large table.",
    )
    seed: Seed = 0

    @property
    def table_parents(self) -> int:
        return PARENTS_WITH_BINS if self.max_parents is None else self.max_parents


class VerdictSettings(SearchSettings, EvidenceSettings):
    """The search settings give the single network that the verdicts are set beside."""

    @property
    def evidence(self) -> EvidenceSettings:
        return EvidenceSettings(**{name: getattr(self, name) for name in EvidenceSettings.model_fields})


SEARCH = SearchSettings(algorithm="tabu")
RESAMPLED_METHODS = (("tabu", "qnml"), ("ges", "qnml"), ("tabu", "k2"), ("tabu", "fnml"), ("tabu", "bdeu"))

# The choices to vary and the number of resamples, from the full assessment down to the least.
_LEVELS = (
    (("redundancy", "bins", "binning", "missing", "algorithm", "score"), 100),
    (("redundancy", "bins", "missing", "score"), 50),
    (("bins", "score"), 25),
)
# Binning a mediator leaves residual dependence between its neighbours, which a long table can detect. So the bins
# that are tried get finer from these numbers of rows on.
_FINER_BINS = {5000: (3, 5, 8), 15_000: (3, 6, 10), 100_000: (3, 8, 16)}
_BUDGET = 40.0  # seconds of one core
_SECONDS_A_PAIR, _SECONDS_A_PAIR_AND_ROW = 1.5e-6, 4e-10  # of one search
_SECONDS_A_CELL, _SECONDS_A_CELL_TO_IMPUTE = 3e-8, 3e-7  # of one preparation


class WorkPlan(NamedTuple):
    axes: Axes
    resamples: int
    reduced: bool


def plan_work(data: Dataset, settings: EvidenceSettings) -> WorkPlan:
    """The fullest assessment within the budget, or else the least."""
    for level, (choices, resamples) in enumerate(_LEVELS):
        axes, resamples = _axes(data, choices), settings.resamples or resamples
        plan = WorkPlan(axes, resamples, reduced=level > 0)
        if _seconds(data, axes, _LEVELS[level][1]) <= _BUDGET:
            break
    return plan


def _axes(data: Dataset, choices: tuple[str, ...]) -> Axes:
    axes = dict(grid_axes(data, SEARCH, choices))
    finer = [bins for rows, bins in _FINER_BINS.items() if data.n_rows >= rows]
    if finer and "bins" in axes:
        axes["bins"] = CHOICES["bins"].with_current(finer[-1], data, SEARCH)
    return tuple(axes.items())


def _seconds(data: Dataset, axes: Axes, resamples: int) -> float:
    searches = np.prod([len(values) for _, values in axes]) + resamples
    preparations = np.prod([len(values) for name, values in axes if name in ("bins", "binning", "missing")]) - 1
    search = len(data.columns) ** 2 * (_SECONDS_A_PAIR + _SECONDS_A_PAIR_AND_ROW * data.n_rows)
    cells = data.n_rows * len(data.raw.columns if data.raw else data.columns)
    missing = data.raw and data.raw.n_missing
    return float(searches * search + preparations * cells * (_SECONDS_A_CELL_TO_IMPUTE if missing else _SECONDS_A_CELL))
