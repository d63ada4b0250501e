"""Excel and OpenDocument spreadsheets.

The parser holds a sheet as a full rectangle and a text once for each cell, so a file of a few kilobytes with one stray
cell far from its table could take gigabytes. A zipped workbook's extent is therefore checked before it is parsed.
"""

import datetime
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from xml.etree import ElementTree
from xml.etree.ElementTree import ParseError
from xml.parsers import expat
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile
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
from bnexplore.reading.formats import PASSWORD, SAVE_AS, damaged
from bnexplore.reading.layout import find_header, first_rows, table_below
from bnexplore.reading.raw import RawTable, Text
from bnexplore.reading.settings import ReadSettings

_BATCH_CELLS = 200_000
_SIGNS_OF_DAMAGE = (
    *(CalamineError, BadZipFile, ZlibError, ParseError, ExpatError),
    *(EOFError, LookupError, OSError, NotImplementedError, ValueError),
)

_XLSX, _ODS = "xl/workbook.xml", "content.xml"
_FILLED_CELL = re.compile(rb""" r=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si\b(?:/>|.*?</(?:\w+:)?si>)", re.DOTALL)
_USE_OF_SHARED_TEXT = re.compile(rb""" t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)<""")
# The workbook's opening record, perhaps a WriteProtect record, and then FilePass.
_XLS_WITH_PASSWORD = re.compile(rb"\x09\x08\x10\x00\x00\x06\x05\x00.{12}(?:\x86\x00{3})?\x2f\x00", re.DOTALL)
_PIECE_BYTES = 8 * limits.MEGABYTE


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


def check_archive(data: bytes) -> None:
    """An ODS file is parsed whole when it is opened, so all its sheets are checked here."""
    if not data.startswith(b"PK"):
        _check_old_office_file(data)
        return
    archive = ZipFile(io.BytesIO(data))
    members = archive.namelist()
    if any(member.flag_bits & 1 for member in archive.infolist()) or "encrypted-package" in members:
        raise InputError(PASSWORD)
    limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
    if _XLSX in members:
        return
    if "xl/workbook.bin" in members:
        raise InputError("The file is a binary workbook (.xlsb). Save it as .xlsx.")
    if _ODS not in members or "mimetype" not in members or b"spreadsheet" not in archive.read("mimetype"):
        raise InputError(f"The file is a zip archive or a document, not a table. Unpack it if it holds one. {SAVE_AS}")
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise InputError(PASSWORD)
    _OdsExtent().check(archive)


def check_xlsx_sheet(data: bytes, name: str) -> None:
    if not data.startswith(b"PK") or _XLSX not in (archive := ZipFile(io.BytesIO(data))).namelist():
        return
    shared = b"".join(archive.read(member) for member in archive.namelist() if member.endswith("/sharedStrings.xml"))
    text_sizes = {b"%d" % place: text.end() - text.start() for place, text in enumerate(_SHARED_TEXT.finditer(shared))}
    n_rows = n_columns = n_bytes = 0
    for piece in _pieces(archive, _member_of(archive, name)):
        if cells := _FILLED_CELL.findall(piece):
            n_rows = max(n_rows, *map(int, {row for _, row in cells}))
            n_columns = max(n_columns, *map(_column_number, {column for column, _ in cells}))
        n_bytes += sum(text_sizes.get(place, 0) for place in _USE_OF_SHARED_TEXT.findall(piece))
        limits.check_sheet_shape(name, n_rows, n_columns)
        limits.check_unpacked_size(n_bytes)


def _check_old_office_file(data: bytes) -> None:
    """Given bytes rather than a path, the parser reports a password as an unknown format."""
    if "EncryptedPackage".encode("utf-16-le") in data or _XLS_WITH_PASSWORD.search(data):
        raise InputError(PASSWORD)
    if "WordDocument".encode("utf-16-le") in data and "Workbook".encode("utf-16-le") not in data:
        raise InputError(f"The file is a Word document, not a table. {SAVE_AS}")


def _member_of(archive: ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(archive.read(_XLSX)).iterfind(".//{*}sheet")
    links = {sheet.get("name"): link for sheet in sheets for key, link in sheet.items() if key.endswith("}id")}
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {relation.get("Id"): relation.get("Target", "") for relation in relations}[links[name]]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _pieces(archive: ZipFile, member: str) -> Iterator[bytes]:
    """The member in pieces that end between tags."""
    with archive.open(member) as file:
        rest = b""
        while more := file.read(_PIECE_BYTES):
            piece, _, tail = (rest + more).rpartition(b"<")
            rest = b"<" + tail
            yield piece


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


class _OdsExtent:
    """Follows the repeat counts by which ODS writes runs of equal rows and cells."""

    def __init__(self) -> None:
        self.name = ""
        self.row = self.column = self.row_repeats = self.cell_repeats = self.widest = self.n_bytes = 0

    def check(self, archive: ZipFile) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.CharacterDataHandler = self._start, self._text
        with archive.open(_ODS) as file:
            parser.ParseFile(file)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            self.cell_repeats = int(attributes.get("table:number-columns-repeated", 1))
            self.column += self.cell_repeats
            if "office:value-type" in attributes:
                self.widest = max(self.widest, self.column)
                limits.check_sheet_shape(self.name, self.row, self.widest)
        elif tag == "table:table-row":
            self.row_repeats = int(attributes.get("table:number-rows-repeated", 1))
            self.row, self.column = self.row + self.row_repeats, 0
        elif tag == "table:table":
            self.name, self.row, self.widest = attributes.get("table:name", ""), 0, 0

    def _text(self, text: str) -> None:
        if not text.isspace():
            self.n_bytes += len(text) * self.row_repeats * self.cell_repeats
            limits.check_unpacked_size(self.n_bytes)
