"""The report beside the pages, and the address, without a browser."""

import pytest
from streamlit.testing.v1 import AppTest

from bnexplore.study.file import study_bytes
from bnexplore.ui.address import address_of, apply_address
from bnexplore.ui.shell import page_path
from bnexplore.ui.state import Source, Workspace
from tests.report.cohort import cohort


def test_the_report_computes_nothing_that_the_pages_have():
    work = Workspace(values={"resamples": 8, "ranking.resamples": 5, "bins": 4, "posterior.ess": 2.0})
    work.use_upload(Source("cohort.csv", cohort(), "died"))

    def visit(page):
        app = AppTest.from_string(f"import runpy; runpy.run_path({page_path(page)!r})")
        app.session_state["workspace"] = work
        assert not app.run(timeout=180).exception
        return app

    work.values |= {"stability.view": "Does the method matter?", "posterior.view": "Directions"}
    for page in ("findings", "compare", "stability", "posterior"):
        visit(page)
    for work.values["sensitivity.view"] in ("One choice", "All choices together", "What matters most"):
        visit("sensitivity")
    held = set(work.computations.store._entries)
    app = visit("report")
    assert set(work.computations.store._entries) <= held
    assert "4 bins" in app.code[0].value
    assert b'"posterior.ess": 2.0' in study_bytes(app.session_state["report.latest"][1].study)


def test_the_address_carries_an_examples_settings_and_nothing_of_an_upload():
    address = {"example": "pima", "outcome": "", "tiers": "suggested", "bins": "4", "redundancy": "2", "score": "k2"}
    address |= {"reprepare": "true", "compare.scores": "bic,aic", "posterior.cut": "0.1", "export.dpi": "600"}
    work = Workspace()
    assert address_of(work) == {}
    assert apply_address(work, address | {"unknown": "1"}) == []
    assert (work.source.outcome, work.search.score, work.knowledge.tiers) == (None, "k2", work.source.card.tiers)
    assert address_of(work) == address
    work.use_upload(Source("cohort.csv", cohort(), "died"))
    assert address_of(work) == {}


@pytest.mark.parametrize("value", ["<b>x", "-1", "NaN", "1e999", "[" * 5000, "{}"], ids=range(6))
@pytest.mark.parametrize("name", ["example", "outcome", "tiers", "bins", "ess", "score", "compare.scores"])
def test_a_bad_value_in_the_address_is_named_and_changes_nothing(name, value):
    work = Workspace()
    assert apply_address(work, {name: value}) == [f"“{name}”"]
    assert address_of(work) == {}
