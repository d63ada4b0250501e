"""CSV and its relatives."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import mode

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from bnexplore.arrays import Ints
from bnexplore.data.reading import limits
from bnexplore.data.reading.formats import SAVE_AS
from bnexplore.data.reading.layout import HEAD_ROWS, Row, find_header, first_rows, table_below
from bnexplore.data.reading.raw import RawTable, Text, columns_of, counted
from bnexplore.data.reading.settings import ReadSettings
from bnexplore.errors import InputError

_USUAL_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_SEPARATORS = "\t;|,"  # a tie goes to the first, since commas also stand in numbers and prose
_BATCH_CELLS = 500_000
_FOOT_BYTES = 4_000


@dataclass(frozen=True)
class _Block:
    """Consecutive rows, with the number of fields that each had."""

    columns: list[pa.ChunkedArray]
    widths: Ints


def read_delimited(data: bytes, settings: ReadSettings) -> RawTable:
    content, notes = _as_utf8(data, settings.encoding)
    content = _without_empty_end(content)
    n_lines = content.count(b"\n")
    limits.check_shape(n_lines, 1, limits.SPARE_ROWS)
    separator = _find_separator(content)
    block = _split(content, separator, n_lines)
    head = first_rows(block.columns)
    if _has_row_names(content, head, block.widths):
        head[0] = ["", *head[0][:-1]]
        block.widths[0] += 1
    header_row = find_header(head, settings.header_row)
    table = table_below([Text(cells) for cells in block.columns], head, header_row)
    table.notes[:0] = notes + _check_widths(block, header_row, ends_in_newline=content.endswith(b"\n"))
    table.usual_decimal = "." if separator == "," else None
    return table


def _as_utf8(data: bytes, chosen: str | None) -> tuple[bytes, list[str]]:
    encoding = chosen or chardet.detect(data, include_encodings=_USUAL_ENCODINGS, max_bytes=len(data))["encoding"]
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
    content = text.removeprefix("\ufeff").removesuffix("\x1a").encode()
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content, notes


def _without_empty_end(content: bytes) -> bytes:
    """A spreadsheet can export a million empty rows below its table."""
    blanks = f"{_SEPARATORS} \n".encode()
    start = max(len(content) - _FOOT_BYTES, 0)
    foot = content[start:].rstrip(blanks)  # nearly always enough, and saves a copy of the file
    last_value = start + len(foot) if foot else len(content.rstrip(blanks))
    if not last_value:
        raise InputError("The file is empty. Save or export it again.")
    return content[: content.find(b"\n", last_value) + 1 or None]


def _lines(source: io.BytesIO, separator: str) -> Iterator[str]:
    for line in source:
        yield line.decode().strip(" \n") + "\n" if separator == " " else line.decode()


def _find_separator(content: bytes) -> str:
    """The separator that cuts most of the first rows into the same number of fields."""

    def agreement(separator: str) -> float:
        lines = islice(_lines(io.BytesIO(content), separator), HEAD_ROWS)
        try:
            widths = [len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True) if row]
        except csv.Error:
            return 0.01 * (separator.encode() in content[:10_000])  # the full pass names the row
        counts = Counter(width for width in widths if width > 1)
        # Rows of another width count too: some programs leave out the empty cells at a row's end.
        return (max(counts.values()) + 3 * counts.total()) / (4 * len(widths)) if counts else 0

    scores = {separator: agreement(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if scores[best] < 0.9 and agreement(" ") == 1:
        return " "
    if not scores[best]:
        raise InputError(
            "The file has only one column: no commas, semicolons, tabs or bars separate its values. "
            "A network needs one column for each variable."
        )
    return best


def _split(content: bytes, separator: str, n_lines: int) -> _Block:
    """The head and the foot go row by row. Arrow splits the rest many times faster, if that is one even row a line."""
    source = io.BytesIO(content)
    records = _records(source, separator)
    head = list(islice(records, HEAD_ROWS))
    width = max(map(len, head))
    limits.check_shape(n_lines, width, limits.SPARE_ROWS)
    blocks = [_block_of(head)]
    foot = content.rfind(b"\n", 0, max(len(content) - _FOOT_BYTES, 0)) + 1
    if even := _split_even_rows(content, source.tell(), foot, separator, mode(map(len, head))):
        blocks.append(even)
        source.seek(foot)
    while rows := list(islice(records, _BATCH_CELLS // width)):
        width = max(width, *map(len, rows))
        limits.check_shape(n_lines, width, limits.SPARE_ROWS)
        blocks.append(_block_of(rows))
    return _joined(blocks)


def _records(source: io.BytesIO, separator: str) -> Iterator[list[str]]:
    """A quotation mark that is never closed would swallow the rows below it, so such a record is refused."""
    lines: list[str] = []

    def remembered() -> Iterator[str]:
        for line in _lines(source, separator):
            lines.append(line)
            yield line
        lines.append("")  # only an open quotation asks for a line past the last

    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=True)
    try:
        for record in reader:
            if len(lines) > 1:
                next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
            lines.clear()
            yield record
    except csv.Error:
        line_number = source.getvalue().count(b"\n", 0, source.tell() - 1) - sum(map(bool, lines)) + 2
        raise InputError(
            f"Line {line_number:,} opens a quotation mark that is not closed, or holds a cell of more than "
            f"{csv.field_size_limit():,} characters. Mend that line, or export the file again if it was cut off."
        ) from None


def _split_even_rows(content: bytes, start: int, stop: int, separator: str, width: int) -> _Block | None:
    if stop <= start or width < 2 or separator == " ":
        return None
    has_quotes = content.find(b'"', start, stop) >= 0
    if has_quotes and (content.count(b'"', start, stop) % 2 or content.find(f'{separator} "'.encode(), start) >= 0):
        return None
    names = [str(place) for place in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(content).slice(start, stop - start),
            pyarrow.csv.ReadOptions(column_names=names, block_size=8 * limits.MEGABYTE),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if has_quotes and table.num_rows != content.count(b"\n", start, stop):
        return None
    return _Block(table.columns, np.full(table.num_rows, width))


def _block_of(rows: list[list[str]]) -> _Block:
    return _Block([pa.chunked_array([cells]) for cells in columns_of(rows)], np.array([len(row) for row in rows]))


def _joined(blocks: list[_Block]) -> _Block:
    def chunks(block: _Block, place: int) -> list[pa.Array]:
        return block.columns[place].chunks if place < len(block.columns) else [pa.repeat("", len(block.widths))]

    columns = [
        pa.chunked_array([chunk for block in blocks for chunk in chunks(block, place)])
        for place in range(max(len(block.columns) for block in blocks))
    ]
    return _Block(columns, np.concatenate([block.widths for block in blocks]))


def _has_row_names(content: bytes, head: list[Row], widths: Ints) -> bool:
    """R's write.table starts each row with a quoted row name, and gives that column no header."""
    one_more = bool((widths[1:] == widths[0] + 1).all()) and any(row[-1] for row in head[1:])
    return one_more and content.startswith(b'"') and content.startswith(b'"', content.find(b"\n") + 1)


def _check_widths(block: _Block, header_row: int, ends_in_newline: bool) -> list[str]:
    """A row with too many fields has its values under the wrong names. One with too few may have."""
    widths = block.widths[header_row:]
    expected = block.widths[max(header_row - 1, 0)]
    for cells in block.columns[expected:]:
        place = pc.index(pc.match_substring_regex(cells[header_row:], r"\S"), True).as_py()
        if place >= 0:
            raise InputError(
                f"Row {header_row + place + 1:,} has {widths[place]} values, but row {max(header_row, 1)} has "
                f"{expected} columns. A value there probably holds the separator: put it in quotation marks. "
                "Or choose another header row."
            )
    if header_row and not block.columns[expected - 1][header_row - 1].as_py() and widths.max() < expected:
        expected -= 1  # the header alone ends in a separator
    short = np.flatnonzero((widths > 1) & (widths < expected))
    last_is_cut = 0 < widths[-1] < expected and (widths[-1] > 1 or " " not in block.columns[0][-1].as_py())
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
