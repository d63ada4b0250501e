from io import BytesIO
from zipfile import ZipFile

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from pypdf import PdfReader

import bnexplore as bx
from bnexplore.report import data_parts, result_parts, supplement
from bnexplore.report.assembly import build_report, manuscript_paragraph
from bnexplore.report.bundle import documents, report_zip
from bnexplore.report.pdf import report_pdf
from bnexplore.report.references import references_in
from bnexplore.report.word import report_docx
from tests.report.cohort import QUICK, cohort, followed_cohort

WHOLE = QUICK | {"report": {"supplement": True}}
AWKWARD = {
    "age": '#panic("x") *a* _b_ $c$ @d <e> // f',
    "bmi": "=SUM(A1) \\ Größe ≥ 5 µm",
    "stage": "W" * 80,
    "died": "`x` ]) -- 'q' &amp;",
}


def text_of(pdf):
    """Without the footers, or white space, which an extractor can only guess."""
    pages = (squeezed(page.extract_text()) for page in PdfReader(BytesIO(pdf)).pages)
    return "".join(page.rpartition("bnexplore")[0] for page in pages)


def squeezed(text):
    return "".join(text.split())


@pytest.fixture(scope="module")
def awkward():
    """Three patients stand out: by an extreme value, by a level of their own, and by a cell that the reader quotes."""
    frame = cohort().astype({"age": float, "bmi": object})
    frame.loc[0, "age"], frame.loc[1, "stage"], frame.loc[2, "bmi"] = 117.625, "Mrs Quill", "see Dr Yarrow"
    frame = bx.read_table(frame.rename(columns=AWKWARD).to_csv(index=False).encode())
    assert "Yarrow" in str(frame.attrs["notes"])
    known = bx.Knowledge(tiers=[[AWKWARD["age"]], [AWKWARD["died"]]])
    report = build_report(bx.study(frame, AWKWARD["died"], knowledge=known, binning="width", **WHOLE))
    written = documents(report)
    text = text_of(written[".pdf"]) + text_of(written[".supplement.pdf"])
    return report, text, ZipFile(BytesIO(report_zip(report, written)))


def test_the_pdf_has_every_section_name_and_caption_as_typed(awkward):
    report, text, _ = awkward
    titles = ["Findings", "Data account", "Cut points", "Networks", "Stability", "Posterior", "Sensitivity", "Limits"]
    assert list(report.sections) == ["Results", "Methods", "Limits", "References"]
    assert list(report.supplement.sections) == [*titles, "Methods in full", "References"]
    captions = [picture.caption for part in report.with_supplement for picture in part.pictures]
    for expected in [
        *report.sections,
        *AWKWARD.values(),
        *captions,
        *references_in(*report.methods, *report.supplement.methods),
        report.study.assessment.summary,
    ]:
        assert squeezed(expected) in text
    assert "notcomputed" not in text


def test_the_zip_has_every_figure_and_table_and_the_librarys_numbers(awkward):
    report, _, archive = awkward
    names, pictures = archive.namelist(), report.pictures + report.supplement.pictures
    for end in ("svg", "pdf", "png"):
        assert sum(name.startswith("figures/") and name.endswith(end) for name in names) == len(pictures) >= 12
    book = openpyxl.load_workbook(BytesIO(archive.read("tables.xlsx")))
    assert (
        len(book.sheetnames)
        == sum(name.endswith(".csv") for name in names)
        == len(pictures + report.tables + report.supplement.tables)
    )
    verdicts = pd.read_csv(archive.open("tables/table-s01-verdicts.csv"))
    links = bx.assess(report.study.data, knowledge=report.study.knowledge).links
    assert verdicts["Verdict"].str.lower().tolist() == links["verdict"].tolist()
    assert verdicts["Resamples"].tolist() == pytest.approx(links["resamples"].tolist())
    assert archive.read("methods.txt").decode() == report.methods_text
    assert archive.read("methods-in-full.txt").decode() == report.supplement.methods_text


