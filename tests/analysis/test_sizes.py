"""The sizes of links against statsmodels, and the sentences on them."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.interpolate import CubicSpline
from scipy.special import expit
from statsmodels.miscmodels.ordinal_model import OrderedModel

import bnexplore as bx
from bnexplore.analysis.sizes.regression import pooled
from bnexplore.analysis.sizes.size import interval_text, size_of
from bnexplore.analysis.sizes.terms import Patients
from bnexplore.figures.files import draw
from bnexplore.figures.results.sizes import outcome_table
from bnexplore.study.export_settings import USUAL_PAGE


@cache
def cohort(n=600):
    rng = np.random.default_rng(3)
    age, ward = rng.normal(60, 11, n).round(), rng.choice(["east", "north", "west"], n, p=[0.25, 0.5, 0.25])
    push = 0.06 * (age - 60) + 1.1 * (ward == "west")
    grade = pd.cut(push + rng.logistic(size=n), [-np.inf, -0.5, 1, np.inf], labels=["low", "middle", "high"])
    return pd.DataFrame({"age": age, "ward": ward, "grade": grade}).assign(
        pressure=120 + 9 * push + rng.normal(0, 12, n),
        died=(rng.random(n) < expit(push - 1)) * 1,
        years=rng.exponential(np.exp(-push)).round(1) + 0.1,
    )


def sized(data, predictor, response, *covariates):
    patients = Patients(data)
    return size_of(
        patients, patients.target(response, predictor), patients.term(predictor), [*map(patients.term, covariates)]
    )


def reference(response):
    """Coefficients and intervals: east and west against north, and ten years."""
    frame = cohort().assign(east=lambda it: (it["ward"] == "east") * 1, west=lambda it: (it["ward"] == "west") * 1)
    terms = "east + west + I(age / 10)"
    if response == "grade":
        design = frame[["east", "west"]].assign(age=frame["age"] / 10)
        fit = OrderedModel(frame["grade"], design, distr="logit").fit(method="newton", disp=False)
        return np.exp(np.column_stack([fit.params, fit.conf_int()])[:3])
    if response == "years":
        fit = smf.phreg(f"years ~ {terms}", frame, status="died", ties="efron").fit()
    else:
        fit = (smf.ols if response == "pressure" else smf.logit)(f"{response} ~ {terms}", frame).fit(disp=False)
    numbers = np.column_stack([fit.params, fit.conf_int()])[-3:]
    return numbers if response == "pressure" else np.exp(numbers)


@pytest.mark.parametrize(
    ("response", "measure"),
    [("pressure", "mean difference"), ("died", "odds ratio"), ("grade", "odds ratio"), ("years", "hazard ratio")],
)
def test_sizes_are_those_of_an_ordinary_regression(response, measure):
    outcome, time = ("died", "years") if response == "years" else (response, None)
    data = bx.prepare(cohort().drop(columns=[] if time else ["years"]), outcome, time=time)
    sizes = sized(data, "ward", outcome, "age"), sized(data, "age", outcome, "ward")
    table = pd.concat([size.table for size in sizes])
    assert table["contrast"].tolist() == ["“east” against “north”", "“west” against “north”", "higher by 10"]
    assert table[["estimate", "low", "high"]].to_numpy() == pytest.approx(reference(response), rel=1e-4)
    assert [(size.measure, size.sign) for size in sizes] == [(measure, "±"), (measure, "+")]


def test_the_user_chooses_the_reference_the_amount_and_the_event():
    frame = cohort()[["age", "ward", "died"]]
    usual = bx.prepare(frame, "died")
    chosen = bx.prepare(frame, "died", event=0, variables={"ward": {"reference": "west"}, "age": {"per": 1}})
    assert sized(chosen, "age", "died").leading.estimate ** -10 == pytest.approx(
        sized(usual, "age", "died").leading.estimate
    )
    north, west = sized(chosen, "ward", "died").contrasts[1], sized(usual, "ward", "died").contrasts[1]
    assert (north.text, north.estimate) == ("“north” against “west”", pytest.approx(west.estimate))
    with pytest.raises(bx.InputError, match="reference level “south”"):
        bx.prepare(frame, variables={"ward": {"reference": "south"}})


def test_the_links_and_the_outcomes_table_count_the_patients_behind_each_size():
    frame = cohort()[["age", "ward", "died"]].assign(ward=lambda it: it["ward"].mask(it.index < 40))
    result = bx.assess(bx.prepare(frame, "died"), resamples=20)
    link = result.link("ward", "died")
    assert (link.measure, link.response, link.adjusted_for) == ("odds ratio", "died", ("age",))
    assert (link.effect, link.low, link.high) == result.size("died", "ward").contrasts[1][3:6]
    rows = outcome_table(result).set_index("Level or amount")
    counts = frame.groupby("ward")["died"].agg(["size", "sum"])
    assert rows.loc[counts.index, ["Patients", "Events"]].to_numpy().tolist() == counts.to_numpy().tolist()
    assert rows.loc["higher by 10", ["Patients", "Events"]].tolist() == [600, frame["died"].sum()]
    assert sorted(edge.label for edge in bx.figure(result).panels[0].edges) == [
        f"OR {result.link('age', 'died').effect:.2f}",
        "±",
    ]
    assert (
        result.size("age", "died").with_interval(result.size("age", "died").leading)
        in draw(bx.figure(result, kind="forest"), USUAL_PAGE).svg
    )


def test_a_link_into_unordered_levels_has_no_direction_of_change_and_is_not_of_the_reference():
    known = bx.Knowledge(tiers=[["pressure"], ["ward"]])
    size = bx.assess(cohort()[["pressure", "ward"]], knowledge=known, resamples=20).size("pressure", "ward")
    assert (size.sign, size.target.event, size.leading.low > 1) == ("±", "west", True)


def test_rubins_rules():
    found = pooled(np.array([[1.0], [2.0], [3.0]]), np.array([[0.5], [0.6], [0.7]]))
    assert np.ravel(found) == pytest.approx([2, (0.6 + 4 / 3) ** 0.5, 2 * (1 + 0.6 / (4 / 3)) ** 2])


def test_the_spline_is_a_natural_cubic_one():
    term = Patients(bx.prepare(cohort())).term("age").curved(4)
    ages = np.linspace(term.knots[0], term.knots[-1], 30)
    assert term.at(ages) == pytest.approx(CubicSpline(term.knots, term.at(np.array(term.knots)), 1, "natural")(ages))


@pytest.mark.parametrize(
    ("side", "sign", "words"), [(1, "U", "higher at both ends"), (-1, "∩", "highest in the middle")]
)
def test_a_turn_is_not_called_a_trend(side, sign, words):
    rng = np.random.default_rng(0)
    potassium = rng.normal(4.2, 0.6, 900).round(2)
    died = rng.random(900) < expit(side * (2.5 * (potassium - 4.35) ** 2 - 1.5))
    data = bx.prepare(pd.DataFrame({"potassium": potassium, "died": died * 1}), "died")
    size, sentence = sized(data, "potassium", "died"), bx.associate(data, "potassium", "died").summary
    assert size.sign == sign
    assert size.curve.base == pytest.approx(4.35, abs=0.2)
    assert all(side * np.log(end) > 0 for it in size.contrasts for end in (it.low, it.high))
    assert (size.curve.low <= size.curve.estimates).all()
    assert "opacity: 0.22" in draw(bx.figure(size), USUAL_PAGE).svg
    assert words in sentence
    assert all(f"{share:.0%}" in sentence for share in pd.Series(died).groupby(pd.qcut(potassium, 3)).mean())


def genotypes():
    rng = np.random.default_rng(1)
    genotype = np.repeat(["wild type", "heterozygous", "homozygous"], [400, 200, 9])
    ill = (rng.random(609) < 0.05) | (genotype == "homozygous")
    return pd.DataFrame({"gene": genotype, "status": np.where(ill, "Died", "Survived"), "age": rng.normal(size=609)})


def test_a_small_group_that_makes_the_link_is_named_and_gets_a_finite_size():
    data = bx.prepare(genotypes(), "status")
    sentence = bx.associate(data, "gene", "status").summary
    assert "status is “Died” in all 9 patients whose gene is “homozygous”" in sentence
    assert "Survived" not in sentence
    size = sized(data, "gene", "status", "age")
    assert size.leading.text == "“homozygous” against “wild type”"
    assert 5 < size.leading.low < size.leading.estimate < size.leading.high < 1e5
    assert "pulled towards 1" in size.summary
    timed = genotypes().assign(days=np.random.default_rng(2).exponential(100, 609))
    curves = bx.associate(bx.prepare(timed, "status", time="days"), "gene", "status").summary
    assert "of 9 patients whose gene is “homozygous”, 9 had the event" in curves


def test_a_measurement_that_divides_the_results_gets_the_right_sign():
    x = np.random.default_rng(0).normal(size=200)
    size = sized(bx.prepare(pd.DataFrame({"x": x, "ill": (x < 0) * 1}), "ill"), "x", "ill")
    assert (size.sign, size.leading.high < 1) == ("−", True)


@pytest.mark.parametrize(
    ("numbers", "ratio", "text"),
    [
        ((0.494, 0.301, 0.811), True, "0.49 (0.30 to 0.81)"),
        ((1.0021, 1.0009, 1.0033), True, "1.002 (1.001 to 1.003)"),
        ((150.2, 17.14, 1e5), True, "150 (17.1 to >10,000)"),
        ((-343.2, -548.1, -138.9), False, "−343 (−548 to −139)"),
        ((0.00491, -0.00001, 0.0098), False, "0.0049 (0.0000 to 0.0098)"),
    ],
)
def test_an_interval_is_written_to_the_precision_that_it_has(numbers, ratio, text):
    assert interval_text(*numbers, ratio=ratio) == text


def test_a_size_is_for_a_step_that_patients_can_differ_by():
    frame = cohort()[["died"]].assign(oedema=np.repeat([0, 0.5, 1], [510, 60, 30]))
    assert sized(bx.prepare(frame, "died"), "oedema", "died").leading.text == "higher by 0.5"


def test_the_baseline_table_leaves_out_patients_in_no_group():
    frame = cohort()[["age", "ward"]]
    table = bx.describe(frame.mask(np.broadcast_to(frame.index.to_numpy()[:, None] < 50, frame.shape)), by="ward")
    assert (table.columns[2], table["Missing"].tolist()) == ("All (n = 550)", [0])


def test_the_baseline_table_agrees_with_pandas():
    frame = cohort()[["age", "ward", "died"]].assign(age=lambda it: it["age"].mask(it.index < 7))
    table = bx.describe(frame, by="died").set_index("Shown")
    ages, west = frame.groupby("died")["age"], (frame["ward"] == "west").groupby(frame["died"])
    assert table.columns[1:4].tolist() == ["All (n = 600)", *(f"died: {k} (n = {n})" for k, n in ages.size().items())]
    assert table.iloc[0, 3] == "{:g} ({:g} to {:g})".format(*ages.get_group(1).quantile([0.5, 0.25, 0.75]))
    assert table.loc["west"].iloc[2] == f"{west.sum()[0]} ({west.mean()[0]:.1%})"
    assert table["Missing"].tolist() == [7, 0, 0, 0]
    expected = [np.ptp(ages.mean()) / ages.var().mean() ** 0.5, np.ptp(west.mean()) / west.var(ddof=0).mean() ** 0.5]
    assert table["Standardised difference"].iloc[[0, -1]].tolist() == pytest.approx(expected)
