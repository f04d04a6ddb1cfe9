"""Edges over the baseline: by model, by asset and by run."""

from collections.abc import Sequence

from updown.dashboard.address import Address, pair
from updown.dashboard.charts import frame
from updown.dashboard.charts.frame import Figure, Trace, plain
from updown.reporting.findings import palette
from updown.reporting.findings.formats import day, signed, signed_range
from updown.reporting.findings.history import Milestone, Standing, standings
from updown.reporting.findings.vocabulary import VERDICT_LABELS, model_name, short_name
from updown.study.store.record import AssetSummary


def _intervals(
    results: Sequence[Standing], names: Sequence[str], places: Sequence[object], along: str
) -> list[Trace]:
    """One trace for each verdict, with the edges running `along` the "x" or the "y" axis."""
    traces = []
    for verdict, label in VERDICT_LABELS.items():
        rows = [n for n, result in enumerate(results) if result.verdict == verdict]
        colour, shown = palette.VERDICT_COLOURS[verdict], [results[n] for n in rows]
        if not rows:
            continue
        texts = [
            f"{names[n]}<br>Edge {signed(result.edge)} "
            f"({signed_range((result.low, result.high))})<br>{label}"
            for n, result in zip(rows, shown, strict=True)
        ]
        symbol = frame.VERDICT_SYMBOLS[verdict]
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": label,
                along: [100 * result.edge for result in shown],
                "y" if along == "x" else "x": [places[n] for n in rows],
                f"error_{along}": {
                    "array": [100 * (result.high - result.edge) for result in shown],
                    "arrayminus": [100 * (result.edge - result.low) for result in shown],
                    "color": palette.mix(colour, "#ffffff", 0.4),
                    "thickness": 2,
                    "width": 0,
                },
                "marker": {
                    "symbol": symbol,
                    "size": 11,
                    "color": "#ffffff" if verdict == "no-evidence" else colour,
                    "line": {"width": 2, "color": colour},
                },
            }
            | frame.hover(texts)
        )
    return traces


def _reach(results: Sequence[Standing]) -> list[float]:
    """A range that always shows zero, with room on both sides of it."""
    low, high = min(0, *(r.low for r in results)), max(0, *(r.high for r in results))
    room = max(0.01, 0.08 * (high - low))
    return [100 * (low - room), 100 * (high + room)]


def by_model(asset: AssetSummary) -> Figure:
    results, names = list(standings(asset).values()), [*map(model_name, asset.models)]
    labels = [
        f'<span style="color:{palette.INK}">{plain(name)}</span><br>'
        f'<span style="color:{palette.VERDICT_COLOURS[result.verdict]}">'
        f"{VERDICT_LABELS[result.verdict]}</span>"
        for name, result in zip(names, results, strict=True)
    ]
    return frame.figure(
        _intervals(results, [*map(plain, names)], range(len(names)), "x"),
        frame.axis(f"{frame.EDGE_TITLE} (better →)", range=_reach(results)),
        frame.named_axis(names, ticktext=labels, range=frame.top_down(len(names))),
        height=max(260, 100 + 46 * len(names)),
        showlegend=False,
        shapes=[frame.rule("x", 0)],
        annotations=[frame.remark("Baseline", 0)],
    )


def by_run(milestones: Sequence[Milestone]) -> Figure:
    results = [milestone.standing for milestone in milestones if milestone.standing]
    dates = [milestone.as_of for milestone in milestones if milestone.standing]
    places = [when.isoformat() for when in dates]
    # Left to itself, Plotly would label one or two runs with times of day.
    ticks = {"tickvals": places, "tickformat": "%-d %b<br>%Y"} if len(set(dates)) <= 6 else {}
    return frame.figure(
        _intervals(results, [f"As of {day(when)}" for when in dates], places, "y"),
        frame.axis(type="date", showgrid=False) | ticks,
        frame.axis(frame.EDGE_TITLE, range=_reach(results)),
        showlegend=True,
        shapes=[frame.rule("y", 0)],
    )


def by_asset(address: Address, assets: Sequence[AssetSummary]) -> Figure:
    models = list(assets[0].models)
    rows = [[asset.models[name] for name in models] for asset in assets]
    marks = {verdict: f"{mark} " for verdict, mark in palette.VERDICT_MARKS.items()}
    marks["no-evidence"] = ""
    edges = [[round(100 * model.edge, 1) for model in row] for row in rows]
    # A scale fitted to a run of pure noise would paint that noise in full colour.
    reach = max(10, *(abs(edge) for row in edges for edge in row))
    trace = frame.cells(
        edges,
        [[marks[model.verdict] + signed(model.edge) for model in row] for row in rows],
        customdata=[[pair("asset", asset.name)] * len(models) for asset in assets],
        hoverinfo="none",
        colorscale=frame.DIVERGING,
        zmin=-reach,
        zmax=reach,
    )
    return frame.figure(
        [trace],
        frame.named_axis([*map(short_name, models)], side="top"),
        frame.named_axis([asset.name for asset in assets], range=frame.top_down(len(assets))),
        height=60 + 26 * len(assets),
        meta=f"{address.href()}#content",
    )
