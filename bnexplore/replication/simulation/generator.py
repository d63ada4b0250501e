"""A known network to draw patients from.

ALARM is from Beinlich, Suermondt, Chavez and Cooper (1989); this copy is from pgmpy 1.1.2, with no licence stated.
"""

from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Codes, Floats
from bnexplore.core.errors import InputError
from bnexplore.graphs.dag import Dag, dag_from_arcs
from bnexplore.replication.simulation.bif import read_families

MAX_MEGABYTES, MAX_NODES = 2, 500
_ALARM = {
    "ANAPHYLAXIS": "Anaphylaxis",
    "ARTCO2": "Arterial CO2",
    "BP": "Blood pressure",
    "CATECHOL": "Catecholamine",
    "CO": "Cardiac output",
    "CVP": "Central venous pressure",
    "DISCONNECT": "Disconnection",
    "ERRCAUTER": "Cautery artefact",
    "ERRLOWOUTPUT": "Low-output artefact",
    "EXPCO2": "Expired CO2",
    "FIO2": "Inspired oxygen",
    "HISTORY": "History",
    "HR": "Heart rate",
    "HRBP": "Heart rate by BP",
    "HREKG": "Heart rate by ECG",
    "HRSAT": "Heart rate by oximeter",
    "HYPOVOLEMIA": "Hypovolaemia",
    "INSUFFANESTH": "Too little anaesthetic",
    "INTUBATION": "Intubation",
    "KINKEDTUBE": "Kinked tube",
    "LVEDVOLUME": "LV diastolic volume",
    "LVFAILURE": "LV failure",
    "MINVOL": "Minute volume",
    "MINVOLSET": "Set minute volume",
    "PAP": "Pulmonary pressure",
    "PCWP": "Wedge pressure",
    "PRESS": "Airway pressure",
    "PULMEMBOLUS": "Pulmonary embolus",
    "PVSAT": "Pulmonary saturation",
    "SAO2": "Arterial saturation",
    "SHUNT": "Shunt",
    "STROKEVOLUME": "Stroke volume",
    "TPR": "Peripheral resistance",
    "VENTALV": "Alveolar ventilation",
    "VENTLUNG": "Lung ventilation",
    "VENTMACH": "Ventilator output",
    "VENTTUBE": "Tube ventilation",
}


@dataclass(frozen=True, eq=False)
class GeneratorNode:
    levels: tuple[str, ...]
    parents: tuple[str, ...]
    probabilities: Floats  # [parent configuration, level], the last parent varying fastest


@dataclass(frozen=True, eq=False)
class Generator:
    nodes: dict[str, GeneratorNode]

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
    return Generator({name: GeneratorNode(*family) for name, family in read_families(text).items()})


def open_bif(content: bytes) -> Generator:
    """A user's file, within limits that keep a simulation quick."""
    if len(content) > MAX_MEGABYTES << 20:
        raise InputError(f"This file is larger than {MAX_MEGABYTES} MB. Choose a smaller network.")
    try:
        generator = parse_bif(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("This file is not UTF-8 text. Unpack it if it is compressed, or save it as UTF-8.") from None
    if not 2 <= len(generator.nodes) <= MAX_NODES:
        raise InputError(
            f"A simulation needs 2 to {MAX_NODES} variables, and this network has {len(generator.nodes):,}. "
            "Choose another."
        )
    return generator


@cache
def alarm() -> Generator:
    return parse_bif(Path(__file__).with_name("alarm.bif").read_text("utf-8"))


def variable_labels(generator: Generator) -> dict[str, str]:
    """A user's own network keeps its names."""
    return _ALARM if generator is alarm() else {name: name for name in generator.nodes}
