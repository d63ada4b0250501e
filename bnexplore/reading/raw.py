"""What a format's reader hands on: columns of text still to be typed, and columns that the file had typed itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa

from bnexplore.core.arrays import Bools

TEXT = pa.large_string()  # as pandas holds it


@dataclass(frozen=True)
class PlainNumbers:
    """A column that was parsed on the way in, since no rule had anything to do."""

    values: np.ndarray
    marks: set[str]
    missing: dict[str, int]


@dataclass(frozen=True)
class Text:
    """A column of cells as typed.

    `stored_numbers` are those of its texts that a workbook held as numbers, so that their decimal mark is not in doubt.
    With `plain` numbers, only the first and last cells are sure to be there as text.
    """

    cells: pa.ChunkedArray
    stored_numbers: pa.Array | None = None
    plain: PlainNumbers | None = None
    is_elapsed: bool = False  # The file says that its times are lengths of time.

    def __getitem__(self, rows: slice | Bools) -> "Text":
        cells = self.cells[rows] if isinstance(rows, slice) else self.cells.filter(rows)
        return replace(self, cells=cells, plain=self.plain and replace(self.plain, values=self.plain.values[rows]))


@dataclass(frozen=True)
class RawColumn:
    name: str
    content: Text | pd.Series
    label: str = ""
    notes: tuple[str, ...] = ()  # each follows the column's name
    earlier_name: str | None = None  # as version 0.1.0 had it
    part: int = 0  # of a column that was split


@dataclass
class RawTable:
    columns: list[RawColumn]
    notes: list[str] = field(default_factory=list)
    usual_decimal: str | None = None  # what the format implies when no value shows the mark
    footnotes: list[str] = field(default_factory=list)  # the text of each row above and below the table
    sheet: str | None = None


def columns_of(rows: Sequence[Sequence[str]]) -> list[pa.Array]:
    """Rows turned into columns. Short rows end in empty cells."""
    return [pa.array(cells, TEXT) for cells in zip_longest(*rows, fillvalue="")]
