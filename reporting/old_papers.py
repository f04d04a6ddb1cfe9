"""What the papers of releases 0.1.0 and 0.2.0 printed otherwise, so that they still verify."""

import re

from updown.data.errors import CheckFailed
from updown.models.results import Verdict
from updown.models.scoring.scorecard import PRECEDENCE, Scorecard
from updown.reporting.findings.formats import count, p_value, percent, signed
from updown.reporting.findings.vocabulary import VERDICT_LABELS
from updown.reporting.findings.warnings import can_be_serious
from updown.reporting.pdf_rows import ExpectedRow
from updown.reporting.pdf_text import PaperText
from updown.study.format.run_json import Run, SavedAsset

# These listed callers in the order of run.json. The first did not put its name in a paper.
UNRANKED_RELEASES = ("", "0.2.0")
_FIRST_RELEASE_HEADINGS: dict[Verdict, str] = {
    "beats-baseline": r".+beatthebaseline",
    "faded": r"Theedgeof.+hasfaded",
    "suspect": r"Thescoreof.+issuspect",
    "no-evidence": r"Nomodelisreliablybetterthanthebaseline",
}


def _period_row(asset: SavedAsset) -> ExpectedRow:
    pin, test = asset.calendar, asset.leader
    dates = map(str, (pin.data_start, pin.validation_start, test.first, test.last))
    figures = [*dates, count(test.decisions), VERDICT_LABELS[asset.verdict]]
    return ExpectedRow(f"the test dates and verdict of {asset.name}", asset.name, figures)


def _ranking_row(asset: SavedAsset) -> ExpectedRow:
    model = asset.leader
    figures = [
        count(model.decisions),
        percent(model.error_rate),
        percent(model.baseline.error_rate),
        signed(model.edge),
        p_value(model.p_adjusted),
        VERDICT_LABELS[model.verdict],
        count(len(asset.flags)),
    ]
    return ExpectedRow(f"the ranking figures of {asset.name}", asset.name, figures)


def check_first_release(printed: PaperText, run: Run, asset: SavedAsset | None) -> None:
    """Release 0.1.0 also put the verdict in a heading, and printed each serious flag's code."""
    first_page = [passage.text for passage in printed.passages if passage.page == 1]
    if asset:
        heading = _FIRST_RELEASE_HEADINGS[asset.verdict]
        if not any(re.fullmatch(heading, text) for text in first_page):
            raise CheckFailed("The heading of the table on page 1 does not give its verdict.")
    for each in [asset] if asset else run.assets:
        for flag in each.flags:
            if can_be_serious(flag.code) and flag.code not in "".join(first_page):
                raise CheckFailed(f"Page 1 does not show the flag {flag.code} of {each.name}.")


def first_release_rows(run: Run, asset: SavedAsset | None) -> list[ExpectedRow]:
    """The table that only release 0.1.0 had on page 1: one asset's dates, or the ranking."""
    return [_period_row(asset)] if asset else [_ranking_row(each) for each in _first_ranking(run)]


def _first_ranking(run: Run) -> list[SavedAsset]:
    order = list(VERDICT_LABELS)
    return sorted(run.assets, key=lambda asset: (order.index(asset.verdict), -asset.leader.edge))


def followed_groups(asset: SavedAsset) -> list[list[Scorecard]]:
    """Only the outside caller with the largest edge, and the fitted models, had their blocks."""
    outside = [card for card in asset.cards if card.is_outside]
    outside.sort(key=lambda card: (PRECEDENCE.index(card.verdict), -card.edge))
    return [cards for cards in (outside[:1], asset.fitted) if cards]
