"""The rules for missing values that need no model: the median or mode, complete cases, and a level of their own."""

from dataclasses import replace

import numpy as np

from bnexplore.core.arrays import Bools, Codes, Ints
from bnexplore.core.errors import InputError
from bnexplore.data.codes import GAP, level_sizes
from bnexplore.data.column import Column, Variable, frequency_ranks, named
from bnexplore.data.table import Table


def impute_typical(column: Column) -> Column:
    missing = column.missing
    if not missing.any():
        return column
    if column.levels is None:
        typical = 0.0 if missing.all() else np.median(column.cells[~missing])  # A resample may have lost every value.
    else:
        typical = np.uint8(frequency_ranks(level_sizes(column.cells, len(column.levels)), column.levels).argmin())
    return replace(column, cells=np.where(missing, typical, column.cells))


def missing_cells(table: Table) -> Bools:
    """[column, row]"""
    return np.stack([column.missing for column in table.columns])


def complete_rows(table: Table) -> Ints:
    missing = missing_cells(table)
    rows = np.flatnonzero(~missing.any(axis=0))
    if len(rows) < 2:
        emptiest = [table.columns[place] for place in np.argsort(-missing.sum(axis=1))[:3] if missing[place].any()]
        remedy = f", or leave out the emptiest columns: {named(emptiest)}" if emptiest else ""
        raise InputError(
            f"{'Only one' if len(rows) else 'No'} row is complete. Choose another missing-value rule{remedy}."
        )
    return rows


def with_missing_level(variable: Variable, codes: Codes) -> tuple[Variable, Codes]:
    if codes.max() != GAP:
        return variable, codes
    name = "Missing"
    while name in variable.levels:
        name = f"({name})"
    widened = replace(variable, levels=(*variable.levels, name), ordered=False, missing_level=True)
    return widened, np.minimum(codes, len(variable.levels))
