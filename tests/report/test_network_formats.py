"""Each network format, read back by another program."""

import json
import re
from dataclasses import replace
from io import BytesIO
from xml.etree.ElementTree import fromstring

import networkx as nx
import numpy as np
import pandas as pd
import pygraphviz
import pytest

import bnexplore as bx
from bnexplore.figures.network.figure import NetworkFigure, Panel, edges_of, nodes_of
from bnexplore.graphs.dag import dag_from_arcs
from bnexplore.report.network_formats import direction_caveat, network_file
from tests.figures.awkward import NAMES, network

A, B, C, D, E = NAMES[:5]
SETTLED, UNSETTLED = {(A, C), (B, C), (C, NAMES[5])}, (D, E)


@pytest.fixture(scope="module")
def figure():
    """Drawn with every arrow, which the files must not take for settled."""
    codes = np.random.default_rng(0).integers(2, size=(80, len(NAMES)))
    data = bx.prepare(pd.DataFrame(codes, columns=NAMES).astype("category"), outcome=C, keep=len(NAMES), redundancy=0)
    dag = dag_from_arcs([*SETTLED, UNSETTLED], data.variables)
    panel = Panel("One", edges=edges_of(dag, every_arrow=True), dag=dag)
    return NetworkFigure("Network", nodes_of(data), [panel], pd.DataFrame, data=data)


def text(figure, format_):
    return network_file(figure, figure.panels[0], format_).decode()


def test_graphml(figure):
    graph = nx.read_graphml(BytesIO(text(figure, "graphml").encode()))
    assert set(graph) == set(NAMES)
    assert [name for name, outcome in graph.nodes(data="outcome") if outcome] == [C]
    expected = dict.fromkeys(SETTLED, "data") | dict.fromkeys([UNSETTLED, UNSETTLED[::-1]], "unsettled")
    assert nx.get_edge_attributes(graph, "direction") == expected


def test_dot(figure):
    graph = pygraphviz.AGraph(string=text(figure, "dot"))
    assert set(graph.nodes()) == set(NAMES)
    assert {tuple(edge) for edge in graph.edges() if edge.attr["dir"] != "none"} == SETTLED
    assert [tuple(edge) for edge in graph.edges() if edge.attr["dir"] == "none"] == [UNSETTLED]


def test_graphviz_draws_the_names_as_they_are():
    names = [*NAMES, "ends\\", 'a\\"b', "% fat", "&lt;", "node"]
    drawn = pygraphviz.AGraph(string=text(network(names, 1), "dot")).draw(format="svg", prog="dot")
    assert sorted(each.text for each in fromstring(drawn).iterfind(".//{*}text")) == sorted(names)


def test_dagitty(figure):
    kind, *lines, end = text(figure, "dagitty").splitlines()
    name = r'"((?:\\"|[^"])+)"'
    links = [found for line in lines if (found := re.fullmatch(rf"{name} (->|--) {name}", line))]
    read = {(found[1].replace('\\"', '"'), found[2], found[3].replace('\\"', '"')) for found in links}
    assert (kind, end, len(lines)) == ("pdag {", "}", len(NAMES) + 4)
    assert read == {(a, "->", b) for a, b in SETTLED} | {(D, "--", E)}


def test_pgmpy_reads_a_settled_dagitty_graph():
    from pgmpy.base import DAG

    names = ["Blood pressure", "糖尿病", "=SUM(A1)"]
    dag, shown = dag_from_arcs([(names[1], names[0]), (names[2], names[0])], names), network(names, 1)
    read = DAG.from_dagitty(text(replace(shown, panels=[Panel(dag=dag)]), "dagitty"))
    assert sorted(read.edges) == dag.arcs


def test_model_string(figure):
    families = [re.split("[|:]", family) for family in text(figure, "bnlearn").strip()[1:-1].split("][")]
    spelt = {name: name for name in NAMES} | {"a|b:[c]": "a_b__c_"}
    assert sorted(child for child, *_ in families) == sorted(spelt.values())
    arcs = {(parent, child) for child, *parents in families for parent in parents}
    assert arcs == {(spelt[a], spelt[b]) for a, b in [*SETTLED, UNSETTLED]}
    assert "1 link " in direction_caveat(figure.panels[0])


def test_names_that_would_merge_stay_apart():
    shown = network(["a:b", "a|b", "a_b"], 1)
    one = replace(shown, panels=[Panel(dag=dag_from_arcs([], list(shown.nodes)))])
    assert text(one, "bnlearn") == "[a_b_2][a_b_3][a_b]\n"


@pytest.mark.parametrize("format_", ["bif", "xmlbif"])
def test_pgmpy_reads_the_probability_tables(figure, format_):
    from pgmpy.readwrite import BIFReader, XMLBIFReader

    model = (BIFReader if format_ == "bif" else XMLBIFReader)(string=text(figure, format_)).get_model()
    assert (len(model.nodes), len(model.edges), model.check_model()) == (len(NAMES), 4, True)


def test_html_holds_names_as_data():
    names = [*NAMES[:3], "</script><script>alert(1)</script>"]
    page = text(network(names, 1), "html")
    nodes = json.loads(re.search(r"nodes: (\[.*\]), edges: \[", page[page.rindex("const graph") :])[1])
    assert ["".join(node["label"].split()) for node in nodes] == ["".join(name.split()) for name in names]
    assert "<script>alert" not in page
    assert not re.search(r"<(script|link)[^>]+(src|href)=", page)


@pytest.mark.parametrize("format_", ["bnlearn", "bif", "xmlbif"])
def test_a_panel_without_a_dag_is_refused(format_):
    with pytest.raises(bx.InputError, match="direction on every link"):
        text(network(panels=1), format_)
