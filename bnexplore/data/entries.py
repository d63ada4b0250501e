"""The columns of a DataFrame, each read under its line of the variable sheet."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Bools, Ints
from bnexplore.core.errors import InputError, unknown_name
from bnexplore.data.cells import Cells, as_declared, merge_levels, read_cells, with_levels, without_codes
from bnexplore.data.codes import MAX_LEVELS
from bnexplore.data.column import Column, Entry, Reason, each_column
from bnexplore.data.doubts import Credence, Doubt, codes_doubt, identifier_doubt, missing_doubt
from bnexplore.data.footnotes import declared_codes
from bnexplore.data.missing_codes import USUAL_CODES, FileCodes, Suspect, shared_codes, suspect_numbers, suspect_words
from bnexplore.data.nominal import weigh_as_codes
from bnexplore.data.screening import (
    BY_CHOICE,
    IDENTIFIER,
    lacks_values,
    names_patients,
    reason_to_leave_out,
    unusable,
    weigh_as_identifier,
)
from bnexplore.data.sheet import NO_EDIT, Edit, Sheet
from bnexplore.data.subset import in_rows, meets
from bnexplore.reading.columns import unique_names

_LEVELS_SHOWN = 6


class Heading(NamedTuple):
    name: str
    label: str
    unit: str
    edit: Edit
    rows: Ints | None = None  # those that meet the sheet's conditions, if it has any


def headings_of(frame: pd.DataFrame, sheet: Sheet) -> list[Heading]:
    """Names and display names are each made distinct, since a reader tells variables apart by them."""
    names = _distinct(frame.columns)
    edits = dict(sheet.variables)
    if unknown := edits.keys() - set(names):
        raise unknown_name("column", min(unknown), names)
    given, units = (_mapping(frame.attrs.get(key)) for key in ("labels", "units"))
    chosen = {name: edit.label.strip() for name, edit in edits.items() if edit.label and edit.label.strip()}
    labels = [chosen.get(name) or given.get(name) or name for name in names]
    uses = Counter(labels)
    for label in chosen.values():
        if uses[label] > 1:
            raise InputError(f"Two variables would be shown as “{label}”. Give each its own display name.")
    return [
        Heading(name, label if uses[label] == 1 or label == name else f"{label} ({name})", units.get(name, ""), edit)
        for name, label, edit in zip(names, labels, (edits.get(name, NO_EDIT) for name in names), strict=True)
    ]


def _mapping(texts: object) -> dict[str, str]:
    return {str(name): str(text) for name, text in texts.items() if text} if isinstance(texts, dict) else {}


def _distinct(headers: Iterable[object]) -> list[str]:
    """Only repeats and blanks are renamed: the rest must stay just as the user's code spells them."""
    typed = list(map(str, headers))
    names: dict[str, None] = {}
    for header, numbered in zip(typed, unique_names(typed)[0], strict=True):
        names[header if header.strip() and header not in names else numbered] = None
    return list(names)


class Read(NamedTuple):
    entry: Entry
    column: Column | None  # if it is used
    suspects: list[Suspect]
    met: list[Bools]  # for each of its conditions, the rows that meet it


def read_columns(frame: pd.DataFrame, sheet: Sheet, rows: Ints | None = None) -> list[Read]:
    """A column is read a second time if the others show that one of its values is a missing code."""
    bare = pd.DataFrame(frame, copy=False)  # Each column of the frame itself would get a deep copy of `attrs`.
    bare.attrs = {}
    headings = (heading._replace(rows=rows) for heading in headings_of(frame, sheet))
    headed = [(series, heading) for (_, series), heading in zip(bare.items(), headings, strict=True)]
    footnotes = frame.attrs.get("footnotes")
    alone = FileCodes(declared_codes(footnotes if isinstance(footnotes, list | tuple) else ()))
    found = each_column(_read_labelled, alone, headed, len(frame))
    together = alone._replace(shared=shared_codes(it.suspects for it in found))
    for place, (_, _, suspects, _) in enumerate(found):
        if any(it.credences.alone < Credence.SURE and together.weigh(it) != alone.weigh(it) for it in suspects):
            found[place] = _read_labelled(together, headed[place])
    return found


def _read_labelled(file: FileCodes, headed: tuple[pd.Series, Heading]) -> Read:
    series, heading = headed
    try:
        return _read_column(series, heading, file._replace(declared=file.declared | declared_codes([heading.label])))
    except InputError as error:
        raise InputError(f"“{heading.label}”: {error}") from None


def _without_missing_codes(
    cells: Cells, heading: Heading, file: FileCodes
) -> tuple[Cells, tuple[str, ...], list[Doubt], list[Suspect]]:
    """Usual codes are sought whatever the sheet lists, so that settling one column changes no other."""
    edit, codes, doubts = heading.edit, list[str](), list[Doubt]()
    words = suspect_words(cells)
    typed = [code for code in edit.missing_codes or () if code not in USUAL_CODES]
    numbers = as_declared(without_codes(cells, (*typed, *(code for it in words for code in it.codes))), NO_EDIT)
    suspects = [*words, *suspect_numbers(numbers, heading, file.declared)]
    for suspect in suspects:
        credence, evidence = file.weigh(suspect)
        if unsettled := tuple(filter(edit.may_be_code, suspect.codes)):
            codes += unsettled * credence.holds
            doubts += [missing_doubt(credence, evidence, unsettled)] * credence.is_open
    return as_declared(without_codes(cells, tuple(codes)), edit), tuple(codes), doubts, suspects


