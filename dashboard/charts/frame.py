"""What every figure shares.

Figures are dictionaries because building Plotly's objects costs more than the rest of a page. The
tests pass each one through Plotly's validation instead.
"""

import html
from collections.abc import Sequence
from typing import Any

from updown.models.results import Verdict
from updown.reporting.findings import palette

Figure = dict[str, Any]
Trace = dict[str, Any]
FONT = 'system-ui, -apple-system, "Segoe UI", Roboto, "Noto Sans", sans-serif'
VERDICT_SYMBOLS: dict[Verdict, str] = {
    "beats-baseline": "circle",
    "faded": "diamond",
    "suspect": "triangle-up",
    "no-evidence": "circle",
}
DIVERGING = [
    [0, palette.mix(palette.NEGATIVE, "#ffffff", 0.4)],
    [0.5, "#ffffff"],
    [1, palette.mix(palette.ACCENT, "#ffffff", 0.5)],
]
SEQUENTIAL = [[0, "#ffffff"], [1, palette.mix(palette.ACCENT, "#ffffff", 0.45)]]
EDGE_TITLE = "Edge, in points"


def plain(text: str, longest: int = 200) -> str:
    """Plotly reads tags and links in any label.

    >>> plain("<b>S&P</b>"), plain("abcdef", 4)
    ('&lt;b&gt;S&amp;P&lt;/b&gt;', 'abc…')
    """
    return html.escape(text if len(text) <= longest else f"{text[: longest - 1]}…", quote=False)


def axis(title: str = "", **more: Any) -> dict[str, Any]:
    return {
        "title": {"text": plain(title), "standoff": 10, "font": {"size": 12}},
        "automargin": True,
        "fixedrange": True,
        "gridcolor": palette.WASH,
        "zeroline": False,
        "ticks": "",
        "ticklabelstandoff": 6,
    } | more


def named_axis(names: Sequence[str], title: str = "", **more: Any) -> dict[str, Any]:
    """Places 0, 1, 2 and so on, so that a name such as “2330” is never read as a number."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": [plain(name, 24) for name in names]}
    return axis(title, **ticks | {"showgrid": False} | more)


def top_down(rows: int) -> list[float]:
    return [rows - 0.5, -0.5]


def rule(direction: str, at: float | str, colour: str = palette.BASELINE) -> dict[str, Any]:
    """A line across the whole plot at one value of `direction`, "x" or "y"."""
    other = "y" if direction == "x" else "x"
    ends = {f"{direction}0": at, f"{direction}1": at, f"{other}0": 0, f"{other}1": 1}
    return {"type": "line", f"{other}ref": "paper", "line": {"color": colour, "width": 1.2}} | ends


def remark(text: str, x: float | str, anchor: str = "center") -> dict[str, Any]:
    """A few words above the plot."""
    place = {"x": x, "xanchor": anchor, "y": 1, "yref": "paper", "yanchor": "bottom"}
    return {"text": text, "showarrow": False, "font": {"size": 12}} | place


def hover(texts: Sequence[Any]) -> Trace:
    return {"hovertext": texts, "hoverinfo": "text"}


def line(name: str, x: Sequence[Any], y: Sequence[Any], **style: Any) -> Trace:
    return {"type": "scatter", "mode": "lines", "name": plain(name), "x": x, "y": y, "line": style}


def cells(z: Sequence[Sequence[float | None]], text: Sequence[Sequence[str]], **more: Any) -> Trace:
    """A heat map that prints each cell's figure, so that colour never carries it alone."""
    return {
        "type": "heatmap",
        "z": z,
        "text": text,
        "texttemplate": "%{text}",
        "textfont": {"color": palette.INK},
        "hoverinfo": "skip",
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    } | more


def figure(
    traces: list[Trace], x: dict[str, Any], y: dict[str, Any], height: int = 340, **more: Any
) -> Figure:
    """With `meta` as a link, a click follows it, extended by the point's `customdata`."""
    layout = {
        "height": height,
        "xaxis": x,
        "yaxis": y,
        "font": {"family": FONT, "size": 12, "color": palette.MUTED},
        "margin": {"l": 8, "r": 8, "t": 26, "b": 8},
        "paper_bgcolor": "#ffffff",
        "plot_bgcolor": "#ffffff",
        "dragmode": False,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": palette.INK, "font": {"family": FONT, "color": "#ffffff"}},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
    }
    return {"data": traces, "layout": layout | more}
