"""A data set's values without bins, and the numbers that stand for them in a model.

A measurement or an ordered variable becomes *normal scores*: each distinct value is replaced by the mean of a standard
normal variable over that value's share of the ranks, (φ(Φ⁻¹(a)) − φ(Φ⁻¹(b))) / (b − a) for the quantiles a to b. So
units, skew and outliers change nothing, and tied values stay tied. Unordered levels become orthonormal contrasts. A
time to event becomes its martingale residual: the event indicator less the cumulative hazard at the patient's time.
"""

import hashlib
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple, Protocol
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.errors import InputError
from bnexplore.data.codes import GAP, level_sizes
from bnexplore.data.column import EVENT, Column, frequency_ranks
from bnexplore.data.survival import estimate_curves

# The regression that suits a variable. Kernels compile these in: naming bnexplore.core.jit keys their cache on them.
LINEAR, MULTINOMIAL, ORDINAL, COX = range(4)
N_IMPUTATIONS = 10


class Embedding(NamedTuple):
    """A column as vectors with mean 0 and variance 1 over its observed cells."""

    kind: int
    vectors: NDArray[np.float32]  # [vector, row]
    width: int  # how many stand for it in a linear model. An ordered variable's others free it from a straight line.
    support: list[int]  # for each of those, the number of patients who set it apart from the rest
    concentration: int  # higher with more ties


_embeddings: WeakKeyDictionary[Column, Embedding] = WeakKeyDictionary()


def embedding_of(column: Column) -> Embedding:
    if column not in _embeddings:
        embed = _embed_event if column.follow_up else _embed_measurement if column.levels is None else _embed_levels
        _embeddings[column] = embed(column)
    return _embeddings[column]


def _embed_measurement(column: Column) -> Embedding:
    order = column.cells.argsort()
    ascending = column.cells.take(order)
    known = int(ascending.searchsorted(np.nan))
    changes = np.ones(known + 1, np.bool_)
    np.not_equal(ascending[1:known], ascending[:known][:-1], out=changes[1:-1])
    edges, vectors = changes.nonzero()[0], np.zeros((1, len(order)), np.float32)
    sizes = edges[1:] - edges[:-1]
    vectors[0, order[:known]] = _normal_scores(edges, sizes).repeat(sizes)
    return Embedding(LINEAR, vectors, 1, [known - int(sizes.max(initial=0))], int(sizes @ sizes))


def _embed_levels(column: Column) -> Embedding:
    """Each level is contrasted with all commoner ones, so a rare level is confined to a vector of its own."""
    assert column.levels is not None
    sizes = level_sizes(column.cells, len(column.levels))
    counts, seen = sizes.tolist(), np.flatnonzero(sizes)
    known, rarest_first = sum(counts), frequency_ranks(sizes, column.levels).argsort()[: len(seen)].tolist()[::-1]
    ordinal = column.ordered and len(seen) > 2
    lookup, commoner = np.zeros((max(len(seen) - 1, 1), GAP + 1), np.float32), known
    for place, level in enumerate(rarest_first[: len(seen) - 1 - ordinal]):
        commoner -= counts[level]
        scale = (known / (counts[level] * commoner * (counts[level] + commoner))) ** 0.5
        lookup[place + ordinal, level] = commoner * scale
        lookup[place + ordinal, rarest_first[place + 1 :]] = -counts[level] * scale
    support = [counts[level] for level in rarest_first[:-1]] or [0]
    if ordinal:
        lookup[0, seen], support = _normal_scores(np.append(0, sizes[seen].cumsum()), sizes[seen]), [sum(support)]
    vectors = lookup.take(column.cells, axis=1)
    return Embedding(ORDINAL if ordinal else MULTINOMIAL, vectors, len(support), support, int(sizes @ sizes))


def _embed_event(column: Column) -> Embedding:
    assert column.follow_up is not None
    time, status = column.follow_up.time, column.follow_up.status
    curves = estimate_curves(time, status)
    residuals = (status == EVENT) - curves.hazard[curves.place(time)]
    vectors = (residuals / (residuals.std() or 1)).astype(np.float32)[None]
    return Embedding(COX, vectors, 1, [int(np.count_nonzero(status == EVENT))], len(time) ** 2)


def _normal_scores(edges: Ints, sizes: Ints) -> Floats:
    """Of the groups of ranks between `edges`, scaled to a variance of 1."""
    if len(sizes) < 2:
        return np.zeros(len(sizes))
    density = _densities(int(edges[-1])).take(edges)
    totals = density[:-1] - density[1:]
    scores = totals / sizes
    return scores * (edges[-1] / (scores @ totals)) ** 0.5


@lru_cache(maxsize=4)
def _densities(n: int) -> Floats:
    """Proportional to φ(Φ⁻¹(i / n)), for i from 0 to n."""
    from scipy.special import ndtri  # Slow to import.

    return np.exp(-(ndtri(np.arange(n + 1) / n) ** 2) / 2)


class Donors(Protocol):
    """Imputations in which each missing cell takes the value of an observed cell of its column."""

    @property
    def digest(self) -> str: ...

    def rows(self, name: str, number: int) -> Ints | None:
        """For each row, the row whose value it has in that imputation. None if the column is complete."""


@dataclass(frozen=True, eq=False)
class Values:
    """Rows are picked, and missing values imputed, only when a score asks. So scores with bins pay nothing for this."""

    columns: tuple[Column, ...]
    donors: Donors | None = None
    refusal: str = ""  # why no score without bins can take them
    number: int = 0  # of the imputation
    picks: tuple[Ints | dict[str, Ints], ...] = ()  # rows taken in turn: of all columns, or of each by itself

    def picked(self, column: Column, cells: Any) -> Any:
        """Any array that follows the column's cells on its last axis, as the data set's rows, imputed."""
        if self.refusal:
            raise InputError(self.refusal)
        rows = self.picked_rows(column.name, self.donors.rows(column.name, self.number) if self.donors else None)
        return cells if rows is None else cells.take(rows, axis=-1)

    def picked_rows(self, name: str, rows: Ints | None) -> Ints | None:
        """Those of `rows` that the data set holds. None stands for all rows, in order."""
        for pick in self.picks:
            picked = pick[name] if isinstance(pick, dict) else pick
            rows = picked if rows is None else rows[picked]
        return rows

    def keep(self, places: list[int]) -> "Values":
        return replace(self, columns=tuple(self.columns[place] for place in places))

    def resample(self, rows: Ints, rng: np.random.Generator) -> "Values":
        """With another imputation, which is chosen without advancing `rng`."""
        number = 1 + int(rng.spawn(1)[0].integers(N_IMPUTATIONS)) if self.donors else 0
        return Values(self.columns, self.donors, self.refusal, number, (*self.picks, rows))

    def shuffled(self, orders: dict[str, Ints]) -> "Values":
        return replace(self, picks=(*self.picks, orders))

    @property
    def digest(self) -> str:
        described = ([column.digest for column in self.columns], self.donors and self.donors.digest)
        digest = hashlib.sha256(repr((described, self.refusal, self.number)).encode())
        for pick in self.picks:
            for rows in pick.values() if isinstance(pick, dict) else [pick]:
                digest.update(np.ascontiguousarray(rows).data)
        return digest.hexdigest()
