"""Draws the panels and legend of a network figure as SVG elements, for the screen and for files alike."""

from typing import Any

import numpy as np

from bnexplore.core.arrays import Floats
from bnexplore.figures.network.figure import Edge, Head, NetworkFigure, Panel, Stroke
from bnexplore.figures.network.layout import FONT_SIZE, LINE_HEIGHT, Box, Curve, point_at, shorten
from bnexplore.figures.sheet import xml_text
from bnexplore.figures.style import Palette, text_width

EDGE_LABEL_SIZE = 10.0
KEY_SIZE = 30 + 12j
_DASHES = {"solid": (), "dashed": (5, 2.5), "dotted": (1.5, 2.5)}
_ROLES = {"outcome": "Outcome", "exposure": "Exposure", "adjusted": "Adjusted for"}
_RING = 13
_HIDING_TEXT = 5  # times as bad as hiding a line
_GRAZING, _MERGING = 4, 2  # the area that a label may share, and the distance at which two lines look like one
_TRACE_STEPS = 16
_LABEL_PLACES = [8, 7, 9, 6, 10, 5, 11, 4, 12]  # of those steps, best first


class Painter:
    """Panels share most of their nodes and links, so each is written once and reused."""

    def __init__(self, figure: NetworkFigure, palette: Palette, interactive: bool = False) -> None:
        self.figure, self.palette, self.interactive = figure, palette, interactive
        self._numbers = {name: i for i, name in enumerate(figure.nodes)}
        self._drawn: dict[Edge | tuple[str, bool], str] = {}
        self._labels: dict[Edge, str] = {}
        self._traces: dict[tuple[str, str], list[complex]] = {}

    def panel(self, panel: Panel) -> str:
        for edge in panel.edges:
            if edge not in self._drawn:
                self._drawn[edge] = self._edge(edge)
        nodes = [(name, name in panel.muted) for name in self.figure.nodes]
        for node in nodes:
            if node not in self._drawn:
                self._drawn[node] = self._node(*node)
        parts = [self._drawn[edge] for edge in panel.edges] + [self._drawn[node] for node in nodes]
        return "".join(parts) + self._edge_labels(panel)

    def legend(self) -> list[tuple[str, str]]:
        """Each entry's sample, drawn within `KEY_SIZE`, and its text."""
        start, end = KEY_SIZE.imag / 2 * 1j, KEY_SIZE.real + KEY_SIZE.imag / 2 * 1j
        entries = [(self._line((start, start, end, end), key.stroke, key.head), key.text) for key in self.figure.legend]
        roles, sample = {node.role for node in self.figure.nodes.values()}, Box(KEY_SIZE / 2, 22 + 11j, ())
        entries += [(self._shape(sample, role, 4), text) for role, text in _ROLES.items() if role in roles]
        return entries

    def pair_code(self, a: str, b: str) -> str:
        """The two variables' places among the nodes, such as "2-7", by which the browser knows a link."""
        return "-".join(map(str, sorted((self._numbers[a], self._numbers[b]))))

    def _edge(self, edge: Edge) -> str:
        curve = self.figure.layout.routes[edge.a, edge.b]
        line = self._line(curve, edge.stroke, edge.head)
        if not self.interactive:
            return line
        a, b = self.figure.nodes[edge.a].label, self.figure.nodes[edge.b].label
        tip = f"{a} {'—' if edge.head == 'none' else '→'} {b}" + (f"\n{edge.tooltip}" if edge.tooltip else "")
        target = f'<path class="target" d="{_path(curve)}"/>'
        pair = self.pair_code(edge.a, edge.b)
        return f'<g class="link" data-pair="{pair}"><title>{xml_text(tip)}</title>{target}{line}</g>'

    def _line(self, curve: Curve, stroke: Stroke, head: Head) -> str:
        colour, arrow = getattr(self.palette, stroke.colour), ""
        if head != "none":
            tip, length = curve[-1], 6.5 + 1.2 * stroke.width
            curve = shorten(curve, length)
            base = curve[-1]
            across = (tip - base) / (abs(tip - base) or 1) * 0.42j * length
            corners = " ".join(map(_point, (tip - (tip - base) * 0.1, base + across, base - across)))
            fill = colour if head == "data" else self.palette.paper
            arrow = f'<polygon points="{corners}" fill="{fill}" stroke="{colour}" stroke-linejoin="round"/>'
        dashes = " ".join(f"{dash * max(stroke.width / 1.6, 1):.1f}" for dash in _DASHES[stroke.dash]) or "none"
        look = f'fill="none" stroke="{colour}" stroke-width="{stroke.width}" stroke-dasharray="{dashes}"'
        return f'<path d="{_path(curve)}" {look}/>{arrow}'

    def _node(self, name: str, muted: bool) -> str:
        box, palette = self.figure.layout.boxes[name], self.palette
        role = "muted" if muted else self.figure.nodes[name].role
        shape, ink = (
            self._shape(box, role, 6),
            {"outcome": palette.on_outcome, "muted": palette.faint}.get(role, palette.ink),
        )
        first = box.centre - 1j * ((len(box.lines) - 1) * LINE_HEIGHT / 2 - 0.35 * FONT_SIZE)
        lines = "".join(
            text_element(line, first + 1j * i * LINE_HEIGHT, FONT_SIZE, ink, bold=role == "outcome", centred=True)
            for i, line in enumerate(box.lines)
        )
        return f'<g class="node">{shape}{lines}</g>'

    def _shape(self, box: Box, role: str, radius: int) -> str:
        """An adjusted variable is boxed, as in causal diagrams."""
        palette = self.palette
        fill, outline, width = {
            "plain": (palette.node, palette.faint, 0.8),
            "outcome": (palette.outcome, palette.outcome, 0.8),
            "muted": (palette.paper, palette.faint, 0.8),
            "exposure": (palette.node, palette.outcome, 3),
            "adjusted": (palette.node, palette.ink, 1.4),
        }[role]
        dashes, radius = ' stroke-dasharray="2 2"' * (role == "muted"), radius * (role != "adjusted")
        return _rectangle(box, f'rx="{radius}" fill="{fill}" stroke="{outline}" stroke-width="{width}"{dashes}')

    def label_boxes(self, panel: Panel) -> list[tuple[Edge, Box]]:
        """Each label goes where it covers least of the boxes, the other labels and the other links."""
        if not any(edge.label for edge in panel.edges):
            return []
        taken, placed = list(self.figure.layout.boxes.values()), []
        traces = np.array([self._trace(edge.a, edge.b) for edge in panel.edges])
        for number, edge in enumerate(panel.edges):
            if label := self.figure.label_of(edge):
                size = complex(text_width(label, EDGE_LABEL_SIZE) + 3, EDGE_LABEL_SIZE + 1)
                size = complex(_RING, _RING) if _is_sign(label) else size
                places = traces[number, _LABEL_PLACES]
                covered = _HIDING_TEXT * _covered(places, size, taken)
                covered += _overlap(places, size, np.delete(traces, number, axis=0).ravel(), 3 + 3j)
                taken.append(Box(places[covered.round().argmin()], size, (label,)))
                placed.append((edge, taken[-1]))
        return placed

    def is_crowded(self, panel: Panel) -> bool:
        """Whether a label lies over a box or another label, or most of a link lies under another."""
        boxes = list(self.figure.layout.boxes.values())
        for _, box in self.label_boxes(panel):
            if _covered(np.array([box.centre]), box.size, boxes)[0] > _GRAZING:
                return True
            boxes.append(box)
        pairs = {tuple(sorted((edge.a, edge.b))) for edge in panel.edges}
        traces = np.array([self._trace(*pair) for pair in sorted(pairs)]).reshape(len(pairs), _TRACE_STEPS + 1)
        starts, steps = traces[:, :-1], np.diff(traces)
        for number, trace in enumerate(traces):
            offsets = trace[:, None, None] - starts
            along = ((offsets * steps.conj()).real / (abs(steps) ** 2).clip(1e-9)).clip(0, 1)
            merged = (abs(offsets - along * steps).min(axis=2) < _MERGING).mean(axis=0)
            if (np.delete(merged, number) > 0.5).any():
                return True
        return False

    def _edge_labels(self, panel: Panel) -> str:
        """A panel with only some of the links of the one before keeps its labels where they were."""
        labelled = [edge for edge in panel.edges if edge.label or edge.leans]
        if not self._labels.keys() >= set(labelled):
            self._labels = {edge: self._label(edge, box) for edge, box in self.label_boxes(panel)}
        return f'<g pointer-events="none">{"".join(map(self._labels.__getitem__, labelled))}</g>' * bool(labelled)

    def _label(self, edge: Edge, box: Box) -> str:
        is_sign, baseline = _is_sign(box.lines[0]), box.centre + 0.35j * EDGE_LABEL_SIZE
        ring = f'rx="{_RING / 2}" stroke="{getattr(self.palette, edge.stroke.colour)}" stroke-width="0.8"'
        look = ring if is_sign else 'rx="3" fill-opacity="0.9"'
        text = text_element(box.lines[0], baseline, EDGE_LABEL_SIZE, self.palette.ink, bold=is_sign, centred=True)
        return _rectangle(box, f'{look} fill="{self.palette.paper}"') + text

    def _trace(self, a: str, b: str) -> list[complex]:
        """Evenly spaced points along a link."""
        if (a, b) not in self._traces:
            curve = self.figure.layout.routes[a, b]
            self._traces[a, b] = [point_at(curve, step / _TRACE_STEPS) for step in range(_TRACE_STEPS + 1)]
        return self._traces[a, b]


