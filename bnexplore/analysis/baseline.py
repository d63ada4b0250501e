"""The table of baseline characteristics, from the values as they were recorded.

The standardised difference of two groups is |m₁ − m₂| / √((s₁² + s₂²) / 2), for a measurement's means or a level's
shares (Austin, 2009). Among more groups, it is the largest of any two.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.data.column import CENSORED, COMPETING, EVENT, Column
from bnexplore.data.dataset import Dataset

DIFFERENCE = "Standardised difference"
_STATUSES = {CENSORED: "Censored", EVENT: "Event", COMPETING: "Competing event"}


class Characteristic(NamedTuple):
    """One variable in some groups of patients, of which the first is everyone."""

    column: Column
    levels: dict[int, str]  # those that occur; none for a measurement
    known: list[Floats]  # each group's recorded values
    missing: int

    @property
    def counts(self) -> Ints:
        """[level, group]"""
        return np.array([[np.count_nonzero(values == code) for values in self.known] for code in self.levels])

    def row(self, codes: Sequence[int] = (), name: str | None = None) -> list[object]:
        """Of a measurement, or of these levels taken together."""
        if not self.levels:
            label = self.column.label + f" ({self.column.unit})" * bool(self.column.unit)
            cells = map(quartiles_text, self.known)
            return [label, "Median (quartiles)", *cells, self.missing, _difference(self.known[1:])]
        among: list[Floats] = [np.isin(values, codes).astype(np.float64) for values in self.known]
        counts = [f"{it.sum():,.0f} ({it.mean():.1%})" if len(it) else "" for it in among]
        return [self.column.label, name or self.levels[codes[0]], *counts, self.missing, _difference(among[1:], ddof=0)]


def baseline_table(data: Dataset, by: str | None = None, names: Sequence[str] | None = None) -> pd.DataFrame:
    """One row for each measurement and each level. The groups of a measurement are its bins.

    Patients in no group are left out.
    """
    groups = {} if by is None else groups_of(data, by)
    groups = {"All": np.any([*groups.values()], axis=0) if groups else np.ones(data.n_rows, np.bool_)} | groups
    found = (
        characteristic(data, it, [*groups.values()]) for it in (data.variables if names is None else names) if it != by
    )
    rows = [row for it in found for row in [it.row([code]) for code in it.levels] or [it.row()]]
    headers = [f"{name} (n = {members.sum():,})" for name, members in groups.items()]
    table = pd.DataFrame(rows, columns=["Variable", "Shown", *headers, "Missing", DIFFERENCE])
    return table.drop(columns=DIFFERENCE) if by is None else table.astype({DIFFERENCE: float})


def groups_of(data: Dataset, by: str) -> dict[str, Bools]:
    place = data.position(by)
    variable, codes, names = data.columns[place], data.observed[place], dict(enumerate(data.columns[place].levels))
    if data.follow_up and by == data.outcome:
        codes, names = data.follow_up.status, _STATUSES
    return {f"{variable.label}: {name}": codes == code for code, name in names.items() if (codes == code).any()}


def characteristic(data: Dataset, name: str, groups: list[Bools]) -> Characteristic:
    column, rows = data.unbinned.columns[data.position(name)], data.unbinned.picked_rows(name, None)
    values, levels = column.values if rows is None else column.values[rows], dict(enumerate(column.levels or ()))
    if column.follow_up and data.follow_up:
        values, levels = data.follow_up.status.astype(np.float64), _STATUSES
    occurring = {code: level for code, level in levels.items() if (values[groups[0]] == code).any()}
    known = [values[members & ~np.isnan(values)] for members in groups]
    return Characteristic(column, occurring, known, int(np.isnan(values[groups[0]]).sum()))


def quartiles_text(values: Floats) -> str:
    if not len(values):
        return ""
    median, low, high = (
        f"{float(f'{it:.4g}'):z,.12g}".replace("-", "−") for it in np.quantile(values, [0.5, 0.25, 0.75])
    )
    return f"{median} ({low} to {high})"


def _difference(groups: list[Floats], ddof: int = 1) -> float:
    moments = np.array([(it.mean(), it.var(ddof=ddof)) for it in groups if len(it) > 1]).reshape(-1, 2)
    if len(moments) < 2:
        return np.nan
    means, variances = moments.T
    apart, spread = np.abs(means - means[:, None]), np.sqrt((variances + variances[:, None]) / 2)
    return float(np.divide(apart, spread, out=np.where(apart > 0, np.inf, 0.0), where=spread > 0).max())
