"""The pages. Each is a function from a view of the findings to components."""

from collections.abc import Callable

from updown.dashboard.address import OVERVIEW
from updown.dashboard.pages import checks, history, overview, topic
from updown.dashboard.parts import Child
from updown.dashboard.view import View

PAGES: dict[str, Callable[[View], list[Child]]] = {
    OVERVIEW: overview.page,
    **dict.fromkeys(("blocks", "calendar", "models", "data"), topic.page),
    "checks": checks.page,
    "history": history.page,
}
