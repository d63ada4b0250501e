import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.analysis.association import associate
from tests.support import reference_data


def test_the_grid_holds_each_methods_own_network_and_its_gap_to_the_optimum():
    data = reference_data("breast_cancer")
    comparison = bx.compare(data)
    assert len(comparison.networks) == 8
    assert next(cell for cell in comparison.cells.values() if isinstance(cell, str)).startswith("GES needs")
    for network in comparison.networks:
        assert network.arcs == bx.learn(data, **dict(network.settings)).arcs
        optimum = bx.learn(data, algorithm="exact", score=network.settings.score)
        assert comparison.gap(network) == pytest.approx(optimum.score - network.score, abs=1e-6)


@pytest.mark.parametrize("kind", ["class", "dag", "skeleton"])
def test_distances_are_those_of_shd(kind):
    comparison = bx.compare(reference_data("heart"))
    expected = [[bx.shd(a, b, kind) for b in comparison.networks] for a in comparison.networks]
    assert comparison.distances(kind).to_numpy().tolist() == expected


def test_the_summary_counts_the_links_of_the_table():
    comparison = bx.compare(reference_data("heart"))
    shared = (comparison.links.found_by == 8).sum()
    assert comparison.summary.startswith(f"Of {len(comparison.links)} links, {shared} are found by all 8 methods")


def test_a_grid_with_no_usable_method_is_refused():
    with pytest.raises(bx.InputError, match="GES needs"):
        bx.compare(reference_data("heart"), algorithms=["ges"], scores=["k2"])


def test_cross_tabulation_counts_recorded_values_and_says_which_way_it_runs():
    frame = bx.example("heart")
    data = bx.prepare(frame)
    vessels = associate(data, "ca", "target")
    assert vessels.counts.tolist() == pd.crosstab(frame["ca"], frame["target"]).to_numpy().tolist()
    assert vessels.summary.startswith("They rise together. Coronary narrowing is “Yes” in 85% of patients")
    assert associate(data, "thalach", "target").summary.startswith("As one rises, the other falls.")
    assert associate(data, "cp", "target").summary.startswith("Coronary narrowing is “Yes” in 73%")


def test_gamma_counts_concordant_and_discordant_pairs():
    data = bx.prepare(bx.example("heart"))
    x, y = (data.codes[data.position(name)].astype(int) for name in ("age", "thalach"))
    signs = np.sign(x[:, None] - x) * np.sign(y[:, None] - y)
    assert associate(data, "age", "thalach").gamma == pytest.approx(signs.sum() / abs(signs).sum())
