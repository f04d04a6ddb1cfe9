"""A file's assets: prices or ready-made tables, one or many."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path

from updown.data.assets import Asset, ReadOptions
from updown.data.errors import InputError
from updown.data.notes import Note
from updown.data.reading import limits
from updown.data.reading.files import opened
from updown.data.reading.layout import (
    Block,
    date_column,
    price_blocks,
    ticker_column,
    value_columns,
)
from updown.data.reading.names import PRICE_ROLES
from updown.data.reading.price_checks import refuse_other_tables
from updown.data.reading.prices import Printed, clean_prices
from updown.data.reading.remarks import Unusable, listed, quoted
from updown.data.reading.rows import Body, Rows, read_body
from updown.data.reading.series import refuse_vintages
from updown.data.reading.sheet import Sheet
from updown.data.reading.tables import clean_table, read_table, refuse_without_label


@dataclass(frozen=True)
class Reading:
    """`unreadable` gives the reason for each asset that was left out, `printed` each other's
    extent as the file shows it, and `understood` how the file was taken, in words."""

    assets: tuple[Asset, ...]
    unreadable: dict[str, str]
    printed: dict[str, Printed]
    understood: dict[str, str]


def read_assets(path: Path, options: ReadOptions, as_of: date | None = None) -> Reading:
    """Read a file as it stood on `as_of`. Only its format is judged from later rows too."""
    with opened(path, options) as sheet:
        dates = date_column(sheet, options)
        ticker = ticker_column(sheet, options, dates)
        only_name = options.name or path.stem
        if options.label is not None:
            body, block = read_table(sheet, options, options.label, dates, ticker)
            return _each(
                body, [block], only_name, partial(clean_table, horizon=options.horizon, as_of=as_of)
            )
        refuse_without_label(sheet, options)
        if not {"close", "value"} & set(options.columns):
            refuse_vintages(sheet)
        blocks = price_blocks(sheet, options, dates, ticker)
        body = read_body(sheet, options, blocks, ticker)
        if blocks[0].is_guess:
            refuse_other_tables({block.name: body.values[block.roles["close"]] for block in blocks})
        understood = body.understood | _columns(sheet, blocks, ticker)
        notes = body.notes + _passed_over(sheet, blocks, ticker)
        body = replace(body, understood=understood, notes=notes)
        return _each(body, blocks, only_name, partial(clean_prices, as_of=as_of))


def _each(
    body: Body,
    blocks: list[Block],
    only_name: str,
    clean: Callable[[str, Rows], tuple[Asset, Printed]],
) -> Reading:
    count = len(body.tickers) * len(blocks)
    limits.within(count, limits.ASSETS, "assets")
    assets, unreadable, printed = [], {}, {}
    for own_name, rows in body.assets(blocks):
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


def _passed_over(sheet: Sheet, blocks: list[Block], ticker: int | None) -> tuple[Note, ...]:
    """Beside a lone "Value" or "Price", other columns of numbers may have been meant as assets."""
    (block, *more), headers = blocks, sheet.headers
    if more or set(block.roles) != {"close"}:
        return ()
    close = block.roles["close"]
    fields = ["" if at in (block.date_column, ticker, close) else h for at, h in enumerate(headers)]
    others = [headers[at] for at in value_columns(sheet, fields)]
    message = f"Took {quoted(headers[close])} as the close, and left out {listed(others)}."
    return (Note("unused-columns", message, len(others)),) if others else ()


def _columns(sheet: Sheet, blocks: list[Block], ticker: int | None) -> dict[str, str]:
    headers = sheet.headers
    found = {}
    for role in PRICE_ROLES:
        names = dict.fromkeys(headers[block.roles[role]] for block in blocks if role in block.roles)
        if names:
            found[f"{role} column"] = listed(list(names))
    used = {at for block in blocks for at in (block.date_column, *block.roles.values())} | {ticker}
    if unused := dict.fromkeys(text for at, text in enumerate(headers) if text and at not in used):
        found["not used"] = listed(list(unused))
    return found
