"""The table in a grid of cells: below any title and its header, and above any totals and footnotes."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted, quoted
from bnexplore.reading.footer import find_footer
from bnexplore.reading.header import Header, n_further_rows
from bnexplore.reading.raw import RawColumn, RawTable, Text
from bnexplore.reading.rows import HEAD_ROWS, Row, first_text, rows_of
from bnexplore.reading.settings import ReadSettings


def first_rows(columns: Sequence[pa.ChunkedArray]) -> list[Row]:
    return rows_of(columns, 0, HEAD_ROWS)


def as_grid(rows: list[Row], width: int) -> list[Row]:
    """`first_rows`, from rows of any length."""
    return [[*map(str.strip, row), *[""] * (width - len(row))] for row in rows]


def table_below(columns: list[Text], head: list[Row], header: Header, settings: ReadSettings) -> RawTable:
    names, start, notes = as_grid([header.names], len(columns))[0], header.row, []
    titles = list(filter(any, head[: max(header.first_row - 1, 0)]))
    skipped = f" Skipped above {{}}: {quoted(map(first_text, titles), 2)}." * bool(titles)
    if header.first_row < start:
        notes.append(f"Rows {header.first_row} and {start} hold the column names.{skipped.replace('{}', 'them', 1)}")
    elif titles:
        notes.append(f"Row {start} holds the column names.{skipped.replace('{}', 'it', 1)}")
    for _ in range(n_further_rows(head[start:], settings.revised) if start else 0):
        notes.append(f"Row {start + 1} was skipped as units or descriptions: {quoted(filter(None, head[start]), 4)}.")
        start += 1
    columns = [column[start:] for column in columns]
    if not len(columns[0].cells):
        raise InputError("The file has column names but no rows below them. Export it again with its data.")
    n_rows, footer, remarks = find_footer(columns, settings.revised)
    if footer:
        notes.append(f"Skipped below the table, as totals or footnotes: {quoted(map(first_text, footer), 4)}.")
    columns = [column[:n_rows] for column in columns]
    cells = [column.cells for column in columns]
    if len(repeats := [row for it in head[header.first_row - 1 : header.row] for row in _rows_equal_to(it, cells)]):
        notes.append(f"Skipped {counted(len(repeats), 'row')} that repeated the column names.")
        others = np.isin(np.arange(n_rows), repeats, invert=True)
        columns = [column[others] for column in columns]
    earlier = as_grid([header.earlier_names or names], len(columns))[0]
    named = [RawColumn(name, it, earlier_name=old) for name, it, old in zip(names, columns, earlier, strict=True)]
    return RawTable(named, notes, footnotes=[" ".join(filter(None, row)) for row in (*titles, *remarks)])


def _rows_equal_to(names: Row, body: list[pa.ChunkedArray]) -> np.ndarray:
    """Files joined end to end repeat their header."""
    named = [pair for pair in zip(names, body, strict=True) if pair[0]]
    if not named or any(cells.null_count for _, cells in named):  # no name stands among plain numbers
        return np.empty(0, int)
    (name, cells), *others = named
    places = np.flatnonzero(pc.equal(pc.utf8_trim(cells, " \t\ufeff"), name).to_numpy())
    for name, cells in others:
        if len(places):
            places = places[pc.equal(pc.utf8_trim_whitespace(cells.take(places)), name).to_numpy()]
    return places
