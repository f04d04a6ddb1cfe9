"""Which columns belong to which asset, and what each holds."""

import re
from dataclasses import dataclass

import numpy as np

from updown.data.assets import ReadOptions
from updown.data.errors import InputError
from updown.data.reading import limits
from updown.data.reading.dates import Positions
from updown.data.reading.names import (
    BAR_ROLES,
    PRICE_ROLES,
    asset_and_field,
    best_named,
    price_role,
    roles_of,
)
from updown.data.reading.numbers import holds_numbers, is_blank
from updown.data.reading.remarks import column_setting, listed, quoted
from updown.data.reading.sheet import Row, Sheet, is_figure

BAR = ("open", "high", "low", "close")
NOT_TICKERS = frozenset({"DATE", "TIME", "YEAR", "HIGH", "LAST", "PRC", "LTP", "VOL", "RET", "CHG"})


@dataclass(frozen=True)
class AssetColumns:
    """One asset's columns, by role. `is_guess` says that no header calls the close a price."""

    name: str
    date_column: int
    roles: dict[str, int]
    is_guess: bool = False


def given_column(sheet: Sheet, options: ReadOptions, role: str) -> int | None:
    """The one column that the user named for a role."""
    if role not in options.columns:
        return None
    return one_column(sheet, options.columns[role], f"columns.{role}")


def one_column(sheet: Sheet, name: str, option: str) -> int:
    found = sheet.named(name, option)
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are named {quoted(name)}. Rename all but one.")
    return found[0]


def date_column(sheet: Sheet, options: ReadOptions) -> int:
    if "date" in options.columns and not any(
        options.columns["date"] in row for row in sheet.header.beside
    ):
        return sheet.named(options.columns["date"], "columns.date")[0]
    return sheet.header.date_column


def ticker_column(sheet: Sheet, options: ReadOptions, dates: int) -> int | None:
    """A vague name such as "Name" or "Index" counts only if it explains repeated dates."""
    if "ticker" in options.columns:
        return given_column(sheet, options, "ticker")
    ranked = sorted(
        (roles_of(header)["ticker"], column)
        for column, header in enumerate(sheet.headers)
        if "ticker" in roles_of(header) and column != dates
    )
    for rank, column in ranked:
        distinct = sheet.coded(column)[1]
        if any("." in text and is_figure(text) for text in distinct[:5].to_pylist()):
            continue  # These are prices: SYM and COIN are tickers themselves.
        names = len(distinct)
        repeats = len(sheet.coded(dates)[1]) <= 0.9 * len(sheet)
        if (rank == 0 or repeats) and (names <= len(sheet) / 2 or not holds_numbers(sheet, column)):
            return column
    return None


def rows_by_ticker(sheet: Sheet, column: int | None) -> dict[str, Positions]:
    """Each ticker's rows, in the file's order. Without a ticker column, all rows under ""."""
    if column is None:
        return {"": np.arange(len(sheet))}
    codes, names = sheet.coded(column)
    limits.within(len(names), limits.ASSETS, "assets")
    # numpy sorts 16-bit keys in linear time.
    order = np.argsort(codes.astype(np.uint16), kind="stable")
    groups = np.split(order, np.cumsum(np.bincount(codes))[:-1])
    return dict(zip(names.to_pylist(), groups, strict=True))


def is_counter(sheet: Sheet, column: int) -> bool:
    """Whether a column is the row number that pandas, R or a person added."""
    header = sheet.headers[column]
    if not header or re.fullmatch(r"Unnamed: \d+", header):
        return True
    if not re.fullmatch(
        r"(?i)#|no\.?|nr\.?|id|idx|index|level_0|row|s\.? ?no\.?|x|ลำดับ|序号", header
    ):
        return False
    first = [sheet.cell(column, position) for position in range(min(3, len(sheet)))]
    return all(map(str.isdecimal, first)) and set(np.abs(np.diff(list(map(int, first))))) == {1}


