"""Delimited text in blocks of lines, so that a long file is read at the speed of pandas, on all cores.

pandas is trusted with a block only if each line is one row of the usual width, and with a column only if the first rows
show plain numbers and the rest bear that out. Everything else is read row by row, or left as text for the rules.
"""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bnexplore.core.arrays import Ints
from bnexplore.core.errors import InputError
from bnexplore.core.tasks import run_tasks
from bnexplore.reading import limits
from bnexplore.reading.numbers import Plan, are_exact, cast_plain
from bnexplore.reading.raw import TEXT, PlainNumbers, Text, columns_of
from bnexplore.reading.rows import FOOT_ROWS, HEAD_ROWS

BLOCK_BYTES = 4 * limits.MEGABYTE
SEPARATORS = "\t;|,"  # a tie goes to the first, since commas also stand in numbers and prose


class Span(NamedTuple):
    start: int
    stop: int


@dataclass(frozen=True)
class Block:
    """Consecutive rows, with the number of fields that each had. A column is text, or numbers if pandas parsed it."""

    columns: dict[int, pa.Array | np.ndarray]
    widths: Ints
    span: Span | None = None  # if pandas read it

    @classmethod
    def of(cls, rows: list[list[str]]) -> "Block":
        return cls(dict(enumerate(columns_of(rows))), np.array([len(row) for row in rows]))

    def column(self, place: int) -> pa.Array | np.ndarray:
        return self.columns[place] if place in self.columns else pa.repeat(pa.scalar("", TEXT), len(self.widths))


@dataclass(frozen=True)
class File:
    content: bytes
    separator: str
    n_lines: int
    width: int  # of most rows
    plan: Plan
    is_long: bool  # enough to repay the time that pandas takes over each column


def count_byte(content: bytes, character: str) -> int:
    """NumPy counts several times faster than `bytes.count`, and in pieces it needs no copy of the file."""
    characters = np.frombuffer(content, np.uint8)
    pieces = (characters[start : start + BLOCK_BYTES] for start in range(0, len(content), BLOCK_BYTES))
    return sum(int(np.count_nonzero(piece == ord(character))) for piece in pieces)


def read_columns(file: File, head: Block, start: int, header_row: int) -> tuple[list[Text], Ints]:
    """Every column, from the head that ends at byte `start` to the end of the file; and the width of each row."""
    blocks = [head, *_blocks_from(file, start)]
    places = list(file.plan.markers)
    found = run_tasks(_plain_numbers, (file.plan, blocks, header_row), places, "columns") if places else []
    numbers = dict(zip(places, found, strict=True))
    if failed := [place for place in places if numbers[place] is None]:
        blocks = run_tasks(_with_text, (file, failed), blocks, "blocks of rows")

    nulls = pa.nulls(max(len(block.widths) for block in blocks), TEXT)

    def text(place: int) -> Text:
        chunks = (block.column(place) for block in blocks)
        cells = [nulls[: len(chunk)] if isinstance(chunk, np.ndarray) else chunk for chunk in chunks]
        return Text(pa.chunked_array(cells), plain=numbers.get(place))

    n_columns = max(len(block.columns) for block in blocks)
    return [text(place) for place in range(n_columns)], np.concatenate([block.widths for block in blocks])


def _blocks_from(file: File, start: int) -> list[Block]:
    content = file.content
    foot = len(content)  # read as text, since it may hold totals and footnotes
    for _ in range(FOOT_ROWS + 1):
        foot = max(content.rfind(b"\n", start, foot - 1) + 1, start)
    cuts = {
        min(content.find(b"\n", place) + 1 or foot, foot) for place in range(start + BLOCK_BYTES, foot, BLOCK_BYTES)
    }
    spans = [Span(*ends) for ends in pairwise(sorted({start, *cuts, foot}))]
    even = run_tasks(_even_block, file, spans, "blocks of rows") if spans and file.is_long else [None] * len(spans)
    source, blocks = io.BytesIO(content), []
    source.seek(start)
    for span, block in zip([*spans, Span(foot, len(content))], [*even, None], strict=True):
        if block and source.tell() == span.start:  # a cell with line breaks may have run on into this span
            blocks.append(block)
            source.seek(span.stop)
        elif rows := list(records(source, file.separator, span.stop)):
            limits.check_shape(file.n_lines, max(map(len, rows)), limits.SPARE_ROWS)
            blocks.append(Block.of(rows))
    return blocks


