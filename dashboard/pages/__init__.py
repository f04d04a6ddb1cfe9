"""The pages. Each is a function from a view of the findings to components."""

from collections.abc import Callable

from updown.dashboard.address import OVERVIEW
from updown.dashboard.pages import blocks, calendar, checks, history, inputs, models, overview
from updown.dashboard.parts import Child
from updown.dashboard.view import View

PAGES: dict[str, Callable[[View], list[Child]]] = {
    OVERVIEW: overview.page,
    "blocks": blocks.page,
    "calendar": calendar.page,
    "models": models.page,
    "data": inputs.page,
    "checks": checks.page,
    "history": history.page,
}
