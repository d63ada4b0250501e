"""The stages from a table to a data set. Each is a function of the one before, so that each can be cached."""

from dataclasses import replace

import numpy as np

from bnexplore.data.binning import discretise
from bnexplore.data.dataset import Dataset
from bnexplore.data.missing import fill_with_typical
from bnexplore.data.selection import SHORTLIST, Ranking, rank_predictors, select
from bnexplore.data.settings import BinSettings, DataSettings
from bnexplore.data.table import Table
from bnexplore.errors import unknown_name


def prepare_table(table: Table, settings: DataSettings) -> Dataset:
    binned = bin_table(table, settings)
    return select_variables(binned, rank_variables(binned, settings.keep), settings)


def bin_table(table: Table, settings: BinSettings) -> Dataset:
    """Every variable, filled and binned."""
    if settings.outcome is not None and settings.outcome not in table.names:
        raise unknown_name("column", settings.outcome, table.names)
    columns = [fill_with_typical(column) for column in table.columns]
    variables, codes = zip(*(discretise(column, settings.bins, settings.binning) for column in columns), strict=True)
    return Dataset(variables, np.stack(codes), settings.outcome, source=table)


def rank_variables(binned: Dataset, keep: int) -> Ranking | None:
    """None if there is nothing to select: no outcome, or no more predictors than are to be kept."""
    if binned.outcome is None or binned.source is None or len(binned.columns) - 1 <= keep:
        return None
    raw = [fill_with_typical(column) for column in binned.source.columns]
    return rank_predictors(binned, raw, binned.outcome, shortlist=max(SHORTLIST, keep))


def select_variables(binned: Dataset, ranking: Ranking | None, settings: DataSettings) -> Dataset:
    if ranking is None or binned.outcome is None:
        return replace(binned, settings=settings)
    selection = select(ranking, settings.redundancy, settings.keep)
    return replace(binned.keep([*selection.kept, binned.outcome]), settings=settings, selection=selection)
