"""The models of a study that are fitted on every asset's rows."""

from collections.abc import Sequence

from updown.data.identity import Identity
from updown.models.callers.shared_family import SharedFamily, shared_identity
from updown.models.callers.shared_fit import SHARED, SHARED_IDENTITY, SharedRidge
from updown.models.callers.shared_rows import SharedModel
from updown.models.fitting import Runner, run_here
from updown.models.market import Market
from updown.models.score_table import Method


def shared_identities(method: Method) -> dict[str, Identity]:
    """What each of them tells the ledger."""
    ridge = {SHARED: SHARED_IDENTITY} if SHARED in method.across_assets else {}
    return ridge | {family.name: shared_identity(family) for family in method.shared_families}


def fit_shared_models(
    method: Method, markets: Sequence[Market], run: Runner = run_here
) -> list[SharedModel]:
    """Those that the method names as `across_assets`, ready to call any of the `markets`."""
    families = {family.name: family for family in method.shared_families}
    return [
        SharedRidge.fitted_on(markets)
        if name == SHARED
        else SharedFamily(families[name], method.preparation, markets, run)
        for name in method.across_assets
    ]
