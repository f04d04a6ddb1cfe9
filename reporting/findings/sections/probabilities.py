"""Whether an outside caller's probabilities mean what they say."""

from collections.abc import Sequence

from updown.data.notes import counted
from updown.models.scoring.probabilities import Brier, ReliabilityBin
from updown.models.scoring.scorecard import ranked
from updown.reporting.findings.chart import Axis, Boxes, Chart, Curve, Dots, Plot
from updown.reporting.findings.formats import percent
from updown.reporting.findings.parts import Part
from updown.reporting.findings.section import Group, OneAsset, ReportSection, Subject, Universe
from updown.reporting.findings.source_line import source_line
from updown.reporting.findings.table import Caption, Cell, ReportTable, figures, words

_HALF_WIDTH = 0.004
_BRIER = (
    "The Brier score is the mean squared gap between the stated probability and what happened. "
    "Lower is better, and always saying 50% scores 0.250. The baseline states the share of ups "
    "so far. This reaches no verdict."
)


def _finding(brier: Brier) -> str:
    low, high = brier.gain_interval
    if low > 0:
        return "Better than the baseline"
    return "Worse than the baseline" if high < 0 else "No clear difference"


def _reliability(subject: OneAsset, name: str, bins: Sequence[ReliabilityBin]) -> Chart:
    stated, went_up = [each.stated for each in bins], [each.went_up for each in bins]
    tips = [
        f"{counted(each.decisions, 'call')}\nStated {percent(each.stated)}\n"
        f"Went up {percent(each.went_up)}"
        for each in bins
    ]
    bars = [(place - _HALF_WIDTH, place + _HALF_WIDTH) for place in stated]
    plot = Plot(
        Axis("Stated probability of up", "percent", span=(0, 1)),
        Axis("Went up", "percent", span=(0, 1)),
        [
            Curve("Means what it says", [0, 1], [0, 1], "muted", is_dashed=True),
            Boxes("Interval", bars, [each.interval for each in bins], "soft", tips),
            Dots(name, stated, went_up, tips=tips),
        ],
        height=130,
    )
    busiest = max(bins, key=lambda each: each.decisions)
    caption = Caption(
        f"When {name} said about {percent(busiest.stated, 0)}, as it most often did, "
        f"{percent(busiest.went_up, 0)} went up",
        "Reliability: the calls are grouped by their stated probability. Dots near the diagonal "
        "mean that the probabilities can be taken at their word.",
        source_line(subject.run, subject.asset),
    )
    return Chart("reliability", caption, [[plot]], ["Interval"])


def _of_group(subject: Subject, group: Group) -> list[Part]:
    name = group.lead.caller
    if isinstance(subject, Universe) or not group.lead.is_outside:
        return []
    bins = subject.detail.callers[name].reliability
    return [_reliability(subject, name, bins)] if bins else []


def _of_asset(subject: OneAsset) -> list[Part]:
    records = subject.asset.records
    rows = [
        [
            Cell(card.caller),
            *(Cell(f"{score:.3f}", score) for score in (brier.score, brier.baseline)),
            Cell(_finding(brier)),
        ]
        for card in ranked(subject.asset.cards)
        if card.is_outside and (brier := records[card.caller].brier)
    ]
    columns = [*words("Caller"), *figures("Brier score", "The baseline's"), *words("Finding")]
    title = "The probabilities against the baseline's"
    return [ReportTable(title, columns, rows, _BRIER, "brier")] if rows else []


SECTION = ReportSection(
    "probabilities", "The probabilities", "models", _of_asset, of_group=_of_group
)
