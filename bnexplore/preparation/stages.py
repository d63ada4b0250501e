"""The stages from a table to a data set. Each is a function of the one before, so that each can be cached."""

from dataclasses import replace

import numpy as np

from bnexplore.arrays import Codes
from bnexplore.data.binning import discretise
from bnexplore.data.cautions import objection
from bnexplore.data.column import Column, each_column
from bnexplore.data.dataset import Dataset
from bnexplore.data.gaps import Gaps
from bnexplore.data.missing import complete_rows, fill_with_typical, gaps_of, with_gap_level
from bnexplore.data.selection import SHORTLIST, Ranking, rank_predictors, select
from bnexplore.data.settings import BinSettings, DataSettings, number_kept
from bnexplore.data.table import Table
from bnexplore.data.variable import GAP, Variable
from bnexplore.errors import InputError
from bnexplore.preparation.filling import fill_from_model


def prepare_table(table: Table, settings: DataSettings) -> Dataset:
    binned = bin_table(table, settings)
    return select_variables(binned, rank_variables(binned, settings.keep), settings)


def bin_table(table: Table, settings: BinSettings) -> Dataset:
    """Every variable that is used, binned and with no gaps."""
    if refusal := objection(table):
        raise InputError(refusal)
    if settings.outcome is not None:
        table = table.for_outcome(table.column(settings.outcome).name)
    taken = complete_rows(table) if settings.missing == "complete" else None
    columns = table.columns if taken is None else table.take(taken).columns
    if settings.missing == "median":
        columns = tuple(map(fill_with_typical, columns))
    binned = each_column(_binned, settings, columns, table.n_rows)
    if settings.missing == "level":
        binned = [with_gap_level(*pair) for pair in binned]
    variables, by_variable = zip(*binned, strict=True)
    codes, gaps = np.stack(by_variable), None
    if settings.missing == "median" and (mask := gaps_of(table)).any():
        gaps = Gaps(mask)
    elif codes.max() == GAP:
        codes, gaps = fill_from_model(codes, variables, settings.fill_seed)
    data = Dataset(variables, codes, settings.outcome, source=table, gaps=gaps, taken=taken)
    if table.whole is None:  # A resample may lose a rare outcome, and must still give a result.
        _check_outcome(data)
    return data


def _binned(settings: BinSettings, column: Column) -> tuple[Variable, Codes]:
    return discretise(column, settings.bins, settings.binning)


def _check_outcome(data: Dataset) -> None:
    if data.outcome is None:
        return
    place = data.position(data.outcome)
    outcome, codes = data.columns[place], data.codes[place]
    if codes.min() == codes.max():
        rows, remedy = ("row", "") if data.taken is None else ("complete row", " or another missing-value rule")
        raise InputError(
            f"The outcome “{outcome.label}” is the same in every {rows}, so nothing can be linked to it. "
            f"Choose another outcome{remedy}."
        )


def rank_variables(binned: Dataset, keep: int | None) -> Ranking | None:
    """None if there is nothing to select: no outcome, or no more predictors than are to be kept."""
    predictors = len(binned.columns) - 1
    kept = number_kept(keep, predictors)
    if binned.outcome is None or binned.source is None or kept == predictors:
        return None
    table = binned.source if binned.taken is None else binned.source.take(binned.taken)
    raw = {column.name: column for column in table.columns}
    return rank_predictors(binned, [raw[name] for name in binned.variables], binned.outcome, max(SHORTLIST, kept))


def select_variables(binned: Dataset, ranking: Ranking | None, settings: DataSettings) -> Dataset:
    if ranking is None or binned.outcome is None:
        return replace(binned, settings=settings)
    keep = number_kept(settings.keep, len(ranking.names))
    selection = select(ranking, settings.redundancy, keep, settings.linked_first)
    return replace(binned.keep([*selection.kept, binned.outcome]), settings=settings, selection=selection)
