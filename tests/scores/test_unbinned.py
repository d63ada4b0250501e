"""The scores without bins."""

from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2, norm

import bnexplore as bx
from bnexplore.data.values import embedding_of
from bnexplore.figures.results.posterior import links_figure
from bnexplore.search.algorithms import ALGORITHMS
from tests import naive
from tests.posterior.enumeration import EVERYTHING, enumerate_posterior, largest_gap
from tests.support import links_of, mixed_data, mixed_frame, random_knowledge

UNBINNED = ["gaussian", "regression"]
both = pytest.mark.parametrize("score", UNBINNED)
METHODS = [(a, score) for a in ALGORITHMS for score in UNBINNED if (a, score) != ("ges", "regression")]
every_method = pytest.mark.parametrize(("algorithm", "score"), METHODS)
seeds = st.integers(0, 10**6)


def gain(data, child, parents, score="regression"):
    return bx.score(data, [(parent, child) for parent in parents], score=score) - bx.score(data, [], score=score)


def z(data, name):
    return embedding_of(data.values.columns[data.position(name)]).vectors[0].astype(float)


def test_normal_scores_are_the_means_of_each_value_s_share_of_a_normal_variable():
    data = bx.prepare(pd.DataFrame({"x": [0.0] * 60 + list(np.linspace(1.5, 99, 40))}))
    x = data.values.columns[0].cells
    means = np.array(
        [norm.expect(lb=norm.ppf((x < it).mean()), ub=norm.ppf((x <= it).mean()), conditional=True) for it in x]
    )
    assert z(data, "x") == pytest.approx(means / means.std(), abs=1e-5)


def test_the_regression_score_is_the_bic_of_each_child_s_own_model():
    rng, n = np.random.default_rng(0), 2000
    x, w = rng.normal(size=(2, n))
    frame = pd.DataFrame({"x": x, "w": w, "line": x + rng.normal(size=n), "time": rng.exponential(np.exp(-x)).round(1)})
    frame["curve"], frame["product"] = (it > rng.logistic(size=n) for it in (x**2 / 4 - 1, x + w + x * w))
    data = bx.prepare(frame.assign(died=rng.random(n) < 0.4), "died", time="time")
    x, w, (_, time, event, _) = z(data, "x"), z(data, "w"), data.follow_up

    def bic(model, y, *terms):
        fits = [model(y, np.column_stack([np.ones(n), *it])).fit(disp=False).llf for it in (terms, ())]
        return pytest.approx(fits[0] - fits[1] - len(terms) * np.log(n) / 2, abs=1e-5)

    assert gain(data, "line", ["x"]) == bic(sm.OLS, z(data, "line"), x)
    assert gain(data, "curve", ["x"]) == bic(sm.Logit, z(data, "curve") > 0, x, x**2)
    assert gain(data, "product", ["x", "w"]) == bic(sm.Logit, z(data, "product") > 0, x, w, x * w)
    cox = sm.PHReg(time, x[:, None], event, ties="efron")
    assert gain(data, "died", ["x"]) == pytest.approx(
        cox.fit().llf - cox.loglike([0]) - np.log(event.sum()) / 2, abs=1e-5
    )


def test_the_full_table_wins_where_no_regression_fits():
    a, b, c = np.random.default_rng(0).random((3, 600)) < 0.5
    data = bx.prepare(pd.DataFrame({"a": a, "b": b, "c": c, "parity": a ^ b ^ c}))
    assert gain(data, "parity", "abc") == pytest.approx(gain(data, "parity", "abc", "bic"))


@pytest.mark.parametrize("shape", [lambda x: x**2 - 1, lambda x: 2 * (x > 1) - 1, np.abs, lambda x: np.tanh(3 * x)])
def test_regression_finds_curves(shape):
    rng = np.random.default_rng(0)
    x = rng.normal(size=1000)
    frame = pd.DataFrame({"x": np.exp(x), "y": shape(x) > rng.logistic(size=1000), "other": rng.normal(size=1000)})
    for algorithm in ("hc", "pc"):
        assert links_of(bx.learn(frame, algorithm=algorithm, score="regression")) == {frozenset("xy")}


