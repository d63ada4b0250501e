"""The settings of a structure search."""

from typing import Annotated

from pydantic import Field

from bnexplore.core.settings import OneOf, Option, Seed
from bnexplore.core.wording import listed
from bnexplore.scores.catalogue import SCORES
from bnexplore.scores.settings import MOST_PARENTS, MaxParents, ScoreSettings
from bnexplore.search.algorithms import ALGORITHMS

PARENTS_WITH_BINS = 4
TIES = {
    "data": Option("By the data", "The order of rows and columns then changes nothing."),
    "random": Option("At random", "Each seed shows another network that the search could as well have ended in."),
}


class SearchSettings(ScoreSettings):
    algorithm: Annotated[str, OneOf("algorithm", ALGORITHMS)] = Field(
        "best", title="Algorithm", description="How networks are searched. A more thorough search finds a better score."
    )
    max_parents: MaxParents = None
    tabu_length: int = Field(
        15,
        ge=0,
        le=1000,
        title="Tabu length",
        description="Recent moves that tabu search may not undo. 0 is hill climbing.",
    )
    patience: int = Field(
        15,
        ge=0,
        le=10_000,
        title="Tabu patience",
        description="Moves in a row without a new best before tabu search stops.",
    )
    restarts: int = Field(
        3,
        ge=0,
        le=10_000,
        title="Restarts per variable",
        description="How long “Best available” searches when it can't prove its answer. More may find a better score.",
    )
    alpha: float = Field(
        0.05,
        ge=1e-12,
        le=0.5,
        title="Significance level",
        description="PC keeps a link if every test of it has a p-value below this. Higher values give more links.",
    )
    order: tuple[str, ...] = Field(
        (), title="Order", description="The variables that K2 search puts first, earliest first. The rest follow."
    )
    ties: Annotated[str, OneOf("way to break ties", TIES)] = Field(
        "data", title="Break ties", description="Equally good moves are common, and the one taken shapes the network."
    )
    seed: Seed = 0

    @property
    def search(self) -> "SearchSettings":
        """These settings alone, without those that a subclass adds."""
        return SearchSettings(**{name: getattr(self, name) for name in SearchSettings.model_fields})

    def parent_limit(self, n_variables: int) -> int:
        if self.max_parents is not None:
            return self.max_parents
        if self.binned:
            return PARENTS_WITH_BINS
        return self.most_enumerable(n_variables) if self.algorithm == "exact" else MOST_PARENTS

    @property
    def uses_score(self) -> bool:
        """PC has one test for all scores with bins, and otherwise the score's own."""
        return ALGORITHMS[self.algorithm].uses_score or not self.binned

    @property
    def label(self) -> str:
        """Such as "Tabu search · BIC"."""
        algorithm = ALGORITHMS[self.algorithm]
        return f"{algorithm.label} · {SCORES[self.score].label}" if self.uses_score else algorithm.label

    @property
    def objection(self) -> str | None:
        """Why the algorithm and the score don't go together, if they don't."""
        algorithm, score = ALGORITHMS[self.algorithm], SCORES[self.score]
        if score.equivalent or not algorithm.needs_equivalent_score:
            return None
        suitable = listed(
            (other.label for other in SCORES.values() if other.equivalent and other.binned == score.binned), "or"
        )
        return (
            f"{algorithm.label} needs a score that rates equivalent networks alike, and {score.label} does not. "
            f"Use {suitable}, or another algorithm."
        )
