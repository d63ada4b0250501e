import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.api.prediction import fit, query
from tests.support import random_frame


def categories(**columns):
    return pd.DataFrame({name: pd.Categorical(list(values)) for name, values in columns.items()})


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("estimator", ["mle", "smoothed"])
def test_tables_follow_the_formula(seed, estimator):
    data = bx.prepare(random_frame(seed, n_rows=60))
    frame, names = data.frame, data.variables
    fitted = fit(data, [(names[3], names[1]), (names[0], names[1]), (names[1], names[2])], estimator=estimator)
    overall = {
        name: (frame[name].value_counts(sort=False) + 1 / len(frame[name].cat.categories)) / 61 for name in names
    }
    for name in names:
        family = [*(parent.name for parent in fitted.parents(name)), name]
        counts = frame.groupby(family, observed=False).size()
        prior = [
            np.prod([overall[a][b] for a, b in zip(family, np.atleast_1d(key), strict=True)]) for key in counts.index
        ]
        weights = (counts + np.array(prior) * 10 * (estimator == "smoothed")).to_numpy().reshape(-1, len(overall[name]))
        weights = np.where(weights.sum(axis=1, keepdims=True) == 0, 1, weights)
        np.testing.assert_allclose(fitted.probabilities(name), weights / weights.sum(axis=1, keepdims=True))


def test_maximum_likelihood_agrees_with_pgmpy():
    data = bx.prepare(bx.example("heart"), "target")
    fitted = fit(data, [("cp", "target"), ("thal", "target"), ("ca", "target"), ("sex", "thal")], estimator="mle")
    ours, theirs = fitted.to_pgmpy(), fitted.to_pgmpy()
    theirs.remove_cpds(*theirs.get_cpds())
    theirs = theirs.fit(data.frame.astype(object))
    assert any((fitted.patients(name)[0] == 0).any() for name in data.variables)
    for name in data.variables:
        assert ours.get_cpds(name).to_factor() == theirs.get_cpds(name).to_factor()


def test_smoothing_gives_equivalent_networks_one_distribution():
    data = bx.prepare(random_frame(1, 2, 30))
    forward, backward = fit(data, [("v0", "v1")]), fit(data, [("v1", "v0")])
    joint = forward.probabilities("v0").T * forward.probabilities("v1")
    np.testing.assert_allclose(joint.T, backward.probabilities("v1").T * backward.probabilities("v0"))


def test_smoothing_leaves_a_rare_outcome_rare():
    data = bx.prepare(categories(y="1" * 4 + "0" * 196, x="ab" * 100), "y")
    assert query(data, {}, resamples=1, event="1").probability == pytest.approx(0.02, abs=0.0002)


@pytest.mark.parametrize("estimator", ["mle", "smoothed"])
def test_a_row_with_no_patients_shows_no_probability(estimator):
    frame = categories(a="x" * 10 + "y" * 12, b="p" * 20 + "qq", y="01" * 11)
    fitted = fit(frame, [("a", "y"), ("b", "y")], estimator=estimator)
    table = fitted.table("y")
    assert table["Patients"].tolist() == [10, 0, 10, 2]
    assert table["Remark"].tolist() == ["", "No patients", "", "Few patients"]
    assert table["P(1)"].isna().tolist() == [False, True, False, False]
    assert fitted.probabilities("y")[1].tolist() == [0.5, 0.5]
    assert fitted.describe("y").endswith("Of its 4 rows, 2 have fewer than 5 patients (1 with none).")


def test_filled_cells_are_not_counted_as_patients():
    frame = categories(a=[*"x" * 30, *"y" * 10, *[None] * 5, *"zzz"], y=[*"001" * 15, None, None, None])
    table = fit(bx.prepare(frame, missing="median"), [("a", "y")], estimator="mle").table("y")
    assert table["Patients"].tolist() == [30, 10, 0]
    assert table["More with a filled value"].tolist() == [5, 0, 3]
    assert table.loc[("z",), "Remark"] == "Filled values only"
    assert np.isnan(table.loc[("z",), "P(0)"])


def test_a_parent_named_like_a_heading_keeps_its_own_column():
    table = fit(categories(Patients="xy" * 10, y="0011" * 5), [("Patients", "y")]).table("y").reset_index()
    assert table.columns.is_unique
    assert table["Patients"].tolist() == [10, 10]


def test_a_huge_table_is_refused():
    rng = np.random.default_rng(0)
    frame = categories(**{name: rng.integers(20, size=1000) for name in "abcdey"})
    with pytest.raises(bx.InputError, match="64,000,000 cells"):
        fit(frame, [(name, "y") for name in "abcde"])
