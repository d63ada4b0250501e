from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

import bnexplore as bx
from bnexplore.figures.network.figure import Key, neighbourhood
from bnexplore.figures.network.layout import point_at
from bnexplore.figures.network.svg import Painter
from bnexplore.figures.results.comparison import comparison_figure
from bnexplore.figures.sheet import svg_element
from bnexplore.figures.style import PAPER
from tests.support import random_frame


def grid_figure(frame, **options):
    data = bx.prepare(frame)
    return comparison_figure(data, bx.compare(data), **options)


def inside(point, box, margin=0.0):
    offset = point - box.centre
    return abs(offset.real) < box.size.real / 2 - margin and abs(offset.imag) < box.size.imag / 2 - margin


@pytest.mark.parametrize("seed", range(8))
def test_no_box_overlaps_another_or_the_border_and_no_link_crosses_a_box(seed):
    size, boxes, routes = grid_figure(random_frame(seed, 4 + 2 * seed, 150)).layout
    for box in boxes.values():
        corners = np.array([box.centre - box.size / 2, size - box.centre - box.size / 2])
        assert min(*corners.real, *corners.imag) >= 0
    for a, b in combinations(boxes.values(), 2):
        assert not inside(a.centre, b._replace(size=a.size + b.size))
    for (a, b), curve in routes.items():
        assert inside(curve[0], boxes[a], -3)
        assert inside(curve[-1], boxes[b], -3)
        assert not any(inside(point_at(curve, t), box, 2) for t in np.linspace(0, 1, 20) for box in boxes.values())


def test_arrowheads_show_only_settled_directions_unless_all_are_asked_for():
    panel, raw = (grid_figure(bx.example("heart"), every_arrow=every).panels[0] for every in (False, True))
    settled = panel.dag.links.query("direction == 'data'")
    assert {(edge.a, edge.b) for edge in panel.edges if edge.head != "none"} == set(
        zip(settled.a, settled.b, strict=True)
    )
    assert len(settled) < len(raw.edges) == sum(edge.head == "data" for edge in raw.edges)


def test_names_reach_the_drawing_as_text():
    names = ["<b>x</b>", ">65", "a\\b", "a&amp;b", "糖尿病"]
    figure = grid_figure(random_frame(0, 5, 500).set_axis(names, axis=1))
    svg = svg_element(figure.layout.size, Painter(figure, PAPER, interactive=True).panel(figure.panels[0]))
    assert [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")] == names


def test_a_neighbourhood_keeps_every_link_of_its_centre():
    figure = grid_figure(random_frame(0, 60, 400))
    centre = figure.panels[0].edges[0].a
    part = neighbourhood(figure, centre)
    assert len(part.nodes) <= 40
    for whole, cut in zip(figure.panels, part.panels, strict=True):
        assert {edge for edge in whole.edges if centre in edge[:2]} <= set(cut.edges) <= set(whole.edges)


def test_a_figures_own_key_replaces_the_usual_meaning_of_a_head():
    figure = grid_figure(bx.example("heart"))
    own = replace(figure, keys=[Key("True direction", head="data")])
    assert "Direction from the data" in [key.text for key in figure.legend]
    assert [key.text for key in own.legend] == ["True direction"]
