"""Whether a set of assets was picked from a larger one by results that were already known.

Of thirty random walks, the best five look skilful together. Counting the five as a second pooled
attempt does not pay for that choice, so it is flagged.
"""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from statistics import fmean

from updown.models.results import Flag
from updown.study.format.looks import AssetLook, Look
from updown.study.ledger.attempts import Attempt, is_pooled

# The choice is in doubt if it accounts for more than this share of the mean edge that was seen.
CHOSEN_SHARE = 0.25
EXAMPLES = 3


def _seen_before(
    looks: Sequence[Look | None], own: Look, markets: Mapping[str, str]
) -> dict[str, AssetLook]:
    """Each market's newest result from before this set was first pooled.

    A set that shares no market with this one is another study's, and was no part of the choice.
    """
    members = {asset.attempt for asset in own.assets}
    start = min(asset.ranges["test"][0] for asset in own.assets)
    seen: dict[str, AssetLook] = {}
    # By time, since a mended ledger has another folder's looks at its end.
    timed = sorted(filter(None, looks), key=lambda look: look.opened)
    repeats = (e for e in timed if is_pooled(e) and {a.attempt for a in e.assets} == members)
    first = next(repeats, own)
    for look in takewhile(lambda look: not look.entered_with(first), timed):
        attempts = {asset.attempt for asset in look.assets}
        if len(attempts) == 1 or attempts & markets.keys():
            for asset in look.assets:
                if asset.edges and asset.ranges["test"][1] >= start:
                    seen[markets.get(asset.attempt, f"left out {asset.asset}")] = asset
    return seen


def selection_flags(
    looks: Sequence[Look | None], attempts: Mapping[str, Attempt], own: Look
) -> list[Flag]:
    """`assets-chosen`, if leaving out known assets is what made a model's mean edge look good."""
    if not is_pooled(own):
        return []
    members = {asset.attempt for asset in own.assets}
    markets = {other: each for each in members for other in attempts[each].relatives}
    seen = _seen_before(looks, own, markets | {each: each for each in members})
    kept = [asset for market, asset in seen.items() if market in members]
    left_out = [asset.asset for market, asset in seen.items() if market not in members]
    if not (kept and left_out):
        return []

    def mean_edge(assets: Sequence[AssetLook], model: str) -> float:
        return fmean(asset.edges[model] for asset in assets if model in asset.edges)

    best = max(sorted({m for a in kept for m in a.edges}), key=lambda m: mean_edge(kept, m))
    of_kept, of_all = mean_edge(kept, best), mean_edge(list(seen.values()), best)
    gain = (of_kept - of_all) * len(kept) / len(members)
    if of_kept <= 0 or gain <= CHOSEN_SHARE * of_kept:
        return []
    figures = {
        "left_out": len(left_out),
        "examples": left_out[:EXAMPLES],
        "edge_of_kept": round(of_kept, 4),
        "edge_of_all": round(of_all, 4),
    }
    return [Flag("assets-chosen", figures=figures)]
