"""Charts as plain data. The paper draws them as SVG, and the dashboard with Plotly."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from updown.reporting.findings.palette import Tone
from updown.reporting.findings.table import Caption, Link

# A place along an axis. Only the horizontal axis may hold dates.
Place = float | date


@dataclass(frozen=True)
class Axis:
    """An axis of numbers, of fractions shown as percentages, or of dates.

    With `names`, the places 0, 1, 2 and so on carry those names; a vertical axis then runs from
    the top down. `span` fixes its two ends, and `rule` draws a line across the plot at one place.
    """

    title: str = ""
    kind: Literal["number", "percent", "date"] = "number"
    names: Sequence[str] = ()
    span: tuple[Place, Place] | None = None
    rule: Place | None = None


@dataclass(frozen=True)
class Curve:
    """Points joined in order. A `y` of None lifts the pen. An empty `name` is left off the key."""

    name: str
    x: Sequence[Place]
    y: Sequence[float | None]
    tone: Tone = "accent"
    is_dashed: bool = False


@dataclass(frozen=True)
class Dots:
    """Separate points. On the dashboard each may have a tip to hover over and a link to click."""

    name: str
    x: Sequence[Place]
    y: Sequence[float]
    tone: Tone = "accent"
    shape: Literal["dot", "ring", "dash", "diamond", "triangle"] = "dot"
    tips: Sequence[str] = ()
    links: Sequence[Link] = ()


@dataclass(frozen=True)
class Boxes:
    """Rectangles, each from one `x` to another and from one `y` to another: bars, or bands."""

    name: str
    x: Sequence[tuple[Place, Place]]
    y: Sequence[tuple[float, float]]
    tone: Tone = "accent"
    tips: Sequence[str] = ()
    links: Sequence[Link] = ()


Marks = Curve | Dots | Boxes


@dataclass(frozen=True)
class Plot:
    """One pair of axes. Later `marks` are drawn over earlier ones. `height` is in points."""

    x: Axis
    y: Axis
    marks: Sequence[Marks]
    title: str = ""
    height: float = 100


@dataclass(frozen=True)
class Chart:
    """Rows of plots under one caption. `terms` are keys in the glossary that explain it.

    `key` differs between the charts of a dashboard page.
    """

    key: str
    caption: Caption
    rows: Sequence[Sequence[Plot]]
    terms: Sequence[str] = ()


def in_rows(plots: Sequence[Plot], across: int) -> list[Sequence[Plot]]:
    """The plots in reading order, at most `across` to a row."""
    return [plots[start : start + across] for start in range(0, len(plots), across)]


def padded(values: Sequence[float], margin: float) -> tuple[float, float]:
    """A span that holds all the values, so that several plots can share a scale.

    >>> padded([2, 5, 3], 1)
    (1, 6)
    """
    return min(values) - margin, max(values) + margin
