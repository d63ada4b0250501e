"""What regressions, resamples and other choices say about each link.

Each resample is searched twice: under the Gaussian score, which has the most power for a steady trend, and under qNML
on three bins, which can see any shape. A method with too little power to see a link is no evidence against it, so a
link's share of resamples is the higher of the two.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bnexplore.analysis.ensemble import BACKWARD, FORWARD, Connections, EdgeList, Ensemble, edge_list_of
from bnexplore.analysis.resampling import draw_rows
from bnexplore.analysis.sweeps.grid import Grid, run_grid
from bnexplore.analysis.verdicts.plan import DENSE, WIDE, EvidenceSettings, WorkPlan, judged_data, plan_work
from bnexplore.analysis.verdicts.regressions import (
    GAUSSIAN,
    REGRESSION,
    PairTests,
    RegressionNetwork,
    best_linear,
    corrected,
    learn_regressions,
)
from bnexplore.core.arrays import Bools, Floats
from bnexplore.core.tasks import distribute
from bnexplore.data.cautions import check_one_row_a_patient
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.dag import Dag
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.scores.settings import MOST_PARENTS
from bnexplore.search.network import learn_network
from bnexplore.search.settings import SearchSettings

Pairs = Sequence[tuple[int, int]]  # places in `Dataset.variables`, the lower first
CANDIDATE = 0.2  # the share of settings or of resamples from which a link is looked into
WIDE_CANDIDATE = 0.5
TABLES = SearchSettings(algorithm="tabu", score="qnml")
_LINKS_A_VARIABLE = 1.5  # expected before the data are seen


@dataclass(frozen=True, eq=False)
class Evidence:
    data: Dataset  # as it was judged
    grid: Grid
    linear: Ensemble  # one network a resample
    tables: Ensemble
    regressions: RegressionNetwork
    plan: WorkPlan
    knowledge: Knowledge  # that they were all learned with

    @cached_property
    def n_pairs(self) -> int:
        """That could have been linked."""
        return int(np.count_nonzero(self.regressions.possible)) // 2

    @cached_property
    def candidates(self) -> Pairs:
        often = suggested(self.data, self.linear, self.tables, self.grid.networks) | self.regressions.dag
        often |= np.array(self.data.variables) == self.data.outcome
        return [(a, b) for a, b in np.argwhere(np.triu((often | often.T) & self.regressions.possible, 1)).tolist()]

    def measure(self, pairs: Pairs, tests: PairTests, candidates: pd.DataFrame | None = None) -> pd.DataFrame:
        """One row a pair. Columns that end in `forward` or `backward` are shares of the resamples that link it.

        p-values are corrected among those of `candidates`, an earlier result, or else among these. The pair
        of the exposure and the outcome was `planned`, so it isn't corrected, nor adjusted if it was randomised.
        """
        names, (a, b) = np.array(self.data.variables, dtype=object), np.array(pairs, np.int64).reshape(-1, 2).T
        by_setting = _connections(self.grid.networks, pairs)[self.grid.ran]
        kinds = [_connections(ensemble, pairs) for ensemble in (self.linear, self.tables)]
        shares, found = np.array([(it > 0).mean(axis=0) for it in kinds]), [tests.link(*pair) for pair in pairs]
        planned = np.array([{*names[[*pair]]} == {self.data.exposure, self.data.outcome} for pair in pairs], np.bool_)
        for place in np.flatnonzero(planned & self.data.randomised).tolist():
            x, y = pairs[place] if names[pairs[place][0]] == self.data.exposure else pairs[place][::-1]
            p_value = tests.p_value(x, y, [])
            found[place] = found[place]._replace(p_value=p_value, p_in_network=p_value, rivals=())
        gains, gains_in_network, p_values, p_in_network = np.array([test[:4] for test in found]).reshape(-1, 4).T
        family = (
            (p_values, p_in_network)
            if candidates is None
            else candidates[["raw_p_value", "raw_p_in_network"]].to_numpy().T
        )
        prior_odds = 2 * _LINKS_A_VARIABLE / max(len(names) - 1, 2 * _LINKS_A_VARIABLE)
        columns = {
            "a": pd.array(names[a], "str"),
            "b": pd.array(names[b], "str"),
            "n_found": (by_setting > 0).sum(axis=0),
            "n_settings": len(by_setting),
            "settings": (by_setting > 0).mean(axis=0),
            "resamples_linear": shares[0],
            "resamples_tables": shares[1],
            "resamples": shares.max(axis=0),
            "probability": np.exp(-np.logaddexp(0, -gains.round(4) - np.log(prior_odds))),
            "support": (2 * shares.max(axis=0) + (by_setting > 0).mean(axis=0)) / 3,
            "gain": gains.round(4),
            "gain_in_network": gains_in_network.round(4),
            "raw_p_value": p_values,
            "raw_p_in_network": p_in_network,
            "p_value": np.where(planned, p_values, corrected(p_values, family[0], self.n_pairs)),
            "p_in_network": np.where(planned, p_in_network, corrected(p_in_network, family[1], self.n_pairs)),
            "planned": planned,
            "tabular": self._tabular[a, b],
            "rivals": pd.Series([test.rivals for test in found], dtype=object),
        }
        unaided = [_connections(ensemble, pairs) for ensemble in self._unaided] if self.knowledge else kinds
        for way, code, arc in (("forward", FORWARD, (a, b)), ("backward", BACKWARD, (b, a))):
            columns[f"linear_{way}"], columns[f"tables_{way}"] = (_share(it, code) for it in kinds)
            columns[f"resamples_{way}"], columns[f"unaided_{way}"] = (
                _share(np.vstack(it), code) for it in (kinds, unaided)
            )
            columns[f"allowed_{way}"] = self.regressions.allowed[arc]
            columns[f"regression_{way}"] = self.regressions.dag[arc]
        return pd.DataFrame(columns)

    @cached_property
    def _tabular(self) -> Bools:
        """The pairs that a probability table suits best: many levels, and no measurement among or next to them."""
        levels = np.array([len(it.levels or ()) for it in self.data.unbinned.columns])
        dag, measured = self.regressions.dag, levels == 0
        plain = ~(measured | (dag | dag.T)[measured].any(axis=0) | (np.array(self.data.variables) == self.data.outcome))
        return np.outer(plain, plain) & (np.maximum.outer(levels, levels) > 2)

    @cached_property
    def _unaided(self) -> list[Ensemble]:
        """The same networks, with only those directions that they would have without the knowledge."""
        return [
            Ensemble([edge_list_of(it.as_dag()) for it in kind.members], kind.order)
            for kind in (self.linear, self.tables)
        ]


def gather_evidence(data: Dataset, settings: EvidenceSettings, knowledge: Knowledge) -> Evidence:
    check_one_row_a_patient(data.source)
    knowledge.check_names(data.known_names)
    plan = plan_work(data, settings)
    data = judged_data(data, plan, settings.seed)
    knowledge = data.constrained(as_directions_only(data.constrained(knowledge)))
    n, constraints = len(data.columns), knowledge.constraints(data.variables, MOST_PARENTS)
    if best_linear(data, constraints).sum() > DENSE * n:
        plan = plan.for_dense(settings)
    learned = distribute(_learn_resample, (data, knowledge, settings.seed), range(plan.resamples), "resamples")
    linear, tables = (Ensemble(members, data.variables) for members in zip(*learned, strict=True))
    tried = suggested(data, linear, tables) if n > WIDE else np.ones((n, n), np.bool_)
    regressions = learn_regressions(data, GAUSSIAN if plan.dense else REGRESSION, constraints, tried, settings.seed)
    grid = run_grid(data, SearchSettings(algorithm="tabu"), knowledge, plan.axes)
    return Evidence(data, grid, linear, tables, regressions, plan, knowledge)


def suggested(data: Dataset, *ensembles: Ensemble) -> Bools:
    """The pairs that enough of some ensemble's networks link."""
    often = np.zeros((len(data.columns),) * 2, np.bool_)
    for ensemble in ensembles:
        connections = ensemble.connections()
        share = (connections > 0).sum(axis=0) / (connections >= 0).sum(axis=0)
        often |= ensemble.square(share, share) >= (WIDE_CANDIDATE if len(often) > WIDE else CANDIDATE)
    return often


