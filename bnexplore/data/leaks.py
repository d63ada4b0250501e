"""Columns that would spoil the search for an outcome's links: follow-up times, and copies."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Ints
from bnexplore.core.wording import quoted
from bnexplore.data.column import Column, Reason, nested_counts, spread_rows
from bnexplore.data.derived import beyond_coincidence
from bnexplore.data.doubts import Credence, Doubt, time_doubt
from bnexplore.data.follow_up import weigh_times

FOLLOW_UP = Reason("Follow-up time", "it ends when the outcome occurs, and so gives the outcome away")

_ROWS_COMPARED = 1000  # before all of them are


def leaks_given(outcome: Column, columns: Sequence[Column]) -> tuple[dict[str, Reason], dict[str, Doubt]]:
    """By name: why to leave a column out, and whether it may be a follow-up time. One that the user asked for stays."""
    times, reasons, doubts = weigh_times(outcome, columns), {}, {}
    for column in columns:
        credence, evidence = times.get(column.name, (Credence.NO, ""))
        credence = (
            Credence.NO if column.always_keep else min(credence, Credence.UNLIKELY) if column.asked_for else credence
        )
        if credence.holds:
            reasons[column.name] = FOLLOW_UP
        if credence.is_open:
            doubts[column.name] = time_doubt(credence, evidence)
    others = [column for column in columns if column.name not in reasons]
    others.sort(key=lambda it: (it is not outcome, not it.asked_for, it.name.casefold(), it.name))
    copies = {copy.name: _mirroring(kept) for kept, copy in _copies(others) if not copy.asked_for}
    for exposure in (column for column in columns if column.exposure and column.levels):
        regrouped = Reason(f"Follows from {quoted([exposure.label])}", "it would take the exposure's links")
        free = (it for it in others if it is not outcome and not it.asked_for)
        copies = {it.name: regrouped for it in free if _regroups(it, exposure, len(columns))} | copies
    return reasons | copies, {name: doubt for name, doubt in doubts.items() if name not in copies}


def _regroups(column: Column, exposure: Column, n_columns: int) -> bool:
    """As "any active drug" does a trial's four arms."""
    counts = nested_counts(exposure, column)
    coarser = counts is not None and counts.shape[1] < counts.shape[0]
    return counts is not None and coarser and beyond_coincidence(counts.sum(axis=0).astype(np.int64), n_columns)


def _mirroring(kept: Column) -> Reason:
    return Reason(f"Mirrors {quoted([kept.label])}", f"it says the same as the column {quoted([kept.name])}")


def _copies(columns: Sequence[Column]) -> Iterator[tuple[Column, Column]]:
    """Each column that tells the rows apart just as an earlier one does, after that one.

    Two copies would take turns in a link from one resample to the next, and neither would look robust.
    """
    rows = spread_rows(len(columns[0].cells), _ROWS_COMPARED)
    alike: dict[tuple[bool, bytes], list[Column]] = defaultdict(list)
    for column in columns:
        alike[column.levels is None, _pattern(column.take(rows)).tobytes()].append(column)
    for group in (group for group in alike.values() if len(group) > 1):
        earliest: dict[bytes, Column] = {}
        for column in group:
            pattern = _pattern(column)
            first = earliest.setdefault(hashlib.sha256(pattern.data).digest(), column)
            if first is not column and beyond_coincidence(np.bincount(pattern + 1)[1:], len(columns)):
                yield first, column


def _pattern(column: Column) -> Ints:
    """A measurement's ranks, or categories numbered as they first appear; −1 where missing."""
    return pd.factorize(column.values, sort=column.levels is None)[0]
