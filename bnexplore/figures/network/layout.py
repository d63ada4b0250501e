"""Node positions and link routes. A small graph is placed on a grid, a large one by Graphviz, which routes both.

Graphviz sees only numbered boxes, never a user's text. Points are complex numbers, in typographic points, y downward.
"""

import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from bnexplore.core.tasks import report, run_on_thread
from bnexplore.figures.network.placement import place_on_grid
from bnexplore.figures.style import text_width, wrap

FONT_SIZE = 11.0
LINE_HEIGHT = 12.5
_LABEL_WIDTH = 62.0
_MARGIN = 5.0
_MOST_NODES_ON_GRID = 31
_MOST_LINKS_TO_CURVE = 400
_graphviz = threading.Lock()  # It keeps global state.
_DRAW_THE_INPUT = (
    "import sys, pygraphviz as pg; sys.stdout.buffer.write(pg.AGraph(string=input()).draw(None, 'plain', sys.argv[1]))"
)

Pair = tuple[int, int]
Arc = tuple[int, int, int]  # parent, child, weight
Curve = tuple[complex, ...]


class Box(NamedTuple):
    centre: complex
    size: complex
    lines: tuple[str, ...]


class Layout(NamedTuple):
    size: complex
    boxes: dict[str, Box]
    routes: dict[tuple[str, str], tuple[complex, ...]]  # cubic Bézier control points, for both orders of each pair


class _Geometry(NamedTuple):
    size: complex
    centres: list[complex]
    routes: dict[Pair, tuple[complex, ...]]


