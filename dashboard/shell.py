"""The frame around every page: the boundary, the links to pages, and the bar."""

from dash import dcc, html
from dash.development.base_component import Component

from updown.dashboard.address import Address
from updown.dashboard.figures import FONT
from updown.dashboard.pages import PAGES
from updown.dashboard.parts import Child, attributes, box
from updown.dashboard.view import View
from updown.reporting.findings import dashboard_words as words
from updown.reporting.findings import palette
from updown.reporting.findings.vocabulary import BOUNDARY

POLL_SECONDS = 20
LOGO_ROUTE = "logo.png"


def colour_variables() -> str:
    """The CSS that gives the style sheets the palette that the PDF uses."""
    colours = {
        "accent": palette.ACCENT,
        "ink": palette.INK,
        "muted": palette.MUTED,
        "rule": palette.RULE,
        "wash": palette.WASH,
        **palette.VERDICT_COLOURS,
        **{f"{verdict}-wash": colour for verdict, colour in palette.VERDICT_WASHES.items()},
    }
    variables = "".join(f"--{name}:{value};" for name, value in (colours | {"sans": FONT}).items())
    return f":root{{{variables}}}"


def index_page() -> str:
    """The HTML that Dash fills with its scripts and the layout."""
    return (
        '<!DOCTYPE html><html lang="en"><head>{%metas%}<title>{%title%}</title>'
        '<link rel="icon" href="assets/icon.svg">'
        f"<style>{colour_variables()}</style>"
        "{%css%}</head><body>{%app_entry%}{%config%}{%scripts%}{%renderer%}</body></html>"
    )


def layout() -> Component:
    """What is there before any page.

    Native lists suit a phone and a keyboard best. `assets/navigation.js` fills the bar's.
    """
    fields = [
        box(
            "field",
            html.Label(label, htmlFor=f"choose-{key}"),
            html.Select(id=f"choose-{key}"),
        )
        for key, label in words.CHOOSERS.items()
    ]
    return html.Div(
        [
            html.Aside(BOUNDARY, id="boundary", **attributes(aria_label="The limit of this study")),
            html.Header(
                [
                    html.A("Skip to the content", href="#content", className="skip"),
                    html.Div(masthead(Address()), id="masthead"),
                    html.Div(fields, id="bar", hidden=True),
                    html.P(words.NO_ANSWER, id="no-answer", role="alert", hidden=True),
                ]
            ),
            html.Main(html.P(words.LOADING, className="note"), id="content", tabIndex=-1),
            dcc.Location(id="url", refresh=False),
            dcc.Store(id="shown"),
            dcc.Store(id="runs-shown"),
            dcc.Store(id="runs-changed"),
            dcc.Interval(id="poll", interval=1_000 * POLL_SECONDS),
        ]
    )


def brand() -> Component:
    """The link home: to the list of studies or, if there is only one, to its Overview."""
    return html.A("updown", href=Address().href(), className="brand")


def masthead(address: Address) -> list[Child]:
    """The link home, and the links to a study's pages."""
    chosen = Address(study=address.study, run=address.run, asset=address.asset, model=address.model)
    links = [
        html.A(
            page.capitalize(),
            id=f"to-{page}",
            href=chosen.href(page=page),
            **attributes(aria_current="page" if page == address.page else "false"),
        )
        for page in PAGES
    ]
    return [brand(), html.Nav(links, **attributes(aria_label="Pages"))]


def owner_mark(view: View) -> Component:
    """The organisation's name and logo, as far as the study gives them."""
    organisation, logo = view.run.settings.report.organisation, None
    if any(source.role == "logo" for source in view.run.sources):
        source = Address(LOGO_ROUTE, run=view.entry.name).href()
        logo = html.Img(src=source, alt="" if organisation else words.LOGO)
    return box("owner", logo, html.Span(organisation) if organisation else None)
