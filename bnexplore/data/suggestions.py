"""Edits to the variable sheet that take one click: those that only the table's owner can confirm, and undoing."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from bnexplore.core.wording import listed
from bnexplore.data.column import Column, Entry
from bnexplore.data.leaks import FOLLOW_UP

if TYPE_CHECKING:
    from bnexplore.data.table import Table


class Suggestion(NamedTuple):
    action: str  # the same for every column that needs the same
    remark: str  # as is this, with {} for the columns
    column: Column | Entry
    changes: dict[str, Any]  # to its `Edit`


def suggestions(table: "Table") -> Iterator[Suggestion]:
    for entry in table.entries:
        if entry.used and (codes := entry.doubtful_codes):
            changes = {"missing_codes": (*entry.missing_codes, *codes)}
            yield Suggestion(f"Treat {listed(codes)} as missing", "in {}", entry, changes)


def reversals(table: "Table") -> Iterator[Suggestion]:
    """Of what was decided for the user."""
    for entry in table.entries:
        if entry.used and entry.codes_found:
            codes = listed(entry.missing_codes)
            remark = f"In {{}}, {codes} is read as “not known”: it is a usual code for that, and unlike the rest."
            yield Suggestion(f"Keep {codes} as a value", remark, entry, {"missing_codes": ()})
        if entry.reason == FOLLOW_UP:
            remark = f"Left out as a follow-up time: {{}}. {FOLLOW_UP.detail.capitalize()}."
            yield Suggestion("Use it anyway", remark, entry, {"use": True})
