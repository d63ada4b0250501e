"""What every algorithm is given and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from bnexplore.arrays import Bools
from bnexplore.graphs.knowledge import Constraints
from bnexplore.scores.scorer import Scorer
from bnexplore.search.gains import Gains

if TYPE_CHECKING:
    from bnexplore.search.settings import SearchSettings


class Problem(NamedTuple):
    """Variables are numbered in tie-breaking order: of two equally good moves, take the one found first."""

    scorer: Scorer
    constraints: Constraints
    names: list[str]
    settings: "SearchSettings"
    gains: Gains | None = None  # from earlier searches under the same constraints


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
