"""What a child gains from each change of one parent, remembered so that no search counts a family twice."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple

import numpy as np

from bnexplore.arrays import Floats, Ints
from bnexplore.bits import scramble
from bnexplore.graphs.knowledge import Constraints
from bnexplore.jit import inlined, inner
from bnexplore.scores.scorer import Scorer, score_additions, score_removal
from bnexplore.tasks import report

_MOST_REMEMBERED = 1 << 24
_QUICK_PAIR_ROWS = 1e9  # A search of a table this small ends within half a second.
_REPORT_SECONDS = 0.25
_USUAL_FAMILIES = 3  # that a search scores for each variable


class Gains(NamedTuple):
    """A row belongs to one family. Entry x is the gain from adding or removing parent x, −∞ if that is ruled out."""

    rows: Floats
    local_score: Floats  # of each row's family
    keys: Ints  # an open-addressed table of 64-bit family hashes; 0 is free
    row_of_key: Ints
    used: Ints
    halted: Ints  # once set, no parent can be added, so any search soon ends
    family: Ints  # scratch
    candidates: Ints  # scratch


def new_gains(n: int, rows_per_variable: int = 32) -> Gains:
    capacity = max(2 * n, min(rows_per_variable * n, _MOST_REMEMBERED // n))
    slots = 1 << (2 * capacity).bit_length()
    return Gains(
        np.empty((capacity, n)),
        np.empty(capacity),
        np.zeros(slots, np.int64),
        np.empty(slots, np.int64),
        np.zeros(1, np.int64),
        np.zeros(1, np.int64),
        np.empty(n + 1, np.int64),
        np.empty(n, np.int64),
    )


def run_stoppably(gains: Gains, scorer: Scorer, search: Callable[..., None], *arguments: Any) -> None:
    """Call a kernel that uses `gains`. On a large table it gets a thread, so this one can report and be stopped."""
    n = len(gains.candidates)
    if n * n * max(scorer.formula.n_rows, 1000) < _QUICK_PAIR_ROWS:
        search(*arguments)
        return
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(search, *arguments)
        try:
            while not wait([running], _REPORT_SECONDS).done:
                done = int(gains.used[0])
                report(done, max(_USUAL_FAMILIES * n, done + 1), "families")
        finally:
            gains.halted[0] = not running.done()
    running.result()


@inner
def gains_row(gains: Gains, scorer: Scorer, constraints: Constraints, child: int, parents: Ints) -> int:
    """The family's row in `gains.rows`. It is valid until the next call."""
    key = _family_key(child, parents)
    slot = _find_slot(gains.keys, key)
    if gains.keys[slot] == key:
        return gains.row_of_key[slot]
    if gains.used[0] == len(gains.rows):
        for slot in range(len(gains.keys)):
            gains.keys[slot] = 0
        gains.used[0] = 0
        slot = _find_slot(gains.keys, key)
    row = gains.used[0]
    _fill_additions(gains, scorer, constraints, child, parents, row)
    _fill_removals(gains, scorer, constraints, child, parents, row)
    gains.keys[slot], gains.row_of_key[slot] = key, row
    gains.used[0] += 1
    return row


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
    gains: Gains, scorer: Scorer, constraints: Constraints, child: int, parents: Ints, row: int
) -> None:
    entries, waiting = gains.rows[row], 0
    for other in range(len(entries)):
        entries[other] = np.nan if constraints.allowed[other, child] else -np.inf
    for place in range(len(parents)):
        gains.family[place], entries[parents[place]] = parents[place], -np.inf
    for other in range(len(entries)):
        if len(parents) >= constraints.max_parents or gains.halted[0]:
            entries[other] = -np.inf
        elif np.isnan(entries[other]) and len(parents) == 0 and scorer.formula.equivalent:
            # Between two variables without parents, an equivalent score gains the same either way.
            slot = _find_slot(gains.keys, _family_key(other, parents))
            if gains.keys[slot] and constraints.allowed[child, other]:
                entries[other] = gains.rows[gains.row_of_key[slot], child]
        if np.isnan(entries[other]):
            gains.candidates[waiting] = other
            waiting += 1
    candidates = gains.candidates[:waiting]
    gains.local_score[row] = score_additions(scorer, child, gains.family[: len(parents) + 1], candidates, entries)
    for other in candidates:
        entries[other] -= gains.local_score[row]


@inlined
def _fill_removals(gains: Gains, scorer: Scorer, constraints: Constraints, child: int, parents: Ints, row: int) -> None:
    for removed in range(len(parents) - 1, -1, -1):
        if not constraints.required[parents[removed], child]:
            slot = _find_slot(gains.keys, _family_key(child, parents) ^ scramble(parents[removed]))
            if gains.keys[slot]:
                without = gains.local_score[gains.row_of_key[slot]]
            else:
                for place in range(len(parents)):
                    gains.family[place] = parents[place]
                without = score_removal(scorer, child, gains.family[: len(parents) + 1], removed)
            gains.rows[row, parents[removed]] = without - gains.local_score[row]
