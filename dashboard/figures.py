"""A plot from the findings as a Plotly figure.

Figures are dictionaries because building Plotly's objects costs more than the rest of a page. The
tests pass each one through Plotly's validation instead.
"""

import html
import math
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

from updown.reporting.findings import palette
from updown.reporting.findings.chart import Axis, Boxes, Curve, Dots, Marks, Place, Plot
from updown.reporting.findings.palette import Tone
from updown.reporting.findings.table import Link

Figure = dict[str, Any]
FONT = 'system-ui, -apple-system, "Segoe UI", Roboto, "Noto Sans", sans-serif'
_PIXELS_PER_POINT, _FRAME_PIXELS = 3, 90
_MOST_NAMES_ACROSS, _MOST_NAMES_DOWN = 12, 24
_MOST_WIDE_DASHES = 16
_SYMBOLS = {
    "dot": "circle",
    "ring": "circle-open",
    "dash": "line-ew-open",
    "diamond": "diamond",
    "triangle": "triangle-up",
}


def plain(text: str, longest: int = 300) -> str:
    """Text that Plotly will show as it is, since it reads tags and links in any label.

    >>> plain("<b>S&P</b>"), plain("abcdef", 4)
    ('&lt;b&gt;S&amp;P&lt;/b&gt;', 'abc…')
    """
    short = text if len(text) <= longest else f"{text[: longest - 1]}…"
    return html.escape(short, quote=False).replace("\n", "<br>")


def _value(place: Place) -> float | str:
    return place.isoformat() if isinstance(place, date) else place


def _length(start: Place, end: Place) -> float:
    """Plotly measures along dates in milliseconds."""
    if isinstance(start, date) or isinstance(end, date):
        assert isinstance(start, date)
        assert isinstance(end, date)
        return 1_000 * (end - start).total_seconds()
    return end - start


def _axis(axis: Axis, is_vertical: bool) -> dict[str, Any]:
    layout: dict[str, Any] = {
        "title": {"text": plain(axis.title, 60), "standoff": 10, "font": {"size": 12}},
        "type": "date" if axis.kind == "date" else "linear",
        "automargin": True,
        "fixedrange": True,
        "showgrid": not axis.names,
        "gridcolor": palette.WASH,
        "zeroline": False,
        "ticks": "",
        "ticklabelstandoff": 6,
    }
    if axis.kind == "percent":
        layout["tickformat"] = ".0%"
    if axis.names:
        most = _MOST_NAMES_DOWN if is_vertical else _MOST_NAMES_ACROSS
        places = list(range(0, len(axis.names), math.ceil(len(axis.names) / most)))
        ends = [-0.5, len(axis.names) - 0.5]
        # A slanted name seems to belong to its neighbour.
        layout["autotickangles"] = [0, 90]
        layout["tickvals"] = places
        layout["ticktext"] = [plain(axis.names[place], 36) for place in places]
        layout["range"] = ends[::-1] if is_vertical else ends
    if axis.span:
        layout["range"] = [_value(end) for end in axis.span]
    return layout


def _trace(marks: Marks, colour: str) -> dict[str, Any]:
    if isinstance(marks, Boxes):
        return {
            "type": "bar",
            "orientation": "h",
            "base": [_value(start) for start, _ in marks.x],
            "x": [_length(start, end) for start, end in marks.x],
            "y": [(low + high) / 2 for low, high in marks.y],
            "width": [abs(high - low) for low, high in marks.y],
            # The outline keeps a purge of one day visible on an axis of twenty years.
            "marker": {"color": colour, "line": {"color": colour, "width": 1}},
        }
    points = {"type": "scatter", "x": [_value(x) for x in marks.x], "y": list(marks.y)}
    if isinstance(marks, Dots):
        # A dash must show on both sides of a dot that lies on it.
        size = 14 if marks.shape == "dash" and len(marks.x) <= _MOST_WIDE_DASHES else 8
        marker = {"symbol": _SYMBOLS[marks.shape], "color": colour, "size": size}
        return points | {
            "mode": "markers",
            "marker": marker | {"line": {"width": 2, "color": colour}},
            "cliponaxis": False,
        }
    line = {"color": colour, "width": 1.6, "dash": "dot" if marks.is_dashed else "solid"}
    return points | {"mode": "lines", "line": line}


def _rule(direction: str, at: Place) -> dict[str, Any]:
    """A line across the whole plot at one value of `direction`, "x" or "y"."""
    other = "y" if direction == "x" else "x"
    ends = {
        f"{direction}0": _value(at),
        f"{direction}1": _value(at),
        f"{other}0": 0,
        f"{other}1": 1,
    }
    line = {"color": palette.MUTED, "width": 1.2}
    return {"type": "line", f"{other}ref": "paper", "line": line} | ends


def figure(
    plot: Plot, colours: Mapping[Tone, str], href: Callable[[Link], str], has_key: bool
) -> Figure:
    """A point's `customdata` is the address that a click on it leads to."""
    traces, named = [], {""}
    for marks in plot.marks:
        trace = _trace(marks, colours[marks.tone])
        name = plain(marks.name)
        trace |= {"name": name, "legendgroup": name, "showlegend": marks.name not in named}
        named.add(marks.name)
        if isinstance(marks, Curve):
            trace["hoverinfo"] = "x+y"
        elif marks.tips:
            trace |= {"hoverinfo": "text", "hovertext": [plain(tip) for tip in marks.tips]}
        else:
            trace["hoverinfo"] = "skip"
        if not isinstance(marks, Curve) and marks.links:
            trace["customdata"] = [href(link) for link in marks.links]
        traces.append(trace)
    rules = {"x": plot.x.rule, "y": plot.y.rule}
    layout = {
        "height": round(_FRAME_PIXELS + _PIXELS_PER_POINT * plot.height),
        "xaxis": _axis(plot.x, is_vertical=False),
        "yaxis": _axis(plot.y, is_vertical=True),
        "shapes": [_rule(direction, at) for direction, at in rules.items() if at is not None],
        "font": {"family": FONT, "size": 12, "color": palette.MUTED},
        "margin": {"l": 8, "r": 8, "t": 26, "b": 8},
        "paper_bgcolor": "#ffffff",
        "plot_bgcolor": "#ffffff",
        "barmode": "overlay",
        "dragmode": False,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": palette.INK, "font": {"family": FONT, "color": "#ffffff"}},
        "showlegend": has_key and len(named) > 2,
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1.02,
            "yanchor": "bottom",
            "traceorder": "normal",
        },
    }
    return {"data": traces, "layout": layout}
