"""A second table: its sizes and accuracy against plain fits, and its reading against a clean copy of itself."""

import gc
import json
import weakref
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats
from streamlit.testing.v1 import AppTest

import bnexplore as bx
from bnexplore.models.accuracy import Observed
from bnexplore.models.external.levels import pair_levels, ranges_holding
from bnexplore.models.external.links import _false_discovery_rates
from bnexplore.models.external.predictions import Performance
from bnexplore.models.external.units import stem_and_unit
from bnexplore.ui.controls import page_path
from bnexplore.ui.session import OpenedFile, Session
from tests import test_cli
from tests.ui.test_every_page import APP

run = test_cli.run
QUICK = {"resamples": 20}


def patients(seed, n=900, smoking=1.2, age=0.06):
    rng = np.random.default_rng(seed)
    years, smoker, stage = rng.normal(60, 10, n).round(1), rng.random(n) < 0.4, rng.integers(3, size=n)
    creatinine = (1 + 0.012 * (years - 60) + rng.normal(0, 0.15, n)).round(3)
    push = age * (years - 60) + smoking * smoker + 0.7 * stage - 1.4
    event, lost = rng.exponential(900 * np.exp(-push)), rng.uniform(300, 2000, n)
    columns = {"age": years, "smoker": np.where(smoker, "yes", "no"), "creatinine": creatinine}
    columns |= {"stage": np.array(["early", "late", "spread"])[stage], "site": rng.choice([*"ABC"], n)}
    frame = pd.DataFrame(columns | {"died": (rng.random(n) < special.expit(push)) * 1})
    frame.attrs["units"] = {"creatinine": "mg/dL"}
    return frame, frame.assign(died=(event < lost) * 1, days=np.minimum(event, lost).round() + 1)


FIRST, FIRST_FOLLOWED = patients(0)
SECOND, SECOND_FOLLOWED = patients(1)


@cache
def study(followed=False):
    return bx.study(FIRST_FOLLOWED, "died", time="days") if followed else bx.study(FIRST, "died")


def validate(second, followed=False, **options):
    return bx.validate(study(followed), second, **QUICK, **options)


@cache
def clean(followed=False):
    return validate(SECOND_FOLLOWED if followed else SECOND, followed)


def link(result, predictor):
    return result.links.query("response == 'died'").set_index("predictor").loc[predictor]


def same(result, expected):
    pd.testing.assert_frame_equal(result.links, expected.links, rtol=1e-3)
    pd.testing.assert_frame_equal(result.predictions.scores, expected.predictions.scores, rtol=1e-3)


def said(result, words):
    return any(words in note for note in result.notes)


def logistic_fit(columns, events):
    design = np.column_stack([np.ones(len(events)), *columns]).astype(float)
    found = optimize.root(lambda b: design.T @ (events - special.expit(design @ b)), np.zeros(design.shape[1]))
    risks = special.expit(design @ found.x)
    return found.x[1], np.linalg.inv(design.T * (risks * (1 - risks)) @ design)[1, 1] ** 0.5


def test_both_sizes_are_those_of_the_same_plain_regression():
    row, fits = link(clean(), "smoker"), []
    assert set(row.adjusted_for) == {"age", "stage"}
    for side, frame in (("first", FIRST), ("second", SECOND)):
        columns = [frame.smoker == "yes", frame.age - 60, frame.stage == "late", frame.stage == "spread"]
        fits.append(fit := logistic_fit(columns, frame.died.to_numpy()))
        expected = np.exp(fit[0] + stats.norm.ppf([0.5, 0.025, 0.975]) * fit[1])
        assert row[[side, f"{side}_low", f"{side}_high"]].tolist() == pytest.approx(expected, rel=1e-5)
    assert row.p_difference >= 2 * stats.norm.sf(abs(fits[0][0] - fits[1][0]) / np.hypot(fits[0][1], fits[1][1])) - 1e-6
    assert clean().summary == "Of 4 robust links tried on the second table's 900 patients, 4 replicate."


