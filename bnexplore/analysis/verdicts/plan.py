"""What an assessment works on, and how much work it does.

It prepares the table in its own fixed way, so that no choice of the user's can sway a verdict. The amount of work
depends on the table's size and never on the clock, so results repeat.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from pydantic import Field

from bnexplore.analysis.sweeps.grid import Axes
from bnexplore.core.settings import Seed, Settings
from bnexplore.data.column import Column, spread_rows
from bnexplore.data.dataset import Dataset
from bnexplore.data.settings import DataSettings
from bnexplore.data.survival import seen_by_horizon
from bnexplore.preparation.stages import prepare_table
from bnexplore.search.settings import SearchSettings

MOST_CELLS, FEWEST_ROWS = 1_000_000, 5000  # A longer table is judged on a sample of its rows.
WIDE = 50  # variables. Among more, regressions try only the links that the resamples suggest.
_CHOICES: Axes = (
    ("bins", (2, 3, 4)),
    ("binning", ("quantile", "width")),
    ("missing", ("model", "median", "complete")),
    ("algorithm", ("hc", "tabu")),
    ("score", ("bic", "bdeu", "k2")),
)
_FEW_CHOICES = ("bins", "score")
_LARGE = 2e7  # pairs of variables × rows, counting at least 2,000 rows
_RESAMPLES, _FEW_RESAMPLES = 100, 25
DENSE = 3  # links a variable. Past this, choosing curves and interactions for each would take minutes.


class EvidenceSettings(Settings):
    """All that the verdicts depend on, beside the table, the sheet and the knowledge."""

    resamples: int | None = Field(
        None,
        ge=20,
        le=10_000,
        title="Resamples",
        description=f"More make borderline verdicts steadier. If unset, {_RESAMPLES}, or fewer for a large table.",
    )
    seed: Seed = 0


class VerdictSettings(SearchSettings, EvidenceSettings):
    """The search settings give the single network that the verdicts are set beside."""

    @property
    def evidence(self) -> EvidenceSettings:
        return EvidenceSettings(resamples=self.resamples, seed=self.seed)


class WorkPlan(NamedTuple):
    axes: Axes
    resamples: int
    n_rows: int  # that are used
    sampled: bool
    reduced: bool
    dense: bool = False

    def for_dense(self, settings: EvidenceSettings) -> "WorkPlan":
        return self._replace(dense=True, resamples=settings.resamples or min(self.resamples, _RESAMPLES // 2))


def plan_work(data: Dataset, settings: EvidenceSettings) -> WorkPlan:
    table = data.raw
    n, n_rows = (len(table.columns), table.n_rows) if table else (len(data.columns), data.n_rows)
    used = min(n_rows, max(MOST_CELLS // n, FEWEST_ROWS))
    large = n * (n - 1) / 2 * max(used, 2000) > _LARGE
    measured = bool(table and any(column.levels is None for column in table.columns))
    applies = {"bins": measured, "binning": measured, "missing": bool(table and table.n_missing)}
    axes = tuple(it for it in _CHOICES if applies.get(it[0], True) and (not large or it[0] in _FEW_CHOICES))
    return WorkPlan(axes, settings.resamples or (_FEW_RESAMPLES if large else _RESAMPLES), used, used < n_rows, large)


def judged_data(data: Dataset, plan: WorkPlan, seed: int) -> Dataset:
    """Every usable variable, prepared by the defaults, whatever `data`'s bins, cut points, horizon or selection."""
    if data.raw is None or data.settings is None:
        rows = spread_rows(data.n_rows, plan.n_rows)
        return data if len(rows) == data.n_rows else data.resample(rows, np.random.default_rng(seed))
    table = data.raw
    if any(column.cuts or column.follow_up for column in table.columns):
        table = replace(table, columns=tuple(_as_read(column, seed) for column in table.columns))
    if plan.n_rows < table.n_rows:
        table = table.take(spread_rows(table.n_rows, plan.n_rows))
    settings = DataSettings(outcome=data.outcome, time=data.settings.time, keep=len(table.columns), fill_seed=seed)
    return prepare_table(table, settings)


def _as_read(column: Column, seed: int) -> Column:
    return seen_by_horizon(column, column.follow_up, None, seed) if column.follow_up else replace(column, cuts=())
