"""Which columns of a price file belong to which asset, and what each holds."""

import re
from dataclasses import replace

import numpy as np

from updown.data.assets import SUPPLIED_PREFIX, ReadOptions
from updown.data.errors import InputError
from updown.data.reading.dates import read_dates
from updown.data.reading.headers import Row
from updown.data.reading.layout import AssetColumns, is_counter, own_date_columns
from updown.data.reading.numbers import holds_numbers, is_blank, numbers_or_gaps
from updown.data.reading.remarks import HOLDS_RETURNS, column_setting, listed, quoted
from updown.data.reading.sheet import Sheet
from updown.data.reading.vendors import (
    BAR_ROLES,
    DELISTING_RETURN,
    FACTOR_ROLES,
    LETTER_HEADERS,
    MARK_ROLES,
    PRICE_ROLES,
    SAYS_RATE,
    asset_and_field,
    best_named,
    price_role,
    roles_of,
)

BAR = ("open", "high", "low", "close")
BESIDE_PRICES = ("volume", DELISTING_RETURN, *FACTOR_ROLES, *MARK_ROLES)
# An asset's column of dates, until `_with_dates` has found it.
UNDATED = -1
NOT_TICKERS = frozenset({"DATE", "TIME", "YEAR", "HIGH", "LAST", "PRC", "LTP", "VOL", "RET", "CHG"})


def price_layout(
    sheet: Sheet, options: ReadOptions, dates: int, ticker: int | None
) -> list[AssetColumns]:
    """Each asset's columns in a price file, with those that the user named as features."""
    own_dates = own_date_columns(sheet, dates) if ticker is None else [dates] * len(sheet.columns)
    features = {SUPPLIED_PREFIX + name: sheet.named(name, "features") for name in options.features}
    fields = _fields(sheet, options, dates)
    taken = {at for found in features.values() for at in found if not roles_of(fields[at])}
    fields = [
        "" if at in taken or at in (own_dates[at], ticker) else field
        for at, field in enumerate(fields)
    ]
    layouts = _find_assets(sheet, options, fields, features)
    if ticker is not None:
        _refuse_unnamed_fields(sheet, layouts, ticker)
    for role, found in features.items():
        name = quoted(role.removeprefix(SUPPLIED_PREFIX))
        if found[0] in (dates, ticker) or not holds_numbers(sheet, found[0]):
            raise InputError(f"features names the column {name}, which holds no numbers.")
        if len(found) > 1 and not all(role in layout.roles for layout in layouts):
            raise InputError(f"features names {name}, and {len(found)} columns have that name.")
    shared = {role: found[0] for role, found in features.items()}
    if len(layouts) == 1 and sheet.headers.count(options.columns.get("date", "\0")) == 1:
        own_dates = [dates] * len(sheet.columns)
    elif len(layouts) == 1 and not layouts[0].is_guess and not options.columns:
        _refuse_unknown_dates(sheet, dates, own_dates[_close_of(layouts[0].roles)])
    return [_with_dates(sheet, layout, shared | layout.roles, own_dates) for layout in layouts]


def _close_of(roles: dict[str, int]) -> int:
    return roles["close" if "close" in roles else "adjusted"]


def _refuse_unnamed_fields(sheet: Sheet, layouts: list[AssetColumns], ticker: int) -> None:
    """Beside a column of tickers, columns are fields of one asset, unless all are maturities."""
    names = [layout.name for layout in layouts if layout.is_guess]
    if len(names) > 1 and len(sheet.coded(ticker)[1]) > 1 and not all(map(SAYS_RATE.search, names)):
        raise InputError(
            f"found no close among the columns {listed(names)}. Name the close with "
            f"{column_setting('close')}."
        )


def _refuse_unknown_dates(sheet: Sheet, first: int, own: int) -> None:
    """Dates to the left of a file's only close may be its own, or those of something else."""
    header = sheet.headers[own]
    is_named = header in ("", sheet.headers[first]) or "date" in roles_of(header)
    if not is_named and sheet.columns[own] != sheet.columns[first]:
        raise InputError(
            f"the close may be dated by {quoted(sheet.headers[first])} or by {quoted(header)}. "
            f"Name its column of dates with {column_setting('date')}."
        )