@both
def test_a_level_of_one_patient_a_copy_and_separation_get_sensible_scores(score):
    rng, n = np.random.default_rng(0), 500
    x = rng.normal(size=n)
    frame = pd.DataFrame({"x": x, "twice": 2 * x, "high": x > 0, "y": x + rng.normal(size=n)})
    frame["one"], frame["two"] = np.arange(n) < 1, np.arange(n) < 2
    data = bx.prepare(frame)
    assert gain(data, "y", ["x", "twice"], score) == pytest.approx(
        gain(data, "y", ["x"], score) - np.log(n) / 2,
        abs=0.05,  # Two copies halve the ridge.
    )
    assert 100 < gain(data, "high", ["x"], score) <= n * np.log(2)
    assert gain(data, "y", ["x"], score) < gain(data, "twice", ["x"], score) < 20 * n
    assert gain(data, "one", ["two"], score) < gain(data, "one", ["two"], "bic") + 1e-3
    assert gain(data, "y", ["one"], score) < 0


@both
def test_many_levels_are_scored(score):
    rng = np.random.default_rng(0)
    ward = rng.integers(40, size=4000)
    frame = pd.DataFrame(
        {"ward": ward, "team": (ward + rng.integers(2, size=4000)) % 30, "site": rng.integers(25, size=4000)}
    )
    frame = frame.astype("category").assign(stay=ward % 3 + rng.normal(size=4000))
    assert links_of(bx.learn(frame, score=score, algorithm="hc")) == {
        frozenset(("ward", it)) for it in ("team", "stay")
    }


@both
@pytest.mark.parametrize("algorithm", ["best", "pc"])
def test_a_long_chain_of_measurements_is_found_and_nothing_else(score, algorithm):
    values = np.random.default_rng(0).normal(size=(7, 50_000))
    for place in range(1, 7):
        values[place] = 0.8 * values[place - 1] + 0.6 * values[place]
    frame = pd.DataFrame(dict(zip("abcdefg", values, strict=True))).assign(b=lambda it: np.exp(it["b"]))
    assert links_of(bx.learn(frame, score=score, algorithm=algorithm)) == set(map(frozenset, pairwise("abcdefg")))


@every_method
def test_an_outcome_may_have_more_than_four_parents(algorithm, score):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1500, 7)), columns=list("abcdefg"))
    frame["y"] = frame.sum(axis=1) / 2 > rng.logistic(size=1500)
    net = bx.learn(frame, algorithm=algorithm, score=score, knowledge=bx.Knowledge(tiers=[list("abcdefg"), ["y"]]))
    assert {(name, "y") for name in "abcdefg"} <= set(net.arcs)
    assert bx.learn(frame, algorithm=algorithm, score=score, max_parents=2).matrix.sum(axis=0).max() == 2


@every_method
@pytest.mark.parametrize("missing", [0, 0.1])
def test_units_and_the_order_of_rows_and_columns_change_nothing(algorithm, score, missing):
    frame = mixed_frame(1, 7 if algorithm == "exact" else 14, 300, survival=True)
    frame = frame.mask((np.random.default_rng(0).random(frame.shape) < missing) & ~frame.columns.isin(["v0", "time"]))
    other = frame.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    measured = frame.select_dtypes(float).columns
    other[measured] = other[measured] * 88.4 + 0.5
    first, second = (
        bx.learn(bx.prepare(it, "v0", time="time"), algorithm=algorithm, score=score) for it in (frame, other)
    )
    assert first.arcs == second.arcs
    assert first.score == pytest.approx(second.score, abs=1e-4)


@every_method
@given(seed=seeds, limit=st.sampled_from([None, 2, 3]), large=st.booleans())
def test_knowledge_is_obeyed_and_the_total_is_right(algorithm, score, seed, limit, large):
    data = mixed_data(seed, 13 if large and algorithm != "exact" else 5, 80)
    known = random_knowledge(seed, data.variables)
    net = bx.learn(data, algorithm=algorithm, score=score, knowledge=known, max_parents=limit)
    assert naive.is_acyclic(net.matrix)
    assert naive.obeys(net.matrix, known.constraints(data.variables, limit or 30))
    assert net.score == pytest.approx(naive.dag_scorer(data, score)(net.matrix), abs=1e-4)


