"""A multinomial model of variables that all have levels, fitted on the cells of their table in place of the rows.

The rows of a cell add the same term to the likelihood, so the fit is the same, and its cost doesn't grow with the rows.
"""

from typing import NamedTuple

import numpy as np

from bnexplore.core.addresses import Bound
from bnexplore.core.arrays import Codes, Counts, Ints
from bnexplore.core.jit import inner
from bnexplore.data.values import MULTINOMIAL
from bnexplore.scores.regression.fitter import bind_fitter, maximise, new_workspace
from bnexplore.scores.regression.likelihoods import Workspace

_ROWS_A_CELL = 3  # With fewer, pooling gains little.


class Pooled(NamedTuple):
    work: Workspace  # It shares its coefficients and their information with that of the rows.
    fitter: Bound
    first_row: Ints  # [cell]
    cell_of_row: Counts
    table: Counts  # scratch: [cell, level]


def new_pooled(rows: Workspace) -> Pooled:
    levels, n_rows = rows.residuals.shape
    most = n_rows // _ROWS_A_CELL + 1
    work = new_workspace(most, len(rows.design), len(rows.coefficients), levels)
    work = work._replace(coefficients=rows.coefficients, information=rows.information, frequencies=np.empty(most))
    labels = np.empty(n_rows, np.uint32), np.empty(most * levels, np.uint32)
    return Pooled(work, bind_fitter(work), np.empty(most, np.int64), *labels)


@inner
def pool_rows(pooled: Pooled, codes: Codes, levels: Ints, child: int, parents: Ints) -> bool:
    """Split the rows by each variable in turn, into the cells that have any. False if those are too many."""
    work, first_row, cell_of_row, table, used = pooled.work, pooled.first_row, pooled.cell_of_row, pooled.table, 1
    for place in range(len(parents) + 1):
        member = parents[place - 1] if place else child
        own, width = codes[member], np.uint64(levels[member])
        for slot in range(used * levels[member]):
            table[slot] = 0
        used = 0
        for row in range(len(own)):
            at = cell_of_row[row] * width * np.uint64(place > 0) + own[row]
            if not table[at]:
                if used == len(first_row):
                    return False
                first_row[used] = row
                table[at] = used = used + 1
            cell_of_row[row] = table[at] - 1
    frequencies, work.n_used[0] = work.frequencies, used
    for cell in range(used):
        frequencies[cell], work.response[cell] = 0.0, codes[child, first_row[cell]]
    for cell in cell_of_row:
        frequencies[cell] += 1
    return True


@inner
def maximise_pooled(pooled: Pooled, rows: Workspace, levels: int, columns: int, fitted: int, tolerance: float) -> float:
    """`maximise` on `rows`, which get their residuals and weights as if from a fit of their own."""
    work, first_row, cell_of_row = pooled.work, pooled.first_row, pooled.cell_of_row
    for column in range(fitted, columns):
        source, target = rows.design[column], work.design[column]
        for cell in range(work.n_used[0]):
            target[cell] = source[first_row[cell]]
    total = maximise(pooled.fitter, MULTINOMIAL, levels, columns, fitted, tolerance)
    for place in range(levels):
        source = work.residuals[place - 1] if place else work.weights
        target = rows.residuals[place - 1] if place else rows.weights
        for row in range(len(target)):
            target[row] = source[cell_of_row[row]]
    return total
