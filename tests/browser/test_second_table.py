import bnexplore as bx
from tests.browser.driver import PATIENCE


def test_a_second_file_is_uploaded_paired_and_closed(open_tab, tmp_path):
    heart = bx.example("heart")
    other = heart.assign(age=heart["age"] + 0.5, sex=(heart["sex"] == "Male") + 1)
    other.to_csv(path := tmp_path / "other.csv", index=False)
    tab = open_tab("validate")
    tab.page.locator("input[type=file]").set_input_files(path)
    tab.page.locator(".bx-problem", has_text="Not compared: “Sex”").wait_for(timeout=PATIENCE)
    tab.settle().click("Columns").select("Level 1", "Female").select("Level 2", "Male")
    assert "14 of the first's 14" in tab.finding
    assert "robust links tried on the second table's 303 patients" in tab.click("Links").finding
    assert "Do the findings hold" in tab.click("Close the second file").finding
