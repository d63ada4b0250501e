"""Tables as CSV and xlsx, in which a user's text is never a formula."""

import csv
import math
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from io import BytesIO, StringIO
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bnexplore.core.errors import InputError, unknown_name
from bnexplore.report.names import distinct, one_line

Cell = str | float | int | bool | None

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_HARMLESS = re.compile(r"[+-](\d+(\.\d+)?)?")
_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_576, 16_384, 32_767  # Excel's


def csv_file(table: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs. CSV has no types, so text that looks like a formula gets an apostrophe."""
    writer = csv.writer(text := StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    for row in _rows(table):
        writer.writerow(f"'{cell}" if _looks_like_formula(cell) else cell for cell in row)
    return text.getvalue().encode("utf-8-sig")


def workbook_file(tables: Mapping[str, pd.DataFrame]) -> bytes:
    """One sheet for each title. Text is stored as text, exactly as it is."""
    import xlsxwriter

    with xlsxwriter.Workbook(file := BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # The same tables give the same bytes.
        bold = book.add_format({"bold": True})
        for title, name in distinct(tables, _sheet_name, str.lower).items():
            _write_sheet(book.add_worksheet(name), tables[title], bold)
    return file.getvalue()


class TableFormat(NamedTuple):
    label: str
    mime: str
    write: Callable[[pd.DataFrame, str], bytes]


TABLE_FORMATS = {
    "csv": TableFormat("CSV", "text/csv", lambda table, _: csv_file(table)),
    "xlsx": TableFormat(
        "Excel",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        lambda table, title: workbook_file({title: table}),
    ),
}


def table_file(table: pd.DataFrame, format_: str, title: str = "Table") -> bytes:
    if format_ not in TABLE_FORMATS:
        raise unknown_name("table format", format_, TABLE_FORMATS)
    return TABLE_FORMATS[format_].write(table, title)


def _rows(table: pd.DataFrame) -> Iterator[list[Cell]]:
    """The header, then the rows. An index is kept unless it only numbers the rows."""
    names: list[Any] = list(table.columns)
    indexed = table.index.name is not None or not pd.api.types.is_integer_dtype(table.index)
    if indexed:
        names = [name or "" for name in table.index.names] + names
    yield [" · ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in names]
    for label, *row in table.itertuples(name=None):
        labels = label if table.index.nlevels > 1 else [label]
        yield [_cell(value) for value in ([*labels, *row] if indexed else row)]


def _cell(value: Any) -> Cell:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    if isinstance(value, float) and math.isinf(value):
        return "Infinity" if value > 0 else "−Infinity"
    return value if isinstance(value, bool | int | float) else str(value)


def _looks_like_formula(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_FORMULA.match(cell)) and not _HARMLESS.fullmatch(cell)


def _sheet_name(title: str) -> str:
    """Excel allows 31 characters, and `distinct` may add a number."""
    return one_line(re.sub(r"[\[\]:*?/\\']", " ", title))[:27].strip()


def _write_sheet(sheet: Any, table: pd.DataFrame, bold: Any) -> None:
    if len(table) >= _MOST_ROWS or len(table.columns) + table.index.nlevels > _MOST_COLUMNS:
        raise InputError(f"A sheet holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns. Save this table as CSV.")
    for row, cells in enumerate(_rows(table)):
        for column, cell in enumerate(cells):
            if not isinstance(cell, str):
                sheet.write(row, column, cell)
            elif len(cell) > _LONGEST_TEXT:
                raise InputError(f"A cell of a sheet holds {_LONGEST_TEXT:,} characters. Save this table as CSV.")
            elif cell.startswith("<r>") and cell.endswith("</r>"):  # xlsxwriter would take it for its own markup.
                sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:], *[bold] * (row == 0))
            else:
                sheet.write_string(row, column, cell, None if row else bold)
    sheet.freeze_panes(1, 0)
    sheet.autofit(420)