def price_layout(
    sheet: Sheet, options: ReadOptions, dates: int, ticker: int | None
) -> list[AssetColumns]:
    """Each asset's columns in a price file, with those that the user named as features."""
    features = {f"x:{name}": sheet.named(name, "features") for name in options.features}
    layouts = _find_assets(sheet, options, dates, ticker, features)
    for name, (role, found) in zip(dict.fromkeys(options.features), features.items(), strict=True):
        if found[0] in (dates, ticker) or not holds_numbers(sheet, found[0]):
            raise InputError(f"features names the column {quoted(name)}, which holds no numbers.")
        for layout in layouts:
            is_shared = len(found) == 1 and _dates_for(sheet, dates, found[0]) == layout.date_column
            if role not in layout.roles and not is_shared:
                raise InputError(
                    f"features names {quoted(name)}, but the file does not show which such column "
                    "belongs to which asset. Export one row for each date and ticker."
                )
            layout.roles.setdefault(role, found[0])
    return layouts


def _find_assets(
    sheet: Sheet,
    options: ReadOptions,
    dates: int,
    ticker: int | None,
    features: dict[str, list[int]],
) -> list[AssetColumns]:
    """Try a header of fields, then of assets with fields, then of assets alone."""
    fields = _fields(sheet)
    taken = {at for found in features.values() for at in found if not roles_of(fields[at])}
    taken |= {dates, dates if ticker is None else ticker}
    fields = ["" if at in taken else field for at, field in enumerate(fields)]
    if not set(options.columns) - {"date", "ticker"} and _lists_tickers(fields):
        return _one_column_each(sheet, dates, fields, {})
    fields = _as_given(sheet, options, fields)
    roles = {role: found for role in PRICE_ROLES if (found := best_named(tuple(fields), role))}
    closes = roles.get("close") or roles.get("adjusted")
    extras = {"volume": best_named(tuple(fields), "volume")} | features
    if closes and len(closes) == 1:
        # Of two columns for one role, neither is known to be right.
        single = {role: found[0] for role, found in (roles | extras).items() if len(found) == 1}
        return [AssetColumns("", _dates_for(sheet, dates, closes[0]), single)]
    if closes:
        return _side_by_side(sheet, dates, roles | extras, closes)
    if layouts := _named_with_fields(sheet, dates, fields, roles):
        return layouts
    layouts = _one_column_each(sheet, dates, fields, roles)
    # In the wrong encoding, one asset's open and close would pass for two assets. With a high and
    # a low as well, their values give them away.
    if sheet.is_guessed_code_page and 1 < len(layouts) < 4 and not "".join(fields).isascii():
        raise InputError(
            f"none of the columns {listed(sheet.headers)} is a known price, and they may be "
            "garbled. Save the file as UTF-8, or pass --encoding."
        )
    return layouts


def _is_ticker(field: str) -> bool:
    """LOW, OPEN, SON and T are tickers too."""
    return field.isupper() and len(field) <= 4 and field not in NOT_TICKERS


def _lists_tickers(fields: list[str]) -> bool:
    """Whether the few headers that are also names of prices stand among many tickers."""
    claims = [field for field in fields if price_role(field)]
    tickers = sum(_is_ticker(field) and not roles_of(field) for field in fields)
    return 0 < len(claims) <= tickers and all(map(_is_ticker, claims))


def _as_given(sheet: Sheet, options: ReadOptions, fields: list[str]) -> list[str]:
    """Put the user's choices in place of the headers' own claims."""
    given = {"close" if role == "value" else role: name for role, name in options.columns.items()}
    # A close that the user chose is not overruled by an adjusted one.
    taken = {*given, "adjusted"} if "close" in given else set(given)
    fields = ["" if price_role(field) in taken else field for field in fields]
    for role in PRICE_ROLES:
        if role in given:
            for column in sheet.named(given[role], f"columns.{role}"):
                fields[column] = role
    return fields


def _fields(sheet: Sheet) -> list[str]:
    headers = list(sheet.headers)
    if (
        not sheet.header.names
        and len(headers) == 7
        and re.fullmatch(r"\d\d:\d\d", sheet.cell(1, 0))
    ):
        return ["date", "time", *BAR, "volume"]  # MetaTrader 4 writes no header.
    # Alone, C or O is a ticker.
    letters = {role[0]: role for role in BAR}
    if set(letters) <= {header.lower() for header in headers} and len(headers) <= 12:
        return [letters.get(header.lower(), header) for header in headers]
    return headers


def _dates_for(sheet: Sheet, first: int, column: int) -> int:
    """Bloomberg repeats the date column for each security, with that security's own dates."""
    headers = sheet.headers
    name = headers[first]
    if not name or (headers.count(name) == 1 and f"{name}.1" not in headers):
        return first
    repeats = (at for at in range(column, first, -1) if re.sub(r"\.\d+$", "", headers[at]) == name)
    return next(repeats, first)


