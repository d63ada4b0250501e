"""The second table's cells for each variable of the first, before they are put in its terms."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from bnexplore.core.errors import InputError, unknown_name
from bnexplore.data.cells import Cells, read_cells, without_codes
from bnexplore.data.codes import GAP
from bnexplore.data.column import CENSORED, COMPETING, EVENT, Column
from bnexplore.data.entries import headings_of
from bnexplore.data.sheet import EMPTY_SHEET, Sheet
from bnexplore.data.table import Table, table_from_frame
from bnexplore.models.external.units import standard, stem_and_unit


class Counterpart(NamedTuple):
    name: str  # in the second table
    cells: Cells
    unit: str = ""
    own_codes: tuple[str, ...] = ()  # missing codes that the first table doesn't use


def as_recorded(columns: Sequence[Column]) -> list[Column]:
    """With a time to event as two columns again: its status, and its time."""
    recorded = []
    for column in columns:
        if column.follow_up is None:
            recorded.append(column)
            continue
        endpoint, time, status, _ = column.follow_up
        roles = {CENSORED: endpoint.censored, EVENT: (endpoint.event,), COMPETING: endpoint.competing}
        levels = tuple(level for own in roles.values() for level in own)
        cells = np.full(len(status), GAP, np.uint8)
        for role, own in roles.items():
            if own:
                cells[status == role] = levels.index(own[0])
        recorded += [
            replace(column, cells=cells, levels=levels),
            Column(endpoint.time, endpoint.time_label, time, endpoint.unit),
        ]
    return recorded


def unit_of(name: str, label: str, stated: str) -> str:
    return standard(stated) or stem_and_unit(name)[1] or stem_and_unit(label)[1]


def of_part(part: Table) -> dict[str, Counterpart]:
    """Of rows that were split off the first table."""
    found = {}
    for it in as_recorded(part.columns):
        codes = it.cells if it.levels is None else np.where(it.missing, -1, it.cells.astype(np.int16))
        cells = Cells("number", codes) if it.levels is None else Cells("category", codes, pd.Index(it.levels))
        found[it.name] = Counterpart(it.name, cells, unit_of(it.name, it.label, it.unit))
    return found


def of_frame(frame: pd.DataFrame, first: Table, chosen: Mapping[str, str]) -> tuple[dict[str, Counterpart], Table]:
    """By the first table's names, with the second as it reads by itself. The missing codes of both apply."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Expected a pandas DataFrame as the second table, not {type(frame).__name__}.")
    if frame.empty:
        raise InputError("The second table has no rows or no columns. Give one row a patient.")
    headings = {it.name: (place, it) for place, it in enumerate(headings_of(frame, EMPTY_SHEET))}
    for name in chosen.values():
        if name not in headings:
            raise unknown_name("column of the second table", name, headings)
    columns = {column.name: column for column in as_recorded(first.columns)}
    labels = {entry.name: entry.label for entry in first.entries}
    names = pair_names(labels, {name: it.label for name, (_, it) in headings.items()}, chosen)
    names = {name: other for name, other in names.items() if name in columns or first.sheet.of(name).rows}
    codes = {entry.name: entry.missing_codes for entry in first.entries}
    edits = {other: {"missing_codes": codes[name] or None} for name, other in names.items()}
    table = table_from_frame(frame, Sheet(variables=edits))
    bare, found = pd.DataFrame(frame, copy=False), {}
    bare.attrs = {}  # Each column would get a deep copy.
    for name, other in names.items():
        place, heading = headings[other]
        own = tuple(
            code for code in table.entries[place].codes_found if not _is_real(code, name, columns.get(name), first)
        )
        cells = without_codes(read_cells(bare.iloc[:, place]), (*codes[name], *own))
        found[name] = Counterpart(other, cells, unit_of(other, heading.label, heading.unit), own)
    return found, table


def _is_real(code: str, name: str, column: Column | None, first: Table) -> bool:
    """Whether the first table takes it for a value."""
    edit = first.sheet.of(name)
    if code in (
        *edit.real_values,
        *((column and column.levels) or ()),
        *(text for _, members in edit.merge for text in members),
    ):
        return True
    number = pd.to_numeric(code, errors="coerce")
    return bool(column and column.levels is None and np.nanmin(column.cells) <= number <= np.nanmax(column.cells))


def pair_names(first: Mapping[str, str], second: Mapping[str, str], chosen: Mapping[str, str]) -> dict[str, str]:
    """From each table's labels by name: by the user's choice, the name, its spelling, and then without its unit."""
    pairs = dict(chosen)
    if len(set(pairs.values())) < len(pairs):
        raise InputError("Two variables are paired with the same column of the second table. Pair only one with it.")
    for step in range(4):
        alike: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, (labels, taken) in enumerate(((first, set(pairs)), (second, set(pairs.values())))):
            for name in labels.keys() - taken:
                text = name if step < 2 else stem_and_unit(name if step < 3 else labels[name])[0]
                alike[_spelling(text) if step else text][side].append(name)
        pairs |= {own[0]: other[0] for key, (own, other) in alike.items() if key and len(own) == len(other) == 1}
    return pairs


def _spelling(name: str) -> str:
    """Signs count, as in CD4 and CD4%."""
    return "".join(character for character in name.casefold() if character.isalnum() or character in "%+<>#")
