"""The leak checks, the ledger of attempts and the ladder."""

from dash import html

from updown.dashboard import words
from updown.dashboard.charts import models as charts
from updown.dashboard.grids import table_card
from updown.dashboard.pages.shared import check_result, warnings
from updown.dashboard.parts import Child, box, card, chart, explained, facts, heading
from updown.dashboard.view import View
from updown.reporting.findings import checks, sources


def page(view: View) -> list[Child]:
    run, asset, detail = view.run, view.asset, view.detail
    flagged_first = sorted(detail.checks, key=lambda check: check.status != "flagged")
    return [
        heading("Checks", checks.checks_sentence(detail)),
        *warnings(asset.flags),
        card(
            words.EACH_CHECK,
            *map(check_result, flagged_first),
            box("card-foot", explained(["Leak", "Label", "Ledger"])),
        ),
        table_card(
            view.address,
            "attempts",
            checks.attempts_table(detail),
            html.P(checks.ledger_sentence(run, asset)),
        ),
        *_ladder(view),
        card(
            words.CHECK_YOURSELF,
            html.P(words.VERIFY),
            facts(
                {
                    "To fit it all again": run.command,
                    "Ledger": f"Line {run.ledger.line}, hash {run.ledger.hash}",
                    "Versions": sources.versions_sentence(run),
                }
            ),
        ),
    ]


def _ladder(view: View) -> list[Child]:
    if not view.detail.ladder:
        return [card("The ladder", html.P(words.NO_LADDER))]
    caption = checks.ladder_caption(view.run, view.asset, view.detail)
    return [
        chart("ladder", caption, charts.ladder(view.detail.ladder)),
        table_card(view.address, "ladder", checks.ladder_table(view.detail)),
    ]
