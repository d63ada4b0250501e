"""Rules for missing values."""

from dataclasses import replace

import numpy as np

from bnexplore.data.table import Column
from bnexplore.errors import InputError
from bnexplore.settings import Option

MISSING_RULES = {"median": Option("Median or mode", "Fills a measurement with its median, a category with its mode.")}


def fill_with_typical(column: Column) -> Column:
    gaps = np.isnan(column.values)
    if gaps.all():
        raise InputError(f"“{column.name}” has no values. Drop that column.")
    if not gaps.any():
        return column
    seen = column.values[~gaps]
    typical = np.median(seen) if column.levels is None else np.bincount(seen.astype(np.int64)).argmax()
    return replace(column, values=np.where(gaps, typical, column.values))
