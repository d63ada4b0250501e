"""What became of the rows and the gaps on the way from the file to the data set."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Bools, Codes
from bnexplore.core.display import results_html
from bnexplore.core.wording import counted, quoted
from bnexplore.data.binning import encode
from bnexplore.data.codes import level_sizes
from bnexplore.data.column import CENSORED, COMPETING, EVENT, FollowUp, Variable, frequency_ranks
from bnexplore.data.names import means_no_event
from bnexplore.data.table import Table
from bnexplore.reading.texts import is_missing_word


@dataclass(frozen=True, eq=False, repr=False)
class Account:
    """Cells are counted in the variables that are analysed, and in the rows that are used."""

    rows_read: int
    rows_used: int
    cells: int
    cells_filled: int
    missing: pd.DataFrame  # by variable: its `label`, cells `empty` in the table, and `filled` in the data set
    outcome: str | None = None  # its display name
    outcome_filled: int = 0
    rates: pd.DataFrame | None = (
        None  # by level of the outcome: its share where known (`read`), and as analysed (`used`)
    )
    event: str | None = None  # the level that the summary quotes
    follow_up: FollowUp | None = None  # of a time-to-event outcome, in the rows that are used
    conditions: str = ""  # that a row must meet
    rows_excluded: int = 0  # of those read, for not meeting them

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
        if self.conditions:
            parts.append(f"the condition that {self.conditions} leaves out {counted(self.rows_excluded, 'row')}")
        if self.follow_up:
            parts.append(_describe_follow_up(self.follow_up, self.outcome))
        elif self.rates is not None and self.event is not None:
            read, used = (f"{self.rates[side][self.event]:.1%}" for side in ("read", "used"))
            moved = f"moves from {read} to {used}" if read != used else f"stays at {used}"
            parts.append(f"the share with {self.outcome} “{self.event}” {moved}")
        return "; ".join(parts) + "."

    @property
    def totals(self) -> pd.DataFrame:
        """For display, as are the next two."""
        counts = (self.rows_read, self.rows_used, self.cells, self.cells_filled)
        totals = pd.DataFrame([counts], columns=["Rows read", "Rows used", "Cells analysed", "Cells filled"])
        if self.conditions:
            totals.insert(1, "Left out by a condition", self.rows_excluded)
        return totals

    @property
    def rates_table(self) -> pd.DataFrame | None:
        if self.follow_up:
            return pd.DataFrame(self.statuses.items(), columns=["Follow-up ended in", "Patients"])
        if self.rates is None:
            return None
        shares = self.rates.map("{:.1%}".format).reset_index()
        return shares.set_axis(
            ["Outcome level", "Share where known" if self.conditions else "Share in the file", "Share as analysed"],
            axis=1,
        )

    @property
    def statuses(self) -> dict[str, int]:
        """Of a time-to-event outcome: how many patients' follow-up ended in each way."""
        sizes = level_sizes(self.follow_up.status, 3).tolist() if self.follow_up else [0] * 3
        names = {EVENT: "Event", COMPETING: "Competing event", CENSORED: "Censored"}
        return {name: sizes[status] for status, name in names.items() if sizes[status]}

    @property
    def missing_table(self) -> pd.DataFrame:
        empty = "Empty in the rows kept" if self.conditions else "Empty in the file"
        return self.missing[self.missing["empty"] > 0].set_axis(["Variable", empty, "Filled"], axis=1)

    def _some_rows(self) -> str:
        return f"{self.rows_used:,} of {self.rows_read:,} rows are used"

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return results_html(self, self.missing)


def _describe_follow_up(follow_up: FollowUp, label: str | None) -> str:
    endpoint, sizes = follow_up.endpoint, level_sizes(follow_up.status, 3).tolist()
    competing = f", {sizes[COMPETING]:,} had a competing event ({quoted(endpoint.competing)})" * bool(sizes[COMPETING])
    censored = counted(sizes[CENSORED], "was", "were")
    return f"{sizes[EVENT]:,} had the event ({label} “{endpoint.event}”){competing} and {censored} censored"


def usual_event(outcome: Variable, observed: Codes, source: Table | None) -> int:
    """The level to speak of: the user's, or of those that aren't a "no", the highest if ordered, else the rarest."""
    if source and (chosen := source.column(outcome.name).event) in outcome.levels:
        return outcome.levels.index(chosen)
    codes = next((it.missing_codes for it in source.entries if it.name == outcome.name), ()) if source else ()
    if outcome.levels[: len(outcome.levels) - outcome.missing_level] == ("1", "2") and {"7", "9"} & set(codes):
        return 0  # As surveys code it: 1 = yes, 2 = no, 7 = refused, 9 = don't know.
    sizes = level_sizes(observed, len(outcome.levels))
    seen = np.flatnonzero(sizes[: len(sizes) - outcome.missing_level]).tolist() or [0]
    seen = [level for level in seen if not is_missing_word(outcome.levels[level])] or seen
    events = [level for level in seen if not means_no_event(outcome.levels[level])] or seen
    if outcome.ordered or (outcome.missing_level and source and source.column(outcome.name).ordered):
        return events[-1]
    return max(events, key=frequency_ranks(sizes, outcome.levels).tolist().__getitem__)


def account_of(
    variables: Sequence[Variable],
    codes: Codes,
    imputed: Bools,
    outcome_name: str | None,
    source: Table | None,
    follow_up: FollowUp | None,
) -> Account:
    filled, names, n_rows = imputed.sum(axis=1), [variable.name for variable in variables], codes.shape[1]
    read = {column.name: column for column in source.columns} if source else {}
    empty = [int(read[name].missing.sum()) if read else 0 for name in names]
    missing = pd.DataFrame(
        {"label": [variable.label for variable in variables], "empty": empty, "filled": filled},
        index=pd.Index(names, name="variable"),
    )
    conditions, excluded = (source.conditions, source.n_excluded) if source else ("", 0)
    totals = (source.n_rows + excluded if source else n_rows, n_rows, codes.size, int(filled.sum()), missing)
    account = partial(Account, *totals, conditions=conditions, rows_excluded=excluded)
    if outcome_name is None:
        return account()
    place = names.index(outcome_name)
    outcome, used = variables[place], codes[place]
    if follow_up:
        return account(outcome.label, follow_up=follow_up)
    before = encode(read[outcome_name], outcome) if read else used
    n_levels = len(outcome.levels)
    sizes = np.array([level_sizes(codes, n_levels) for codes in (before, used)], np.float64)
    rates = pd.DataFrame(sizes.T, index=pd.Index(outcome.levels, name="level"), columns=["read", "used"])
    real = outcome.levels[:-1] if outcome.missing_level else outcome.levels
    rates.loc[~rates.index.isin(real), "read"] = 0
    event = outcome.levels[usual_event(outcome, used[~imputed[place]], source)]
    return account(outcome.label, int(filled[place]), rates / rates.sum(), event)
