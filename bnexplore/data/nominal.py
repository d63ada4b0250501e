"""Whole numbers that are the codes of unordered categories, such as hospitals 1 to 12, and not a measurement."""

import re

import numpy as np

from bnexplore.core.arrays import Ints
from bnexplore.data.cells import GLANCE, Cells
from bnexplore.data.codes import MAX_LEVELS
from bnexplore.data.doubts import Credence
from bnexplore.data.names import QUANTITY, Named, is_named, plain_names

_KINDS = (
    r"marital|marstat|race|racial|ethnic(ity)?|religion|occupation|language|nationality|country|county|region|district"
    r"|province|city|hospital|cent(er|re)|site|inst(itution)?|facility|clinic|ward|surgeon|physician|doctor|provider"
    r"|insurance|payer|blood (group|type)|abo|diagnosis|cause( of death)?|a?etiology|histology|birth ?place"
    r"|race ?eth\w*|arms?"
)
_NOMINAL = re.compile(rf"^((study|trial|treatment|primary) )?({_KINDS})( (status|code|id|no|nr|group|cat|type))?$")
_MAY_BE_NOMINAL = re.compile(
    rf"\b({_KINDS}|[a-z]*type|code|location|method|mode)\b|^(group|grp|treatment|trt|rx|drug)$"
)
_ROWS_A_CODE = 3
_SCALES = range(5, 21)  # numbers of values at which codes and a short scale look alike


def weigh_as_codes(cells: Cells, column: Named) -> tuple[Credence, str]:
    """With the evidence, as a sentence."""
    if cells.levels is not None or cells.origin != "number" or not cells.n_known:
        return Credence.NO, ""
    low, high = cells.bounds
    if not (low >= 0 and 2 <= high - low < 10_000):
        return Credence.NO, ""
    named = any(_MAY_BE_NOMINAL.search(name) and not QUANTITY.search(name) for name in plain_names(column))
    if not named and (low != 1 or high not in _SCALES or is_named(column, QUANTITY)):
        return Credence.NO, ""
    if (cells.known(GLANCE) % 1).any() or ((values := cells.known()) % 1).any():
        return Credence.NO, ""
    counts = np.bincount((values - low).astype(np.intp))
    if not 2 < (n_codes := np.count_nonzero(counts)) <= min(MAX_LEVELS, len(values) / _ROWS_A_CODE):
        return Credence.NO, ""
    if not named:
        return _by_counts(counts) if n_codes == len(counts) else (Credence.NO, "")
    counted = low == 0 and n_codes > _SCALES[0] and counts[0] == counts.max()  # as days in hospital are
    if is_named(column, _NOMINAL):
        credence = Credence.UNLIKELY if counted else Credence.SURE
    elif n_codes > _SCALES[-1] or counted:
        credence = Credence.NO
    else:
        credence = Credence.LIKELY if low <= 1 else Credence.UNLIKELY
    return credence, f"Its name suggests categories, and it has {n_codes} different whole numbers."


def _by_counts(counts: Ints) -> tuple[Credence, str]:
    """A measurement's frequencies rise to a peak and fall. Those of codes are even, or jump about."""
    peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    span = f"It runs from 1 to {len(counts)}"
    if len(counts) > 7:  # A long scale may have a heap at its ceiling.
        peaks = np.minimum(peaks, np.append(np.maximum.accumulate(counts[-2::-1])[::-1], counts[-1]))
    dips = (peaks - counts > 4 * np.sqrt(peaks + counts)) & (counts < 0.6 * peaks)
    if dips.any():  # Answers on a scale may avoid its middle, or odd numbers if it is long.
        valleys = np.count_nonzero(np.diff(np.sign(np.diff(counts)))[dips[1:-1]] > 0)
        credence = (
            Credence.LIKELY
            if valleys > 1 and len(counts) < 8 and counts.max() > 4 * counts.min()
            else Credence.UNLIKELY
        )
        return credence, f"{span}, and its frequencies jump about."
    unevenness = ((counts - counts.mean()) ** 2).sum() / counts.mean()  # Pearson's χ²
    if len(counts) > _SCALES[0] and counts.min() >= 10 and unevenness < 3 * len(counts):
        return Credence.UNLIKELY, f"{span}, and all are about equally common."
    return Credence.NO, ""
