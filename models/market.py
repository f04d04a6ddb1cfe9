"""One asset, ready to be evaluated."""

from dataclasses import dataclass
from functools import cached_property

from updown.data.assets import Asset
from updown.data.examples import Examples
from updown.models.calendar import Block, Calendar, make_blocks
from updown.models.score_table import stretches_of


@dataclass(frozen=True)
class Market:
    """An asset as its file had it, the examples made from it, and their calendar."""

    asset: Asset
    examples: Examples
    calendar: Calendar

    @cached_property
    def stretches(self) -> list[Block]:
        """The rows that each fit calls."""
        return stretches_of(make_blocks(self.examples, self.calendar))
