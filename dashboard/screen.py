"""Everything that changes with the address: the page, the masthead and the bar."""

from dataclasses import dataclass, field

from dash import html
from dash.development.base_component import Component

from updown.dashboard import bar
from updown.dashboard.address import Address
from updown.dashboard.pages import PAGES, studies
from updown.dashboard.parts import Child, attributes, box, card, heading, note, notice
from updown.dashboard.shell import brand, masthead, owner_mark
from updown.dashboard.view import View, resolve, study_of
from updown.data.errors import InputError
from updown.reporting.findings import dashboard_words as words
from updown.reporting.findings.palette import ACCENT
from updown.reporting.findings.review import review_label
from updown.reporting.findings.status import TITLE
from updown.reporting.findings.vocabulary import not_here
from updown.study.history.index import Listing


@dataclass(frozen=True)
class Screen:
    """One answer to the browser. `title` is the tab's, and `choices` fills the bar.

    `study` is the one that is shown, if any is.
    """

    content: list[Child]
    masthead: list[Child]
    title: str = "updown"
    accent: str = ACCENT
    choices: dict[str, bar.Choice] = field(default_factory=dict)
    study: str = ""


def screen(listing: Listing, address: Address) -> Screen:
    """A damaged file spoils only the pages that need it: the bar still leads to the others."""
    damaged = _damaged(listing)
    if not listing.entries:
        steps = card("Make a run", html.Pre(words.EMPTY_COMMAND), note(words.EMPTY_DEMO))
        content = [heading(words.EMPTY_TITLE, words.EMPTY_LEAD), damaged, steps]
        return Screen(content, masthead(address))
    if study_of(listing, address) is None:
        return _every_study(listing, address)
    try:
        view = resolve(listing, address)
    except InputError as error:  # The run was removed a moment ago.
        return Screen([heading(words.UNREADABLE, str(error))], masthead(address))
    try:
        body = PAGES[address.page](view)
    except InputError as error:
        body = [heading(words.UNREADABLE, str(error))]
    content = [
        _context(view),
        *(notice(html.P(text), serious=True) for text in view.notices),
        damaged,
        _older(view),
        *body,
        note(words.run_line(view.run)),
    ]
    return Screen(
        content,
        [*masthead(view.address), owner_mark(view)],
        f"{address.page.capitalize()} · {view.run.title} · updown",
        view.accent,
        bar.choices(view),
        view.address.study,
    )


def _every_study(listing: Listing, address: Address) -> Screen:
    """No study is picked for the viewer, even where a link names one that has gone."""
    asked = {"study": address.study, "run": address.run}
    absent = [notice(not_here(kind, name), serious=True) for kind, name in asked.items() if name]
    content = [*absent, _damaged(listing), *studies.page(listing, address.page)]
    return Screen(content, [brand()], f"{TITLE} · updown")


def _context(view: View) -> Component:
    """Which report this is, and the two links to keep. The one in the address bar is marked."""
    links = [
        html.A(text, id=key, href=href, **attributes(aria_current=str(is_current).lower()))
        for key, text, href, is_current in (
            ("link-latest", words.LINK_TO_LATEST, view.latest_href, not view.address.run),
            ("link-this", words.LINK_TO_THIS, view.pinned.href(), bool(view.address.run)),
        )
    ]
    line = words.report_line(view.summary.title, view.run, review_label(view.later))
    return box(
        "context",
        html.P(line, className="eyebrow"),
        box("links", html.Span(words.LINK_TO), *links),
    )


def _damaged(listing: Listing) -> Child:
    if not listing.damaged:
        return None
    reasons = html.Ul([html.Li(reason) for reason in listing.damaged.values()])
    return notice(html.Details([html.Summary(words.damaged_runs([*listing.damaged])), reasons]))


def _older(view: View) -> Child:
    latest = view.history[-1]
    if latest is view.entry:
        return None
    link = html.A(words.SHOW_LATEST, href=view.latest_href)
    return notice(html.P([words.older_run(view.entry.as_of, latest.as_of), " ", link]))
