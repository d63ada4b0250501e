"""What became of the rows and the gaps on the way from the file to the data set."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bnexplore.data.binning import encode
from bnexplore.data.codes import level_sizes
from bnexplore.data.column import frequency_ranks
from bnexplore.display import results_html

if TYPE_CHECKING:
    from bnexplore.data.dataset import Dataset

_NO_EVENT = re.compile(
    r"(0|n|false|absent|neg|negative|normal|benign|alive|survived|healthy|control|censored)$|no(n|t|[\W_]|$)", re.I
)


@dataclass(frozen=True, eq=False, repr=False)
class Account:
    """Cells are counted in the variables that are analysed, and in the rows that are used."""

    rows_read: int
    rows_used: int
    cells: int
    cells_filled: int
    gaps: pd.DataFrame  # by variable: its `label`, cells `empty` in the table, and `filled` in the data set
    outcome: str | None = None  # its display name
    outcome_filled: int = 0
    rates: pd.DataFrame | None = (
        None  # by level of the outcome: its share where known (`read`), and as analysed (`used`)
    )
    event: str | None = None  # the level that the summary quotes

    @property
    def summary(self) -> str:
        """One sentence."""
        every = self.rows_used == self.rows_read
        parts = [f"All {self.rows_read:,} rows are used" if every else self._some_rows()]
        if self.cells_filled:
            share = self.cells_filled / self.cells
            amount = f"{share:.1%}" if share >= 0.001 else "under 0.1%"
            cells = "cell is" if self.cells_filled == 1 else "cells are"
            in_outcome = f", {self.outcome_filled:,} in the outcome" if self.outcome_filled else ""
            parts[0] += f" and {self.cells_filled:,} empty {cells} filled ({amount} of those analysed{in_outcome})"
        else:
            parts[0] += " and no cell is filled"
        if self.rates is not None and self.event is not None:
            read, used = (f"{self.rates[side][self.event]:.1%}" for side in ("read", "used"))
            moved = f"moves from {read} to {used}" if read != used else f"stays at {used}"
            parts.append(f"the share with {self.outcome} “{self.event}” {moved}")
        return "; ".join(parts) + "."

    @property
    def totals(self) -> pd.DataFrame:
        """For display, as are the next two."""
        counts = (self.rows_read, self.rows_used, self.cells, self.cells_filled)
        return pd.DataFrame([counts], columns=["Rows read", "Rows used", "Cells analysed", "Cells filled"])

    @property
    def rates_table(self) -> pd.DataFrame | None:
        if self.rates is None:
            return None
        shares = self.rates.map("{:.1%}".format).reset_index()
        return shares.set_axis(["Outcome level", "Share in the file", "Share as analysed"], axis=1)

    @property
    def gaps_table(self) -> pd.DataFrame:
        return self.gaps[self.gaps["empty"] > 0].set_axis(["Variable", "Empty in the file", "Filled"], axis=1)

    def _some_rows(self) -> str:
        return f"{self.rows_used:,} of {self.rows_read:,} rows are used"

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return results_html(self, self.gaps)


def usual_event(data: "Dataset", name: str) -> int:
    """The level of an outcome to speak of. Of those that aren't a "no", the highest if ordered, else the rarest."""
    place = data.position(name)
    outcome = data.columns[place]
    sizes = level_sizes(data.observed[place], len(outcome.levels))
    seen = np.flatnonzero(sizes[: len(sizes) - outcome.gap_level]).tolist() or [0]
    events = [level for level in seen if not _NO_EVENT.match(outcome.levels[level])] or seen
    if outcome.ordered or (outcome.gap_level and data.source and data.source.column(name).ordered):
        return events[-1]
    return max(events, key=frequency_ranks(sizes, outcome.levels).tolist().__getitem__)


def account_of(data: "Dataset") -> Account:
    filled = data.filled.sum(axis=1)
    read = {column.name: column for column in data.source.columns} if data.source else {}
    empty = [int(read[name].gaps.sum()) if read else 0 for name in data.variables]
    gaps = pd.DataFrame(
        {"label": list(data.labels.values()), "empty": empty, "filled": filled},
        index=pd.Index(data.variables, name="variable"),
    )
    totals = (data.source.n_rows if data.source else data.n_rows, data.n_rows, data.codes.size, int(filled.sum()), gaps)
    if data.outcome is None:
        return Account(*totals)
    place = data.position(data.outcome)
    outcome, used = data.columns[place], data.codes[place]
    before = encode(read[data.outcome], outcome) if read else used
    n_levels = len(outcome.levels)
    sizes = np.array([level_sizes(codes, n_levels) for codes in (before, used)], np.float64)
    rates = pd.DataFrame(sizes.T, index=pd.Index(outcome.levels, name="level"), columns=["read", "used"])
    real = outcome.levels[:-1] if outcome.gap_level else outcome.levels
    rates.loc[~rates.index.isin(real), "read"] = 0
    event = outcome.levels[usual_event(data, data.outcome)]
    return Account(*totals, outcome.label, int(filled[place]), rates / rates.sum(), event)