def test_the_correction_for_the_number_of_links_is_benjamini_and_hochbergs():
    p_values = np.random.default_rng(0).random(9) ** 3
    found = _false_discovery_rates(np.insert(p_values, 2, np.nan))
    assert np.delete(found, 2) == pytest.approx(stats.false_discovery_control(p_values))


@pytest.mark.parametrize(
    ("second", "result", "reason"),
    [
        ({"smoking": 0, "n": 3000}, "differs", "not seen"),
        ({"smoking": -1.2}, "differs", "reversed"),
        ({"smoking": 3}, "differs", "stronger"),
        ({"n": 30, "smoking": 0.6}, "too few patients", "within chance"),
    ],
)
def test_the_rule_tells_a_changed_link_from_too_few_patients(second, result, reason):
    row = link(validate(patients(2, **second)[0]), "smoker")
    assert (row.result, reason in row.reason) == (result, True)


def test_a_reference_level_that_the_second_table_lacks_is_replaced_in_both():
    reference = clean().sizes("died", "stage")[0].predictor.levels[0]
    kept = sorted({"early", "late", "spread"} - {["early", "late", "spread"][reference]})
    second = SECOND[SECOND.stage.isin(kept)]
    row = link(validate(second), "stage")
    expected = logistic_fit([second.stage == kept[1], second.age - 60, second.smoker == "yes"], second.died.to_numpy())
    assert (row.contrast, row.second) == (f"“{kept[1]}” against “{kept[0]}”", pytest.approx(np.exp(expected[0])))


def test_a_curve_is_compared_where_both_tables_have_patients():
    def curved(seed, low):
        rng = np.random.default_rng(seed)
        dose = rng.uniform(low, 10, 1500)
        return pd.DataFrame({"dose": dose, "level": (dose / 3) ** 2 + rng.normal(size=1500)})

    assert bx.validate(bx.prepare(curved(0, 0), "level"), curved(1, 4), **QUICK).links.result.tolist() == ["replicates"]


def test_the_predictions_are_what_ifs_and_their_measures_the_usual_ones():
    found, predictor = clean().predictions, bx.predictor(study().data)
    values = predictor.model.values_of([*clean().tables.columns.values()], len(SECOND))
    assert found.risks == pytest.approx(predictor.model.predict_each(values)[:, 1])
    one = predictor.query(SECOND.drop(columns="died").iloc[0].to_dict()).probability
    assert np.abs(found.risks - one).min() < 1e-9
    events = found.observed.events
    wins = (np.sign(found.risks[events, None] - found.risks[~events]) + 1) / 2
    error = (wins.mean(1).var(ddof=1) / events.sum() + wins.mean(0).var(ddof=1) / (~events).sum()) ** 0.5
    assert found.discrimination.value == pytest.approx(wins.mean())
    assert found.discrimination.high - found.discrimination.low == pytest.approx(3.92 * error, rel=0.01)
    assert found.slope.value == pytest.approx(logistic_fit([special.logit(found.risks)], events)[0])
    assert found.observed_over_expected.value == pytest.approx(SECOND.died.mean() / found.risks.mean())


@pytest.mark.parametrize("competing", [0, 0.7])
def test_true_risks_by_a_horizon_are_calibrated_and_exaggerated_ones_are_not(competing):
    rng = np.random.default_rng(0)
    hazard = np.exp(rng.normal(-0.5, 0.8, 20_000))
    times = np.array([rng.uniform(0, 3, 20_000), *rng.exponential(size=(2, 20_000))])
    times[1:] /= [hazard, np.full(20_000, competing or 1e-12)]
    observed = Observed(times.min(axis=0), times.argmin(axis=0).astype(np.uint8), 1.0)
    risks = hazard / (hazard + competing) * -np.expm1(-hazard - competing)
    true, squared = (Performance("", observed, it, ()) for it in (risks, risks**2))
    assert true.slope.low < 1 < true.slope.high < 1.1
    assert true.observed_over_expected.value == pytest.approx(1, abs=0.02)
    assert "too low" in squared.sentences[0] and "differ more" in squared.sentences[1]


