"""What a report may say of a table's values. It leaves the hospital, so it names nothing that only a few patients have.

A column of names or notes that was taken for categories has levels that are single patients' values, and an automatic
cut point is some patient's value, which at the end of the range can single them out.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Ints
from bnexplore.core.wording import counted
from bnexplore.data.cautions import left_out
from bnexplore.data.codes import level_sizes
from bnexplore.data.column import Reason
from bnexplore.data.dataset import Dataset
from bnexplore.data.table import Table

FEWEST_PATIENTS = 5
MOST_LEVELS = 12  # More may be the names of patients who have several rows each.
RULE = (
    f"Counts under {FEWEST_PATIENTS} are not given. Nor is the name of a level that so few patients have, or an "
    "automatic cut point with so few on one side."
)
_WITHHELD = "[withheld]"


def level_table(data: Dataset) -> pd.DataFrame:
    rows = []
    for name, label in data.labels.items():
        sizes, shown, grouping = _levels(data, name)
        each = [
            f"{level} ({size:,})" if size >= FEWEST_PATIENTS else f"{level} (<{FEWEST_PATIENTS})"
            for level, size in zip(shown, sizes, strict=True)
            if level
        ]
        if hidden := shown.count(""):
            each.append(f"{counted(hidden, 'level')} {_WITHHELD}")
        rows.append((label, grouping, "; ".join(each)))
    return pd.DataFrame(rows, columns=["Variable", "Grouped by", "Levels (patients with it recorded)"])


def discreet(sentence: str, data: Dataset) -> str:
    """The account and the cautions quote levels of the outcome."""
    if data.outcome is not None:
        levels = data.columns[data.position(data.outcome)].levels
        for level, shown in zip(levels, _levels(data, data.outcome)[1], strict=True):
            sentence = sentence if shown else sentence.replace(f"“{level}”", _WITHHELD)
    return sentence


def left_out_columns(table: Table) -> list[str]:
    """Without the details of each reason, which may quote a cell."""
    entries = tuple(replace(it, reason=it.reason and Reason(it.reason.heading)) for it in table.entries)
    return left_out(replace(table, entries=entries))


def _levels(data: Dataset, name: str) -> tuple[Ints, list[str], str]:
    """Each level's size, its name or else "", and how the levels came about."""
    assert data.source is not None
    place, column = data.position(name), data.source.column(name)
    variable, codes = data.columns[place], data.codes[place]
    sizes = level_sizes(codes[~data.filled[place]], data.arity[place])
    real = sizes[: len(sizes) - variable.missing_level]
    if column.levels is not None:
        safe, grouping = (real >= FEWEST_PATIENTS) & (len(real) <= MOST_LEVELS), "Categories"
    elif column.cuts:
        safe, grouping = np.ones(len(real), np.bool_), "Given cut points"
    else:
        below = real.cumsum()[:-1]
        cuts = np.pad(np.minimum(below, real.sum() - below) >= FEWEST_PATIENTS, 1, constant_values=True)
        safe, grouping = cuts[:-1] & cuts[1:], "Automatic bins"
    return sizes, [level * bool(it) for level, it in zip(variable.levels, [*safe, True], strict=False)], grouping
