"""One asset, ready to be evaluated."""

from dataclasses import dataclass

from updown.data.assets import Asset
from updown.data.examples import Examples
from updown.models.calendar import Calendar


@dataclass(frozen=True)
class Market:
    """An asset as its file had it, the examples made from it, and their calendar."""

    asset: Asset
    examples: Examples
    calendar: Calendar
