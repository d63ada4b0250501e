"""Delimited text row by row. Slow, but it takes rows of any length and can say where a file goes wrong."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from bnexplore.core.errors import InputError
from bnexplore.reading.layout import HEAD_ROWS

SEPARATORS = "\t;|,"  # a tie goes to the first, since commas also stand in numbers and prose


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
