"""The pieces that pages are made of. Text goes in as children, so it is never read as markup."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from updown.dashboard.charts.frame import Figure
from updown.models.results import Verdict
from updown.reporting.findings.palette import VERDICT_MARKS
from updown.reporting.findings.table import Caption
from updown.reporting.findings.vocabulary import GLOSSARY, VERDICT_LABELS

Child = Component | str | None
_PLOT_CONFIG: Any = {"displayModeBar": False, "showSendToCloud": False, "showTips": False}


def attributes(**values: str) -> dict[str, Any]:
    """`aria_label="x"` as the `aria-label` attribute."""
    return {name.replace("_", "-"): value for name, value in values.items()}


def box(style: str, *children: Child) -> Component:
    return html.Div([child for child in children if child is not None], className=style)


def card(title: str, *children: Child, anchor: str | None = None) -> Component:
    target: dict[str, Any] = {"id": anchor, "tabIndex": -1} if anchor else {}
    shown = [child for child in children if child is not None]
    return html.Section([html.H2(title), *shown], className="card", **target)


def heading(title: str, lead: str) -> Component:
    return box("heading", html.H1(title), html.P(lead))


def note(text: str) -> Component:
    return html.P(text, className="note")


def paragraphs(sentences: Iterable[str]) -> list[Component]:
    return [html.P(sentence) for sentence in sentences]


def notice(*children: Child, serious: bool = False) -> Component:
    return box("notice serious" if serious else "notice", *children)


def badge(verdict: Verdict) -> Component:
    return html.Span(
        VERDICT_LABELS[verdict],
        className=f"badge {verdict}",
        **attributes(data_mark=VERDICT_MARKS[verdict]),
    )


def facts(pairs: Mapping[str, str], style: str = "facts") -> Component:
    return html.Dl(
        [html.Div([html.Dt(term), html.Dd(text)]) for term, text in pairs.items()], className=style
    )


def explained(terms: Iterable[str]) -> Component | None:
    """Opens by touch and by keyboard, which a tooltip does not."""
    meanings = {term: GLOSSARY[term] for term in terms}
    if not meanings:
        return None
    summary = html.Summary(f"Terms: {', '.join(meanings)}")
    return html.Details([summary, facts(meanings)], className="terms")


def chart(
    key: str,
    caption: Caption,
    *figures: Figure,
    terms: Sequence[str] = (),
    before: Child = None,
    hint: str = "",
    wide: bool = False,
) -> Component:
    """Several figures go side by side, or one under another on a narrow screen.

    A `hint` is shown in place of a description that spells out the figures for a screen reader.
    A `wide` figure scrolls sideways rather than shrink past reading.
    """
    graphs = [
        dcc.Graph(
            id={"chart": f"{key}-{number}"},
            figure=figure,
            config=_PLOT_CONFIG,
            responsive=True,
            style={"height": figure["layout"]["height"]},
        )
        for number, figure in enumerate(figures)
    ]
    return card(
        caption.title,
        note(hint or caption.description),
        before,
        html.Div(
            graphs,
            id=f"chart-{key}",
            className="plots wide" if wide else "plots",
            tabIndex=0 if wide else None,
            role="img",
            **attributes(aria_label=f"{caption.title}. {caption.description}"),
        ),
        box("card-foot", explained(terms), html.P(caption.source, className="source")),
    )


def chooser(key: str, label: str, options: Mapping[str, str], chosen: str) -> Component:
    """A list that leads to the link picked. `options` maps each link to its label.

    `assets/navigation.js` fills it, as it does the bar's lists.
    """
    listed = json.dumps({"options": [*options.items()], "chosen": chosen})
    select = html.Select(id=key, **attributes(data_choice=listed))
    return box("field", html.Label(label, htmlFor=key), select)
