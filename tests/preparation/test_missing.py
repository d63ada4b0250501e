from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.data.codes import GAP
from bnexplore.data.settings import MISSING_RULES, DataSettings
from bnexplore.data.table import table_from_frame
from bnexplore.preparation.imputation.gibbs import estimate, locate_missing, new_model, redraw
from bnexplore.preparation.stages import prepare_table
from bnexplore.replication.simulation.generator import alarm
from tests.support import TABLE_SCORES


def links(data, **settings):
    return {frozenset(arc) for arc in bx.learn(data, **{"algorithm": "tabu", **settings}).arcs}


def blanked(frame, share, seed=0):
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < share)


def chain(n_rows, seed=0):
    """x → y → z"""
    steps = np.random.default_rng(seed).random((n_rows, 3)) < [0.5, 0.15, 0.15]
    return pd.DataFrame(steps.cumsum(axis=1) % 2, columns=list("xyz"))


@pytest.mark.parametrize(("n_rows", "n_others"), [(100, 0), (500, 0), (500, 6), (3000, 2)])
def test_shared_gaps_link_independent_columns_no_more_often_than_chance_does(n_rows, n_others):
    linked = {key: np.zeros(len(TABLE_SCORES)) for key in ("whole", "model", "median")}
    for seed in range(40):
        rng = np.random.default_rng(seed)
        whole = pd.DataFrame(rng.normal(size=(n_rows, n_others)).cumsum(axis=1))
        whole[["a", "b"]] = rng.normal(size=(n_rows, 2))
        gappy = whole.copy()
        gappy.loc[rng.permutation(n_rows)[: n_rows * 2 // 5], ["a", "b"]] = np.nan
        prepared = (bx.prepare(whole), bx.prepare(gappy), bx.prepare(gappy, missing="median"))
        for key, data in zip(linked, prepared, strict=True):
            linked[key] += [{"a", "b"} in links(data, algorithm="hc", score=score) for score in TABLE_SCORES]
    # The lenient scores link some independent columns even without gaps: AIC about one pair in ten.
    assert (linked["model"] <= linked["whole"] + 5).all()
    assert linked["model"][TABLE_SCORES.index("bic")] == 0
    assert linked["median"][TABLE_SCORES.index("bic")] > 20


def test_on_alarm_the_model_recovers_more_true_links_and_fewer_false_ones():
    true = {frozenset(arc) for arc in alarm().dag.arcs}
    counts = []
    for seed in range(6):
        frame = blanked(alarm().sample(1000, seed), 0.2, seed + 10)
        found = links(bx.prepare(frame)), links(bx.prepare(frame, missing="median"))
        counts.append([(len(pairs & true), len(pairs - true)) for pairs in found])
        with pytest.raises(bx.InputError, match="row is complete"):
            bx.prepare(frame, missing="complete")
    model, median = np.mean(counts, axis=0)
    assert model[0] > median[0] + 1.5
    assert model[1] < median[1] - 1.5


@pytest.mark.parametrize("n_rows", [5000, 120_000])
def test_filling_keeps_a_chain_a_chain_and_its_links_as_strong_as_they_were(n_rows):
    data = bx.prepare(blanked(chain(n_rows), 0.35, seed=1))
    x, y, z = data.codes
    assert links(data) == {frozenset("xy"), frozenset("yz")}
    assert [np.mean(x != y), np.mean(y != z)] == pytest.approx([0.15, 0.15], abs=2 / np.sqrt(n_rows))


def test_gaps_that_depend_on_another_column_bias_neither_a_rate_nor_the_links():
    frame = chain(6000).assign(w=lambda f: f["x"] ^ (np.random.default_rng(1).random(6000) < 0.2)).astype(float)
    gone = np.random.default_rng(2).random(6000) < 0.7 * frame["x"]
    frame.loc[gone, ["y", "w"]] = np.nan
    data = bx.prepare(frame, "y")
    assert data.account.rates.loc["1", "read"] < 0.35
    assert data.account.rates.loc["1", "used"] == pytest.approx(0.5, abs=0.03)
    assert links(data) == {frozenset("xy"), frozenset("yz"), frozenset("xw")}


def test_mirrored_columns_that_are_missing_together_still_follow_their_neighbour():
    frame = chain(3000).assign(copy=lambda f: f["y"])
    frame.loc[:1200, ["y", "copy"]] = np.nan
    data = bx.prepare(frame)
    x, y, _, copy = data.codes[:, data.filled[1]]
    assert np.mean(y == copy) > 0.97
    assert np.mean(x != y) == pytest.approx(0.15, abs=0.04)


def test_a_table_too_wide_for_one_search_keeps_every_link():
    steps = np.random.default_rng(0).random((600, 230)) < [0.5, *[0.15] * 229]
    data = bx.prepare(blanked(pd.DataFrame(steps.cumsum(axis=1) % 2), 0.3, seed=1))
    assert (data.codes[1:] != data.codes[:-1]).mean(axis=1).max() < 0.27  # 0.33 for a pair filled as unrelated


def test_the_sampler_draws_from_the_exact_conditional():
    rng = np.random.default_rng(0)
    arcs, arity = np.array([[0, 0, 1], [0, 0, 1], [0, 0, 0]], bool), np.array([2, 3, 2])
    a, b = rng.integers(0, 2, 5000), rng.choice(3, 5000, p=[0.5, 0.3, 0.2])
    codes = np.array([a, b, rng.random(5000) < 0.1 + 0.3 * a + 0.25 * b], np.uint8)
    model = new_model(arcs, arity, np.array([[1 / 2, 1 / 2, 0], [1 / 3] * 3, [1 / 2, 1 / 2, 0]]))
    estimate(model, codes, np.ones(5000))
    given_child = pd.crosstab(a, b, codes[2], aggfunc="mean") * np.outer(np.bincount(a), np.bincount(b))
    unknown = np.ones((3, 40_000), np.uint8)
    for _ in range(8):
        redraw(model, unknown, locate_missing(np.repeat([[True], [True], [False]], 40_000, axis=1)), rng)
    drawn = pd.crosstab(unknown[0], unknown[1], normalize=True)
    assert drawn.to_numpy() == pytest.approx(given_child.to_numpy() / given_child.to_numpy().sum(), abs=0.01)


def test_resampling_is_as_uncertain_as_the_observed_cells_alone():
    spreads = []
    for seed in range(8):
        frame = chain(1000, seed)[["x", "y"]].astype(float)
        frame.loc[:499, ["x", "y"]] = np.nan
        data, rng = bx.prepare(frame), np.random.default_rng(0)
        resamples = (data.resample(rng.integers(0, 1000, 1000), rng).codes for _ in range(300))
        spreads.append(np.std([np.mean(x != y) for x, y in resamples]))
    observed_only, as_if_known = np.sqrt(0.15 * 0.85 / np.array([500, 1000]))
    assert as_if_known < 0.9 * observed_only < np.mean(spreads) < 1.25 * observed_only


def test_a_resample_changes_only_filled_cells_on_any_number_of_threads():
    data, again = (bx.prepare(bx.example("pima"), "Outcome", keep=6) for _ in range(2))
    rows = np.arange(data.n_rows)[::-1]
    with ThreadPoolExecutor(4) as pool:
        resamples = list(pool.map(lambda seed: data.resample(rows, np.random.default_rng(seed)), range(12)))
    for seed, resample in reversed(list(enumerate(resamples))):
        assert np.array_equal(resample.codes, again.resample(rows, np.random.default_rng(seed)).codes)
        assert np.array_equal(resample.observed, data.observed[:, rows])
        assert not np.array_equal(resample.codes, data.codes[:, rows])
        assert resample.columns == data.columns


@pytest.mark.parametrize("missing", MISSING_RULES)
def test_the_order_of_rows_columns_and_levels_changes_nothing(missing):
    frame = blanked(bx.example("heart"), 0.05)
    other = frame.sample(frac=1, random_state=0).iloc[:, ::-1]
    other["cp"] = other["cp"].cat.reorder_categories(other["cp"].cat.categories[::-1])
    first, second = (bx.prepare(table, "target", missing=missing) for table in (frame, other))
    rows = np.arange(first.n_rows)
    redrawn = [data.resample(rows, np.random.default_rng(0)) for data in (first, second)]
    for one, another in ((first, second), redrawn):
        assert one.frame.astype(str).equals(another.frame[one.variables].astype(str))


def test_the_account_of_each_rule():
    frame = pd.DataFrame({"lab": [np.nan] * 30 + [1.5, 2.5, 3.5, 4.5, 5.5] * 14, "y": ["ill"] * 60 + ["not ill"] * 40})
    summaries = {rule: bx.prepare(frame, "y", missing=rule).account.summary for rule in MISSING_RULES}
    filled = "All 100 rows are used and 30 empty cells are filled (15.0% of those analysed)"
    assert summaries == {
        "model": f"{filled}; the share with y “ill” stays at 60.0%.",
        "median": f"{filled}; the share with y “ill” stays at 60.0%.",
        "complete": "70 of 100 rows are used and no cell is filled; the share with y “ill” moves from 60.0% to 42.9%.",
        "level": "All 100 rows are used and no cell is filled; the share with y “ill” stays at 60.0%.",
    }
    assert bx.prepare(frame, missing="level").frame["lab"].value_counts()["Missing"] == 30
    assert "30 in the outcome" in bx.prepare(frame, "lab").account.summary


def test_held_out_rows_take_the_training_cut_points_and_keep_their_gaps():
    table = table_from_frame(bx.example("pima"))
    training, held_out = table.take(np.arange(500)), table.take(np.arange(500, 768))
    data = prepare_table(training, DataSettings(outcome="Outcome", keep=7))
    assert np.array_equal(data.encode(training), data.observed)
    insulin = bx.example("pima")["Insulin"].iloc[held_out.file_rows]
    place = data.position("Insulin")
    expected = pd.cut(insulin, [-np.inf, *data.columns[place].cuts, np.inf], labels=False).fillna(GAP)
    assert np.array_equal(data.encode(held_out)[place], expected)


@pytest.mark.parametrize("missing", ["model", "median", "level"])
def test_a_resample_that_loses_a_level_a_column_or_the_rare_outcome_is_still_prepared(missing):
    frame = pd.DataFrame({"y": [1] + [0] * 59, "lab": [*np.linspace(1, 2, 40), *[np.nan] * 20], "c": list("abc") * 20})
    table = table_from_frame(frame)
    data = prepare_table(table.take(np.flatnonzero(table.file_rows >= 40)), DataSettings(outcome="y", missing=missing))
    assert data.columns[0].levels == ("0", "1")
    assert links(data) == set()


def test_shuffling_breaks_every_link_and_keeps_each_column_and_its_gaps():
    data, rng = bx.prepare(blanked(chain(2000), 0.2, seed=1)), np.random.default_rng(0)
    shuffled = data.shuffled(rng)
    resample = shuffled.resample(np.arange(2000), rng)
    assert np.array_equal(np.sort(resample.observed), np.sort(data.observed))
    assert links(shuffled) == links(resample) == links(prepare_table(data.source.shuffled(rng), data.settings)) == set()


def test_the_digests_cover_what_affects_results():
    frame = bx.example("pima")
    data = bx.prepare(frame, "Outcome")
    assert data.digest == bx.prepare(frame.sample(frac=1, random_state=0), "Outcome").digest
    assert data.content_digest != bx.prepare(frame, "Outcome", fill_seed=1).content_digest
    assert data.content_digest != bx.prepare(data.frame, "Outcome").content_digest
    other_weight = bx.prepare(frame, "Outcome", redundancy=0)
    assert data.content_digest == other_weight.content_digest and data.digest != other_weight.digest
