"""What every way of computing a posterior is given."""

from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Constraints, Knowledge
from bnexplore.posterior.settings import PosteriorSettings
from bnexplore.scores.catalogue import SCORES
from bnexplore.scores.scorer import Scorer, new_scorer, scorer_of

MAX_PARENT_SETS = 300_000  # that are all scored, for each variable


class Problem(NamedTuple):
    """Variables are numbered in the scorer's order, which doesn't depend on that of the columns."""

    scorer: Scorer
    constraints: Constraints
    before: Floats  # [a, b]: the believed probability that a comes before b
    settings: PosteriorSettings

    def new_scorer(self) -> Scorer:
        """One for another thread or process. The formula's address holds in one process only."""
        formula = self.scorer.formula._replace(address=SCORES[self.settings.score].compiled.address)
        return scorer_of(self.scorer.data, formula, self.constraints.max_parents)


def new_problem(data: Dataset, settings: PosteriorSettings, knowledge: Knowledge) -> Problem:
    constraints = knowledge.constraints(data.variables, settings.max_parents)
    scorer = new_scorer(data, settings, constraints.max_parents)
    order = scorer.data.column
    before = knowledge.precedence(data.variables)[np.ix_(order, order)]
    if settings.method == "random":
        before[:] = 0.5
    # Keeps the odds finite for a belief so weak that 1 − p rounds to 1.
    return Problem(scorer, constraints.reordered(order), before.clip(1e-15, 1 - 1e-15), settings)
