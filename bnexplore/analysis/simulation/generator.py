"""A known network to draw patients from.

ALARM is from Beinlich, Suermondt, Chavez and Cooper (1989); this copy is from pgmpy 1.1.2, with no licence stated.
"""

from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import numpy as np
import pandas as pd

from bnexplore.arrays import Codes, Floats
from bnexplore.graphs.dag import Dag, dag_from_arcs


@dataclass(frozen=True, eq=False)
class Node:
    levels: tuple[str, ...]
    parents: tuple[str, ...]
    probabilities: Floats  # [parent configuration, level], the last parent varying fastest


@dataclass(frozen=True, eq=False)
class Generator:
    nodes: dict[str, Node]

    @property
    def dag(self) -> Dag:
        arcs = [(parent, name) for name, node in self.nodes.items() for parent in node.parents]
        return dag_from_arcs(arcs, list(self.nodes))

    def sample(self, n_rows: int, seed: int) -> pd.DataFrame:
        """Independent cases, as categories that keep the levels that no case has."""
        rng = np.random.default_rng(seed)
        drawn: dict[str, Codes] = {}
        for name in TopologicalSorter({name: node.parents for name, node in self.nodes.items()}).static_order():
            node, configuration = self.nodes[name], np.zeros(n_rows, np.int64)
            for parent in node.parents:
                configuration = configuration * len(self.nodes[parent].levels) + drawn[parent]
            uniform, drawn[name] = rng.random(n_rows), np.zeros(n_rows, np.uint8)
            for threshold in node.probabilities.cumsum(axis=1).T[:-1]:
                drawn[name] += uniform >= threshold[configuration]
        return pd.DataFrame(
            {name: pd.Categorical.from_codes(drawn[name], pd.Index(node.levels)) for name, node in self.nodes.items()}
        )


def parse_bif(text: str) -> Generator:
    from pgmpy.readwrite import BIFReader  # Takes seconds to import.

    nodes = {}
    for table in BIFReader(string=text).get_model().get_cpds():
        levels = tuple(map(str, table.state_names[table.variable]))
        nodes[table.variable] = Node(levels, tuple(table.variables[1:]), table.get_values().T)
    return Generator(nodes)


@cache
def alarm() -> Generator:
    return parse_bif(Path(__file__).with_name("alarm.bif").read_text("utf-8"))
