"""Finding the asset that a ticker in another file means."""

import re
from collections.abc import Sequence

from updown.data.assets import Asset, Prices
from updown.data.reading.vendors import folded

# An exchange before or after a ticker, as in NASDAQ:AAPL, 000973.SZ and AAPL US Equity.
_EXCHANGE = re.compile(r"^[A-Z]+:|\.([A-Z]{2,3}|[LTON])$|( [A-Z]{2})? (?i:equity|index)$| US$")
# Short names of files that are no ticker.
_PLAIN_NAMES = frozenset(
    {"index", "data", "close", "price", "stock", "fund", "asset", "daily", "bars"}
)


def ticker_key(ticker: str) -> str:
    """What two spellings of a ticker share. A spreadsheet drops leading zeros, or adds ".0".

    >>> ticker_key("000973"), ticker_key("973.0"), ticker_key("brk-b")
    ('973', '973', 'brkb')
    """
    number = re.fullmatch(r"'?0*(\d+)(\.0+(e0)?)?", ticker)
    return number[1] if number else folded(ticker)


def ticker_of(asset: Asset) -> str:
    """The ticker that an asset's file gives it, inside or as its name. It may give none."""
    if isinstance(asset, Prices) and asset.filed.ticker:
        return asset.filed.ticker
    if re.fullmatch(r"[a-z]{1,5}", asset.name) and asset.name not in _PLAIN_NAMES:
        return asset.name
    found = re.search(r"(?<![A-Za-z\d])[A-Z][A-Z\d]{0,5}(?![A-Za-z\d])|^\d{4,6}$", asset.name)
    return found[0] if found else ""


class AssetFinder:
    """Looks tickers up among a study's `assets`: exactly, or else where only one can be meant.

    `only` is the study's one asset, unless it has others, read or not.
    """

    def __init__(self, assets: Sequence[Asset], has_unread: bool = False) -> None:
        self.only = assets[0] if len(assets) == 1 and not has_unread else None
        self.assets = {asset.name: asset for asset in assets}
        self._by_key: dict[str, set[str]] = {}
        self._by_bare_key: dict[str, set[str]] = {}
        for asset in assets:
            is_named_inside = isinstance(asset, Prices) and bool(asset.filed.ticker)
            own = ticker_of(asset) if is_named_inside or self.only else ""
            for name in filter(None, (asset.name, own)):
                self._by_key.setdefault(ticker_key(name), set()).add(asset.name)
                bare = ticker_key(_EXCHANGE.sub("", name))
                self._by_bare_key.setdefault(bare, set()).add(asset.name)

    def name_of(self, ticker: str) -> str | None:
        """The name of the asset, or None. Two different exchanges are two different tickers."""
        if ticker in self.assets:
            return ticker
        key, bare = ticker_key(ticker), ticker_key(_EXCHANGE.sub("", ticker))
        found = self._by_key.get(key) or self._by_key.get(bare) or self._by_bare_key.get(key, set())
        return next(iter(found)) if key and len(found) == 1 else None

    def is_yield(self, name: str) -> bool:
        """Whether the asset of this name is a yield or a spread, and no price."""
        asset = self.assets.get(name)
        return isinstance(asset, Prices) and asset.filed.is_yield
