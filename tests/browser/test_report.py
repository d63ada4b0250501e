import json
from io import BytesIO
from urllib.parse import parse_qs, urlsplit
from zipfile import ZipFile

from playwright.sync_api import expect
from pypdf import PdfReader

import bnexplore as bx
from bnexplore.report.assembly import build_report
from bnexplore.study.file import study_bytes
from tests.browser.driver import PATIENCE
from tests.report.cohort import QUICK, cohort


def address(tab):
    return {name: values[0] for name, values in parse_qs(urlsplit(tab.page.url).query).items()}


def download(tab, label):
    return tab.download(tab.page.get_by_role("button", name=label))


def upload(tab, name, content, expected):
    tab.page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})
    expect(tab.page.get_by_test_id("stMain")).to_contain_text(expected, timeout=PATIENCE)
    return tab.settle()


def test_an_address_sets_the_study_and_downloads_keep_it(open_tab):
    asked = {"example": "pima", "bins": "2", "resamples": "10", "ranking.resamples": "5"}
    tab = open_tab("report?score=nonsense&" + "&".join(f"{name}={value}" for name, value in asked.items()))
    assert "no usable value for “score”" in tab.text
    for _ in range(2):
        text = " ".join(page.extract_text() for page in PdfReader(BytesIO(download(tab, "Report (PDF)"))).pages)
        assert "time tiers" in " ".join(text.split())
    archive = ZipFile(BytesIO(download(tab, "Everything (ZIP)")))
    assert archive.read("report.docx") == download(tab, "Report (Word)")
    assert archive.read("study.json") == download(tab, "Save the study")
    assert json.loads(archive.read("study.json"))["settings"]["bins"] == 2
    assert "report is ready" in tab.finding
    assert address(tab) == asked
    tab.go_to("Compare").select("Score", "AIC")
    assert address(tab) == asked | {"score": "aic"}
    assert "no usable value" not in tab.text


def test_a_study_of_ones_own_table_opens_as_in_the_library(open_tab, tmp_path):
    cohort().to_csv(path := tmp_path / "cohort.csv", index=False)
    known = bx.Knowledge(required=[("age", "bmi")])
    study = bx.study(path, "died", variables={"bmi": {"cuts": [25]}}, knowledge=known, bins=4, decimal=".", **QUICK)
    tab = open_tab("report?example=pima&resamples=5&ranking.resamples=5&sensitivity.choices=bins")
    before = download(tab, "Save the study")

    upload(tab, "study.json", study_bytes(study)[:500], "damaged")
    upload(tab, "study.json", study_bytes(study), "made from “cohort.csv”")
    upload(tab, "other.csv", cohort(200).to_csv(index=False).encode(), "200 rows, not 240")
    assert download(tab, "Save the study") == before

    upload(tab, "cohort.csv", path.read_bytes(), "The study was opened")
    assert download(tab, "Save the study") == study_bytes(study)
    methods = ZipFile(BytesIO(download(tab, "Everything (ZIP)"))).read("methods.txt").decode()
    assert methods == build_report(study).methods_text
    assert address(tab) == {}

    smaller = study_bytes(bx.study(cohort(200), "died", **QUICK))
    upload(tab, "study.json", smaller, "240 rows, not 200").click("Use this table anyway")
    assert "240 rows, not 200" in tab.text
    assert json.loads(download(tab, "Save the study"))["settings"]["bins"] == 3


def test_a_study_dropped_on_your_file_opens_and_asks_about_unsaved_work(open_tab):
    tab, saved = open_tab("upload"), study_bytes(bx.study("pima", bins=4))
    upload(tab, "pima.study.json", saved, "The study was opened")
    assert address(tab) == {"example": "pima", "tiers": "none", "bins": "4"}
    upload(
        tab.go_to("Compare").slide("Bins", 1).go_to("Your file", "Data"),
        "pima.study.json",
        saved,
        "replaces your settings, which you have not saved",
    )
    assert address(tab)["bins"] == "5"
    assert address(tab.click("Open it anyway"))["bins"] == "4"
