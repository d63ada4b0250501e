from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.core import tasks
from bnexplore.posterior.mcmc.diagnostics import Diagnostics
from bnexplore.replication.simulation.generator import alarm
from bnexplore.replication.simulation.settings import SUBSETS
from tests.posterior.enumeration import BELIEFS, EVERYTHING, check_against_enumeration, largest_gap
from tests.support import REFERENCE, random_frame, reference_data

SAMPLERS = [(method, weighting) for method in ("prior", "preprior") for weighting in ("dag", "order")]
SAMPLERS += [("partition", "dag")]


@cache
def small():
    return bx.prepare(random_frame(7, 4, 30))


@pytest.mark.parametrize(("method", "weighting"), SAMPLERS)
@pytest.mark.parametrize("knowledge", [BELIEFS, EVERYTHING])
def test_samplers_have_the_enumerated_target(method, weighting, knowledge):
    result = bx.posterior(small(), knowledge=knowledge, method=method, weighting=weighting, tolerance=0.012)
    check_against_enumeration(result, small(), knowledge)


def test_random_ignores_beliefs_and_says_so():
    result = bx.posterior(small(), knowledge=BELIEFS, method="random")
    assert largest_gap(result.arcs, bx.posterior(small()).arcs) < 0.02
    assert result.notes == ("The Random sampler ignores beliefs about order.",)


@pytest.mark.parametrize("weighting", ["dag", "order"])
@pytest.mark.parametrize("name", ["breast_cancer", "heart"])
def test_sampled_arcs_match_the_reference(name, weighting):
    result = bx.posterior(reference_data(name), method="random", weighting=weighting, max_parents=4)
    reference = pd.read_csv(REFERENCE / f"{name}_arcs_{weighting}.csv", index_col=0)
    assert (result.arcs - reference).abs().max(axis=None, skipna=False) < 0.02
    assert result.diagnostics.rhat < 1.02


@pytest.mark.parametrize("names", SUBSETS.values())
def test_samplers_mix_on_a_thousand_cases(names):
    data = bx.prepare(alarm().sample(1000, 0)[list(names)])
    for method, weighting in SAMPLERS:
        sampled = bx.posterior(data, method=method, weighting=weighting)
        assert largest_gap(sampled.arcs, bx.posterior(data, weighting=weighting).arcs) < 0.02


def test_pruned_parents_keep_the_answer_and_the_knowledge_and_are_mentioned():
    data = bx.prepare(random_frame(2, 13, 500))
    knowledge = EVERYTHING.replace(beliefs={("v4", "v9"): 0.9, ("v12", "v9"): 0.9, ("v5", "v6"): 0.1})
    result = bx.posterior(data, knowledge=knowledge, method="prior", candidates=9, max_parents=3)
    gap = largest_gap(result.arcs, bx.posterior(data, knowledge=knowledge, max_parents=3).arcs)
    assert gap < min(0.04, 0.02 + result.pruning.left_out)
    assert result.arcs.loc["v2", "v1"] == 1
    assert "pruned" in result.notes[0]


def test_more_variables_than_a_word_has_bits():
    """Independent pairs, so that the answer is known up to chance links: the pairs and nothing else."""
    rng = np.random.default_rng(0)
    causes = rng.integers(0, 3, (35, 400))
    effects = np.where(rng.random(causes.shape) < 0.7, causes, rng.integers(0, 3, causes.shape))
    frame = pd.DataFrame(np.vstack([causes, effects]).T).add_prefix("v").astype("category")
    result = bx.posterior(frame, candidates=3, max_parents=2, steps=300_000).estimates
    pairs = np.eye(70, k=35) + np.eye(70, k=-35)
    assert result.method == "prior"
    assert largest_gap(result.arcs + result.arcs.T, pairs) < 0.25
    assert largest_gap(result.ancestors, pairs / 2) < 0.25
    assert next(iter(result.blanket_distribution("v69"))) == {"v34"}


def test_an_unconverged_result_gives_estimates_and_no_probabilities():
    result = bx.posterior(reference_data("breast_cancer"), method="prior", steps=10_000)
    assert not result.converged
    assert result.diagnostics.steps <= 10_000
    for feature in ("arcs", "links", "ancestors", "blankets", "positions"):
        with pytest.raises(bx.InputError, match="not converged"):
            getattr(result, feature)
    assert "0." not in result._repr_html_().split("</p>")[-1]
    assert result.estimates.arcs.sum(axis=None) > 10


def test_a_fixed_budget_is_spent():
    result = bx.posterior(small(), method="prior", steps=1_000_000, stop_early=False, tolerance=0.2)
    assert 900_000 < result.diagnostics.steps <= 1_000_000


def test_the_verdict_is_not_fooled_by_chains_that_sit_still():
    same = Diagnostics(np.ones((4, 20, 3, 2)), np.zeros((4, 100)), np.full(4, 50), 5000, 10**6, 0.02)
    assert same.converged
    assert "fresh starts" in replace(same, fresh_starts=np.zeros(4, int)).verdict
    apart = same.batch_arcs.copy()
    apart[0] = 0.9
    assert not replace(same, batch_arcs=apart).converged
    assert not replace(same, batch_arcs=same.batch_arcs[:1]).converged


@pytest.mark.parametrize("method", ["exact", "prior", "partition"])
def test_rows_columns_and_threads_change_nothing(method):
    frame, settings = random_frame(4, 6, 80), {"method": method, "steps": 30_000, "knowledge": EVERYTHING}
    first = bx.posterior(frame, **settings).estimates.arcs
    shuffled = frame.sample(frac=1, random_state=0).iloc[:, ::-1]
    # Inside a task, the chains run one after another.
    second = tasks.run_tasks(lambda *_: bx.posterior(shuffled, **settings).estimates.arcs, None, [0, 1], "runs")[0]
    assert (first - second).abs().max(axis=None) < 1e-9


@pytest.mark.parametrize("method", ["exact", "prior", "partition"])
@pytest.mark.parametrize(("n", "max_parents"), [(1, 5), (3, 0)])
def test_nothing_to_link(method, n, max_parents):
    result = bx.posterior(random_frame(0, n), method=method, max_parents=max_parents)
    assert not result.arcs.any(axis=None)
    assert result.blanket_distribution("v0") == {frozenset(): pytest.approx(1)}
    assert result.top_dags(1)[0][1] == pytest.approx(1)


@pytest.mark.parametrize(
    ("n", "settings", "message"),
    [
        (18, {"method": "exact"}, "at most 17 variables"),
        (20, {"method": "exact", "weighting": "order", "max_parents": 12}, "Lower the parent limit"),
        (3, {"method": "partition", "weighting": "order"}, "counts each network once"),
        (3, {"method": "preprio"}, "Did you mean “preprior”"),
        (3, {"knowledge": bx.Knowledge(beliefs={("v0", "w"): 0.9})}, "no variable named “w”"),
    ],
)
def test_refusals_name_the_cause(n, settings, message):
    with pytest.raises(bx.InputError, match=message):
        bx.posterior(random_frame(0, n), **settings)
