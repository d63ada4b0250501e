from itertools import pairwise, permutations

import bnexplore as bx
from tests.browser.test_stability import node_places


def test_the_network_follows_the_slider_while_it_is_dragged(open_tab):
    tab = open_tab("sensitivity?example=breast_cancer&tiers=none")
    sweep = bx.sweep(bx.prepare(bx.example("breast_cancer"), "diagnosis"), "redundancy")
    assert sweep.summary in tab.text
    assert "8 families" in tab.page.locator(".subtitle").inner_text()
    places, box = node_places(tab), tab.page.locator(".scrubber input").bounding_box()
    middle = box["y"] + box["height"] / 2
    tab.page.mouse.move(box["x"] + box["width"] / 2, middle)
    tab.page.mouse.down()
    tab.page.mouse.move(box["x"], middle, steps=5)
    subtitle = tab.page.locator(".subtitle").inner_text()
    assert "5 families" in subtitle
    assert "among the 6 shared variables" in subtitle
    assert tab.page.locator(".link").count() == sweep.table["links"][0]
    assert node_places(tab) == places
    for name, row in {"variables": "Variables", "links": "Links", "distance": "Pairs unlike the current"}.items():
        counts = tab.page.get_by_role("row").filter(has=tab.page.get_by_role("rowheader", name=row, exact=True))
        assert counts.locator("td").all_inner_texts() == [str(count) for count in sweep.table[name]]
        assert counts.locator(".at").inner_text() == str(sweep.table[name][0])
    tab.page.mouse.up()
    assert tab.settle().page.locator(".subtitle").inner_text() == subtitle
    heads = [it.bounding_box() for it in tab.page.locator(".tracks thead span").all()]
    assert all(right["x"] - left["x"] - left["width"] > 6 for left, right in pairwise(heads[1:]))


def test_the_card_has_the_sliders_bins_and_the_slider_starts_afresh_on_another_table(open_tab):
    tab = open_tab("sensitivity").select("Algorithm", "Hill climbing")
    tab.page.locator(".scrubber input").fill("6")
    assert tab.settle().finding.startswith("“Bins: 8” misses")
    tab.page.locator(".link", has_text="ST depression").filter(has_text="ST slope").dispatch_event("click")
    eight = bx.prepare(bx.example("heart"), "target", bins=8)
    summaries = [bx.associate(eight, *pair).summary for pair in permutations(["oldpeak", "slope"])]
    assert any(f"At Bins: 8. {it}" in tab.settle().page.locator(".bx-card").inner_text() for it in summaries)
    assert tab.select("Data set", "Diabetes (Pima)").page.locator(".scrubber output").inner_text() == "3"


def test_the_grid_and_the_ranking_give_the_librarys_answers(open_tab):
    data = bx.prepare(bx.example("heart"), "target")
    tab = open_tab("sensitivity?tiers=none").select("Algorithm", "Hill climbing").click("All choices together")
    grid = bx.grid(data, algorithm="hc")
    assert tab.finding == grid.summary
    assert grid.explain("thalach", "slope") in tab.select("Link", "Maximum heart rate — ST slope (robust)").text
    ranking = bx.rank_choices(data, algorithm="hc")
    assert tab.click("What matters most").finding == ranking.describe()
    assert ranking.contrast().summary in tab.text
