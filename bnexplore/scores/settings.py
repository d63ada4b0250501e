"""The settings that define how a network is scored."""

import math
from itertools import takewhile
from typing import Annotated

from pydantic import Field

from bnexplore.core.settings import OneOf, Settings
from bnexplore.core.wording import listed
from bnexplore.scores.basis import ModelScore
from bnexplore.scores.catalogue import SCORES

ESS_USERS = listed(score.label for score in SCORES.values() if score.uses_ess)

ScoreName = Annotated[
    str,
    OneOf("score", SCORES),
    Field(title="Score", description="How fit is weighed against simplicity. Stricter scores give fewer links."),
]
Ess = Annotated[
    float,
    Field(
        ge=1e-6,
        le=1e6,
        title="Equivalent sample size",
        description=f"The weight of the prior of {ESS_USERS}, in patients. Higher values give more links.",
    ),
]
MOST_PARENTS = 30
_FEWEST_ENUMERATED = 5
MaxParents = Annotated[
    int | None,
    Field(
        ge=0,
        le=MOST_PARENTS,
        title="Parent limit",
        description="The most arrows that may point into one variable. Unless you give a number, it follows the score: "
        "low with bins, where each parent multiplies the size of a table, and high without.",
    ),
]


class ScoreSettings(Settings):
    score: ScoreName = "bic"
    ess: Ess = 10.0

    @property
    def binned(self) -> bool:
        return SCORES[self.score].binned

    def most_enumerable(self, n_variables: int) -> int:
        """The highest parent limit at which a score without bins can try every set of parents, but at least five."""
        score, limits = SCORES[self.score], range(_FEWEST_ENUMERATED, min(n_variables, MOST_PARENTS))
        assert isinstance(score, ModelScore)
        return max(
            takewhile(lambda it: count_sets(n_variables - 1, it) <= score.enumerable, limits), default=limits.start
        )


def count_sets(n: int, largest: int) -> int:
    """How many sets of at most `largest` of n variables there are."""
    return sum(math.comb(n, size) for size in range(largest + 1))
