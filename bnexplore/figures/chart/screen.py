"""Draws a chart for the screen, as the dictionary that Plotly takes."""

from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bnexplore.figures.chart.figure import Axis, Bars, Chart, Heatmap, Line, Mark, Plot, Points, Rule, Texts
from bnexplore.figures.style import (
    BAND_OPACITY,
    DASHES,
    PAPER,
    RAMP,
    SERIES,
    colour_and_cue,
    rule_cue,
    text_width,
    wrap,
)

Spec = dict[str, Any]
_PATTERNS = ("", "/", ".", "x", "\\", "-", "+")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "x", "cross")
_WIDTH = 900  # about that of a chart in a small window, in pixels, as are the next
_SIZE = 12
_LINE = 15
_ROW_NAME_WIDTH = 330
_ROW_GAP = 80  # for the ticks and the title of the axis above
_INK = "#000037"  # Streamlit swaps this near-black for the text colour of its theme, light or dark.
_FONT = {"color": _INK}


def plotly_figure(chart: Chart) -> Spec:
    heights, over = _row_heights(chart), _heading_height(chart)
    height = sum(heights)
    legend = {"orientation": "h", "x": 0, "y": 1, "yref": "container", "yanchor": "top", "traceorder": "normal"}
    layout: Spec = {
        "height": height + 40,
        "margin": {"l": 8, "r": 8, "t": 12 + _legend_height(chart) + over, "b": 8},
        "legend": legend | {"font": _FONT},
        "barmode": "overlay",
        "dragmode": False,
        "annotations": [],
        "shapes": [],
        "template": {"layout": {}},  # Streamlit puts its theme here.
    }
    layout["height"] += max(layout["margin"]["t"] - 36, 0)
    traces, keys, scales, gap = [], chart.legend, chart.scales, _column_gap(chart)
    for place, plot in enumerate(chart.plots):
        suffix = str(place + 1) if place else ""
        x, y = f"x{suffix}", f"y{suffix}"
        row, column = divmod(place, chart.columns)
        across = _domain(column, [1] * chart.columns, gap)
        down = _domain(chart.rows - 1 - row, heights[::-1], (_ROW_GAP + over) / height)
        layout[f"xaxis{suffix}"] = _axis(plot.x, False) | {"anchor": y, "domain": across}
        layout[f"yaxis{suffix}"] = _axis(plot.y, True) | {"anchor": x, "domain": down}
        if chart.repeats_rows(place, chart.columns):
            layout[f"yaxis{suffix}"] |= {"showticklabels": False, "title": {"text": ""}}
        if plot.title:
            layout["annotations"].append(_plot_title(plot, x, y, _title_width(chart)))
        for mark in plot.marks:
            key: Spec = {"name": _text(mark.name, 600), "legendgroup": _text(mark.name)}
            key["showlegend"] = any(mark is each for each in keys)
            keys = [each for each in keys if each is not mark]  # Plots may share a mark.
            if isinstance(mark, Rule):
                layout["shapes"].append(_rule(mark, x, y, chart.rule_names.index(mark.name)) | key)
            else:
                drawn = _heatmap(mark, scales) if isinstance(mark, Heatmap) else [_trace(mark, chart.patterned)]
                traces += [it | {"xaxis": x, "yaxis": y} for it in _band(mark)]
                traces += [trace | key | {"xaxis": x, "yaxis": y} for trace in drawn]
    return {"data": traces, "layout": layout}


def _row_heights(chart: Chart) -> list[int]:
    usual = max([chart.height, *map(_height_needed, chart.plots)])
    firsts = chart.plots[:: chart.columns]
    return [_height_needed(plot) + 6 * len(plot.marks) + 20 if plot.is_table else usual for plot in firsts]


def _height_needed(plot: Plot) -> int:
    """So that no row's name runs into the next."""
    names = plot.y.categories if plot.y.categories is not None else ()
    return 70 + len(names) * _LINE * max((len(wrap(name, _ROW_NAME_WIDTH, _SIZE)) for name in names), default=0)


