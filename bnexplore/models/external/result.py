"""What a second table says about the first's robust links and its predictions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from bnexplore.analysis.sizes.size import Size
from bnexplore.analysis.verdicts.assessment import Verdicts
from bnexplore.core.display import results_html
from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted, listed, quoted
from bnexplore.data.column import EVENT, Column, spread_rows
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.models.external.links import DIFFERS, NOT_CHECKED, REPLICATES, TOO_FEW, Retest, retest_links
from bnexplore.models.external.predictions import Performance, predict_second
from bnexplore.models.external.tables import TwoTables

MOST_ROWS, ENOUGH_EVENTS = 20_000, 1000  # A longer second table is sampled, unless that would leave fewer events.
RULE = (
    "Each link's regression is fitted again to the second table, with the same contrasts and adjustment. It differs if "
    "the two sizes differ beyond chance, allowing for the number of links, or if its sign is clearly reversed. "
    "Otherwise it replicates if the second size has the same sign and its 95% interval excludes no link."
)
_COLUMNS = ["response", "predictor", "result", "reason", "measure", "contrast", "first", "first_low", "first_high"]
_COLUMNS += ["second", "second_low", "second_high", "p_value", "p_difference", "n_first", "n_second", "adjusted_for"]


@dataclass(frozen=True, eq=False, repr=False)
class ExternalValidation:
    tables: TwoTables
    retests: Sequence[Retest]  # the outcome's links first, and those with no second size last
    predictions: Performance | None
    obstacle: str  # why there are no `predictions`
    remarks: tuple[str, ...]

    @property
    def data(self) -> Dataset:
        """The patients that the verdicts and the model come from: with a split, the first part."""
        return self.tables.first

    @cached_property
    def links(self) -> pd.DataFrame:
        """One row for each robust link of the first table.

        `result` is "replicates", "differs", "too few patients" or "not checked", and `reason` says more. `first` and
        `second` are the `measure` for the `contrast` that decided, with 95% intervals. `p_value` tests the second
        against no link, and `p_difference` the two against each other, corrected for the number of links.
        """
        return pd.DataFrame([*map(_row, self.retests)], columns=_COLUMNS)

    @property
    def columns(self) -> pd.DataFrame:
        """Each variable's column in the second table, whether it is compared, and its values in both."""
        return self.tables.overview

    def sizes(self, a: str, b: str) -> tuple[Size, Size | None]:
        """A link's size in each table. Each has a `table` of all its contrasts."""
        for link in self.retests:
            if {link.first.target.column.name, link.first.predictor.column.name} == {a, b}:
                return link.first, link.second
        raise InputError(f"“{a}” and “{b}” have no robust link in the first table. Choose a row of `links`.")

    @property
    def summary(self) -> str:
        """On the links, in one sentence."""
        counts, total = Counter(link.result for link in self.retests), len(self.retests)
        patients = f"the second table's {counted(self.tables.n_rows, 'patient')}"
        if not total:
            return f"The first table has no robust link to try on {patients}."
        verbs = {
            REPLICATES: ("replicates", "replicate"),
            DIFFERS: ("differs", "differ"),
            TOO_FEW: ("has too few patients to tell", "have too few patients to tell"),
            NOT_CHECKED: ("can't be checked",) * 2,
        }
        parts = listed(counted(counts[result], *verbs[result]) for result in verbs if counts[result])
        return f"Of {counted(total, 'robust link')} tried on {patients}, {parts}."

    @property
    def differences(self) -> list[str]:
        """A sentence for each way in which links differ."""
        differing: dict[str, list[str]] = {}
        for link in self.retests:
            if link.result == DIFFERS:
                ends = (link.first.target.column.label, link.first.predictor.column.label)
                differing.setdefault(link.reason, []).append(" with ".join(quoted([end]) for end in ends))
        return [f"{reason.capitalize()}: {listed(pairs, most=4)}." for reason, pairs in differing.items()]

    @property
    def sentences(self) -> tuple[str, ...]:
        """All that follows the `summary`."""
        found = self.predictions
        return (*self.differences, *((found.summary, *found.sentences) if found else (self.obstacle,)))

    @property
    def notes(self) -> tuple[str, ...]:
        """How the second table was read, and what is left out."""
        return (*self.tables.notes, *self.remarks, *(self.predictions.notes if self.predictions else ()))

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return results_html(self, self.links, (*self.sentences, *self.notes))


def _row(link: Retest) -> tuple[Any, ...]:
    first, second = link.first, link.second
    ours, theirs = first.contrasts[link.shown], second.contrasts[link.shown] if second else None
    return (
        *(first.target.column.name, first.predictor.column.name, link.result, link.reason, first.measure, ours.text),
        *(ours.estimate, ours.low, ours.high),
        *((theirs.estimate, theirs.low, theirs.high, theirs.p_value) if theirs else (np.nan,) * 4),
        *(link.p_difference, first.n_patients, second.n_patients if second else 0, first.adjusted_for),
    )


def validate_externally(
    tables: TwoTables, verdicts: Verdicts, knowledge: Knowledge, event: Any, seed: int
) -> ExternalValidation:
    """`verdicts` are of `tables.first`."""
    outcome, columns, remarks = tables.first.outcome, tables.columns, []
    if (n_rows := _rows_needed(columns, outcome, tables.n_rows)) < tables.n_rows:
        columns = {name: column.take(spread_rows(tables.n_rows, n_rows)) for name, column in columns.items()}
        remarks.append(f"The second table is judged on a fair sample of {n_rows:,} of its {tables.n_rows:,} rows.")
    robust = verdicts.table[verdicts.table["verdict"] == "robust"].sort_values(["p_value", "a", "b"])
    pairs = sorted(zip(robust["a"], robust["b"], strict=True), key=lambda pair: outcome not in pair)
    with threadpool_limits(1, "blas"):  # The matrices are small, and BLAS's threads would spin waiting.
        retests = retest_links([verdicts.sizes.of(*pair) for pair in pairs], columns, seed)
        predictions = predict_second(tables.first, columns, knowledge, event, seed)
    retests.sort(key=lambda link: link.second is None)
    if dropped := dict.fromkeys(label for link in retests for label in link.dropped):
        remarks.append(f"So that they are alike, neither table's sizes are adjusted for {quoted(dropped, 6, 'or')}.")
    if isinstance(predictions, str):
        return ExternalValidation(tables, retests, None, predictions, tuple(remarks))
    return ExternalValidation(tables, retests, predictions, "", tuple(remarks))


def _rows_needed(columns: Mapping[str, Column], outcome: str | None, n_rows: int) -> int:
    share = 1.0
    if column := columns.get(outcome or ""):
        recorded = column.cells[~column.missing]
        if column.follow_up:
            share = float(np.mean(column.follow_up.status == EVENT))
        else:
            share = (len(recorded) - (np.bincount(recorded, minlength=1).max() if column.levels else 0)) / n_rows
    return min(n_rows, max(MOST_ROWS, round(ENOUGH_EVENTS / max(share, 1 / n_rows))))