def _side_by_side(
    sheet: Sheet, dates: int, roles: dict[str, list[int]], closes: list[int]
) -> list[AssetColumns]:
    """Several closes, told apart by another header row or by their own headers."""
    headers = sheet.headers
    rows = [_spread(row, len(headers)) for row in sheet.header.beside]
    rows.append([(asset_and_field(header) or ("", ""))[0] for header in headers])
    for names in rows:
        owners = [names[column] for column in closes]
        if all(owners) and len(set(owners)) == len(owners):
            owned: dict[str, dict[str, int]] = {owner: {} for owner in owners}
            for role, columns in roles.items():
                for column in columns:
                    owned.get(names[column], {}).setdefault(role, column)
            return [
                AssetColumns(owner, _dates_for(sheet, dates, close), owned[owner])
                for owner, close in zip(owners, closes, strict=True)
            ]
    raise InputError(
        f"{len(closes)} columns could be the close: {listed([headers[at] for at in closes])}. "
        f"Give them different headers, and choose one with {column_setting('close')}."
    )


def _spread(row: Row, width: int) -> list[str]:
    """A merged cell names the columns to its right as well."""
    names = [""]
    for cell in [*row, *[""] * width][:width]:
        names.append(cell or names[-1])
    return names[1:]


def _named_with_fields(
    sheet: Sheet, dates: int, fields: list[str], roles: dict[str, list[int]]
) -> list[AssetColumns]:
    """Headers such as AAPL.Close or Close_AAPL."""
    if roles:
        return []
    owned: dict[str, dict[int, str]] = {}
    for column, field in enumerate(fields):
        if not roles_of(field) and (split := asset_and_field(field)):
            owned.setdefault(split[0], {})[column] = split[1]
    layouts = []
    for name, own in owned.items():
        columns, names = list(own), tuple(own.values())
        found = {role: columns[at[0]] for role in BAR_ROLES if (at := best_named(names, role))}
        if "close" in found or "adjusted" in found:
            layouts.append(AssetColumns(name, _dates_for(sheet, dates, columns[0]), found))
    # "Gold Price" beside "Oil" is one of two assets.
    if all(len(layout.roles) == 1 for layout in layouts) and len(layouts) < len(
        value_columns(sheet, fields)
    ):
        return []
    return layouts


def value_columns(sheet: Sheet, fields: list[str]) -> list[int]:
    """The columns of numbers whose header says nothing of their role, so may name an asset."""
    return [
        column
        for column, field in enumerate(fields)
        if field
        # A benchmark is often called Index or Market.
        and (not roles_of(field) or "ticker" in roles_of(field) or _is_ticker(field))
        and not re.search(r"(?i)[\W_]vol(ume)?$|^vol(ume)?[\W_]", field)
        and not is_counter(sheet, column)
        and holds_numbers(sheet, column)
    ]


def _one_column_each(
    sheet: Sheet, dates: int, fields: list[str], roles: dict[str, list[int]]
) -> list[AssetColumns]:
    headers = sheet.headers
    columns = value_columns(sheet, fields)
    named = {column for found in roles.values() for column in found}
    is_bar = not named <= set(columns) or {"high", "low"} <= set(roles) or named == set(columns)
    advice = f"Name the close with {column_setting('close')}."
    if is_bar and (returns := best_named(tuple(fields), "return")) and not named:
        raise InputError(
            f"the column {quoted(headers[returns[0]])} holds returns, and there is no column of "
            "prices. Export closing prices."
        )
    if not sheet.header.names:
        columns = [column for column in columns if not is_blank(sheet.columns[column]).all()]
    if not sheet.header.names and len(columns) > 1:
        raise InputError(
            f"it has no header row. Add one, or use a column's number as its header. {advice}"
        )
    if is_bar:
        garbled = "" if "".join(headers).isascii() else " If they look garbled, pass --encoding."
        raise InputError(f"found no close among the columns {listed(headers)}. {advice}{garbled}")
    names = [headers[column] for column in columns]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"several columns are named {quoted(twice)}. Rename all but one.")
    volumes = best_named(tuple(fields), "volume") if len(columns) == 1 else []
    volume = {"volume": volumes[0]} if volumes and volumes != columns else {}
    return [
        AssetColumns(
            headers[column],
            _dates_for(sheet, dates, column),
            {"close": column} | volume,
            is_guess=True,
        )
        for column in columns
    ]
