"""Whose call each row of a file is, and which of the study's assets it is about."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from updown.data.asset_names import AssetFinder, ticker_key, ticker_of
from updown.data.errors import InputError
from updown.data.reading import limits
from updown.data.reading.dates import Positions
from updown.data.reading.layout import rows_by_ticker
from updown.data.reading.remarks import listed, quoted
from updown.data.reading.sheet import Sheet
from updown.data.reading.vendors import folded

MOST_RECORDS = 20_000


@dataclass(frozen=True)
class Part:
    """The `rows` of one `column` that hold one caller's calls on one ticker, in the file's order.

    `asset` is the ticker's name in the study, or None if it has no prices.
    """

    caller: str
    ticker: str
    rows: Positions
    column: int = 0
    asset: str | None = None


def parts_of(
    sheet: Sheet, whose: int | None, ticker: int | None, assets: AssetFinder
) -> list[Part]:
    """Part the rows by the columns of callers and of tickers. "Ann Lee" is "ann lee"."""
    tickers = _by_name(sheet, ticker, lambda name: assets.name_of(name) or ticker_key(name))
    names, numbers = list(tickers), np.zeros(len(sheet), dtype=np.intp)
    for number, rows in enumerate(tickers.values()):
        numbers[rows] = number
    parts = []
    for caller, rows in _by_name(sheet, whose, folded).items():
        by_ticker = rows[np.argsort(numbers[rows], kind="stable")]
        for own in np.split(by_ticker, np.flatnonzero(np.diff(numbers[by_ticker])) + 1):
            parts.append(Part(caller, names[numbers[own[0]]], own))
        limits.within(len(parts), MOST_RECORDS, "records of a caller on an asset")
    return parts


def _by_name(sheet: Sheet, column: int | None, key: Callable[[str], str]) -> dict[str, Positions]:
    """The rows of the names that share a key, under their commonest spelling."""
    spellings: dict[str, list[tuple[str, Positions]]] = {}
    for name, rows in rows_by_ticker(sheet, column).items():
        spellings.setdefault(key(name) or name, []).append((name, rows))
    merged = {}
    for found in spellings.values():
        name, _ = min(found, key=lambda each: (-len(each[1]), each[0]))
        merged[name] = np.sort(np.concatenate([rows for _, rows in found]))
    return merged


def in_columns(parts: Sequence[Part], headers: dict[int, str], assets: AssetFinder) -> list[Part]:
    """Each part in each column of calls. The `headers` name assets, or else several callers."""
    limits.within(len(parts) * len(headers), MOST_RECORDS, "records of a caller on an asset")
    is_grid = not any(part.ticker for part in parts) and any(map(assets.name_of, headers.values()))
    found = []
    for column, header in headers.items():
        for part in parts:
            if is_grid:
                found.append(replace(part, column=column, ticker=header))
            else:
                caller = f"{part.caller} {header}".strip() if len(headers) > 1 else part.caller
                found.append(replace(part, column=column, caller=caller))
    return found


def with_assets(parts: Sequence[Part], assets: AssetFinder) -> list[Part]:
    """Each part with its asset. One file of prices that names no ticker serves any one ticker."""
    tickers = sorted({part.ticker for part in parts})
    found = {ticker: assets.name_of(ticker) for ticker in tickers}
    if assets.only and len(tickers) == 1 and not (tickers[0] and ticker_of(assets.only)):
        found = {tickers[0]: assets.only.name}
    elif tickers == [""]:
        raise InputError(
            "the study has several assets, and the file does not say which it calls. Add a ticker "
            "column, or head each column of calls with its asset's name."
        )
    elif "" in tickers:
        raise InputError("some calls have no ticker. Fill it in on every row.")
    if not any(found.values()):
        names = [ticker_of(assets.only) or assets.only.name] if assets.only else list(assets.assets)
        raise InputError(
            f"its calls are on {listed(tickers)}, and the prices are of {listed(names)}. Give the "
            "prices of what it calls. If they are, name them under [[data]] in a study, as in "
            f"name = {quoted(tickers[0])}."
        )
    return [replace(part, asset=found[part.ticker]) for part in parts]
