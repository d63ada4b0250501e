"""The Variables page. Its grid is a canvas, so it is used from the keyboard and read through its accessible copy."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

USE, COLUMN, LABEL, KIND, MISSING_CODES, CUTS, LEVELS, EMPTY, ALWAYS_KEEP = range(9)
AGE, CHOLESTEROL = 0, 4


def grid(tab):
    return tab.page.get_by_test_id("stDataFrame").first


def go_to_cell(tab, row, column):
    for clicked in (row + 1, row):  # Just after a select box, the first click only gives the grid the focus.
        grid(tab).click(position={"x": 110, "y": 50 + 30 * clicked})
        tab.settle()
    expect(cell(tab, row, COLUMN)).to_have_attribute("aria-selected", "true")
    step = 1 if column > COLUMN else -1
    for reached in range(COLUMN + step, column + step, step):
        tab.page.keyboard.press("ArrowRight" if step > 0 else "ArrowLeft")
        expect(cell(tab, row, reached)).to_have_attribute("aria-selected", "true")


def tick(tab, row, column):
    go_to_cell(tab, row, column)
    tab.page.keyboard.press("Space")
    tab.settle()


def type_in(tab, row, column, text):
    go_to_cell(tab, row, column)
    tab.page.keyboard.press("Enter")
    box = tab.page.locator("#portal textarea, #portal input").first
    box.fill(text)
    box.press("Enter")
    tab.settle()


def cell(tab, row, column):
    return grid(tab).get_by_test_id(f"glide-cell-{column}-{row}")


def opened(open_tab, frame):
    tab = open_tab("upload")
    file = {"name": "study.csv", "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()}
    tab.page.locator("input[type=file]").first.set_input_files(file)
    return tab.click("Check the variables")


def test_an_upload_shows_its_reasons_and_cautions_with_names_as_typed(open_tab):
    names = ["<b>x</b>", ">65", "$a$", "a\\b", "=SUM(A1)", "Größe", "糖尿病", "n" * 80]
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (200, 8)), columns=names)
    frame[">65"], frame["$a$"], frame["id"] = 1 - frame["<b>x</b>"], 1, range(200)
    tab = opened(open_tab, frame)
    assert tab.finding == "7 of 9 columns are used; one point needs a second look."
    for sentence in ("“<b>x</b>” and “>65” mirror each other", "constant: “$a$”", "identifier: “id”"):
        assert sentence in tab.text
    for row, name in enumerate(names):
        expect(cell(tab, row, LABEL)).to_have_text(name)


def test_a_follow_up_time_that_is_cleared_is_left_out_and_one_click_brings_it_back(open_tab):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"died": rng.integers(0, 2, 200), "age": rng.integers(20, 90, 200)})
    tab = opened(open_tab, frame.assign(futime=rng.exponential(300, 200).round(1))).select("Outcome", "died")
    assert tab.finding == "All 3 columns are used."
    assert tab.clear("Follow-up time").finding == "2 of 3 columns are used."
    assert "Left out as a follow-up time: “futime”" in tab.text
    assert tab.click("Use it anyway").finding == "All 3 columns are used; one point needs a second look."


def test_repeated_rows_of_a_few_records_get_an_explanation(open_tab):
    tab = opened(open_tab, pd.DataFrame({"record_id": np.arange(30) // 3, "pulse": 60 + np.arange(30) % 11}))
    expect(tab.page.get_by_role("alert")).to_contain_text("repeated rows of only 10 records")


def test_edits_reach_the_analysis_and_survive_a_change_of_page(open_tab):
    tab = open_tab("variables")
    assert tab.finding == "All 14 columns are used."
    tab.page.get_by_role("slider", name="Predictors to keep").press("Home")
    expect(cell(tab, AGE, LEVELS)).to_contain_text("Not selected")
    tick(tab, AGE, ALWAYS_KEEP)
    expect(cell(tab, AGE, LEVELS)).not_to_contain_text("Not selected")
    type_in(tab, AGE, LABEL, "<b>Âge</b> $a$")
    type_in(tab, AGE, CUTS, "50, 65")  # The accessible copy has only the columns that are on screen.
    expect(cell(tab, AGE, LEVELS)).to_have_text("< 50 years | 50 to < 65 years | ≥ 65 years")
    type_in(tab, CHOLESTEROL, MISSING_CODES, "564")
    expect(cell(tab, CHOLESTEROL, EMPTY)).to_have_text("1")
    type_in(tab, CHOLESTEROL, KIND, "Numeric")
    tick(tab, CHOLESTEROL, USE)
    assert "Left out, not ticked for use: “Cholesterol” (chol)." in tab.text
    tab.go_to("Compare")
    expect(tab.page.get_by_text("<b>Âge</b> $a$").first).to_be_attached()
    tab.page.go_back()
    tab.settle()
    assert tab.finding.startswith("13 of 14 columns are used")
    expect(cell(tab, AGE, CUTS)).to_have_text("50; 65")
    tick(tab, CHOLESTEROL, USE)
    assert tab.finding.startswith("All 14 columns are used")


def test_a_bad_edit_gets_a_sentence_and_loses_nothing(open_tab):
    tab = open_tab("variables")
    type_in(tab, AGE, CUTS, "65")
    for column, text, sentence in [
        (CUTS, "old", "“old” is not a number"),
        (CUTS, "650", "run from 29 to 77"),
        (LABEL, "Sex", "Two variables would be shown as “Sex”"),
        (KIND, "Categorical", "Cut points are for a numeric variable"),
    ]:
        type_in(tab, AGE, column, text)
        expect(tab.page.get_by_role("alert")).to_contain_text(sentence)
        expect(cell(tab, AGE, CUTS)).to_have_text("65")
        expect(cell(tab, AGE, LABEL)).to_have_text("Age")


def test_levels_merge_and_split_again(open_tab):
    tab = open_tab("variables")
    for level in ("Typical angina", "Atypical angina"):
        tab.select("Levels to merge", level)
    tab.page.keyboard.press("Escape")
    tab.page.get_by_label("New name").fill(">65 *angina*")
    tab.click("Merge")
    assert ">65 *angina* | Non-anginal | Asymptomatic" in tab.text
    tab.click("Split")
    assert "Typical angina | Atypical angina | Non-anginal | Asymptomatic" in tab.text


def test_the_account_follows_the_rule_for_missing_values(open_tab):
    tab = open_tab("variables").select("Data set", "Diabetes (Pima)")
    assert "All 768 rows are used and 652 empty cells are filled" in tab.text
    tab.select("Missing values", "Complete rows only")
    assert "392 of 768 rows are used" in tab.text
    assert "Diabetes “Yes” moves from 34.9% to 33.2%" in tab.text


def test_the_sheet_stays_when_its_edits_allow_no_analysis(open_tab):
    tab = open_tab("variables").select("Outcome", "Age")
    tick(tab, AGE, USE)
    expect(tab.page.get_by_role("alert")).to_contain_text("“Age” is left out of the analysis")
    tick(tab, AGE, USE)
    expect(tab.page.get_by_role("alert")).to_have_count(0)


def test_codes_add_up_a_taken_name_asks_first_and_rows_can_be_left_out(open_tab):
    rng = np.random.default_rng(0)
    ages = [999] * 6 + [0] * 4 + [10] * 20 + rng.integers(20, 80, 170).tolist()
    frame = pd.DataFrame({"age": ages, "stage": rng.choice(["I", "II", "III"], 200), "sex": ["F", "M"] * 100})
    tab = opened(open_tab, frame)
    for typed, shown in ("10", "999; 10"), ("999", "999"):
        type_in(tab, AGE, MISSING_CODES, typed)
        expect(cell(tab, AGE, MISSING_CODES)).to_have_text(shown)
    tab.select("Levels to merge", "III").page.keyboard.press("Escape")
    tab.page.get_by_label("New name").fill("ii")
    assert "“II” is already a level" in tab.click("Merge").text
    assert "I | II | III" in tab.text
    assert "“II” holds III | II" in tab.click("Yes, make them one level").text
    type_in(tab, 1, LABEL, "Tumour stage")
    expect(tab.page.get_by_role("combobox", name="Variable", exact=True)).to_have_value("Tumour stage")
    tab.page.get_by_label("Value", exact=True).fill("18")
    assert "170 of 200 rows are used" in tab.click("Apply").text
    assert "All 200 rows are used" in tab.click("Remove").text