def test_no_single_patients_value_is_anywhere(awkward):
    _, text, archive = awkward
    texts = [
        text,
        *(archive.read(it).decode() for it in archive.namelist() if it.endswith(("txt", "csv", "svg", "json"))),
    ]
    assert [secret for secret in ("117.625", "Quill", "Yarrow") if secret in "".join(texts)] == []
    assert "withheld" in text


def test_the_word_file_has_the_pdfs_text_in_real_tables(awkward):
    report, text, archive = awkward
    document = docx.Document(BytesIO(archive.read("report.docx")))
    assert [it.text for it in document.paragraphs if it.style.name == "Heading 1"] == list(report.sections)
    assert len(document.inline_shapes) == len(report.pictures)
    assert [[cell.text for cell in it.rows[0].cells] for it in document.tables] == [
        list(it.brief) for it in report.tables
    ]
    cells = [cell.text for table in document.tables for row in table.rows for cell in row.cells]
    assert {AWKWARD["age"], AWKWARD["bmi"]} <= set(cells)
    assert [it for it in (*cells, *(it.text for it in document.paragraphs)) if squeezed(it) not in text] == []
    assert archive.read("report.docx") == report_docx(report)


def test_no_figure_in_a_document_has_small_text_and_no_page_is_blank(awkward):
    for part in awkward[0].with_supplement:
        sizes = {
            it.title: min(1, drawn.page.height / drawn.height) * drawn.text_size for it, drawn in part.drawings.items()
        }
        assert {title: size for title, size in sizes.items() if size < 6.95} == {}
    for name in ("report.pdf", "report.supplement.pdf"):
        assert all(len(page.extract_text()) > 100 for page in PdfReader(BytesIO(awkward[2].read(name))).pages)


def test_names_taken_for_levels_and_cut_points_at_the_extremes_are_withheld():
    frame = cohort().assign(who=[f"Name{row % 30}" for row in range(240)], crp=np.r_[3.125, np.linspace(900, 999, 239)])
    frame.loc[:1, "died"] = "zz only two"
    study = bx.study(frame, "died", binning="width")
    table = data_parts.cut_points(study).blocks[0].table.set_index("Variable").iloc[:, -1]
    assert (table["who"], table["crp"]) == ("30 levels [withheld]", "2 levels [withheld]")
    assert "only two" in study.data.account.summary
    assert "only two" not in repr(data_parts.account(study)) + table["died"]


@pytest.mark.parametrize(
    ("part", "settings", "said", "unsaid"),
    [
        (data_parts.account, {}, "The 8 missing values were imputed by random draws", "λ"),
        (data_parts.account, {"missing": "complete"}, "232 of 240 patients", "imputed"),
        (
            data_parts.account,
            {"missing": "level", "bins": 5},
            "5 bins of counts as nearly equal as tied values allowed",
            "imputed",
        ),
        (data_parts.account, {"variables": {"bmi": {"use": False}}}, "No value was missing", "imputed"),
        (data_parts.account, {"keep": 2, "redundancy": 0.5}, "λ = 0.5", "shortlist"),
        (data_parts.account, {"knowledge": bx.Knowledge(required=[("age", "bmi")])}, "required: age → bmi", "No prior"),
        (result_parts.single_network, {}, "is proven to be", "equivalent sample size"),
        (result_parts.single_network, {"algorithm": "pc", "alpha": 0.01}, "α = 0.01, with no score", "BIC"),
        (result_parts.single_network, {"algorithm": "tabu", "score": "bdeu", "ess": 2}, "size of 2", "is proven"),
        (result_parts.single_network, {"score": "regression"}, "with the regression BIC score", "discrete"),
        (result_parts.single_network, {"algorithm": "pc", "score": "gaussian"}, "likelihood-ratio tests", "G²"),
        (result_parts.consensus, {"score": "gaussian"}, "one of 10 imputations", "cut points"),
        (result_parts.consensus, {"score": "gaussian", "reprepare": True}, "missing values being redone", "binning"),
        (result_parts.sweep, {}, "by Best available with regression BIC for none", "Gaussian"),
        (result_parts.consensus, {"reprepare": True, "keep": 2}, "binning and selection being redone", "stayed"),
        (result_parts.consensus, {"scheme": "half", "seed": 7}, "8 random half-samples", "selected variables"),
        (result_parts.posterior, {}, "summed exactly", "chain"),
        (result_parts.posterior, {"posterior": {"method": "prior", "steps": 100}}, "did not converge", "exactly"),
    ],
)
def test_the_methods_follow_the_settings(part, settings, said, unsaid):
    method = part(bx.study(cohort(), "died", **QUICK, **settings)).method
    assert said in method
    assert unsaid not in method


