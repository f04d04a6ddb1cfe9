"""The input's history, and its features."""

from collections.abc import Sequence
from itertools import pairwise

import pandas as pd

from updown.dashboard.charts import frame
from updown.dashboard.charts.frame import Figure, plain
from updown.data.notes import counted
from updown.models.results import FeatureProfile
from updown.reporting.findings import palette
from updown.reporting.findings.calendar import ROLE_LABELS
from updown.reporting.findings.formats import quantity, ratio
from updown.study.store.record import AssetSummary

_MOST_PRINTED = 16


def history(asset: AssetSummary, rows: pd.DataFrame) -> Figure:
    is_table = asset.kind == "table"
    title = "Ups less downs" if is_table else "Close"
    values = (2 * rows["label"].dropna() - 1).cumsum() if is_table else rows["close"]
    dates = list(pd.DatetimeIndex(values.index).strftime("%Y-%m-%d"))
    validation, test = map(str, (asset.calendar.validation_start, asset.calendar.test_start))
    periods = {"validation": (validation, test, 0.85), "test": (test, max(test, dates[-1]), 0.8)}
    shapes = [
        {
            "type": "rect",
            "name": ROLE_LABELS[role],
            "showlegend": True,
            "layer": "below",
            "line": {"width": 0},
            "fillcolor": palette.mix(palette.role_colours()[role], "#ffffff", lightness),
        }
        | {"x0": first, "x1": last, "y0": 0, "y1": 1, "yref": "paper"}
        for role, (first, last, lightness) in periods.items()
    ]
    trace = frame.line(title, dates, values.tolist(), color=palette.INK, width=1.2)
    return frame.figure(
        [trace | {"hovertemplate": "%{x|%-d %B %Y}: %{y:,}<extra></extra>"}],
        frame.axis(type="date", showgrid=False),
        frame.axis(title, showgrid=False),
        height=380,
        shapes=shapes,
        showlegend=True,
    )


def distribution(feature: FeatureProfile) -> Figure:
    bins = list(pairwise(feature.edges))
    texts = [
        f"{quantity(low)} to {quantity(high)}: {counted(rows, 'row')}"
        for (low, high), rows in zip(bins, feature.counts, strict=True)
    ]
    bars = {
        "type": "bar",
        "x": [(low + high) / 2 for low, high in bins],
        "y": feature.counts,
        "marker": {"color": palette.ACCENT},
    }
    return frame.figure(
        [bars | frame.hover(texts)],
        frame.axis(feature.name[:60], showgrid=False, exponentformat="power"),
        frame.axis("Rows"),
        height=300,
        bargap=0.08,
    )


def correlations(features: Sequence[FeatureProfile]) -> Figure:
    names = [feature.name for feature in features]
    z = [feature.correlations for feature in features]
    texts = [
        [f"{plain(a)} and {plain(b)}: {ratio(value)}" for b, value in zip(names, row, strict=True)]
        for a, row in zip(names, z, strict=True)
    ]
    is_printed = len(names) <= _MOST_PRINTED
    shown = [[ratio(value) for value in row] for row in z] if is_printed else []
    trace = frame.cells(
        z, shown, colorscale=frame.DIVERGING, zmin=-1, zmax=1, showscale=not is_printed
    )
    if not is_printed:
        trace |= {"texttemplate": "", "xgap": 0, "ygap": 0}
    return frame.figure(
        [trace | frame.hover(texts)],
        frame.named_axis(names),
        frame.named_axis(names, range=frame.top_down(len(names))),
        height=min(140 + 30 * len(names), 900),
    )
