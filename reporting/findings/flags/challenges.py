"""The words for a win that did not meet its challenges."""

from updown.models.results import Figures
from updown.models.scoring.verdict import LAST_BAR_FLAG
from updown.reporting.findings.flags.words import FlagWords
from updown.reporting.findings.formats import listed
from updown.reporting.findings.vocabulary import model_name


def _rests_on_last_bar(figures: Figures) -> str:
    names = listed([model_name(model) for model in figures["models"]])
    if figures.get("times_may_differ"):
        return (
            f"The edge of {names} comes mostly from the last move against the benchmark. Markets "
            "that close at different hours, and badly recorded prices, give such an edge with "
            "nothing behind it. A win stays suspect until the study's author states that both "
            "closes are true prices, taken at the same time."
        )
    return (
        f"The edge of {names} comes mostly from the asset's own last price move. Averaged, "
        "smoothed or filled-in prices, and a bounce between bid and ask, give such an edge with "
        "nothing behind it. A win stays suspect until the study's author states that the closes "
        "are true prices."
    )


WORDS = {
    LAST_BAR_FLAG: FlagWords(
        "An edge from the last bar",
        _rests_on_last_bar,
        doubt="the edge rests on the last price move, and may come from how prices were recorded",
        remedy="State that with closes_checked and, if there is a benchmark, same_time_checked.",
    ),
}
