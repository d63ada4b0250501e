import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import bnexplore as bx
from bnexplore.report import data_parts
from bnexplore.report.assembly import build_report
from bnexplore.report.disclosure import WITHHELD, Disclosure
from bnexplore.ui.session import Session
from tests.report.cohort import prose_of, table_of, trial

TWO_DEATHS = Path(__file__).with_name("two_deaths.csv")
SHOWN = {"report": {"small_counts": True}}


def small(counts):
    return ((counts > 0) & (counts < 5)).any()


@given(arrays(np.int64, st.tuples(st.integers(1, 6), st.integers(1, 3)), elements=st.integers(0, 12)))
def test_no_small_count_is_shown_or_follows_from_a_total(counts):
    hidden = Disclosure().pooled(counts)
    assert not small(counts[~hidden]) and hidden.any() == small(counts)
    assert not counts[~hidden].any() or not small(counts.sum(axis=0) - counts[~hidden].sum(axis=0))
    assert (hidden >= Disclosure().pooled(counts.sum(axis=1))).all()
    assert not Disclosure(1).pooled(counts).any()


def test_two_deaths_and_one_age_of_99_are_given_only_if_the_author_asks():
    def everything(**settings):
        study = bx.study(TWO_DEATHS, "died", **settings)
        parts = data_parts.account(study), data_parts.cut_points(study)
        tables = [it.table.to_csv() for part in parts for it in part.blocks if hasattr(it, "table")]
        report = build_report(study)
        texts = [prose_of(report), parts[0].method, *parts[0].limits]
        return " ".join([*texts, *tables, *(it.table.to_csv() for it in report.tables)])

    secrets = (r"\b99\b", r"\b118\b", r"1\.7%", r"\b2 (of|events)|\(2\)|n=2\b")
    withheld, shown = everything(), everything(**SHOWN)
    assert [it for it in secrets if re.search(it, withheld)] == []
    assert [it for it in secrets if not re.search(it, shown)] == []


@pytest.fixture(scope="module")
def rare():
    """Three patients have a rare blood group, three of those with a stent died, and six had a test."""
    frame = trial()
    died, lived = (frame.index[frame["died"] == it] for it in ("yes", "no"))
    frame["blood"] = np.array(["A", "B", "O", "O"])[frame.index * 7 // 3 % 4]
    frame.loc[lived[:3], "blood"] = "Bombay"
    frame["stent"] = np.where(frame.index.isin([*died[:3], *lived[:40]]), "yes", "no")
    return frame


def test_a_size_and_a_baseline_row_are_withheld_with_their_small_cell(rare):
    study = bx.study(rare, "died")
    report = build_report(study)
    baseline, sizes = table_of(report, "Baseline").set_index("Variable"), table_of(report, "Sizes")
    assert baseline.loc["stent"].tolist()[:4] == ["yes", "43 (10.8%)", WITHHELD, WITHHELD]
    assert np.isnan(baseline.loc["stent", "Standardised difference"])
    assert sum(int(cell.split()[0]) for cell in baseline.loc["blood"].iloc[:, 1]) == 400
    assert baseline.loc["blood", "Level"].iloc[-1].endswith(" or other")
    assert set(sizes.query("Predictor == 'stent'").iloc[0, 2:6]) == {WITHHELD}
    size = study.assessment.size("stent", "died")
    everywhere = prose_of(report) + "".join(it.svg for it in report.drawings.values())
    everywhere += "".join(it.to_csv() for it in (sizes, baseline, *(it.figure.table() for it in report.pictures)))
    assert "Bombay" not in everywhere and size.with_interval(size.leading) not in everywhere
    asked = table_of(build_report(study.changed({"report.small_counts": True})), "Sizes")
    assert asked.query("Predictor == 'stent'")["Events"].iloc[-1] == "3" and "Bombay" in asked.to_csv()


def test_the_effect_in_a_group_with_few_events_is_withheld(rare):
    report = build_report(bx.study(rare, "died", exposure="stent"))
    assert "The effect of stent is withheld" in prose_of(report)
    assert not any(word in prose_of(report) for word in ("3 of 43", "risk ratio", "E-value"))
    assert not any(it.title.startswith("Effect") for it in report.tables)


def test_a_median_needs_ten_patients_and_few_excluded_rows_are_not_counted():
    frame = trial().assign(dose=lambda it: (it["age"] * 1.37).where((it["died"] == "no") | (it.index < 25)))
    assert 0 < frame.query("died == 'yes'")["dose"].count() < 10
    frame.loc[:1, "site"] = "east"
    report = build_report(bx.study(frame, "died", rows=["site != east"]))
    assert table_of(report, "Baseline").set_index("Variable").loc["dose"].tolist().count(WITHHELD) == 1
    assert "excluded fewer than 5" in prose_of(report) and "400" not in prose_of(report)


def test_leave_to_show_small_counts_stays_with_its_table():
    tab = Session()
    tab.open_frame("first.csv", trial(), "died")
    tab.edit({"report.small_counts": True, "report.supplement": True})
    tab.open_frame("second.csv", trial(), "died")
    assert (tab.study.settings["report.small_counts"], tab.study.settings["report.supplement"]) == (False, True)