def test_a_short_follow_up_gets_an_earlier_horizon():
    short = SECOND_FOLLOWED.assign(died=lambda it: it.died * (it.days < 300), days=lambda it: it.days.clip(upper=300))
    result = validate(short, followed=True)
    assert result.predictions.observed.horizon <= 300 < study(True).data.follow_up.endpoint.horizon
    assert said(result, "calibration is judged") and 0.8 < result.predictions.observed_over_expected.value < 1.25


def with_unit(frame, unit):
    frame = frame.copy()
    frame.attrs["units"] = {"creatinine": unit} if unit else {}
    return frame


IN_MICROMOLES = with_unit(SECOND.assign(creatinine=SECOND.creatinine * 1e4 / 113.12), None)
RESPELT = {
    "names": (SECOND.rename(columns=str.upper).iloc[::-1, ::-1], "“AGE” as “age”"),
    "case": (SECOND.assign(stage=SECOND.stage.str.title()), "“Early” as “early”"),
    "1 and 0": (SECOND.assign(smoker=(SECOND.smoker == "yes") * 1), "“1” as “yes”"),
    "words": (SECOND.assign(died=SECOND.died.map({0: "N", 1: "Y"})), "“Y” as “1”"),
    "stated unit": (with_unit(IN_MICROMOLES, "umol/l"), "from µmol/L to mg/dL"),
    "unit in the name": (IN_MICROMOLES.rename(columns={"creatinine": "Creatinine (µmol/L)"}), "from µmol/L to mg/dL"),
}


@pytest.mark.parametrize("case", RESPELT)
def test_another_spelling_gives_the_same_result_and_a_sentence(case):
    result = validate(RESPELT[case][0])
    same(result, clean())
    assert said(result, RESPELT[case][1])
    assert not clean().notes


UNLIKE = {
    "creatinine": (IN_MICROMOLES, {"factors": {"creatinine": 113.12 / 1e4}}),
    "died": (SECOND.assign(died=SECOND.died + 1), {"levels": {"died": {1: 0, 2: 1}}}),
    "smoker": (SECOND.assign(smoker=(SECOND.smoker == "no") + 1), {"levels": {"smoker": {1: "yes", 2: "no"}}}),
    "age": (SECOND.rename(columns={"age": "alter"}), {"columns": {"age": "alter"}}),
    "days": (SECOND_FOLLOWED.assign(days=SECOND_FOLLOWED.days / 365.25), {"factors": {"days": 365.25}}),
}


@pytest.mark.parametrize("name", UNLIKE)
def test_what_may_be_something_else_is_not_compared_until_it_is_paired(name):
    (second, pairing), followed = UNLIKE[name], name == "days"
    result, end = validate(second, followed), "died" if followed else name
    assert result.columns.query("not compared").variable.tolist() == [name] and said(result, f"“{name}”")
    own = result.links[(result.links[["response", "predictor"]] == end).any(axis=1)]
    assert set(own.result) == {"not checked"} and own.second.isna().all()
    assert not any(name in names for names in result.links.dropna().adjusted_for)
    same(validate(second, followed, **pairing), clean(followed))


def test_an_unseen_level_and_other_missing_codes_are_gaps():
    some = np.arange(len(SECOND)) < 12
    coded = SECOND.assign(stage=SECOND.stage.mask(some, "in situ"), age=SECOND.age.mask(some[::-1], -99))
    result = validate(coded)
    same(result, validate(coded.replace({"in situ": None, -99: np.nan})))
    assert said(result, "“in situ” only in the second table") and said(result, "-99 in “age”")


def test_swapped_codes_get_a_sentence():
    assert said(validate(SECOND_FOLLOWED.assign(died=1 - SECOND_FOLLOWED.died), True), "codes of “died” mean the same")
    assert not clean(True).notes


