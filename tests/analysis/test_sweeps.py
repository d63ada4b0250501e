from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

import bnexplore as bx
from bnexplore.analysis.resampling import draw_rows
from bnexplore.analysis.sweeps.choices import CHOICES
from bnexplore.figures.files import figure_file
from bnexplore.figures.results.specification import ranking_chart, specification_curve
from bnexplore.figures.results.sweep import links_chart, measures_chart, sweep_figure, variables_chart
from tests.support import random_frame

OUTCOMES = {"heart": "target", "breast_cancer": "diagnosis"}
AXES = {"score": ["bic", "k2"], "redundancy": [0, 3], "algorithm": ["hc", "ges"], "bins": [2, 4]}


@cache
def prepared(name, **settings):
    return bx.prepare(bx.example(name), OUTCOMES[name], **settings)


def plainly(name, **settings):
    """The network that a user would get by typing the settings in."""
    if settings.get("bins") == "no bins":
        settings |= {"bins": 3, "score": "regression"}
    preparation = {key: settings.pop(key) for key in list(settings) if key in CHOICES and CHOICES[key].prepares}
    return bx.learn(prepared(name, **preparation), **settings)


def state(network, a, b):
    if not {a, b} <= set(network.variables):
        return "not selected"
    return "linked" if {(a, b), (b, a)} & set(network.arcs) else "not linked"


@cache
def cancer_grid():
    grid = bx.grid(prepared("breast_cancer"), AXES)
    return grid, [plainly("breast_cancer", **row) for row in grid.specifications.to_dict("records")]


@pytest.mark.parametrize("choice", [name for name in CHOICES if name != "sample_size"])
def test_a_sweep_equals_learning_at_each_value(choice):
    base = {"algorithm": "hc", "score": "bdeu"}
    keep = {"keep": 5} if choice == "redundancy" else {}
    sweep, current = bx.sweep(prepared("heart", **keep), choice, **base), plainly("heart", **base, **keep)
    networks = [plainly("heart", **base | keep | CHOICES[choice].changes(value)) for value in sweep.values]
    assert [member.as_dag().arcs for member in sweep.networks.members] == [network.arcs for network in networks]
    assert sweep.table["links"].tolist() == [len(network.arcs) for network in networks]
    assert sweep.table["distance"].tolist() == [bx.shd(network, current) for network in networks]
    assert sweep.table["shared"].tolist() == [len({*network.variables} & {*current.variables}) for network in networks]
    assert len({tuple(network.arcs) for network in networks}) > 1
    assert [len(panel.edges) for panel in sweep_figure(sweep).panels] == sweep.table["links"].tolist()


def test_a_sample_size_sweep_subsamples_patients_whatever_their_order():
    frame = random_frame(3, 6, 3000)
    sweep = bx.sweep(frame, "sample_size", [20, 300])
    assert sweep.values == (20, 300, 3000)
    few, some, every = sweep.table["links"]
    assert few < some <= every == len(bx.learn(frame).arcs)
    assert bx.sweep(frame.iloc[::-1], "sample_size", [20, 300]).links.equals(sweep.links)


def test_feature_families_of_breast_cancer_are_the_published_ones():
    sweep = bx.sweep(prepared("breast_cancer"), "redundancy", [0, 0.5, 1, 1.3, 1.5, 2, 2.5, 3], algorithm="hc")
    assert sweep.table["families"].tolist() == [5, 6, 7, 8, 8, 8, 7, 7]
    assert "compared on those that they share" in sweep.notes[0]
    panel = sweep_figure(sweep).panels[0]
    assert panel.muted == set(sweep.variables.index) - set(prepared("breast_cancer", redundancy=0).variables)
    assert panel.subtitle.startswith(f"{len(panel.edges)} links among 12 variables · 5 families of predictors · ")
    assert panel.subtitle.endswith("among the 6 shared variables")


def test_other_tables_get_families_from_correlation():
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(3, 500))
    frame = pd.DataFrame({f"f{i}_{j}": hidden[i] + 0.2 * rng.normal(size=500) for i in range(3) for j in range(3)})
    data = bx.prepare(frame.assign(y=[2, 1, 1] @ hidden), "y", keep=3)
    assert bx.sweep(data, "redundancy", [0]).table["families"].tolist() == [1, 3]
    assert bx.sweep(data, "redundancy", [0], families=dict.fromkeys(frame, "one")).table["families"].tolist() == [1, 1]


def test_a_value_that_cannot_run_is_explained_and_not_counted():
    sweep = bx.sweep(prepared("heart"), "score", ["bic", "k2"], algorithm="ges")
    assert sweep.table["links"].isna().tolist() == [False, True]
    assert sweep.notes[0].startswith("No network at K2. GES needs")
    assert set(sweep.links["share"]) == {1}
    assert not sweep_figure(sweep).panels[1].applicable


def test_a_choice_that_changes_nothing_says_why():
    assert bx.sweep(prepared("breast_cancer"), "missing").summary.endswith("The table has no empty cells.")
    assert "use it, and the score is BIC" in bx.sweep(prepared("heart"), "ess").summary
    assert list(bx.grid(random_frame(0)).axes) == ["algorithm", "score"]


def test_the_grid_says_under_which_settings_any_link_is_present():
    grid, networks = cancer_grid()
    assert len(networks) == 12  # GES can't use K2.
    names = prepared("breast_cancer").known_names
    for a, b in [*grid.networks.named_pairs[:15], *zip(names[1:], names, strict=False)]:
        assert grid.presence(a, b)["state"].tolist() == [state(network, a, b) for network in networks]
    for row in grid.links.itertuples():
        states = pd.Series([state(network, row.a, row.b) for network in networks])
        shares = [(states == name).mean() for name in ("linked", "not linked", "not selected")]
        assert [row.share, row.not_linked, row.not_selected] == pytest.approx(shares)


