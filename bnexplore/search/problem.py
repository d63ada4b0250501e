"""What every algorithm is given and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from bnexplore.core.arrays import Bools
from bnexplore.graphs.knowledge import Constraints
from bnexplore.scores.scorer import Scorer
from bnexplore.search.delta_scores import DeltaScores


class Tuning(NamedTuple):
    """Those of the `SearchSettings` that an algorithm reads."""

    tabu_length: int
    patience: int
    restarts: int
    alpha: float
    order: tuple[str, ...]
    seed: int


class Problem(NamedTuple):
    """Variables are numbered in tie-breaking order: of two equally good moves, take the one found first."""

    scorer: Scorer
    constraints: Constraints
    names: list[str]
    settings: Tuning
    deltas: DeltaScores | None = None  # from earlier searches under the same constraints
    childless: int = -1  # a time-to-event outcome


class Found(NamedTuple):
    dag: Bools
    optimal: bool = False


@dataclass(frozen=True)
class Algorithm:
    label: str
    description: str
    search: Callable[[Problem], Found]
    needs_equivalent_score: bool = False
    uses_score: bool = True
