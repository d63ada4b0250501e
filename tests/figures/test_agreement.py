"""Figures that must agree with the sentences beside them, and stay readable on wide tables."""

import re
from dataclasses import replace

import bnexplore as bx
from bnexplore.analysis.sweeps.choices import CHOICES
from bnexplore.analysis.verdicts.prose import why
from bnexplore.figures.network.figure import Edge, NetworkFigure, Node, Panel
from bnexplore.figures.network.svg import Painter
from bnexplore.figures.results.comparison import knowledge_summary
from bnexplore.figures.results.specification import verdict_curve
from bnexplore.figures.results.sweep import sweep_tracks
from bnexplore.figures.style import PAPER
from bnexplore.replication.simulation.generator import alarm, variable_labels


def test_a_verdicts_curve_leads_with_the_choice_and_the_shares_that_the_verdict_quotes():
    result = bx.assess(bx.prepare(bx.example("heart"), "target", keep=9))
    links = [link for link in result.links.itertuples() if link.depends_on in result.grid.axes]
    assert links
    for link in links:
        rows = verdict_curve(result, link.a, link.b).plots[0].y.categories
        own = [row for row in rows if row.startswith(f"{CHOICES[link.depends_on].label}: ")]
        assert rows[1] == own[0]
        assert all(any(f"({share})" in row for row in own) for share in re.findall(r"\d+%", why(link, result.grid)))


def test_a_sweeps_tracks_hold_every_link_and_the_variables_that_vary():
    sweep = bx.sweep(bx.prepare(bx.example("breast_cancer"), "diagnosis"), "redundancy")
    _, variables, *links = sweep_tracks(sweep)
    columns = zip(*(cells for group in links for _, cells in group.rows), strict=True)
    assert [column.count("●") for column in columns] == sweep.table["links"].tolist()
    varying = sweep.variables[~sweep.variables.all(axis=1)].rename(index=sweep.data.all_labels)
    assert {name: [cell == "●" for cell in cells] for name, cells in variables.rows} == varying.T.to_dict("list")


def test_a_labels_small_arrow_points_at_the_likelier_end_wherever_the_nodes_are_put():
    names, arrows = "abcdef", set()
    for end in names[1:]:
        edges = [Edge("a", other, label="62 (31)" * (other == end), leans=other == end) for other in names[1:]]
        figure = NetworkFigure("", {name: Node(name) for name in names}, [Panel(edges=edges)], dict)
        for placed in (figure, replace(figure, aspect=0.3)):
            arrow = re.search(r">(.)62", Painter(placed, PAPER).panel(placed.panels[0]))[1]
            way = placed.layout.boxes[end].centre - placed.layout.boxes["a"].centre
            assert (way / {"→": 1, "←": -1, "↓": 1j, "↑": -1j}[arrow]).real >= 0.7 * abs(way)
            arrows.add(arrow)
    assert len(arrows) > 2


def test_each_variable_of_alarm_has_a_name_of_its_own():
    labels = variable_labels(alarm())
    assert labels.keys() == alarm().nodes.keys()
    assert len(set(labels.values())) == len(labels)


def test_a_direction_into_a_time_to_event_is_credited_to_its_form_in_every_figure():
    data = bx.prepare(bx.example("gbsg"), "cens", time="time")
    net = bx.learn(data, algorithm="hc")
    for result in (
        net,
        bx.bootstrap(data, algorithm="hc", resamples=5),
        bx.sweep(data, "bins", [3]),
        bx.posterior(data),
    ):
        figure = bx.figure(result, data)
        assert {edge.head for edge in figure.panels[0].edges if "cens" in edge[:2]} == {"knowledge"}
        assert figure.legend[-1].text == "Direction from the outcome being a time to event"
    assert knowledge_summary(net, net).startswith("What you already know")
    same = bx.learn(data, algorithm="hc", knowledge=bx.Knowledge(forbidden=[("cens", "pnodes")]))
    assert "direction of 0 of" in knowledge_summary(same, net)
