from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score

import bnexplore as bx
from bnexplore.api.prediction import cross_validate
from bnexplore.data.settings import MISSING_RULES
from bnexplore.graphs.knowledge import NO_KNOWLEDGE
from bnexplore.models.accuracy import auc_interval, calibration_groups, placements
from bnexplore.models.fit import FitSettings
from bnexplore.models.validation import BASELINE, Procedure, fit_logistic, predict_held_out, stratified_folds
from bnexplore.search.settings import SearchSettings

QUICK = {"algorithm": "hc", "algorithms": [], "scores": []}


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
    procedure = Procedure(data.source, data.settings, [SearchSettings()], FitSettings(), NO_KNOWLEDGE, 1)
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
    assert auc_interval(placements(risks, events, folds), events) == pytest.approx((auc, *ends))
    assert auc_interval(placements(events * 1.0, events, folds), events) == pytest.approx((1, 0.025 ** (1 / 60), 1))


@pytest.mark.parametrize("noise", [0, 2])
def test_the_baseline_is_scikit_learns_regression(noise):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(200, 6))
    events = values[:, 0] - values[:, 1] + noise * rng.normal(size=200) > 0.5
    model = LogisticRegression(tol=1e-10, max_iter=1000).fit(values, events)
    ours = fit_logistic(np.c_[np.ones(200), values], events)
    np.testing.assert_allclose(ours, [*model.intercept_, *model.coef_[0]], atol=1e-5)


def test_calibration_groups_keep_equal_risks_together():
    risks, events = np.repeat([0.1, 0.8], [150, 50]), np.arange(200) % 10 < np.repeat([1, 6], [150, 50])
    groups = calibration_groups(risks, events)
    np.testing.assert_allclose(groups[["patients", "predicted", "observed"]], [[150, 0.1, 0.1], [50, 0.8, 0.6]])
    assert calibration_groups(np.linspace(0, 1, 200), events)["patients"].tolist() == [20] * 10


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
