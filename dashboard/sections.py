"""A report section as a card, with each of its parts as components."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, assert_never

from dash import dcc, html
from dash.development.base_component import Component

from updown.dashboard.address import Address
from updown.dashboard.figures import figure
from updown.dashboard.grids import grid
from updown.dashboard.ledger import against_last_approved, version_of
from updown.dashboard.parts import (
    Child,
    as_sent,
    attributes,
    box,
    card,
    chooser,
    explained,
    facts,
    note,
    notice,
)
from updown.dashboard.view import View
from updown.reporting.findings import dashboard_words as words
from updown.reporting.findings import questions
from updown.reporting.findings.chart import Chart
from updown.reporting.findings.palette import tone_colours
from updown.reporting.findings.parts import (
    Chooser,
    DatePicker,
    Facts,
    Paragraph,
    Part,
    Remark,
    SignOff,
    Subheading,
)
from updown.reporting.findings.section import OneAsset, Picked, ReportSection, Universe
from updown.reporting.findings.sections import SECTIONS, since_approval
from updown.reporting.findings.table import ReportTable
from updown.study.history.index import Entry
from updown.study.store.checked_files import Stamp, open_checked, stamp_of

Composed = list[tuple[ReportSection, Sequence[Part]]]
_PLOT_CONFIG = {"displayModeBar": False, "showSendToCloud": False, "showTips": False}


def section_cards(view: View) -> list[Child]:
    """The sections of the page in view that have something to say."""
    address, asset = view.address, view.asset
    picked = Picked(view.model, address.block, address.date, address.feature)
    is_compared = address.page == since_approval.SECTION.page
    version = (*(version_of(view.entry) if is_compared else ()), *_files_stamp(view))
    composed = _compose(address.page, view.entry, asset.name if asset else None, picked, version)
    return [
        card(section.title, *components(view, parts), anchor=section.key)
        for section, parts in composed
        if parts
    ]


def _files_stamp(view: View) -> Stamp:
    """Changes with any file of the run but those of other assets, so that damage still shows."""
    own = f"{view.asset.folder}/" if view.asset else ()
    names = (n for n in view.run.files if n.startswith(own) or not n.startswith("assets/"))
    return tuple(part for name in names for part in stamp_of(f"{view.entry.folder}/{name}"))


@lru_cache(maxsize=32)
def _compose(
    page: str, entry: Entry, name: str | None, picked: Picked, _version: Stamp
) -> Composed:
    """Kept for the next viewer, since these sections read the files of one asset or of all."""
    is_compared = page == since_approval.SECTION.page
    saved = against_last_approved(entry) if is_compared else open_checked(entry.folder)
    run = saved.record
    asset = run.asset_named(name)
    subject = OneAsset(run, asset, saved, picked) if asset else Universe(run, saved, picked)
    return [(section, section.parts(subject)) for section in SECTIONS if section.page == page]


def components(view: View, parts: Sequence[Part]) -> list[Child]:
    """The parts, in order."""
    return [_component(view, part) for part in parts]


def remark(part: Remark) -> Component:
    """A serious remark stands out as a notice."""
    if part.is_serious:
        return notice(html.Strong(part.title), html.P(part.text), serious=True)
    return html.P([html.Strong(f"{part.title}. "), part.text])


def warnings(view: View) -> list[Child]:
    """The remarks that bear on the verdict and, if there are any, what to ask about them."""
    found = view.summary.warnings
    return [*map(remark, found), what_to_ask()] if found else []


@cache
def what_to_ask() -> Any:
    """Each kind of warning in plain words, with the question for the study's author."""
    head = html.Thead(html.Tr([html.Th(label) for label in questions.HEADS]))
    rows = [html.Tr([html.Th(says), *map(html.Td, rest)]) for says, *rest in questions.ROWS]
    table = html.Table([head, html.Tbody(rows)])
    return as_sent(
        html.Details([html.Summary(questions.TITLE), table], className="terms questions")
    )


def _component(view: View, part: Part) -> Child:
    match part:
        case Subheading():
            return html.H3(part.text)
        case Paragraph():
            return html.P(part.text, className=part.style)
        case Remark():
            return remark(part)
        case Facts():
            return facts(part.pairs)
        case ReportTable():
            return grid(view, part)
        case Chart():
            return _chart(view, part)
        case Chooser():
            links = {value: view.address.href(**{part.key: value}) for value in part.options}
            options = {links[value]: label for value, label in part.options.items()}
            return chooser(f"choose-{part.key}", part.label, options, links[part.chosen])
        case DatePicker():
            return _date_picker(view.address, part)
        case SignOff():
            return None
    assert_never(part)


def _chart(view: View, chart: Chart) -> Component:
    """The plots go side by side, or one under another on a narrow screen."""
    plots, graphs = [plot for row in chart.rows for plot in row], []
    for number, plot in enumerate(plots):
        drawn = figure(
            plot, tone_colours(view.accent), view.address.follow, len(plots) == 1 or not number
        )
        graph = dcc.Graph(
            id={"chart": f"{chart.key}-{number}"},
            figure=drawn,
            config=_PLOT_CONFIG,  # type: ignore[arg-type]
            responsive=True,
            style={"height": drawn["layout"]["height"]},
        )
        graphs.append(box("plot", html.Strong(plot.title) if len(plots) > 1 else None, graph))
    caption = chart.caption
    return box(
        "figure",
        html.H3(caption.title),
        note(caption.description),
        html.Div(
            graphs,
            id=f"chart-{chart.key}",
            className="plots",
            role="img",
            **attributes(aria_label=f"{caption.title}. {caption.description}"),
        ),
        box("card-foot", explained(chart.terms), html.P(caption.source, className="source")),
    )


def _date_picker(address: Address, part: DatePicker) -> Component:
    # Dash leaves "date" out of its list of types, but hands it to the browser all the same.
    field = dcc.Input(id="date", name="date", type="date", value=str(part.chosen), required=True)  # type: ignore[arg-type]
    steps = [
        html.A(text, id=key, href=address.href(date=str(to)), className="button quiet")
        for key, text, to in (
            ("earlier", words.EARLIER_CALL, part.earlier),
            ("later", words.LATER_CALL, part.later),
        )
        if to
    ]
    return html.Form(
        [
            box("field", html.Label(words.PICK_A_DATE, htmlFor="date"), field),
            html.Button(words.SHOW, id="show-date", type="submit", className="button"),
            box("steps", *steps),
        ],
        action=address.href(date=""),
        className="picker",
    )
