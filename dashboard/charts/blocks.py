"""The test block by block: errors, calls gained, and the split calendar."""

from datetime import date, timedelta

import pandas as pd

from updown.dashboard.address import Address, pair
from updown.dashboard.charts import frame
from updown.dashboard.charts.frame import Figure, Trace, plain
from updown.data.notes import counted
from updown.models.results import BlockDates
from updown.reporting.findings import palette
from updown.reporting.findings.blocks import block_labels
from updown.reporting.findings.calendar import ROLE_LABELS
from updown.reporting.findings.formats import day, percent, period
from updown.reporting.findings.vocabulary import model_name
from updown.study.store.record import AssetDetail

_DAY = timedelta(days=1)
_MOST_LABELS = 30


def errors(address: Address, detail: AssetDetail, model: str) -> Figure:
    blocks, labels = detail.block_scores, block_labels(detail)
    texts = [
        f"{plain(labels[block.block])}: {counted(block.decisions, 'decision')}<br>"
        f"{plain(model_name(model))} {percent(block.scores[model].error_rate)}<br>"
        f"Baseline {percent(block.scores['baseline'].error_rate)}"
        for block in blocks
    ]
    shared = frame.hover(texts) | {
        "x": [plain(labels[block.block]) for block in blocks],
        "customdata": [pair("block", block.block) for block in blocks],
    }
    lows, highs = zip(*(block.chance_interval for block in blocks), strict=True)
    chance: Trace = {
        "type": "bar",
        "name": "Chance range",
        "base": lows,
        "y": [high - low for low, high in zip(lows, highs, strict=True)],
        "marker": {
            "color": [
                palette.role_colours()["validation"] if b.block == address.block else palette.CHANCE
                for b in blocks
            ]
        },
    }
    size = 10 if len(blocks) <= _MOST_LABELS else 7
    markers: dict[str, Trace] = {
        "baseline": {"symbol": "line-ew-open", "color": palette.BASELINE, "line": {"width": 2}},
        model: {"color": palette.ACCENT},
    }
    points: list[Trace] = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": plain(model_name(name)),
            "y": [block.scores[name].error_rate for block in blocks],
            "marker": marker | {"size": size},
        }
        for name, marker in markers.items()
    ]
    sizes: Trace = {
        "type": "bar",
        "showlegend": False,
        "y": [block.decisions for block in blocks],
        "yaxis": "y2",
        "marker": {"color": palette.RULE},
    }
    return frame.figure(
        [shared | trace for trace in (chance, *points, sizes)],
        frame.axis(type="category", anchor="y2", showgrid=False, nticks=16),
        frame.axis("Error", tickformat=".0%", domain=[0.24, 1]),
        height=440,
        yaxis2=frame.axis("Decisions", domain=[0, 0.15], nticks=3),
        bargap=0.25,
        meta=f"{address.href(block='')}#block",
    )


def gained(counts: pd.DataFrame, model: str) -> Figure:
    dates = list(pd.DatetimeIndex(counts.index).strftime("%Y-%m-%d"))
    others = [name for name in counts.columns if name != model]
    traces = [
        frame.line("Other models", dates, counts[name].tolist(), color=palette.RULE, width=1.2)
        | {"legendgroup": "others", "showlegend": name == others[0]}
        | {"hovertemplate": f"{plain(model_name(name))}: %{{y}}<extra></extra>"}
        for name in others
    ]
    own = frame.line(model_name(model), dates, counts[model].tolist(), color=palette.ACCENT)
    return frame.figure(
        [*traces, own | {"hovertemplate": "%{x|%-d %B %Y}: %{y}<extra></extra>"}],
        frame.axis(type="date", showgrid=False),
        frame.axis("Calls gained"),
        shapes=[frame.rule("y", 0)],
    )


def _spans(block: BlockDates, fitted_on: date) -> dict[str, tuple[date, date, int]]:
    spans = {
        "training": (block.train_first, block.train_last, block.train_rows),
        block.role: (block.first, block.last, block.rows),
    }
    if left_out := block.purged_rows + block.gap_rows:
        spans["purged"] = (
            min(block.train_last + _DAY, fitted_on - _DAY),
            fitted_on - _DAY,
            left_out,
        )
    return spans


def timeline(address: Address, detail: AssetDetail, fits: list[date], when: date) -> Figure:
    """`fits` holds the date of each block's fit, and `when` is the date picked."""
    blocks, labels = detail.blocks, block_labels(detail)
    spans = [_spans(block, fitted_on) for block, fitted_on in zip(blocks, fits, strict=True)]
    has_gap = any(block.gap_rows for block in blocks)
    traces: list[Trace] = []
    for role, colour in palette.role_colours().items():
        rows = {n: parts[role] for n, parts in enumerate(spans) if role in parts}
        if not rows:
            continue
        name = ROLE_LABELS[role] + (" or in the gap" if role == "purged" and has_gap else "")
        texts = [
            f"{plain(blocks[n].name)}<br>{name}: {counted(size, 'row')}<br>{period(first, last)}"
            for n, (first, last, size) in rows.items()
        ]
        bars = {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "y": list(rows),
            "base": [first.isoformat() for first, _, _ in rows.values()],
            "x": [
                1_000 * (last - first + _DAY).total_seconds() for first, last, _ in rows.values()
            ],
            "customdata": [pair("date", blocks[n].first.isoformat()) for n in rows],
            # The outline keeps a purge of one day visible on an axis of twenty years.
            "marker": {
                "color": colour,
                "line": {"color": colour, "width": 2 if role == "purged" else 0},
            },
        }
        traces.append(bars | frame.hover(texts))
    step = -(-len(blocks) // _MOST_LABELS)
    picked = frame.rule("x", when.isoformat(), palette.INK) | {
        "name": day(when),
        "showlegend": True,
    }
    is_shown = blocks[0].train_first <= when <= blocks[-1].last
    return frame.figure(
        traces,
        frame.axis(type="date"),
        frame.named_axis(
            [labels[block.name] for block in blocks[::step]],
            tickvals=list(range(0, len(blocks), step)),
            range=frame.top_down(len(blocks)),
        ),
        height=100 + 20 * min(len(blocks), _MOST_LABELS),
        barmode="overlay",
        bargap=0.3,
        shapes=[picked] if is_shown else [],
        meta=f"{address.href(date='')}#knowledge",
    )
