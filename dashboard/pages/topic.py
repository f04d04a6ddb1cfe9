"""A page that is a heading and the report's sections on one topic."""

from dash import html
from dash.development.base_component import Component

from updown.dashboard.parts import Child, badge, box, card, chooser, heading, note
from updown.dashboard.sections import section_cards, warnings
from updown.dashboard.view import View
from updown.reporting.findings import dashboard_words as words
from updown.reporting.findings.verdicts import reason, verdict_label


def page(view: View) -> list[Child]:
    """The opening, and then the page's sections."""
    return [*opening(view), *body(view)]


def body(view: View) -> list[Child]:
    """The page's sections. With all the assets in view, it ends with the way to one of them."""
    return [*section_cards(view), None if view.asset else _to_one_asset(view)]


def opening(view: View) -> list[Child]:
    """A page's heading, and the warnings that no page shows its figures without."""
    title = heading(view.address.page.capitalize(), _lead(view))
    beside = _verdict(view) if view.is_about_a_model else None
    return [box("opening", title, beside), *warnings(view)]


def _lead(view: View) -> str:
    page, is_caller = view.address.page, view.model and view.models[view.model].is_outside
    lead = (words.LEADS | words.CALLER_LEADS if is_caller else words.LEADS)[page]
    return (
        f"{lead} {words.OPEN_A_BLOCK}" if page == "blocks" and (view.asset or is_caller) else lead
    )


def _verdict(view: View) -> Component:
    model, asset = view.models[view.model], view.asset
    return box(
        "standing",
        box(
            "standing-name",
            html.Strong(words.model_on(view.model, asset)),
            badge(model.standing, verdict_label(model)),
        ),
        note(reason(model)),
    )


def _to_one_asset(view: View) -> Component:
    """What only one asset can show is never shown for an asset that the viewer did not pick."""
    links = view.address.hrefs("asset", view.entry.results)
    options = {view.address.href(): words.PICK_AN_ASSET} | {to: name for name, to in links.items()}
    return card(
        words.ONE_AT_A_TIME,
        html.P(words.FOR_ONE_ASSET[view.address.page]),
        chooser("choose-one-asset", words.SHOW_THIS_FOR, options, view.address.href()),
    )
