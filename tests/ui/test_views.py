"""The four views are set against the verdicts, and share one card."""

import json
import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import bnexplore as bx
from bnexplore.analysis.sweeps.ranking import ChoiceContrast
from bnexplore.analysis.verdicts.departure import LinkVerdicts
from bnexplore.core.errors import InputError
from bnexplore.figures.results.comparison import comparison_figure, kind_as_drawn
from bnexplore.figures.results.posterior import links_figure
from bnexplore.ui.controls import page_path
from bnexplore.ui.session import Session
from tests.ui.test_every_page import APP

VIEWS = ["compare", "stability", "posterior", "sensitivity"]
DASHES = {"robust": 0, "sensitive": 5, "unsupported": 1.5}


@pytest.fixture(scope="module")
def heart():
    tab = Session()
    tab.edit({"algorithm": "hc", "score": "aic", "resamples": 30})
    return tab


def run(page, tab, link=()):
    tab.table.memory["link"] = link
    app = AppTest.from_string(APP.format(page=page_path(page)))
    app.session_state["session"] = tab
    app.run(timeout=300)
    assert not app.exception
    assert not app.error
    return app


def html(app, kind):
    return [unescape(it.proto.body) for it in app.get("html") if f'class="{kind}' in it.proto.body]


def drawn(app):
    """Of the panel that the page leads with: each link's variables, and its line's dashes over its width."""
    data = next(json.loads(it.proto.json) for it in app.get("bidi_component") if "panels" in it.proto.json)
    svg = data["panels"][data["slider"]["at"] if data["slider"] else 0]["svg"]
    links = re.findall(r'data-pair="(\d+)-(\d+)".*?stroke-width="([\d.]+)" stroke-dasharray="([^ "]+)', svg, re.S)
    return {
        frozenset((data["names"][int(a)], data["names"][int(b)])): 0
        if dash == "none"
        else float(dash) / max(float(width) / 1.6, 1)
        for a, b, width, dash in links
    }


@pytest.mark.parametrize("page", VIEWS)
def test_a_view_marks_each_link_and_counts_what_its_drawing_misses_and_adds(page, heart):
    app = run(page, heart)
    verdicts = {frozenset((it.a, it.b)): it.verdict for it in heart.study.assessment.links.itertuples()}
    links = drawn(app)
    assert links
    for pair, dash in links.items():
        assert dash == pytest.approx(DASHES[verdicts.get(pair, "unsupported")], abs=0.1)
    missed = sum(verdict == "robust" and pair not in links for pair, verdict in verdicts.items())
    added = sum(verdicts.get(pair, "unsupported") == "unsupported" for pair in links)
    (headline,) = html(app, "bx-finding")
    assert (f"misses {missed} robust" if missed else "finds all") in headline
    assert f"adds {added or 'no'} unsupported" in headline
    assert bool(missed) == any("Missed: " in text and "Findings" in text for text in html(app, "bx-aside"))


def test_a_picked_link_has_the_same_card_on_every_page_even_if_no_network_has_it(heart):
    for link in (("thal", "target"), ("fbs", "exang")):
        cards = {card for page in ("findings", *VIEWS) for card in html(run(page, heart, link), "bx-card")}
        (card,) = cards
        assert heart.study.assessment.size(*link).summary in card
        assert bx.associate(heart.study.data, *heart.study.assessment.judged(*link)[:2]).summary in card
        linked = [any({*arc} == {*link} for arc in it.as_dag().arcs) for it in heart.study.sweep.networks.members]
        assert re.findall("<b>(.)</b>", card) == ["○●"[it] for it in linked]


def test_a_link_picked_elsewhere_gives_a_table_without_the_old_tick(heart):
    tables = [run("findings", heart, link).dataframe[-1] for link in [("ca", "target"), *[("thal", "target")] * 2]]
    assert tables[0].proto.id != tables[1].proto.id == tables[2].proto.id
    assert tables[0].value["Probability"][0] == ">99%"


