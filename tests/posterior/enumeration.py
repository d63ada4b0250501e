"""The posterior by listing every DAG and every order."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import permutations, product

import numpy as np
import pytest

import bnexplore as bx
from bnexplore.graphs.dag import Dag
from tests import naive

NOTHING = bx.Knowledge()
BELIEFS = bx.Knowledge(beliefs={("v0", "v1"): 0.9, ("v1", "v2"): 0.8, ("v0", "v2"): 0.3, ("v3", "v1"): 0.6})
EVERYTHING = bx.Knowledge(
    beliefs={("v0", "v1"): 0.9, ("v3", "v2"): 0.8, ("v0", "v2"): 0.3, ("v3", "v1"): 0.6},
    tiers=[["v0"], ["v3"]],
    required=[("v2", "v1")],
    forbidden=[("v0", "v2")],
)


@dataclass
class Enumerated:
    variables: list
    dags: np.ndarray
    shares: np.ndarray
    order_shares: dict

    def mean(self, matrices):
        return np.tensordot(self.shares, matrices, 1)

    @property
    def arcs(self):
        return self.mean(self.dags)

    @property
    def ancestors(self):
        return self.mean(sum(np.linalg.matrix_power(self.dags * 1, k) for k in range(1, len(self.variables))) > 0)

    @property
    def blankets(self):
        return self.mean(self._blankets)

    @property
    def positions(self):
        positions = np.zeros((len(self.variables),) * 2)
        for order, share in self.order_shares.items():
            positions[[self.variables.index(name) for name in order], range(len(order))] += share
        return positions

    def blanket_distribution(self, name):
        distribution = defaultdict(float)
        for members, share in zip(self._blankets[:, self.variables.index(name)], self.shares, strict=True):
            distribution[frozenset(np.array(self.variables)[members].tolist())] += share
        return distribution

    @property
    def _blankets(self):
        turned = self.dags.transpose(0, 2, 1)
        return (self.dags | turned | self.dags @ turned) & ~np.eye(len(self.variables), dtype=bool)


def enumerate_posterior(data, weighting, knowledge=NOTHING, max_parents=5, score="bdeu", ess=1.0):
    names, n = data.variables, len(data.variables)
    constraints, total = knowledge.constraints(names, max_parents), naive.dag_scorer(data, score, ess)
    dags = np.array([dag for dag in naive.all_dags(n) if naive.obeys(dag, constraints)])
    # The literal scorer takes seconds on a long table.
    quick = data.n_rows > 10_000
    scores = np.array([bx.score(data, Dag(names, dag), score=score, ess=ess) if quick else total(dag) for dag in dags])
    likelihood = np.exp(scores - scores.max())

    orders = list(permutations(range(n)))
    places = np.argsort(orders, axis=1)
    before = places[:, :, None] < places[:, None, :]
    fits = dags.reshape(len(dags), -1) * 1.0 @ ~before.reshape(len(orders), -1).T == 0
    beliefs = [(names.index(a), names.index(b), p) for (a, b), p in knowledge.beliefs]
    order_prior = np.ones(len(orders))
    for a, b, p in beliefs:
        order_prior *= np.where(before[:, a, b], p, 1 - p)
    by_order = likelihood @ fits * order_prior

    weights = likelihood * (fits @ order_prior if weighting == "order" else _chance_of_fitting(fits, before, beliefs))
    named = [tuple(names[variable] for variable in order) for order in orders]
    return Enumerated(names, dags, weights / weights.sum(), dict(zip(named, by_order / by_order.sum(), strict=True)))


def _chance_of_fitting(fits, before, beliefs):
    """Each belief binds with chance 1 − (1 − p) / p. How likely is some order of the DAG to obey those that do?"""
    beliefs = [(a, b, p) if p > 0.5 else (b, a, 1 - p) for a, b, p in beliefs]
    prior = np.zeros(len(fits))
    for binding in product([False, True], repeat=len(beliefs)):
        chance, obeying = 1.0, np.ones(len(before), bool)
        for binds, (a, b, p) in zip(binding, beliefs, strict=True):
            chance *= 1 - (1 - p) / p if binds else (1 - p) / p
            obeying &= before[:, a, b] | (not binds)
        prior += chance * fits[:, obeying].any(axis=1)
    return prior


def largest_gap(first, second):
    if isinstance(first, dict):
        return max(abs(first.get(key, 0) - second.get(key, 0)) for key in {*first, *second})
    return np.abs(np.asarray(first) - np.asarray(second)).max()


def check_against_enumeration(result, data, knowledge):
    """For a sampler that ran to a tolerance of 0.012."""
    weighting = result.settings.weighting
    truth = enumerate_posterior(data, weighting, knowledge)
    assert largest_gap(result.arcs, truth.arcs) < 0.012
    assert not result.arcs.to_numpy()[truth.arcs == 0].any()
    assert largest_gap(result.ancestors, truth.ancestors) < 0.025
    assert largest_gap(result.blanket_distribution("v1"), truth.blanket_distribution("v1")) < 0.025
    dag, share = result.top_dags(1)[0]
    assert share == pytest.approx(truth.shares[(truth.dags == dag.matrix).all(axis=(1, 2))][0], abs=0.025)
    if weighting == "order":
        assert largest_gap(result.positions, truth.positions) < 0.025
        assert largest_gap(dict(result.top_orders(24)), truth.order_shares) < 0.025
