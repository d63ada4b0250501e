import gzip
from importlib.resources import files

import numpy as np
import pytest

import bnexplore as bx
from bnexplore.replication.simulation.generator import open_bif, parse_bif
from bnexplore.report.fitted_formats import bif_text
from tests.support import reference_data

PLAIN = """network n {
}
variable a {
  type discrete [ 2 ] { no, yes };
}
variable b {
  type discrete [ 3 ] { low, mid, high };
}
probability ( a ) {
  table 0.25, 0.75;
}
probability ( b | a ) {
  (no) 0.5, 0.3, 0.2;
  (yes) 0.1, 0.1, 0.8;
}
"""
ROWS = "(no) 0.5, 0.3, 0.2;\n  (yes) 0.1, 0.1, 0.8;"


def tables(generator):
    return [(name, node.levels, node.parents, node.probabilities.tolist()) for name, node in generator.nodes.items()]


@pytest.mark.parametrize("name", ["alarm", "child"])
def test_public_networks_read_as_in_pgmpy(name):
    from pgmpy.readwrite import BIFReader

    text = gzip.decompress((files("pgmpy") / "utils" / "example_models" / f"{name}.bif.gz").read_bytes()).decode()
    assert tables(parse_bif(text)) == [
        (it.variable, tuple(it.state_names[it.variable]), tuple(it.variables[1:]), it.get_values().T.tolist())
        for it in BIFReader(string=text).get_model().get_cpds()
    ]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", " ").strip(),
        PLAIN.replace(",", ""),
        "// a note { \n/* and\nanother */" + PLAIN,
        PLAIN.replace("yes };", 'yes };\n property note = "x; // {y}";\n property position = (1, 2);'),
        PLAIN.replace("variable a", 'variable "a"').replace("no, yes", '"no" "yes"').replace("b | a", '"b" "a"'),
        PLAIN.replace("b | a", "B | A"),
        PLAIN.replace(ROWS, "table 0.5 0.1 0.3 0.1 0.2 0.8;"),
        PLAIN.replace(ROWS, "(yes) 0.1, 0.1, 0.8; default 0.5, 0.3, 0.2;").replace("table", "default"),
    ],
)
def test_other_spellings_give_the_same_network(text):
    assert tables(open_bif(text.encode())) == [
        ("a", ("no", "yes"), (), [[0.25, 0.75]]),
        ("b", ("low", "mid", "high"), ("a",), [[0.5, 0.3, 0.2], [0.1, 0.1, 0.8]]),
    ]


def test_our_own_export_is_read_back():
    data = reference_data("heart")
    fitted = bx.fit(data, bx.learn(data, algorithm="hc"))
    generator = parse_bif(bif_text(fitted))
    for name in data.variables:
        np.testing.assert_allclose(generator.nodes[name].probabilities, fitted.probabilities(name), atol=1e-6)


def roots(count):
    return "".join(
        f"variable v{i} {{ type discrete [2] {{ a, b }}; }} probability (v{i}) {{ table .5 .5; }}" for i in range(count)
    )


WIDE = f"variable w {{ type discrete [2] {{a, b}}; }} probability (w | {', '.join(f'v{i}' for i in range(80))}) {{}}"
BAD = {
    "declares no variables": "",
    "can't be read as BIF from “age,sex": "age,sex\n1,2",
    "can't be read as BIF from “probability": PLAIN[:-20],
    "lacks probabilities": PLAIN.replace("(no) 0.5, 0.3, 0.2;", ""),
    "don't add up to 1": PLAIN.replace("0.25", "0.5"),
    "are negative": PLAIN.replace("0.25, 0.75", "-0.25, 1.25"),
    "needs 3 numbers": PLAIN.replace("0.3, ", ""),
    "needs 2 numbers": PLAIN.replace("0.25", "some"),
    "not levels of its parents": PLAIN.replace("(no)", "(never)"),
    "never declared": PLAIN.replace("b | a", "b | c"),
    "each of its parents once": PLAIN.replace("b | a", "b | b"),
    "3 different levels": PLAIN.replace("mid", "low"),
    "needs a line such as": PLAIN.replace("discrete", "continuous"),
    "declared twice": PLAIN + PLAIN,
    "no probability table": PLAIN[: PLAIN.index("probability ( b")],
    "form a cycle": PLAIN.replace("( a )", "( a | b )").replace("table", "default"),
    "over 2,000,000 probabilities": roots(80) + WIDE,
    "this network has 501": roots(501),
    "this network has 1": roots(1),
    "larger than 2 MB": PLAIN + " " * (2 << 20),
}


@pytest.mark.parametrize("words", BAD)
def test_a_bad_file_gets_a_sentence(words):
    with pytest.raises(bx.InputError, match=words):
        open_bif(BAD[words].encode())


def test_a_compressed_file_gets_a_sentence():
    with pytest.raises(bx.InputError, match="Unpack it"):
        open_bif(gzip.compress(PLAIN.encode()))
