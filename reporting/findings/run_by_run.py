"""A study across its runs: one model's result in each, as a chart and a table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from updown.data.notes import counted
from updown.models.results import Standing
from updown.reporting.findings.change_tables import ABSENT
from updown.reporting.findings.chart import Axis, Chart, Curve, Dots, Marks, Plot
from updown.reporting.findings.formats import count, listed, signed, signed_range
from updown.reporting.findings.table import (
    Caption,
    Cell,
    ColumnHead,
    Link,
    ReportTable,
    count_cell,
    edge_cell,
    percent_cell,
)
from updown.reporting.findings.verdicts import verdict_label
from updown.reporting.findings.vocabulary import VERDICT_LABELS, model_name
from updown.study.history.index import CallerResult

NOT_POOLED = "no pooled test"
_SHAPES: dict[Standing, Literal["dot", "ring", "dash", "diamond", "triangle"]] = {
    "beats-baseline": "dot",
    "conditional": "dash",
    "faded": "diamond",
    "suspect": "triangle",
    "no-evidence": "ring",
}


@dataclass(frozen=True)
class Milestone:
    """One run of a study, with its report's `answer` and the `result` of the model in view, if any.

    `link` leads to the run. `report` offers its PDF, or says why not. `winners` counts the assets
    on which some model won, among all the run's `assets`.
    """

    label: str
    created: datetime
    answer: CallerResult | None
    result: CallerResult | None
    link: Link
    report: Cell
    review: str
    assets: int
    winners: int
    is_pooled: bool


def run_labels(dates: Sequence[date]) -> list[str]:
    """A name for each run of a study, given their as-of dates in the order that they were made.

    >>> run_labels([date(2024, 4, 30), date(2024, 5, 31), date(2024, 5, 31)])
    ['2024-04-30', '2024-05-31 #1', '2024-05-31 #2']
    """
    runs_of, labels = Counter(dates), []
    seen: Counter[date] = Counter()
    for as_of in dates:
        seen[as_of] += 1
        labels.append(f"{as_of} #{seen[as_of]}" if runs_of[as_of] > 1 else str(as_of))
    return labels


def _caption(verdicts: Sequence[Standing], model: str) -> Caption:
    shares = [
        f"“{label}” in {count(verdicts.count(verdict))}"
        for verdict, label in VERDICT_LABELS.items()
        if verdict in verdicts
    ]
    return Caption(
        f"{model_name(model)} was judged {listed(shares)} of {counted(len(verdicts), 'run')}",
        "The edge over the baseline in each run, in points, with its 95% interval. Each run "
        "scores the whole test so far, so runs share most of their decisions and do not confirm "
        "one another.",
        "Source: the saved runs of this study.",
    )


def history_chart(milestones: Sequence[Milestone], model: str) -> Chart | None:
    """One mark for each run, oldest first. None unless two runs have a result to draw."""
    runs = [(milestone, milestone.result) for milestone in milestones if milestone.result]
    if len(runs) < 2:
        return None
    places = [place for place in range(len(runs)) for _ in range(3)]
    ends = [end for _, result in runs for end in (100 * result.low, 100 * result.high, None)]
    marks: list[Marks] = [Curve("", places, ends, "soft")]
    for verdict, label in VERDICT_LABELS.items():
        shown = {place: run for place, run in enumerate(runs) if run[1].standing == verdict}
        if not shown:
            continue
        tips = [
            f"As of {milestone.label}\nEdge {signed(result.edge)} "
            f"({signed_range((result.low, result.high))})\n{verdict_label(result)}"
            for milestone, result in shown.values()
        ]
        edges = [100 * result.edge for _, result in shown.values()]
        links = [milestone.link for milestone, _ in shown.values()]
        marks.append(Dots(label, list(shown), edges, verdict, _SHAPES[verdict], tips, links))
    labels = Axis(names=[milestone.label for milestone, _ in runs])
    plot = Plot(labels, Axis("Edge, in points", rule=0), marks, height=80)
    caption = _caption([result.standing for _, result in runs], model)
    return Chart("runs", caption, [[plot]], ["Edge", "Interval"])


def _verdict_cell(result: CallerResult | None, otherwise: str) -> Cell:
    return Cell(verdict_label(result), verdict=result.standing) if result else Cell(otherwise)


def _row(milestone: Milestone, is_universe: bool) -> list[Cell]:
    absent = NOT_POOLED if is_universe and not milestone.is_pooled else ABSENT
    figures = [Cell("")] * 3
    if result := milestone.result:
        figures = [
            percent_cell(1 - result.error_rate),
            edge_cell(result.edge),
            count_cell(result.decisions),
        ]
    if is_universe:
        winners = f"{count(milestone.winners)} of {count(milestone.assets)}"
        figures.append(Cell(winners, milestone.winners))
    return [
        Cell(milestone.label, link=milestone.link),
        _verdict_cell(milestone.answer, ABSENT),
        milestone.report,
        Cell(milestone.review),
        _verdict_cell(milestone.result, absent),
        *figures,
        Cell(f"{milestone.created:%Y-%m-%d %H:%M} UTC"),
    ]


def history_table(milestones: Sequence[Milestone], model: str, is_universe: bool) -> ReportTable:
    """One row for each run, the latest first. What a phone must show comes first in a row."""
    whose = model_name(model) if model else "Pooled"
    columns = [
        *map(ColumnHead, ("As of", "Answer", "PDF", "Review")),
        ColumnHead(whose),
        ColumnHead("Right on", True, "Hit rate"),
        ColumnHead("Edge", True, "Edge"),
        ColumnHead("Decisions", True, "Decision"),
        *([ColumnHead("Assets with a win alone", True)] if is_universe else []),
        ColumnHead("Made"),
    ]
    title = f"Each report's answer{', over all the assets' if is_universe else ''}"
    rows = [_row(milestone, is_universe) for milestone in reversed(milestones)]
    note = f"The hit rate, the edge and the decisions are those of {whose}." if model else ""
    if any("#" in milestone.label for milestone in milestones):
        note += " Runs of one date are numbered in the order that they were made."
    return ReportTable(title, columns, rows, note.strip(), key="runs", columns_on_a_phone=4)
