"""One table as two: the patients to learn from, and those who are held out by a column such as site or year."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Bools
from bnexplore.core.errors import InputError, unknown_name
from bnexplore.core.wording import counted, quoted
from bnexplore.data.cautions import check_one_row_a_patient
from bnexplore.data.cells import read_cells, without_codes
from bnexplore.data.codes import MAX_LEVELS
from bnexplore.data.column import Column, Reason
from bnexplore.data.dataset import Dataset
from bnexplore.data.row_order import order_by_value
from bnexplore.data.sheet import as_text
from bnexplore.data.survival import seen_by_horizon
from bnexplore.data.table import Table
from bnexplore.models.external.levels import is_numeral
from bnexplore.models.external.settings import PURPOSE, SplitSettings
from bnexplore.models.terms import varies
from bnexplore.preparation.stages import prepare_table

_SPLITS, _SAME = Reason("Splits the table"), Reason("Constant", "in the first part")
_EMPTY = Reason("Mostly empty", "in the first part")


class Divider(NamedTuple):
    """A column to split by. A date counts as its year."""

    label: str
    places: np.ndarray  # of each of the table's rows among the `values`, or −1
    values: pd.Index  # numbers, or texts

    @property
    def choices(self) -> dict[str, int]:
        """The number of patients with each value, if the values are few enough to choose from."""
        sizes = np.bincount(self.places + 1, minlength=len(self.values) + 1)[1:].tolist()
        few = zip(self.values.tolist(), sizes, strict=True) if len(sizes) <= MAX_LEVELS else ()
        return {as_text(value): size for value, size in few if size}

    @property
    def is_numeric(self) -> bool:
        return self.values.dtype.kind == "f" or all(map(is_numeral, self.values))


class Parts(NamedTuple):
    first: Dataset
    rest: Table
    remarks: tuple[str, ...]


def divider_of(table: Table, frame: pd.DataFrame, name: str) -> Divider:
    """A column that is left out of the analysis, such as a date, is read from the `frame` if there is one."""
    entry = next((it for it in table.entries if it.name == name), None)
    if entry is None or entry.used or frame.empty:
        column = table.column(name)
        if column.levels is not None:
            places = np.where(column.missing, -1, column.cells.astype(np.int64))
            return Divider(column.label, places, pd.Index(column.levels))
        return Divider(column.label, *pd.factorize(pd.Series(column.cells), sort=True))
    cells = without_codes(read_cells(frame.iloc[:, table.names.index(name)]), entry.missing_codes)
    values = cells.values[table.file_rows]
    if cells.levels is not None:
        return Divider(entry.label, values.astype(np.int64), cells.levels)
    return Divider(entry.label, *pd.factorize(pd.Series(values // 1 if cells.origin == "date" else values), sort=True))


def split_table(data: Dataset, frame: pd.DataFrame, settings: SplitSettings) -> Parts:
    """The first part is prepared afresh, so that the held-out patients inform no bin, imputation or horizon."""
    table, preparation = data.origin(PURPOSE)
    if settings.split is None:
        raise InputError("There is no second table. Give one, or name a column to split this one by.")
    if settings.split in (preparation.outcome, preparation.time, preparation.exposure):
        raise InputError(
            "The outcome, its follow-up time and the exposure can't split the table. Choose another column."
        )
    check_one_row_a_patient(table)
    divider = divider_of(table, frame, settings.split)
    held, which = _held_out(divider, settings)
    learned = ~held & (divider.places >= 0)
    if not (held.any() and learned.any()):
        whom = "Every" if held.any() else "No"
        raise InputError(
            f"{whom} patient's “{divider.label}” is {which}, so one part would be empty. Choose otherwise."
        )
    part = table.take(np.flatnonzero(learned))
    reasons = {it.name: reason for it in part.columns if (reason := _unusable(it, preparation.outcome))}
    reasons[settings.split] = _SPLITS
    columns = [it for it in part.columns if it.name not in reasons]
    order, missing = order_by_value(columns, part.n_rows), {it.name: int(it.missing.sum()) for it in columns}
    columns = [it.take(order) for it in columns]
    for place, it in enumerate(columns):
        if it.follow_up:
            columns[place] = seen_by_horizon(it, it.follow_up, preparation.horizon, preparation.fill_seed)
    entries = tuple(
        replace(it, reason=reasons.get(it.name, it.reason), n_missing=missing.get(it.name, 0), n_patients=None)
        for it in table.entries
    )
    first = replace(table, columns=tuple(columns), entries=entries, file_rows=part.file_rows[order], aside=())
    remarks = [
        f"The second table is the {counted(int(held.sum()), 'patient')} whose “{divider.label}” is {which}. The "
        f"verdicts and the model come from the other {part.n_rows:,} alone, so they may differ from those of the whole."
    ]
    if unplaced := int((divider.places < 0).sum()):
        remarks.append(f"In neither part, for want of “{divider.label}”: {counted(unplaced, 'patient')}.")
    for reason in (_SAME, _EMPTY):
        if labels := [it.label for it in part.columns if reasons.get(it.name) == reason]:
            remarks.append(f"Left out, {reason.heading.lower()} in the first part: {quoted(labels, 6)}.")
    try:
        return Parts(prepare_table(first, preparation), table.take(np.flatnonzero(held)), tuple(remarks))
    except InputError as error:
        raise InputError(f"The first part can't be analysed by itself. {error}") from None


def _held_out(divider: Divider, settings: SplitSettings) -> tuple[Bools, str]:
    """With the words for them."""
    if bool(settings.held_out) == (settings.held_out_from is not None):
        raise InputError(
            f"Say which patients make the second part: either some values of “{divider.label}”, or the number from "
            "which it starts."
        )
    if (start := settings.held_out_from) is not None:
        if not divider.is_numeric:
            raise InputError(f"“{divider.label}” holds text, so name the values that make the second part.")
        chosen, which = np.asarray(divider.values.astype(np.float64) >= start), f"{as_text(start)} or more"
    else:
        texts = [*map(as_text, divider.values.tolist())]
        if unknown := [text for text in settings.held_out if text not in texts]:
            raise unknown_name(f"value of “{divider.label}”", unknown[0], texts)
        chosen, which = np.isin(texts, settings.held_out), quoted(settings.held_out, 6, "or")
    return np.append(chosen, False)[divider.places], which


def _unusable(column: Column, outcome: str | None) -> Reason | None:
    if column.missing.all():
        if column.name == outcome:
            raise InputError(f"No patient of the first part has “{column.label}” recorded. Split the table otherwise.")
        return _EMPTY
    if column.name == outcome or column.exposure:
        return None
    return _SAME if not varies(column) else _EMPTY if column.missing.mean() > 0.5 and not column.asked_for else None
