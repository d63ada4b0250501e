"""What is learned from a workbook's XML before it is parsed: its extent, and what the parser doesn't report.

The parser holds a sheet as a full rectangle and a text once for each cell, so a file of a few kilobytes with one stray
cell far from its table could take gigabytes.
"""

import io
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from bnexplore.core.errors import InputError
from bnexplore.reading import limits
from bnexplore.reading.formats import PASSWORD, SAVE_AS

_XLSX, _ODS = "xl/workbook.xml", "content.xml"
_COLUMN, _ROW = re.compile(rb'<c r="([A-Z]+)'), re.compile(rb'<c r="[A-Z]+(\d+)')
_UNUSUAL_CELLS = (re.compile(rb'<c(?=[\s/>])(?! r="[A-Z]+\d+"(?: [st]="\w*")*/?>)'), re.compile(rb":c[\s/>]"))
_HIDDEN = re.compile(rb"""<row\s[^>]*hidden=["'][1t]""")
_REFERENCE = re.compile(r"([A-Z]+)(\d+)")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si\b(?:/>|.*?</(?:\w+:)?si>)", re.DOTALL)
_USE_OF_SHARED_TEXT = re.compile(rb""" t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)<""")
# The workbook's opening record, perhaps a WriteProtect record, and then FilePass.
_XLS_WITH_PASSWORD = re.compile(rb"\x09\x08\x10\x00\x00\x06\x05\x00.{12}(?:\x86\x00{3})?\x2f\x00", re.DOTALL)
_PIECE_BYTES = 8 * limits.MEGABYTE

Place = tuple[int, int]  # a row and a column, from 0


@dataclass
class Formatting:
    hidden_rows: list[range] = field(default_factory=list)  # those that hold values
    merged: list[tuple[Place, Place]] | None = None  # first and last cells, unless the parser knows them


class Archive:
    """Refuses a file that is no workbook, or is too large. An ODS file is parsed whole, so it is checked whole."""

    def __init__(self, data: bytes) -> None:
        self.members: dict[str, str] = {}
        self.checked: dict[str, Formatting] = {}
        if not data.startswith(b"PK"):
            _check_old_office_file(data)
            return
        self.zip = ZipFile(io.BytesIO(data))
        # The names of a package's parts ignore letter case, and some Windows programs write backslashes.
        self.members = {name.replace("\\", "/").lower(): name for name in self.zip.namelist()}
        if any(member.flag_bits & 1 for member in self.zip.infolist()) or "encrypted-package" in self.members:
            raise InputError(PASSWORD)
        limits.check_unpacked_size(sum(member.file_size for member in self.zip.infolist()))
        if _XLSX in self.members:
            return
        if "xl/workbook.bin" in self.members:
            raise InputError("The file is a binary workbook (.xlsb). Save it as .xlsx.")
        if not self.members.keys() >= {_ODS, "mimetype"} or b"spreadsheet" not in self._read("mimetype"):
            raise InputError(
                f"The file is a zip archive or a document, not a table. Unpack it if it holds one. {SAVE_AS}"
            )
        if b"encryption-data" in self._read("meta-inf/manifest.xml"):
            raise InputError(PASSWORD)
        parser, extent = expat.ParserCreate(), _OdsExtent()
        parser.StartElementHandler, parser.CharacterDataHandler = extent.start, extent.text
        with self.zip.open(self.members[_ODS]) as file:
            parser.ParseFile(file)
        self.checked = extent.sheets

    def check_sheet(self, name: str) -> Formatting:
        if _XLSX not in self.members:
            return self.checked[name] if self.members else Formatting()
        if name in self.checked:
            return self.checked[name]
        member, extent = self._member_of(name), _XlsxExtent(name)
        if not self._is_plainly_small(member):
            parser = expat.ParserCreate()
            parser.StartElementHandler = extent.start
            with self.zip.open(member) as file:
                parser.ParseFile(file)
        return self.checked.setdefault(name, extent.formatting)

    @cached_property
    def _text_sizes(self) -> dict[bytes, int]:
        shared = b"".join(self._read(name) for name in self.members if name.endswith("/sharedstrings.xml"))
        return {b"%d" % place: text.end() - text.start() for place, text in enumerate(_SHARED_TEXT.finditer(shared))}

    def _is_plainly_small(self, member: str) -> bool:
        """Patterns are several times quicker than an XML parser, and enough for cells as Excel writes them.

        They count empty cells too, so a sheet that fails here may still fit.
        """
        n_rows = n_columns = n_bytes = 0
        is_plain, sizes = True, self._text_sizes
        for piece in self._pieces(member):
            n_bytes += sum(sizes.get(place, 0) for place in _USE_OF_SHARED_TEXT.findall(piece))
            limits.check_unpacked_size(n_bytes)
            is_plain = is_plain and not any(pattern.search(piece) for pattern in (*_UNUSUAL_CELLS, _HIDDEN))
            if is_plain and (rows := set(_ROW.findall(piece))):
                n_rows = max(n_rows, *map(int, rows))
                n_columns = max(n_columns, *(_column_number(it.decode()) for it in set(_COLUMN.findall(piece))))
        return is_plain and limits.sheet_fits(n_rows, n_columns)

    def _read(self, name: str) -> bytes:
        return self.zip.read(self.members[name])

    def _member_of(self, name: str) -> str:
        sheets = ElementTree.fromstring(self._read(_XLSX)).iterfind(".//{*}sheet")
        links = {sheet.get("name"): link for sheet in sheets for key, link in sheet.items() if key.endswith("}id")}
        relations = ElementTree.fromstring(self._read("xl/_rels/workbook.xml.rels"))
        target = {relation.get("Id"): relation.get("Target", "") for relation in relations}[links[name]]
        return self.members[posixpath.normpath(posixpath.join("/xl", target))[1:].lower()]

    def _pieces(self, member: str) -> Iterator[bytes]:
        """The member in pieces that end between tags."""
        with self.zip.open(member) as file:
            rest = b""
            while more := file.read(_PIECE_BYTES):
                piece, _, tail = (rest + more).rpartition(b"<")
                rest = b"<" + tail
                yield piece