def as_directions_only(knowledge: Knowledge) -> Knowledge:
    """A required arc would be in every network whatever the data say, so it only rules out its reverse.

    Beliefs would pass for evidence on a direction, and are left out.
    """
    reverses = [(b, a) for a, b in knowledge.required]
    return Knowledge(tiers=knowledge.tiers, forbidden=(*knowledge.forbidden, *reverses))


def _learn_resample(shared: tuple[Dataset, Knowledge, int], index: int) -> tuple[EdgeList, EdgeList]:
    data, knowledge, seed = shared
    rng = np.random.default_rng([seed, index])
    resample = data.resample(draw_rows(data.n_rows, "bootstrap", rng), rng)
    linear = Dag(data.variables, best_linear(resample, knowledge.constraints(data.variables, MOST_PARENTS)), knowledge)
    return edge_list_of(linear), edge_list_of(learn_network(resample, TABLES, knowledge))


def _connections(ensemble: Ensemble, pairs: Pairs) -> Connections:
    """[member, pair], for pairs that no member links too."""
    column = {pair: number for number, pair in enumerate(zip(*(it.tolist() for it in ensemble.pairs), strict=True))}
    return np.pad(ensemble.connections(), ((0, 0), (0, 1)))[:, [column.get(pair, -1) for pair in pairs]]


def _share(connections: Connections, code: int) -> Floats:
    return (connections == code).sum(axis=0) / (connections > 0).sum(axis=0).clip(1)
