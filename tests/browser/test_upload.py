import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import STREAMLIT_RUN, serve
from tests.data.test_meaning import doubtful

SECRET = "Zq7secret"
NAMES = ["<b>x</b>", ">65", "$a$", "a\\b", "=SUM(A1)", "Größe", "糖尿病", "n" * 80]

# A temporary file may never get a name, so looking in the folder is not enough.
_RECORDING_WRITES = """
import os, runpy, sys

record = open("written.txt", "w", buffering=1)

def audit(event, args):
    if event == "open" and not isinstance(args[0], int) and args[2] & (os.O_WRONLY | os.O_RDWR):
        print(args[0], file=record)

sys.addaudithook(audit)
runpy.run_module("streamlit", run_name="__main__", alter_sys=True)
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("upload"), ["-B", "-c", _RECORDING_WRITES, *STREAMLIT_RUN[2:]]) as running:
        yield running
    assert running.outside_connections == []


def study(n_rows=300, names=("smoker", "cough", "fever")):
    """Each column mostly copies the one before it."""
    random = np.random.default_rng(0)
    flips = random.random((n_rows, len(names))) < [0.5, *[0.15] * (len(names) - 1)]
    return pd.DataFrame(np.where(flips.cumsum(axis=1) % 2, "Yes", "No"), columns=list(names))


def as_csv(frame):
    return frame.to_csv(index=False).encode()


def upload(tab, name, content):
    tab.page.locator("input[type=file]").first.set_input_files({"name": name, "mimeType": "", "buffer": content})
    expect(tab.page.locator(".bx-finding")).to_contain_text(name, timeout=60_000)
    return tab.settle()


def expect_preview_headers(tab, names):
    headers = tab.page.get_by_test_id("stDataFrame").locator("th")
    for place, name in enumerate(names):
        expect(headers.nth(place)).to_have_text(name, timeout=60_000)


def test_an_untidy_file_leads_to_a_network(open_tab):
    frame = study().assign(crp=["<0,5", *(f"{row},5" for row in range(299))])
    tab = upload(open_tab("upload"), "study.csv", ("Étude 7\n\n" + frame.to_csv(sep=";", index=False)).encode("cp1252"))
    assert tab.finding == "“study.csv” has 300 rows and 4 columns."
    assert "Skipped above it: “Étude 7”" in tab.text
    assert "half the limit" in tab.text
    tab.select("Outcome", "fever").click("Show the network")
    assert "upload" not in tab.page.url
    expect(tab.page.get_by_test_id("stMain").locator("svg text", has_text="cough").first).to_be_visible()


def test_spellings_are_mended_and_a_missing_code_is_found_and_can_be_undone(open_tab):
    frame = study().assign(bmi=[999] * 10 + [20 + row % 97 / 10 for row in range(290)])
    frame.loc[::3, "fever"] = frame["fever"].str[0]
    tab = upload(open_tab().click("Open your own file"), "study.csv", as_csv(frame)).select("Outcome", "fever")
    assert "In “bmi”, 999 is read as “not known”" in tab.text
    assert "respelt: “N” as “No” and “Y” as “Yes”" in tab.text
    text = tab.click("Check the variables").text
    assert "10 empty cells are filled" in text
    assert f"fever “Yes” stays at {frame['fever'].str.startswith('Y').mean():.1%}" in text
    assert "no cell is filled" in tab.click("Keep 999 as a value").text
    assert "read as “not known”" not in tab.text


def test_a_new_file_opens_on_guesses_that_can_be_corrected(open_tab):
    tab = upload(open_tab("upload"), "study.csv", as_csv(doubtful().assign(age=np.arange(300) % 47 + 30)))
    main = tab.page.get_by_test_id("stMain")
    expect(main.get_by_role("combobox", name="Outcome")).to_have_value("death")
    expect(main.get_by_role("combobox", name="Follow-up time")).to_have_value("q")
    expect(main.get_by_role("button", name="Show the network")).to_be_in_viewport()
    assert "Known at baseline: group and mood." in tab.text
    assert "Known at baseline: bag no, group and mood." in tab.click("A measurement").text
    tab.click("An identifier").select("Known only afterwards", "mood").page.keyboard.press("Escape")
    text = tab.click("Show the network").text
    assert "not tried as risk factors: mood." in text
    assert "Taken for now" not in text


def test_names_appear_as_typed(open_tab):
    tab = upload(open_tab("upload"), "<i>$a$.csv", as_csv(study(names=[*NAMES, ">65"])))
    assert tab.finding == "“<i>$a$.csv” has 300 rows and 9 columns."
    assert "“>65 (2)”" in tab.text
    expect_preview_headers(tab, NAMES[:7])
    tab.page.get_by_role("combobox", name="Outcome").locator("visible=true").first.click()
    assert tab.page.get_by_role("option").all_inner_texts()[:8] == NAMES


def test_a_like_file_gets_the_edits_only_when_asked(open_tab):
    tab = upload(open_tab("upload"), "first.csv", as_csv(study())).select("Outcome", "fever")
    outcome = tab.page.get_by_test_id("stMain").get_by_role("combobox", name="Outcome")
    assert upload(tab, "second.csv", as_csv(study(200))).finding == "“second.csv” has 200 rows and 3 columns."
    expect(outcome).to_have_value("")
    tab.click("Copy the edits")
    expect(outcome).to_have_value("fever")
    assert "300 rows" in tab.select("Outcome", "cough").select("Data set", "first.csv").finding
    expect(outcome).to_have_value("fever")


def test_a_refused_file_leaves_the_work_in_hand(open_tab):
    tab = upload(open_tab("upload"), "good.csv", as_csv(study())).select("Outcome", "fever")
    for name, content, cause in ("scan.csv", b"%PDF-1.7", "PDF"), ("empty.csv", b"", "empty"):
        upload(tab, name, content)
        assert cause in tab.page.get_by_role("alert").inner_text()
        assert "still working on “good.csv”" in tab.text
    tab.click("Back to the earlier file")
    assert tab.finding == "“good.csv” has 300 rows and 3 columns."
    expect(tab.page.get_by_test_id("stMain").get_by_role("combobox", name="Outcome")).to_have_value("fever")


def test_the_controls_settle_what_the_file_leaves_open(open_tab):
    tab = upload(open_tab("upload"), "doubt.csv", "доза;пол\n1,250;ж\n2,500;м\n".encode("cp1251"))
    assert "Choose the decimal mark" in tab.text
    tab.select("Decimal mark", "Comma").select("Encoding", "Cyrillic")
    expect_preview_headers(tab, ["доза", "пол"])
    header_row = tab.page.get_by_role("spinbutton", name="Header row")
    header_row.fill("2")
    header_row.press("Enter")
    assert tab.settle().finding == "“doubt.csv” has 1 row and 2 columns."


def test_trying_another_sheet_loses_nothing(open_tab):
    with pd.ExcelWriter(file := io.BytesIO(), engine="openpyxl") as book:
        study(20, ["a", "b"]).to_excel(book, sheet_name="Pilot", index=False)
        study().to_excel(book, sheet_name="Main", index=False)
    tab = upload(open_tab("upload"), "study.xlsx", file.getvalue()).select("Outcome", "fever")
    assert "20 rows" in tab.select("Sheet", "Pilot").finding
    assert "300 rows" in tab.select("Sheet", "Main").finding
    expect(tab.page.get_by_test_id("stMain").get_by_role("combobox", name="Outcome")).to_have_value("fever")


def test_an_upload_stays_in_its_tab_and_in_memory(open_tab, server):
    content = as_csv(study(60_000, [SECRET, "cough", "fever"]).replace("Yes", SECRET))
    assert len(content) > 2**20  # past this size the web server would use a temporary file
    tab, addresses = open_tab("upload"), []
    tab.page.on("request", lambda request: addresses.append(request.url))
    written_before = (server.folder / "written.txt").read_text()
    upload(tab, f"{SECRET}-cut.csv", content + SECRET.encode())
    upload(tab, f"{SECRET}.csv", content).select("Outcome", SECRET)
    written = (server.folder / "written.txt").read_text().removeprefix(written_before).splitlines()
    assert [path for path in written if "bnexplore" not in path and "numba" not in path.lower()] == []
    tab.click("Show the network")

    second = tab.context.new_page()  # the same browser, with the same cookies
    second.goto(f"{server.url}/upload")
    expect(second.locator(".bx-finding")).to_have_text("Open the table from your own study.", timeout=60_000)
    second.get_by_role("combobox", name="Data set").click()
    expect(second.get_by_role("option").first).to_be_visible()
    assert SECRET not in second.content()

    assert SECRET not in " ".join([*addresses, tab.page.url])
    assert SECRET not in server.log
    assert not [path for path in server.folder.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]
