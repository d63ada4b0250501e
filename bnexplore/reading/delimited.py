"""CSV and its relatives."""

import io
import re
from itertools import islice
from statistics import mode

import chardet
import numpy as np
import pyarrow.compute as pc

from bnexplore.core.arrays import Ints
from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted
from bnexplore.reading import limits
from bnexplore.reading.blocks import SEPARATORS, Block, File, count_byte, find_separator, read_columns, records
from bnexplore.reading.formats import SAVE_AS
from bnexplore.reading.header import find_header
from bnexplore.reading.layout import as_grid, table_below
from bnexplore.reading.numbers import Plan, plan_from
from bnexplore.reading.raw import RawTable, Text
from bnexplore.reading.rows import HEAD_ROWS
from bnexplore.reading.settings import ReadSettings

_USUAL_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_EXAMINED_BYTES = 16 * limits.MEGABYTE
_FOOT_BYTES = 4_000
LONG_FILE_LINES = 2_000


def read_delimited(data: bytes, settings: ReadSettings) -> RawTable:
    content, notes = as_utf8(data, settings.encoding)
    content = _without_empty_end(content)
    n_lines = count_byte(content, "\n")
    separator = find_separator(content)
    source = io.BytesIO(content)
    rows = list(islice(records(source, separator, len(content)), HEAD_ROWS))
    if not any(rows):
        raise InputError(f"The file has no values in its first {HEAD_ROWS} rows. Move the table to the top.")
    limits.check_shape(n_lines, max(map(len, rows)), limits.SPARE_ROWS)
    if _has_row_names(content, rows):
        rows[0].insert(0, "")
    head = Block.of(rows)
    grid = as_grid(rows, len(head.columns))
    header_row = (header := find_header(grid, settings)).row
    width = mode(map(len, filter(None, rows)))
    is_long = n_lines > LONG_FILE_LINES
    first_cells = [head.column(place)[header_row:] for place in range(width)] if is_long else []
    plan = plan_from(header.names, first_cells, settings.decimal) if is_long else Plan()
    file = File(content, separator, n_lines, width, plan, is_long)
    columns, widths = read_columns(file, head, source.tell(), header_row)
    table = table_below(columns, as_grid(rows, len(columns)), header, settings)
    table.notes[:0] = notes + _check_widths(columns, widths, header_row, ends_in_newline=content.endswith(b"\n"))
    table.usual_decimal = "." if separator == "," else None
    return table


def as_utf8(data: bytes, chosen: str | None) -> tuple[bytes, list[str]]:
    encoding = chosen or chardet.detect(data, include_encodings=_USUAL_ENCODINGS, max_bytes=_EXAMINED_BYTES)["encoding"]
    if encoding is None:
        raise InputError(f"The file is not a table in a known format, or is damaged. {SAVE_AS}")
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(f"There is no encoding named “{encoding}”. Try utf-8, utf-16 or cp1252.") from None
    except UnicodeError:
        raise InputError(
            f"The file is not valid {encoding} text. Choose its encoding, or save it as “CSV UTF-8”."
        ) from None
    notes = []
    if not (chosen or text.isascii() or encoding.lower().startswith("utf")):
        notes.append("The text was read as Western European. If letters look wrong, choose another encoding.")
    content = data if text.isascii() and len(text) == len(data) else text.removeprefix("\ufeff").encode()
    content = content.removesuffix(b"\x1a")  # the end-of-file mark of DOS
    if b"\r" in content and re.search(rb"\r[^\n]", content):  # lines from an old Mac
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content, notes


def _without_empty_end(content: bytes) -> bytes:
    """A spreadsheet can export a million empty rows below its table."""
    blanks = f"{SEPARATORS} \r\n".encode()
    start = max(len(content) - _FOOT_BYTES, 0)
    foot = content[start:].rstrip(blanks)  # nearly always enough, and saves a copy of the file
    last_value = start + len(foot) if foot else len(content.rstrip(blanks))
    if not last_value:
        raise InputError("The file is empty. Save or export it again.")
    return content[: content.find(b"\n", last_value) + 1 or None]


def _has_row_names(content: bytes, rows: list[list[str]]) -> bool:
    """R's write.table starts each row with a quoted row name, and gives that column no header."""
    one_more = all(len(row) == len(rows[0]) + 1 for row in rows[1:]) and any(row[-1] for row in rows[1:])
    return one_more and content.startswith(b'"') and content.startswith(b'"', content.find(b"\n") + 1)


def _check_widths(columns: list[Text], all_widths: Ints, header_row: int, ends_in_newline: bool) -> list[str]:
    """A row with too many fields has its values under the wrong names. One with too few may have."""
    widths = all_widths[header_row:]
    expected = all_widths[max(header_row - 1, 0)]
    for column in columns[expected:]:
        place = pc.index(pc.match_substring_regex(column.cells[header_row:], r"\S"), True).as_py()
        if place >= 0:
            raise InputError(
                f"Row {header_row + place + 1:,} has {widths[place]} values, but row {max(header_row, 1)} has "
                f"{expected} columns. A value there probably holds the separator: put it in quotation marks. "
                "Or choose another header row."
            )
    if header_row and not columns[expected - 1].cells[header_row - 1].as_py() and widths.max() < expected:
        expected -= 1  # the header alone ends in a separator
    short = np.flatnonzero((widths > 1) & (widths < expected))
    last_is_cut = 0 < widths[-1] < expected and (widths[-1] > 1 or " " not in columns[0].cells[-1].as_py())
    if last_is_cut and not ends_in_newline and not (short < len(widths) - 1).any():
        raise InputError(
            f"The file seems cut off: its last row has {widths[-1]} of {expected} values. "
            "Copy or export it again, or delete that row."
        )
    if not len(short):
        return []
    return [
        f"{counted(len(short), 'row')} ended early, first row {header_row + short[0] + 1:,}. "
        "The last columns there were read as missing."
    ]
