"""Finds columns that repeat another, or that were computed from others. Such links are arithmetic, not findings."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.data.column import Column, spread_rows

_MOST_ROWS = 2000
_LEAST_ROWS = 200
_MOST_COMPARISONS = 4e8
_EVIDENCE = 12.0  # nats: a match must be this surprising, beyond the number of pairs tried
_UNEXPLAINED = 2e-4  # the share of variance that rounding may leave in a computed column
_MOST_SOURCES = 12


class Derivation(NamedTuple):
    kind: str  # "copy", "grouping" or "formula"
    column: Column
    sources: tuple[Column, ...]


def find_derivations(columns: Sequence[Column]) -> list[Derivation]:
    if len(columns) < 2:
        return []
    columns = sorted(columns, key=lambda column: (column.name.casefold(), column.name))
    most_rows = int(np.clip(_MOST_COMPARISONS / len(columns) ** 2, _LEAST_ROWS, _MOST_ROWS))
    rows = spread_rows(len(columns[0].cells), most_rows)
    values = np.stack([column.take(rows).values for column in columns], axis=1)
    groups = _groupings(columns, values)
    copies = np.tril((groups & groups.T) | _same_measurement(columns, values), -1)
    originals = np.flatnonzero(~copies.any(axis=1))
    found = [Derivation("copy", columns[i], (columns[copies[i].argmax()],)) for i in np.flatnonzero(copies.any(axis=1))]
    for place in originals.tolist():
        if len(sources := originals[groups[place, originals]]):
            found.append(Derivation("grouping", columns[place], (columns[sources[0]],)))
    scales = np.array([i for i in originals if columns[i].ordered or len(columns[i].levels or ()) == 2], np.int64)
    flags = np.array([i for i in originals if len(columns[i].levels or ()) == 2], np.int64)
    reported = [{derivation.column, *derivation.sources} for derivation in found]
    for place, sources in (*_formulas(values, scales), *_any_of(values, flags)):
        involved = {columns[place], *(columns[i] for i in sources)}
        if involved not in reported:
            reported.append(involved)
            found.append(Derivation("formula", columns[place], tuple(columns[i] for i in sources)))
    return found


def _surprise(sizes: Floats | Ints) -> Floats:
    """Of guessing each row's level, in nats. `sizes` is [level, ...]."""
    return (sizes * np.log(np.maximum(sizes.sum(axis=0), 1) / np.maximum(sizes, 1))).sum(axis=0)


def beyond_coincidence(sizes: Ints, n_columns: int) -> bool:
    """Whether no two of so many columns would split the rows alike by chance, into groups of these sizes."""
    return bool(_surprise(sizes) > _needed(n_columns))


def _needed(n_columns: int) -> float:
    return float(_EVIDENCE + 2 * np.log(n_columns))


def _groupings(columns: Sequence[Column], values: Floats) -> Bools:
    """[a, b] is whether the categories of a follow from b: from its level, or from the band that it lies in."""
    follows = np.zeros((len(columns), len(columns)), np.bool_)
    categorical = np.array([column.levels is not None for column in columns])
    known = ~np.isnan(values)
    for place in np.flatnonzero(categorical):
        masks = [values[:, place] == level for level in np.unique(values[known[:, place], place])]
        if len(masks) < 2:
            continue
        lows = np.array([np.fmin.reduce(values[mask]) for mask in masks])
        highs = np.array([np.fmax.reduce(values[mask]) for mask in masks])
        sizes = np.array([known[mask].sum(axis=0) for mask in masks], np.float64)
        needed = _needed(len(columns))
        banded = ~(np.sort(lows, axis=0)[1:] <= np.sort(highs, axis=0)[:-1]).any(axis=0)
        follows[place] |= banded & ~categorical & (_surprise(sizes) > needed + len(masks) * np.log(len(masks)))
        for other in np.flatnonzero(categorical & ~(lows < highs).any(axis=0)):
            shares = np.bincount(np.nan_to_num(lows[:, other]).astype(np.intp), sizes[:, other])
            follows[other, place] = _surprise(shares) > needed + len(masks) * np.log(len(shares))
    np.fill_diagonal(follows, False)
    return follows


def _same_measurement(columns: Sequence[Column], values: Floats) -> Bools:
    """Pairs that lie on a straight line wherever both are known, as one measurement in two units does."""
    known = (~np.isnan(values) & [column.levels is None for column in columns]).astype(np.float64)
    scaled = _standardised(values) * known
    with np.errstate(all="ignore"):
        shared, sums = known.T @ known, scaled.T @ known
        spread = (scaled**2).T @ known - sums**2 / shared
        fit = (scaled.T @ scaled - sums * sums.T / shared) ** 2 / (spread * spread.T)
    return (shared >= 10) & (np.minimum(spread, spread.T) > 1e-6) & (fit > 1 - _UNEXPLAINED)


