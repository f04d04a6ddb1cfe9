"""What several pages say about the run, asset and model in view."""

from collections.abc import Iterable

from dash import html
from dash.development.base_component import Component

from updown.dashboard import words
from updown.dashboard.address import Address
from updown.dashboard.parts import Child, badge, box, heading, note, notice
from updown.dashboard.view import View
from updown.models.results import Check, Flag
from updown.reporting.findings import verdicts
from updown.reporting.findings.flags import WORDS, check_sentence
from updown.reporting.findings.vocabulary import CHECK_LABELS, model_name
from updown.study.store.saved import REPORT_FILE


def report_href(run: str) -> str:
    return Address(REPORT_FILE, run=run).href()


def warnings(flags: Iterable[Flag]) -> list[Component]:
    """The flags that bear on a verdict, which no page shows its figures without."""
    return [
        notice(
            html.Strong(words.TEST_REUSED if flag.code == "test-reused" else words.SERIOUS_FLAG),
            html.P([flag.message, " ", html.Code(flag.code)]),
            serious=True,
        )
        for flag in flags
        if verdicts.is_serious(flag)
    ]


def opening(view: View, title: str, lead: str) -> list[Child]:
    """A page's heading, beside the verdict of the model that the page is about."""
    standing = box(
        "standing",
        box(
            "standing-name",
            html.Strong(f"{model_name(view.model)} on {view.asset.name}"),
            badge(view.asset.models[view.model].verdict),
        ),
        note(verdicts.model_reason(view.asset, view.model)),
    )
    return [box("opening", heading(title, lead), standing), *warnings(view.asset.flags)]


def check_result(check: Check) -> Component:
    return box(
        "check",
        box(
            "check-name",
            html.H3(WORDS[check.code].title),
            html.Span(CHECK_LABELS[check.status], className=f"badge {check.status}"),
        ),
        box(
            "check-text",
            html.P(check_sentence(check)),
            html.P(
                [html.Strong("What it cannot see: "), WORDS[check.code].limit], className="note"
            ),
        ),
    )
