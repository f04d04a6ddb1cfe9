"""What a validation-only try shows: its scores, what the test could find, and the other tries."""

from collections.abc import Callable, Sequence

from updown.data.notes import counted
from updown.models.scoring.scorecard import Scorecard, is_too_little
from updown.reporting.findings import formats
from updown.reporting.findings.attempt_words import difference_words
from updown.reporting.findings.flags import check_sentence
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


def outlook(asset: AssetValidation) -> str:
    """What the test could find, and how this try's best edge stands against that."""
    test, best = asset.test, asset.best
    size = f"The test has {counted(test.decisions, 'decision')} from {test.start}"
    if test.detectable_edge is None:
        return f"{size}, too few to show any edge."
    reach = (
        f"{size}. The smallest edge that it would find four times in five is "
        f"{formats.points(test.detectable_edge)}, allowing for {counted(test.tests, 'test')}."
    )
    if is_too_little(test.detectable_edge):
        return f"{reach} That is too little data to tell, for any edge that is likely in a market."
    if all(score.edge_interval[1] < test.detectable_edge for score in asset.scores.values()):
        return f"{reach} Every interval here ends below that, so the test is unlikely to be won."
    if best.edge < test.detectable_edge:
        return f"{reach} The best edge here is below that, though an interval reaches it."
    return f"{reach} The edge of {best.caller} is that large here."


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
