"""The library's calls for figures and files."""

import networkx as nx
import pandas as pd
import pytest
from pypdf import PdfReader

import bnexplore as bx
from bnexplore.api.exports import figure, save_figure, save_network, save_table
from tests.figures.awkward import heatmap


@pytest.fixture(scope="module")
def data():
    return bx.prepare(bx.example("heart"), outcome=bx.example("heart").columns[-1], keep=5)


@pytest.mark.parametrize(
    ("analyse", "kinds"),
    [
        (bx.learn, ["network"]),
        (lambda data: bx.compare(data, algorithms=["hc"], scores=["bic", "k2"]), ["network", "distances"]),
        (lambda data: bx.bootstrap(data, algorithm="hc", resamples=10), ["network", "frequencies"]),
        (bx.posterior, ["network", "ancestors"]),
    ],
)
def test_a_results_figures_are_saved(data, tmp_path, analyse, kinds):
    result = analyse(data)
    for kind in kinds:
        shown = figure(result, data, kind=kind)
        text = PdfReader(save_figure(shown, tmp_path / "figure.PDF")).pages[0].extract_text()
        assert ("BIC" if kind == "distances" else data.labels[data.outcome].split()[0]) in text
        assert pd.read_csv(save_table(shown, tmp_path / "table.csv")).shape[0] == len(shown.table())


def test_a_network_is_saved_from_a_result_or_a_panel(data, tmp_path):
    network = bx.learn(data, algorithm="hc", score="bic")
    both = bx.compare(data, algorithms=["hc"], scores=["bic", "k2"])
    alone = nx.read_graphml(save_network(network, tmp_path / "a.graphml"))
    picked = nx.read_graphml(save_network(both, tmp_path / "b.graphml", data, panel=network.settings.label))
    assert set(alone.edges) == set(picked.edges) >= set(network.arcs)
    with pytest.raises(bx.InputError, match="several networks"):
        save_network(both, tmp_path / "c.dot", data)
    with pytest.raises(bx.InputError, match="need the data"):
        save_network(network, tmp_path / "c.bif")


def test_small_text_is_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="won't fit"):
        save_figure(heatmap([str(i) for i in range(30)]), tmp_path / "figure.svg", width="single")


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [("a.jpg", {}, "End it with"), ("a.png", {"dpi": 5}, "300 or 600"), ("no/a.svg", {}, "can't be written")],
)
def test_bad_requests_write_nothing(tmp_path, name, settings, message):
    with pytest.raises(bx.InputError, match=message):
        save_figure(heatmap(["a", "b"]), tmp_path / name, **settings)
    assert list(tmp_path.iterdir()) == []


def test_tables_for_a_network_without_bins_come_with_a_warning(tmp_path):
    data = bx.prepare(bx.example("gbsg")[["pnodes", "cens", "time"]], "cens", time="time")
    with pytest.warns(UserWarning, match="tables of binned measurements and the event by"):
        path = bx.save_network(bx.learn(data, score="regression"), tmp_path / "net.bif", data)
    assert "probability ( cens | pnodes )" in path.read_text()
