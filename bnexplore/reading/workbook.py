"""Excel and OpenDocument spreadsheets: which sheet holds the table, and its cells as text."""

import datetime
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
    WorksheetNotFound,
)

from bnexplore.core.errors import InputError, unknown_name
from bnexplore.core.wording import counted, quoted, words_of
from bnexplore.reading import limits
from bnexplore.reading.archive import Archive, Formatting, Place
from bnexplore.reading.durations import clock_text
from bnexplore.reading.formats import PASSWORD, damaged
from bnexplore.reading.header import find_header, likeliest_row
from bnexplore.reading.layout import first_rows, table_below
from bnexplore.reading.raw import RawTable, Text
from bnexplore.reading.rows import Row, is_number
from bnexplore.reading.settings import ReadSettings

_BATCH_CELLS = 200_000
_SIGNS_OF_DAMAGE = (
    *(CalamineError, BadZipFile, ZlibError, ParseError, ExpatError),
    *(EOFError, LookupError, OSError, NotImplementedError, OverflowError, ValueError),
)
_PATIENT_KEY = re.compile(r"(patient|pat|pt|subject|u?subj|participant|record|study|case|p)?(id|no|nr|number)?|mrn")
_FEWEST_PATIENTS = 10
_DAY_ZERO = datetime.datetime(1899, 12, 31)  # Past 24 hours, a time in the format h:mm comes as a day of early 1900.
_LONGEST_COVER, _WIDEST_COVER = 40, 3


class _CoverError(InputError):
    pass


