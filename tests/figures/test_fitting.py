"""A figure in a file is legible: no small text and no overlap, or else it shows less and says so."""

from itertools import combinations
from xml.etree.ElementTree import fromstring

import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.figures.files import draw
from bnexplore.figures.network.figure import Edge, NetworkFigure, Node, Panel
from bnexplore.figures.results.sizes import forest_chart
from bnexplore.study.export_settings import ExportSettings


def crowded(stem="serum_concentration_"):
    """25 variables, of which 14 are linked to the outcome, with a label on each of 44 links."""
    names = [f"{stem}{number}" for number in range(24)]
    pairs = sorted(
        {tuple(sorted(it)) for it in np.random.default_rng(0).choice(24, (30, 2)).tolist() if it[0] != it[1]}
    )
    edges = [Edge(name, "ill", label="OR 0.022" if number < 7 else "+") for number, name in enumerate(names[:14])]
    edges += [Edge(names[a], names[b], label="−") for a, b in pairs]
    nodes = {name: Node(name) for name in names} | {"ill": Node("ill", "outcome")}
    return NetworkFigure("Crowded", nodes, [Panel(edges=edges)], pd.DataFrame, aspect=1.4)


def overlaps(svg):
    """The areas that the boxes of nodes and labels share, read from the document."""
    panel = max((it for it in fromstring(svg).iter() if "scale" in it.get("transform", "")), key=len)
    boxes = [
        [float(it.get(key)) for key in ("x", "y", "width", "height")] for it in panel.iter() if it.tag.endswith("rect")
    ]
    assert len(boxes) > 10
    return [
        np.prod([max(min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i]), 0) for i in (0, 1)])
        for a, b in combinations(boxes, 2)
    ]


@pytest.mark.parametrize(("width", "stem"), [("single", "x"), ("double", "x"), ("single", "serum_concentration_")])
def test_a_network_has_no_overlap_and_no_small_text_and_says_what_it_leaves_out(width, stem):
    page, too_long = ExportSettings(width=width).page, stem != "x"
    drawing = draw(crowded(stem), page)
    assert drawing.text_size >= 7 and drawing.height <= page.height + 1
    assert max(overlaps(drawing.svg)) < 6
    shown = drawing.svg.count('class="node"')
    assert (
        (shown < 25) == bool(drawing.notes) == (f"Showing {shown} of 25 variables, around" in drawing.svg) == too_long
    )


def test_the_whole_network_can_be_asked_for():
    drawing = draw(crowded(), ExportSettings(width="single", extent="whole").page)
    assert drawing.svg.count('class="node"') == 25 and not drawing.left_out
    assert drawing.text_size < 7 or max(overlaps(drawing.svg)) > 6


@pytest.mark.parametrize("width", ["single", "double"])
def test_a_forest_plot_of_many_rows_keeps_its_text_legible(width):
    drawing = draw(forest_chart(bx.study("heart").assessment), ExportSettings(width=width).page)
    assert drawing.text_size >= 7
