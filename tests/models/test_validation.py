from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.metrics import brier_score_loss, roc_auc_score

import bnexplore as bx
from bnexplore.api.prediction import cross_validate
from bnexplore.data.examples import cards
from bnexplore.data.settings import MISSING_RULES
from bnexplore.graphs.knowledge import NO_KNOWLEDGE
from bnexplore.models.accuracy import Observed, calibration_groups, concordance, concordance_interval
from bnexplore.models.validation import BASELINE, Procedure, ValidationSettings, predict_held_out, stratified_folds
from bnexplore.search.settings import SearchSettings

QUICK = {"algorithm": "hc", "algorithms": [], "scores": []}


def untimed(events):
    return Observed(np.zeros(len(events)), events.astype(np.uint8), None)


def test_a_shuffled_outcome_gives_an_auc_near_a_half():
    frame, aucs = bx.example("breast_cancer"), []
    for seed in range(10):
        frame["diagnosis"] = frame["diagnosis"].array[np.random.default_rng(seed).permutation(len(frame))]
        result = cross_validate(bx.prepare(frame, "diagnosis"), algorithm="hc", algorithms=[], scores=["k2", "aic"])
        aucs.append(result.scores["auc"])
        assert "not clearly better than chance" in result.summary
    assert np.abs(np.mean(aucs, axis=0) - 0.5).max() < 0.03
    assert np.abs(np.array(aucs) - 0.5).max() < 0.1


def test_selecting_from_much_noise_gives_no_credit():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(100, 300))).add_prefix("x").assign(y=rng.permutation(100) % 2)
    data = bx.prepare(frame, "y", bins=2)
    honest = cross_validate(data, score="aic", **QUICK).scores["auc"]
    selected_first = cross_validate(bx.prepare(frame[data.variables], "y", bins=2), score="aic", **QUICK).scores["auc"]
    assert honest.max() < 0.62
    assert selected_first.max() > 0.75


@pytest.mark.parametrize("missing", MISSING_RULES)
def test_nothing_of_a_held_out_row_reaches_a_prediction_but_its_own_predictors(missing):
    data = bx.prepare(bx.example("pima"), "Outcome", missing=missing, keep=4)
    held_out, columns = np.arange(200), []
    for column in data.source.columns:
        cells = column.cells.copy()
        if column.name == "Outcome":
            cells[:200] = 1 - cells[:200]
        elif column.levels is None:
            cells[100:200] = np.where(np.arange(100) % 2, np.nan, 1e6)
        columns.append(replace(column, cells=cells))
    procedure = Procedure(data.source, data.settings, [SearchSettings()], ValidationSettings(), NO_KNOWLEDGE, 1, True)
    plain = predict_held_out(procedure, held_out)
    altered = predict_held_out(procedure._replace(table=replace(data.source, columns=tuple(columns))), held_out)
    for model, risks in plain.items():
        np.testing.assert_array_equal(risks[:100], altered[model][:100])
        assert (risks[100:] != altered[model][100:]).any()


@pytest.mark.parametrize("missing", MISSING_RULES)
def test_rows_without_an_outcome_are_never_scored(missing):
    frame = bx.example("heart")
    frame.loc[frame.index[:40], "target"] = None
    result = cross_validate(bx.prepare(frame, "target", missing=missing), **QUICK)
    assert (len(result.events), result.events.sum()) == (263, (frame["target"] == "Yes").sum())
    assert result.notes == ("Not scored, for want of an outcome: 40 patients.",)
    assert result.scores["auc"].min() > 0.8


def test_scores_agree_with_scikit_learn_and_ignore_the_order_of_the_file():
    frame = bx.example("heart")
    result = cross_validate(bx.prepare(frame, "target"), **QUICK)
    parts = [result.folds == fold for fold in range(10)]
    for row, risks in zip(result.scores.itertuples(), result.risks.values(), strict=True):
        aucs = [roc_auc_score(result.events[part], risks[part]) for part in parts]
        assert row.auc == pytest.approx(np.average(aucs, weights=[result.events[part].sum() for part in parts]))
        assert row.brier == pytest.approx(brier_score_loss(result.events, risks))
        assert 0.75 < row.low < row.auc < row.high
    reordered = bx.prepare(frame.sample(frac=1, random_state=0).iloc[:, ::-1], "target")
    pd.testing.assert_frame_equal(cross_validate(reordered, **QUICK).scores, result.scores)


def test_folds_are_stratified_and_seeded():
    events = np.arange(103) < 23
    folds = stratified_folds(events, 10, 0)
    assert [np.ptp(np.bincount(part)) for part in (folds, folds[events], folds[~events])] == [1, 1, 0]
    assert (folds == stratified_folds(events, 10, 0)).all()
    assert (folds != stratified_folds(events, 10, 1)).any()


def test_the_auc_interval_has_twice_delongs_variance():
    events, folds = np.arange(200) < 60, np.zeros(200, int)
    risks = (np.random.default_rng(0).normal(size=200) + events).round(1)
    wins = (np.sign(risks[events, None] - risks[~events]) + 1) / 2
    auc, variance = wins.mean(), wins.mean(axis=1).var(ddof=1) / 60 + wins.mean(axis=0).var(ddof=1) / 140
    ends = expit(logit(auc) + np.array([-1.959964, 1.959964]) * np.sqrt(2 * variance) / (auc * (1 - auc)))
    assert concordance_interval(concordance(risks, untimed(events), folds)) == pytest.approx((auc, *ends))
    perfect = concordance(events * 1.0, untimed(events), folds)
    assert concordance_interval(perfect) == pytest.approx((1, 0.025 ** (1 / 60), 1))


