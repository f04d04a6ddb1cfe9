"""A file's assets: prices or ready-made tables, one or many."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path

from updown.data.assets import Asset, ReadOptions
from updown.data.errors import InputError
from updown.data.reading import limits
from updown.data.reading.files import opened
from updown.data.reading.layout import (
    AssetColumns,
    date_column,
    price_layout,
    ticker_column,
)
from updown.data.reading.names import BAR_ROLES
from updown.data.reading.price_checks import refuse_other_tables
from updown.data.reading.prices import FileExtent, clean_prices
from updown.data.reading.remarks import Unusable, listed, quoted
from updown.data.reading.rows import AssetRows, Body, read_body, unused_columns
from updown.data.reading.series import refuse_vintages
from updown.data.reading.sheet import Sheet
from updown.data.reading.tables import clean_table, read_table, refuse_without_label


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
        only_name = options.name or path.stem
        if options.label is not None:
            body, layout = read_table(sheet, options, options.label, dates, ticker)
            return _each(
                body,
                [layout],
                only_name,
                partial(clean_table, horizon=options.horizon, as_of=as_of),
            )
        refuse_without_label(sheet, options)
        if not {"close", "value"} & set(options.columns):
            refuse_vintages(sheet)
        layouts = price_layout(sheet, options, dates, ticker)
        body = read_body(sheet, options, layouts, ticker)
        if layouts[0].is_guess:
            refuse_other_tables(
                {layout.name: body.values[layout.roles["close"]] for layout in layouts}
            )
        understood = body.understood | _columns(sheet, layouts, ticker)
        notes = body.notes + unused_columns(sheet, layouts, ticker)
        body = replace(body, understood=understood, notes=notes)
        return _each(body, layouts, only_name, partial(clean_prices, as_of=as_of))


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
            assets.append(replace(asset, notes=(*body.notes, *asset.notes)))
    if not assets:
        name, why = next(iter(unreadable.items()))
        raise InputError(f"none of its {count:,} assets can be used. {quoted(name)}: {why}")
    return Reading(tuple(assets), unreadable, printed, body.understood)


def _columns(sheet: Sheet, layouts: list[AssetColumns], ticker: int | None) -> dict[str, str]:
    headers = sheet.headers
    found = {}
    for role in BAR_ROLES:
        names = dict.fromkeys(
            headers[layout.roles[role]] for layout in layouts if role in layout.roles
        )
        if names:
            found[f"{role} column"] = listed(list(names))
    used = {at for layout in layouts for at in (layout.date_column, *layout.roles.values())} | {
        ticker
    }
    if unused := dict.fromkeys(text for at, text in enumerate(headers) if text and at not in used):
        found["not used"] = listed(list(unused))
    return found
