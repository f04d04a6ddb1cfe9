"""Which columns of a file of calls hold the calls, and which say whose they are and on what."""

import re
from collections.abc import Sequence

import numpy as np

from updown.data.asset_names import AssetFinder
from updown.data.assets import ReadOptions
from updown.data.call_records import CallOptions
from updown.data.errors import InputError
from updown.data.reading.call_values import IN_A_STUDY, Cells, look_like_probabilities
from updown.data.reading.call_words import (
    DOWN_WORDS,
    UP_WORDS,
    header_side,
    header_words,
    says_probability,
    word_set,
)
from updown.data.reading.layout import one_column, ticker_column
from updown.data.reading.numbers import numbers_or_gaps
from updown.data.reading.remarks import listed
from updown.data.reading.sheet import Sheet
from updown.data.reading.vendors import folded, roles_of

# Headers of a column that says whose call a row is, best first.
CALLER_HEADERS = (
    "caller", "analyst", "manager", "forecaster", "strategist", "vendor", "analystname",
    "managername", "firm", "broker", "brokerage", "brokername", "firmname", "analystfirm",
    "researchfirm", "gradingcompany", "house", "institution", "contributor", "author", "model",
    "strategy",
)  # fmt: skip
ASSET_HEADERS = word_set("assetclass sector industry region country currency commodity underlying")
# The words that name a column of calls, best first. Beside a better one, a column is left out.
CALL_WORDS = (
    word_set("call calls signal signals"),
    word_set("recommendation rec prediction predicted pred view stance"),
    word_set("rating grade forecast outlook opinion"),
    word_set("direction position side action trade"),
)
# Beside "FromGrade" or "Old rating", these mark the one that holds.
_NEW = word_set("to new current")
_PRICE_FORECASTS = word_set("target pt forecast predicted prediction fair")
# Words in the headers of columns that come beside calls, and are none themselves.
_EARLIER = word_set("from old prior previous prev last")
_BESIDE = _EARLIER | word_set(
    """actual outcome result realised realized correct hit right wrong win won success worked
    accuracy error confidence conviction strength target stop stoploss size weight pnl profit
    horizon comment comments note notes reason id date time price entry exit label true truth went
    rose fell was performance perf"""
)
_RETURNS = word_set("return returns ret change chg move gain fwd forward later after")
_PERIOD = re.compile(r"(?i)\d[ _-]?(d|w|m|y|day|wk|week|mo|month|yr|year)s?(?![a-z])|t ?\+ ?\d")
_MARKET_ROLES = frozenset({"open", "high", "low", "close", "adjusted", "volume", "return", "other"})
_OF_A_PROBABILITY = (
    UP_WORDS | DOWN_WORDS | word_set("p prob proba probability chance likelihood of a the pct")
)


def caller_column(sheet: Sheet, others: Sequence[Cells], header: str | None) -> int | None:
    """The column of callers' names: the one that the user named, or the best of the `others`."""
    if header is not None:
        return one_column(sheet, header, "columns.caller")
    found = [
        (CALLER_HEADERS.index(folded(each.header)), each.at)
        for each in others
        if folded(each.header) in CALLER_HEADERS and not (each.are_words or each.are_numbers)
    ]
    return min(found)[1] if found else None


def asset_column(
    sheet: Sheet, options: ReadOptions, dates: int, others: Sequence[Cells], assets: AssetFinder
) -> int | None:
    """The column of tickers. One that names the study's assets needs no telling header."""
    if "ticker" in options.columns:
        return ticker_column(sheet, options, dates)
    ranks = {each.at: roles_of(each.header).get("ticker", 3) for each in others}
    ranks |= {each.at: 1.5 for each in others if folded(each.header) in ASSET_HEADERS}
    # N, EW and ADD are tickers as well as calls.
    texts = [each for each in others if ranks[each.at] < 1 or (each.filled and not each.are_words)]
    texts = [each for each in texts if ranks[each.at] < 2 or not each.are_numbers]
    texts.sort(key=lambda each: ranks[each.at])
    for each in texts:
        names = sheet.coded(each.at)[1][:2_000].to_pylist()
        known = sum(assets.name_of(name) is not None for name in names)
        if 2 * known > len(names) or (known and ranks[each.at] < 3):
            return each.at
    if texts and ranks[texts[0].at] < 1.5 and not assets.name_of(texts[0].header):
        return texts[0].at
    found = ticker_column(sheet, options, dates)
    return found if found in [each.at for each in texts] else None


