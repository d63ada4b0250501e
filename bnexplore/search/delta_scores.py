"""Delta scores: how a child's local score changes when one parent is added or removed.

Δ(x) = score(child | parents ± x) − score(child | parents). They are cached, so that no family is scored twice.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.bits import scramble
from bnexplore.core.jit import inlined, inner
from bnexplore.core.tasks import report, run_on_thread
from bnexplore.graphs.knowledge import Constraints
from bnexplore.scores.scorer import Scorer, family_score, score_additions, score_removal

_MOST_REMEMBERED = 1 << 24
_QUICK_PAIR_ROWS = 1e9  # A search of a table this small ends within half a second.
_USUAL_FAMILIES = 3  # that a search scores for each variable


class DeltaScores(NamedTuple):
    """A row belongs to one family. Entry x is the delta score of parent x, −∞ if that is ruled out."""

    rows: Floats
    local_score: Floats  # of each row's family
    keys: Ints  # an open-addressed table of 64-bit family hashes; 0 is free
    row_of_key: Ints
    used: Ints
    scored: Ints  # how many rows have been filled in all
    halted: Ints  # once set, no parent can be added, so any search soon ends
    family: Ints  # scratch
    candidates: Ints  # scratch


def new_delta_scores(n: int, rows_per_variable: int = 32) -> DeltaScores:
    capacity = max(2 * n, min(rows_per_variable * n, _MOST_REMEMBERED // n))
    slots = 1 << (2 * capacity).bit_length()
    return DeltaScores(
        np.empty((capacity, n)),
        np.empty(capacity),
        np.zeros(slots, np.int64),
        np.empty(slots, np.int64),
        np.zeros(1, np.int64),
        np.zeros(1, np.int64),
        np.zeros(1, np.int64),
        np.empty(n + 1, np.int64),
        np.empty(n, np.int64),
    )


def run_stoppably(deltas: DeltaScores, scorer: Scorer, search: Callable[..., None], *arguments: Any) -> None:
    """Call a kernel that uses `deltas`. On a large table it gets a thread, so this one can report and be stopped."""
    n = len(deltas.candidates)
    if n * n * max(scorer.cost, 1000) < _QUICK_PAIR_ROWS:
        search(*arguments)
        return

    def report_families() -> None:
        done = int(deltas.used[0])
        report(done, max(_USUAL_FAMILIES * n, done + 1), "families")

    run_on_thread(lambda: search(*arguments), report_families, lambda: deltas.halted.fill(1))


@inner
def delta_row(deltas: DeltaScores, scorer: Scorer, constraints: Constraints, child: int, parents: Ints) -> int:
    """The family's row in `deltas.rows`. It is valid until the next call."""
    key = _family_key(child, parents)
    slot = _find_slot(deltas.keys, key)
    if deltas.keys[slot] == key:
        return deltas.row_of_key[slot]
    if deltas.used[0] == len(deltas.rows):
        for slot in range(len(deltas.keys)):
            deltas.keys[slot] = 0
        deltas.used[0] = 0
        slot = _find_slot(deltas.keys, key)
    row = deltas.used[0]
    _fill_additions(deltas, scorer, constraints, child, parents, row)
    _fill_removals(deltas, scorer, constraints, child, parents, row)
    deltas.keys[slot], deltas.row_of_key[slot] = key, row
    deltas.used[0] += 1
    deltas.scored[0] += 1
    return row


@inner
def exact_delta(deltas: DeltaScores, scorer: Scorer, row: int, child: int, parents: Ints, other: int) -> float:
    """Of adding `other` to the row's `parents`, or removing it. It takes the place of an estimate in the row."""
    family, size = deltas.family, 0
    for parent in parents:
        family[size] = parent
        size += parent != other
    if size < len(parents) and scorer.equivalent:
        return deltas.rows[row, other]
    family[size] = other
    delta = family_score(scorer, child, family[: size + (size == len(parents))]) - deltas.local_score[row]
    deltas.rows[row, other] = delta
    return delta


@inner
def _family_key(child: int, parents: Ints) -> int:
    key = scramble(-1 - child)
    for parent in parents:
        key ^= scramble(parent)
    return key


@inner
def _find_slot(keys: Ints, key: int) -> int:
    slot = key & (len(keys) - 1)
    while keys[slot] != 0 and keys[slot] != key:
        slot = (slot + 1) & (len(keys) - 1)
    return slot


@inlined
def _fill_additions(
    deltas: DeltaScores, scorer: Scorer, constraints: Constraints, child: int, parents: Ints, row: int
) -> None:
    entries, waiting = deltas.rows[row], 0
    for other in range(len(entries)):
        entries[other] = np.nan if constraints.allowed[other, child] else -np.inf
    for parent in parents:
        entries[parent] = -np.inf
    for other in range(len(entries)):
        if len(parents) >= constraints.max_parents or deltas.halted[0]:
            entries[other] = -np.inf
        elif np.isnan(entries[other]) and len(parents) == 0 and scorer.equivalent:
            # Between two variables without parents, an equivalent score gains the same either way.
            slot = _find_slot(deltas.keys, _family_key(other, parents))
            if deltas.keys[slot] and constraints.allowed[child, other]:
                entries[other] = deltas.rows[deltas.row_of_key[slot], child]
        if np.isnan(entries[other]):
            deltas.candidates[waiting] = other
            waiting += 1
    candidates = deltas.candidates[:waiting]
    deltas.local_score[row] = score_additions(scorer, child, parents, candidates, entries)
    for other in candidates:
        entries[other] -= deltas.local_score[row]


@inlined
def _fill_removals(
    deltas: DeltaScores, scorer: Scorer, constraints: Constraints, child: int, parents: Ints, row: int
) -> None:
    for removed in range(len(parents) - 1, -1, -1):
        if not constraints.required[parents[removed], child]:
            slot = _find_slot(deltas.keys, _family_key(child, parents) ^ scramble(parents[removed]))
            if deltas.keys[slot]:
                without = deltas.local_score[deltas.row_of_key[slot]]
            else:
                for place in range(len(parents)):
                    deltas.family[place] = parents[place]
                without = score_removal(scorer, child, deltas.family[: len(parents)], removed)
            deltas.rows[row, parents[removed]] = without - deltas.local_score[row]
