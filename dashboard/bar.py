"""The lists that choose a study, run, asset and model. One that offers no choice is left out."""

from collections import Counter
from dataclasses import replace
from typing import TypedDict

from updown.dashboard.address import Address
from updown.dashboard.view import View
from updown.reporting.findings import dashboard_words as words
from updown.reporting.findings.vocabulary import model_name

# By each option's name, its link and its label.
Options = dict[str, tuple[str, str]]


class Choice(TypedDict):
    """One list of the bar: each option's link and label, and the link of the one shown."""

    options: list[tuple[str, str]]
    chosen: str


def choices(view: View) -> dict[str, Choice]:
    """The lists that this page needs, by their key."""
    lists = {
        "study": (_studies(view), view.address.study),
        "run": (_runs(view), view.entry.name),
        "asset": (_assets(view), view.address.asset),
        "model": (_models(view), view.model),
    }
    return {
        key: Choice(options=list(options.values()), chosen=options[chosen][0])
        for key, (options, chosen) in lists.items()
        if len(options) > 1
    }


def _studies(view: View) -> Options:
    titles = {entry.study: entry.title for entry in view.listing.entries}
    uses = Counter(titles.values())
    return {
        name: (Address(view.address.page, name).href(), title if uses[title] == 1 else name)
        for name, title in sorted(titles.items())
    }


def _runs(view: View) -> Options:
    """Choosing the latest run goes back to following the latest."""
    *earlier, latest = view.history
    options = {latest.name: (view.latest_href, view.labels[latest.name])}
    for entry in reversed(earlier):
        options[entry.name] = view.address.follow(view.link_to(entry)), view.labels[entry.name]
    return options


def _assets(view: View) -> Options:
    if not view.entry.is_universe:
        return {}
    # Another asset may have other blocks and features, but every asset has every date.
    address, model = replace(view.address, block="", feature="", against=""), view.address.model
    together = address.href(asset="", model=model if model in view.entry.pooled else "")
    links = address.hrefs("asset", view.entry.results)
    for name, results in view.entry.results.items():
        if model and model not in results:
            links[name] = address.href(asset=name, model="")
    return {"": (together, words.ALL_ASSETS)} | {name: (to, name) for name, to in links.items()}


def _models(view: View) -> Options:
    if not view.is_about_a_model:
        return {}
    return {name: (view.address.href(model=name), model_name(name)) for name in view.models}
