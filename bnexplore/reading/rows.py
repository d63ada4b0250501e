"""Rows as lists of text, and what the rules for the header and the footer ask of a cell."""

import re
from collections.abc import Sequence

import pyarrow as pa

from bnexplore.reading.texts import is_missing_word

HEAD_ROWS = 200
FOOT_ROWS = 20
_NUMBER_OR_DATE = re.compile(r"[-+−]?[.,]?\d[\d.,/:\s-]*([eE][-+]?\d+)?%?")

Row = list[str]


def rows_of(columns: Sequence[pa.ChunkedArray], start: int, stop: int) -> list[Row]:
    cells = (column[start:stop].to_pylist() for column in columns)
    return [[(cell or "").strip() for cell in row] for row in zip(*cells, strict=True)]


def first_text(row: Row) -> str:
    return next(filter(None, row))


def is_number(cell: str) -> bool:
    """Or a date."""
    return _NUMBER_OR_DATE.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    """Text that a column of numbers would not hold, unlike "not done" and "<0.5"."""
    return not is_missing_word(cell) and not is_number(cell) and cell[0] not in "<>≤≥"


def holds_numbers(cells: Sequence[str]) -> bool:
    values = [cell for cell in cells if not is_missing_word(cell)]
    return 2 * sum(map(is_number, values)) > len(values)
