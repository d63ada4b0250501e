from playwright.sync_api import expect

from tests.report.cohort import followed_cohort


def box(tab, label):
    return tab.page.get_by_test_id("stSidebar").get_by_role("combobox", name=label)


def test_a_file_gets_its_follow_up_time_and_the_user_picks_the_event(open_tab, tmp_path):
    followed_cohort().to_csv(path := tmp_path / "cohort.csv", index=False)
    tab = open_tab("upload").upload(path).settle().select("Outcome", "died")
    expect(box(tab, "Follow-up time")).to_have_value("days")
    assert "Choose the event" in tab.text and "Left out as a follow-up time" not in tab.text
    tab.select("Event", "yes")
    expect(tab.page.get_by_test_id("stSidebar")).to_contain_text("Competing event: “transplant”")
    tab.go_to("Compare").select("Highlight a link", "stage — died (robust)")
    assert "cause-specific log-rank p < 0.001" in tab.text
    expect(tab.page.locator(".st-key-association")).to_contain_text("Number at risk")
    tab.select("Outcome", "stage")
    expect(box(tab, "Follow-up time")).to_have_value("")
    expect(box(tab, "Event")).to_have_count(0)


def test_the_address_carries_the_horizon_and_a_cleared_time(open_tab):
    tab = open_tab("variables?example=gbsg&horizon=730")
    assert "by 730 days" in tab.text and "horizon=730" in tab.page.url
    assert "censored" not in tab.clear("Follow-up time").text and tab.page.url.endswith("example=gbsg&time=")
    assert "censored" not in open_tab("variables?example=gbsg&time=").text
    text = open_tab("variables?example=gbsg&event=Stranger").text
    assert "no usable value for “event”" in text and "Stranger" not in text