def _read_column(series: pd.Series, heading: Heading, file: FileCodes) -> Read:
    name, label, unit, edit, rows = heading
    declared, codes, doubts, suspects = _without_missing_codes(read_cells(series), heading, file)
    unmerged = with_levels(declared, edit)
    nominal, evidence = weigh_as_codes(declared, heading)
    of_groups = nominal == Credence.SURE  # as `site_id` is, whatever its kind is said to be
    nominal = Credence.NO if edit.kind or edit.cuts else nominal
    doubts += [codes_doubt(nominal, evidence, unmerged.levels is not None)] * nominal.is_open
    kind = "categorical" if nominal.holds else edit.kind
    if nominal.holds:
        unmerged = with_levels(declared, edit.replace(kind=kind))
    cells = merge_levels(unmerged, edit)
    ordered = kind == "ordinal" or (cells.ordered and kind != "categorical")
    identifies, evidence = (Credence.NO, "") if of_groups else weigh_as_identifier(name, cells)
    _check_cuts(edit, cells)
    met = [meets(condition, cells, unmerged) for condition in edit.rows]
    if rows is not None:  # What its values mean has been decided from all rows.
        cells = in_rows(cells, rows)
    found = reason_to_leave_out(cells, identifies.holds)
    reason = _decide(found, unusable(cells), edit)
    doubts *= reason is None or (bool(codes) and lacks_values(reason) and edit.use is None)
    if identifies.is_open and edit.use is None and not edit.always_keep and (identifies.holds or not reason):
        doubts.append(identifier_doubt(identifies, evidence))
    counts_patients = found is not None and found.heading == IDENTIFIER and names_patients(name) and not edit.use
    graded = kind == "ordinal" or (ordered and cells.levels is not None and len(cells.levels) > 2)
    entry = Entry(
        name,
        label,
        kind="numeric" if cells.levels is None else "ordinal" if graded else "categorical",
        n_missing=len(cells.values) - cells.n_known,
        contents=_contents(cells, unit),
        choices=()
        if unmerged.levels is None or len(unmerged.levels) > 2 * MAX_LEVELS
        else tuple(unmerged.levels.tolist()),
        reason=reason,
        n_patients=len(pd.unique(cells.known())) if counts_patients else None,
        n_infinite=cells.n_infinite,
        missing_codes=(*codes, *(edit.missing_codes or ())),
        codes_found=codes,
        read_as_codes=nominal == Credence.SURE,
        doubts=tuple(doubts),
    )
    if not entry.used:
        return Read(entry, None, suspects, met)
    levels = None if cells.levels is None else tuple(cells.levels.tolist())
    values = cells.values if levels is None else cells.values.astype(np.uint8)  # −1 wraps round to `GAP`.
    wishes = (edit.cuts, edit.cuts_start_bins, edit.always_keep, bool(edit.use or edit.always_keep))
    reference = next((name for name, members in edit.merge if edit.reference in members), edit.reference)
    if reference is not None and levels is not None and reference not in levels:
        raise InputError(f"Its reference level “{edit.reference}” is not one of its levels. Choose another, or none.")
    return Read(entry, Column(name, label, values, unit, levels, ordered, *wishes, reference, edit.per), suspects, met)


def _decide(found: Reason | None, obstacle: Reason | None, edit: Edit) -> Reason | None:
    if edit.use is False:
        return found or BY_CHOICE
    insisted = edit.use or edit.always_keep
    if obstacle and (insisted or (edit.kind in ("categorical", "ordinal") and obstacle.detail)):
        remedy = "Merge its levels, keep it numeric or leave it out." if obstacle.detail else "Leave it out."
        raise InputError(f"It can't be used. {obstacle}. {remedy}")
    return None if insisted else found


def _check_cuts(edit: Edit, cells: Cells) -> None:
    if not edit.cuts or not cells.n_known:
        return
    low, high = cells.bounds
    first, last = np.searchsorted(edit.cuts, [low, high], side="right" if edit.cuts_start_bins else "left")
    if first == last:
        raise InputError(f"Its values run from {low:g} to {high:g}, and no cut point divides them. Check the unit.")


def _contents(cells: Cells, unit: str) -> str:
    if not cells.n_known:
        return ""
    if cells.levels is None:
        low, high = (bound // 1 if cells.origin == "date" else bound + 0.0 for bound in cells.bounds)
        return f"{low:.10g} to {high:.10g} {unit}".rstrip()
    if len(cells.levels) > _LEVELS_SHOWN:
        return f"{len(cells.levels):,} different values"
    return " | ".join(cells.levels.tolist())
