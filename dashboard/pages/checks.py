"""The run's checks, led by any attempts that the ledger has recorded since it was saved."""

from updown.dashboard.pages import topic
from updown.dashboard.parts import Child, card
from updown.dashboard.sections import components
from updown.dashboard.view import View
from updown.reporting.findings import dashboard_words as words
from updown.reporting.findings.review import later_tables


def page(view: View) -> list[Child]:
    """The opening, the later attempts if there are any, and the sections."""
    tables = later_tables(view.asset, view.later)
    later = card(words.SINCE_THIS_RUN, *components(view, tables)) if tables else None
    return [*topic.opening(view), later, *topic.body(view)]
