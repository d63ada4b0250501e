from itertools import combinations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from benchmarks.inputs import random_network
from bnexplore.api.replication import simulate
from bnexplore.posterior.summary import differences
from bnexplore.replication.simulation import answers
from bnexplore.replication.simulation.experiment import run_once
from bnexplore.replication.simulation.figures import distance_chart, generating_figure, learned_figure
from bnexplore.replication.simulation.generator import alarm
from bnexplore.replication.simulation.methods import Run
from bnexplore.replication.simulation.settings import PAPER_SETTINGS, SUBSETS, HintSettings, SimulationSettings
from bnexplore.replication.simulation.truth import truth_of
from bnexplore.replication.simulation.weightings import (
    HINT_ON_ALARM,
    compare_weightings,
    hint_on_random_choices,
    pooled_hint,
)

FIVE = ["VENTLUNG", "ARTCO2", "EXPCO2", "CATECHOL", "HR"]


@pytest.fixture(scope="module")
def experiment():
    return simulate(FIVE, cases=200, steps=40_000, repeats=2)


@pytest.mark.parametrize(("subset", "counts"), [("Close 9", [14, 8, 4, 10]), ("Sparse 9", [7, 20, 6, 3])])
def test_pair_types_are_those_of_the_papers_table_1(subset, counts):
    assert list(truth_of(alarm(), SUBSETS[subset]).counts.values()) == counts


@pytest.mark.parametrize("seed", range(12))
def test_the_truth_against_listed_paths_and_d_separation(seed):
    generator = random_network(10, 2, 3, seed)
    truth, graph = truth_of(generator, sorted(generator.nodes)[:5]), nx.DiGraph(generator.dag.arcs)
    graph.add_nodes_from(generator.nodes)
    recorded = set(truth.recorded)
    assert not np.tril(truth.ancestors).any()
    for (i, x), (j, y) in combinations(enumerate(truth.recorded), 2):
        paths = list(nx.all_simple_paths(graph, x, y))
        assert truth.ancestors[i, j] == bool(paths)
        assert truth.arcs[i, j] == any(recorded.isdisjoint(path[1:-1]) for path in paths)
        forks = [
            set(one[:-1] + other[:-1])
            for cause in truth.hidden
            for one, other in product(*(nx.all_simple_paths(graph, cause, end) for end in (x, y)))
            if set(one) & set(other) == {cause}
        ]
        assert truth.confounded[i, j] == bool(forks)
        assert truth.directly_confounded[i, j] == any(map(recorded.isdisjoint, forks))
        assert (y in truth.blankets[i]) != nx.is_d_separator(graph, {x}, {y}, recorded - {x, y})


def test_distances_and_pair_tables_worked_by_hand():
    chain = answers.network_answer(list("abc"), np.array([[0, 1, 0], [0, 0, 1], [0, 0, 0]], bool))
    collider = answers.network_answer(list("abc"), np.array([[0, 1, 0], [0, 0, 0], [0, 1, 0]], bool))
    assert answers.structure_distance(chain.ancestors, collider.ancestors) == 4  # a, c and b, c
    assert answers.blanket_distance(chain, collider) == 4  # those of a and c
    unsure = chain._replace(blankets=[{frozenset("b"): 0.7, frozenset(): 0.3}, *chain.blankets[1:]])
    assert answers.blanket_distance(chain, unsure) == pytest.approx(0.6)

    truth = truth_of(alarm(), ["HR", "TPR"])  # TPR causes HR, and nothing hidden causes both.
    ancestors = np.array([[0, 0.4], [0.4, 0]])
    means, likeliest = (answers.by_pair_type(truth, ancestors, flag) for flag in (False, True))
    np.testing.assert_allclose([means[:, 1], likeliest[:, 1]], [[0.4, 0.4, 0.2], [0.5, 0.5, 0]])
    assert np.isnan(means[:, [0, 2, 3]]).all()