def test_the_baseline_is_ordinary_logistic_regression():
    frame = bx.example("pima")[["Age", "Pregnancies", "Outcome"]]
    data = bx.prepare(frame, "Outcome")
    procedure = Procedure(data.source, data.settings, [], ValidationSettings(), NO_KNOWLEDGE, 1, True)
    *predictors, events = (column.cells for column in data.source.columns)
    design = sm.add_constant(np.column_stack(predictors))
    expected = sm.Logit(events[100:], design[100:]).fit(disp=0).predict(design[:100])
    np.testing.assert_allclose(predict_held_out(procedure, np.arange(100))[BASELINE], expected, atol=0.005)


def test_the_c_index_counts_the_pairs_whose_order_is_known():
    rng = np.random.default_rng(0)
    time, status, risks, folds = (rng.integers(size, size=80) for size in (10, 3, 6, 2))
    pairs = [
        (np.sign(risks[i] - risks[j]) + 1) / 2
        for i in np.flatnonzero(status == 1)
        for j in np.flatnonzero(folds == folds[i])
        if time[j] > time[i] or status[j] == 2 or (time[j] == time[i] and status[j] == 0)
    ]
    assert concordance(risks * 1.0, Observed(time * 1.0, status, 5.0), folds).value == pytest.approx(np.mean(pairs))


def test_calibration_and_the_brier_score_allow_for_censoring():
    rng = np.random.default_rng(0)
    hazards = np.repeat([0.3, 1.5], 10_000)
    event, leaving, risks = rng.exponential(1 / hazards), rng.exponential(1, len(hazards)), -np.expm1(-hazards)
    observed = Observed(np.minimum(event, leaving), (event < leaving).astype(np.uint8), 1.0)
    np.testing.assert_allclose(calibration_groups(risks, observed)["observed"], np.unique(risks), atol=0.02)
    assert observed.brier(risks) == pytest.approx(np.mean(risks * (1 - risks)), abs=0.005)


@pytest.mark.parametrize("name", cards())
def test_the_default_ranks_patients_as_well_as_ordinary_regression(name):
    card = cards()[name]
    result = cross_validate(
        bx.prepare(bx.example(name), card.outcome, time=card.time), algorithms=[], scores=[], folds=5
    )
    assert list(result.risks) == ["Regression network", "Cox regression" if card.time else BASELINE]
    assert result.scores["difference"][0] > -0.01
    for model in result.risks:
        groups = result.calibration(model)
        assert np.average(groups["predicted"] - groups["observed"], weights=groups["patients"]) == pytest.approx(
            0, abs=0.03
        )


def test_calibration_groups_keep_equal_risks_together():
    risks, events = np.repeat([0.1, 0.8], [150, 50]), np.arange(200) % 10 < np.repeat([1, 6], [150, 50])
    groups = calibration_groups(risks, untimed(events))
    np.testing.assert_allclose(groups[["patients", "predicted", "observed"]], [[150, 0.1, 0.1], [50, 0.8, 0.6]])
    assert calibration_groups(np.linspace(0, 1, 200), untimed(events))["patients"].tolist() == [20] * 10


def test_an_unlinked_outcome_has_an_auc_of_exactly_a_half():
    frame = pd.DataFrame({"x": list("ab" * 101), "y": list("0011" * 50 + "01")})
    result = cross_validate(bx.prepare(frame, "y"), **QUICK)
    assert result.scores["auc"][0] == 0.5
    assert "not clearly better than chance" in result.summary


def test_a_measured_outcome_is_one_event_in_every_fold():
    frame = bx.example("heart")
    data = bx.prepare(frame, "thalach")
    result = cross_validate(data, **QUICK)
    assert result.events.sum() == (frame["thalach"] > data.columns[data.position("thalach")].cuts[-1]).sum()
    assert "against all the outcome's other levels" in result.notes[0]
    assert cross_validate(bx.prepare(frame, "cp"), event="Asymptomatic", **QUICK).events.sum() == 144


def test_patients_rated_impossible_are_scored_and_counted():
    result = cross_validate(bx.prepare(bx.example("heart"), "target"), score="k2", estimator="mle", **QUICK)
    assert "rated impossible got the overall rate" in result.notes[0]
    assert np.isfinite(result.scores.drop(columns="model")).all(axis=None)
    assert list(result.risks) == ["Hill climbing · K2", BASELINE]


def test_what_cannot_be_validated_is_refused():
    frame = bx.example("heart")
    with pytest.raises(bx.InputError, match="no outcome"):
        cross_validate(frame)
    with pytest.raises(bx.InputError, match="at least 10 patients with “Resting ECG: ST-T abnormality”"):
        cross_validate(bx.prepare(frame, "restecg"))
    visits = pd.concat([frame.assign(patient_id=np.arange(len(frame)) + 1000)] * 2)
    with pytest.raises(bx.InputError, match="several rows a patient"):
        cross_validate(bx.prepare(visits, "target"))
