"""What a check may look at."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from updown.data.assets import Asset, OutsideSeries
from updown.data.examples import Examples
from updown.models.evaluation import Evaluation


@dataclass(frozen=True)
class Training:
    """The data that the own `code` of a `model`, or else of features, `opens` for itself.

    The author states that it holds nothing after `until`. Those in `later` plainly do.
    """

    code: str
    model: str | None
    opens: list[str]
    until: date | None
    later: list[str]


@dataclass(frozen=True)
class Statements:
    """What the study's author vouches for. `never_revised` names outside series."""

    timing: str | None = None
    closes: str | None = None
    never_revised: frozenset[str] = frozenset()
    payouts: str | None = None
    trainings: Sequence[Training] = ()


@dataclass(frozen=True)
class Evidence:
    """One asset's inputs, with `asset` as its file had it, before any resampling.

    The examples from `first_test_row` on are being scored. There is no `evaluation` while the
    test is closed, or if no model is fitted.
    """

    asset: Asset
    examples: Examples
    first_test_row: int
    series: Sequence[OutsideSeries] = ()
    statements: Statements = Statements()
    evaluation: Evaluation | None = None
