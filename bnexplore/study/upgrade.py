"""Studies of version 1, whose table may now be read better: with other names, rows or values than they knew.

Whatever the user stored is carried over to the table as it is read today, or is named in a note.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import Any

import pandas as pd

from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted, listed, quoted
from bnexplore.data.sheet import NO_EDIT, Edit, Sheet, as_text
from bnexplore.data.table import table_from_frame
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.reading.columns import typed_frame
from bnexplore.reading.reader import raw_table
from bnexplore.reading.settings import FirstReading, ReadSettings
from bnexplore.study.fingerprint import Fingerprint, difference, fingerprint
from bnexplore.study.settings import Values

Renamed = Mapping[str, list[str]]  # a column of the study -> the columns that it has become

_BY_VALUE = ("merge", "cuts", "missing_codes")
_MEASURED = ("numbers", "dates")


def read_as_then(
    saved: Fingerprint, content: bytes, settings: ReadSettings, catalog: bytes | None
) -> tuple[pd.DataFrame, str | None] | None:
    """The table and the sheet that version 0.1.0 read from the file, if that is the study's table."""
    then = FirstReading(**dict(settings))
    try:
        frame = typed_frame(raw := raw_table(content, then, catalog), then)
    except InputError:
        return None
    return None if difference(saved, fingerprint(frame)) else (frame, raw.sheet)


def renamed_columns(saved: Fingerprint, frame: pd.DataFrame) -> Renamed:
    renamed = frame.attrs.get("earlier_names", {})
    return {old: new for old, new in renamed.items() if old in saved.columns and set(new) <= set(frame.columns)}


def improvement(then: pd.DataFrame, now: pd.DataFrame) -> str:
    """A note on how the two readings of one file differ."""
    changes = [f"it has {counted(len(now), 'row')}, not {len(then):,}"] * (len(now) != len(then))
    renamed = now.attrs.get("earlier_names", {})
    changes += [f"{quoted([old])} is now {quoted(new)}" for old, new in renamed.items()]
    if len(now) == len(then):
        others = (name for name in then if name in now and name not in renamed)
        if changed := [name for name in others if not then[name].equals(now[name])]:
            changes.append(f"the values of {quoted(changed, 6)} have changed")
    return (
        "This is the file that the study was saved with, and bnexplore now reads it better: "
        f"{'; '.join(changes) or 'its columns differ'}. Results may differ."
    )


def settings_for(settings: Values, renamed: Renamed) -> Values:
    outcome = settings["outcome"]
    return {**settings, "outcome": renamed.get(outcome, [outcome])[0], "order": _each(settings["order"], renamed)}


def knowledge_for(known: Knowledge, renamed: Renamed) -> Knowledge:
    """What was known of a column holds for both of the columns that it was split into."""

    def pairs(pair: Iterable[str]) -> Iterator[tuple[str, ...]]:
        return product(*(renamed.get(name, [name]) for name in pair))

    return known.replace(
        tiers=[_each(tier, renamed) for tier in known.tiers],
        required=[new for arc in known.required for new in pairs(arc)],
        forbidden=[new for arc in known.forbidden for new in pairs(arc)],
        beliefs=[(new, probability) for pair, probability in known.beliefs for new in pairs(pair)],
    )


def _each(names: Iterable[str], renamed: Renamed) -> tuple[str, ...]:
    return tuple(new for name in names for new in renamed.get(name, [name]))


def sheet_for(sheet: Sheet, saved: Fingerprint, frame: pd.DataFrame, renamed: Renamed) -> tuple[Sheet, list[str]]:
    """With a note on each edit that no longer fits its column."""
    edits, notes, stored = {}, [], fingerprint(frame.iloc[:0]).columns
    for old, edit in sheet.variables:
        for name in (names := renamed.get(old, [old])):
            fitted = edit
            if edit.label and len(names) > 1:
                fitted = edit.replace(label=f"{edit.label} {name[name.rindex('(') :]}")
            if name in stored:
                before, fitted = fitted, _fitted(fitted, frame[[name]], saved.columns.get(old), stored[name])
                notes += _losses(name, before, fitted)
            edits[name] = fitted
    return Sheet(variables=edits), notes


def _fitted(edit: Edit, column: pd.DataFrame, stored_then: str | None, stored_now: str) -> Edit:
    (name,) = column.columns
    if stored_now != stored_then and stored_now in _MEASURED and stored_then != "text":
        edit = _cleared(edit, *_BY_VALUE)  # They were in the file's own unit, such as days since 1960.
    elif stored_now != stored_then and stored_now in _MEASURED:
        codes = [code for code in edit.missing_codes or () if not {":", "/"} & set(code)]
        edit = edit.replace(missing_codes=codes or None) if edit.missing_codes else edit
    if edit.merge:
        present = [as_text(level) for level in column[name].dropna().unique().tolist()]
        merge = [(group, _spellings(members, present, stored_then == "numbers")) for group, members in edit.merge]
        edit = edit.replace(merge=[pair for pair in merge if pair[1]])
    for cleared in (
        (),
        ("merge",),
        ("cuts",),
        ("merge", "cuts", "kind"),
        ("merge", "cuts", "kind", "use", "always_keep"),
    ):
        try:
            table_from_frame(column, Sheet(variables={name: (fitted := _cleared(edit, *cleared))}))
        except InputError:
            continue
        return fitted
    return edit


def _spellings(members: tuple[str, ...], present: list[str], were_numbers: bool) -> list[str]:
    """When codes were read as numbers, 421 stood for 0421 too."""
    numbers = pd.to_numeric(pd.Series(present, dtype=object), errors="coerce").astype(float).map(as_text)
    earlier = numbers.tolist() if were_numbers else present
    return [level for member in members for level, old in zip(present, earlier, strict=True) if member in (level, old)]


def _cleared(edit: Edit, *fields: str) -> Edit:
    return edit.replace(**{field: getattr(NO_EDIT, field) for field in fields if getattr(edit, field)})


def _losses(name: str, before: Edit, after: Edit) -> list[str]:
    kept = {member.lstrip("0") for _, members in after.merge for member in members}
    lost: dict[str, Any] = {
        "the merging of": [level for _, members in before.merge for level in members if level.lstrip("0") not in kept],
        "the cut points": [as_text(cut) for cut in before.cuts if cut not in after.cuts],
        "the missing codes": [code for code in before.missing_codes or () if code not in (after.missing_codes or ())],
        "the settings": [
            Edit.model_fields[field].title
            for field in ("kind", "use", "always_keep")
            if getattr(before, field) != getattr(after, field)
        ],
    }
    parts = [f"{what} {quoted(values, 6)}" for what, values in lost.items() if values]
    return [f"In “{name}”, the variable sheet no longer fits the values. Dropped: {'; '.join(parts)}."] * bool(parts)


def with_listed_codes_only(sheet: Sheet, frame: pd.DataFrame) -> tuple[Sheet, list[str]]:
    """In version 1, a list of missing codes replaced those that are found. Now it adds to them."""
    notes = []
    if any(edit.missing_codes for _, edit in sheet.variables):
        for entry in table_from_frame(frame, sheet).entries:
            if entry.codes_found and sheet.of(entry.name).missing_codes:
                sheet = sheet.edited(entry.name, real_values=entry.codes_found)
                notes.append(
                    f"In “{entry.label}”, {listed(entry.codes_found)} looks like a missing code, but stays a value, "
                    "as it was when the study was saved. If it means “not known”, add it on the variable sheet."
                )
    return sheet, notes
