"""A model's edge in each run of a study, as a chart."""

from collections.abc import Sequence
from typing import Literal

from updown.models.results import Verdict
from updown.reporting.findings.chart import Axis, Chart, Curve, Dots, Marks, Plot
from updown.reporting.findings.formats import day, signed, signed_range
from updown.reporting.findings.history import Milestone, history_caption
from updown.reporting.findings.vocabulary import VERDICT_LABELS

_SHAPES: dict[Verdict, Literal["dot", "ring", "diamond", "triangle"]] = {
    "beats-baseline": "dot",
    "faded": "diamond",
    "suspect": "triangle",
    "no-evidence": "ring",
}


def history_chart(milestones: Sequence[Milestone], model: str) -> Chart:
    """One mark for each run, oldest first, so that two runs of one date stand apart."""
    runs = [(each.as_of, each.standing) for each in milestones if each.standing]
    marks: list[Marks] = [
        Curve(
            "",
            [place for place in range(len(runs)) for _ in range(3)],
            [end for _, result in runs for end in (100 * result.low, 100 * result.high, None)],
            "soft",
        )
    ]
    for verdict, label in VERDICT_LABELS.items():
        shown = {n: run for n, run in enumerate(runs) if run[1].verdict == verdict}
        tips = [
            f"As of {day(as_of)}\nEdge {signed(result.edge)} "
            f"({signed_range((result.low, result.high))})\n{label}"
            for as_of, result in shown.values()
        ]
        edges = [100 * result.edge for _, result in shown.values()]
        if shown:
            marks.append(Dots(label, list(shown), edges, verdict, _SHAPES[verdict], tips))
    dates = Axis(names=[str(as_of) for as_of, _ in runs])
    plot = Plot(dates, Axis("Edge, in points", rule=0), marks, height=80)
    return Chart("runs", history_caption(milestones, model), [[plot]], ["Edge", "Interval"])
