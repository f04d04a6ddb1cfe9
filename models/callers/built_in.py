"""The callers that a study can name in `use`, other than the families and their ensembles."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from updown.data.assets import Asset
from updown.data.examples import Examples
from updown.data.identity import Identity
from updown.models.callers.fitted import Caller
from updown.models.callers.shared_fit import SHARED, SHARED_IDENTITY, SharedFit
from updown.models.checks.across_assets import check_across_assets
from updown.models.market import Market
from updown.models.results import Check

Build = Callable[[Asset], Examples]


@dataclass(frozen=True)
class BuiltInCaller:
    """How to `make` a caller from every asset of a run, and what it tells the ledger.

    The future audit rewrites one asset at a time. A caller that reads other assets than the one
    it calls therefore brings an `audit` of its own.
    """

    make: Callable[[Sequence[Market]], Caller]
    identity: Identity
    audit: Callable[[Any, Build], Check] | None = None


BUILT_IN_CALLERS = {SHARED: BuiltInCaller(SharedFit, SHARED_IDENTITY, check_across_assets)}


def make_callers(names: Iterable[str], markets: Sequence[Market]) -> list[Caller]:
    """The callers of these names, ready to call any of the `markets`."""
    return [BUILT_IN_CALLERS[name].make(markets) for name in names]


def audit_callers(callers: Iterable[Caller], build: Build) -> list[Check]:
    """The audits that the callers bring. `build` makes an asset's examples."""
    audits = [(caller, BUILT_IN_CALLERS[caller.name].audit) for caller in callers]
    return [audit(caller, build) for caller, audit in audits if audit]