@pytest.mark.parametrize("if_selected", [False, True])
def test_dependence_is_the_share_of_single_changes_that_flip_the_link(if_selected):
    grid, networks = cancer_grid()
    cells = list(zip(grid.specifications.to_dict("records"), networks, strict=True))
    for (a, b), rates in grid.dependence(if_selected).iloc[::3].iterrows():
        flips = {name: [] for name in AXES}
        for (first, one), (second, other) in combinations(cells, 2):
            changed, states = (
                [name for name in AXES if first[name] != second[name]],
                [state(one, a, b), state(other, a, b)],
            )
            if len(changed) == 1 and not (if_selected and "not selected" in states):
                flips[changed[0]].append(states.count("linked") == 1)
        assert rates.to_dict() == pytest.approx({name: np.mean(each or [0]) for name, each in flips.items()})


def test_a_link_that_only_fine_bins_can_see_depends_on_the_bins():
    rng = np.random.default_rng(0)
    x, y = np.linspace(-1, 1, 600), rng.normal(size=600)
    frame = pd.DataFrame({"x": x, "u": x**2 + 0.01 * rng.normal(size=600), "y": y, "z": y**3})
    grid = bx.grid(frame, {"algorithm": ["hc", "tabu"], "bins": [2, 4]})
    assert (grid.depends_on("u", "x"), grid.depends_on("y", "z")) == ("bins", None)
    assert grid.explain("u", "x") == (
        "Linked under 2 of 4 settings. It depends most on the number of bins: from 0% at 2 to 100% at 4."
    )


def test_the_specification_curve_marks_each_setting_once_for_each_choice():
    grid, networks = cancer_grid()
    a, b = "worst radius", "diagnosis"
    (plot,) = specification_curve(grid, a, b, prepared("breast_cancer").all_labels).plots
    lengths = {mark.name: np.sum(mark.x) for mark in plot.marks if mark.name}
    assert lengths["Linked"] == (1 + len(AXES)) * [state(network, a, b) for network in networks].count("linked") > 0
    assert sum(lengths.values()) == (1 + len(AXES)) * len(networks)


def test_the_ranking_changes_each_choice_on_the_same_resamples():
    frame, data = bx.example("breast_cancer"), prepared("breast_cancer")
    choices = {"bins": [2], "score": ["bic", "aic", "k2"], "algorithm": ["tabu"]}
    ranking, expected = bx.rank_choices(data, choices, algorithm="hc", resamples=5, scheme="half"), []
    for index in range(5):
        sample = frame.iloc[data.source.file_rows[draw_rows(569, "half", np.random.default_rng([0, index]))]]
        usual, coarse = (bx.prepare(sample, "diagnosis", bins=bins) for bins in (3, 2))
        others = [bx.learn(usual, algorithm="hc", score=score) for score in ("aic", "k2")]
        others += [bx.learn(usual, algorithm="tabu"), bx.learn(coarse, algorithm="hc")]
        aic, k2, tabu, bins = (bx.shd(bx.learn(usual, algorithm="hc"), other) for other in others)
        expected.append({"score": (aic + k2) / 2, "algorithm": tabu, "bins": bins})
    expected = pd.DataFrame(expected)
    assert ranking.distances().to_dict() == expected.to_dict()
    assert ranking.table["choice"].tolist() == expected.mean().sort_values(ascending=False).index.tolist()
    whole = bx.shd(plainly("breast_cancer", algorithm="hc"), plainly("breast_cancer", algorithm="tabu"))
    assert ranking.table.set_index("choice")["whole_table"]["algorithm"] == whole
    contrast, reference = ranking.contrast(), ttest_rel(expected["score"], expected["algorithm"])
    assert (contrast.low, contrast.high) == pytest.approx(reference.confidence_interval())
    assert ranking.contrast("algorithm", "score").summary == contrast.summary


def test_every_figure_has_its_numbers_and_a_file():
    data = prepared("heart")
    by_weight, by_score = (bx.sweep(data, choice, algorithm="ges") for choice in ("redundancy", "score"))
    figures = [sweep_figure(by_score), measures_chart(by_score), links_chart(by_score), variables_chart(by_weight)]
    figures += [ranking_chart(bx.rank_choices(data, ["score"], algorithm="ges", resamples=5))]
    figures += [specification_curve(cancer_grid()[0], "worst area", "diagnosis", prepared("breast_cancer").all_labels)]
    for figure in figures:
        assert len(figure.table())
        assert b"</svg>" in figure_file(figure, "svg")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda data: bx.sweep(data, "bin"), "Did you mean “bins”"),
        (lambda data: bx.sweep(data, "bins", [1]), "can't be 1"),
        (lambda data: bx.sweep(data, "bins", 4), "as a list"),
        (lambda data: bx.sweep(data, "sample_size", [0.5]), "from 2 to 303"),
        (lambda data: bx.sweep(data, "ties", ["random"]), "the seed of a random order"),
        (lambda data: bx.sweep(data, "binning", algorithm="ges", score="k2"), "GES needs"),
        (lambda data: bx.sweep(data, "bins", knowledge=bx.Knowledge(required=[("age", "sexx")])), "Did you mean"),
        (lambda data: bx.grid(data, {"ties": range(300), "ess": range(1, 300)}), "limit is 50,000"),
        (lambda data: bx.grid(data, ["bins"]).presence("age", "agee"), "Did you mean"),
        (lambda data: bx.rank_choices(data, ["bins"], resamples=5).contrast(), "no other value"),
    ],
)
def test_bad_input_names_the_cause(call, message):
    with pytest.raises(bx.InputError, match=message):
        call(prepared("heart"))
