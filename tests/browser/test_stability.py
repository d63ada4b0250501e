import re

import bnexplore as bx


def heart_run(**settings):
    return bx.bootstrap(bx.prepare(bx.example("heart"), "target"), **settings)


def node_places(tab):
    boxes = tab.page.locator(".node rect")
    return boxes.evaluate_all("boxes => boxes.map(box => [box.getAttribute('x'), box.getAttribute('y')])")


def test_the_network_opens_at_the_noise_floor_and_the_slider_goes_below_it(open_tab):
    tab, run = open_tab("stability?tiers=none"), heart_run()
    links, places = tab.page.locator(".link"), node_places(tab)
    assert run.describe(run.floor) in tab.text
    assert 0 < links.count() == len(run.consensus()) < len(run.consensus(0.5))
    assert f"Noise floor {run.floor.frequency:.0%}" in tab.text
    tab.page.get_by_role("slider", name="Least frequency shown").press("Home")
    tab.settle()
    assert links.count() == len(run.consensus(0.3))
    assert node_places(tab) == places
    tab.click("Download")
    assert b"noise floor" in tab.download(tab.page.get_by_role("button", name="SVG"))


def test_half_sampling_with_selection_redone(open_tab):
    tab = open_tab("stability").select("Algorithm", "Hill climbing").click("Change the resampling")
    tab.select("Resampling", "Half-sampling").click("Redo filling, binning and selection")
    run = heart_run(algorithm="hc", scheme="half", reprepare=True)
    assert run.describe(run.floor) in tab.text
    assert tab.page.locator(".link").count() == len(run.consensus())


def test_a_method_that_cannot_run_gets_a_sentence(open_tab):
    tab = open_tab("stability").select("Algorithm", "Hill climbing").select("Score", "K2")
    tab.click("Does the method matter?")
    assert "GES · K2 is left out. GES needs a score" in tab.text
    assert tab.select("Algorithm", "GES").page.locator(".bx-problem").inner_text().startswith("GES needs a score")


def test_a_click_on_a_drawing_that_is_being_replaced_opens_the_pair_that_was_clicked(open_tab):
    tab = open_tab("stability").select("Algorithm", "Hill climbing").select("Data set", "Breast cancer")
    # The old drawing's handler is kept and called late, as when a click crosses the new drawing on its way.
    link = tab.page.locator(".link").last
    names, before = (
        re.split(" [—→] ", link.text_content().splitlines()[0]),
        tab.page.locator(".node").all_text_contents(),
    )
    late = link.evaluate_handle("""(target) => {
        const pick = target.closest('.panels').onclick;
        return () => pick({ target, preventDefault() {} });
    }""")
    assert tab.slide("Redundancy", -8).page.locator(".node").all_text_contents() != before
    late.evaluate("(click) => click()")
    assert sorted(tab.settle().page.locator(".bx-card h2").inner_text().split(" — ")) == sorted(names)