def _is_beside_calls(cells: Cells) -> bool:
    """Whether the header says that it holds a price, what came of a call, or how sure it was."""
    words = header_words(cells.header) - {"true"} if cells.are_words else header_words(cells.header)
    is_forecast = says_probability(cells.header) or any(words & tier for tier in CALL_WORDS[1:3])
    if words & (_BESIDE - {"price"} if is_forecast else _BESIDE):
        return True
    if is_forecast or (words & CALL_WORDS[0] and not words & _RETURNS):
        return False
    # "10Y" heads an asset in a grid of views, and "1-Week" the return that followed a call.
    is_period = bool(_PERIOD.search(cells.header)) and not cells.kinds - {"answer"}
    return is_period or bool(words & _RETURNS or _MARKET_ROLES & roles_of(cells.header).keys())


def _rank(cells: Cells) -> int | None:
    """How plainly the header names calls: lower is plainer. "Acme view" is as plain as "Call"."""
    words = header_words(cells.header)
    tier = next((number for number, tier in enumerate(CALL_WORDS) if words & tier), None)
    if tier is None:
        return None
    if words & _NEW:
        return -1
    is_own = len(words) > 1 and bool(cells.kinds - {"answer"}) and tier < len(CALL_WORDS) - 1
    return 0 if is_own else tier


def _best_named(columns: Sequence[Cells]) -> list[Cells]:
    ranks = [_rank(each) for each in columns]
    best = min((rank for rank in ranks if rank is not None), default=0)
    named = [each for each, rank in zip(columns, ranks, strict=True) if rank == best]
    # Numbers beside a column of words may be anything, such as the return that followed.
    plain = [each for each in named if _plainly_holds_calls(each)]
    return plain or named


def _plainly_holds_calls(cells: Cells) -> bool:
    if not cells.are_numbers:
        return cells.are_words
    numbers = numbers_or_gaps(cells.rest, cells.at, ".")
    if np.isnan(numbers).all() or not cells.rest.is_bare_csv:
        numbers = np.where(np.isnan(numbers), numbers_or_gaps(cells.rest, cells.at, ","), numbers)
    found = numbers[~np.isnan(numbers)]
    if not len(found) or says_probability(cells.header):
        return bool(len(found))
    are_steps = np.isin(found, (0, 1)).all() or (
        np.isin(found, range(-3, 4)).all() and min(found) < 0
    )
    return bool(are_steps or look_like_probabilities(cells, found))


def _is_only_a_probability(cells: Cells) -> bool:
    return says_probability(cells.header) and header_words(cells.header) <= _OF_A_PROBABILITY


def call_columns(others: Sequence[Cells], options: CallOptions, assets: AssetFinder) -> list[Cells]:
    """The columns that plainly hold calls, or that a header or the study's keys point to."""
    filled = [each for each in others if each.filled]
    on_assets = [each for each in filled if assets.name_of(each.header)]
    possible = [each for each in filled if each in on_assets or not _is_beside_calls(each)]
    numeric = [each for each in possible if each.are_numbers]
    if options.numbers == "price":
        forecasts = [
            each
            for each in filled
            if each.are_numbers
            and header_words(each.header) & _PRICE_FORECASTS
            and not header_words(each.header) & (_EARLIER | _RETURNS)
        ]
        found = forecasts or numeric
    elif options.numbers or options.midpoint is not None:
        found = _best_named(numeric) or _best_named(possible)
        found = found or [each for each in possible if each.are_words or each.are_numbers]
    else:
        found = _best_named(possible)
    if not found:
        found = [each for each in possible if each in on_assets or _plainly_holds_calls(each)]
    whole = [each for each in found if not _is_only_a_probability(each)]
    if len(whole) == 1 or (found and not whole):
        found = whole or [min(found, key=lambda each: header_side(each.header) == "down")]
    if found or len(numeric or possible) == 1:
        return found or numeric or possible
    if len(filled) == 1 and filled[0].are_numbers and header_words(filled[0].header) & {"target"}:
        return filled
    raise InputError(
        f"none of the columns {listed([each.header for each in others])} plainly holds calls, such "
        f"as up and down, 1 and 0, or probabilities. {IN_A_STUDY} name one with columns = "
        '{ call = "HEADER" }. If every column of numbers is a caller, say what they are with '
        'numbers = "signed", numbers = "price" or midpoint = N.'
    )


def probability_column(others: Sequence[Cells], calls: Sequence[Cells]) -> Cells | None:
    """The probability that stands beside a file's one column of calls, and belongs to it."""
    found = [each for each in others if each.are_numbers and says_probability(each.header)]
    found = [each for each in found if each not in calls]
    if len(calls) > 1 or not found:
        return None
    return min(found, key=lambda each: (header_side(each.header) != "up", each.header))
