"""The pieces that pages are made of. Text goes in as children, so it is never read as markup."""

import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from dash import html
from dash.development.base_component import Component
from plotly.io.json import to_json_plotly

from updown.models.results import Standing
from updown.reporting.findings.palette import VERDICT_MARKS
from updown.reporting.findings.vocabulary import GLOSSARY, VERDICT_LABELS

Child = Component | str | None


def as_sent(children: Child | list[Child]) -> Any:
    """Components as the JSON that a browser gets. Keeping that saves writing them out again."""
    return json.loads(to_json_plotly(children))


def attributes(**values: str) -> dict[str, Any]:
    """`aria_label="x"` as the `aria-label` attribute."""
    return {name.replace("_", "-"): value for name, value in values.items()}


def box(style: str, *children: Child) -> Component:
    """A div of one style, without the children that are None."""
    return html.Div([child for child in children if child is not None], className=style)


def card(title: str, *children: Child, anchor: str | None = None) -> Component:
    """A titled section of a page. A link may scroll to its `anchor`."""
    target: dict[str, Any] = {"id": anchor, "tabIndex": -1} if anchor else {}
    shown = [child for child in children if child is not None]
    return html.Section([html.H2(title), *shown], className="card", **target)


def heading(title: str, lead: str) -> Component:
    """A page's title, with one sentence under it."""
    return box("heading", html.H1(title), html.P(lead))


def note(text: str) -> Component:
    """A paragraph in small type."""
    return html.P(text, className="note")


def notice(*children: Child, serious: bool = False) -> Component:
    """Something that the viewer should not miss."""
    return box("notice serious" if serious else "notice", *children)


def badge(verdict: Standing, label: str = "") -> Component:
    """A verdict, in its colour and with its mark."""
    return html.Span(
        label or VERDICT_LABELS[verdict],
        className=f"badge {verdict}",
        **attributes(data_mark=VERDICT_MARKS[verdict]),
    )


def facts(pairs: Mapping[str, str], style: str = "facts") -> Component:
    """Short headings, each beside its text."""
    return html.Dl(
        [html.Div([html.Dt(term), html.Dd(text)]) for term, text in pairs.items()], className=style
    )


def explained(terms: Iterable[str]) -> Child:
    """Opens by touch and by keyboard, which a tooltip does not."""
    distinct = tuple(dict.fromkeys(terms))
    return _explained(distinct) if distinct else None


@lru_cache(maxsize=256)
def _explained(terms: tuple[str, ...]) -> Any:
    summary, meanings = html.Summary(f"Terms: {', '.join(terms)}"), {t: GLOSSARY[t] for t in terms}
    return as_sent(html.Details([summary, facts(meanings)], className="terms"))


def chooser(key: str, label: str, options: Mapping[str, str], chosen: str) -> Component:
    """A list that leads to the link picked. `options` maps each link to its label.

    `assets/navigation.js` fills it, as it does the bar's lists.
    """
    listed = json.dumps({"options": [*options.items()], "chosen": chosen})
    select = html.Select(id=key, **attributes(data_choice=listed))
    return box("field", html.Label(label, htmlFor=key), select)