def _with_dates(
    sheet: Sheet, layout: AssetColumns, roles: dict[str, int], own_dates: list[int]
) -> AssetColumns:
    """An asset has the dates of its close, and each of its other columns must have the same."""
    dates = own_dates[_close_of(roles)]
    for role, column in list(roles.items()):
        if own_dates[column] == dates or sheet.columns[own_dates[column]] == sheet.columns[dates]:
            continue
        if role not in BESIDE_PRICES:
            raise InputError(
                f"the column {quoted(sheet.headers[column])} has other dates than its close. Give "
                f"them one column of dates, or name it with {column_setting('date')}."
            )
        del roles[role]
    return replace(layout, date_column=dates, roles=roles)


def _find_assets(
    sheet: Sheet, options: ReadOptions, fields: list[str], features: dict[str, list[int]]
) -> list[AssetColumns]:
    """Try a header of fields, then of assets with fields, then of assets alone."""
    if not set(options.columns) - {"date", "ticker"} and _lists_tickers(fields):
        return _one_column_each(sheet, fields, {})
    fields = _as_given(sheet, options, fields)
    roles = {role: found for role in PRICE_ROLES if (found := best_named(tuple(fields), role))}
    closes = roles.get("close") or roles.get("adjusted")
    extras = {role: best_named(tuple(fields), role) for role in BESIDE_PRICES} | features
    if closes and len(closes) == 1:
        # Of two columns for one role, neither is known to be right.
        single = {role: found[0] for role, found in (roles | extras).items() if len(found) == 1}
        return [AssetColumns("", UNDATED, single)]
    if closes:
        return _side_by_side(sheet, roles | extras, closes)
    return _named_with_fields(sheet, fields, roles) or _one_column_each(sheet, fields, roles)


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
    if options.returns:
        named = best_named(tuple(fields), "return") if "close" not in given else []
        unwanted = {*FACTOR_ROLES, *MARK_ROLES, *PRICE_ROLES} - (set() if named else {"close"})
        fields = ["" if unwanted & set(roles_of(field)) else field for field in fields]
        fields = ["close" if at in named else field for at, field in enumerate(fields)]
    # A close that the user chose is not overruled by an adjusted one.
    taken = {*given, "adjusted"} if "close" in given else set(given)
    fields = ["" if price_role(field) in taken else field for field in fields]
    if "close" in given and "close" not in roles_of(given["close"]):
        # The user's own column may be adjusted already.
        fields = ["" if set(FACTOR_ROLES) & set(roles_of(field)) else field for field in fields]
    for role in PRICE_ROLES:
        if role in given:
            for column in sheet.named(given[role], f"columns.{role}"):
                fields[column] = role
    return fields


def _fields(sheet: Sheet, options: ReadOptions, dates: int) -> list[str]:
    headers = list(sheet.headers)
    if not sheet.header.names:
        bar = _bar_by_values(sheet, options, dates)
        return [bar.get(column, header) for column, header in enumerate(headers)]
    # Alone, C or P is a ticker.
    names = [header.lower() for header in headers]
    for letters, most_columns in LETTER_HEADERS:
        if set(letters) <= set(names) and len(headers) <= most_columns:
            return [letters.get(header.lower(), header) for header in headers]
    return headers


def _bar_by_values(sheet: Sheet, options: ReadOptions, dates: int) -> dict[int, str]:
    """With no header, low <= open, close <= high shows which of the first four numbers is which.

    Of the two in the middle, the open is the one that lies near the other's last value.
    """
    after = range(dates + 1, min(dates + 9, len(sheet.columns)))
    columns = [at for at in after if holds_numbers(sheet, at)]
    if columns and len(sheet) > 9 and len(sheet.columns[columns[0]][:2_000].unique()) < 3:
        del columns[0]  # A time of day, such as 000000.
    if len(columns) < 4:
        return {}
    order = np.argsort(read_dates(sheet, dates, options).days[:2_000], kind="stable")
    grids = (
        np.array([numbers_or_gaps(sheet, at, mark)[order] for at in columns[:4]])
        for mark in options.decimal or ".,"
    )
    grid = max(grids, key=lambda grid: int(np.isfinite(grid).sum()))
    grid = grid[:, np.isfinite(grid).all(axis=0)]
    rows = grid.shape[1]
    (highs,) = np.nonzero((grid == grid.max(axis=0)).sum(axis=1) > 0.95 * rows)
    (lows,) = np.nonzero((grid == grid.min(axis=0)).sum(axis=1) > 0.95 * rows)
    if len(highs) != 1 or len(lows) != 1:
        return {}
    opening, close = sorted({0, 1, 2, 3} - {highs[0], lows[0]})
    gap, other_gap = (
        np.abs(grid[a, 1:] - grid[b, :-1]) for a, b in ((opening, close), (close, opening))
    )
    if rows > 9 and (other_gap < gap).sum() > 2 * (gap < other_gap).sum():
        opening, close = close, opening
    bar = {
        columns[at]: role for at, role in zip((opening, highs[0], lows[0], close), BAR, strict=True)
    }
    # Of exactly two more columns, either may be the volume: Yahoo puts an adjusted close first.
    if len(columns) not in (4, 6):
        bar[columns[4]] = "volume"
    return bar


