"""The settings of a posterior."""

from typing import Annotated

from pydantic import Field

from bnexplore.core.settings import OneOf, Option, Seed
from bnexplore.scores.settings import Ess, MaxParents, ScoreName, ScoreSettings

PARENTS_WITH_BINS, _MOST_WITHOUT_BINS = 5, 8
_MOST_WEIGHED = 17  # variables: a sampler scores the parent sets of a variable and its candidates
METHODS = {
    "auto": Option("Automatic", "Exact where that is quick, otherwise sampling with your beliefs."),
    "exact": Option("Exact", "Adds up every possible network, so there is no sampling error."),
    "random": Option("Plain sampler (Random)", "Tries orders of the variables, and ignores your beliefs about order."),
    "prior": Option("Belief-weighted sampler (Prior)", "Tries orders, and weighs each by the data and your beliefs."),
    "preprior": Option("Belief-guided sampler (PrePrior)", "Tries orders that suit your beliefs. Agrees with Prior."),
    "partition": Option("Layer sampler (Partition)", "Tries layers of variables. Only with all networks equal."),
}
WEIGHTINGS = {
    "dag": Option("All networks equal", "Before the data are seen, all networks are equally likely."),
    "order": Option(
        "Simpler networks favoured",
        "A network counts once for each order of the variables that it fits (the order weighting).",
    ),
}


class PosteriorSettings(ScoreSettings):
    score: ScoreName = "bdeu"
    ess: Ess = 1.0
    max_parents: MaxParents = None
    method: Annotated[str, OneOf("method", METHODS)] = Field(
        default="auto",
        title="Method",
        description="Exact sums have no sampling error. Samplers reach many more variables.",
    )
    weighting: Annotated[str, OneOf("weighting", WEIGHTINGS)] = Field(
        default="dag", title="Weighting", description="What counts as equally likely before the data are seen."
    )
    chains: int = Field(
        default=4,
        ge=1,
        le=64,
        title="Chains",
        description="Independent runs of the sampler. It takes at least two to show that they agree.",
    )
    steps: int = Field(
        default=200_000_000,
        ge=100,
        le=10**12,
        title="Step budget",
        description="The most proposals that the chains may make between them before they give up.",
    )
    stop_early: bool = Field(
        default=True,
        title="Stop on agreement",
        description="Stop once the chains agree, rather than spend the whole budget.",
    )
    tolerance: float | None = Field(
        default=None,
        gt=0,
        le=0.2,
        title="Tolerance",
        description="The sampling error allowed on any arc. If unset, 0.02 up to 20 variables and 0.03 above.",
    )
    candidates: int | None = Field(
        default=None,
        ge=1,
        le=19,
        title="Candidate parents",
        description="How many possible parents a sampler weighs for each variable. "
        "If unset, 16 from 21 to 40 variables, and otherwise all.",
    )
    seed: Seed = 0

    def parent_limit(self, n_variables: int) -> int:
        if self.max_parents is not None:
            return self.max_parents
        if self.binned:
            return PARENTS_WITH_BINS
        return min(self.most_enumerable(min(n_variables, _MOST_WEIGHED)), _MOST_WITHOUT_BINS)

    @property
    def objection(self) -> str | None:
        """Why the method and the weighting don't go together, if they don't."""
        if self.method == "partition" and self.weighting == "order":
            return "The partition sampler counts each network once. Use the weighting “dag”, or another method."
        return None
