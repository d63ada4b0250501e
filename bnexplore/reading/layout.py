"""Where the table lies in a grid of cells: below any title, and above any totals and footnotes."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted, quoted
from bnexplore.reading.raw import RawColumn, RawTable, Text
from bnexplore.reading.texts import is_missing_word

HEAD_ROWS = 200
FOOT_ROWS = 20
_NUMBER_OR_DATE = re.compile(r"[-+−]?[.,]?\d[\d.,/:\s-]*([eE][-+]?\d+)?%?")
_SUMMARY = re.compile(
    r"(grand |sub)?totals?|totale|sum|summe|gesamt|mean|average|median|sd|min|max|count|合计|总计", re.IGNORECASE
)

Row = list[str]


def first_rows(columns: Sequence[pa.ChunkedArray]) -> list[Row]:
    return _rows(columns, 0, HEAD_ROWS)


def as_grid(rows: list[Row], width: int) -> list[Row]:
    """`first_rows`, from rows of any length."""
    return [[*map(str.strip, row), *[""] * (width - len(row))] for row in rows]


def find_header(head: list[Row], chosen: int | None) -> int:
    """The number of the row of names, counted from 1."""
    if chosen is not None:
        if chosen > len(head):
            raise InputError(f"The header can't be row {chosen:,}. Choose one of the first {len(head)} rows.")
        return chosen
    filled = [sum(map(bool, row)) for row in head]
    if not any(filled):
        raise InputError(f"The file has no values in its first {HEAD_ROWS} rows. Move the table to the top.")
    header = next(place for place, count in enumerate(filled) if 2 * count > max(filled))
    # Lines such as "Exported:, today" and headings over groups of columns can be nearly as full as the header.
    for place in range(header + 1, min(header + 20, len(head))):
        if filled[place] > filled[header] or (filled[place] == filled[header] and not filled[place - 1]):
            if not _looks_like_names(head[place], head[place + 1 :]) or _has_units(head[header : place + 1]):
                break
            header = place
    if _looks_like_data(head[header], head[header + 1 :]):
        raise InputError(
            f"Row {header + 1} looks like data, not column names: {quoted(filter(None, head[header]), 4)}. "
            f"Set the header row to 0 if the file has no names, or to {header + 1} if these are the names."
        )
    return header + 1


def table_below(columns: list[Text], head: list[Row], header_row: int) -> RawTable:
    names = head[header_row - 1] if header_row else [""] * len(columns)
    notes = []
    if titles := list(filter(any, head[: max(header_row - 1, 0)])):
        notes.append(f"Row {header_row} holds the column names. Skipped above it: {quoted(map(_first, titles), 2)}.")
    start = header_row
    if header_row and _is_second_header(head[start:]):
        notes.append(f"Row {start + 1} was skipped as units or descriptions: {quoted(filter(None, head[start]), 4)}.")
        start += 1
    body = [column.cells[start:] for column in columns]
    if not len(body[0]):
        raise InputError("The file has column names but no rows below them. Export it again with its data.")
    n_rows, footer = _without_footer(body)
    if footer:
        notes.append(f"Skipped below the table, as totals or footnotes: {quoted(map(_first, footer), 4)}.")
    columns = [column[start : start + n_rows] for column in columns]
    if header_row and len(repeats := _rows_equal_to(names, [column.cells for column in columns])):
        notes.append(f"Skipped {counted(len(repeats), 'row')} that repeated the column names.")
        others = np.isin(np.arange(n_rows), repeats, invert=True)
        columns = [column[others] for column in columns]
    named = [RawColumn(name, column) for name, column in zip(names, columns, strict=True)]
    remarks = [*titles, *(row for row in footer if not _SUMMARY.fullmatch(_first(row).rstrip(": ")))]
    return RawTable(named, notes, footnotes=[" ".join(filter(None, row)) for row in remarks])


def _first(row: Row) -> str:
    return next(filter(None, row))


def _rows(columns: Sequence[pa.ChunkedArray], start: int, stop: int) -> list[Row]:
    cells = (column[start:stop].to_pylist() for column in columns)
    return [[(cell or "").strip() for cell in row] for row in zip(*cells, strict=True)]


def _is_number(cell: str) -> bool:
    return _NUMBER_OR_DATE.fullmatch(cell) is not None


def _over_numbers(row: Row, below: list[Row]) -> Iterator[str]:
    """The row's cells that stand over columns of numbers or dates."""
    for cell, *column in zip(row, *below[:30], strict=True):
        values = [value for value in column if not is_missing_word(value)]
        if 2 * sum(map(_is_number, values)) > len(values):
            yield cell


def _n_recurring(row: Row, below: list[Row]) -> int:
    return sum(cell in column for cell, *column in zip(row, *below, strict=True) if cell)


def _looks_like_names(row: Row, below: list[Row]) -> bool:
    return len(below) > 1 and not any(map(_is_number, row)) and not _n_recurring(row, below)


def _has_units(rows: list[Row]) -> bool:
    """Whether the last row only adds units, such as (kg), to the first."""
    return 2 * sum(cell.startswith(("(", "[")) for cell in rows[-1]) > sum(map(bool, rows[-1]))


def _looks_like_data(row: Row, below: list[Row]) -> bool:
    over_numbers = (cell for cell in _over_numbers(row, below) if not is_missing_word(cell))
    if (first := next(over_numbers, None)) is not None:
        return _is_number(first) and all(map(_is_number, over_numbers))
    return 2 * _n_recurring(row, [other for other in below if other != row]) > len(row)


def _is_second_header(rows: list[Row]) -> bool:
    if not rows or not _looks_like_names(rows[0], rows[1:]):
        return False
    return sum(not is_missing_word(cell) and cell[0] not in "<>≤≥" for cell in _over_numbers(rows[0], rows[1:])) >= 2


def _without_footer(body: list[pa.ChunkedArray]) -> tuple[int, list[Row]]:
    """How many rows are data, and the rows after them."""
    n_rows = len(body[0])
    rows = _rows(body, max(n_rows - FOOT_ROWS, 0), n_rows)
    footer: list[Row] = []
    while len(rows) > 1:
        row = rows.pop()
        if filled := [place for place, cell in enumerate(row) if cell]:
            text, column = row[filled[0]], body[filled[0]]
            is_remark = (
                len(filled) == 1
                and not is_missing_word(text)
                and not _is_number(text)
                and _stands_apart(text, filled[0], rows)
            )
            is_summary = _SUMMARY.fullmatch(text.rstrip(": ")) and all(_is_number(row[place]) for place in filled[1:])
            if not (is_remark or is_summary) or pc.sum(pc.equal(column, text)).as_py() > 1:
                break
            footer.insert(0, row)
        n_rows -= 1
    return n_rows, footer


def _stands_apart(text: str, place: int, above: list[Row]) -> bool:
    """Whether a lone cell is unlike the column above: longer by some words, words under numbers, or a ruled line."""
    rows = [row for row in above if sum(map(bool, row)) > 1]
    if any(any(row[:place]) for row in rows):
        return False
    if not any(map(str.isalnum, text)):
        return True
    if text[0] in "<>≤≥" and _is_number(text.lstrip("<>≤≥= ")):
        return False
    return all(len(row[place].split()) < len(text.split()) or _is_number(row[place]) for row in rows)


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
