"""The look that all printed charts share, and their way out as SVG."""

import io
import math
from collections.abc import Callable, Sequence
from functools import wraps
from typing import ParamSpec

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from updown.reporting.findings.palette import INK, MUTED, RULE

WIDTH = 500
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "updown",
    "text.parse_math": False,
    "path.simplify": False,
    "font.family": "DejaVu Sans",
    "font.size": 6.8,
    "text.color": INK,
    "axes.titlesize": 7.4,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titlepad": 4,
    "axes.titley": 1.0,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": RULE,
    "grid.linewidth": 0.35,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.size": 2,
    "xtick.major.width": 0.5,
    "xtick.major.pad": 2.5,
    "ytick.major.size": 0,
    "lines.linewidth": 1.1,
    "lines.markersize": 3,
    "lines.markeredgewidth": 0.7,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0.2,
    "legend.columnspacing": 1.6,
    "legend.handletextpad": 0.5,
}

Arguments = ParamSpec("Arguments")


def chart(draw: Callable[Arguments, Figure]) -> Callable[Arguments, bytes]:
    """Turn a function that draws a figure into one that returns its SVG."""

    @wraps(draw)
    def svg(*args: Arguments.args, **kwargs: Arguments.kwargs) -> bytes:
        content = io.BytesIO()
        with matplotlib.style.context(_STYLE, after_reset=True):
            metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
            draw(*args, **kwargs).savefig(
                content, format="svg", metadata=metadata, transparent=True
            )
        # Labels are measured in matplotlib's own font, the wider one, and printed in the paper's.
        return content.getvalue().replace(b"'DejaVu Sans'", b"'Noto Sans','DejaVu Sans',sans-serif")

    return svg


def sheet(height: float) -> Figure:
    """Sizes are in points. Fixed places, since automatic layout draws everything twice more."""
    return Figure(figsize=(WIDTH / 72, height / 72), dpi=72)


def place(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    full = figure.bbox.height
    return figure.add_axes((left / WIDTH, 1 - (top + height) / full, width / WIDTH, height / full))


def rows_needed(panels: int, across: int) -> int:
    return math.ceil(panels / across)


def grid(
    figure: Figure, panels: int, across: int, *, top: float, pitch: float, height: float
) -> list[Axes]:
    """Small panels in reading order, with room on the left for one set of labels."""
    step = (WIDTH - 18) / across
    axes = []
    for index in range(panels):
        row, column = divmod(index, across)
        axes.append(place(figure, 28 + column * step, top + row * pitch, step - 12, height))
        axes[-1].tick_params(labelleft=column == 0)
    return axes


def spaced(labels: Sequence[str], most: int) -> tuple[list[int], list[str]]:
    """At most `most` evenly spaced positions, and their labels. None is so late as to run off.

    >>> spaced("abcdefg", 3)
    ([0, 3, 6], ['a', 'd', 'g'])
    """
    positions = list(range(0, len(labels) - len(labels) // 20, math.ceil(len(labels) / most)))
    return positions, [labels[position] for position in positions]


def legend(figure: Figure, axes: Axes) -> None:
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(handles, labels, loc="upper right", ncols=len(labels))