class _Book:
    def __init__(self, archive: Archive, parser: CalamineWorkbook) -> None:
        self.archive, self.parser = archive, parser
        sheets = [sheet for sheet in parser.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or self.names
        if not sheets:
            raise InputError("The workbook has no sheet of cells. Choose another file.")

    def sheet(self, name: str) -> tuple[CalamineSheet, Formatting]:
        formatting = self.archive.check_sheet(name)
        return self.parser.get_sheet_by_name(name, load_merged_cells=formatting.merged is None), formatting


def sheet_names(data: bytes) -> list[str]:
    with _opened(data) as book:
        return book.names


def read_workbook(data: bytes, settings: ReadSettings) -> RawTable:
    with _opened(data) as book:
        if settings.sheet is None:
            name, table = _likeliest_table(book, settings)
        else:
            table = _table(book, name := _named(settings.sheet, book.names), settings)
    if others := [other for other in book.names if other != name]:
        table.notes.insert(0, f"The sheet “{name}” was read. The workbook also has {quoted(others)}.")
    table.sheet = name
    return table


@contextmanager
def _opened(data: bytes) -> Iterator[_Book]:
    try:
        archive = Archive(data)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as parser:
            yield _Book(archive, parser)
    except PasswordError:
        raise InputError(PASSWORD) from None
    except InputError:
        raise
    except WorksheetNotFound:  # It is there, or `Archive` would have missed it.
        raise InputError("The workbook links to its sheets in an unusual way. Open it and save it again.") from None
    except _SIGNS_OF_DAMAGE:
        raise damaged("workbook") from None
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # Rust's, which can't be imported and is no Exception
            raise damaged("workbook") from None
        raise


def _named(sheet: str | int, names: list[str]) -> str:
    if str(sheet) in names:
        return str(sheet)
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise unknown_name("sheet", sheet, names)


def _likeliest_table(book: _Book, settings: ReadSettings) -> tuple[str, RawTable]:
    """The first visible sheet at least half the size of the largest, which passes over a cover or a codebook.

    If that has several rows a patient, the widest sheet that has one row for each of them takes its place.
    """
    if len(book.visible) == 1:
        return book.visible[0], _table(book, book.visible[0], settings)
    sheets = (book.sheet(name)[0] for name in book.visible)
    sizes = {sheet.name: sheet.height * sheet.width for sheet in sheets}
    while True:
        name = next(name for name, size in sizes.items() if 2 * size >= max(sizes.values()))
        try:
            table = _table(book, name, settings)
            break
        except _CoverError:
            del sizes[name]
            if not any(sizes.values()):
                raise
    patients = _patients(table)
    if not settings.revised or len(patients) < _FEWEST_PATIENTS or _has_one_row_each(patients):
        return name, table
    found = []
    for other in filter(name.__ne__, book.visible):
        with suppress(InputError):
            listed = _patients(candidate := _table(book, other, settings))
            shared = len(listed.keys() & patients.keys())
            if _has_one_row_each(listed) and 2 * shared > len(patients) and len(candidate.columns) > 2:
                found.append((other, candidate))
    return max(found, key=lambda pair: len(pair[1].columns), default=(name, table))


def _patients(table: RawTable) -> Counter[str]:
    """The rows of each, by the first column that is named as a patient's number. A bare "ID" may be the row's own."""
    keys = [("".join(words_of(column.name)), column.content) for column in table.columns]
    for key, content in sorted(keys, key=lambda pair: pair[0] in ("id", "no", "nr", "number")):
        if key and _PATIENT_KEY.fullmatch(key) and isinstance(content, Text):
            return Counter(filter(None, content.cells.to_pylist()))
    return Counter()


def _has_one_row_each(patients: Counter[str]) -> bool:
    return patients.total() <= 1.1 * len(patients)


def _table(book: _Book, name: str, settings: ReadSettings) -> RawTable:
    sheet, formatting = book.sheet(name)
    others = [other for other in book.names if other != name]
    remedy = f"Choose another sheet: {quoted(others, 6, 'or')}." if others else "Choose another file."
    if sheet.start is None or sheet.end is None:
        raise InputError(f"The sheet “{name}” is empty. {remedy}")
    limits.check_sheet_shape(name, sheet.end[0] + 1, sheet.end[1] + 1)
    columns, last_merged = _cells(sheet, settings.revised), 0
    as_typed = first_rows([column.cells for column in columns])
    if settings.revised:
        merged = sheet.merged_cell_ranges if formatting.merged is None else formatting.merged
        columns, last_merged = _unmerged(columns, merged, sheet.start[1])
    head = first_rows([column.cells for column in columns]) if last_merged else as_typed
    if others and settings.revised and settings.header_row is None and _is_cover(head):
        raise _CoverError(f"The sheet “{name}” seems to be a cover or notes, and holds no table. {remedy}")
    try:
        header = find_header(head, settings)
        if last_merged and header.row:
            header = header._replace(earlier_names=as_typed[(settings.header_row or likeliest_row(as_typed)) - 1])
        table = table_below(columns, head, header, settings)
    except InputError as error:
        raise InputError(f"The sheet “{name}” can't be read. {error} Or c{remedy[1:]}") if others else error from None
    if last_merged >= max(header.row, 1):
        table.notes.append("A cell that is merged over several rows was read as the value of each.")
    if n_hidden := sum(len(rows) for rows in formatting.hidden_rows if rows.start >= header.row):
        table.notes.append(
            f"{counted(n_hidden, 'row is', 'rows are')} hidden in the sheet, by hand or by a filter. Hidden rows are "
            "read like the others: to leave them out, delete them or set a condition on the variable sheet."
        )
    return table


def _is_cover(head: list[Row]) -> bool:
    """Lines of text, or of a key and its value: no column holds numbers, or answers that repeat."""
    rows = [row for row in head if sum(map(bool, row)) > 1]
    if len(rows) < 2:
        return True
    if len(rows) > _LONGEST_COVER or max(sum(map(bool, row)) for row in rows) > _WIDEST_COVER:
        return False
    columns = (list(filter(None, cells)) for cells in zip(*rows[1:], strict=True))
    return not any(3 * sum(map(is_number, it)) > 2 * len(it) or 3 * len(set(it)) <= 2 * len(it) for it in columns if it)


def _cells(sheet: CalamineSheet, revised: bool) -> list[Text]:
    chunks: list[list[pa.Array]] = [[] for _ in range(sheet.width)]
    stored: list[set[str]] = [set() for _ in range(sheet.width)]
    elapsed = set()
    rows: Iterator[Sequence[Any]] = sheet.iter_rows(preserve_errors=revised)
    while batch := list(islice(rows, _BATCH_CELLS // sheet.width)):
        for place, cells in enumerate(zip(*(row[-sheet.width :] for row in batch), strict=True)):
            kinds = set(map(type, cells))
            if revised and datetime.time in kinds and kinds & {datetime.date, datetime.datetime}:
                cells = tuple(_with_days(cells))
            texts = [cell if type(cell) is str else _as_text(cell) for cell in cells]
            chunks[place].append(pa.array(texts, pa.string()))
            if float in kinds:
                stored[place].update(text for cell, text in zip(cells, texts, strict=True) if type(cell) is float)
            if datetime.timedelta in kinds:
                elapsed.add(place)
    return [
        Text(pa.chunked_array(column), pa.array(list(numbers), pa.string()), is_elapsed=place in elapsed)
        for place, (column, numbers) in enumerate(zip(chunks, stored, strict=True))
    ]


def _with_days(cells: Sequence[Any]) -> Sequence[Any]:
    days = {cell for cell in cells if isinstance(cell, datetime.date)}
    if any(day.year > 1900 for day in days):
        return cells
    durations = {day: datetime.datetime.fromisoformat(day.isoformat()) - _DAY_ZERO for day in days}
    return [durations[cell] if isinstance(cell, datetime.date) else cell for cell in cells]


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # the digits that a spreadsheet keeps: 0.1 + 0.2 is 0.3 there
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.timedelta):
        return clock_text(round(cell.total_seconds()))
    return cell.value if isinstance(cell, CellError) else str(cell)


def _unmerged(columns: list[Text], merged: list[tuple[Place, Place]], first_column: int) -> tuple[list[Text], int]:
    """With the value that is merged over several rows in each of them; and the last such row.

    Text that is merged over several columns is a heading or a remark, and stays in one cell.
    """
    sources: dict[int, np.ndarray] = {}
    n_rows = len(columns[0].cells)
    for (top, left), (bottom, right) in merged:
        if left == right and top < min(bottom, n_rows) and 0 <= (place := left - first_column) < len(columns):
            if place not in sources:
                sources[place] = np.arange(n_rows)
            sources[place][top : bottom + 1] = top
    lengths = (pc.binary_length(columns[place].cells).take(rows) for place, rows in sources.items())
    limits.check_unpacked_size(sum(pc.sum(sizes).as_py() for sizes in lengths))
    filled = {place: replace(columns[place], cells=columns[place].cells.take(rows)) for place, rows in sources.items()}
    last = max((np.flatnonzero(rows != np.arange(n_rows)).max(initial=0) for rows in sources.values()), default=0)
    return [filled.get(place, column) for place, column in enumerate(columns)], int(last)
