"""Patients who are in both tables, and would make the second agree with the first for no good reason.

They are found by their values, since two studies may each number their patients from 1. Different patients can have
the same values too. But of the patterns that occur just twice, chance puts at most 2 n₁ n₂ / (n (n − 1)) one in each
table, and the rest both in one.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Bools, Ints
from bnexplore.core.errors import InputError
from bnexplore.data.column import Column

_CHANCE = 0.001
_MOST_ALIKE = 0.05  # of a table's patients, who have the values of another in the same table
_FEWEST_PATTERNS = 4
_REMEDY = "Remove the first table's patients from the second file, or split one table by a column."


def shared_patients(pairs: Sequence[tuple[Column, Column]], outcomes: Sequence[str]) -> Bools:
    """Of the second table's rows. The predictors are tried alone first, since follow-up may have been updated."""
    from scipy.special import bdtrc  # Slow to import.

    n_first, n_second = (len(column.cells) for column in pairs[0])
    n, unclear = n_first + n_second, False
    predictors = [pair for pair in pairs if pair[0].name not in outcomes]
    for tried in [predictors] * (0 < len(predictors) < len(pairs)) + [pairs]:
        patterns, log_chances = _patterns(tried)
        ours, theirs = (np.bincount(it, minlength=patterns.max() + 1) for it in np.split(patterns, [n_first]))
        in_both = ours[patterns[n_first:]] > 0
        across, twice = int(((ours == 1) & (theirs == 1)).sum()), int((ours + theirs == 2).sum())
        beyond_chance = across > 0 and bdtrc(across - 1, twice, 2 * n_first * n_second / (n * (n - 1))) < _CHANCE
        alike = (ours[ours > 1].sum() + theirs[theirs > 1].sum()) / n
        if beyond_chance and alike <= _MOST_ALIKE:
            return in_both
        # Too few to count, but with values that no two patients would share.
        telling = in_both & (log_chances[n_first:] + np.log(n_first * n_second) < np.log(_CHANCE / 10))
        if telling.any() and twice == across:
            return telling
        unclear |= beyond_chance or (len(ours) >= _FEWEST_PATTERNS and np.array_equal(ours, theirs))
    if unclear:
        raise InputError(
            "More rows are the same in both tables than chance explains, so they seem to share patients. The columns "
            f"are too few to tell which. {_REMEDY}"
        )
    return np.zeros(n_second, np.bool_)


def all_shared(n_rows: int) -> InputError:
    return InputError(
        f"All {n_rows:,} patients of the second table are in the first too, so it can confirm nothing. Open a table of "
        "other patients, or split one table by a column."
    )


def _patterns(pairs: Sequence[tuple[Column, Column]]) -> tuple[Ints, np.ndarray]:
    """For the rows of both tables: a number that equal rows share, and their log chance if columns were independent."""
    n = sum(len(column.cells) for column in pairs[0])
    patterns, log_chances = np.zeros(n, np.int64), np.zeros(n)
    for pair in pairs:
        # Single precision, since one file may have been saved in it.
        with np.errstate(over="ignore"):
            values = np.concatenate([column.cells for column in pair]).astype(np.float32)
        codes = pd.factorize(values, use_na_sentinel=False)[0]
        patterns = pd.factorize(patterns * n + codes)[0]
        log_chances += np.log(np.bincount(codes) / n)[codes]
        if patterns.max() == n - 1:  # All differ already.
            break
    return patterns, log_chances
