"""A page that is a heading and the report's sections on one topic."""

from dash import html
from dash.development.base_component import Component

from updown.dashboard.parts import Child, badge, box, heading, note
from updown.dashboard.sections import remark, section_cards
from updown.dashboard.view import View
from updown.reporting.findings import dashboard_words as words
from updown.reporting.findings.verdicts import model_reason, verdict_label

_ABOUT_A_MODEL = ("blocks", "calendar", "models", "history")


def page(view: View) -> list[Child]:
    """The opening, and then the page's sections."""
    return [*opening(view), *section_cards(view)]


def opening(view: View) -> list[Child]:
    """A page's heading, and the warnings that no page shows its figures without."""
    name = view.address.page
    title = heading(name.capitalize(), words.LEADS[name])
    beside = _verdict(view) if name in _ABOUT_A_MODEL else None
    return [box("opening", title, beside), *map(remark, view.summary.warnings)]


def _verdict(view: View) -> Component:
    model = view.asset.models[view.model]
    return box(
        "standing",
        box(
            "standing-name",
            html.Strong(words.model_on(view.model, view.asset.name)),
            badge(model.verdict, verdict_label(model)),
        ),
        note(model_reason(view.asset, view.model)),
    )