def test_the_paragraph_for_a_manuscript_is_short_and_names_what_was_left_out():
    frame = cohort().assign(patient_id=range(240), futime=np.linspace(1, 900, 240))
    frame.loc[:3, "age"] = 999
    paragraph = manuscript_paragraph(bx.study(frame, "died"))
    for said in (
        "We left out 2 further columns: futime (follow-up time); patient_id (identifier).",
        "were read as missing in age.",
        "A link was called robust if",
    ):
        assert said in paragraph
    assert len(paragraph.split()) < 200


def test_the_paragraph_claims_no_verdicts_where_there_are_none():
    paragraph = manuscript_paragraph(bx.study(cohort().assign(patient_id=np.arange(240) // 2), "died"))
    assert "robust" not in paragraph
    assert "BIC" in paragraph
    assert "240 rows" in paragraph


def test_a_paragraph_on_one_network_without_bins_speaks_of_no_bins_made():
    frame = cohort().assign(patient_id=np.arange(240) // 2)
    paragraph = manuscript_paragraph(bx.study(frame, "died", score="regression"))
    assert "other patients' values" in paragraph and "normal scores" in paragraph
    assert not any(words in paragraph for words in ("discrete", "cut into", "from a Bayesian network"))


def test_a_report_on_a_time_to_event_has_its_curves_and_methods_and_withholds_small_counts():
    report = build_report(bx.study(followed_cohort(), "died", time="days", event="yes", score="regression", **WHOLE))
    text = text_of(report_pdf(report)) + text_of(report_pdf(report.supplement))
    for said in (
        "234 of 240 patients",
        "6 patients without a follow-up time or status were excluded",
        "The 8 missing values were imputed",
        "the others were censored or had a competing event",
        "cause-specific hazard",
        "Cox DR.",
        "Aalen OO",
        "the outcome being a time to event",
    ):
        assert squeezed(said) in text
    for unsaid in ("transplant", "left out 1", "discrete", "from your knowledge", "not computed"):
        assert squeezed(unsaid) not in text
    curves = [it.figure for it in report.pictures if it.title == "Cumulative incidence curves"]
    assert curves and all(n == "<5" or int(n) >= 5 for it in curves for n in it.table()["At risk"])


def test_an_unconverged_posterior_shows_no_probability_and_only_cited_works_are_listed():
    part = result_parts.posterior(bx.study(cohort(), "died", posterior={"method": "prior", "chains": 1, "steps": 100}))
    assert not any("probability" in getattr(block, "title", "") for block in part.blocks)
    assert part.limits
    assert [work.split()[0] for work in references_in(part.method)] == ["Friedman", "Heckerman"]


@pytest.mark.parametrize(
    ("columns", "sentence"),
    [({"x": list("ab" * 20)}, "only one variable"), ({"x": list("ab" * 200), "y": list("ccdd" * 100)}, "No link")],
)
def test_a_table_with_nothing_to_show_still_gets_a_report(columns, sentence):
    report = build_report(bx.study(pd.DataFrame(columns), **WHOLE))
    assert all(squeezed(sentence).lower() in text_of(report_pdf(it)).lower() for it in report.with_supplement)
    assert ("resample" in report.methods_text) == (len(columns) > 1)


def test_what_is_too_large_gets_a_sentence_and_no_method(monkeypatch):
    monkeypatch.setattr(supplement, "MOST_VARIABLES", 3)
    report = supplement.build_supplement(bx.study(cohort(), "died", **QUICK))
    assert report.sections["Posterior"][0].startswith("The posterior was not computed. It is left out")
    assert "the posterior" in supplement.too_large_for(report.study)
    assert not any(word in report.methods_text for word in ("Posterior probabilities", "noise floor", "SHD"))
