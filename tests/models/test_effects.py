"""An exposure's effect against formulas and statsmodels, and on made-up studies whose truth is known."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit
from statsmodels.duration.survfunc import CumIncidenceRight
from statsmodels.stats.proportion import confint_proportions_2indep

import bnexplore as bx
from bnexplore.figures.files import draw
from bnexplore.models.effects.checks import e_value
from bnexplore.models.effects.question import with_answer
from bnexplore.models.effects.standardise import Interval
from bnexplore.study.export_settings import USUAL_PAGE
from tests import test_cli

TIERS = bx.Knowledge(tiers=[["age", "site", "noise"], ["drug"], ["lipid"], ["y"], ["visits"]])
run = test_cli.run


def observed(n=1500, seed=0):
    """The total effect of drug on y is 1, half of it through lipid. Age confounds, and visits is a collider."""
    rng = np.random.default_rng(seed)
    age, site, noise = rng.normal(size=(3, n))
    drug = (rng.random(n) < expit(age + 1.2 * site)) * 1
    lipid = drug + rng.normal(size=n)
    y = 0.5 * drug + 0.5 * lipid + age + rng.normal(size=n)
    columns = {"age": age, "site": site, "noise": noise, "drug": drug, "lipid": lipid, "y": y}
    return pd.DataFrame(columns | {"visits": drug + y + rng.normal(size=n)})


def trial():
    """27 of 295 against 52 of 307, with a copy of the arm that sorts before it."""
    arm, ill = np.repeat(["drug", "placebo"], [295, 307]), np.repeat([1, 0, 1, 0], [27, 268, 52, 255])
    rng = np.random.default_rng(0)
    others = {f"x{number}": rng.normal(size=602) for number in range(12)}
    return pd.DataFrame({"rx": arm, "group": (arm == "drug") * 1, "ill": ill, **others})


def test_a_trial_gives_the_numbers_of_its_two_by_two_table():
    found = bx.effect(bx.prepare(trial(), "ill"), "rx", randomised=True)
    ratio, reach = 27 / 295 / (52 / 307), 1.959964 * (1 / 27 - 1 / 295 + 1 / 52 - 1 / 307) ** 0.5
    assert found.risks.ratio == pytest.approx(ratio * np.exp([0, -reach, reach]))
    odds, reach = 27 / 268 / (52 / 255), 1.959964 * (1 / 27 + 1 / 268 + 1 / 52 + 1 / 255) ** 0.5
    assert (found.estimate, *found.interval) == pytest.approx(odds * np.exp([0, -reach, reach]))
    assert (found.measure, found.adjusted_for, found.doubts) == ("odds ratio", (), [])
    assert found.summary == (
        "ill “1”: 9.2% with rx “drug” against 16.9% with “placebo”; risk ratio 0.54; 13 to treat for one fewer."
    )
    assert not found.adjustment.networks.dags[:, :, 0].any()
    assert found.balance["Variable"].tolist() == [f"x{number}" for number in range(12)]


def test_an_exposure_is_one_question_and_is_never_selected_away():
    assert bx.assess(bx.prepare(trial().drop(columns="group"), "ill")).link("rx", "ill").verdict != "robust"
    data = bx.prepare(trial(), "ill", exposure="rx", randomised=True)
    link = bx.assess(data).link("rx", "ill")
    assert (link.verdict, link.a, link.adjusted_for, link.p_value) == (
        "robust",
        "rx",
        (),
        pytest.approx(0.0043, abs=2e-4),
    )
    assert "x3" in bx.prepare(trial(), "ill", exposure="x3", keep=1).variables


@pytest.mark.parametrize("score", ["bic", "gaussian"])
def test_nothing_points_into_a_randomised_exposure(score):
    data = bx.prepare(observed(500), "y", exposure="drug", randomised=True)
    assert "drug" not in {child for _, child in bx.learn(data, score=score).arcs}
    with pytest.raises(bx.InputError, match="was randomised"):
        bx.learn(data, knowledge=bx.Knowledge(required=[("age", "drug")]))


@pytest.mark.parametrize("known", [TIERS, None])
def test_confounders_are_adjusted_for_and_what_follows_is_not(known):
    found = bx.effect(bx.prepare(observed(6000), "y"), "drug", knowledge=known)
    roles = found.variables.set_index("variable")["role"]
    assert roles[["age", "lipid", "visits"]].tolist() == ["confounder", "mediator", "collider"]
    assert found.interval[0] < 1 < found.interval[1] < found.crude.low
    table = found.by_adjustment
    assert table[["weight", "resamples", "posterior"]].sum().tolist() == pytest.approx([1, 1, 1])
    assert table.query("used")["estimate"].tolist() == [found.estimate]
    assert table["weight"] @ (abs(table["estimate"] - 1) < 0.15) > 0.8
    if known:
        assert not {"lipid", "visits"} & set().union(*table["adjusted_for"])
        assert found.sentences[2].startswith("The effect holds")


def test_each_sets_estimate_is_its_ordinary_regression():
    frame = observed(300)
    found = bx.effect(bx.prepare(frame, "y"), "drug", adjust_for=["age", "lipid", "visits"], knowledge=TIERS)
    for row in found.by_adjustment.itertuples():
        fit = smf.ols(" + ".join(["y ~ drug", *row.adjusted_for]), frame).fit()
        assert (row.estimate, row.low, row.high) == pytest.approx((fit.params["drug"], *fit.conf_int().loc["drug"]))
    assert [text.split(",")[0] for text in found.warnings[-2:]] == [
        "Your set holds lipid. It is a mediator",
        "Your set holds visits. It is a collider",
    ]
    unadjusted = bx.effect(bx.prepare(frame, "y"), "drug", adjust_for=[], knowledge=TIERS)
    assert unadjusted.warnings == ("Your set leaves out age, a likely confounder.",)


def test_a_collider_that_comes_before_the_exposure_is_pointed_out():
    a, b, *errors = np.random.default_rng(0).normal(size=(5, 4000))
    frame = pd.DataFrame({"a": a, "b": b, "m": a + b + errors[0], "x": a + errors[1]}).assign(y=b + errors[2])
    known = bx.Knowledge(tiers=[["a", "b"], ["m"], ["x"], ["y"]])
    assert (
        "holds m. In most networks it is a collider"
        in bx.effect(bx.prepare(frame, "y"), "x", adjust_for="m", knowledge=known).warnings[0]
    )


def test_an_order_that_the_data_cannot_tell_is_asked_and_the_answer_is_used():
    frame = observed()[["drug", "lipid", "y"]]
    data, fits = (
        bx.prepare(frame, "y"),
        [smf.ols(it, frame).fit().params["drug"] for it in ("y ~ drug + lipid", "y ~ drug")],
    )
    found = bx.effect(data, "drug")
    assert found.summary.endswith(" That is if lipid came first.")
    assert found.warnings[0].startswith("Which came first, lipid or drug?")
    assert [it.leading.estimate for it in found.doubts[0][2:]] == pytest.approx(fits)
    for order, expected in zip([("lipid", "drug"), ("drug", "lipid")], fits, strict=True):
        answered = bx.effect(data, "drug", knowledge=with_answer(bx.Knowledge(), *order))
        assert (answered.estimate, answered.warnings) == (pytest.approx(expected), ())
        assert answered.by_adjustment.query("used")["weight"].item() > 0.9


def test_risks_are_the_models_predictions_averaged():
    frame = observed(800).assign(y=lambda it: (it["y"] > 1) * 1)[["age", "drug", "y"]]
    found, fit = (
        bx.effect(bx.prepare(frame, "y"), "drug", adjust_for="age"),
        smf.logit("y ~ drug + age", frame).fit(disp=False),
    )
    risks = [fit.predict(frame.assign(drug=it)).mean() for it in (1, 0)]
    assert [it.estimate for it in found.risks] == pytest.approx([*risks, risks[0] - risks[1], risks[0] / risks[1]])
    margin = fit.get_margeff(dummy=True).conf_int()[0]
    assert found.risks.difference[1:] == pytest.approx(margin, abs=0.002)


def test_an_ordered_outcomes_risk_is_that_of_its_highest_level():
    frame = observed(4000).assign(y=lambda it: pd.cut(it["y"], [-np.inf, 0, 1.5, np.inf], labels=["a", "b", "c"]))
    risks = bx.effect(bx.prepare(frame[["drug", "y"]], "y"), "drug").risks
    expected = (frame["y"] == "c").groupby(frame["drug"]).mean()
    assert (risks.unexposed.estimate, risks.exposed.estimate) == pytest.approx(tuple(expected), abs=0.02)


@pytest.mark.filterwarnings("ignore::RuntimeWarning:statsmodels")
@pytest.mark.parametrize("competing", [False, True])
def test_unadjusted_risks_by_a_horizon_are_those_of_each_arms_curve(competing):
    rng, arm = np.random.default_rng(0), np.arange(1200) % 3
    times = np.array(
        [rng.uniform(0, 4, 1200), rng.weibull(1 + arm) * 2, rng.exponential(4 if competing else 1e9, 1200)]
    )
    frame = pd.DataFrame({"arm": arm, "time": times.min(axis=0), "status": times.argmin(axis=0), "any": (arm > 0) * 1})
    data = bx.prepare(frame, "status", time="time", event=1, horizon=1.5)
    found = bx.effect(data, "arm", randomised=True).at(2)
    assert (found.measure, found.contrast.text) == ("hazard ratio", "“2” against “0”")
    assert found.variables["role"].tolist() == ["restates the exposure"]
    assert bx.effect(data, "any").variables["role"].tolist() == ["restates the exposure"]
    for level, risk in ((2, found.risks.exposed), (0, found.risks.unexposed)):
        curve = CumIncidenceRight(*frame[frame["arm"] == level][["time", "status"]].to_numpy().T)
        place = curve.times.searchsorted(1.5) - 1
        assert risk.estimate == pytest.approx(curve.cinc[0][place], abs=0.003)
        assert (risk.high - risk.low) / 3.92 == pytest.approx(curve.cinc_se[0][place], rel=0.05)


def test_a_curved_exposures_risks_follow_the_curve():
    rng = np.random.default_rng(0)
    dose = rng.uniform(0, 100, 3000).round()
    frame = pd.DataFrame({"dose": dose, "y": np.minimum(dose, 40) + rng.normal(0, 5, 3000)})
    found = bx.effect(bx.prepare(frame, "y"), "dose")
    assert found.estimate == pytest.approx(40 - found.contrast.base, rel=0.1)
    risks = bx.effect(bx.prepare(frame, "y", variables={"dose": {"per": 45}}), "dose").risks
    assert abs(risks.difference.estimate) < 2  # From 45 to 90, or from the straight line, 16.


def test_groups_that_do_not_overlap_get_no_answer():
    frame = observed()[["age", "drug", "y"]]
    assert not bx.effect(bx.prepare(frame, "y"), "drug", adjust_for="age").warnings
    apart = frame.assign(drug=(frame["age"] + np.random.default_rng(1).normal(0, 0.2, 1500) > 0) * 1)
    found = bx.effect(bx.prepare(apart, "y"), "drug", adjust_for="age")
    assert "too unlike each other" in found.summary
    assert "do not overlap enough to compare" in found.warnings[0]


def counted_trial(events, sizes, names=("Intervention", "Standard of care")):
    ill = np.concatenate([np.arange(size) < count for count, size in zip(events, sizes, strict=True)])
    return bx.prepare(pd.DataFrame({"arm": np.repeat(names, sizes), "ill": ill * 1}), "ill")


@pytest.mark.parametrize(
    "names", [("Intervention", "Standard of care"), ("Aspirin", "Conventional"), ("Drug", "Other")]
)
def test_the_control_arm_is_the_reference_and_a_round_number_to_treat_stays_round(names):
    summary = bx.effect(counted_trial([200, 300], [1000, 1000], names), "arm", randomised=True).summary
    assert summary.endswith(f"30.0% with “{names[1]}”; risk ratio 0.67; 10 to treat for one fewer.")


def test_a_trial_of_three_arms_leads_with_the_one_that_differs_and_gives_the_other():
    found = bx.effect(counted_trial([148, 110, 150], [300] * 3, ["A", "B", "Control"]), "arm", randomised=True)
    assert "36.7% with arm “B” against 50.0%" in found.summary
    assert found.summary.endswith(f"The odds ratio is {found.size.with_interval(found.at('A').contrast)} for “A”.")


def test_an_arm_with_no_events_gets_newcombes_interval():
    found = bx.effect(counted_trial([0, 6], [60, 60]), "arm", randomised=True)
    assert found.risks.difference[1:] == pytest.approx(confint_proportions_2indep(0, 60, 6, 60, "newcomb"))
    assert found.summary.endswith("against 10.0% with “Standard of care”; 10 to treat for one fewer.")
    assert "No variable differs" not in " ".join(found.sentences)


def test_a_rare_event_is_not_rounded_to_none():
    assert "0.48% of patients" in bx.associate(counted_trial([24, 3], [5000, 5000]), "arm", "ill").summary


def test_a_drug_that_helps_most_and_kills_more_is_not_said_to_save_lives():
    grades = np.repeat(np.tile(np.arange(4), 2), [165, 45, 30, 60, 75, 105, 90, 30])
    frame = pd.DataFrame({"y": pd.Categorical.from_codes(grades, ["Well", "Mild", "Severe", "Dead"], ordered=True)})
    found = bx.effect(bx.prepare(frame.assign(x=np.repeat([1, 0], 300)), "y"), "x", randomised=True)
    assert found.summary.startswith("y “Dead”: 20.0% with x “1” against 10.0% with “0”; risk ratio 2.00; 10 to treat")
    assert "Over all of its levels, the odds ratio is 0.4" in found.summary
    assert "The effect holds" not in " ".join(found.sentences)


def test_a_risk_that_a_competing_event_lowers_is_not_called_chance():
    rng, x = np.random.default_rng(0), np.arange(800) % 2
    times = np.array([np.full(800, 10), rng.exponential(10, 800), rng.exponential(np.where(x, 2, 40))])
    frame = pd.DataFrame({"x": x, "time": times.min(axis=0), "status": times.argmin(axis=0)})
    found = bx.effect(bx.prepare(frame, "status", time="time", event=1), "x", randomised=True)
    assert "for one fewer. Over all of follow-up, the cause-specific hazard ratio is" in found.summary
    assert f"ended follow-up in {(frame.query('x == 1')['status'] == 2).sum()} of 400 with “1”" in " ".join(
        found.sentences
    )


def test_few_events_cost_no_confounder():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(2000, 6)), columns=list("abcdef"))
    total = frame.sum(axis=1)
    frame = frame.assign(x=rng.random(2000) < expit(0.7 * total), y=rng.random(2000) < expit(0.8 * total - 6.6))
    found = bx.effect(bx.prepare(frame, "y"), "x", knowledge=bx.Knowledge(tiers=[list("abcdef"), ["x"]]))
    assert found.size.n_events < 25
    assert sorted(found.adjusted_for) == list("abcdef")


def test_a_site_that_decides_the_treatment_is_pointed_out():
    rng = np.random.default_rng(0)
    site = rng.choice(list("ABCD"), 600)
    frame = pd.DataFrame({"site": site, "x": site < "C", "y": rng.random(600) < np.where(site == "A", 0.5, 0.15)})
    found = bx.effect(bx.prepare(frame, "y"), "x")
    assert "their effects can't be told apart" in found.warnings[0]
    assert not any("holds" in it or "E-value" in it for it in found.sentences)


@pytest.mark.parametrize("shape", ["threshold", "mostly zero", "skewed"])
def test_a_measured_exposure_is_compared_where_patients_are_and_where_it_acts(shape):
    rng = np.random.default_rng(0)
    x = {
        "threshold": rng.normal(100, 15, 800),
        "mostly zero": rng.uniform(1, 60, 800).round() * (rng.random(800) > 0.8),
        "skewed": 0.5 + rng.lognormal(-1.2, 1.3, 800),
    }[shape]
    y = {"threshold": 15 * (x > 118), "mostly zero": 15 - 15 * np.exp(-x / 8), "skewed": 5 * x}[shape]
    found = bx.effect(bx.prepare(pd.DataFrame({"x": x, "y": y + rng.normal(0, 5, 800)}), "y"), "x")
    assert x.min() - 0.01 <= found.contrast.base < found.contrast.value <= x.max()
    assert found.estimate == pytest.approx(found.risks.exposed.estimate - found.risks.unexposed.estimate)
    assert found.interval[0] > (1 if shape == "skewed" else 7)
    assert any("curved" in it for it in found.sentences) == (shape != "skewed")


def test_an_arm_with_no_outcome_is_named():
    frame = observed(200)[["drug", "y", "age"]].assign(y=lambda it: it["y"].mask(it["drug"] == 1))
    found = bx.effect(bx.prepare(frame, "y"), "drug")
    assert found.summary.endswith("no patient with “1” has the outcome recorded.")


def test_the_e_value_of_the_published_example():
    """VanderWeele and Ding (2017): breast-feeding and deaths from respiratory infection."""
    assert e_value(Interval(3.9, 1.8, 8.7)) == pytest.approx((7.26, 3.0), abs=0.005)
    assert e_value(Interval(1 / 3.9, 0.1, 1.2)) == pytest.approx((7.26, 1), abs=0.005)


def test_order_units_bins_and_the_missing_rule_change_nothing():
    frame = observed(300).assign(age=lambda it: it["age"].mask(it.index % 6 == 0))
    other = frame.sample(frac=1, random_state=0).iloc[:, ::-1]
    one, two = (
        bx.effect(bx.prepare(frame, "y"), "drug"),
        bx.effect(bx.prepare(other, "y", bins=5, missing="complete", keep=2), "drug"),
    )
    assert one.size.regression.n_imputations > 3
    assert one.sentences == two.sentences
    pd.testing.assert_frame_equal(one.by_adjustment, two.by_adjustment)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"exposure": "y"}, "can't be the outcome"),
        ({"exposure": "drgu"}, "drug"),
        ({}, "needs an outcome and an exposure"),
        ({"exposure": "visits", "knowledge": TIERS}, "puts “y” before “visits”"),
        ({"exposure": "drug", "adjust_for": ["y"]}, "can't be adjusted for"),
        ({"exposure": "drug", "adjust_for": ["agee"]}, "age"),
    ],
)
def test_a_question_that_makes_no_sense_is_refused(arguments, words):
    with pytest.raises(bx.InputError, match=words):
        bx.effect(bx.prepare(observed(100), "y"), **arguments)


def test_the_figures_hold_the_results_numbers_and_mark_the_parts():
    found = bx.effect(bx.prepare(observed(), "y"), "drug", knowledge=TIERS)
    main, spread, network = (
        draw(bx.figure(found, kind=it), USUAL_PAGE).svg for it in ("adjustment", "spread", "network")
    )
    assert all(found.size.with_interval(it) in main for it in (found.contrast, found.crude))
    assert "Share of the networks" in spread
    assert all(f"({part})" in network for part in ("confounder", "mediator", "collider"))


def test_a_saved_study_and_the_command_line_give_the_librarys_effect(run, tmp_path):
    observed(300).to_csv(table := tmp_path / "cohort.csv", index=False)
    study = bx.study(table, "y", exposure="drug", adjust_for=["age"], knowledge=TIERS)
    printed = json.loads(run("effect", bx.save_study(study, tmp_path / "study.json"), "--json")[1])
    assert (printed["adjusted_for"], printed["contrasts"][0]["estimate"]) == (
        ["age"],
        pytest.approx(study.effect.estimate),
    )
    assert study.effect.summary in " ".join(
        run("effect", table, "--outcome", "y", "--exposure", "drug", "--adjust-for", "age")[1].split()
    )
    assert "drug: 1 (n = " in run("describe", table, "--by", "drug")[1]
    assert "The mean difference in y is" in " ".join(run("assess", table, "--outcome", "y")[1].split())