def test_samplers_near_their_targets_as_the_budget_grows(experiment):
    errors = experiment.runs.query("budget > 0").pivot_table("structure_target", "label", "budget")
    assert errors.shape == (10, 3)
    assert (errors[40_000] < errors[400]).all()
    assert errors[40_000].max() < 0.6
    assert (experiment.runs.query("budget == 400")["converged"] == 0).all()


def test_correct_beliefs_help_and_incorrect_ones_harm(experiment):
    kinds = ("strong_correct", "weak_correct", "", "weak_incorrect", "strong_incorrect")
    assert (np.diff([experiment.outcomes[Run("exact", kind)].distances["structure_truth"] for kind in kinds]) > 0).all()


def test_tables_summarise_the_runs(experiment):
    own = experiment.runs.query("method == 'random' and budget == 400")["blanket_truth"].to_numpy()
    row = experiment.distances("blanket").query("Method == 'Random'").iloc[0]
    assert [row["To truth"], row["Variance (truth)"]] == pytest.approx([own.mean(), own.var(ddof=1)])
    totals = experiment.pair_table().drop(columns="Says").dropna(axis=1).groupby("Method").sum()
    np.testing.assert_allclose(totals, 1)


def test_the_order_of_the_names_changes_nothing(experiment):
    pd.testing.assert_frame_equal(simulate(FIVE[::-1], cases=200, steps=40_000, repeats=2).runs, experiment.runs)


def test_figures_grey_the_hidden_and_flag_the_unconverged(experiment):
    nodes = generating_figure(experiment.truth).nodes
    assert {name for name, node in nodes.items() if node.role != "muted"} == set(FIVE)
    once = run_once(experiment.truth, experiment.settings, "weak_correct")
    for panel, outcome in zip(learned_figure(once).panels[1:], once.outcomes.values(), strict=True):
        assert ("not yet settled" in panel.subtitle) == (outcome.converged is False)
    assert len(distance_chart(experiment, "blanket").plots) == 3


def test_past_the_exact_sums_distances_are_to_the_truth_alone():
    generator = random_network(18, 2, 2)
    once = run_once(truth_of(generator, generator.nodes), SimulationSettings(cases=20, steps=20_000), "weak_correct")
    assert once.runs["structure_truth"].notna().all()
    assert once.runs["structure_exact"].isna().all()
    assert "Random sampler" in once.summary


def test_marked_pairs_are_those_of_the_posterior_page():
    truth = truth_of(alarm(), SUBSETS["Close 9"])
    samples = compare_weightings(truth, HintSettings(samples=8)).samples
    for seed, row in zip(np.random.default_rng(0).integers(2**32, size=8), samples.itertuples(), strict=True):
        marked = differences(*(bx.posterior(truth.draw(1000, seed), weighting=name) for name in ("dag", "order")))
        places = [marked[end].map(truth.recorded.index).to_numpy(int) for end in "ab"]
        assert (row.marked, row.marked_confounded) == (len(marked), truth.confounded[*places].sum())
    assert samples["marked"].any()


def test_the_quoted_hint_is_what_we_measure():
    results = [
        compare_weightings(truth_of(alarm(), SUBSETS[subset]), HintSettings(cases=cases, samples=100))
        for subset, cases in PAPER_SETTINGS
    ]
    assert HINT_ON_ALARM.papers_choices == pooled_hint(results)
    assert HINT_ON_ALARM.random_choices == hint_on_random_choices(alarm(), 100, 0)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"recorded": ["HR"]}, "Record more"),
        ({"recorded": ["HR", "hrbp"]}, "Did you mean “HRBP”"),
        ({"recorded": "close9"}, "Did you mean “Close 9”"),
        ({"cases": 10**7}, "cases"),
        ({"bif": "absent.bif"}, "Can't read"),
    ],
)
def test_bad_input(arguments, words):
    with pytest.raises(bx.InputError, match=words):
        simulate(**arguments)
