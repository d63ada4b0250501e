"""What the user knows before seeing the data, and its form for kernels."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.errors import InputError, check_names
from bnexplore.core.settings import Settings
from bnexplore.core.wording import quoted

Arc = tuple[str, str]


class Constraints(NamedTuple):
    """Indexed [parent, child]. The reverse of a required arc is never allowed."""

    allowed: Bools
    required: Bools
    max_parents: int

    def reordered(self, order: Ints) -> "Constraints":
        return Constraints(
            self.allowed.take(order, 0).take(order, 1), self.required.take(order, 0).take(order, 1), self.max_parents
        )


class Knowledge(Settings):
    """Time tiers, required and forbidden arcs, and beliefs about order.

    No arc points from a later tier to an earlier one; a variable in no tier is free. Forbidding (a, b) rules out
    a → b only. A belief `{(a, b): 0.9}` is the probability that a comes before b, and only the posterior uses it.
    """

    tiers: tuple[tuple[str, ...], ...] = ()
    required: tuple[Arc, ...] = ()
    forbidden: tuple[Arc, ...] = ()
    beliefs: tuple[tuple[Arc, Annotated[float, Field(gt=0, lt=1)]], ...] = ()

    @field_validator("beliefs", mode="before")
    @classmethod
    def _accept_mapping(cls, beliefs: Any) -> Any:
        return tuple(beliefs.items()) if isinstance(beliefs, Mapping) else beliefs

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        for a, b in (*self.required, *self.forbidden, *dict(self.beliefs)):
            if a == b:
                raise InputError(f"“{a}” is paired with itself. Name two different variables.")
        for a, b in self.required:
            if (a, b) in self.forbidden:
                raise InputError(f"“{a}” → “{b}” is both required and forbidden. Remove one of the two.")
        if cycle := find_cycle(self.required):
            raise InputError(f"The required arcs form a cycle: {cycle}. Remove one of them.")
        self._check_tiers()
        self._check_beliefs()
        return self

    def _check_tiers(self) -> None:
        tier_of: dict[str, int] = {}
        for number, tier in enumerate(self.tiers, 1):
            for name in tier:
                if tier_of.setdefault(name, number) != number:
                    raise InputError(f"“{name}” is in tiers {tier_of[name]} and {number}. Keep it in one.")
        # Required arcs may also lead back through variables that are in no tier.
        paths: list[tuple[str, ...]] = [arc for arc in self.required if arc[0] in tier_of]
        followed = set(self.required)
        for path in paths:
            first, last = path[0], path[-1]
            if last not in tier_of:
                onward = [b for a, b in self.required if a == last and (first, b) not in followed]
                followed.update((first, b) for b in onward)
                paths += [(*path, b) for b in onward]
            elif tier_of[first] > tier_of[last]:
                raise InputError(
                    f"The required {_written(path)} points from tier {tier_of[first]} back to tier {tier_of[last]}. "
                    "Reverse an arc or change the tiers."
                )

    def _check_beliefs(self) -> None:
        stated: dict[Arc, float] = {}
        for (a, b), probability in self.beliefs:
            if abs(stated.get((a, b), probability) - probability) > 1e-9:
                raise InputError(f"Two beliefs about the order of “{a}” and “{b}” disagree. Keep one of them.")
            stated[a, b], stated[b, a] = probability, 1 - probability
        for (a, b), probability in stated.items():
            if probability > 0.5 and self.puts_first(b, a):
                raise InputError(
                    f"The belief that “{a}” comes before “{b}” goes against the tiers or required arcs, which put "
                    f"“{b}” first. Remove the belief, or change those."
                )

    def puts_first(self, first: str, second: str) -> bool:
        """Whether tiers and required arcs, or a chain of them, put `first` before `second`."""
        reached, waiting = {first}, [first]
        while waiting:
            name = waiting.pop()
            place = next((place for place, tier in enumerate(self.tiers) if name in tier), len(self.tiers))
            later = {b for a, b in self.required if a == name}.union(*self.tiers[place + 1 :]) - reached
            reached |= later
            waiting += later
        return second in reached

    def __bool__(self) -> bool:
        return bool(self.names)

    @property
    def constrains(self) -> bool:
        """Whether it rules any network out, which beliefs don't."""
        return bool(self.tiers or self.required or self.forbidden)

    @property
    def names(self) -> list[str]:
        """Every variable mentioned."""
        return list(dict.fromkeys(chain(*self.tiers, self.paired)))

    @property
    def paired(self) -> list[str]:
        """The variables of the arcs and beliefs."""
        return list(dict.fromkeys(chain(*self.required, *self.forbidden, *dict(self.beliefs))))

    def check_names(self, known: Iterable[str]) -> None:
        check_names(self.names, known)

    def notes(self, variables: Sequence[str], labels: Mapping[str, str] | None = None) -> tuple[str, ...]:
        """A sentence on the arcs and beliefs that can't apply because their variables are not in the analysis."""
        present, labels = set(variables), labels or {}
        absent = quoted((labels.get(name, name) for name in self.paired if name not in present), 5)
        return (f"Knowledge about {absent} was set aside: not among the variables analysed.",) if absent else ()

    def constraints(self, variables: Sequence[str], max_parents: int) -> Constraints:
        """The tiers and arcs among `variables`, as matrices."""
        n = len(variables)
        allowed, required = ~np.eye(n, dtype=np.bool_), np.zeros((n, n), np.bool_)
        if self.tiers:
            tier_of = {name: number for number, tier in enumerate(self.tiers) for name in tier}
            tiers = np.array([tier_of.get(name, np.nan) for name in variables])
            allowed &= ~(tiers[:, None] > tiers)
        if self.required or self.forbidden:
            required = arc_matrix(self.required, variables)
            allowed &= ~(required.T | arc_matrix(self.forbidden, variables))
            crowded = int(required.sum(axis=0).argmax())
            if (count := required[:, crowded].sum()) > max_parents:
                raise InputError(
                    f"“{variables[crowded]}” has {count} required parents, but the limit is {max_parents}. "
                    "Raise the parent limit or require fewer arcs."
                )
        return Constraints(allowed, required, min(max_parents, n - 1))

    def precedence(self, variables: Sequence[str]) -> Floats:
        """[a, b] is the believed probability that a comes before b: 0.5 where nothing is believed."""
        position = {name: i for i, name in enumerate(variables)}
        before = np.full((len(variables), len(variables)), 0.5)
        for (a, b), probability in self.beliefs:
            if a in position and b in position:
                before[position[a], position[b]], before[position[b], position[a]] = probability, 1 - probability
        return before


