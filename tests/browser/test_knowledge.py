from playwright.sync_api import expect


def add(tab, a, statement, b):
    tab.select("First variable", a).select("Statement", statement).select("Second variable", b).click("Add")


def test_an_example_opens_with_its_tiers_on_every_page(open_tab):
    tab = open_tab("knowledge")
    assert tab.finding.startswith("Your knowledge settles the direction of")
    tab.go_to("Compare")
    expect(tab.page.locator("ul.legend")).to_contain_text("Direction from your knowledge")
    tips = [tip.split("\n")[0] for tip in tab.page.locator(".link title").all_text_contents()]
    assert "Sex → Thallium scan" in tips
    assert not [tip for tip in tips if tip.endswith("→ Sex")]


def test_a_contradiction_is_refused_by_name_and_loses_nothing(open_tab):
    tab = open_tab("knowledge")
    add(tab, "Sex", "must point to", "Resting ECG")
    assert "Sex → Resting ECG" in tab.page.locator(".link title").all_text_contents()
    add(tab, "Resting ECG", "can't be linked to", "Sex")
    assert "“Sex” → “Resting ECG” is both required and forbidden" in tab.text
    assert "Sex must point to Resting ECG" in tab.text
    assert "Sex must point to" not in tab.click("Remove").text


def test_the_variables_in_no_tier_come_last_and_are_moved_with_one_click(open_tab):
    tab = open_tab("knowledge").click("Use the suggested tiers for this example").select("Tier 1", "Sex")
    tab.page.keyboard.press("Escape")
    assert "Last, after all of these: Age, Chest pain type" in tab.text
    assert tab.finding.startswith("Your knowledge settles the direction of")
    tab.select("Tier 2", "Coronary narrowing").page.keyboard.press("Escape")
    text = tab.click("Put the other 12 variables in a tier before the outcome's").text
    assert "Put the other" not in text
    assert text.index("Cholesterol") < text.index("Tier 3") < text.index("Coronary narrowing")
