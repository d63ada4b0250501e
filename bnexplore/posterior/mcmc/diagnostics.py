"""Convergence: whether the chains agree well enough for their estimates to be called probabilities.

An arc's Monte Carlo standard error is √(variance of its m batch means / m). Chains can also agree by all staying in one
mode, so the verdict asks for *fresh starts* too: replicas that reached the posterior from the temperature at which the
data are ignored. R-hat and the effective sample size follow Vehtari et al. (2021), Bayesian Analysis 16.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Floats, Ints

FEWEST_BATCHES = 12
FEWEST_SWEEPS = 500
FRESH_STARTS_PER_CHAIN = 3


@dataclass(frozen=True, eq=False, repr=False)
class Diagnostics:
    batch_arcs: Floats  # [chain, batch, child, bit]
    scores: Floats  # [chain, draw]: the log weight of the order or the layers
    fresh_starts: Ints  # [chain]
    sweeps: int  # that each chain's estimate rests on
    steps: int  # of all chains, the warm-up included
    tolerance: float

    @cached_property
    def error(self) -> float:
        """A bound on any arc's sampling error: four standard errors by batch means, or two by whole chains if more."""
        chains, batches = self.batch_arcs.shape[:2]
        if chains < 2:
            return float("nan")
        by_batch = self.batch_arcs.var(axis=(0, 1), ddof=1).max(initial=0) / (chains * batches)
        by_chain = self.batch_arcs.mean(axis=1).var(axis=0, ddof=1).max(initial=0) / chains
        return float(max(4 * np.sqrt(by_batch), 2 * np.sqrt(by_chain)))

    @cached_property
    def doubt(self) -> str | None:
        """Why the estimates can't be trusted, if they can't."""
        chains, batches = self.batch_arcs.shape[:2]
        if chains < 2:
            return "a single chain has nothing to agree with"
        if self.error > self.tolerance:
            return f"an arc may still be off by {min(self.error, 1):.3f}, and the tolerance is {self.tolerance:g}"
        if batches < FEWEST_BATCHES or self.sweeps < FEWEST_SWEEPS:
            return "they ran too briefly to tell"
        if self.fresh_starts.sum() < FRESH_STARTS_PER_CHAIN * chains:
            return "they have made too few fresh starts to rule out that all are stuck in the same place"
        return None

    @property
    def converged(self) -> bool:
        return self.doubt is None

    @property
    def verdict(self) -> str:
        if self.doubt:
            return f"The chains have not converged after {self.steps:,} steps: {self.doubt}."
        return (
            f"The {len(self.scores)} chains agree after {self.steps:,} steps: "
            f"every arc's sampling error is within {self.tolerance:g}."
        )

    @cached_property
    def rhat(self) -> float:
        """The rank-normalised split R-hat of the score. Near 1 when the chains agree."""
        return self._of_scores("rhat", if_constant=1.0)

    @cached_property
    def effective_sample_size(self) -> float:
        """How many independent draws the kept draws are worth, for the bulk of the score."""
        return self._of_scores("ess", if_constant=self.scores.size)

    @property
    def traces(self) -> pd.DataFrame:
        """The score of each kept draw, one column a chain."""
        return pd.DataFrame(self.scores.T, columns=[f"Chain {chain + 1}" for chain in range(len(self.scores))])

    def _of_scores(self, statistic: str, if_constant: float) -> float:
        from arviz_stats.base import array_stats  # Takes over a second to import.

        if len(self.scores) < 2 or self.scores.shape[1] < 4:
            return float("nan")
        # Equivalent orders differ only by rounding, which ranks would magnify.
        scores = (self.scores - self.scores.max()).round(6)
        if not scores.any():
            return float(if_constant)
        with np.errstate(divide="ignore", invalid="ignore"):
            return float(getattr(array_stats, statistic)(scores))

    def __repr__(self) -> str:
        return self.verdict
