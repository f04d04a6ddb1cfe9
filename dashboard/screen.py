"""Everything that changes with the address: the page, the links to other pages, and the bar."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import TypedDict

from dash import html

from updown.dashboard.address import OVERVIEW, Address
from updown.dashboard.catalogue import Listing
from updown.dashboard.pages import PAGES
from updown.dashboard.parts import Child, card, heading, note, notice
from updown.dashboard.view import View, resolve, run_labels
from updown.data.errors import InputError
from updown.reporting.findings import dashboard_words as words
from updown.reporting.findings.vocabulary import model_name


class Choice(TypedDict):
    """One list of the bar: each option's link and label, and the link of the one shown."""

    options: list[tuple[str, str]]
    chosen: str


@dataclass(frozen=True)
class Screen:
    title: str
    content: list[Child]
    address: Address
    choices: dict[str, Choice] = field(default_factory=dict)


def screen(listing: Listing, address: Address) -> Screen:
    """A damaged file spoils only the pages that need it: the bar still leads to the others."""
    damaged = _damaged(listing)
    if not listing.entries:
        steps = card("Make a run", html.Pre(words.EMPTY_COMMAND), note(words.EMPTY_DEMO))
        content = [heading(words.EMPTY_TITLE, words.EMPTY_LEAD), damaged, steps]
        return Screen("updown", content, address)
    try:
        view = resolve(listing, address)
    except InputError as error:  # The run was removed a moment ago.
        return Screen("updown", [heading(words.UNREADABLE, str(error))], address)
    try:
        body = PAGES[address.page](view)
    except InputError as error:
        body = [heading(words.UNREADABLE, str(error))]
    content = [
        *(notice(html.P(text), serious=True) for text in view.notices),
        damaged,
        _older(view),
        *body,
        note(words.run_line(view.run)),
    ]
    title = f"{address.page.capitalize()} · {view.run.title} · updown"
    return Screen(title, content, view.address, _choices(view))


def _damaged(listing: Listing) -> Child:
    if not listing.damaged:
        return None
    reasons = html.Ul([html.Li(reason) for reason in listing.damaged.values()])
    return notice(html.Details([html.Summary(words.damaged_runs([*listing.damaged])), reasons]))


def _older(view: View) -> Child:
    latest = view.history[-1]
    if latest is view.entry:
        return None
    link = html.A("Show the latest run", href=view.href_in(latest))
    return notice(html.P([words.older_run(latest.as_of), " ", link]))


def _choices(view: View) -> dict[str, Choice]:
    address = view.address
    titles = {entry.study: entry.title for entry in view.listing.entries}
    uses, labels = Counter(titles.values()), run_labels(view.history)
    # Another asset may have other blocks and features, but every asset has every date.
    whole = replace(address, block="", feature="", against="")
    lists = {
        "study": {
            name: (Address(address.page, name).href(), title if uses[title] == 1 else name)
            for name, title in sorted(titles.items())
        },
        "run": {e.name: (view.href_in(e), labels[e.name]) for e in reversed(view.history)},
        "asset": {
            name: (link, name) for name, link in whole.hrefs("asset", view.entry.standings).items()
        },
        "model": {name: (address.href(model=name), model_name(name)) for name in view.asset.models},
    }
    if address.page == OVERVIEW and len(view.run.assets) > 1:
        lists["asset"] = {"": (whole.href(asset="", model=""), words.ALL_ASSETS)} | lists["asset"]
    if not address.model:
        lists["model"] = {"": (address.href(), words.ALL_MODELS)}
    return {
        key: Choice(options=list(options.values()), chosen=options[vars(address)[key]][0])
        for key, options in lists.items()
    }
