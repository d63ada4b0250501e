"""Numbers such as 999 and −9 that stand for "not known"."""

import numpy as np

from bnexplore.core.arrays import Floats
from bnexplore.data.cells import GLANCE, Cells, words_among
from bnexplore.data.sheet import as_text

_HIGH = frozenset({9, 77, 88, 98, 99, 99.9, 99.99, 777, 888, 997, 998, 999, 999.9, 999.99, 7777, 8888, 9998, 9999})
_HIGH |= {88888, 99999, 999999}
_LOW = frozenset({-1, -7, -8, -9, -77, -88, -98, -99, -99.9, -777, -888, -999, -999.9, -9999, -99999})
_WORTH_ASKING = {code for code in _LOW | _HIGH if code <= -9 or code >= 99}
_AMONG_WORDS = [as_text(code) for code in (-9, -99, -999, -9999, 99, 999, 9999)]
_FEWEST_OTHERS = 20  # Fewer values don't show where a column's range ends.
_TOP_GRADE = 4
_FEW_ANSWERS = 12


def plain_codes(cells: Cells) -> tuple[str, ...]:
    """Those that no honest value could be taken for."""
    if cells.levels is not None:
        return _among_words(cells) if cells.origin == "text" and len(cells.levels) <= _FEW_ANSWERS else ()
    if cells.origin != "number" or not (cells.bounds[0] in _LOW or _may_be_high(cells)):
        return ()
    values = cells.known()
    low, high = _outermost(values, _LOW, -1), _outermost(values, _HIGH, 1)
    # An honest value may itself be such a number, as 88 is among ages, so the innermost are given up in turn.
    for n_low, n_high in sorted(np.ndindex(len(low) + 1, len(high) + 1), key=sum, reverse=True)[:-1]:
        rest = values[~np.isin(values, low[:n_low] + high[:n_high])]
        if len(rest) < _FEWEST_OTHERS or rest.min() == rest.max():
            continue
        ends = [codes[:n] for codes, n in ((low, n_low), (high, n_high)) if n]
        if all(_is_plain(codes[-1], int(np.isin(values, codes).sum()), rest) for codes in ends):
            return tuple(map(as_text, sorted(low[:n_low] + high[:n_high])))
    return ()


def doubtful_codes(cells: Cells) -> tuple[str, ...]:
    """A measurement's extremes, where they are a usual code and stand apart, but could be real."""
    if cells.levels is not None or cells.origin != "number" or cells.bounds[0] == cells.bounds[1]:
        return ()
    found = []
    for code in sorted(_WORTH_ASKING.intersection(cells.bounds)):
        seen = cells.known()
        rest = seen[seen != code]
        if np.abs(rest - code).min() > np.ptp(rest) * (0.5 if len(seen) - len(rest) > 1 else 2):
            found.append(as_text(code))
    return tuple(found)


def _may_be_high(cells: Cells) -> bool:
    """Spares a long column of digits a full search."""
    top, first = cells.bounds[1], cells.known(GLANCE)
    return top in _HIGH and (top != 9 or not ((first > _TOP_GRADE) & (first < top)).any())


def _outermost(values: Floats, codes: frozenset[float], side: int) -> list[float]:
    """The run of codes at one end of the range, from the outside in."""
    found: list[float] = []
    while len(values) and len(found) < 4 and (end := float(values.max() if side > 0 else values.min())) in codes:
        found.append(end)
        values = values[values != end]
    return found


def _is_plain(code: float, count: int, rest: Floats) -> bool:
    """The more often it stands beyond an empty stretch, the shorter that stretch need be."""
    low, high = rest.min(), rest.max()
    if code == 9:  # Only after a short scale with no step left out, as in 0 = no, 1 = yes, 9 = not known.
        on_a_scale = low in (0, 1) and high <= _TOP_GRADE and np.array_equal(np.unique(rest), np.arange(low, high + 1))
        return on_a_scale and count >= (1 if high - low == 1 else 5)
    if code == -1:  # Not in a scale of −1, 0 and 1, nor in a difference.
        return count > 1 and low > 0.2 * (high - low) + 1
    if code < 0 <= low:  # The only negative value.
        return count > 1 or low - code > 0.2 * (high - low)
    stretch = (low - code if code < 0 else code - high) / (high - low)
    return abs(code) > 1.5 * max(-low, high) and stretch > (3 if count == 1 else 1 if count < 5 else 0.5)


def _among_words(cells: Cells) -> tuple[str, ...]:
    assert cells.levels is not None
    levels = cells.levels.tolist()
    codes = tuple(level for level in levels if level in _AMONG_WORDS)
    return codes if codes and len(words_among(cells.levels)) == len(levels) - len(codes) > 1 else ()
