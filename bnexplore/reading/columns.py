"""From raw columns to the finished frame: names, types, missing values and the notes on all of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, count
from unicodedata import normalize

import numpy as np
import pandas as pd

from bnexplore.core.errors import InputError
from bnexplore.core.tasks import run_tasks
from bnexplore.core.wording import counted, quoted
from bnexplore.reading import limits
from bnexplore.reading.dates import Dates, dates_from_numbers, parse_dates
from bnexplore.reading.durations import parse_durations
from bnexplore.reading.numbers import NumberColumn, parse_numbers, usual_numbers
from bnexplore.reading.padded import LEADING_ZERO, are_codes
from bnexplore.reading.pairs import Pair, parse_pairs
from bnexplore.reading.raw import RawColumn, RawTable
from bnexplore.reading.settings import ReadSettings
from bnexplore.reading.texts import Distinct, matches, missing_texts, unified_text

_LISTS = "kept as text, since its commas seem to list several answers. If not, choose the comma as the decimal mark."

Values = pd.Series | np.ndarray  # A Series takes longer to make than a short column does to read.


@dataclass(frozen=True)
class _Typed:
    values: Values
    missing: dict[str, int]
    notes: list[str]
    unit: str = ""


_Parsed = NumberColumn | Dates | _Typed


def typed_frame(table: RawTable, settings: ReadSettings) -> pd.DataFrame:
    """Every column is parsed before any is settled, since one column can show how to read another."""
    raws, parsed = _with_pairs_split(table.columns, run_tasks(_parse, settings.revised, table.columns, "columns"))
    marks = {
        mark for column in parsed if isinstance(column, NumberColumn) and not column.as_lists for mark in column.marks
    }
    expects_points = (settings.decimal or max(marks, default=table.usual_decimal, key=",".count)) == "."
    orders = {order for column in parsed if isinstance(column, Dates) for order in column.orders}

    def settle(name: str, column: _Parsed) -> _Typed:
        if isinstance(column, NumberColumn):
            if column.as_lists and expects_points:
                return _as_text(column.as_lists, [_LISTS])
            values = column.settled(name, settings.decimal, marks, table.usual_decimal)
            if not column.unit and (found := dates_from_numbers(name, values)):
                return _Typed(found[0], column.missing, [*column.notes, found[1]])
            return _Typed(values, column.missing, column.notes, column.unit)
        if isinstance(column, Dates):
            if (dates := column.settled(settings.date_order, orders)) is None:
                return _as_text(column.column, column.notes)
            return _Typed(dates, column.column.missing_counts(~column.column.is_value), column.notes)
        return column

    typed = [settle(raw.name or "a column", column) for raw, column in zip(raws, parsed, strict=True)]
    kept = [pair for pair in zip(raws, typed, strict=True) if pair[0].name or pd.notna(pair[1].values).any()]
    names, name_notes = unique_names([raw.name for raw, _ in kept])
    frame, row_notes = _without_empty_rows({name: pair[1].values for name, pair in zip(names, kept, strict=True)})
    notes = [*table.notes, *row_notes, *name_notes, *_missing_notes([column for _, column in kept])]
    columns_by_note = defaultdict(list)
    for name, (raw, column) in zip(names, kept, strict=True):
        for note in (*raw.notes, *column.notes):
            columns_by_note[note].append(name)
    notes += [f"{quoted(columns, 6)}: {note}" for note, columns in columns_by_note.items()]
    labels = {name: raw.label for name, (raw, _) in zip(names, kept, strict=True) if raw.label}
    frame.attrs = {"labels": labels, "notes": notes, "footnotes": table.footnotes}
    if units := {name: column.unit for name, (_, column) in zip(names, kept, strict=True) if column.unit}:
        frame.attrs["units"] = units
    if renamed := _earlier_names([raw for raw, _ in kept], names):
        frame.attrs["earlier_names"] = renamed
    return frame


def _earlier_names(raws: list[RawColumn], names: list[str]) -> dict[str, list[str]]:
    """For studies that version 0.1.0 saved: each name that it gave otherwise, and the columns that it stood for."""
    if all(raw.earlier_name in (None, raw.name) for raw in raws):
        return {}
    typed = [raw.name if raw.earlier_name is None else raw.earlier_name for raw in raws if not raw.part]
    earlier = unique_names(typed)[0]
    became = defaultdict(list)
    for place, name in zip(accumulate(not raw.part for raw in raws), names, strict=True):
        became[earlier[place - 1]].append(name)
    return {old: new for old, new in became.items() if new != [old]}


def _with_pairs_split(raws: list[RawColumn], parsed: list[_Parsed | Pair]) -> tuple[list[RawColumn], list[_Parsed]]:
    split: list[tuple[RawColumn, _Parsed]] = []
    for raw, column in zip(raws, parsed, strict=True):
        if not isinstance(column, Pair):
            split.append((raw, column))
            continue
        earlier = raw.name if raw.earlier_name is None else raw.earlier_name
        for place, (suffix, part) in enumerate(column.parts.items()):
            label = raw.label and f"{raw.label} ({suffix})"
            split.append((RawColumn(f"{raw.name} ({suffix})", raw.content, label, raw.notes, earlier, place), part))
    return [raw for raw, _ in split], [column for _, column in split]


def unique_names(typed: list[str]) -> tuple[list[str], list[str]]:
    """Names stay as typed, on one line. A repeat gets a number, and a blank its place, that no other name has."""
    typed = [" ".join(normalize("NFC", name).replace("\ufeff", "").split()) for name in typed]
    taken = set(typed)
    numbers: dict[str, Iterator[int]] = {}
    names = []
    for place, name in enumerate(typed, 1):
        stem = unique = name or f"Column {place}"
        is_first_use = bool(name) and name not in names
        numbers.setdefault(stem, count(2))
        while unique in taken and not is_first_use:
            unique = f"{stem} ({next(numbers[stem])})"
        taken.add(unique)
        names.append(unique)
    repeats = [new for old, new in zip(typed, names, strict=True) if old and old != new]
    blanks = [new for old, new in zip(typed, names, strict=True) if not old]
    notes = [f"Repeated column names were numbered: {quoted(repeats, 4)}."] if repeats else []
    return names, notes + ([f"Columns without a name were called {quoted(blanks, 4)}."] if blanks else [])


def _parse(revised: bool, raw: RawColumn) -> _Parsed | Pair:
    content = raw.content
    if isinstance(content, pd.Series):
        return _Typed(content, {}, [])
    if plain := content.plain:
        return NumberColumn(plain.values, plain.marks, plain.missing)
    if usual := usual_numbers(content):
        return usual
    column = Distinct.of(content)
    if column.is_missing.all():
        return NumberColumn(np.full(len(column.codes), np.nan), set(), column.missing_counts(column.is_missing))
    if not column.has_digits:
        return _as_text(column, [])
    numbers = parse_numbers(column)
    if isinstance(numbers, NumberColumn):
        return _as_codes(column) if revised and are_codes(raw.name, column) else numbers
    if dates := parse_dates(column):
        return dates
    other = revised and (parse_pairs(raw.name, column) or parse_durations(raw.name, column, content.is_elapsed))
    if isinstance(other, NumberColumn | Pair):
        return other
    return _as_text(column, [why] if (why := other or numbers) else [])


def _as_codes(column: Distinct) -> _Typed:
    example = quoted(column.spellings(matches(column.texts, LEADING_ZERO))[:1])
    note = f"kept as text, since {example} seems to be a code whose leading zeros count."
    values, spelling_notes = unified_text(column, ~column.is_value)
    return _Typed(values, column.missing_counts(~column.is_value), [note, *spelling_notes])


def _as_text(column: Distinct, notes: list[str]) -> _Typed:
    is_missing = missing_texts(column)
    values, spelling_notes = unified_text(column, is_missing)
    return _Typed(values, column.missing_counts(is_missing), notes + spelling_notes)


def _without_empty_rows(columns: dict[str, Values]) -> tuple[pd.DataFrame, list[str]]:
    is_empty = np.ones(max(map(len, columns.values()), default=0), bool)
    for values in columns.values():
        if is_empty.any():
            is_empty &= np.asarray(pd.isna(values))
    if is_empty.all():
        raise InputError("The file has column names but no values below them. Export it again with its data.")
    notes = []
    if is_empty.any():
        columns = {name: pd.Series(values)[~is_empty].reset_index(drop=True) for name, values in columns.items()}
        notes.append(f"Skipped {counted(int(is_empty.sum()), 'empty row')}.")
    limits.check_shape(int((~is_empty).sum()), len(columns))
    return pd.DataFrame({name: _whole_if_possible(values) for name, values in columns.items()}, copy=False), notes


def _whole_if_possible(column: Values) -> Values:
    if column.dtype != np.float64:
        return column
    for values in np.asarray(column)[:100], np.asarray(column):
        with np.errstate(invalid="ignore"):
            whole = values.astype(np.int64)
        if not np.array_equal(whole, values):
            return column
    return whole


def _missing_notes(columns: list[_Typed]) -> list[str]:
    counts = Counter[str]()
    for column in columns:
        counts.update(column.missing)
    del counts[""]
    markers = ", ".join(f"“{marker}” ({counted(counts[marker], 'cell')})" for marker in sorted(counts))
    return [f"Read as missing: {markers}."] if counts else []
