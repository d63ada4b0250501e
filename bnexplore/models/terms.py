"""The terms that the outcome's regression may have, as columns that can be computed for any patient.

A measurement's *link* is a straight line in its normal score, in its own value, or in any blend of the two. Its *curve*
adds a U and an S. An ordered variable's link is a trend, and its curve frees each level. An unordered variable's link
is all its contrasts. The predictors that are most associated with the outcome may also interact in pairs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.data.column import Column
from bnexplore.data.values import embedding_of

LINK, CURVE, INTERACTION = range(3)
MOST_PREDICTORS = 60
_MOST_COEFFICIENTS = 240  # of links, and as many again of curves and interactions
_MOST_INTERACTING, _WIDEST_INTERACTION = 6, 6
_KNOTS = np.array([0, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99, 1])  # as quantiles
_GRID = np.linspace(0, 1, 5)[:-1]  # between two knots
_NEGLIGIBLE = 0.02  # a standard deviation


class Shape(NamedTuple):
    """A predictor's columns, tabulated at some values or at each level, and linear in between."""

    values: Floats
    link: Floats  # [value, column]
    curve: Floats
    interacting: int  # how many of the link's columns enter interactions

    def at(self, table: Floats, values: Floats) -> Floats:
        """[row, column], with NaN where the value is. Beyond the observed range a column stays as at its end."""
        columns = [np.interp(values, self.values, column) for column in table.T]
        return np.reshape(columns, (table.shape[1], len(values))).T


class Term(NamedTuple):
    kind: int
    predictors: tuple[int, ...]
    width: int


@dataclass(frozen=True, eq=False)
class Terms:
    shapes: Sequence[Shape]
    terms: Sequence[Term]

    @cached_property
    def owner(self) -> Ints:
        """Each column's term."""
        return np.repeat(np.arange(len(self.terms)), [term.width for term in self.terms])

    @cached_property
    def kinds(self) -> Ints:
        return np.array([term.kind for term in self.terms], np.int64)

    def columns_of(self, predictor: int) -> Bools:
        return np.array([predictor in term.predictors for term in self.terms], np.bool_)[self.owner]

    def design(self, values: Floats) -> Floats:
        """From [predictor, row] to [row, column], with NaN in the columns of an unknown value."""
        links = [shape.at(shape.link, own) for shape, own in zip(self.shapes, values, strict=True)]
        parts = [np.empty((values.shape[1], 0))]
        for kind, (first, *others), width in self.terms:
            if kind == INTERACTION:
                a, b = (links[it][:, : self.shapes[it].interacting] for it in (first, *others))
                parts.append((a[:, :, None] * b[:, None]).reshape(-1, width))
            else:
                shape = self.shapes[first]
                parts.append(links[first] if kind == LINK else shape.at(shape.curve, values[first]))
        return np.hstack(parts)


def varies(column: Column) -> bool:
    recorded = column.cells[~column.missing]
    return bool((recorded != recorded[:1]).any())


def screen(predictors: Sequence[Column], outcome: Column, equations: int, pinned: Sequence[str]) -> list[Column]:
    """Those that vary, the most associated with the outcome first, and no more than a regression can take."""
    response = embedding_of(outcome)

    def rank(column: Column) -> tuple[bool, float, str]:
        own, known = embedding_of(column), np.count_nonzero(~column.missing)
        products = own.vectors[: own.width].astype(np.float64) @ response.vectors[: response.width].T
        # A score test's χ², made comparable between degrees of freedom by Fisher's normal approximation.
        strength = np.sqrt(2 * (products**2).sum() / known) - np.sqrt(2 * products.size - 1)
        return not (column.always_keep or column.name in pinned), -round(float(strength), 4), column.name

    ranked = sorted(filter(varies, predictors), key=rank)
    widths = np.cumsum([2 if it.levels is None else embedding_of(it).width for it in ranked]) * equations
    return ranked[: np.clip(widths.searchsorted(_MOST_COEFFICIENTS, "right"), 1, MOST_PREDICTORS)]