def _title_width(chart: Chart) -> float:
    return 0.8 * _WIDTH / chart.columns


def _heading_height(chart: Chart) -> int:
    titles = [wrap(plot.title, _title_width(chart), _SIZE) for plot in chart.plots if plot.title]
    return _LINE * max(map(len, titles)) + 10 if titles else 0


def _legend_height(chart: Chart) -> int:
    """Plotly gives every entry the width of the widest, once they need a second line."""
    widths = [min(text_width(mark.name, _SIZE), 600) + 50 for mark in chart.legend]
    return 24 * (bool(widths) if sum(widths) < _WIDTH else -(-len(widths) // max(int(_WIDTH / max(widths)), 1)))


def _column_gap(chart: Chart) -> float:
    """Plotly makes room for the names of rows only in the first column."""
    inner = [i for i in range(len(chart.plots)) if i % chart.columns]
    own = [chart.plots[i].y for i in inner if not chart.repeats_rows(i, chart.columns)]
    names = [name for axis in own if axis.categories is not None for name in axis.categories]
    widest = max((min(text_width(name, _SIZE), _ROW_NAME_WIDTH) for name in names), default=40 * bool(own))
    return min((widest + 30) / _WIDTH, 0.7 / chart.columns)


def _text(text: str, width: float = np.inf) -> str:
    """Plotly reads tags and entities in every label."""
    return "<br>".join(escape(line, quote=False) for line in wrap(text, width, _SIZE))


def _domain(place: int, sizes: list[int], gap: float) -> list[float]:
    step = (1 + gap) / sum(sizes)
    return [sum(sizes[:place]) * step, min(sum(sizes[: place + 1]) * step - gap, 1)]


def _plot_title(plot: Plot, x: str, y: str, width: float) -> Spec:
    place = {"x": 0, "y": 1, "xref": f"{x} domain", "yref": f"{y} domain", "xanchor": "left", "yanchor": "bottom"}
    return place | {"text": f"<b>{_text(plot.title, width)}</b>", "font": _FONT, "showarrow": False, "align": "left"}


def _axis(axis: Axis, vertical: bool) -> Spec:
    spec: Spec = {"title": {"text": _text(axis.title, 300 if vertical else 600), "font": _FONT}, "tickfont": _FONT}
    spec |= {"automargin": True, "zeroline": False}
    spec |= {"fixedrange": True, "type": "log" if axis.log else "linear"}
    if axis.limits:
        spec["range"] = np.log10(axis.limits).tolist() if axis.log else axis.limits
    if axis.ticks is not None:
        spec |= {"tickvals": np.asarray(axis.ticks).tolist(), "tickformat": ",~g"}
    if axis.percent:
        spec["tickformat"] = ".0%"
    if axis.categories is not None:
        ends = [-0.5, len(axis.categories) - 0.5]
        spec |= {"range": ends[::-1] if vertical else ends, "showgrid": False}
        spec |= {"tickvals": list(range(len(axis.categories)))}
        spec |= {"ticktext": [_text(name, _ROW_NAME_WIDTH if vertical else 70) for name in axis.categories]}
    return spec


def _rule(rule: Rule, x: str, y: str, number: int) -> Spec:
    along, across = ("x", "y") if rule.vertical else ("y", "x")
    refs = {"xref": x, "yref": f"{y} domain"} if rule.vertical else {"xref": f"{x} domain", "yref": y}
    ends = {f"{along}0": rule.at, f"{along}1": rule.at, f"{across}0": 0, f"{across}1": 1}
    line = {"color": _INK if rule.name else PAPER.faint, "width": 1.2, "dash": _dash(rule_cue(number))}
    return {"type": "line", "line": line} | refs | ends


def _dash(cue: int) -> str:
    return ",".join(f"{2 * length:g}px" for length in DASHES[cue]) or "solid"


def _trace(mark: Bars | Points | Line | Texts, patterned: bool) -> Spec:
    colour, cue = colour_and_cue(mark.style)
    spec: Spec = {"x": np.asarray(mark.x), "y": np.asarray(mark.y), "hoverinfo": "x+y"}
    if mark.hover is not None:
        spec |= {"hovertext": [_text(text, 300) for text in mark.hover], "hoverinfo": "text"}
    if isinstance(mark, Texts):
        texts = {"text": list(map(_text, mark.texts)), "textfont": _FONT, "cliponaxis": False}
        return spec | texts | {"type": "scatter", "mode": "text", "hoverinfo": "skip"}
    if isinstance(mark, Bars):
        return spec | _bars(mark, SERIES[colour], _PATTERNS[cue] * patterned)
    spec |= {"type": "scatter", "marker": {"color": SERIES[colour], "symbol": _SYMBOLS[cue], "size": 8}}
    if isinstance(mark, Line):
        line = {"color": SERIES[colour], "dash": _dash(cue), "width": 1.6}
        return spec | {"mode": "lines+markers" if mark.markers else "lines", "line": line}
    errors = {"error_x": _errors(mark.x, mark.x_interval), "error_y": _errors(mark.y, mark.y_interval)}
    return spec | errors | {"mode": "markers"}


def _band(mark: Mark) -> list[Spec]:
    if not isinstance(mark, Line) or mark.band is None:
        return []
    x, (low, high) = np.asarray(mark.x), map(np.asarray, mark.band)
    outline = {"type": "scatter", "mode": "none", "x": np.append(x, x[::-1]), "y": np.append(low, high[::-1])}
    fill = {"fill": "toself", "fillcolor": SERIES[colour_and_cue(mark.style)[0]], "opacity": BAND_OPACITY}
    return [{**outline, **fill, "showlegend": False, "hoverinfo": "skip"}]


def _bars(bars: Bars, colour: str, shape: str) -> Spec:
    pattern = {"shape": shape, "fillmode": "overlay", "fgcolor": "white", "fgopacity": 0.45, "size": 6}
    errors = _errors(bars.x if bars.horizontal else bars.y, bars.interval)
    return {
        "type": "bar",
        "orientation": "h" if bars.horizontal else "v",
        "width": np.asarray(bars.thickness).tolist(),
        "base": np.asarray(bars.base).tolist(),
        "marker": {"color": colour, "pattern": pattern, "line": {"width": 0}},
        "error_x" if bars.horizontal else "error_y": errors and errors | {"color": _INK, "thickness": 1},
    }


def _errors(values: ArrayLike, interval: tuple[ArrayLike, ArrayLike] | None) -> Spec:
    if interval is None:
        return {}
    reach = {"arrayminus": np.subtract(values, interval[0]), "array": np.subtract(interval[1], values)}
    return reach | {"type": "data", "symmetric": False, "color": PAPER.faint, "thickness": 1.2, "width": 2}


def _heatmap(heatmap: Heatmap, scales: list[Heatmap]) -> list[Spec]:
    values = np.asarray(heatmap.values, float)
    place = next((i for i, scale in enumerate(scales) if scale is heatmap), None)
    bar = {"title": {"text": _text(heatmap.name), "side": "right", "font": _FONT}, "tickfont": _FONT}
    bar |= {"thickness": 12, "outlinewidth": 0, "len": 1 / len(scales), "y": 1 - ((place or 0) + 0.5) / len(scales)}
    cells = {
        "type": "heatmap",
        "z": values,
        "zmin": heatmap.limits[0],
        "zmax": heatmap.limits[1],
        "colorscale": [[i / (len(RAMP) - 1), colour] for i, colour in enumerate(RAMP)],
        "showscale": place is not None,
        "colorbar": bar | ({"tickformat": ".0%"} if heatmap.text_format.endswith("%") else {}),
        "hoverinfo": "x+y+z",
        "hoverongaps": False,
        "zhoverformat": heatmap.text_format or ".3~g",
        "xgap": 2,
        "ygap": 2,
    }
    texts = (
        {"text": heatmap.texts.tolist(), "texttemplate": "%{text}", "textfont": {"color": "#000000"}}
        if heatmap.text_format
        else {}
    )
    return [cells | texts]
