"""Draws a chart for the screen, as the dictionary that Plotly takes."""

from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bnexplore.figures.chart import Axis, Bars, Chart, Heatmap, Line, Mark, Plot, Points, Rule
from bnexplore.figures.style import PAPER, RAMP, SERIES
from bnexplore.figures.text import wrap

Spec = dict[str, Any]
_PATTERNS = ("", "/", ".", "x", "\\", "-", "+")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "x", "cross")
_DASHES = ("solid", "dash", "dot", "dashdot")
_ROW_GAP = 105  # pixels, for the tick labels of one row and the titles of the next


def plotly_figure(chart: Chart) -> Spec:
    height = chart.rows * chart.height
    layout: Spec = {
        "height": height + 40,
        "margin": {"l": 8, "r": 8, "t": 36, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yref": "container", "yanchor": "top", "traceorder": "normal"},
        "barmode": "overlay",
        "dragmode": False,
        "annotations": [],
        "shapes": [],
    }
    traces, named = [], set()
    for place, plot in enumerate(chart.plots):
        suffix = str(place + 1) if place else ""
        x, y = f"x{suffix}", f"y{suffix}"
        row, column = divmod(place, chart.columns)
        across = _domain(column, chart.columns, 0.07)
        down = _domain(chart.rows - 1 - row, chart.rows, _ROW_GAP / height)
        layout[f"xaxis{suffix}"] = _axis(plot.x, False) | {"anchor": y, "domain": across}
        layout[f"yaxis{suffix}"] = _axis(plot.y, True) | {"anchor": x, "domain": down}
        if plot.title:
            layout["annotations"].append(_plot_title(plot, x, y, 760 / chart.columns))
        for mark in plot.marks:
            legend = {"name": _text(mark.name), "legendgroup": _text(mark.name)}
            legend |= {"showlegend": bool(mark.name) and mark.name not in named and not isinstance(mark, Heatmap)}
            named.add(mark.name)
            if isinstance(mark, Rule):
                layout["shapes"].append(_rule(mark, x, y) | legend)
            else:
                traces.append(_trace(mark) | legend | {"xaxis": x, "yaxis": y})
    if layout["annotations"]:
        layout["margin"]["t"] += 36
    return {"data": traces, "layout": layout}


def _text(text: str, width: float = np.inf) -> str:
    """Plotly reads tags and entities in every label."""
    return "<br>".join(escape(line, quote=False) for line in wrap(text, width, 12))


def _domain(place: int, count: int, gap: float) -> list[float]:
    step = (1 + gap) / count
    return [place * step, min((place + 1) * step - gap, 1)]


def _plot_title(plot: Plot, x: str, y: str, width: float) -> Spec:
    place = {"x": 0, "y": 1, "xref": f"{x} domain", "yref": f"{y} domain", "xanchor": "left", "yanchor": "bottom"}
    return place | {"text": f"<b>{_text(plot.title, width)}</b>", "showarrow": False, "align": "left"}


def _axis(axis: Axis, vertical: bool) -> Spec:
    spec: Spec = {"title": {"text": _text(axis.title, 300 if vertical else 600)}, "automargin": True, "zeroline": False}
    spec |= {"fixedrange": True, "type": "log" if axis.log else "linear"}
    if axis.limits:
        spec["range"] = np.log10(axis.limits).tolist() if axis.log else axis.limits
    if axis.percent:
        spec["tickformat"] = ".0%"
    if axis.categories is not None:
        ends = [-0.5, len(axis.categories) - 0.5]
        spec |= {"range": ends[::-1] if vertical else ends, "showgrid": False}
        spec |= {"tickvals": list(range(len(axis.categories)))}
        spec |= {"ticktext": [_text(name, 330 if vertical else 70) for name in axis.categories]}
    return spec


def _rule(rule: Rule, x: str, y: str) -> Spec:
    along, across = ("x", "y") if rule.vertical else ("y", "x")
    refs = {"xref": x, "yref": f"{y} domain"} if rule.vertical else {"xref": f"{x} domain", "yref": y}
    ends = {f"{along}0": rule.at, f"{along}1": rule.at, f"{across}0": 0, f"{across}1": 1}
    return {"type": "line", "line": {"color": PAPER.faint, "width": 1.5, "dash": "dash"}} | refs | ends


def _trace(mark: Mark) -> Spec:
    if isinstance(mark, Heatmap):
        return _heatmap(mark)
    assert not isinstance(mark, Rule)
    style = mark.style % len(SERIES)
    spec: Spec = {"x": np.asarray(mark.x), "y": np.asarray(mark.y), "hoverinfo": "x+y"}
    if mark.hover is not None:
        spec |= {"hovertext": [_text(text, 300) for text in mark.hover], "hoverinfo": "text"}
    if isinstance(mark, Bars):
        return spec | _bars(mark, style)
    spec |= {"type": "scatter", "marker": {"color": SERIES[style], "symbol": _SYMBOLS[style], "size": 8}}
    if isinstance(mark, Line):
        line = {"color": SERIES[style], "dash": _DASHES[style % len(_DASHES)], "width": 1.6}
        return spec | {"mode": "lines+markers" if mark.markers else "lines", "line": line}
    assert isinstance(mark, Points)
    errors = {"error_x": _errors(mark.x, mark.x_interval), "error_y": _errors(mark.y, mark.y_interval)}
    return spec | errors | {"mode": "markers"}


def _bars(bars: Bars, style: int) -> Spec:
    pattern = {"shape": _PATTERNS[style], "fillmode": "overlay", "fgcolor": "white", "fgopacity": 0.45, "size": 6}
    return {
        "type": "bar",
        "orientation": "h" if bars.horizontal else "v",
        "width": np.asarray(bars.thickness).tolist(),
        "base": np.asarray(bars.base).tolist(),
        "marker": {"color": SERIES[style], "pattern": pattern, "line": {"width": 0}},
        "error_x" if bars.horizontal else "error_y": _errors(bars.x if bars.horizontal else bars.y, bars.interval),
    }


def _errors(values: ArrayLike, interval: tuple[ArrayLike, ArrayLike] | None) -> Spec:
    if interval is None:
        return {}
    reach = {"arrayminus": np.subtract(values, interval[0]), "array": np.subtract(interval[1], values)}
    return reach | {"type": "data", "symmetric": False, "color": PAPER.faint, "thickness": 1.2, "width": 2}


def _heatmap(heatmap: Heatmap) -> Spec:
    return {
        "type": "heatmap",
        "z": np.asarray(heatmap.values),
        "zmin": heatmap.limits[0],
        "zmax": heatmap.limits[1],
        "colorscale": [[i / (len(RAMP) - 1), colour] for i, colour in enumerate(RAMP)],
        "colorbar": {"title": {"text": _text(heatmap.name), "side": "right"}, "thickness": 12, "outlinewidth": 0},
        "texttemplate": f"%{{z:{heatmap.text_format}}}" if heatmap.text_format else "",
        "hoverinfo": "x+y+z",
        "xgap": 2,
        "ygap": 2,
    }