def lay_out(
    labels: dict[str, str], links: Iterable[tuple[str, str, bool]], aspect: float, roomy: bool, spread: float = 1
) -> Layout:
    """`links` are (a, b, directed) and may repeat, which keeps them shorter. `spread` widens the gaps on a grid."""
    names = sorted(labels)
    number = {name: i for i, name in enumerate(names)}
    lines = [_lines(labels[name]) for name in names]
    sizes = tuple(_box_size(label) for label in lines)
    weights: Counter[Pair] = Counter()
    downward: Counter[Pair] = Counter()
    for start, end, directed in links:
        a, b = number[start], number[end]
        weights[min(a, b), max(a, b)] += 1
        downward[a, b] += 10 if directed else 1
    heaviest = max(weights.values(), default=1)
    arcs = tuple(
        (*((a, b) if downward[a, b] >= downward[b, a] else (b, a)), 1 + 4 * weight // heaviest)
        for (a, b), weight in sorted(weights.items())
    )
    geometry = _geometry(sizes, arcs, aspect, roomy, spread)
    routes = {}
    for (a, b), points in geometry.routes.items():
        routes[names[a], names[b]], routes[names[b], names[a]] = points, points[::-1]
    return Layout(
        geometry.size, {name: Box(geometry.centres[i], sizes[i], lines[i]) for name, i in number.items()}, routes
    )


def _lines(label: str) -> tuple[str, ...]:
    return wrap(label, max(_LABEL_WIDTH, text_width(label, FONT_SIZE) / 3), FONT_SIZE)


def _box_size(lines: Sequence[str]) -> complex:
    width = max(text_width(line, FONT_SIZE, bold=True) for line in lines)
    return complex(max(round(width) + 7, 34), len(lines) * LINE_HEIGHT + 8)


@lru_cache(maxsize=128)
def _geometry(
    sizes: tuple[complex, ...], arcs: tuple[Arc, ...], aspect: float, roomy: bool, spread: float
) -> _Geometry:
    if len(sizes) <= _MOST_NODES_ON_GRID:
        centres = place_on_grid(sizes, arcs, aspect, spread * (46 + 34j if roomy else 17 + 20j))
        places = {i: f', pos="{centre.real:.1f},{-centre.imag:.1f}"' for i, centre in enumerate(centres)}
        return _run_graphviz("nop2", 'splines=true; esep="+4"; sep="+5"', sizes, places, arcs)
    linked = dict.fromkeys(sorted({node for a, b, _ in arcs for node in (a, b)}), "")
    gaps = "ranksep=0.55; nodesep=0.3" if roomy else "ranksep=0.3; nodesep=0.14"
    # At full effort, a deep graph of 700 links takes minutes.
    care = "nslimit=20; splines=spline" if len(arcs) <= _MOST_LINKS_TO_CURVE else "nslimit=.1; mclimit=.1; splines=line"
    options = f"{gaps}; {care}"
    unlinked = [i for i in range(len(sizes)) if i not in linked]
    downward, across = (
        _add_unlinked(_run_graphviz("dot", f"{options}; rankdir={flow}", sizes, linked, arcs), sizes, unlinked, aspect)
        for flow in ("TB", "LR")
    )
    return min(downward, across, key=lambda geometry: max(geometry.size.real, aspect * geometry.size.imag))


def _run_graphviz(
    program: str, options: str, sizes: Sequence[complex], nodes: dict[int, str], arcs: Sequence[Arc]
) -> _Geometry:
    """`nodes` holds those to lay out, each with any further attributes."""
    import pygraphviz

    boxes = (
        f"{i} [width={sizes[i].real / 72:.3f}, height={sizes[i].imag / 72:.3f}{more}]" for i, more in nodes.items()
    )
    links = (f"{a} -> {b} [weight={weight}]" for a, b, weight in arcs)
    statements = [options, 'node [shape=box, fixedsize=true, label=""]', "edge [dir=none]", *boxes, *links]
    source = f"digraph {{ {'; '.join(statements)} }}"
    if len(arcs) > _MOST_LINKS_TO_CURVE:
        return _parse_plain(_in_another_process(program, source), len(sizes))
    with _graphviz:
        plain = pygraphviz.AGraph(string=source).draw(format="plain", prog=program)
    return _parse_plain(plain.decode(), len(sizes))


def _in_another_process(program: str, source: str) -> str:
    """Graphviz holds the interpreter's lock, so here a long layout would freeze every tab and could not be stopped."""
    command = [sys.executable, "-P", "-c", _DRAW_THE_INPUT, program]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        return run_on_thread(lambda: child.communicate(source)[0], lambda: report(0, 1, "layouts"), child.kill)


def _parse_plain(plain: str, n: int) -> _Geometry:
    header, *rows = (line.split() for line in plain.replace("\\\n", "").splitlines())
    height = float(header[3])

    def point(x: str, y: str) -> complex:
        return complex(72 * float(x) + _MARGIN, 72 * (height - float(y)) + _MARGIN)

    centres, routes = [0j] * n, {}
    for kind, *fields in rows:
        if kind == "node":
            centres[int(fields[0])] = point(fields[1], fields[2])
        elif kind == "edge":
            numbers = fields[3 : 3 + 2 * int(fields[2])]
            routes[int(fields[0]), int(fields[1])] = tuple(map(point, numbers[::2], numbers[1::2]))
    return _Geometry(72 * complex(float(header[2]), height) + 2 * _MARGIN * (1 + 1j), centres, routes)


def _add_unlinked(geometry: _Geometry, sizes: Sequence[complex], unlinked: Sequence[int], aspect: float) -> _Geometry:
    """Variables with no link go in rows under the graph, where `dot` would stretch its first layer with them."""
    gap = 2 * _MARGIN
    area = sum((sizes[i].real + gap) * (sizes[i].imag + gap) for i in unlinked)
    width = max([geometry.size.real, (aspect * area) ** 0.5, *(sizes[i].real + gap for i in unlinked)])
    left, top, bottom = 0.0, geometry.size.imag, geometry.size.imag
    for i in unlinked:
        if left + sizes[i].real + gap > width:
            left, top = 0.0, bottom
        geometry.centres[i] = complex(left + _MARGIN, top + _MARGIN) + sizes[i] / 2
        left, bottom = left + sizes[i].real + gap, max(bottom, top + sizes[i].imag + gap)
    return geometry._replace(size=complex(width, bottom))


def point_at(curve: Curve, share: float) -> complex:
    """The point about `share` of the way along."""
    spans = [abs(curve[i + 3] - curve[i]) for i in range(0, len(curve) - 1, 3)]
    rest, segment = share * sum(spans), 0
    while segment < len(spans) - 1 and rest > spans[segment]:
        rest, segment = rest - spans[segment], segment + 1
    return _front(curve[3 * segment : 3 * segment + 4], rest / (spans[segment] or 1))[-1]


def shorten(curve: Curve, length: float) -> Curve:
    """The curve up to where it comes within `length` of its end, to leave room for an arrowhead."""
    end = curve[-1]
    while len(curve) > 4 and abs(curve[-4] - end) < length:
        curve = curve[:-3]
    low, high = 0.0, 1.0
    for _ in range(8):
        middle = (low + high) / 2
        low, high = (middle, high) if abs(_front(curve[-4:], middle)[-1] - end) > length else (low, middle)
    return curve[:-4] + _front(curve[-4:], high)


def _front(segment: Curve, t: float) -> Curve:
    """De Casteljau's construction."""
    p0, p1, p2, p3 = segment
    a, b, c = p0 + (p1 - p0) * t, p1 + (p2 - p1) * t, p2 + (p3 - p2) * t
    d, e = a + (b - a) * t, b + (c - b) * t
    return p0, a, d, d + (e - d) * t