def terms_of(predictors: Sequence[Column], equations: int) -> Terms:
    """`predictors` are in the order of `screen`."""
    shapes = [(_measured if it.levels is None else _levelled)(it) for it in predictors]
    further = [
        Term(INTERACTION, (a, b), width)
        for a, b in combinations(range(min(len(shapes), _MOST_INTERACTING)), 2)
        if (width := shapes[a].interacting * shapes[b].interacting) <= _WIDEST_INTERACTION
    ]
    further += [Term(CURVE, (place,), it.curve.shape[1]) for place, it in enumerate(shapes) if it.curve.size]
    affordable = (np.cumsum([term.width for term in further]) * equations).searchsorted(_MOST_COEFFICIENTS, "right")
    links = [Term(LINK, (place,), shape.link.shape[1]) for place, shape in enumerate(shapes)]
    return Terms(shapes, links + further[:affordable])


def _measured(column: Column) -> Shape:
    observed = np.sort(column.cells[~column.missing])
    knots = np.unique(np.quantile(observed, _KNOTS, method="nearest"))
    places = np.append(np.add.outer(np.arange(len(knots) - 1), _GRID), len(knots) - 1)
    values, scores = (np.interp(places, np.arange(len(knots)), it) for it in (knots, _scores(observed, knots)))
    # Each observation counts towards the two tabulated values around it.
    position = np.interp(observed, values, np.arange(len(values)))
    below, above = position.astype(np.int64), position % 1
    counts = np.bincount(below, 1 - above, len(values)) + np.bincount(below + 1, above, len(values) + 1)[:-1]
    shares = counts / len(observed)
    scores = _standardised(scores, shares)
    # So that an outlier has no more leverage than its rank gives it.
    low, high = np.quantile(observed, [0.005, 0.995], method="nearest")
    own = _standardised(values.clip(low, high) / max(abs(low), abs(high)), shares) if low < high else scores
    link = np.column_stack([own + scores, own - scores]) / 2
    link = link[:, np.sqrt(shares @ link**2) > _NEGLIGIBLE]
    bends = np.column_stack([3 * np.sqrt(1 + scores**2), 3 * np.tanh(1.5 * scores)])
    return Shape(values, link, _beyond(bends, link, shares), 1)


def _levelled(column: Column) -> Shape:
    observed, values = np.sort(column.cells[~column.missing]), np.arange(len(column.levels or ()), dtype=np.float64)
    shares = np.bincount(observed, minlength=len(values)) / len(observed)
    indicators, link = np.sqrt(2) * np.eye(len(values)), np.empty((len(values), 0))
    if column.ordered and np.count_nonzero(shares) > 2:
        link = _standardised(_scores(observed, values), shares)[:, None]
        return Shape(values, link, _beyond(indicators, link, shares), 1)
    contrasts = _beyond(indicators, link, shares, 1e-6)
    return Shape(values, contrasts, link, contrasts.shape[1])


def _scores(ascending: Floats, values: Floats) -> Floats:
    """Normal scores of the middle ranks."""
    from scipy.special import ndtri  # Slow to import.

    ranks = (ascending.searchsorted(values) + ascending.searchsorted(values, "right")) / 2
    return ndtri((ranks + 0.5) / (len(ascending) + 1))


def _standardised(values: Floats, shares: Floats) -> Floats:
    centred = values - shares @ values
    return centred / np.sqrt(shares @ centred**2)


def _beyond(columns: Floats, given: Floats, shares: Floats, least: float = _NEGLIGIBLE) -> Floats:
    """What the columns add to a constant and the `given` ones, rotated to be uncorrelated among the patients."""
    given, roots = np.column_stack([np.ones(len(shares)), given]), np.sqrt(shares)[:, None]
    rest = columns - given @ np.linalg.lstsq(roots * given, roots * columns, rcond=None)[0]
    _, spreads, axes = np.linalg.svd(roots * rest, full_matrices=False)
    return rest @ axes[spreads > least].T
