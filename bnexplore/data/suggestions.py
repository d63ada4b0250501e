"""Edits to the variable sheet that are probably right, but that only the table's owner can confirm."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bnexplore.data.column import Column
from bnexplore.data.sheet import Edit, Sheet, as_text
from bnexplore.wording import listed

if TYPE_CHECKING:
    from bnexplore.data.table import Table

_USUAL_CODES = {-9999, -999, -99, -9, 99, 888, 999, 8888, 9999, 99999}


class Suggestion(NamedTuple):
    action: str  # the same for every column that needs the same
    column: Column
    changes: dict[str, Any]  # to its `Edit`


def suggestions(table: "Table", sheet: Sheet) -> list[Suggestion]:
    """`table` is the one read under `sheet`."""
    return [found for column in table.columns for found in _for_column(column, sheet.of(column.name))]


def suspect_codes(column: Column) -> list[str]:
    """A measurement's extremes, where they are a usual code for "not known" and far from its other values."""
    seen, found = column.cells[~column.gaps], []
    if column.levels is not None or not len(seen) or seen.min() == seen.max():
        return []
    for code in sorted(_USUAL_CODES.intersection([seen.min(), seen.max()])):
        rest = seen[seen != code]
        repeated = len(seen) - len(rest) > 1
        if np.abs(rest - code).min() > np.ptp(rest) * (0.5 if repeated else 2):
            found.append(as_text(code))
    return found


def _for_column(column: Column, edit: Edit) -> Iterator[Suggestion]:
    if codes := suspect_codes(column):
        yield Suggestion(f"Treat {listed(codes)} as missing", column, {"missing_codes": (*edit.missing_codes, *codes)})
