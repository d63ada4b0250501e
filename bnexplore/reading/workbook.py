"""Excel and OpenDocument spreadsheets."""

import datetime
import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile
from zlib import error as ZlibError

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from bnexplore.core.errors import InputError, unknown_name
from bnexplore.core.wording import quoted
from bnexplore.reading import limits
from bnexplore.reading.formats import PASSWORD, damaged
from bnexplore.reading.layout import find_header, first_rows, table_below
from bnexplore.reading.raw import RawTable, Text
from bnexplore.reading.settings import ReadSettings
from bnexplore.reading.sheet_extent import check_archive, check_xlsx_sheet

_BATCH_CELLS = 200_000
_SIGNS_OF_DAMAGE = (
    *(CalamineError, BadZipFile, ZlibError, ParseError, ExpatError),
    *(EOFError, LookupError, OSError, NotImplementedError, ValueError),
)


def sheet_names(data: bytes) -> list[str]:
    with _opened(data) as book:
        return _worksheets(book)


def read_workbook(data: bytes, settings: ReadSettings) -> RawTable:
    with _opened(data) as book:
        names = _worksheets(book)
        name = _likeliest_sheet(data, book, names) if settings.sheet is None else _named(settings.sheet, names)
        columns = _cells(_sheet(data, book, name))
    if not columns:
        raise InputError(f"The sheet “{name}” is empty. Choose another sheet or file.")
    head = first_rows([column.cells for column in columns])
    table = table_below(columns, head, find_header(head, settings.header_row))
    if len(names) > 1:
        others = quoted(other for other in names if other != name)
        table.notes.insert(0, f"The sheet “{name}” was read. The workbook also has {others}.")
    return table


@contextmanager
def _opened(data: bytes) -> Iterator[CalamineWorkbook]:
    try:
        check_archive(data)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            yield book
    except PasswordError:
        raise InputError(PASSWORD) from None
    except InputError:
        raise
    except _SIGNS_OF_DAMAGE:
        raise damaged("workbook") from None
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # Rust's, which can't be imported and is no Exception
            raise damaged("workbook") from None
        raise


def _worksheets(book: CalamineWorkbook) -> list[str]:
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if not names:
        raise InputError("The workbook has no sheet of cells. Choose another file.")
    return names


def _named(sheet: str | int, names: list[str]) -> str:
    if str(sheet) in names:
        return str(sheet)
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise unknown_name("sheet", sheet, names)


def _likeliest_sheet(data: bytes, book: CalamineWorkbook, names: list[str]) -> str:
    """The first visible sheet at least half the size of the largest, which passes over a cover or a codebook."""
    visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    candidates = [name for name in names if name in visible] or names
    if len(candidates) == 1:
        return candidates[0]
    sheets = (_sheet(data, book, name) for name in candidates)
    sizes = {sheet.name: sheet.height * sheet.width for sheet in sheets}
    return next(name for name, size in sizes.items() if 2 * size >= max(sizes.values()))


def _sheet(data: bytes, book: CalamineWorkbook, name: str) -> CalamineSheet:
    check_xlsx_sheet(data, name)
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _cells(sheet: CalamineSheet) -> list[Text]:
    if sheet.end is None:
        return []
    limits.check_sheet_shape(sheet.name, sheet.end[0] + 1, sheet.end[1] + 1)
    chunks: list[list[pa.Array]] = [[] for _ in range(sheet.width)]
    stored: list[set[str]] = [set() for _ in range(sheet.width)]
    rows = sheet.iter_rows()
    while batch := list(islice(rows, _BATCH_CELLS // sheet.width)):
        for place, cells in enumerate(zip(*(row[-sheet.width :] for row in batch), strict=True)):
            texts = [cell if type(cell) is str else _as_text(cell) for cell in cells]
            chunks[place].append(pa.array(texts, pa.string()))
            stored[place].update(text for cell, text in zip(cells, texts, strict=True) if type(cell) is float)
    return [
        Text(pa.chunked_array(column), pa.array(list(numbers), pa.string()))
        for column, numbers in zip(chunks, stored, strict=True)
    ]


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # the digits that a spreadsheet keeps: 0.1 + 0.2 is 0.3 there
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(cell)
