"""What would make a result look surer, or be about something else, than it is."""

import numpy as np
import pandas as pd
import pytest

import bnexplore as bx

ONE_METHOD = {"algorithm": "hc", "algorithms": [], "scores": []}


def noise(n_rows=100):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(n_rows, 5)), columns=list("abcde"))


@pytest.fixture(scope="module")
def heart():
    return bx.prepare(bx.example("heart"), "target", keep=6)


def test_a_shuffled_data_set_is_never_swapped_for_its_original(heart):
    shuffled = heart.shuffled(np.random.default_rng(0))
    assert bx.grid(shuffled, ["bins", "missing", "redundancy", "algorithm"]).links.empty
    assert "robust" not in set(bx.assess(shuffled, resamples=20).links["verdict"])


def test_variables_that_were_dropped_stay_dropped(heart):
    kept = heart.keep(["cp", "thal", "target", "cp"])
    assert kept.variables == bx.grid(kept).networks.variables == ["cp", "thal", "target"]
    assert bx.assess(kept, resamples=20).grid.networks.variables == kept.variables


def test_a_resample_is_swept_over_its_own_rows(heart):
    few = heart.resample(np.arange(50), np.random.default_rng(0))
    sweep = bx.sweep(few, "sample_size")
    assert sweep.values[-1] == 50
    assert sweep.networks.members[-1].as_dag().arcs == bx.learn(few).arcs


@pytest.mark.parametrize(
    "analyse",
    [
        bx.cross_validate,
        lambda data: bx.bootstrap(data, reprepare=True),
        lambda data: bx.sweep(data, "bins"),
        lambda data: bx.grid(data, {"bins": [2, 3]}),
    ],
)
def test_what_needs_the_raw_values_refuses_a_changed_data_set(heart, analyse):
    rng = np.random.default_rng(0)
    for changed in (heart.keep(["cp", "target"]), heart.shuffled(rng), heart.resample(np.arange(200), rng)):
        with pytest.raises(bx.InputError, match="changed after it was prepared"):
            analyse(changed)


@pytest.mark.parametrize("analyse", [bx.assess, bx.bootstrap, bx.rank_choices, bx.predictor, bx.cross_validate])
def test_repeated_rows_are_not_counted_as_patients(analyse):
    patients = noise().assign(patient_id=range(100))
    with pytest.raises(bx.InputError, match="500 rows for 100 patients"):
        analyse(bx.prepare(patients.loc[patients.index.repeat(5)], "a"))


def test_a_stray_repeat_gets_a_caution_and_a_result():
    data = bx.prepare(noise().assign(patient_id=[*range(99), 0]))
    assert "100 rows for 99 patients" in data.cautions[0].text
    assert "robust" not in set(bx.assess(data, resamples=20).links["verdict"])


def test_a_required_link_is_not_said_to_beat_chance():
    run = bx.bootstrap(noise(), algorithm="hc", resamples=20, knowledge=bx.Knowledge(required=[("a", "b")]))
    assert [(link.a, link.b) for link in run.consensus()] == [("a", "b")]
    assert run.describe(run.floor) == (
        "Apart from the 1 link that you required, no link comes back in most resamples of the patients."
    )


def test_a_follow_up_time_does_not_predict_the_outcome():
    days = np.random.default_rng(1).exponential(500, 300)
    frame = noise(300).assign(died=days < 365, futime=days.clip(max=365))
    for sheet in ({}, {"futime": {"use": True}}):
        checked = bx.cross_validate(bx.prepare(frame, "died", variables=sheet), **ONE_METHOD)
        assert checked.scores["auc"].between(0.35, 0.6).all()
    assert "“futime”" in checked.notes[0]
    insisted = bx.prepare(frame, "died", variables={"futime": {"always_keep": True}})
    assert (bx.cross_validate(insisted, **ONE_METHOD).scores["auc"] > 0.75).all()


@pytest.mark.parametrize(
    ("rare", "common", "event"),
    [
        ("alive", "dead", "dead"),
        ("notckd", "ckd", "ckd"),
        ("benign", "malignant", "malignant"),
        ("normal", "abnormal", "abnormal"),
        ("No stroke", "Stroke", "Stroke"),
        ("Nodal", "Local", "Nodal"),
    ],
)
def test_the_account_and_the_predictions_speak_of_the_same_event(rare, common, event):
    data = bx.prepare(noise().assign(y=[rare] * 40 + [common] * 60), "y")
    assert data.account.event == event
    assert bx.query(data, {}, resamples=1, **ONE_METHOD).event_label == f"y: {event}"


def test_one_name_stands_for_a_list_of_one(heart):
    assert len(bx.compare(heart, algorithms="hc", scores="bic").networks) == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda data: bx.bootstrap(data, resamples=2).consensus("0.5"),
        lambda data: bx.grid(data, None),
        lambda data: bx.sweep(data, ["bins"]),
        lambda data: bx.sweep(data, "keep", families=["age"]),
        lambda data: bx.compare(data, scores=None),
        lambda data: bx.predictor(data, algorithms=None),
        lambda data: bx.shd(("bp", "hr"), []),
        lambda data: data.keep([]),
    ],
)
def test_an_argument_of_the_wrong_kind_is_refused(heart, call):
    with pytest.raises(bx.InputError):
        call(heart)


def test_a_forbidden_link_is_not_blamed_on_the_data():
    frame, known = noise().assign(b=lambda f: f["a"] + f["b"] / 3), bx.Knowledge(forbidden=[("a", "b"), ("b", "a")])
    assert "Your knowledge forbids" in bx.assess(frame, resamples=20, knowledge=known).explain("a", "b")[0]


@pytest.mark.parametrize(("direct", "verdict"), [(0, "unsupported"), (2, "robust")])
def test_a_link_that_a_passed_over_variable_explains_is_not_robust(direct, verdict):
    frame = noise(600)
    frame["c"] = frame["c"] > 0
    frame["a"] += 2 * frame["c"]
    frame["b"] += 2 * frame["c"] + direct * frame["a"]
    sheet = {"a": {"always_keep": True}, "b": {"always_keep": True}, "c": {"label": "Diabetes"}}
    result = bx.assess(bx.prepare(frame, "e", keep=2, variables=sheet), resamples=20)
    link = result.link("a", "b")
    assert link.verdict == verdict
    if not direct:
        assert (link.reason, link.explained_by) == ("explained", "c")
        assert "not after allowing for Diabetes" in result.explain("a", "b")[0]


def test_the_ranking_quotes_the_whole_table_beside_the_resamples(heart):
    ranking = bx.rank_choices(heart, ["score", "bins"], algorithm="hc", resamples=5)
    assert f"On the whole table it moves {ranking.table['whole_table'][0]:.1f}" in ranking.describe()