@pytest.mark.parametrize("page", ["compare", "sensitivity"])
def test_a_table_that_gets_no_verdicts_still_has_its_view_and_its_patients(page):
    rng = np.random.default_rng(0)
    visits = pd.DataFrame({"patient_id": np.repeat(np.arange(60), 4), "x": rng.normal(size=240)})
    tab = Session()
    tab.open_frame("visits", visits.assign(y=visits["x"] + rng.normal(size=240) / 2))
    with pytest.raises(InputError) as refusal:
        _ = tab.study.assessment
    app = run(page, tab, ("x", "y"))
    assert list(drawn(app)) == [{"x", "y"}]
    assert any(str(refusal.value) in text for text in html(app, "bx-aside"))
    assert "rise together" in html(app, "bx-card")[0]


def test_a_link_that_is_sensitive_or_required_is_neither_missed_nor_added():
    verdicts = LinkVerdicts({("a", "b"): "robust", ("c", "d"): "robust", ("a", "c"): "sensitive"}, [("e", "a")])
    departure = verdicts.departure([("b", "a"), ("c", "a"), ("a", "e"), ("b", "c")], "abce")
    assert departure[:3] == ([("c", "d")], [("b", "c")], 1)
    assert departure.summary() == "This setting misses 1 robust link (1 through selection), and adds 1 unsupported one."
    assert "finds both robust links, and adds no" in verdicts.departure([("a", "b"), ("d", "c")], "abcd").summary()
    assert "no robust link to miss" in LinkVerdicts({}).departure([], "ab").summary()


@pytest.mark.parametrize("every_arrow", [False, True])
@pytest.mark.parametrize("kind", ["class", "dag"])
def test_the_heatmap_counts_what_the_drawings_show(every_arrow, kind):
    data = bx.prepare(bx.example("heart"), "target")
    comparison = bx.compare(data, algorithms=["hc", "ges"], scores=["bic", "bdeu"])
    shown = [
        {frozenset(edge[:2]): edge.head != "none" and edge.b for edge in panel.edges}
        for panel in comparison_figure(data, comparison, every_arrow).panels
    ]
    counted = [[sum(one.get(it) != other.get(it) for it in one | other) for other in shown] for one in shown]
    assert comparison.distances(kind_as_drawn(kind, every_arrow)).to_numpy().tolist() == counted


@pytest.mark.parametrize(("choice", "value"), [("bins", 8), ("sample_size", 57)])
def test_a_sweeps_patients_are_those_of_the_value_though_selection_drops_the_variable(choice, value):
    data = bx.prepare(bx.example("breast_cancer"), "diagnosis")
    sweep = bx.sweep(data, choice, [value], algorithm="hc")
    place = sweep.values.index(value)
    assert sweep.changes_patients(place)
    assert not sweep.changes_patients(sweep.current)
    dropped = next(name for name in data.source.names if name not in sweep.networks.members[place].variables)
    counts = bx.associate(sweep.binned_at(place), dropped, "diagnosis").counts
    assert (len(counts), counts.sum()) == ((8, 569) if choice == "bins" else (3, 57))


def test_a_sampler_is_named_and_one_chain_is_refused_before_it_runs(monkeypatch):
    tab = Session()
    tab.edit({"keep": 4, "posterior.method": "preprior"})
    assert any("PrePrior" in text for text in html(run("posterior", tab), "bx-aside"))
    figure = links_figure(tab.study.data, tab.study.posterior(tab.study.posterior_settings))
    assert "PrePrior" in figure.caption
    assert figure.table()["Method"].str.contains("PrePrior").all()
    tab.edit({"posterior.chains": 1})
    monkeypatch.delattr(type(tab.study), "posterior")
    assert "One chain can't" in html(run("posterior", tab), "bx-finding")[0]


def test_a_winner_in_resamples_is_set_beside_the_whole_table():
    def summary(mean, whole):
        return ChoiceContrast("score", "algorithm", mean, mean - 1, mean + 1, 0.9, 0.1, whole).summary

    assert summary(5, 0).endswith("On the whole table the two tie.")
    assert summary(5, -2).endswith("the algorithm moves it further, by 2.0.")
    assert summary(-5, 2).endswith("the score moves it further, by 2.0.")
    ranking = bx.rank_choices(bx.prepare(bx.example("heart"), "target"), ["score", "algorithm"], resamples=5)
    whole = ranking.table.set_index("choice")["whole_table"]
    assert ranking.contrast().whole_table == whole["score"] - whole["algorithm"]
