"""Imputes missing values as values, for the scores without bins: each takes the value of a donor, an observed cell.

The model is a sparse network of regressions. It and the imputation are improved in turn, as in structural EM (Friedman,
1998). A cell is drawn from P(x | parents) Π_children P(child | its parents), by weighing its current value against
some random donors. So the draws agree with curves and interactions, and under a time to event they see the event and
the cumulative hazard (Bartlett et al., 2015).

Imputed cells echo the model that drew them, so a chance arc would grow stronger with each round. An arc therefore stays
only if it passes a likelihood-ratio test on the rows where both its ends were observed.
"""

import hashlib
import zlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from bnexplore.core.arrays import Bools, Ints
from bnexplore.core.tasks import report
from bnexplore.data.column import EVENT, Column, spread_rows
from bnexplore.data.row_order import order_by_value
from bnexplore.data.values import COX, LINEAR, Values, embedding_of
from bnexplore.graphs.knowledge import Constraints
from bnexplore.scores.basis import basis_of
from bnexplore.scores.catalogue import REGRESSION
from bnexplore.scores.regression.families import (
    FittedFamily,
    RegressionFamily,
    choose_terms,
    fit_family,
    fit_rows,
    response_of,
)
from bnexplore.scores.regression.fitter import risk_sets
from bnexplore.scores.regression.score import Responses, responses_of
from bnexplore.scores.scorer import model_scorer
from bnexplore.search.local_search import local_search

_ROUNDS, _STEPS = 3, 4  # A step fits the regressions and redraws every cell.
_FEW_MISSING = 0.02  # Below this share of each column, a second round would see much the same table.
_CANDIDATES = 16
_CHANCE = 0.001
_MOST_ROWS, _MOST_FITTED = 20_000, 200_000  # from which the arcs are learned, and the coefficients
_MOST_PARENTS, _MOST_TRIED, _WIDE = 8, 20, 60  # In a wide table only a variable's closest are tried as its parents.


@dataclass(frozen=True, eq=False)
class RegressionDonors:
    """Imputation 0 is the data set's own. The others, for resamples, each test and fit the model on resampled rows."""

    columns: tuple[Column, ...]
    seed: int
    made: dict[int, dict[str, Ints]] = field(default_factory=dict)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr(([column.digest for column in self.columns], self.seed)).encode()).hexdigest()

    def rows(self, name: str, number: int) -> Ints | None:
        order, first, proposed, seed = self._learned
        if name not in first.donors:
            return None
        if number not in self.made:  # Threads that race here make the same imputation.
            self.made[number] = (
                first.another(proposed, np.random.default_rng([seed, number])) if number else first.donors
            )
        rows = np.arange(len(order))
        rows[order[first.missing[name]]] = order[self.made[number][name]]
        return rows

    @cached_property
    def _learned(self) -> tuple[Ints, "_DonorChain", list[RegressionFamily], int]:
        order = _canonical_order(self.columns)
        columns = tuple(column.take(order) for column in self.columns)
        # Salted with the data, or one unlucky run of random numbers would put the same chance link in many tables.
        salt = sum(zlib.crc32(column.missing.data) for column in columns)
        rng = np.random.default_rng([seed := self.seed << 64 | salt, 0])
        chain = _DonorChain(columns, rng)
        return order, chain, chain.learn(rng), seed


def _canonical_order(columns: tuple[Column, ...]) -> Ints:
    """One that neither the file's order nor a change of units alters, and that suits Cox's model."""
    ranked = [
        replace(it, levels=None, cells=np.where(it.missing, np.nan, embedding_of(it).vectors[0].astype(np.float64)))
        if it.levels is None or it.follow_up
        else it
        for it in columns
    ]
    order = order_by_value(ranked, len(columns[0].cells))
    for follow_up in filter(None, (column.follow_up for column in columns)):
        order = order[risk_sets(follow_up.time[order], follow_up.status[order] == EVENT)[0]]
    return order


