"""Which rows of a grid name its columns."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from bnexplore.core.errors import InputError
from bnexplore.core.wording import quoted
from bnexplore.reading.rows import HEAD_ROWS, Row, holds_numbers, is_number, is_word
from bnexplore.reading.settings import ReadSettings
from bnexplore.reading.texts import is_missing_word

_UNIT = re.compile(
    r"[(\[].*|\S{0,5}[/%°]\S{0,4}|[kmµμ]?[gl]|[cm]?m|mmhg|bpm|y(ea)?rs?|months|days|hours|min", re.IGNORECASE
)
_SURVEY_TOOL = re.compile(r"""\{["']ImportId["']""")  # Qualtrics
_MOST_TITLE_ROWS = 20
_MOST_FURTHER_ROWS = 4
_FEWEST_ANSWERS = 20


class Header(NamedTuple):
    row: int  # the last that holds names, counted from 1
    names: Row
    first_row: int
    earlier_names: Row | None = None  # as version 0.1.0 had them, if they differ


def find_header(head: list[Row], settings: ReadSettings) -> Header:
    row = settings.header_row
    if row is not None and row > len(head):
        raise InputError(f"The header can't be row {row:,}. Choose one of the first {len(head)} rows.")
    if row == 0:
        return Header(0, [""] * len(head[0]), 0)
    likeliest = row or likeliest_row(head)
    for lower in (likeliest,) if row else (likeliest + 1, likeliest, likeliest - 1):
        if not (settings.revised and 1 < lower < len(head)):
            continue
        is_known = lower == likeliest and not _looks_like_data(head[lower - 1], head[lower:])
        if names := _stacked_names(head[lower - 2 :], is_known):
            return Header(lower, names, lower - 1, head[likeliest - 1])
    names = head[likeliest - 1]
    if row is None and _looks_like_data(names, head[likeliest:]):
        raise InputError(
            f"Row {likeliest} looks like data, not column names: {quoted(filter(None, names), 4)}. "
            f"Set the header row to 0 if the file has no names, or to {likeliest} if these are the names."
        )
    return Header(likeliest, names, likeliest)


def n_further_rows(rows: list[Row], revised: bool) -> int:
    """How many of the rows below the names hold units, questions or a program's own codes."""
    if not revised:
        return int(bool(rows) and _looks_like_names(rows[0], rows[1:]) and _n_over_numbers(rows[0], rows[1:]) >= 2)
    for place, row in enumerate(rows[:2]):
        if any(map(_SURVEY_TOOL.match, row)):
            return place + 1
    n_rows = 0
    while n_rows < min(len(rows), _MOST_FURTHER_ROWS) and _is_heading(rows[n_rows], rows[n_rows + 1 :]):
        n_rows += 1
    return n_rows


def likeliest_row(head: list[Row]) -> int:
    filled = [sum(map(bool, row)) for row in head]
    if not any(filled):
        raise InputError(f"The file has no values in its first {HEAD_ROWS} rows. Move the table to the top.")
    header = next(place for place, count in enumerate(filled) if 2 * count > max(filled))
    # Lines such as "Exported:, today" and headings over groups of columns can be nearly as full as the header.
    for place in range(header + 1, min(header + _MOST_TITLE_ROWS, len(head))):
        if filled[place] > filled[header] or (filled[place] == filled[header] and not filled[place - 1]):
            if not _looks_like_names(head[place], head[place + 1 :]) or _has_units(head[header : place + 1]):
                break
            header = place
    return header + 1


def _stacked_names(rows: list[Row], lower_has_names: bool) -> Row | None:
    """The names, if the first row has headings over groups of columns and the second names the groups' members."""
    upper, lower, *below = rows
    spans = any(upper[place] and lower[place] and lower[place + 1] and not up for place, up in enumerate(upper[1:]))
    if not spans or sum(map(bool, upper)) < 2 or any(is_number(up) or up.endswith(":") for up in upper):
        return None
    is_merged = any(
        up == low != "" and not _n_recurring([up], [row[place : place + 1] for row in below])
        for place, (up, low) in enumerate(zip(upper, lower, strict=True))
    )
    names_numbers = not any(map(is_number, lower)) and _n_over_numbers(lower, below) >= 2
    if not (lower_has_names or is_merged or names_numbers or _is_heading(lower, below)):
        return None
    own = [low or up for up, low in zip(upper, lower, strict=True)]
    uses, is_whole = Counter(own), own == lower and not is_merged

    def needs_group(name: str) -> bool:
        return uses[name] > 1 or is_number(name) or (not is_whole and _UNIT.fullmatch(name) is not None)

    groups = accumulate(upper, _own_or_left)
    names = [
        f"{group} {name}".strip() if name not in ("", group) and needs_group(name) else name
        for group, name in zip(groups, own, strict=True)
    ]
    return None if is_whole and names == lower else names


def _own_or_left(left: str, own: str) -> str:
    return own or left


def _over_numbers(row: Row, below: list[Row]) -> Iterator[str]:
    """The row's cells that stand over columns of numbers or dates."""
    return (cell for cell, *column in zip(row, *below[:30], strict=True) if holds_numbers(column))


def _n_over_numbers(row: Row, below: list[Row]) -> int:
    return sum(map(is_word, _over_numbers(row, below)))


def _n_recurring(row: Row, below: list[Row]) -> int:
    return sum(cell in column for cell, *column in zip(row, *below, strict=True) if cell)


def _looks_like_names(row: Row, below: list[Row]) -> bool:
    return len(below) > 1 and not any(map(is_number, row)) and not _n_recurring(row, below)


def _is_heading(row: Row, below: list[Row]) -> bool:
    """Whether it has words over numbers, or over a few answers that all differ from them."""
    if not _looks_like_names(row, below):
        return False
    n_over_answers = 0
    for cell, *column in zip(row, *below, strict=True):
        answers = [answer.casefold() for answer in column if answer]
        if is_word(cell) and len(answers) >= max(_FEWEST_ANSWERS, 4 * len(set(answers))) and not holds_numbers(answers):
            n_over_answers += not any(answer.startswith(cell.casefold()) for answer in set(answers))
    return 3 * _n_over_numbers(row, below) + 2 * n_over_answers >= 4 + (sum(map(bool, row)) > 2)


def _has_units(rows: list[Row]) -> bool:
    """Whether the last row only adds units, such as (kg), to the first."""
    return 2 * sum(cell.startswith(("(", "[")) for cell in rows[-1]) > sum(map(bool, rows[-1]))


def _looks_like_data(row: Row, below: list[Row]) -> bool:
    over_numbers = (cell for cell in _over_numbers(row, below) if not is_missing_word(cell))
    if (first := next(over_numbers, None)) is not None:
        return is_number(first) and all(map(is_number, over_numbers))
    return 2 * _n_recurring(row, [other for other in below if other != row]) > len(row)
