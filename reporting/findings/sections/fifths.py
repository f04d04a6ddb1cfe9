"""Against the median asset, how the assets with the highest and the lowest scores did."""

from updown.reporting.findings.parts import Part
from updown.reporting.findings.section import ReportSection, Universe
from updown.reporting.findings.table import (
    Cell,
    ReportTable,
    count_cell,
    figures,
    percent_cell,
    words,
)
from updown.reporting.findings.verdicts import in_order, kind_of_entrant
from updown.reporting.findings.vocabulary import model_name

_NOTE = (
    "On each date the assets are put in order of their scores. Without skill, both fifths beat the "
    "median about half the time. This describes, reaches no verdict, and says nothing of how much "
    "they rose or fell."
)


def _of_universe(subject: Universe) -> list[Part]:
    pool = subject.run.pooled
    if pool is None or not pool.fifths:
        return []
    rows = [
        [
            Cell(model_name(card.caller)),
            percent_cell(found.top_up / found.top),
            count_cell(found.top),
            percent_cell(found.bottom_up / found.bottom),
            count_cell(found.bottom),
        ]
        for card in in_order(pool.cards)
        if (found := pool.fifths.get(card.caller))
    ]
    columns = [
        *words(kind_of_entrant(pool.cards).capitalize()),
        *figures("Top fifth up", "Decisions in the top", "Bottom fifth up", "In the bottom"),
    ]
    title = "How often each fifth by score beat the median asset"
    return [ReportTable(title, columns, rows, _NOTE, key="fifths")]


SECTION = ReportSection("fifths", "The top and bottom fifths", "blocks", of_universe=_of_universe)