class _DonorChain:
    """A table being imputed."""

    digest = ""

    def __init__(
        self, columns: tuple[Column, ...], rng: np.random.Generator, donors: dict[str, Ints] | None = None
    ) -> None:
        self.columns, self.n_rows = columns, len(columns[0].cells)
        incomplete = [it for it in sorted(columns, key=lambda it: it.name) if 0 < it.missing.sum() < self.n_rows]
        self.missing = {it.name: np.flatnonzero(it.missing) for it in incomplete}
        self.observed = {it.name: np.flatnonzero(~it.missing).astype(np.int32) for it in incomplete}
        self.donors = dict(
            donors or {name: rng.choice(self.observed[name], len(it)) for name, it in self.missing.items()}
        )

    def rows(self, name: str, number: int) -> Ints | None:
        if name not in self.donors:
            return None
        rows = np.arange(self.n_rows)
        rows[self.missing[name]] = self.donors[name]
        return rows

    def learn(self, rng: np.random.Generator) -> list[RegressionFamily]:
        """Impute, and return the families last proposed."""
        data, sample = self._completed(), spread_rows(self.n_rows, _MOST_ROWS)
        rounds = _ROUNDS if max(map(len, self.missing.values()), default=0) > _FEW_MISSING * self.n_rows else 1
        for done in range(rounds):
            report(done, rounds, "rounds of filling gaps")
            proposed = _propose(data if len(sample) == self.n_rows else self._completed(sample))
            rows = spread_rows(self.n_rows, _MOST_FITTED) if done == rounds - 1 else sample
            self._settle(data, self._supported(data, proposed, sample), rows, rng)
        return proposed

    def another(self, proposed: list[RegressionFamily], rng: np.random.Generator) -> dict[str, Ints]:
        chain = _DonorChain(self.columns, rng, self.donors)
        data, rows = chain._completed(), rng.integers(self.n_rows, size=self.n_rows)
        chain._settle(data, chain._supported(data, proposed, rows[:_MOST_ROWS]), rows[:_MOST_FITTED], rng)
        return chain.donors

    def _completed(self, *picks: Ints) -> Responses:
        values = Values(self.columns, self, picks=picks)
        return responses_of(values, basis_of(values))

    def _supported(self, data: Responses, proposed: list[RegressionFamily], rows: Ints) -> list[RegressionFamily]:
        """The families that bear on a missing value, each less its weakest parents until all the rest pass."""
        from scipy.special import chdtrc  # Slow to import.

        columns = [self.columns[place] for place in data.basis.column.tolist()]
        known = {place: ~it.missing[rows] for place, it in enumerate(columns) if it.name in self.missing}

        def p_value(family: RegressionFamily, parent: int) -> float:
            seen = rows[np.ones(len(rows), np.bool_) & known.get(family.child, True) & known.get(parent, True)]
            full, reduced = (fit_rows(data, it, seen) for it in (family, family.without(parent)))
            if not (full and reduced and (freedom := full.estimable.sum() - reduced.estimable.sum()) > 0):
                return 1.0
            return float(chdtrc(freedom, max(2 * (full.log_likelihood - reduced.log_likelihood), 0)))

        def is_observed(term: Ints, owners: Ints) -> bool:
            """Not so for the product of a value and a column that says only whether it was recorded."""
            seen = rows[np.ones(len(rows), np.bool_) & known.get(owners[0], True) & known.get(owners[1], True)]
            is_product = min(owners) >= 0 and owners[0] != owners[1] and 0 < len(seen) < len(rows)
            return not is_product or bool(np.ptp(data.basis.vectors[np.ix_(term, seen)], axis=1).all())

        kept = []
        for family in proposed:
            observed = np.array([*map(is_observed, family.terms, family.owners)], np.bool_)
            family = RegressionFamily(family.child, family.terms[observed], family.owners[observed])
            while tested := [it for it in family.parents if it in known or family.child in known]:
                weakest, parent = max((p_value(family, parent), parent) for parent in tested)
                if weakest < _CHANCE:
                    break
                family = family.without(parent)
            kept += [family] * bool(tested)
        return kept

    def _settle(self, data: Responses, families: list[RegressionFamily], rows: Ints, rng: np.random.Generator) -> None:
        names = [self.columns[place].name for place in data.basis.column.tolist()]
        members = [{family.child, *family.parents} for family in families]
        for _ in range(_STEPS):
            fitted = [fit_family(data, it, _with_every_level(data, it.child, rows)) for it in families]
            for variable, name in enumerate(names):
                if name in self.missing:
                    touched = [it for it, among in zip(fitted, members, strict=True) if it and variable in among]
                    self._redraw(data, variable, name, touched, rng)

    def _redraw(
        self, data: Responses, variable: int, name: str, touched: list[FittedFamily], rng: np.random.Generator
    ) -> None:
        rows, observed, vectors = self.missing[name], self.observed[name], data.basis.vectors
        own = range(data.basis.first[variable], data.basis.first[variable + 1])
        candidates = observed.take(rng.integers(len(observed), size=(len(rows), _CANDIDATES if touched else 1)))
        if touched:
            candidates[:, 0] = self.donors[name]

        def lookup(vector: int) -> Any:
            return vectors[vector].take(candidates if vector in own else rows[:, None])

        weights = rng.gumbel(size=candidates.shape)
        for fitted in touched:
            child = fitted.family.child
            response = response_of(data, child).take(candidates if child == variable else rows[:, None])
            weights += fitted.log_density(lookup, response, rows[:, None])
            if child == variable and fitted.kind == LINEAR:  # Donors come with the column's own distribution.
                weights += response**2 / 2
            elif child == variable:
                weights -= np.log(np.bincount(data.codes[child].take(observed)))[response]
        self.donors[name] = chosen = candidates[np.arange(len(rows)), weights.argmax(axis=1)]
        for cells in (*vectors[own.start : own.stop], data.codes[variable]):
            cells[rows] = cells[chosen]


def _with_every_level(data: Responses, child: int, rows: Ints) -> Ints:
    codes = data.codes[child]
    lost = np.flatnonzero(np.bincount(codes.take(rows), minlength=data.levels[child]) == 0)
    return np.append(rows, [np.argmax(codes == level) for level in lost]) if len(lost) else rows


def _propose(data: Responses) -> list[RegressionFamily]:
    n = len(data.levels)
    allowed = ~np.eye(n, dtype=np.bool_) & (_closest(data) if n > _WIDE else True)
    allowed[data.basis.kind == COX] = False
    constraints = Constraints(allowed, np.zeros_like(allowed), min(_MOST_PARENTS, n - 1))
    return choose_terms(
        data, local_search(model_scorer(REGRESSION, data, data.basis.column, data.codes.shape[1]), constraints)
    )


def _closest(data: Responses) -> Bools:
    vectors, starts = data.basis.vectors[1:].astype(np.float64), data.basis.first[:-1] - 1
    # Rounded, since the last digits of a matrix product depend on the number of threads.
    strength = np.add.reduceat(np.add.reduceat((vectors @ vectors.T).round(6) ** 2, starts, 0), starts, 1)
    closest = strength >= np.sort(strength, axis=0)[-_MOST_TRIED - 1]
    return closest | closest.T
