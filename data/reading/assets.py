"""A file's assets: prices or ready-made tables, one or many."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path

from updown.data.assets import Asset, Prices, ReadOptions
from updown.data.errors import InputError
from updown.data.reading import limits
from updown.data.reading.files import name_of, opened
from updown.data.reading.layout import (
    AssetColumns,
    date_column,
    ticker_column,
    with_lasting_tickers,
)
from updown.data.reading.price_checks import refuse_other_tables
from updown.data.reading.price_layout import price_layout
from updown.data.reading.prices import FileExtent, clean_prices
from updown.data.reading.remarks import Unusable, listed, quoted
from updown.data.reading.rows import AssetRows, Body, read_body, unused_columns
from updown.data.reading.sheet import Sheet
from updown.data.reading.tables import clean_table, read_table, refuse_without_label
from updown.data.reading.vendors import BAR_ROLES, FACTOR_ROLES, MARK_ROLES, SAYS_ADJUSTED, roles_of
from updown.data.reading.vintages import refuse_vintages


@dataclass(frozen=True)
class Reading:
    """`unreadable` gives the reason for each asset that was left out, `printed` each other's
    extent as the file shows it, and `understood` how the file was taken, in words."""

    assets: tuple[Asset, ...]
    unreadable: dict[str, str]
    printed: dict[str, FileExtent]
    understood: dict[str, str]


def read_assets(path: Path, options: ReadOptions, as_of: date | None = None) -> Reading:
    """Read a file as it stood on `as_of`. Only its format is judged from later rows too."""
    with opened(path, options) as sheet:
        dates = date_column(sheet, options)
        ticker = ticker_column(sheet, options, dates)
        sheet = with_lasting_tickers(sheet, ticker)
        only_name = options.name or name_of(path)
        if options.label is not None:
            body, layout = read_table(sheet, options, options.label, dates, ticker)
            as_table = partial(clean_table, horizon=options.horizon, as_of=as_of)
            return _each(body, [layout], only_name, as_table)
        refuse_without_label(sheet, options)
        if not {"close", "value"} & set(options.columns):
            refuse_vintages(sheet)
        layouts = price_layout(sheet, options, dates, ticker)
        body = read_body(sheet, options, layouts, ticker)
        if layouts[0].is_guess and not options.returns:
            refuse_other_tables({one.name: body.values[one.roles["close"]] for one in layouts})
        advice = "To give the models a column of numbers, name it in features = [...]."
        notes = body.notes + unused_columns(sheet, layouts, [ticker], advice)
        body = replace(body, understood=body.understood | _columns(sheet, layouts), notes=notes)
        says = _says_adjusted(sheet, layouts, name_of(path))
        as_prices = partial(clean_prices, as_of=as_of, returns=options.returns, says_adjusted=says)
        return _each(body, layouts, only_name, as_prices)


def _says_adjusted(sheet: Sheet, layouts: list[AssetColumns], file_name: str) -> bool:
    """Whether the file's name, titles or headers call its closes adjusted.

    A column of adjusted closes says nothing of the plain ones beside it.
    """
    closes = {one.roles.get("close", one.roles.get("adjusted")) for one in layouts}
    texts = [
        text for at, text in enumerate(sheet.headers) if at in closes or "split" in roles_of(text)
    ]
    texts += [cell for row in sheet.header.beside for cell in row]
    return any(SAYS_ADJUSTED.search(text) for text in (file_name, *texts))


def _each(
    body: Body,
    layouts: list[AssetColumns],
    only_name: str,
    clean: Callable[[str, AssetRows], tuple[Asset, FileExtent]],
) -> Reading:
    count = len(body.tickers) * len(layouts)
    limits.within(count, limits.ASSETS, "assets")
    assets, unreadable, printed = [], {}, {}
    for own_name, rows in body.assets(layouts):
        name = own_name if count > 1 else only_name
        try:
            asset, printed[name] = clean(name, rows)
        except Unusable as reason:
            if count == 1:
                raise
            unreadable[name] = f"{str(reason)[0].upper()}{str(reason)[1:]}"
        except InputError as error:
            raise InputError(f"for {quoted(name)}, {error}" if count > 1 else error) from None
        else:
            if count == 1 and isinstance(asset, Prices):
                asset = replace(
                    asset,
                    filed=replace(asset.filed, ticker=_ticker(own_name, body.sheet, layouts[0])),
                )
            assets.append(replace(asset, notes=(*body.notes, *asset.notes)))
    if not assets:
        name, why = next(iter(unreadable.items()))
        raise InputError(f"none of its {count:,} assets can be used. {quoted(name)}: {why}")
    return Reading(tuple(assets), unreadable, printed, body.understood)


def _ticker(in_a_column: str, sheet: Sheet, layout: AssetColumns) -> str:
    """What a file calls its only asset. A lone header is a name only if it looks like a ticker."""
    above = (row[1] for row in sheet.header.beside if row[1:] and "ticker" in roles_of(row[0]))
    is_name = not layout.is_guess or re.fullmatch(r"\^?[A-Z][A-Z\d.=-]{0,9}", layout.name)
    return in_a_column or (layout.name if is_name else "") or next(above, "")


def _columns(sheet: Sheet, layouts: list[AssetColumns]) -> dict[str, str]:
    found = {}
    for role in (*BAR_ROLES, *FACTOR_ROLES, *MARK_ROLES):
        names = [sheet.headers[one.roles[role]] for one in layouts if role in one.roles]
        if names:
            found[f"{role.replace('_', ' ')} column"] = listed(list(dict.fromkeys(names)))
    return found