def test_the_first_tables_sheet_applies():
    sheet = {"stage": {"merge": {"advanced": ["late", "spread"]}, "reference": "advanced"}}
    data = bx.prepare(FIRST, "died", variables=sheet | {"age": {"missing_codes": [61]}})
    result = bx.validate(data, SECOND.query("stage != 'late'"), **QUICK)
    assert link(result, "stage").contrast == "“early” against “advanced”"
    assert link(result, "age").n_second == len(SECOND.query("stage != 'late' and age != 61"))
    assert not said(result, "stage")


def test_the_first_tables_conditions_on_rows_apply():
    data = bx.prepare(FIRST, "died", rows=["age >= 50", "creatinine < 1.3", "stage != late", "site = A; B"])
    meeting = SECOND.query("age >= 50 and creatinine < 1.3 and stage != 'late'").assign(site="D")
    respelt = with_unit(IN_MICROMOLES.assign(stage=SECOND.stage.str.upper(), site="D"), "µmol/L")
    result = bx.validate(data, respelt[SECOND.creatinine != 1.3], **QUICK)
    same(result, bx.validate(data, meeting, **QUICK))
    assert result.tables.n_rows == len(meeting) and said(result, "is “A” or “B” is not applied")


def test_patients_who_are_in_both_tables_are_left_out():
    for again in (FIRST[:200], FIRST[:200].assign(died=1)):
        result = validate(pd.concat([SECOND, again]))
        same(result, clean())
        assert said(result, "200 patients with just the values")
    with pytest.raises(bx.InputError, match="All 900 patients"):
        validate(FIRST[::-1])
    coarse = ["smoker", "stage", "site", "died"]
    assert bx.validate(FIRST[coarse], SECOND[coarse], **QUICK).tables.n_rows == 900
    with pytest.raises(bx.InputError, match="seem to share patients"):
        bx.validate(FIRST[coarse], FIRST[coarse], **QUICK)


@pytest.mark.parametrize(
    ("found", "known", "pairs"),
    [
        (["1", "2"], ["no", "yes"], {}),
        (["ER+", "er-"], ["ER-", "ER+"], {"ER+": "ER+", "er-": "ER-"}),
        (["F", "M"], ["Female", "Male"], {"F": "Female", "M": "Male"}),
        (["M", "S"], ["Married", "Single"], {}),
        (["1", "2", "3"], ["I", "II", "III"], {"1": "I", "2": "II", "3": "III"}),
        (["0", "1", "2"], ["I", "II", "III"], {}),
    ],
)
def test_levels_are_paired_only_where_that_is_plain(found, known, pairs):
    assert pair_levels(found, dict(zip(known, known, strict=True))) == pairs


def test_ranges_and_units_are_read_only_where_they_are_plain():
    sizes = np.array([3, 20, 21, 50, 51, np.nan])
    assert ranges_holding(sizes, ["<=20", "20-50", "> 50 mm"]).tolist() == [0, 0, 1, 1, 2, -1]
    assert ranges_holding(sizes, ["0-20", "20-60"]) is None
    headers = ["fu_days", "birth_year", "chol_mmol_l", "Height [m]", "ig_m"]
    assert [stem_and_unit(header)[1] for header in headers] == ["days", "", "mmol/L", "m", ""]


@pytest.mark.parametrize("followed", [False, True])
def test_a_split_learns_from_its_first_part_alone(followed):
    frame, time = (FIRST_FOLLOWED, "days") if followed else (FIRST, None)
    result = bx.validate(bx.prepare(frame, "died", time=time), split="site", held_out="C", **QUICK)
    first, second = (frame[(frame.site == "C") == held].drop(columns="site") for held in (False, True))
    same(result, bx.validate(bx.prepare(first, "died", time=time), second, **QUICK))
    assert "site" not in result.data.variables and result.data.n_rows == len(first)


