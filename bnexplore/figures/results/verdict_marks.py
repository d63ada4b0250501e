"""The three strokes of the verdicts, and how they are put on the network of any view."""

from dataclasses import replace

from bnexplore.analysis.verdicts.departure import PENDING, UNCHECKED, Departure, LinkVerdicts
from bnexplore.figures.network.figure import Edge, Key, NetworkFigure, Panel, Stroke, pair_label

VERDICT_KEYS = {
    "robust": Key("Robust", Stroke("blue", width=3.0)),
    "sensitive": Key("Sensitive", Stroke("orange", "dashed", 1.6)),
    "unsupported": Key("Unsupported", Stroke("faint", "dotted", 1.3)),
    UNCHECKED: Key("Not yet checked", Stroke("faint")),
}
_THINNEST = 1.2  # at which dots can still be seen


def with_verdicts(figure: NetworkFigure, verdicts: LinkVerdicts | None, reading: str = "") -> NetworkFigure:
    """Each link takes its verdict's colour and dashes, and keeps its width. `reading` says what else it shows."""
    if verdicts is None:
        return figure

    def marked(edge: Edge) -> Edge:
        key = VERDICT_KEYS[verdicts.of(edge.a, edge.b)]
        stroke = key.stroke._replace(width=max(edge.stroke.width, _THINNEST))
        return edge._replace(stroke=stroke, tooltip=f"{key.text}. {edge.tooltip}".strip())

    def set_against(panel: Panel) -> Panel:
        counts = departure_of(figure, panel, verdicts).in_brief if panel.applicable and verdicts is not PENDING else ""
        subtitle = " · ".join(filter(None, (panel.subtitle, counts)))
        return replace(panel, edges=[*map(marked, panel.edges)], subtitle=subtitle)

    drawn = {verdicts.of(edge.a, edge.b) for panel in figure.panels for edge in panel.edges}
    strokes = "A line's style is its verdict under Findings. A panel misses robust links, and adds unsupported ones."
    return replace(
        figure,
        panels=[*map(set_against, figure.panels)],
        keys=[key for verdict, key in VERDICT_KEYS.items() if verdict in drawn],
        caption=" ".join(filter(None, (strokes, reading, figure.caption))),
    )


def departure_of(figure: NetworkFigure, panel: Panel, verdicts: LinkVerdicts) -> Departure:
    return verdicts.departure(((edge.a, edge.b) for edge in panel.edges), figure.nodes.keys() - panel.muted)


def width_for_share(share: float) -> float:
    """For the share of a few networks that have a link. Those that all have stand out."""
    return 3.0 if share == 1 else round(_THINNEST + 0.6 * share, 1)


def judged_label(labels: dict[str, str], a: str, b: str, *, verdicts: LinkVerdicts | None) -> str:
    """Such as "Age — Sex (robust)"."""
    verdict = verdicts.of(a, b) if verdicts else UNCHECKED
    return pair_label(labels, a, b) + f" ({verdict})" * (verdict != UNCHECKED)