def _side_by_side(
    sheet: Sheet, roles: dict[str, list[int]], closes: list[int]
) -> list[AssetColumns]:
    """Several closes, told apart by another header row or by their own headers."""
    headers = sheet.headers
    rows = [_spread(row, len(headers)) for row in sheet.header.beside]
    rows.append([(asset_and_field(header) or ("", ""))[0] for header in headers])
    # A security's name may also head its column of dates.
    rows.append(_spread(["" if roles_of(header) else header for header in headers], len(headers)))
    for names in rows:
        owners = [names[column] for column in closes]
        if all(owners) and len(set(owners)) == len(owners):
            owned: dict[str, dict[str, int]] = {owner: {} for owner in owners}
            for role, columns in roles.items():
                for column in columns:
                    owned.get(names[column], {}).setdefault(role, column)
            return [AssetColumns(owner, UNDATED, owned[owner]) for owner in owners]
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
    sheet: Sheet, fields: list[str], roles: dict[str, list[int]]
) -> list[AssetColumns]:
    """Headers such as AAPL.Close or Close_AAPL."""
    if roles:
        return []
    owned: dict[str, dict[int, str]] = {}
    for column, field in enumerate(fields):
        if not roles_of(field) and (split := asset_and_field(field, (*BAR_ROLES, *MARK_ROLES))):
            owned.setdefault(split[0], {})[column] = split[1]
    layouts = []
    for name, own in owned.items():
        columns, names = list(own), tuple(own.values())
        wanted = (*BAR_ROLES, *MARK_ROLES)
        found = {role: columns[at[0]] for role in wanted if (at := best_named(names, role))}
        if "close" in found or "adjusted" in found:
            layouts.append(AssetColumns(name, UNDATED, found))
    # "Gold Price" beside "Oil" is one of two assets.
    if all(len(layout.roles) == 1 for layout in layouts) and len(layouts) < len(
        value_columns(sheet, fields)
    ):
        return []
    return layouts


def value_columns(sheet: Sheet, fields: list[str]) -> list[int]:
    """The columns of numbers whose header says nothing of their role, so may name an asset."""

    def may_be_asset(column: int, field: str) -> bool:
        """A benchmark is often called Index or Market, and a style index Dividend."""
        roles = roles_of(field)
        if "payout" in roles and 2 * len(sheet.coded(column)[1]) > len(sheet) > 20:
            return True
        return not roles or "ticker" in roles or _is_ticker(field)

    return [
        column
        for column, field in enumerate(fields)
        if field
        and may_be_asset(column, field)
        and not re.search(r"(?i)[\W_]vol(ume)?$|^vol(ume)?[\W_]", field)
        and not is_counter(sheet, column)
        and holds_numbers(sheet, column)
    ]


def _one_column_each(
    sheet: Sheet, fields: list[str], roles: dict[str, list[int]]
) -> list[AssetColumns]:
    headers = sheet.headers
    columns = value_columns(sheet, fields)
    named = {column for found in roles.values() for column in found}
    is_bar = not named <= set(columns) or {"high", "low"} <= set(roles) or named == set(columns)
    advice = f"Name the close with {column_setting('close')}."
    if is_bar and (returns := best_named(tuple(fields), "return")) and not named:
        raise InputError(f"the column {quoted(headers[returns[0]])} {HOLDS_RETURNS}")
    if not sheet.header.names:
        columns = [column for column in columns if not is_blank(sheet.columns[column]).all()]
    if not sheet.header.names and len(columns) > 1:
        raise InputError(
            f"it has no header row. Add one, or use a column's number as its header. {advice}"
        )
    if is_bar:
        raise InputError(f"found no close among the columns {listed(headers)}. {advice}")
    names = [headers[column] for column in columns]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"several columns are named {quoted(twice)}. Rename all but one.")
    named_beside = {role: best_named(tuple(fields), role) for role in ("volume", *MARK_ROLES)}
    beside = {
        role: found[0]
        for role, found in named_beside.items()
        if len(columns) == 1 and found and found != columns
    }
    return [
        AssetColumns(headers[column], UNDATED, {"close": column} | beside, is_guess=True)
        for column in columns
    ]
