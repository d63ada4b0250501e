"""What is true of the recorded variables when the rest of a known network is hidden."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Bools, Ints
from bnexplore.core.errors import InputError, check_names
from bnexplore.data.column import Variable
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Arc, Knowledge, arc_matrix
from bnexplore.replication.simulation.generator import Generator

if TYPE_CHECKING:
    from networkx import DiGraph, Graph

MAX_RECORDED = 40
PAIR_TYPES = ("Neither", "Causal", "Confounded", "Both")


@dataclass(frozen=True)
class Truth:
    """Matrices follow `recorded`, in which causes come before their effects."""

    generator: Generator
    recorded: tuple[str, ...]

    @cached_property
    def hidden(self) -> list[str]:
        return [name for name in self.generator.nodes if name not in self.recorded]

    @cached_property
    def ancestors(self) -> Bools:
        """[a, b]: a path of arrows leads from a to b."""
        return self._matrix((a, b) for a in self.recorded for b in _networkx().descendants(self._graph, a))

    @cached_property
    def arcs(self) -> Bools:
        """[a, b]: such a path passes only hidden variables."""
        return self._matrix((a, b) for a in self.recorded for b in self._first_recorded(self._graph, a))

    @cached_property
    def confounded(self) -> Bools:
        """A hidden variable has paths to both that share no other variable.

        By Menger's theorem that is so unless one variable lies on all its paths to both, which is to say unless the two
        are on the same branch of its dominator tree.
        """
        confounded = np.zeros_like(self.ancestors)
        for cause in self.hidden:
            dominators = _networkx().immediate_dominators(self._graph, cause)
            branches = np.array([_branch(dominators, cause, name) for name in self.recorded])
            reached = np.array([name in dominators for name in self.recorded])
            confounded |= (branches[:, None] != branches) & reached[:, None] & reached
        return confounded

    @cached_property
    def directly_confounded(self) -> Bools:
        """Confounded along paths that pass only hidden variables, so that nothing recorded explains it away."""
        reached = (self._first_recorded(self._graph, cause) for cause in self.hidden)
        shared = self._matrix(pair for effects in reached for pair in combinations(effects, 2))
        return shared | shared.T

    @cached_property
    def blankets(self) -> list[frozenset[str]]:
        """For each variable, the recorded ones that it still depends on when all the others are known."""
        relevant = set(self.recorded).union(*(_networkx().ancestors(self._graph, name) for name in self.recorded))
        moral = _networkx().moral_graph(self._graph.subgraph(relevant))
        return [frozenset(self._first_recorded(moral, name)) for name in self.recorded]

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        """Each pair as (X, Y). If one causes the other, it is X."""
        x, y = np.triu_indices(len(self.recorded), 1)
        return x, y

    @cached_property
    def pair_types(self) -> Ints:
        """Each pair's place in `PAIR_TYPES`."""
        return self.ancestors[self.pairs] + 2 * self.confounded[self.pairs]

    @property
    def counts(self) -> dict[str, int]:
        return dict(zip(PAIR_TYPES, np.bincount(self.pair_types, minlength=4).tolist(), strict=True))

    @property
    def table(self) -> pd.DataFrame:
        names, (x, y) = np.array(self.recorded), self.pairs
        return pd.DataFrame({"X": names[x], "Y": names[y], "True type": np.array(PAIR_TYPES)[self.pair_types]})

    def beliefs(self, probability: float) -> Knowledge:
        """Each cause is believed to come before its effect with this probability."""
        pairs = [(self.recorded[a], self.recorded[b]) for a, b in np.argwhere(self.ancestors)]
        return Knowledge(beliefs=tuple((pair, probability) for pair in pairs))

    def draw(self, cases: int, seed: int) -> Dataset:
        """A variable that never varies in these cases stays, which it wouldn't in a prepared table."""
        frame = self.generator.sample(cases, seed)
        columns = tuple(Variable(name, name, self.generator.nodes[name].levels) for name in self.recorded)
        return Dataset(columns, np.array([frame[name].cat.codes for name in self.recorded], np.uint8))

    @cached_property
    def _graph(self) -> "DiGraph":
        return _graph_of(self.generator)

    def _first_recorded(self, graph: "Graph", start: str) -> set[str]:
        """The recorded variables that are reached from `start` through hidden ones alone."""
        seen, waiting = {start}, [start]
        while waiting:
            new = set(graph[waiting.pop()]) - seen
            seen |= new
            waiting += new.difference(self.recorded)
        return seen.intersection(self.recorded) - {start}

    def _matrix(self, pairs: Iterable[Arc]) -> Bools:
        return arc_matrix([pair for pair in pairs if pair[1] in self.recorded], self.recorded)


def truth_of(generator: Generator, recorded: Iterable[str]) -> Truth:
    names = dict.fromkeys(recorded)
    check_names(names, generator.nodes)
    if not 2 <= len(names) <= MAX_RECORDED:
        remedy = "Record more of them." if len(names) < 2 else "Hide more of them."
        raise InputError(f"A simulation needs 2 to {MAX_RECORDED} recorded variables, not {len(names)}. {remedy}")
    order = _networkx().lexicographical_topological_sort(_graph_of(generator))
    return Truth(generator, tuple(name for name in order if name in names))


def best_connected(generator: Generator, count: int = 9) -> list[str]:
    """A first choice of variables to record."""
    degree = _graph_of(generator).degree
    return sorted(generator.nodes, key=lambda name: (-degree[name], name))[:count]


def _networkx() -> ModuleType:
    import networkx  # Slow to import.

    return networkx


def _graph_of(generator: Generator) -> "DiGraph":
    return _networkx().DiGraph({name: node.parents for name, node in generator.nodes.items()}).reverse()


def _branch(dominators: dict[str, str], root: str, name: str) -> str:
    while dominators.get(name, root) != root:
        name = dominators[name]
    return name
