"""What other settings, resamples, the posterior and a test against chance say about each link."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bnexplore.analysis.association import associate
from bnexplore.analysis.ensemble import BACKWARD, FORWARD, NO_NETWORK, Connections, EdgeList, Ensemble, edge_list_of
from bnexplore.analysis.resampling import BootstrapSettings, Resampler, learn_resample
from bnexplore.analysis.sweeps.grid import Grid, run_grid
from bnexplore.analysis.verdicts.local_posterior import local_probabilities
from bnexplore.analysis.verdicts.multiple_testing import corrected, pairs_searched, predictors_tried
from bnexplore.analysis.verdicts.passed_over import explaining_variables
from bnexplore.analysis.verdicts.plan import RESAMPLED_METHODS, SEARCH, EvidenceSettings, WorkPlan, plan_work
from bnexplore.analysis.verdicts.rule import link_verdicts
from bnexplore.core.arrays import Floats
from bnexplore.core.tasks import distribute
from bnexplore.data.cautions import check_one_row_a_patient
from bnexplore.data.dataset import Dataset
from bnexplore.data.independence import dependence
from bnexplore.graphs.knowledge import Knowledge

Pairs = Sequence[tuple[int, int]]  # places in `Dataset.variables`, the lower first

CANDIDATE = 0.25  # the share of settings or of resamples from which a link is looked into


@dataclass(frozen=True, eq=False)
class Networks:
    """The networks that the evidence is counted in."""

    data: Dataset
    grid: Grid
    resamples: Ensemble
    settings: EvidenceSettings
    knowledge: Knowledge  # that they were learned with

    @cached_property
    def candidates(self) -> Pairs:
        often = (self._linked(self.grid.networks) >= CANDIDATE) | (self._linked(self.resamples) >= CANDIDATE)
        return [(a, b) for a, b in np.argwhere(np.triu(often)).tolist()]

    def measure(self, pairs: Pairs) -> pd.DataFrame:
        """One row a pair. Columns that end in `forward` or `backward` are shares of the networks that link it."""
        names, (a, b) = np.array(self.data.variables, dtype=object), np.array(pairs, np.int64).reshape(-1, 2).T
        by_setting, by_resample = (self._connections(it, pairs) for it in (self.grid.networks, self.resamples))
        table = pd.DataFrame({"a": names[a], "b": names[b]}, dtype="str")
        table["n_found"], table["n_settings"] = (by_setting > 0).sum(axis=0), (by_setting >= 0).sum(axis=0)
        table["settings"] = table["n_found"] / table["n_settings"].clip(lower=1)
        table["resamples"] = (by_resample > 0).mean(axis=0)
        linked = (self._linked(self.grid.networks) + self._linked(self.resamples)) / 2
        arcs = local_probabilities(self.data, pairs, linked, self.settings.table_parents, self.knowledge)
        table["probability"] = arcs.sum(axis=1).clip(0, 1).round(12)
        table["p_value"] = self._corrected_p_values(pairs)
        table["explained_by"] = self._explained_by(table[link_verdicts(table) == "robust"])
        unaided = [self._connections(ensemble, pairs) for ensemble in self._unaided]
        allowed = self.knowledge.constraints(self.data.variables, len(names)).allowed
        for place, (way, code) in enumerate({"forward": FORWARD, "backward": BACKWARD}.items()):
            table[f"settings_{way}"], table[f"resamples_{way}"] = _share(by_setting, code), _share(by_resample, code)
            table[f"probability_{way}"] = (arcs[:, place] / arcs.sum(axis=1).clip(1e-12)).round(9)
            table[f"unaided_{way}"] = np.minimum(*(_share(connections, code) for connections in unaided))
            table[f"allowed_{way}"] = allowed[a, b] if code == FORWARD else allowed[b, a]
        return table

    def _explained_by(self, links: pd.DataFrame) -> "pd.Series[str]":
        pairs = list(zip(links["a"], links["b"], strict=True))
        names = explaining_variables(self.data, pairs, self.settings.table_parents, self.knowledge)
        return pd.Series(names, links.index, "str")

    @cached_property
    def _unaided(self) -> list[Ensemble]:
        """The same networks, with only those directions that they would have without the knowledge."""
        ensembles = [self.grid.networks, self.resamples]
        if not self.knowledge:
            return ensembles
        return [Ensemble([_without_knowledge(member) for member in it.members], it.order) for it in ensembles]

    @cached_property
    def _p_values(self) -> dict[tuple[int, int], float]:
        return {pair: self._p_value(*pair) for pair in self.candidates}

    def _p_value(self, a: int, b: int) -> float:
        return dependence(associate(self.data, self.data.variables[a], self.data.variables[b]).counts).p_value

    def _corrected_p_values(self, pairs: Pairs) -> Floats:
        data, known = self.data, self._p_values
        raw = np.array([known[pair] if pair in known else self._p_value(*pair) for pair in pairs])
        of_outcome = np.array([data.outcome in (data.variables[a], data.variables[b]) for a, b in pairs])
        among_pairs = corrected(raw, np.array([*known.values()]), pairs_searched(data))
        # Real links elsewhere make the first correction lenient, so the outcome's links get Bonferroni's as well.
        return np.maximum(among_pairs, raw * of_outcome * predictors_tried(data)).clip(0, 1)

    def _linked(self, ensemble: Ensemble) -> Floats:
        """[variable, variable]: of the members that have both, the share that link them."""
        connections = ensemble.connections()
        share = (connections > 0).sum(axis=0) / (connections >= 0).sum(axis=0)
        places = self._places_in(ensemble)
        return ensemble.square(share, share)[np.ix_(places, places)]

    def _connections(self, ensemble: Ensemble, pairs: Pairs) -> Connections:
        """[member, pair], for pairs that no member links too."""
        a, b = np.array(self._places_in(ensemble))[np.array(pairs, np.int64).reshape(-1, 2).T]
        connections = (ensemble.selected[:, a] & ensemble.selected[:, b]).astype(np.int8) - 1
        column = {pair: number for number, pair in enumerate(zip(*ensemble.pairs, strict=True))}
        for number, pair in enumerate(zip(a, b, strict=True)):
            if pair in column:
                connections[:, number] = ensemble.connections()[:, column[pair]]
        return connections

    def _places_in(self, ensemble: Ensemble) -> list[int]:
        position = {name: place for place, name in enumerate(ensemble.variables)}
        return [position[name] for name in self.data.variables]


@dataclass(frozen=True, eq=False)
class Evidence:
    table: pd.DataFrame  # `networks.measure` of the candidates
    networks: Networks
    plan: WorkPlan


def gather_evidence(data: Dataset, settings: EvidenceSettings, knowledge: Knowledge) -> Evidence:
    check_one_row_a_patient(data.source)
    plan, knowledge = plan_work(data, settings), data.constrained(as_directions_only(knowledge))
    grid = run_grid(data, SEARCH.replace(max_parents=settings.max_parents), knowledge, plan.axes)
    shared = BootstrapSettings(max_parents=settings.max_parents, seed=settings.seed)
    resamplers = [
        Resampler(data, shared.replace(algorithm=algorithm, score=score), knowledge)
        for algorithm, score in RESAMPLED_METHODS
    ]
    resamples = Ensemble(distribute(_learn_in_turn, resamplers, range(plan.resamples), "resamples"), data.known_names)
    networks = Networks(data, grid, resamples, settings, knowledge)
    return Evidence(networks.measure(networks.candidates), networks, plan)


def as_directions_only(knowledge: Knowledge) -> Knowledge:
    """A required arc would be in every network whatever the data say, so it only rules out its reverse.

    Beliefs would pass for evidence on a direction, and are left out.
    """
    reverses = [(b, a) for a, b in knowledge.required]
    return Knowledge(tiers=knowledge.tiers, forbidden=(*knowledge.forbidden, *reverses))


def _learn_in_turn(resamplers: Sequence[Resampler], index: int) -> EdgeList:
    return learn_resample(resamplers[index % len(resamplers)], index)


def _without_knowledge(member: EdgeList) -> EdgeList:
    return edge_list_of(member.as_dag()) if member.variables else NO_NETWORK


def _share(connections: Connections, code: int) -> Floats:
    return (connections == code).sum(axis=0) / (connections > 0).sum(axis=0).clip(1)
