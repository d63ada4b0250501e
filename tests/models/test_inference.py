from itertools import product

import numpy as np
import pytest
from pgmpy.inference import VariableElimination

import bnexplore as bx
from bnexplore.api.prediction import fit
from bnexplore.data.codes import GAP
from bnexplore.models.fit import Tables
from bnexplore.models.inference import infer
from tests.support import known_network


def random_tables(dag, arity, rng, zeros=0.0):
    parts = []
    for child, levels in enumerate(arity):
        rows = rng.random((arity[dag[:, child]].prod(), levels))
        rows[(rng.random(rows.shape) < zeros) & (rows < rows.max(axis=1, keepdims=True))] = 0
        parts.append((rows / rows.sum(axis=1, keepdims=True)).ravel())
    return Tables(dag, arity, np.cumsum([0, *map(len, parts)]), np.concatenate(parts))


def enumerated(tables, cases):
    dag, arity, starts, cells = tables
    worlds = np.array(list(product(*map(range, arity))))
    joint = np.ones(len(worlds))
    for child in range(len(arity)):
        family = [*np.flatnonzero(dag[:, child]), child]
        joint *= cells[starts[child] + np.ravel_multi_index(worlds[:, family].T, arity[family])]
    for case in cases:
        weights = joint * ((worlds == case) | (case == GAP)).all(axis=1)
        sums = np.concatenate([np.bincount(levels, weights) for levels in worlds.T])
        yield sums / weights.sum() if weights.sum() else sums * np.nan


@pytest.mark.parametrize("zeros", [0, 0.5])
def test_queries_agree_with_enumeration(zeros):
    impossible = 0
    for seed in range(150):
        rng = np.random.default_rng(seed)
        n = rng.integers(1, 9)
        order, arity = rng.permutation(n), rng.integers(1, 5, n)
        dag = np.triu(rng.random((n, n)) < rng.random(), 1)[np.ix_(order, order)]
        tables = random_tables(dag, arity, rng, zeros)
        unknown = rng.random((12, n)) < np.linspace(0, 1, 12)[:, None]
        cases = np.where(unknown, GAP, rng.integers(arity, size=(12, n))).astype(np.uint8)
        answers = infer(tables, cases, np.arange(n))
        np.testing.assert_allclose(answers, list(enumerated(tables, cases)), atol=1e-12)
        np.testing.assert_array_equal(infer(tables, cases, np.array([n - 1])), answers[:, -arity[-1] :])
        impossible += np.isnan(answers[:, 0]).sum()
    assert (impossible > 100) if zeros else (impossible == 0)


def test_alarm_agrees_with_pgmpy():
    alarm = known_network("alarm")
    data = bx.prepare(alarm.sample(2000, 0))
    fitted = fit(data, alarm.dag)
    case = np.where(np.arange(len(data.columns)) % 5, GAP, data.codes[:, 0]).astype(np.uint8)
    evidence = {it.name: it.levels[level] for it, level in zip(data.columns, case, strict=True) if level != GAP}
    oracle = VariableElimination(fitted.to_pgmpy())
    for place in np.flatnonzero(case == GAP):
        expected = oracle.query([data.variables[place]], evidence, show_progress=False).values
        np.testing.assert_allclose(infer(fitted.tables, case[None], np.array([place]))[0], expected, atol=1e-10)


def test_hundreds_of_unlikely_findings_do_not_underflow():
    dag = np.zeros((401, 401), bool)
    dag[0, 1:] = True
    cells = np.array([0.3, 0.7, *[0.999, 0.001, 0.998, 0.002, 0.998, 0.002, 0.999, 0.001] * 200])
    tables = Tables(dag, np.full(401, 2), np.array([0, *range(2, 1603, 4)]), cells)
    case = np.array([[GAP] + [1] * 400], np.uint8)
    np.testing.assert_allclose(infer(tables, case, np.array([0])), [[0.3, 0.7]])


def test_a_dense_network_is_refused_until_enough_is_known():
    places = np.arange(400).reshape(20, 20)
    dag = np.zeros((400, 400), bool)
    dag[places[:-1], places[1:]] = dag[places[:, :-1], places[:, 1:]] = True
    tables, case = random_tables(dag, np.full(400, 3), np.random.default_rng(0)), np.full((1, 400), GAP, np.uint8)
    with pytest.raises(bx.InputError, match="too densely linked"):
        infer(tables, case, np.array([0]))
    case[0, 1:] = 0
    assert infer(tables, case, np.array([0])).sum() == pytest.approx(1)
