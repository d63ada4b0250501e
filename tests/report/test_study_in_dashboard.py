"""The report beside the pages, and the address, without a browser."""

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from bnexplore.report.assembly import build_report
from bnexplore.study.file import study_bytes
from bnexplore.ui.address import address_of, apply_address
from bnexplore.ui.controls import page_path
from bnexplore.ui.session import Session
from tests.report.cohort import cohort


def test_the_report_computes_nothing_that_the_pages_have():
    tab = Session()
    tab.open_frame("cohort.csv", cohort(), "died")
    tab.edit({"resamples": 8, "ranking.resamples": 5, "report.supplement": True, "bins": 4, "posterior.ess": 2.0})

    def visit(page):
        app = AppTest.from_string(f"import runpy; runpy.run_path({page_path(page)!r})")
        app.session_state["session"] = tab
        assert not app.run(timeout=600).exception
        return app

    tab.values |= {"stability.view": "Does the method matter?", "posterior.view": "Directions"}
    for page in ("findings", "compare", "stability", "posterior"):
        visit(page)
    for tab.values["sensitivity.view"] in ("One choice", "All choices together", "What matters most"):
        visit("sensitivity")
    held = set(tab.study.cache._entries)
    app = visit("report")
    assert [key[0] for key in tab.study.cache._entries.keys() - held] == [build_report]
    assert "A link was called robust if" in app.code[0].value
    assert b'"posterior.ess": 2.0' in study_bytes(tab.study.derived(build_report).study)


def test_a_table_that_allows_no_network_is_not_said_to_be_in_the_writing():
    tab = Session()
    tab.open_frame("visits.csv", cohort().assign(patient_id=np.arange(240) // 24), "died")
    app = AppTest.from_string(f"import runpy; runpy.run_path({page_path('report')!r})")
    app.session_state["session"] = tab
    shown = "".join(str(it.proto) for it in app.run(timeout=600).get("html"))
    assert "No report can be written" in shown and "Writing the report" not in shown


def test_the_address_carries_an_examples_settings_and_nothing_of_an_upload():
    address = {"example": "pima", "outcome": "", "tiers": "none", "bins": "4", "redundancy": "2", "score": "k2"}
    address |= {"reprepare": "true", "compare.scores": "bic,aic", "posterior.cut": "0.1", "export.dpi": "600"}
    tab = Session()
    assert (address_of(tab), tab.study.knowledge.tiers) == ({}, tab.study.card.tiers)
    assert apply_address(tab, address | {"unknown": "1"}) == []
    assert (tab.study.outcome, tab.study.search.score, tab.study.knowledge.tiers) == (None, "k2", ())
    assert address_of(tab) == address
    tab.open_frame("cohort.csv", cohort(), "died")
    assert address_of(tab) == {}


@pytest.mark.parametrize("value", ["<b>x", "-1", "NaN", "1e999", "[" * 5000, "{}"], ids=range(6))
@pytest.mark.parametrize("name", ["example", "outcome", "tiers", "bins", "ess", "score", "compare.scores"])
def test_a_bad_value_in_the_address_is_named_and_changes_nothing(name, value):
    tab = Session()
    assert apply_address(tab, {name: value}) == [f"“{name}”"]
    assert address_of(tab) == {}
