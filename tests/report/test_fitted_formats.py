from itertools import product
from urllib.parse import unquote

import numpy as np
import pytest
from pgmpy.readwrite import BIFReader, XMLBIFReader

import bnexplore as bx
from bnexplore.data.column import Variable
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.dag import dag_from_arcs
from bnexplore.models.fit import FitSettings, fit_network
from bnexplore.report.fitted_formats import bif_text, xmlbif_text

NAMES = ["<b>x</b>", ">65", "a\\b", "Größe", "糖尿病", "a b", "a_b", "A_B", "table", "defaulted", "variable", "7"]
NAMES += ['say "x"; // {y}', "=SUM(A1)", "a|b, (c)", "&amp;", "my probability"]
LEVELS = [
    ("≤ 51 years", "> 51 to 59 years", "> 59 years"),
    (">65", "<65", "65", "-65"),
    ("有", "無"),
    ("1.5", "15", "1,5"),
    ("table", "stable1", "}"),
    ("+", "-", "++", "?", "!"),
    ("0", "1", "01", "1?"),
]


def network_of(columns):
    rng = np.random.default_rng(0)
    codes = np.array([rng.integers(len(column.levels), size=60) for column in columns], np.uint8)
    names = [column.name for column in columns]
    arcs = [
        (names[(child + step) % len(names)], names[child]) for child in range(0, len(names) - 2, 3) for step in (1, 2)
    ]
    return fit_network(Dataset(tuple(columns), codes), dag_from_arcs(arcs, names), FitSettings())


@pytest.fixture(scope="module", params=["awkward", "heart", "heart by maximum likelihood"])
def fitted(request):
    if request.param == "awkward":
        return network_of([Variable(name, f"{name} = 100%", LEVELS[i % len(LEVELS)]) for i, name in enumerate(NAMES)])
    data = bx.prepare(bx.example("heart"))
    settings = FitSettings(estimator="smoothed" if request.param == "heart" else "mle")
    return fit_network(data, bx.learn(data, algorithm="hc", score="k2"), settings)


def assert_same_tables(fitted, model, names):
    """`names` are the reader's for our variables."""
    assert set(model.edges) == {(names[a], names[b]) for a, b in fitted.dag.arcs}
    assert model.check_model()
    for name in fitted.variables:
        table = model.get_cpds(names[name])
        assert table.variables[1:] == [names[parent.name] for parent in fitted.parents(name)]
        np.testing.assert_array_equal(table.get_values().T, fitted.probabilities(name))


def test_pgmpy_reads_bif_back_with_the_real_names_as_properties(fitted):
    text = bif_text(fitted)
    model = BIFReader(string=text, include_properties=True).get_model()
    names = {unquote(model.nodes[node]["name"]): node for node in model.nodes}
    assert text.isascii()
    assert list(names) == fitted.variables
    assert_same_tables(fitted, model, names)
    for column in fitted.columns:
        real = [unquote(value) for value in model.nodes[names[column.name]].values()]
        assert real == [column.name, column.label, *column.levels]


def test_pgmpy_reads_xmlbif_back_with_the_names_unchanged(fitted):
    model = XMLBIFReader(string=xmlbif_text(fitted)).get_model()
    assert_same_tables(fitted, model, {name: name for name in fitted.variables})
    assert model.states == {column.name: list(column.levels) for column in fitted.columns}


@pytest.mark.parametrize(("write", "suffix"), [(bif_text, "bif"), (xmlbif_text, "bifxml")])
def test_pyagrum_reads_both_back(fitted, write, suffix, tmp_path):
    pyagrum = pytest.importorskip("pyagrum")
    path = tmp_path / f"network.{suffix}"
    path.write_text(write(fitted), "utf-8")
    model = pyagrum.loadBN(str(path))
    names = {name: model.variable(place).name() for place, name in enumerate(fitted.variables)}
    for name in fitted.variables:
        parents = fitted.parents(name)
        given = [names[parent.name] for parent in parents]
        configurations = product(*(range(len(parent.levels)) for parent in parents))
        rows = [model.cpt(names[name])[dict(zip(given, levels, strict=True))] for levels in configurations]
        np.testing.assert_allclose(rows, fitted.probabilities(name), atol=1e-6)


def test_bif_words_keep_their_meaning():
    levels = ("≤ -1.5 mm", "> 51 to 59 years", "≥ 65", "HER2+", "HER2-", "2")
    text = bif_text(
        network_of([Variable("Größe", "", levels), Variable("a b", "", ("x",)), Variable("a_b", "", ("x",))])
    )
    reader = BIFReader(string=text)
    assert reader.variable_names == ["Grosse", "a_b_2", "a_b"]
    words = ["le_minus_1p5_mm", "gt_51_to_59_years", "ge_65", "HER2_plus", "HER2_minus", "2"]
    assert reader.variable_states["Grosse"] == words


def test_characters_that_xml_cannot_hold_leave_the_names_distinct():
    fitted = network_of([Variable(name, name, ("", "a\x00")) for name in ("a\x0bb", "a\nb", "a b")])
    model = XMLBIFReader(string=xmlbif_text(fitted)).get_model()
    assert model.states == {name: ["_", "a"] for name in ("a b_2", "a b_3", "a b")}
