"""Every check on an asset's inputs, and what its flag does to a verdict."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from updown.models.checks.averaging import check_averaging
from updown.models.checks.benchmark_dates import check_benchmark_dates
from updown.models.checks.contradiction import check_contradiction
from updown.models.checks.evidence import Evidence
from updown.models.checks.leaks import check_leak
from updown.models.checks.pegging import check_pegging
from updown.models.checks.statements import check_revisions, check_timing, check_training
from updown.models.results import Check, Flag


@dataclass(frozen=True)
class InputCheck:
    """A `leak` makes every verdict suspect, a `doubt` only a win, and a `note` none.

    A check that `is_about_prices` bears on outside callers too, who never saw the other inputs.
    """

    code: str
    run: Callable[[Evidence], Check]
    effect: Literal["leak", "doubt", "note"]
    is_about_prices: bool = False


INPUT_CHECKS = (
    InputCheck("likely-leak", check_leak, "leak"),
    InputCheck("timing-unverified", check_timing, "doubt"),
    InputCheck("training-unverified", check_training, "doubt"),
    InputCheck("revised-series", check_revisions, "doubt"),
    InputCheck("averaged-prices", check_averaging, "doubt", is_about_prices=True),
    InputCheck("pegged-prices", check_pegging, "doubt", is_about_prices=True),
    InputCheck("benchmark-out-of-step", check_benchmark_dates, "doubt", is_about_prices=True),
    InputCheck("statement-contradicted", check_contradiction, "doubt", is_about_prices=True),
)
LEAKS = frozenset(check.code for check in INPUT_CHECKS if check.effect == "leak")
# With lines lost from the ledger, the correction may be too small for any caller.
LEDGER_DOUBTS = frozenset({"ledger-unmended"})
DOUBTS = LEDGER_DOUBTS.union(check.code for check in INPUT_CHECKS if check.effect == "doubt")
PRICE_FLAGS = frozenset(check.code for check in INPUT_CHECKS if check.is_about_prices)


def check_prices(evidence: Evidence) -> list[Check]:
    """The outcome of the checks that still apply where no model is fitted."""
    return [check.run(evidence) for check in INPUT_CHECKS if check.is_about_prices]


def check_inputs(evidence: Evidence) -> list[Check]:
    """The outcome of every check in the catalogue."""
    return [check.run(evidence) for check in INPUT_CHECKS]


def flags_of(checks: Sequence[Check]) -> list[Flag]:
    """The flag of each check that raised one."""
    return [Flag(each.code, figures=each.figures) for each in checks if each.status == "flagged"]
