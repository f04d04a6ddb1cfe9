"""A chart on paper: a few SVG paths, with its labels set over them as ordinary text.

WeasyPrint sets SVG text one letter at a time, which is slow and breaks Thai and Arabic. It also
pays for each element, so all the marks of one kind in a plot are one path. Sizes are in points.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from updown.reporting.findings.chart import Boxes, Chart, Curve, Dots, Marks, Place, Plot
from updown.reporting.findings.palette import MUTED, RULE, Tone
from updown.reporting.scales import Scale, extent, ticks

WIDTH = 500
_LINE = 10
_CHARACTER = 4.1
_BETWEEN_PLOTS = 12
_MOST_POINTS = 400
_LONGEST_LABEL = 36
_CORNERS = {
    "diamond": ((0, -0.7), (0.7, 0), (0, 0.7), (-0.7, 0)),
    "triangle": ((0, -0.7), (0.7, 0.5), (-0.7, 0.5)),
}


@dataclass(frozen=True)
class Stroke:
    """One SVG path. It is filled if it has no `width`."""

    path: str
    colour: str
    width: float = 0
    is_round: bool = False
    is_dashed: bool = False


@dataclass(frozen=True)
class Lettering:
    """One line of text in a box whose top left corner is at `x` and `y`."""

    text: str
    x: float
    y: float
    width: float
    style: Literal["left", "centre", "right", "title"]


@dataclass
class Drawing:
    """`key` gives the symbol and colour of each named kind of mark."""

    height: float = 0
    strokes: list[Stroke] = field(default_factory=list)
    labels: list[Lettering] = field(default_factory=list)
    key: dict[str, tuple[str, str]] = field(default_factory=dict)


def _places(marks: Sequence[Marks], axis: Literal["x", "y"]) -> Iterator[Place]:
    for each in marks:
        for place in each.x if axis == "x" else each.y:
            if isinstance(place, tuple):
                yield from place
            elif place is not None:
                yield place


def _curve(curve: Curve, across: Scale, up: Scale, colour: str) -> list[Stroke]:
    path = ""
    for is_drawn, run in groupby(zip(curve.x, curve.y, strict=True), lambda at: at[1] is not None):
        points = list(run)
        if is_drawn:
            kept = [*points[: -1 : len(points) // _MOST_POINTS + 1], points[-1]]
            path += "M" + "L".join(f"{across.at(x)} {up.at(y or 0)}" for x, y in kept)
    return [Stroke(path, colour, 0.5 if curve.is_dashed else 0.9, is_dashed=curve.is_dashed)]


def _dots(dots: Dots, across: Scale, up: Scale, colour: str) -> list[Stroke]:
    points = [(across.at(x), up.at(y)) for x, y in zip(dots.x, dots.y, strict=True)]
    pitch = (across.end - across.start) / max(len(points), 1)
    size = round(min(max(0.6 * pitch, 1.5), 4.4 if up.start - up.end > 70 else 3.2), 1)
    if dots.shape == "dash":
        half = round(min(0.42 * pitch, 14), 1)
        return [Stroke("".join(f"M{x - half:.1f} {y}h{2 * half}" for x, y in points), colour, 0.8)]
    if dots.shape in _CORNERS:
        outlines = (
            "L".join(f"{x + size * dx:.1f} {y + size * dy:.1f}" for dx, dy in _CORNERS[dots.shape])
            for x, y in points
        )
        return [Stroke("".join(f"M{outline}z" for outline in outlines), colour)]
    path = "".join(f"M{x} {y}h0.01" for x, y in points)
    strokes = [Stroke(path, colour, size, is_round=True)]
    if dots.shape == "ring":
        strokes.append(Stroke(path, "#ffffff", round(0.6 * size, 1), is_round=True))
    return strokes


def _boxes(boxes: Boxes, across: Scale, up: Scale, colour: str) -> list[Stroke]:
    """None is thinner than a hair, so that a purge of one day shows on an axis of twenty years."""
    path = "".join(
        f"M{across.at(left)} {up.at(low)}h{max(across.at(right) - across.at(left), 0.6):.1f}"
        f"V{up.at(high)}H{across.at(left)}z"
        for (left, right), (low, high) in zip(boxes.x, boxes.y, strict=True)
    )
    return [Stroke(path, colour)]


def _add_marks(drawing: Drawing, marks: Marks, across: Scale, up: Scale, colour: str) -> None:
    if isinstance(marks, Curve):
        strokes, symbol = _curve(marks, across, up, colour), "dashed" if marks.is_dashed else "dash"
    elif isinstance(marks, Dots):
        strokes, symbol = _dots(marks, across, up, colour), marks.shape
    else:
        strokes, symbol = _boxes(marks, across, up, colour), "box"
    drawing.strokes += [stroke for stroke in strokes if stroke.path]
    if marks.name:
        drawing.key.setdefault(marks.name, (symbol, colour))


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _side_ticks(plot: Plot) -> list[tuple[float, str]]:
    low, high = extent(plot.y, list(_places(plot.marks, "y")))
    most = max(int(plot.height // (9 if plot.y.names else 16)), 3)
    return [(at, _shortened(text, _LONGEST_LABEL)) for at, text in ticks(plot.y, low, high, most)]


def _add_plot(
    drawing: Drawing, plot: Plot, left: float, right: float, top: float, colours: dict[Tone, str]
) -> Scale:
    """Draw all but the labels of the vertical axis, and return that axis's scale."""
    bottom = top + plot.height
    across = Scale(*extent(plot.x, list(_places(plot.marks, "x"))), left, right)
    ends = (top, bottom) if plot.y.names else (bottom, top)
    up = Scale(*extent(plot.y, list(_places(plot.marks, "y"))), *ends)
    room = _CHARACTER * max(map(len, plot.x.names), default=8) + 8
    feet = ticks(plot.x, across.low, across.high, min(max(int((right - left) // room), 2), 9))
    grid = [f"M{left} {up.at(at)}H{right}" for at, _ in _side_ticks(plot)]
    if plot.y.names:
        grid = [f"M{across.at(at)} {top}V{bottom}" for at, _ in feet]
    drawing.strokes.append(Stroke("".join(grid), RULE, 0.35))
    for marks in plot.marks:
        _add_marks(drawing, marks, across, up, colours[marks.tone])
    frame = f"M{left} {bottom}H{right}" + "".join(f"M{across.at(at)} {bottom}v2" for at, _ in feet)
    if plot.y.rule is not None:
        frame += f"M{left} {up.at(plot.y.rule)}H{right}"
    if plot.x.rule is not None:
        frame += f"M{across.at(plot.x.rule)} {top}V{bottom}"
    drawing.strokes.append(Stroke(frame, MUTED, 0.5))
    for at, text in feet:
        width = _CHARACTER * len(text) + 4
        x = min(max(across.at(at) - width / 2, left - 3), right + 3 - width, WIDTH - width)
        drawing.labels.append(Lettering(text, x, bottom + 2, width, "centre"))
    if plot.title:
        title = _shortened(plot.title, int((right - left + _BETWEEN_PLOTS) / _CHARACTER))
        drawing.labels.append(Lettering(title, left, top - _LINE - 1, right - left, "title"))
    if plot.x.title:
        title = _shortened(plot.x.title, int((right - left) / _CHARACTER))
        drawing.labels.append(Lettering(title, left, bottom + _LINE, right - left, "centre"))
    return up


def draw(chart: Chart, colours: dict[Tone, str]) -> Drawing:
    """Lay the rows of plots out down the page. The plots of a row share the first one's labels."""
    drawing = Drawing()
    sides = [_side_ticks(row[0]) for row in chart.rows]
    margin = round(_CHARACTER * max(len(text) for side in sides for _, text in side) + 8)
    widest = max(map(len, chart.rows))
    for number, (row, side) in enumerate(zip(chart.rows, sides, strict=True)):
        top = drawing.height + (_LINE + 2 if any(plot.title for plot in row) else 4)
        step = (WIDTH - margin + _BETWEEN_PLOTS) // (widest if number else len(row))
        for place, plot in enumerate(row):
            left = margin + place * step
            up = _add_plot(drawing, plot, left, left + step - _BETWEEN_PLOTS, top, colours)
            if not place:
                drawing.labels += [
                    Lettering(text, 0, up.at(at) - 4.5, margin - 4, "right") for at, text in side
                ]
        feet = _LINE * (2 if any(plot.x.title for plot in row) else 1)
        drawing.height = top + max(plot.height for plot in row) + feet + 5
    return drawing
