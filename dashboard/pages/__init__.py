"""The pages. Each is a function from a view of the findings to components."""

from collections.abc import Callable

from dashboard.address import OVERVIEW
from dashboard.pages import blocks, calendar, checks, history, inputs, models, overview
from dashboard.parts import Child
from dashboard.view import View

PAGES: dict[str, Callable[[View], list[Child]]] = {
    OVERVIEW: overview.page,
    "blocks": blocks.page,
    "calendar": calendar.page,
    "models": models.page,
    "data": inputs.page,
    "checks": checks.page,
    "history": history.page,
}
