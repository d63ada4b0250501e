from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import bnexplore as bx
from bnexplore.analysis.bootstrap import paired_distances, summarise_distances
from bnexplore.analysis.resampling import draw_rows
from bnexplore.core import tasks
from bnexplore.graphs.knowledge import find_cycle
from tests.support import random_frame, reference_data


def resampled_frames(frame, resamples, seed=0):
    for index in range(resamples):
        yield frame.iloc[np.random.default_rng([seed, index]).integers(len(frame), size=len(frame))]


def by_pair(links, column):
    return {frozenset((a, b)): value for a, b, value in links[["a", "b", column]].to_numpy()}


def test_frequencies_and_directions_equal_a_plain_loop():
    data = reference_data("heart")
    run = bx.bootstrap(data, algorithm="tabu", resamples=12, seed=3)
    links = pd.concat(bx.learn(frame, algorithm="tabu").links for frame in resampled_frames(data.frame, 12, 3))
    assert len(run.links) == 45
    for row in run.links.itertuples():
        forward, backward = (links[(links.a == a) & (links.b == b)] for a, b in ((row.a, row.b), (row.b, row.a)))
        linked = len(forward) + len(backward)
        assert row.frequency == pytest.approx(linked / 12)
        assert row.a_to_b * linked == pytest.approx((forward.direction == "data").sum())
        assert row.b_to_a * linked == pytest.approx((backward.direction == "data").sum())
        assert (row.low, row.high) == pytest.approx(binomtest(linked, 12).proportion_ci(method="wilson"), abs=1e-9)
        assert row.not_selected == 0


def test_repreparing_equals_preparing_each_resample_and_keeps_the_two_absences_apart():
    frame = bx.example("breast_cancer")
    data = bx.prepare(frame, "diagnosis")
    run = bx.bootstrap(data, algorithm="hc", resamples=8, reprepare=True)
    resamples = resampled_frames(frame.iloc[data.source.file_rows], 8)
    networks = [bx.learn(bx.prepare(resample, "diagnosis"), algorithm="hc") for resample in resamples]
    assert set(run.variables) == {name for network in networks for name in network.variables} > set(data.variables)
    for row in run.links.itertuples():
        both = [network for network in networks if {row.a, row.b} <= set(network.variables)]
        linked = sum((row.a, row.b) in network.arcs or (row.b, row.a) in network.arcs for network in both)
        assert (row.frequency, row.not_linked, row.not_selected) == (
            linked / 8,
            (len(both) - linked) / 8,
            1 - len(both) / 8,
        )


def test_repreparing_takes_away_the_credit_of_a_lucky_selection():
    noise = pd.DataFrame(np.random.default_rng(0).integers(2, size=(120, 80))).add_prefix("x").astype("category")
    data = bx.prepare(noise, "x0", keep=3, redundancy=0)
    fixed, redone = (bx.bootstrap(data, algorithm="hc", resamples=40, reprepare=redo) for redo in (False, True))
    with_outcome = [frozenset(("x0", name)) for name in data.variables[1:]]
    before, after = ([by_pair(run.links, "frequency")[pair] for pair in with_outcome] for run in (fixed, redone))
    assert np.mean(after) < np.mean(before) - 0.15


@pytest.mark.parametrize("missing", ["model", "median", "complete", "level"])
def test_repreparing_works_under_every_missing_value_rule(missing):
    data = bx.prepare(bx.example("pima"), "Outcome", missing=missing)
    run = bx.bootstrap(data, algorithm="hc", resamples=4, reprepare=True, scheme="half")
    assert by_pair(run.links, "frequency")[frozenset(("Glucose", "Outcome"))] == 1


@pytest.mark.parametrize("reprepare", [False, True])
def test_row_order_column_order_and_threads_change_nothing(reprepare, monkeypatch):
    def result(frame):
        run = bx.bootstrap(bx.prepare(frame, "target"), algorithm="hc", resamples=6, reprepare=reprepare)
        return by_pair(run.links, "frequency"), run.floor.frequency, round(run.floor.association, 6)

    frame = bx.example("heart")
    expected = result(frame)
    monkeypatch.setattr(tasks, "WORKERS", 1)
    assert result(frame.sample(frac=1, random_state=1).iloc[:, ::-1]) == expected


def test_half_sampling_draws_half_without_repeats():
    rows = draw_rows(11, "half", np.random.default_rng(0))
    assert len(set(rows)) == len(rows) == 6


@pytest.mark.parametrize("kind", ["class", "dag", "skeleton"])
def test_paired_distances_are_the_shd_on_the_same_resample(kind):
    data, methods = reference_data("pima"), [("hc", "bic"), ("ges", "bic"), ("hc", "k2")]
    distances = paired_distances([bx.bootstrap(data, algorithm=a, score=s, resamples=5) for a, s in methods], kind)
    networks = [
        [bx.learn(frame, algorithm=a, score=s) for frame in resampled_frames(data.frame, 5)] for a, s in methods
    ]
    expected = [[bx.shd(*pair, kind) for pair in zip(*two, strict=True)] for two in combinations(networks, 2)]
    assert distances["shd"].tolist() == np.ravel(expected).tolist()
    assert summarise_distances(distances)["median"].tolist() == np.median(expected, axis=1).tolist()


def test_runs_on_other_resamples_are_not_paired():
    runs = [bx.bootstrap(reference_data("pima"), algorithm="hc", resamples=3, seed=seed) for seed in (0, 1)]
    with pytest.raises(bx.InputError, match="same resamples"):
        paired_distances(runs)


@pytest.mark.parametrize("seed", range(5))
def test_a_consensus_has_no_cycle_and_obeys_the_knowledge(seed):
    known = bx.Knowledge(required=[("v0", "v1")], forbidden=[("v2", "v3"), ("v3", "v2")])
    run = bx.bootstrap(random_frame(seed, 7, 80), algorithm="hc", score="aic", resamples=15, knowledge=known)
    for links in (run.consensus(0), run.consensus()):
        assert find_cycle((link.a, link.b) for link in links if link.directed) is None
        assert ("v0", "v1", 1.0, True) in links
        assert {"v2", "v3"} not in [{link.a, link.b} for link in links]


def test_one_variable_gives_a_sentence():
    run = bx.bootstrap(pd.DataFrame({"x": list("abab" * 5)}), resamples=3)
    assert run.links.empty
    assert run.consensus() == []
    assert "only one variable" in run.describe(run.floor)


def test_bad_input_is_refused():
    data = reference_data("pima")
    with pytest.raises(bx.InputError, match="GES needs"):
        bx.bootstrap(data, algorithm="ges", score="k2")
    with pytest.raises(bx.InputError, match="from 0 to 1"):
        bx.bootstrap(data, algorithm="hc", resamples=2).consensus(85)
