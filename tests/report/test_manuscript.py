"""The short report: that it is short, and that its numbers are those of the pages and of a plain count."""

from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import bnexplore as bx
from bnexplore.report import data_parts, result_parts
from bnexplore.report.assembly import build_report
from bnexplore.report.pdf import report_pdf
from tests.report.cohort import cohort, prose_of, table_of, trial


def test_a_trial_has_its_events_by_arm_and_the_effect_of_the_library():
    frame = trial()
    study = bx.study(frame, "died", exposure="arm", randomised=True)
    report = build_report(study)
    text, counts = prose_of(report), pd.crosstab(frame["arm"], frame["died"])
    for arm, (lived, died) in counts.iterrows():
        assert f"{died} of {lived + died} ({died / (lived + died):.1%}) with “{arm}”" in text
    (a, b), (c, d) = counts.loc[["drug", "placebo"], ["yes", "no"]].to_numpy()
    ratio, reach = a * d / (b * c), np.exp(1.96 * np.sqrt(1 / a + 1 / b + 1 / c + 1 / d))
    odds = f"{ratio:.2f} ({ratio / reach:.2f} to {ratio * reach:.2f})"
    assert f"odds ratio {odds}" in text and f"risk ratio {a / (a + b) / (c / (c + d)):.2f}" in text
    assert table_of(report, "Effect")["Odds ratio"].tolist() == ["Reference", odds]
    assert f"({a + c} events)" in report.methods[0] and study.effect.method in report.methods
    ours, described = table_of(report, "Baseline"), study.described("arm").drop(columns="Missing")
    assert "died" not in set(ours["Variable"])
    assert ours.set_index("Variable").loc["age"].tolist()[1:] == described.set_index("Variable").loc["age"].tolist()[1:]


def test_it_needs_only_the_verdicts_and_no_setting_changes_it():
    def said(**settings):
        study = bx.study(cohort(), "died", **settings)
        report = build_report(study)
        used = {getattr(key[0], "__name__", "") for key in study.cache._entries if isinstance(key, tuple)}
        assert "gather_verdicts" in used
        assert used.isdisjoint({"run_bootstrap", "compute_posterior", "rank_choices", "compare_methods", "run_sweep"})
        return prose_of(report), [it.table.to_csv() for it in report.tables]

    assert said() == said(bins=5, score="k2", algorithm="hc", keep=2, missing="complete")


def test_the_methods_give_the_numbers_of_the_verdicts():
    study = bx.study(cohort().assign(note=np.arange(240) % 2), "died", variables={"note": {"use": False}})
    text, result = prose_of(build_report(study)), study.assessment
    counts = result.links["verdict"].value_counts()
    for said in (
        f"The {cohort().isna().sum().sum()} missing values were imputed",
        f"under {result.links['n_settings'].max()} combinations",
        f"{counts['robust']} links were robust",
        "note (by the investigators' choice)",
        "tabu search",
        "tertiles",
    ):
        assert said in text
    assert not any(word in text.lower().split() for word in ("you", "your", "ticked"))


def test_the_supplement_counts_missing_values_and_links_in_one_way():
    known = bx.Knowledge(required=[("bmi", "died")])
    study = bx.study(cohort(), "died", keep=1)
    account = data_parts.account(study)
    assert "bmi" not in study.data.variables and "The 8 missing values" in account.method
    assert next(it for it in account.blocks if hasattr(it, "table")).table["Cells filled"].item() == 8
    study = bx.study(cohort(), "died", knowledge=known)
    n_links = len(study.network.links)
    assert f"finds {n_links} links" in result_parts.single_network(study).blocks[0]
    assert f"show {n_links - 1} links" in (sentence := study.assessment.beside_one_network)
    assert "beside the 1 that you required" in sentence


def test_a_wide_table_with_every_part_stays_within_six_pages_of_legible_figures():
    rng, frame = np.random.default_rng(0), trial(900)
    for number in range(14):
        grade = np.digitize(frame["age"] + rng.normal(0, 25, 900), [45, 60, 75])
        frame[f"Grade of the finding at examination number {number}"] = np.array(list("ABCD"))[grade]
    frame["days"] = rng.exponential(np.where(frame["died"] == "yes", 200, 600)).round() + 1
    report = build_report(bx.study(frame, "died", time="days", exposure="arm", split="site", held_out=["north"]))
    assert [it.title.split()[0] for it in report.tables] == ["Baseline", "Effect", "Sizes", "The"]
    assert [it.title.split()[0] for it in report.pictures] == ["Robust", "Forest", "Kaplan–Meier", "Kaplan–Meier"]
    assert "not computed" not in prose_of(report) and len(table_of(report, "Baseline")) > len(report.tables[0].brief)
    assert min(it.text_size for it in report.drawings.values()) >= 7
    assert len(PdfReader(BytesIO(report_pdf(report))).pages) <= 6


def test_the_files_unpack_as_released_and_the_supplement_comes_on_request(tmp_path):
    study = bx.study(cohort()[["age"]])
    pdf, _, _, notes = files = bx.write_report(study, tmp_path)
    assert (pdf.name, notes, files.supplement, files.docx.read_bytes()[:2]) == ("report.pdf", [], None, b"PK")
    again = bx.write_report(study, tmp_path, supplement=True)
    assert again.supplement.name == "report-2.supplement.pdf"
    assert bx.open_study(again.study, cohort()[["age"]]).settings["report.supplement"]
    with pytest.raises(bx.InputError, match="suplement"):
        bx.write_report(study, tmp_path, suplement=True)
