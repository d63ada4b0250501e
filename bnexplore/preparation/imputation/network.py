"""Imputes each missing value by a draw from P(missing | observed) under a sparse Bayesian network.

The network and the imputation are improved in turn, as in structural EM (Friedman, 1998) with draws in place of
expectations. Values are drawn, never set to the likeliest: columns that are missing together would then share one
value in those rows, and look linked.
"""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from bnexplore.core.arrays import Bools, Codes, Floats, Ints
from bnexplore.core.tasks import report
from bnexplore.data.codes import GAP, level_sizes, recode
from bnexplore.data.column import Variable, frequency_ranks, spread_rows
from bnexplore.data.imputation import Imputation
from bnexplore.preparation.imputation.gibbs import (
    MissingCells,
    Model,
    draw_from_parents,
    estimate,
    locate_missing,
    new_model,
    redraw,
)
from bnexplore.preparation.imputation.structure import propose_arcs, related_groups, supported_arcs

N_IMPUTATIONS = 20
_MOST_ROWS = 20_000  # from which the arcs are learned; probabilities come from all rows
_ROUNDS = 4
_STEPS = 4  # of estimating and redrawing, in each round
_FEW_MISSING = 0.02  # Below this share of each column, a second round would see much the same table.


@dataclass(frozen=True, eq=False)
class _Chain:
    """A table being imputed. `codes` changes in place."""

    codes: Codes
    missing_cells: MissingCells
    arity: Ints
    shares: Floats

    def start(self, rng: np.random.Generator) -> None:
        """Draw each missing value from its own column alone."""
        model = new_model(np.zeros((len(self.arity),) * 2, np.bool_), self.arity, self.shares)
        model.tables[:] = self.shares[np.arange(self.shares.shape[1]) < self.arity[:, None]]
        redraw(model, self.codes, self.missing_cells, rng)

    def settle(self, arcs: Bools, weights: Floats, steps: int, rng: np.random.Generator) -> Model:
        model = new_model(arcs, self.arity, self.shares)
        for _ in range(steps):
            estimate(model, self.codes, weights)
            redraw(model, self.codes, self.missing_cells, rng)
        return model

    def supported(self, arcs: Bools, weights: Floats) -> Bools:
        return supported_arcs(arcs, self.codes, self.missing_cells.mask, self.arity, weights)

    def copy(self) -> "_Chain":
        return _Chain(self.codes.copy(), self.missing_cells, self.arity, self.shares)


@dataclass(frozen=True, eq=False)
class NetworkImputations:
    """Other imputations, each made when first drawn.

    Each tests the arcs and estimates the probabilities anew under random row weights (the Bayesian bootstrap), so
    they differ by the uncertainty of the model as well as by the luck of the draw.
    """

    chain: _Chain
    proposed: Bools
    levels: Codes  # [variable, rank]: from the chain's numbering of levels to the data set's
    seed: int
    made: dict[int, Codes] = field(default_factory=dict)

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(str(self.seed).encode())
        for array in (
            self.chain.codes,
            self.chain.missing_cells.rows,
            self.chain.missing_cells.marks,
            self.proposed,
            self.levels,
        ):
            digest.update(array.tobytes())
        return digest.hexdigest()

    def draw(self, rng: np.random.Generator) -> Codes:
        number = int(rng.integers(N_IMPUTATIONS))
        if number not in self.made:  # Threads that race here make the same imputation.
            own_rng, chain = np.random.default_rng([self.seed, 1, number]), self.chain.copy()
            weights: Floats = own_rng.standard_exponential(chain.codes.shape[1:])
            chain.settle(chain.supported(self.proposed, weights), weights, _STEPS, own_rng)
            self.made[number] = self.values_in(chain)
        return self.made[number]

    def values_in(self, chain: _Chain) -> Codes:
        missing = (codes.take(chain.missing_cells.of(place)) for place, codes in enumerate(chain.codes))
        return np.concatenate([recode(codes, levels) for codes, levels in zip(missing, self.levels, strict=True)])


def impute_from_network(codes: Codes, variables: Sequence[Variable], seed: int) -> tuple[Codes, Imputation]:
    """`codes` is [variable, row], with `GAP` in each missing value."""
    mask = codes == GAP
    chain, order, levels = _canonical_chain(codes, mask, variables)
    # Salted with the data, or one unlucky run of random numbers would put the same chance link in many tables.
    seed = seed << 32 | zlib.crc32(chain.codes.data)
    others = NetworkImputations(chain, _impute(chain, np.random.default_rng([seed, 0])), levels, seed)
    places = order.argsort()
    slots = np.concatenate([np.arange(*chain.missing_cells.marks[place, [0, -1]]) for place in places])
    return np.stack([recode(chain.codes[place], levels[place]) for place in places]), Imputation(mask, others, slots)


def _canonical_chain(codes: Codes, mask: Bools, variables: Sequence[Variable]) -> tuple[_Chain, Ints, Codes]:
    """Variables and levels are renumbered by their counts, so that the order of neither can change a draw."""
    arity = np.array([len(variable.levels) for variable in variables])
    sizes = [level_sizes(column, size) for column, size in zip(codes, arity, strict=True)]
    keys = [(sorted(sizes[i].tolist()), v.name.casefold(), v.name) for i, v in enumerate(variables)]
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__))
    renumbered = np.empty_like(codes)
    shares, levels = np.zeros((len(arity), arity.max())), np.zeros((len(arity), arity.max()), np.uint8)
    for place, original in enumerate(order):
        names = [""] * arity[original] if variables[original].cuts else variables[original].levels
        ranks = frequency_ranks(sizes[original], names)
        levels[place, ranks] = np.arange(len(ranks))
        renumbered[place] = recode(codes[original], ranks, gap=0)
        # A resample may have lost every value of a column.
        shares[place, ranks] = sizes[original] / sizes[original].sum() if sizes[original].any() else 1 / len(ranks)
    return _Chain(renumbered, locate_missing(mask[order]), arity[order], shares), order, levels


def _impute(chain: _Chain, rng: np.random.Generator) -> Bools:
    """Fill the chain's table, and return the arcs last proposed."""
    n_rows = chain.codes.shape[1]
    if n_rows <= _MOST_ROWS:
        return _learn(chain, rng)[0]
    rows = spread_rows(n_rows, _MOST_ROWS)
    sample = _Chain(
        chain.codes.take(rows, 1), locate_missing(chain.missing_cells.mask.take(rows, 1)), chain.arity, chain.shares
    )
    proposed, arcs, model = _learn(sample, rng)
    draw_from_parents(model, chain.codes, chain.missing_cells, rng)
    for _ in range(2):
        redraw(model, chain.codes, chain.missing_cells, rng)
    chain.settle(arcs, np.ones(n_rows), 1, rng)
    return proposed


def _learn(chain: _Chain, rng: np.random.Generator) -> tuple[Bools, Bools, Model]:
    weights = np.ones(chain.codes.shape[1])
    groups = related_groups(chain.codes, chain.missing_cells.mask)
    rounds = _ROUNDS if np.ptp(chain.missing_cells.marks, axis=1).max() > _FEW_MISSING * len(weights) else 1
    chain.start(rng)
    for done in range(rounds):
        report(done, rounds, "rounds of filling gaps")
        proposed = propose_arcs(chain.codes, chain.arity, groups)
        arcs = chain.supported(proposed, weights)
        model = chain.settle(arcs, weights, _STEPS, rng)
    return proposed, arcs, model