def _standardised(values: Floats) -> Floats:
    """With zero where missing."""
    known = ~np.isnan(values)
    bounded = np.nan_to_num(values) / np.maximum(np.abs(np.nan_to_num(values)).max(axis=0), 1e-300)
    centred = (bounded - bounded.sum(axis=0) / np.maximum(known.sum(axis=0), 1)) * known
    return centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)


def _formulas(values: Floats, places: Ints) -> Iterator[tuple[int, Ints]]:
    """Sums, such as a score, and through logarithms products and ratios, such as body mass index."""
    positive = places[~(values[:, places] <= 0).any(axis=0)]
    for among, scale in ((places, values[:, places]), (positive, np.log(values[:, positive]))):
        chosen, complete = _complete_block(scale)
        if len(chosen) < 3:
            continue
        scaled = _standardised(scale[complete][:, chosen])
        varied = (scaled != np.median(scaled, axis=0)).sum(axis=0) >= 1
        for place, sources in _collinear(scaled[:, varied]):
            # A few rare values can line up by chance.
            if (scaled[:, varied][:, place] != np.median(scaled[:, varied][:, place])).sum() >= 10 + len(sources):
                yield among[chosen[varied][place]], among[chosen[varied][sources]]


def _complete_block(values: Floats) -> tuple[Ints, Bools]:
    """As many columns as leave enough complete rows for a regression, and those rows."""
    known = ~np.isnan(values)
    chosen, complete = list[int](), np.ones(len(values), np.bool_)
    for place in np.argsort(-known.sum(axis=0), kind="stable"):
        if (complete & known[:, place]).sum() >= 20 + 2 * len(chosen):
            chosen.append(int(place))
            complete &= known[:, place]
    return np.array(sorted(chosen), np.int64), complete


def _collinear(scaled: Floats) -> Iterator[tuple[int, Ints]]:
    """Each column that others explain, with the fewest that do. Of such a set, the best explained is reported."""
    correlation = scaled.T @ scaled + 1e-9 * np.eye(scaled.shape[1])
    left = np.arange(len(correlation))
    while len(left) > 2:
        precision = np.linalg.inv(correlation[np.ix_(left, left)])
        target = int(precision.diagonal().argmax())
        if precision[target, target] * _UNEXPLAINED < 1:
            return
        by_weight = [i for i in np.argsort(-np.abs(precision[target]), kind="stable") if i != target]
        for count in range(1, min(_MOST_SOURCES, len(by_weight)) + 1):
            sources = np.sort(left[by_weight[:count]])
            shared = correlation[sources, left[target]]
            unexplained = 1 - shared @ np.linalg.solve(correlation[np.ix_(sources, sources)], shared)
            # Many related measurements can come close to another by themselves, so a long formula must be exact.
            if unexplained < (_UNEXPLAINED if count <= 3 else 1e-6):
                yield int(left[target]), sources
                break
        left = np.delete(left, target)


def _any_of(values: Floats, places: Ints) -> Iterator[tuple[int, Ints]]:
    """Yes/no columns that say whether any of some others is yes, as a composite endpoint does."""
    flags = values[:, places]
    ones, zeros = flags == 1, flags == 0
    rare = np.where(ones.sum(axis=0) <= zeros.sum(axis=0), ones, zeros)
    for holds, fails in ((ones, zeros), (zeros, ones)):
        implies = (rare.T.astype(np.float32) @ fails.astype(np.float32) == 0) & (rare.sum(axis=0) >= 3)[:, None]
        np.fill_diagonal(implies, False)
        for target in np.flatnonzero(
            (implies.sum(axis=0) >= 2) & (holds.sum(axis=0) >= 20) & (fails.sum(axis=0) >= 20)
        ):
            sources, uncovered = [], holds[:, target] & ~np.isnan(flags[:, implies[:, target]]).any(axis=1)
            candidates = np.flatnonzero(implies[:, target])
            while (gains := rare[uncovered][:, candidates].sum(axis=0)).any():
                sources.append(candidates[gains.argmax()])
                uncovered &= ~rare[:, sources[-1]]
            if not uncovered.any() and 2 <= len(sources) <= _MOST_SOURCES:
                yield places[target], places[np.sort(sources)]