@both
@given(seed=seeds, survival=st.booleans())
def test_exact_equals_brute_force(score, seed, survival):
    data = mixed_data(seed, 4, 100, survival)
    rules, total = data.constrained(bx.Knowledge()).constraints(data.variables, 3), naive.dag_scorer(data, score)
    expected = max(total(dag) for dag in naive.all_dags(len(data.variables)) if naive.obeys(dag, rules))
    assert bx.learn(data, algorithm="exact", score=score).score == pytest.approx(expected, abs=1e-4)


@both
@pytest.mark.parametrize("seed", range(4))
def test_hill_climbing_ends_where_no_change_helps_and_best_does_no_worse(score, seed):
    """A regression's candidates are screened by estimates, which can overlook a slight gain."""
    data = mixed_data(seed, 13, 300)
    net, total = bx.learn(data, algorithm="hc", score=score), naive.dag_scorer(data, score)
    assert max(map(total, naive.single_changes(net.matrix))) <= net.score + (1e-4 if score == "gaussian" else 2)
    assert bx.learn(data, score=score).score >= net.score - 1e-4


@pytest.mark.parametrize("seed", range(4))
def test_best_reaches_the_gaussian_optimum_without_proving_it(seed):
    data = mixed_data(seed, 14, 500)
    best, exact = (bx.learn(data, algorithm=algorithm, score="gaussian") for algorithm in ("best", "exact"))
    assert not best.optimal
    assert best.score == pytest.approx(exact.score, abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_pc_without_bins_tests_partial_correlations(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(200, 6)) @ (np.eye(6) + np.triu(rng.random((6, 6)) < 0.3, 1) / 3)
    data = bx.prepare(pd.DataFrame(values, columns=list("abcdef")))
    scores, linked = np.array([z(data, name) for name in data.variables]), ~np.eye(6, dtype=bool)

    def p_value(x, y, given):
        precision = np.linalg.inv(np.corrcoef(scores[[x, y, *given]]))
        return chi2.sf(-(197.5 - len(given)) * np.log1p(-(precision[0, 1] ** 2) / precision[0, 0] / precision[1, 1]), 1)

    for size in range(5):
        for x, y in np.argwhere(before := linked.copy()):
            if any(p_value(x, y, it) > 0.05 for it in combinations(set(np.flatnonzero(before[y])) - {x}, size)):
                linked[x, y] = linked[y, x] = False
    net = bx.learn(data, algorithm="pc", score="gaussian")
    assert ((net.matrix | net.matrix.T) == linked).all()


@both
def test_pc_s_test_keeps_its_level(score):
    frame = pd.concat([mixed_frame(seed, 1, 200).add_suffix(f"_{seed}") for seed in range(40)], axis=1)
    pairs = list(combinations(frame.columns, 2))[::2]
    data = bx.prepare(frame)
    found = sum(len(bx.learn(data.keep(pair), algorithm="pc", score=score).arcs) for pair in pairs)
    assert 0.02 < found / len(pairs) < 0.075


@both
@pytest.mark.parametrize(
    ("method", "weighting"), [("exact", "dag"), ("exact", "order"), ("prior", "order"), ("partition", "dag")]
)
def test_posteriors_agree_with_enumeration(score, method, weighting):
    data = mixed_data(3, 4, 40)
    result = bx.posterior(data, score=score, method=method, weighting=weighting, knowledge=EVERYTHING, tolerance=0.012)
    truth = enumerate_posterior(data, weighting, EVERYTHING, score=score)
    assert largest_gap(result.arcs, truth.arcs) < (1e-4 if method == "exact" else 0.02)


@both
def test_a_sampler_that_prunes_parents_agrees_with_the_exact_sum(score):
    data = mixed_data(2, 8, 150, survival=True)
    sampled, exact = (bx.posterior(data, score=score, **it) for it in ({"method": "prior", "candidates": 6}, {}))
    assert largest_gap(sampled.arcs, exact.arcs) < 0.03 + sampled.pruning.left_out
    assert not exact.arcs.loc["v0"].any()


@both
def test_nothing_depends_on_the_bins(score):
    runs = [
        bx.bootstrap(bx.prepare(bx.example("pima"), "Outcome", bins=bins), algorithm="hc", score=score, resamples=4)
        for bins in (2, 6)
    ]
    pd.testing.assert_frame_equal(runs[0].links, runs[1].links)
    assert runs[0].floor == runs[1].floor


def test_the_sweep_of_bins_ends_in_none():
    data = mixed_data(0, 6, 300)
    for algorithm, score in (("hc", "regression"), ("ges", "gaussian")):
        expected = bx.learn(data, algorithm=algorithm, score=score).arcs
        for own in ("bic", score):
            sweep = bx.sweep(data, "bins", algorithm=algorithm, score=own)
            assert sweep.values[-1] == "no bins" and sweep.values[sweep.current] == (3 if own == "bic" else "no bins")
            assert sweep.networks.members[-1].as_dag().arcs == expected
            assert sweep.networks.members[1].as_dag().arcs == bx.learn(data, algorithm=algorithm).arcs


def test_pairings_that_make_no_sense_are_refused():
    with pytest.raises(bx.InputError, match="GES needs a score that rates equivalent networks alike"):
        bx.learn(mixed_data(0), algorithm="ges", score="regression")
    with pytest.raises(bx.InputError, match="no level to hold its missing values"):
        bx.learn(bx.prepare(bx.example("pima"), missing="level"), score="gaussian")


def test_the_form_of_a_regression_earns_no_arrowhead_but_a_collider_and_knowledge_do():
    rng = np.random.default_rng(0)
    a, b, x = rng.normal(size=(3, 1500))
    frame = pd.DataFrame({"a": a, "b": b, "both": a + b + rng.normal(size=1500), "x": x})
    data = bx.prepare(frame.assign(high=x + rng.normal(0, 0.4, 1500) > 0.5))
    result = bx.posterior(data, score="regression")
    assert max(result.arcs.loc["x", "high"], result.arcs.loc["high", "x"]) > 0.99
    assert result.arrows.loc["x", "high"] == pytest.approx(0.5, abs=0.1)
    assert np.allclose(result.arrows + result.arrows.T, result.arcs + result.arcs.T)

    def heads(posterior):
        return {(it.a, it.b, it.head) for it in links_figure(data, posterior, 0.5).panels[0].edges if it.head != "none"}

    collider = {("a", "both", "data"), ("b", "both", "data")}
    assert heads(result) == collider
    known = bx.posterior(data, score="regression", knowledge=bx.Knowledge(forbidden=[("x", "high")]))
    assert heads(known) == collider | {("high", "x", "knowledge")}


def test_a_measurement_that_is_mostly_one_value_gets_no_parents_by_chance():
    """Nearly all of its variance lies in the ill, where a linear model would take noise for interactions."""
    by_chance = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        ill, frame = rng.random(400) < 0.12, pd.DataFrame(rng.normal(size=(400, 12))).add_prefix("noise")
        frame = frame.assign(ill=ill, level=(rng.random(400) < np.where(ill, 0.6, 0.03)) * rng.lognormal(size=400))
        knowledge = bx.Knowledge(tiers=[list(frame.columns[:-1]), ["level"]])
        arcs = bx.learn(bx.prepare(frame), algorithm="hc", score="regression", knowledge=knowledge).arcs
        assert ("ill", "level") in arcs
        by_chance += sum(child == "level" for _, child in arcs) - 1
    assert by_chance <= 4


@pytest.mark.parametrize("levels", [2, 4])
def test_a_fit_on_the_cells_of_a_table_is_that_on_its_rows(levels):
    rng, n = np.random.default_rng(0), 3000
    codes = rng.integers(3, size=(3, n))
    utility = sum(rng.normal(0, 0.6, (3, levels))[it] for it in codes) + rng.gumbel(size=(n, levels))
    frame = pd.DataFrame({**dict(zip("abc", codes, strict=True)), "y": utility.argmax(axis=1)}).map("level {}".format)
    fit = sm.MNLogit(frame["y"], sm.add_constant(pd.get_dummies(frame[[*"abc"]], drop_first=True, dtype=float))).fit()
    expected = fit.llf - fit.llnull - 6 * (levels - 1) * np.log(n) / 2
    assert gain(bx.prepare(frame), "y", [*"abc"], "regression") == pytest.approx(expected, abs=1e-3)