def _check_old_office_file(data: bytes) -> None:
    """Given bytes rather than a path, the parser reports a password as an unknown format."""
    if "EncryptedPackage".encode("utf-16-le") in data or _XLS_WITH_PASSWORD.search(data):
        raise InputError(PASSWORD)
    if "WordDocument".encode("utf-16-le") in data and "Workbook".encode("utf-16-le") not in data:
        raise InputError(f"The file is a Word document, not a table. {SAVE_AS}")


def _column_number(letters: str) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters.encode())))


class _XlsxExtent:
    """References are optional: a row or a cell without one follows the one before it."""

    def __init__(self, name: str) -> None:
        self.name, self.formatting = name, Formatting()
        self.row = self.cell_row = self.column = self.n_rows = self.n_columns = 0
        self.is_hidden = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "c":
            self.cell_row, self.column = self.row, self.column + 1
            if reference := _REFERENCE.fullmatch(attributes.get("r", "").upper()):
                self.cell_row, self.column = int(reference[2]), _column_number(reference[1])
        elif tag in ("v", "is"):
            self.n_rows, self.n_columns = max(self.n_rows, self.cell_row), max(self.n_columns, self.column)
            limits.check_sheet_shape(self.name, self.n_rows, self.n_columns)
            if self.is_hidden:
                self.formatting.hidden_rows.append(range(self.row - 1, self.row))
                self.is_hidden = False
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
            self.is_hidden = attributes.get("hidden") in ("1", "true")


class _OdsExtent:
    """Follows the repeat counts by which ODS writes runs of equal rows and cells."""

    def __init__(self) -> None:
        self.name = ""
        self.sheets: dict[str, Formatting] = defaultdict(lambda: Formatting(merged=[]))
        self.row = self.column = self.row_repeats = self.cell_repeats = self.widest = self.n_bytes = 0
        self.is_hidden = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            self.cell_repeats = int(attributes.get("table:number-columns-repeated", 1))
            self.column += self.cell_repeats
            if "office:value-type" in attributes:
                self.widest = max(self.widest, self.column)
                limits.check_sheet_shape(self.name, self.row, self.widest)
                self._note_formatting(attributes)
        elif tag == "table:table-row":
            self.row_repeats = int(attributes.get("table:number-rows-repeated", 1))
            self.row, self.column = self.row + self.row_repeats, 0
            self.is_hidden = attributes.get("table:visibility") in ("collapse", "filter")
        elif tag == "table:table":
            self.name, self.row, self.widest = attributes.get("table:name", ""), 0, 0

    def _note_formatting(self, attributes: dict[str, str]) -> None:
        sheet, row, column = self.sheets[self.name], self.row - self.row_repeats, self.column - self.cell_repeats
        if self.is_hidden:
            sheet.hidden_rows.append(range(row, self.row))
            self.is_hidden = False
        height, width = (int(attributes.get(f"table:number-{side}-spanned", 1)) for side in ("rows", "columns"))
        if height * width > 1 and sheet.merged is not None:
            sheet.merged.append(((row, column), (row + height - 1, column + width - 1)))

    def text(self, text: str) -> None:
        if not text.isspace():
            self.n_bytes += len(text) * self.row_repeats * self.cell_repeats
            limits.check_unpacked_size(self.n_bytes)
