"""The rules for missing values, and those of them that need no model."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from bnexplore.arrays import Bools, Codes, Ints
from bnexplore.data.codes import level_sizes
from bnexplore.data.column import Column, frequency_ranks, named
from bnexplore.data.variable import GAP, Variable
from bnexplore.errors import InputError
from bnexplore.settings import Option

if TYPE_CHECKING:
    from bnexplore.data.table import Table

MISSING_RULES = {
    "model": Option(
        "Fill from a model",
        "Draws a plausible value from the patient's other values. It keeps every row and adds no links of its own.",
    ),
    "median": Option(
        "Median or mode",
        "Fills a measurement with its median, a category with its mode. Shared gaps then look like links.",
    ),
    "complete": Option(
        "Complete rows only", "Drops each row that has a gap. Those that remain may be unlike the rest."
    ),
    "level": Option(
        "Missing as its own level",
        "For when not having a test says something. Shared gaps then look like links.",
    ),
}


def fill_with_typical(column: Column) -> Column:
    gaps = column.gaps
    if not gaps.any():
        return column
    if column.levels is None:
        typical = 0.0 if gaps.all() else np.median(column.cells[~gaps])  # A resample may have lost every value.
    else:
        typical = np.uint8(frequency_ranks(level_sizes(column.cells, len(column.levels)), column.levels).argmin())
    return replace(column, cells=np.where(gaps, typical, column.cells))


def gaps_of(table: "Table") -> Bools:
    """[column, row]"""
    return np.stack([column.gaps for column in table.columns])


def complete_rows(table: "Table") -> Ints:
    gaps = gaps_of(table)
    rows = np.flatnonzero(~gaps.any(axis=0))
    if len(rows) < 2:
        emptiest = [table.columns[place] for place in np.argsort(-gaps.sum(axis=1))[:3] if gaps[place].any()]
        remedy = f", or leave out the emptiest columns: {named(emptiest)}" if emptiest else ""
        raise InputError(
            f"{'Only one' if len(rows) else 'No'} row is complete. Choose another missing-value rule{remedy}."
        )
    return rows


def with_gap_level(variable: Variable, codes: Codes) -> tuple[Variable, Codes]:
    if codes.max() != GAP:
        return variable, codes
    name = "Missing"
    while name in variable.levels:
        name = f"({name})"
    widened = replace(variable, levels=(*variable.levels, name), ordered=False, gap_level=True)
    return widened, np.minimum(codes, len(variable.levels))
