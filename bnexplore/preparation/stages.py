"""The stages from a table to a data set. Each is a function of the one before, so that each can be cached."""

from dataclasses import replace

import numpy as np

from bnexplore.core.arrays import Codes, Ints
from bnexplore.core.cache import NO_CACHE, Cache
from bnexplore.core.errors import InputError
from bnexplore.data.binning import discretise
from bnexplore.data.cautions import objection
from bnexplore.data.codes import GAP
from bnexplore.data.column import Column, Variable, each_column, named
from bnexplore.data.dataset import Dataset
from bnexplore.data.imputation import Imputation
from bnexplore.data.selection import Ranking
from bnexplore.data.settings import BinSettings, DataSettings, number_kept
from bnexplore.data.survival import table_for
from bnexplore.data.table import Table
from bnexplore.data.values import Values
from bnexplore.preparation.imputation.donors import RegressionDonors
from bnexplore.preparation.imputation.network import impute_from_network
from bnexplore.preparation.missing import complete_rows, impute_typical, missing_cells, with_missing_level
from bnexplore.preparation.selection import SHORTLIST, rank_predictors, select


def prepare_table(table: Table, settings: DataSettings, cache: Cache = NO_CACHE) -> Dataset:
    """Each stage is remembered under the settings that it reads, so that moving λ redoes only the selection."""
    binned = binned_table(table, settings, cache)
    key = (rank_variables, table, settings.before_selection, settings.keep)
    ranking = cache.once(key, rank_variables, binned, settings.keep)
    return cache.once((select_variables, table, settings), select_variables, binned, ranking, settings)


def binned_table(table: Table, settings: DataSettings, cache: Cache) -> Dataset:
    """The first stage: every variable, before selection."""
    return cache.once((bin_table, table, settings.before_selection), bin_table, table, settings.before_selection)


def bin_table(table: Table, settings: BinSettings) -> Dataset:
    """Every variable that is used, binned and with no missing values."""
    if refusal := objection(table):
        raise InputError(refusal)
    table = table_for(table, settings)
    taken, columns, values = table.derived.once((settings.missing, settings.fill_seed), _unbinned, table, settings)
    binned = each_column(_binned, settings, columns, table.n_rows)
    if settings.missing == "level":
        binned = [with_missing_level(*pair) for pair in binned]
    variables, by_variable = zip(*binned, strict=True)
    codes, imputation = np.stack(by_variable), None
    if (
        settings.missing == "median"
        and (mask := missing_cells(table)[:, slice(None) if taken is None else taken]).any()
    ):
        imputation = Imputation(mask)
    elif codes.max() == GAP:
        codes, imputation = impute_from_network(codes, variables, settings.fill_seed)
    data = Dataset(variables, codes, settings.outcome, source=table, imputation=imputation, taken=taken, values=values)
    if table.whole is None:  # A resample may lose a rare outcome, and must still give a result.
        _check_outcome(data)
    return data


def _unbinned(table: Table, settings: BinSettings) -> tuple[Ints | None, tuple[Column, ...], Values]:
    """The rows that are used, their columns to bin, and their values for the scores without bins."""
    taken = complete_rows(table) if settings.missing == "complete" else None
    unfollowed = np.any([column.missing for column in table.columns if column.follow_up], axis=0)
    if taken is None and unfollowed.any():
        taken = np.flatnonzero(~unfollowed)
    columns = table.columns if taken is None else table.take(taken).columns
    if settings.missing == "median":
        columns = tuple(map(impute_typical, columns))
    if not (incomplete := [column for column in columns if table.n_missing and column.missing.any()]):
        return taken, columns, Values(columns)
    if settings.missing == "model":
        return taken, columns, Values(columns, RegressionDonors(columns, settings.fill_seed))
    measured = [column for column in incomplete if column.levels is None]
    refusal = (
        f"Without bins, a measurement has no level to hold its missing values: {named(measured)}. "
        "Choose another missing-value rule, or a score with bins."
    )
    return taken, columns, Values(tuple(map(_missing_as_level, columns)), refusal=refusal * bool(measured))


def _missing_as_level(column: Column) -> Column:
    if column.levels is None:
        return column
    variable, codes = with_missing_level(
        Variable(column.name, column.label, column.levels, column.ordered), column.cells
    )
    return replace(column, cells=codes, levels=variable.levels, ordered=variable.ordered)


def _binned(settings: BinSettings, column: Column) -> tuple[Variable, Codes]:
    return discretise(column, settings.bins, settings.binning)


def _check_outcome(data: Dataset) -> None:
    if data.outcome is None:
        return
    place = data.position(data.outcome)
    outcome, codes = data.columns[place], data.codes[place]
    if codes.min() == codes.max() and data.follow_up:
        raise InputError(
            f"{'Every' if codes[0] else 'No'} patient analysed has the event {data.follow_up.endpoint.by_horizon}, so "
            "nothing can be linked to it. Check the follow-up time, or choose another horizon."
        )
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
