from playwright.sync_api import expect

import bnexplore as bx
from tests.support import suggested_tiers


def expected_finding(example, outcome, **settings):
    return bx.study(bx.example(example), outcome, knowledge=suggested_tiers(example), **settings).comparison.summary


def test_the_grid_follows_the_sidebar_on_shared_positions(open_tab):
    tab = open_tab("compare")
    assert expected_finding("heart", "target") in tab.text
    tab.select("Data set", "Breast cancer").slide("Bins", 1).slide("Redundancy", -3)
    assert expected_finding("breast_cancer", "diagnosis", bins=4, redundancy=1.0) in tab.text
    nodes = tab.page.locator(".panel svg").evaluate_all(
        "svgs => svgs.map(svg => [...svg.querySelectorAll('.node')].map(node => node.innerHTML).join())"
    )
    assert (len(nodes), len(set(nodes))) == (15, 1)
    expect(tab.page.locator(".panel", has_text="GES · K2")).to_contain_text("GES needs a score")


def test_the_column_without_bins_stands_beside_the_others_on_a_laptop(open_tab):
    tab = open_tab("compare")
    titles = tab.page.locator(".panel .title")
    assert titles.all_inner_texts()[3::4][::3] == ["Best available · No bins, regression", "GES · No bins, linear"]
    assert len({titles.nth(place).bounding_box()["y"] for place in range(4)}) == 1


def test_settings_survive_a_change_of_page(open_tab):
    tab = open_tab("compare").select("Data set", "Diabetes (Pima)").slide("Bins", -1)
    before = tab.finding
    assert "768 patients" in tab.go_to("Table and bins", "Data").finding
    assert "UCI has withdrawn" in tab.text
    assert tab.go_to("Compare").finding == before
    assert expected_finding("pima", "Outcome", bins=2) in tab.text


def test_a_panel_enlarges_and_its_link_opens_the_card(open_tab):
    tab = open_tab("compare")
    tab.page.get_by_role("button", name="Enlarge: Hill climbing · BIC").click()
    expect(tab.page.locator(".panel")).to_have_count(1)
    tab.page.locator(".link", has_text="Vessels on fluoroscopy").filter(has_text="Coronary narrowing").press("Enter")
    expect(tab.settle().page.locator(".bx-card")).to_contain_text("They rise together")
    expect(tab.page.locator(".link.chosen")).to_be_focused()
    expect(tab.click("Close the card").page.locator(".bx-card")).to_have_count(0)
    tab.page.get_by_role("button", name="Show all").click()
    expect(tab.page.locator(".panel")).to_have_count(16)


def test_a_link_chosen_in_the_box_is_marked_in_every_panel_that_has_it(open_tab):
    tab = open_tab("compare").select("Highlight a link", "Chest pain type — Coronary narrowing (robust)")
    having = tab.page.locator(".link", has_text="Chest pain type").filter(has_text="Coronary narrowing")
    assert tab.page.locator(".link.chosen").count() == having.count() > 1
    assert "The evidence for the chosen link" in tab.text


def test_a_panel_can_be_dragged_about(open_tab):
    tab = open_tab("compare")
    tab.page.get_by_role("button", name="Drag the nodes of Tabu search · BIC").click()
    canvas = tab.settle().page.frame_locator("[role=dialog] iframe").locator("canvas")
    place = "() => network.canvasToDOM(network.getPosition(0))"
    before, corner = canvas.evaluate(place), canvas.bounding_box()
    tab.page.mouse.move(corner["x"] + before["x"], corner["y"] + before["y"])
    tab.page.mouse.down()
    tab.page.mouse.move(corner["x"] + before["x"] + 60, corner["y"] + before["y"], steps=6)
    tab.page.mouse.up()
    assert canvas.evaluate(place)["x"] > before["x"] + 30


def test_a_senseless_pairing_gets_a_sentence(open_tab):
    tab = open_tab("stability").select("Algorithm", "GES").select("Score", "K2")
    expect(tab.page.get_by_role("alert").first).to_contain_text("GES needs a score")


def test_more_settings_holds_only_those_that_apply_or_were_changed(open_tab):
    tab = open_tab("compare").click("More settings")
    sidebar = tab.page.get_by_test_id("stSidebar")

    def shown():
        return [name for name in ("Tabu length", "Restarts", "Equivalent sample") if name in sidebar.inner_text()]

    assert shown() == ["Restarts"]
    tab.select("Algorithm", "Tabu search").select("Score", "BDeu")
    assert shown() == ["Tabu length", "Equivalent sample"]
    sidebar.get_by_role("spinbutton", name="Tabu length").fill("7")
    tab.page.keyboard.press("Enter")
    tab.settle().select("Algorithm", "Hill climbing")
    assert shown() == ["Tabu length", "Equivalent sample"]
