"""A verdict on every link, and on its direction."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bnexplore.analysis.sweeps.grid import Grid
from bnexplore.analysis.verdicts.evidence import Evidence, gather_evidence
from bnexplore.analysis.verdicts.settings import VerdictSettings
from bnexplore.data.dataset import Dataset
from bnexplore.display import results_html
from bnexplore.graphs.knowledge import NO_KNOWLEDGE, Knowledge
from bnexplore.search.network import Network, learn_network
from bnexplore.wording import counted


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    data: Dataset
    evidence: Evidence
    network: Network  # the single network that the settings give
    settings: VerdictSettings
    knowledge: Knowledge

    @property
    def grid(self) -> Grid:
        return self.evidence.grid

    @cached_property
    def links(self) -> pd.DataFrame:
        table = self.evidence.table
        support = table[["settings", "resamples", "probability"]].mean(axis=1)
        real = table["p_value"] < 0.05
        verdict = np.select([real & (support > 0.75), real & (support > 0.3)], ["robust", "sensitive"], "unsupported")
        arcs = set(map(frozenset, self.network.arcs))
        return table.assign(
            verdict=verdict,
            support=support,
            depends_on=np.where(verdict == "sensitive", "sample", None),
            direction="unsupported",
            required=False,
            in_network=[frozenset(pair) in arcs for pair in zip(table["a"], table["b"], strict=True)],
        ).sort_values("support", ascending=False, ignore_index=True)

    @property
    def summary(self) -> str:
        return f"{counted(int((self.links['verdict'] == 'robust').sum()), 'robust link')}."

    @property
    def sentences(self) -> tuple[str, ...]:
        return self.notes

    @property
    def notes(self) -> tuple[str, ...]:
        return self.knowledge.notes(self.data.variables)

    @property
    def method(self) -> str:
        return "The rule is not yet calibrated."

    def explain(self, a: str, b: str) -> tuple[str, ...]:
        return (self.grid.explain(a, b),)

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return results_html(self, self.links, self.sentences)


def run_assessment(data: Dataset, settings: VerdictSettings, knowledge: Knowledge = NO_KNOWLEDGE) -> Assessment:
    network = learn_network(data, settings.search, knowledge)
    return Assessment(data, gather_evidence(data, settings.evidence, knowledge), network, settings, knowledge)
