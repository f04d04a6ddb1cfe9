"""Candidates, ROC curves, shared errors and the ladder."""

import textwrap
from collections.abc import Sequence

from updown.dashboard.charts import frame
from updown.dashboard.charts.frame import Figure, plain
from updown.models.results import CandidateErrors, Overlap, Rung
from updown.reporting.findings import palette
from updown.reporting.findings.formats import percent
from updown.reporting.findings.vocabulary import model_name, short_name
from updown.study.store.record import AssetDetail

_MOST_NAMED = 12


def candidates(errors: Sequence[CandidateErrors]) -> Figure:
    """A curve where one setting varies, such as k, and separate points where several do."""
    keys = {key for candidate in errors for key in candidate.setting}
    is_curve = len(keys) == 1
    title = "Candidates, in the order of the grid"
    names = [str(number) for number in range(1, len(errors) + 1)]
    if is_curve:
        title = keys.pop()
        names = [str(candidate.setting[title]).removesuffix(".0") for candidate in errors]
    series = (
        ("Training", [c.training_error for c in errors], palette.BASELINE, "square-open", "dot"),
        ("Validation", [c.validation_error for c in errors], palette.ACCENT, "circle", "solid"),
    )
    traces = [
        frame.line(name, list(range(len(errors))), rates, color=colour, dash=dash)
        | {"mode": "lines+markers" if is_curve else "markers", "cliponaxis": False}
        | {"marker": {"symbol": symbol, "size": 8, "color": colour}}
        | frame.hover(
            [f"{plain(c.name)}<br>{name} {percent(r)}" for c, r in zip(errors, rates, strict=True)]
        )
        for name, rates, colour, symbol, dash in series
    ]
    return frame.figure(
        traces,
        frame.named_axis(names, title, showticklabels=is_curve or len(errors) <= _MOST_NAMED),
        frame.axis("Error", tickformat=".0%", rangemode="tozero"),
    )


def kernel_maps(errors: Sequence[CandidateErrors]) -> list[Figure]:
    """One map of C by gamma for each kernel, all on one scale. A linear kernel has no gamma."""
    rates = {
        (c.setting["kernel"], c.setting["C"], c.setting.get("gamma", "any")): c.validation_error
        for c in errors
    }
    known = [rate for rate in rates.values() if rate is not None]
    figures = []
    for kernel in dict.fromkeys(key[0] for key in rates):
        costs, gammas = (
            list(dict.fromkeys(key[part] for key in rates if key[0] == kernel)) for part in (1, 2)
        )
        z = [[rates.get((kernel, cost, gamma)) for gamma in gammas] for cost in costs]
        trace = frame.cells(
            z,
            [[percent(rate) for rate in row] for row in z],
            colorscale=frame.SEQUENTIAL,
            reversescale=True,
            zmin=min(known, default=0) - 0.01,
            zmax=max(known, default=1) + 0.01,
        )
        x, y = ([str(value).removesuffix(".0") for value in values] for values in (gammas, costs))
        figures.append(
            frame.figure(
                [trace],
                frame.named_axis(x, "gamma"),
                frame.named_axis(y, "C"),
                height=100 + 40 * min(len(costs), 12),
                annotations=[frame.remark(f"<b>{kernel}</b>", (len(gammas) - 1) / 2)],
            )
        )
    return figures


def roc(detail: AssetDetail, model: str) -> Figure:
    points = detail.models[model].roc
    curve = frame.line(
        model_name(model), [x for x, _ in points], [y for _, y in points], color=palette.ACCENT
    )
    coin = frame.line("A coin", [0, 1], [0, 1], color=palette.BASELINE, dash="dot", width=1.2)
    return frame.figure(
        [coin | {"hoverinfo": "skip"}, curve | {"hoverinfo": "x+y"}],
        frame.axis("Falls mistaken for rises", tickformat=".0%", range=[0, 1], constrain="domain"),
        frame.axis(
            "Rises caught", tickformat=".0%", range=[0, 1], constrain="domain", scaleanchor="x"
        ),
        height=380,
    )


def overlap(shared: Overlap) -> Figure:
    names = [*map(short_name, shared.members)]
    texts = [
        [
            f"{plain(first)} and {plain(second)}<br>Both wrong {percent(both)}<br>"
            f"If unrelated {percent(apart)}"
            if row != column
            else f"{plain(first)} wrong {percent(both)}"
            for column, (second, both, apart) in enumerate(
                zip(
                    names,
                    shared.both_wrong[row],
                    shared.both_wrong_if_independent[row],
                    strict=True,
                )
            )
        ]
        for row, first in enumerate(names)
    ]
    shown = [[percent(share) for share in row] for row in shared.both_wrong]
    trace = frame.cells(shared.both_wrong, shown, colorscale=frame.SEQUENTIAL, zmin=0, zmax=0.6)
    return frame.figure(
        [trace | frame.hover(texts)],
        frame.named_axis(names, side="top"),
        frame.named_axis(names, range=frame.top_down(len(names))),
        height=60 + 48 * len(names),
    )


def ladder(rungs: Sequence[Rung]) -> Figure:
    best = [max(rung.accuracy.values(), default=None) for rung in rungs]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": best,
        "y": list(range(len(rungs))),
        "text": [
            percent(accuracy) + ("" if rung.valid else " INVALID")
            for rung, accuracy in zip(rungs, best, strict=True)
        ],
        "textposition": "inside",
        "hoverinfo": "skip",
        "marker": {
            "color": [
                palette.ACCENT if rung.valid else palette.VERDICT_WASHES["suspect"]
                for rung in rungs
            ]
        },
    }
    labels = ["<br>".join(map(plain, textwrap.wrap(rung.title, 22))) for rung in rungs]
    return frame.figure(
        [bars],
        frame.axis("Accuracy", tickformat=".0%", range=[0, 1]),
        frame.named_axis(labels, ticktext=labels, range=frame.top_down(len(rungs))),
        height=80 + 54 * len(rungs),
        bargap=0.35,
    )