def _even_block(file: File, span: Span) -> Block | None:
    piece = file.content[span.start : span.stop]
    texts = [place for place in range(file.width) if place not in file.plan.markers]
    try:
        frame = _parsed(file, piece, texts)
    except ValueError:
        return None
    if frame.shape != (count_byte(piece, "\n"), file.width) or b"\0" in piece:
        return None
    columns = dict(enumerate(_values(column) for _, column in frame.items()))
    # pandas refuses a long row but fills up a short one, which shows in the number of separators.
    spare = count_byte(piece, file.separator) - len(frame) * (file.width - 1)
    if b'"' in piece:
        quoted = (cells for cells in columns.values() if isinstance(cells, pa.Array))
        spare -= sum(pc.sum(pc.count_substring(cells, file.separator)).as_py() or 0 for cells in quoted)
    return None if spare else Block(columns, np.full(len(frame), file.width), span)


def _parsed(file: File, piece: bytes, texts: list[int], only_texts: bool = False) -> pd.DataFrame:
    missing: Any = {} if only_texts else {place: [marker] for place, marker in file.plan.markers.items()}
    has_spaced_quotes = b'"' in piece and f'{file.separator} "'.encode() in piece
    return pd.read_csv(
        io.BytesIO(piece),
        sep=file.separator,
        header=None,
        usecols=texts if only_texts else None,
        dtype=dict.fromkeys(texts, pd.ArrowDtype(TEXT)),
        decimal=file.plan.decimal or "\x01",  # with no mark proven, only whole numbers are plain
        na_values=missing,
        keep_default_na=False,
        skip_blank_lines=False,
        skipinitialspace=has_spaced_quotes or file.separator == " ",  # it costs half as much again
        low_memory=False,
    )


def _values(column: pd.Series) -> pa.Array | np.ndarray:
    return pa.array(column.array, TEXT) if isinstance(column.dtype, pd.ArrowDtype) else column.to_numpy()


def _plain_numbers(shared: tuple[Plan, list[Block], int], place: int) -> PlainNumbers | None:
    plan, blocks, header_row = shared
    marker, parts, n_marked = plan.markers[place], [np.zeros(header_row, np.int64)], 0
    for block in blocks:
        chunk = block.column(place)
        if block.span is None:
            cells = chunk[header_row:] if block is blocks[0] else chunk
            values = cast_plain(cells, marker, plan.decimal)
            n_marked += pc.sum(pc.equal(cells, marker)).as_py() or 0
        else:
            values = chunk if are_exact(chunk) else None
            n_marked += int(np.isnan(values).sum()) if marker and values is not None else 0
        if values is None:
            return None
        parts.append(values)
    marks = {plan.decimal} if plan.decimal and place in plan.proving else set()
    return PlainNumbers(np.concatenate(parts), marks, {marker: n_marked} if marker else {})


def _with_text(shared: tuple[File, list[int]], block: Block) -> Block:
    """The block with some columns read again, as text."""
    file, places = shared
    if block.span is None:
        return block
    frame = _parsed(file, file.content[block.span.start : block.span.stop], places, only_texts=True)
    return replace(block, columns=block.columns | {place: _values(frame[place]) for place in places})


def find_separator(content: bytes) -> str:
    """The separator that cuts most of the first rows into the same number of fields."""

    def widths(separator: str) -> list[int]:
        lines = islice(_lines(io.BytesIO(content), separator), HEAD_ROWS)
        try:
            return [len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True) if row]
        except csv.Error:  # a very long cell, whose line the full pass will name
            return [content.count(separator.encode(), 0, content.find(b"\n")) + 1]

    def agreement(separator: str) -> float:
        found = widths(separator)
        counts = Counter(width for width in found if width > 1)
        # Rows of another width count too: some programs leave out the empty cells at a row's end.
        return (max(counts.values()) + 3 * counts.total()) / (4 * len(found)) if counts else 0

    scores = {separator: agreement(separator) for separator in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if scores[best] < 0.9 and min(spaced := widths(" "), default=0) > 1 and len(set(spaced[1:])) == 1:
        return " "
    if not scores[best]:
        raise InputError(
            "The file has only one column: no commas, semicolons, tabs or bars separate its values. "
            "A network needs one column for each variable."
        )
    return best


def records(source: io.BytesIO, separator: str, stop: int) -> Iterator[list[str]]:
    """The records that begin before byte `stop`. An unclosed quotation mark would swallow rows, so it is refused."""
    lines: list[str] = []

    def remembered() -> Iterator[str]:
        for line in _lines(source, separator):
            lines.append(line)
            yield line
        lines.append("")  # only an open quotation asks for a line past the last

    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=True)
    while (start := source.tell()) < stop:
        try:
            record = next(reader)
            if len(lines) > 1:
                next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            line_number = source.getvalue().count(b"\n", 0, start) + 1
            raise InputError(
                f"Line {line_number:,} opens a quotation mark that is not closed, or holds a cell of more than "
                f"{csv.field_size_limit():,} characters. Mend that line, or export the file again if it was cut off."
            ) from None
        lines.clear()
        yield record


def _lines(source: io.BytesIO, separator: str) -> Iterator[str]:
    for line in source:
        yield line.decode().strip(" \r\n") + "\n" if separator == " " else line.decode()