class DesignKnowledge(Knowledge):
    """The user's knowledge, and that a time to event has no children and a randomised exposure no parents."""

    childless: str | None
    parentless: str | None

    def __bool__(self) -> bool:
        return True

    def constraints(self, variables: Sequence[str], max_parents: int) -> Constraints:
        constraints = super().constraints(variables, max_parents)
        constraints.allowed[[name == self.childless for name in variables]] = False
        constraints.allowed[:, [name == self.parentless for name in variables]] = False
        return constraints


@lru_cache(maxsize=16)
def with_design(knowledge: Knowledge, childless: str | None, parentless: str | None) -> Knowledge:
    for parent, child in knowledge.required:
        if parent == childless:
            raise InputError(
                f"“{parent}” is a time to event, so no arc can lead from it to “{child}”. Remove that arc."
            )
        if child == parentless:
            raise InputError(f"“{child}” was randomised, so no arc can lead to it from “{parent}”. Remove that arc.")
    if childless is None and parentless is None:
        return knowledge
    return DesignKnowledge(**dict(knowledge) | {"childless": childless, "parentless": parentless})


def arc_matrix(arcs: Iterable[Arc], variables: Sequence[str]) -> Bools:
    """The arcs among `variables` as a [parent, child] matrix."""
    position = {name: i for i, name in enumerate(variables)}
    matrix = np.zeros((len(variables), len(variables)), np.bool_)
    for parent, child in arcs:
        if parent in position and child in position:
            matrix[position[parent], position[child]] = True
    return matrix


def find_cycle(arcs: Iterable[Arc]) -> str | None:
    """A directed cycle, written out, if the arcs hold one."""
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for parent, child in arcs:
        sorter.add(child, parent)
    try:
        sorter.prepare()
    except CycleError as error:
        return _written(error.args[1])
    return None


def _written(path: Iterable[str]) -> str:
    return " → ".join(f"“{name}”" for name in path)


NO_KNOWLEDGE = Knowledge()


def as_knowledge(knowledge: Knowledge | None) -> Knowledge:
    if knowledge is not None and not isinstance(knowledge, Knowledge):
        raise InputError(f"Pass knowledge as bnexplore.Knowledge(...), not as a {type(knowledge).__name__}.")
    return NO_KNOWLEDGE if knowledge is None else knowledge
