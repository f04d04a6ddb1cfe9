"""The split calendar, and what the model knew on any date."""

from datetime import date

from dash import dcc, html
from dash.development.base_component import Component

from updown.dashboard import words
from updown.dashboard.charts import blocks as charts
from updown.dashboard.grids import table_card
from updown.dashboard.pages.shared import check_result, opening
from updown.dashboard.parts import Child, box, card, chart, explained, facts, notice
from updown.dashboard.view import View
from updown.reporting.findings import calendar, knowledge


def page(view: View) -> list[Child]:
    run, asset, detail, address = view.run, view.asset, view.detail, view.address
    asked = _parsed(address.date)
    when = asked or asset.newest.date
    fits = [knowledge.fit_date(run, detail, block) for block in detail.blocks]
    links = [f"{address.href(date=block.first.isoformat())}#knowledge" for block in detail.blocks]
    split = [check_result(check) for check in detail.checks if check.code == "split-check"]
    return [
        *opening(view, "Calendar", words.CALENDAR_LEAD),
        notice(html.P(words.not_a_date(address.date))) if address.date and not asked else None,
        _knowledge(view, when),
        chart(
            "timeline",
            calendar.calendar_caption(run, asset, detail),
            charts.timeline(address, detail, fits, when),
            terms=["Training", "Purged", "Validation", "Test", "Block"],
            before=html.P(calendar.calendar_sentence(run, asset)),
        ),
        card(words.RULES_KEPT, *split),
        table_card(address, "calendar", calendar.calendar_table(detail), links={0: links}),
    ]


def _parsed(text: str) -> date | None:
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None


def _knowledge(view: View, when: date) -> Component:
    known = knowledge.knowledge_on(
        view.run, view.asset, view.detail, view.predictions, view.model, when
    )
    # Dash leaves "date" out of its list of types, but hands it to the browser all the same.
    picker = dcc.Input(id="date", name="date", type="date", value=when.isoformat(), required=True)  # type: ignore[arg-type]
    steps = [
        html.A(text, id=key, href=view.address.href(date=to.isoformat()), className="button quiet")
        for key, text, to in (
            ("earlier", "‹ Earlier call", known.earlier),
            ("later", "Later call ›", known.later),
        )
        if to
    ]
    form = html.Form(
        [
            box("field", html.Label("Pick any date", htmlFor="date"), picker),
            html.Button("Show", id="show-date", type="submit", className="button"),
            box("steps", *steps),
        ],
        action=view.address.href(date=""),
        className="picker",
    )
    return card(
        words.PICK_A_DATE,
        form,
        html.P(known.sentence, className="lead"),
        facts(known.facts) if known.facts else None,
        box("card-foot", explained(["Label", "Purged", "Call"])),
        anchor="knowledge",
    )
