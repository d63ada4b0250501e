"""What is asked, and what the user's knowledge says came before and after the exposure."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import Field

from bnexplore.analysis.sizes.terms import Patients, Regressor, Target
from bnexplore.core.errors import InputError
from bnexplore.core.settings import Seed, Settings
from bnexplore.data.column import nested_counts
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Knowledge

SURE = 0.99  # the belief that an answer to "which came first?" stands for
_SURE_ENOUGH = 0.9
_PATIENTS_A_LEVEL = 5


class EffectSettings(Settings):
    adjust_for: tuple[str, ...] | None = Field(
        None, title="Adjust for", description="Your own adjustment set, in place of the one that is chosen for you."
    )
    seed: Seed = 0


@dataclass(frozen=True, eq=False)
class Question:
    data: Dataset  # every usable variable, with the exposure marked
    exposure: str
    outcome: str
    knowledge: Knowledge

    def __post_init__(self) -> None:
        self.knowledge.check_names(self.data.known_names)
        self.data.constrained(self.knowledge)
        if self._is_first(self.outcome, self.exposure):
            raise InputError(
                f"Your knowledge puts “{self.data.labels[self.outcome]}” before “{self.data.labels[self.exposure]}”, "
                "which then can have no effect on it. Choose another exposure, or change the knowledge."
            )

    @cached_property
    def patients(self) -> Patients:
        return Patients(self.data)

    @cached_property
    def target(self) -> Target:
        return self.patients.target(self.outcome, self.exposure)

    @property
    def term(self) -> Regressor:
        return self.patients.term(self.exposure)

    @cached_property
    def others(self) -> list[str]:
        """By name, so that the order of the columns decides nothing."""
        return sorted(set(self.data.variables) - {self.exposure, self.outcome})

    @cached_property
    def earlier(self) -> set[str]:
        return {name for name in self.others if self._is_first(name, self.exposure)}

    @cached_property
    def later(self) -> set[str]:
        return {it for it in self.others if self._is_first(self.exposure, it) or self._is_first(self.outcome, it)}

    @cached_property
    def restating(self) -> set[str]:
        """Categories that merge the exposure's levels, as "any treatment" does a trial's arms, or that split them."""
        return self._nested(finer=False) | self.splitting

    @cached_property
    def splitting(self) -> set[str]:
        """Each of their levels has only one of the exposure's."""
        return self._nested(finer=True)

    def _nested(self, finer: bool) -> set[str]:
        columns = self.data.unbinned.columns
        own, found = columns[self.data.position(self.exposure)], set()
        for column in (it for it in columns if it.name in self.others and it.name not in self.earlier):
            counts = nested_counts(column, own) if finer else nested_counts(own, column)
            if counts is not None and np.count_nonzero(counts.sum(axis=0) >= _PATIENTS_A_LEVEL) > 1:
                found.add(column.name)
        return found

    @cached_property
    def unplaced(self) -> list[str]:
        """Those of which only the data can say whether they follow the exposure."""
        return [name for name in self.others if name not in self.earlier | self.later | self.restating]

    def _is_first(self, first: str, second: str) -> bool:
        believed = self._beliefs.get((first, second), 1 - self._beliefs.get((second, first), 1))
        return believed >= _SURE_ENOUGH or self.knowledge.puts_first(first, second)

    @cached_property
    def _beliefs(self) -> dict[tuple[str, str], float]:
        return dict(self.knowledge.beliefs)


def with_answer(knowledge: Knowledge, first: str, second: str) -> Knowledge:
    """The knowledge, and that `first` came before `second`."""
    beliefs = [belief for belief in knowledge.beliefs if set(belief[0]) != {first, second}]
    forbidden = dict.fromkeys([*knowledge.forbidden, (second, first)])
    return knowledge.replace(beliefs=[*beliefs, ((first, second), SURE)], forbidden=list(forbidden))
