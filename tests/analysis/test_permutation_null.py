import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency, norm

import bnexplore as bx
from bnexplore.analysis import permutation_null as module
from bnexplore.analysis.pair_strength import pair_strengths
from bnexplore.analysis.permutation_null import PermutationNull, permutation_null
from bnexplore.analysis.resampling import BootstrapSettings
from bnexplore.scores.catalogue import SCORES
from tests.support import random_frame, reference_data

QUICK = {"algorithm": "hc", "resamples": 20}


def noise(n_rows, n_columns, seed=0):
    cells = np.random.default_rng(seed).integers(2, size=(n_rows, n_columns))
    return pd.DataFrame(cells).add_prefix("x").astype("category")


@pytest.mark.parametrize("score", SCORES)
def test_the_default_consensus_is_empty_on_shuffled_tables(score):
    """`benchmarks/permutation_null.py` measures the rate on more tables."""
    data = reference_data("heart")
    data = data.keep(data.variables[:7])
    runs = [bx.bootstrap(data.shuffled(np.random.default_rng(i)), score=score, seed=i, **QUICK) for i in range(40)]
    floors = [run.floor for run in runs[:10]]
    assert np.mean([bool(run.consensus(floor=floor)) for run in runs for floor in floors]) <= 0.05


def test_a_cut_of_one_half_would_not_be_empty():
    run = bx.bootstrap(reference_data("heart").shuffled(np.random.default_rng(0)), algorithm="hc", score="k2")
    assert len(run.consensus(0.51)) >= 3
    assert run.consensus() == []
    assert run.describe(run.floor).endswith("no more often than chance links do.")


@pytest.mark.parametrize("score", SCORES)
def test_real_links_are_kept_even_if_chance_ones_reach_every_resample(score):
    frame = noise(400, 12)
    frame["x1"] = frame["x1"].where(np.arange(400) % 2 == 0, frame["x0"])
    run = bx.bootstrap(frame, algorithm="hc", score=score, resamples=10)
    assert [{link.a, link.b} for link in run.consensus()] == [{"x0", "x1"}]
    if score in ("aic", "bdeu", "k2"):
        assert run.floor.frequency == 1
        assert "more resamples" in run.advice(run.floor)[0]


def test_screening_finds_nearly_the_floor_of_resampling_every_copy(monkeypatch):
    data, settings = reference_data("heart"), BootstrapSettings(algorithm="hc", resamples=40)
    screened = permutation_null(data, settings).frequency
    monkeypatch.setattr(module, "_RESAMPLED", module.COPIES)
    assert screened == pytest.approx(permutation_null(data, settings).frequency, abs=0.05)


def test_a_link_just_above_the_floor_must_also_beat_the_strongest_chance_association():
    run = bx.bootstrap(reference_data("heart"), **QUICK)
    frequencies = run.frequency[np.triu(run.frequency > 0.5)]
    assert len(run.consensus(floor=PermutationNull(0.5, -np.inf))) == len(frequencies)
    assert len(run.consensus(floor=PermutationNull(0.5, np.inf))) == (frequencies > 0.875).sum() < len(frequencies)


def test_selecting_from_many_predictors_raises_the_floor():
    frame, settings = noise(150, 100), BootstrapSettings(**QUICK)
    selected = bx.prepare(frame, "x0", keep=2)
    alone = bx.prepare(frame[selected.variables], "x0")
    assert permutation_null(selected, settings).association > permutation_null(alone, settings).association + 0.5


def test_one_floor_serves_every_redundancy_weight():
    frame, settings = bx.example("breast_cancer"), BootstrapSettings(**QUICK)
    assert (
        len({permutation_null(bx.prepare(frame, "diagnosis", redundancy=weight), settings) for weight in (0, 3)}) == 1
    )


def test_a_required_arc_does_not_set_the_floor():
    run = bx.bootstrap(reference_data("pima"), knowledge=bx.Knowledge(required=[("Age", "BMI")]), **QUICK)
    assert run.floor.frequency < 1


def test_association_is_the_g_squared_test():
    data = bx.prepare(random_frame(1, 5, 600).apply(lambda column: column.cat.remove_unused_categories()))
    found = pair_strengths(data, BootstrapSettings()).association
    for a, b in zip(*np.triu_indices(len(found), 1), strict=True):
        counts = pd.crosstab(data.codes[a], data.codes[b])
        expected = norm.isf(chi2_contingency(counts, correction=False, lambda_="log-likelihood").pvalue)
        assert found[a, b] > 4 if expected > 5 else found[a, b] == pytest.approx(expected, abs=0.25)