def test_a_split_by_a_date_is_kept_in_the_study_file(tmp_path):
    frame = FIRST.assign(seen=pd.date_range("2015-01-01", periods=900, freq="2D"))
    bx.save_study(bx.study(frame, "died", split="seen", held_out_from=2018), tmp_path / "study.json")
    result = bx.validate(bx.open_study(tmp_path / "study.json", frame), **QUICK)
    assert result.tables.n_rows == (frame.seen.dt.year >= 2018).sum()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "no second table"),
        ({"split": "site"}, "Say which patients"),
        ({"split": "site", "held_out": [*"ABC"]}, "one part would be empty"),
        ({"split": "site", "held_out": "D"}, "no value of “site” named “D”"),
        ({"split": "died", "held_out": 1}, "can't split"),
        ({"other": SECOND, "split": "site"}, "not both"),
        ({"other": SECOND, "factors": {"smoker": 2}}, "takes no factor"),
        ({"other": SECOND, "columns": {"age": "Age"}}, "Did you mean “age”"),
        ({"other": SECOND.assign(patient_id=np.arange(900) // 3)}, "several rows a patient"),
        ({"other": SECOND[:0]}, "no rows"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(bx.InputError, match=message):
        bx.validate(study(), **options, **QUICK)


@pytest.mark.parametrize("followed", [False, True])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda it: it[:1],
        lambda it: it[:6],
        lambda it: it.assign(died=0),
        lambda it: it.assign(died=np.nan),
        lambda it: it.assign(age=60.0, smoker="no"),
        lambda it: it.assign(age="old", stage=it.age, creatinine=np.inf),
        lambda it: it.add_prefix("x"),
        lambda it: it[:80].mask(np.random.default_rng(0).random(it[:80].shape) < 0.3),
    ],
)
def test_a_poor_second_table_gives_a_result_that_can_be_drawn(spoil, followed):
    result = validate(spoil(SECOND_FOLLOWED if followed else SECOND), followed)
    assert len(result.links) == len(bx.figure(result).table()) == len(clean(followed).links)
    assert " nan" not in " ".join([result.summary, *result.sentences, *result.notes])


def test_the_figures_are_saved(tmp_path):
    for kind, words in (("links", "Second table"), ("calibration", "Predicted risk")):
        assert words in bx.save_figure(bx.figure(clean(), kind=kind), tmp_path / "figure.svg").read_text("utf-8")


def test_the_command_gives_the_librarys_result(run, tmp_path):
    FIRST.to_csv(first := tmp_path / "first.csv", index=False)
    UNLIKE["smoker"][0].to_csv(second := tmp_path / "second.csv", index=False)
    code, out, err = run("validate", first, second, "--outcome", "died")
    assert code == 0 and "1 can't be checked" in out and "--level smoker=THEIRS=OURS" in err
    levels = ["--level", "smoker=1=yes", "--level", "smoker=2=no"]
    found = json.loads(run("validate", first, second, "--outcome", "died", *levels, "--json")[1])
    assert sorted(it["second"] for it in found["links"]) == pytest.approx(sorted(clean().links.second))
    assert found["predictions"]["scores"][0]["estimate"] == pytest.approx(clean().predictions.discrimination.value)
    assert "“site” is “C”" in run("validate", first, "--outcome", "died", "--split", "site", "--held-out", "C")[2]


def test_the_page_keeps_the_second_file_with_its_table_and_frees_it():
    app = AppTest.from_string(APP.format(page=page_path("validate")))
    app.session_state["session"] = tab = Session()
    tab.open_frame("first", FIRST, "died")
    key = tab.chosen

    def text():
        assert not app.run(timeout=300).exception and not app.error
        return " ".join(html.proto.body for html in app.get("html"))

    assert "Do the findings hold" in text()
    for close in (lambda: app.button(key="second.close").click(), lambda: tab.close(key)):
        tab.table.memory["second"].waiting = OpenedFile("second.csv", SECOND.to_csv(index=False).encode())
        for view, words in (("Links", "4 replicate"), ("Predictions", "an AUC"), ("Columns", "6 of the first")):
            tab.set("second.view", view)
            assert words in text()
        held = weakref.ref(tab.table.memory["second"].table.frame)
        tab.choose("pima")
        assert "Do the findings hold" in text()
        tab.choose(key)
        text()
        close()
        text()
        gc.collect()
        assert held() is None