def text_element(text: str, at: complex, size: float, colour: str, bold: bool = False, centred: bool = False) -> str:
    look = ' font-weight="bold"' * bold + ' text-anchor="middle"' * centred
    place = f'x="{at.real:.1f}" y="{at.imag:.1f}"'
    return f'<text {place} font-size="{size:g}" fill="{colour}"{look}>{xml_text(text)}</text>'


def _rectangle(box: Box, look: str) -> str:
    corner = box.centre - box.size / 2
    size = f'width="{box.size.real:.1f}" height="{box.size.imag:.1f}"'
    return f'<rect x="{corner.real:.1f}" y="{corner.imag:.1f}" {size} {look}/>'


def _is_sign(label: str) -> bool:
    """It goes in a ring, or a minus would pass for a gap."""
    return len(label) == 1 and not label.isdigit()


def _covered(places: Any, size: complex, boxes: list[Box]) -> Floats:
    return _overlap(places, size, np.array([it.centre for it in boxes]), np.array([it.size for it in boxes]))


def _overlap(places: Any, size: complex, centres: Any, sizes: Any) -> Floats:
    """For a box of this size at each place, the area that it shares with the other boxes."""
    apart, reach = places[:, None] - centres, (size + sizes) / 2
    return (np.maximum(reach.real - abs(apart.real), 0) * np.maximum(reach.imag - abs(apart.imag), 0)).sum(axis=1)


def _point(point: complex) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"


def _path(curve: Curve) -> str:
    return f"M{_point(curve[0])}C{' '.join(map(_point, curve[1:]))}"
