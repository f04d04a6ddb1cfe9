"""What a validation-only try shows: its scores, what the test could find, and the other tries."""

import math
from collections.abc import Callable, Sequence

from updown.data.notes import counted
from updown.models.scoring.scorecard import Scorecard
from updown.reporting.findings import formats
from updown.reporting.findings.attempt_words import difference_words
from updown.reporting.findings.flags import check_sentence
from updown.reporting.findings.further_answers import LONGEST_WAIT_YEARS, wait
from updown.reporting.findings.table import (
    Cell,
    ReportTable,
    date_cell,
    edge_cell,
    figures,
    percent_cell,
    words,
)
from updown.study.format.attempt_summary import AttemptSummary
from updown.study.run.validation import AssetValidation

TEST_CLOSED = (
    "The test was not opened. The best of several candidates looks better here than it is."
)
FEATURES_NAMED = 12


def _edge_cells(score: Scorecard) -> list[Cell]:
    return [edge_cell(score.edge), Cell(formats.signed_range(score.edge_interval))]


def scores_table(asset: AssetValidation) -> ReportTable:
    """Each family's best candidate on the validation dates, with its edge and interval."""
    rows = [
        [Cell("baseline"), Cell(""), Cell(""), percent_cell(asset.baseline_error), *[Cell("")] * 2]
    ]
    for model, score in asset.scores.items():
        chosen = [Cell(""), Cell("")]
        if candidates := asset.candidates.get(model):
            best = min(candidates, key=lambda each: each.validation_error or 0)
            chosen = [
                Cell(f"{best.name} (of {len(candidates)})"),
                percent_cell(best.training_error),
            ]
        rows.append([Cell(model), *chosen, percent_cell(score.error_rate), *_edge_cells(score)])
    decisions = counted(asset.decisions, "validation decision")
    return ReportTable(
        f"{asset.name}: {decisions}, {asset.best.first} to {asset.best.last}",
        [
            *words("Family", "Best candidate"),
            *figures("Training error", "Validation error", "Edge", "95% interval"),
        ],
        rows,
        f"Up means {asset.up_means}. Features: {formats.listed(asset.features, FEATURES_NAMED)}.",
    )


def _prospect(what: str, needed: int | None, card: Scorecard, decisions: int) -> str:
    if needed is None or card.outlook is None:
        return f"No model has a lead here in {what}."
    found = f"In {what}, a lead like that of {card.caller} here needs {counted(needed, 'decision')}"
    if needed <= decisions:
        return f"{found}, so the test is long enough."
    time = wait(needed, decisions, card.outlook.decisions_a_year)
    return f"{found}: " + (f"about {time}." if time else f"over {LONGEST_WAIT_YEARS} more years.")


def outlook(asset: AssetValidation) -> str:
    """For each question, whether the test is long enough to show the best lead of this try."""
    test = asset.test
    sentences = [
        f"The test has {counted(test.decisions, 'decision')} from {test.start}, and would allow "
        f"for {counted(test.tests, 'test')}."
    ]
    outlooks = [(card, card.outlook) for card in asset.scores.values() if card.outlook]
    questions = {
        "beating the baseline": [(each.seen, card) for card, each in outlooks],
        "telling rises from falls": [(each.information, card) for card, each in outlooks],
    }
    for what, needs in questions.items() if outlooks else ():
        needed, card = min(needs, key=lambda pair: pair[0] or math.inf)
        sentences.append(_prospect(what, needed, card, test.decisions))
    return " ".join(sentences)


def tries_table(tries: Sequence[AttemptSummary], name: Callable[[str], str] = str) -> ReportTable:
    """Each try's best model, under its `name`, and how its settings differed from those in hand."""
    rows = []
    for number, tried in enumerate(tries, 1):
        scored = [Cell(formats.MISSING), *[Cell("")] * 3]
        if score := tried.score:
            scored = [Cell(name(score.caller)), percent_cell(score.error_rate), *_edge_cells(score)]
        dates = tried.score or tried
        rows.append(
            [
                Cell(str(number), number),
                date_cell(tried.opened.date()),
                Cell(f"{dates.first} to {dates.last}"),
                *scored,
                Cell(difference_words(tried)),
            ]
        )
    heads = [
        *words("Try", "Made on", "Validation dates", "Best model"),
        *figures("Error", "Edge", "95% interval"),
        *words("What differed"),
    ]
    return ReportTable("Tries on the same data", heads, rows, key="tries")


def validation_parts(asset: AssetValidation) -> list[str | ReportTable]:
    """All that the terminal or a notebook shows of one asset's try."""
    proved = [check_sentence(check) for check in asset.proofs if check.status == "passed"]
    tries = [tries_table(asset.tries)] if len(asset.tries) > 1 else []
    return [scores_table(asset), *proved, *tries, outlook(asset)]
