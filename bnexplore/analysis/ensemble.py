"""Many networks, which need not have the same variables, as one table of connections."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.errors import InputError, unknown_name
from bnexplore.graphs.dag import Dag
from bnexplore.graphs.knowledge import NO_KNOWLEDGE, Knowledge

Connections = NDArray[np.int8]

NOT_SELECTED, NOT_LINKED, FORWARD, BACKWARD, UNSETTLED = -1, 0, 1, 2, 3


class EdgeList(NamedTuple):
    """A network as places in its flattened [parent, child] matrix, which stay small however wide the table."""

    variables: Sequence[str]
    dag: Ints
    cpdag: Ints

    def as_dag(self, knowledge: Knowledge = NO_KNOWLEDGE) -> Dag:
        matrix = np.zeros((len(self.variables),) * 2, np.bool_)
        matrix.flat[self.dag] = True
        return Dag(self.variables, matrix, knowledge)


NO_NETWORK = EdgeList((), np.empty(0, np.int64), np.empty(0, np.int64))


def edge_list_of(dag: Dag) -> EdgeList:
    return EdgeList(dag.variables, np.flatnonzero(dag.matrix), np.flatnonzero(dag.cpdag))


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Its pairs are those that some member links, each as (a, b) with a before b in `variables`."""

    members: Sequence[EdgeList]
    order: Sequence[str]  # in which to list the variables; it may name more than the members have

    @cached_property
    def variables(self) -> list[str]:
        """Those that some member has."""
        used = set().union(*self._selections)
        return [name for name in self.order if name in used]

    @cached_property
    def selected(self) -> Bools:
        """[member, variable]"""
        selected = np.zeros((len(self.members), len(self.variables)), np.bool_)
        for row, places in zip(selected, self._places, strict=True):
            row[places] = True
        return selected

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        _, parent, child = self._arcs("dag")
        return np.divmod(np.unique(self._pair_numbers(parent, child)), len(self.variables))

    @cached_property
    def named_pairs(self) -> list[tuple[str, str]]:
        return [(self.variables[a], self.variables[b]) for a, b in zip(*self.pairs, strict=True)]

    def connections(self, kind: str = "class") -> Connections:
        """[member, pair]: `NOT_SELECTED`, `NOT_LINKED`, `FORWARD` (a → b), `BACKWARD` or `UNSETTLED`."""
        if kind == "dag":
            return self._connections("dag")
        return self._classes if kind == "class" else np.where(self._classes > 0, np.int8(UNSETTLED), self._classes)

    def between(self, a: str, b: str) -> Connections:
        """Each member's connection of any two variables. `FORWARD` is a → b as given here."""
        for name in (a, b):
            if name not in self.order:
                raise unknown_name("variable", name, self.order)
        if a == b:
            raise InputError("A link joins two different variables. Name another.")
        if (a, b) in self.named_pairs:
            return self._classes[:, self.named_pairs.index((a, b))]
        if (b, a) in self.named_pairs:
            return np.array([NOT_LINKED, BACKWARD, FORWARD, UNSETTLED, NOT_SELECTED], np.int8)[self.between(b, a)]
        both = [a in member.variables and b in member.variables for member in self.members]
        return np.where(both, np.int8(NOT_LINKED), np.int8(NOT_SELECTED))

    def distances(self, first: ArrayLike, second: ArrayLike, kind: str = "class") -> Ints:
        """The SHD between the members at these places, over the variables that each two share."""
        connections = self.connections(kind)
        one, other = connections[np.asarray(first)], connections[np.asarray(second)]
        return np.count_nonzero((one != other) & (one != NOT_SELECTED) & (other != NOT_SELECTED), axis=-1)

    def square(self, forward: Floats, backward: Floats) -> Floats:
        """Values by pair, as a [variable, variable] matrix."""
        (a, b), matrix = self.pairs, np.zeros((len(self.variables),) * 2)
        matrix[a, b], matrix[b, a] = forward, backward
        return matrix

    @cached_property
    def _selections(self) -> list[tuple[str, ...]]:
        return [tuple(member.variables) for member in self.members]

    @cached_property
    def _places(self) -> list[Ints]:
        position = {name: i for i, name in enumerate(self.variables)}
        places = {names: np.array([position[name] for name in names], np.int64) for names in set(self._selections)}
        return [places[names] for names in self._selections]

    @cached_property
    def _classes(self) -> Connections:
        return self._connections("cpdag")

    def _connections(self, matrix: str) -> Connections:
        (a, b), (member, parent, child) = self.pairs, self._arcs(matrix)
        pair = np.searchsorted(self._pair_numbers(a, b), self._pair_numbers(parent, child))
        table = (self.selected[:, a] & self.selected[:, b]).astype(np.int8) - 1
        for code, arcs in ((FORWARD, parent < child), (BACKWARD, parent > child)):
            table[member[arcs], pair[arcs]] += code
        return table

    def _arcs(self, matrix: str) -> tuple[Ints, Ints, Ints]:
        """The member, parent and child of every arc."""
        each = [getattr(member, matrix) for member in self.members]
        member = np.repeat(np.arange(len(each)), [len(arcs) for arcs in each])
        sizes = np.array([len(places) for places in self._places])
        parent, child = np.divmod(np.concatenate(each), sizes[member])
        places, start = np.concatenate(self._places), (sizes.cumsum() - sizes)[member]
        return member, places[start + parent], places[start + child]

    def _pair_numbers(self, a: Ints, b: Ints) -> Ints:
        return np.minimum(a, b) * len(self.variables) + np.maximum(a, b)
