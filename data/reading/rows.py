"""A file's rows, parted by asset, put in order and freed of repeats."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from updown.data.arrays import DAY, Bools, Days, Floats, held_once
from updown.data.assets import ReadOptions
from updown.data.errors import CheckFailed, InputError
from updown.data.notes import Frequency, Note, counted
from updown.data.reading.dates import Dates, Positions, read_dates, time_column, undated_rows
from updown.data.reading.filling import CURVE, filled, filled_from_later
from updown.data.reading.layout import AssetColumns, rows_by_ticker
from updown.data.reading.numbers import MARK_NAMES, is_blank, numbers_or_gaps, read_numbers
from updown.data.reading.periods import (
    STEP_DAYS,
    DateMeaning,
    frequency_of,
    refuse_intraday,
    stamped_the_evening_before,
    usual_step,
)
from updown.data.reading.price_checks import in_runs
from updown.data.reading.remarks import Unusable, all_cases, column_setting, listed, remark
from updown.data.reading.sheet import Sheet
from updown.data.reading.vendors import (
    DELISTING_RETURN,
    FACTOR_ROLES,
    MARK_ROLES,
    MATURITY,
    SAYS_RATE,
    folded,
    roles_of,
)
from updown.data.spacing import LONGEST_STEP_DAYS, holes

# The notes that count rows which were left out.
LEAVING_OUT = frozenset((
    "no-close", "no-value", "bad-close", "stray-close", "duplicate-rows", "unfinished-session",
    "unfinished-period", "halted", "filled-rows",
))  # fmt: skip
# Text in these columns of a price file is a gap, and no error.
_MAY_HOLD_TEXT = frozenset({"volume", DELISTING_RETURN, *FACTOR_ROLES, *MARK_ROLES}) - {"factor"}


@dataclass(frozen=True)
class AssetRows:
    """One asset's rows. `numbers` are the row numbers that a spreadsheet would show.

    `title` is what the file calls the asset and its close.
    """

    days: Days
    clock: NDArray[np.int32]
    numbers: Positions
    swapped: Bools
    values: dict[str, Floats]
    meaning: DateMeaning
    title: str

    def __len__(self) -> int:
        return len(self.days)

    def __getitem__(self, which: Bools | Positions) -> "AssetRows":
        values = {name: column[which] for name, column in self.values.items()}
        parts = (self.days[which], self.clock[which], self.numbers[which], self.swapped[which])
        return AssetRows(*parts, values, self.meaning, self.title)


@dataclass(frozen=True)
class Body:
    """The parsed columns of a whole file."""

    sheet: Sheet
    tickers: dict[str, Positions]
    dates: dict[int, Dates]
    values: dict[int, Floats]
    notes: tuple[Note, ...]
    understood: dict[str, str]

    def assets(self, layouts: list[AssetColumns]) -> Iterator[tuple[str, AssetRows]]:
        """Each asset's name and dated rows."""
        curve = self._curve(layouts)
        for ticker, positions in self.tickers.items():
            for layout in layouts:
                dates = self.dates[layout.date_column]
                own = positions[~np.isnat(dates.days[positions])]
                values = {role: self.values[column][own] for role, column in layout.roles.items()}
                values |= {} if curve is None else {CURVE: curve[own]}
                numbers = self.sheet.row_numbers(own)
                name = " ".join(filter(None, (ticker, layout.name if len(layouts) > 1 else "")))
                parts = (dates.days[own], dates.clock[own], numbers, dates.swapped[own])
                header = self.sheet.headers[layout.roles.get("close", layout.date_column)]
                title = f"{ticker} {layout.name} {header}"
                yield name, AssetRows(*parts, values, dates.meaning, title)

    def _curve(self, layouts: list[AssetColumns]) -> Floats | None:
        """If the assets are one yield curve, a number that changes whenever a maturity does."""
        markets = {(MATURITY.sub("", one.name), one.date_column) for one in layouts}
        are_rates = all(one.is_guess and SAYS_RATE.search(one.name) for one in layouts)
        if len(layouts) < 2 or len(markets) > 1 or not are_rates:
            return None
        yields = np.nan_to_num([self.values[one.roles["close"]] for one in layouts])
        # Unlike weights keep a rise in one maturity from cancelling a fall in another.
        weights = np.log(np.arange(len(layouts)) + np.pi)
        return np.asarray((weights[:, None] * yields).sum(axis=0))


def read_body(
    sheet: Sheet, options: ReadOptions, layouts: list[AssetColumns], ticker: int | None
) -> Body:
    """Parse the columns in `layouts`, and part the rows by ticker."""
    tickers = rows_by_ticker(sheet, ticker)
    longest = max(tickers.values(), key=len)
    served: dict[int, list[int]] = {}
    for layout in layouts:
        roles = layout.roles.items()
        needed = (at for role, at in roles if role not in _MAY_HOLD_TEXT or options.label)
        served.setdefault(layout.date_column, []).extend(needed)
    dates: dict[int, Dates] = {}
    for column in served:
        dates[column] = read_dates(
            sheet, column, options, longest, next(iter(dates.values()), None)
        )
    skipped = [undated_rows(sheet, column, dates[column], served[column]) for column in served]
    is_dated = {column: ~np.isnat(found.days) for column, found in dates.items()}
    wanted = {at: is_dated[column] for column, columns in served.items() for at in columns}
    not_amounts = [*served, *([] if ticker is None else [ticker])]
    values, mark = read_numbers(sheet, wanted, not_amounts, options.decimal)
    for at in {at for layout in layouts for at in layout.roles.values()} - set(values):
        values[at] = numbers_or_gaps(sheet, at, mark)
    if not options.label:
        values |= _by_convention(sheet, layouts, values)
    first = layouts[0].date_column
    tickers = {name: rows for name, rows in tickers.items() if is_dated[first][rows].any()}
    if ticker is not None and "" in tickers and len(tickers) > 1:
        position = tickers[""][is_dated[first][tickers[""]]][0]
        raise InputError(f"{sheet.place(ticker, position)}. Fill in the ticker on every row.")
    understood = {
        "format": sheet.form,
        "dates": dates[first].description,
        "decimal mark": MARK_NAMES[mark],
        "date column": listed([sheet.headers[first]]),
    }
    if ticker is not None:
        understood["ticker column"] = listed([sheet.headers[ticker]])
    # Side by side, a short column is blank where a long one goes on. Those rows are used.
    notes = min(skipped, key=lambda found: sum(note.count for note in found))
    return Body(sheet, tickers, dates, values, (*sheet.notes, *notes), understood)


def _by_convention(
    sheet: Sheet, layouts: list[AssetColumns], values: dict[int, Floats]
) -> dict[int, Floats]:
    """The columns whose cells are no plain amounts: CRSP's prices, contracts, and splits as 2:1."""
    found = {}
    for role, at in {pair for layout in layouts for pair in layout.roles.items()}:
        if "signed" in roles_of(sheet.headers[at]):
            found[at] = np.abs(values[at])
        elif role == "contract":
            found[at] = np.where(is_blank(sheet.columns[at]), np.nan, sheet.coded(at)[0])
        elif role == "split":
            codes, texts = sheet.coded(at)
            is_ratio = np.array(pc.match_substring_regex(texts, r"\d\W{0,2}(:|/|for)\W{0,2}\d"))
            found[at] = np.where(is_ratio[codes], np.inf, values[at])
    return found


def unused_columns(
    sheet: Sheet, layouts: list[AssetColumns], also_used: list[int | None], advice: str = ""
) -> tuple[Note, ...]:
    """A note that counts every column that is neither used nor blank and nameless."""
    used = {at for layout in layouts for at in (layout.date_column, *layout.roles.values())}
    also_used = [*also_used, time_column(sheet, layouts[0].date_column)]
    is_in_parts = folded(sheet.headers[layouts[0].date_column]) == "year"
    names = [
        header or f"column {at + 1}"
        for at, header in enumerate(sheet.headers)
        if at not in used
        and at not in also_used
        and not (is_in_parts and folded(header) in ("month", "day"))
        and (header or not is_blank(sheet.columns[at]).all())
    ]
    message = f"Left out {counted(len(names), 'column')}: {listed(names)}. {advice}".strip()
    return (Note("unused-columns", message, len(names)),) if names else ()


def check_all_counted(before: int, after: int, notes: list[Note]) -> None:
    """Every row that went in has come out, or is counted by a note that says why it has not."""
    left_out = sum(note.count for note in notes if note.code in LEAVING_OUT)
    if before != after + left_out:
        raise CheckFailed(
            f"Of {before:,} rows, {after:,} were used and {left_out:,} are counted in notes. "
            "This is a fault in updown: please report it."
        )


def need_frequency(days: Days) -> Frequency:
    """The frequency of an asset's dates, which must be daily, weekly or monthly."""
    if frequency := frequency_of(days):
        return frequency
    raise Unusable(
        f"its rows are usually {usual_step(days)} days apart, which is not daily, weekly or "
        "monthly. Such a file can only be an outside series: list it under [[series]] in a study."
    )


def on_trading_dates(rows: AssetRows, close: Floats) -> tuple[AssetRows, Bools, bool]:
    """The rows on their trading dates, which of them were moved, and whether that is in doubt."""
    refuse_intraday(rows.days, rows.clock)
    order = np.argsort(rows.days, kind="stable")
    has_moved = np.empty(len(rows), bool)
    has_moved[order] = np.abs(np.diff(close[order], prepend=np.inf)) > 0
    is_moved, is_doubted = stamped_the_evening_before(rows.days, rows.clock, has_moved)
    return replace(rows, days=rows.days + is_moved * DAY), is_moved, is_doubted


def without_filled(rows: AssetRows, close: str) -> tuple[AssetRows, list[Note]]:
    """Leave out the daily rows that were plainly filled in. `close` is the key of their value."""
    is_filled = filled_from_later(rows.days, rows.values[close])
    kept = rows[~is_filled]
    is_filled[~is_filled] = filled(kept.days, kept.values[close], kept.values)
    message = "Left out {rows} filled in from the days around them, as on weekends or holidays."
    return rows[~is_filled], remark("filled-rows", message, rows.days[is_filled])


def evening_note(days: Days) -> list[Note]:
    """The note for rows that were moved to the next day."""
    message = "Moved {rows} stamped on the evening before to the trading date."
    return remark("evening-stamp", message, np.sort(days))


def known_by(days: Days, as_of: date | None) -> Bools:
    """Which dates are on or before `as_of`. All are, if it is None."""
    return days <= np.datetime64(as_of or date.max, "D")


def oldest_first(rows: AssetRows) -> tuple[AssetRows, list[Note]]:
    """The rows sorted by date, with notes on what was out of order."""
    notes = remark(
        "swapped-dates",
        "Turned day and month back on {rows} whose dates a spreadsheet had read the wrong way "
        "round. Only then are the rows in order.",
        np.sort(rows.days[rows.swapped]),
        is_flag=True,
    )
    steps = np.diff(rows.days).astype(np.int64)
    if (steps >= 0).all():
        return rows, notes
    if (steps <= 0).all():
        message = f"The file runs newest first. Put its {counted(len(rows), 'row')} oldest first."
        notes.append(Note("newest-first", message, len(rows)))
    else:
        against = steps < 0 if (steps < 0).sum() <= (steps > 0).sum() else steps > 0
        message = "Found {rows} out of order, and sorted all rows oldest first."
        notes += remark("unsorted", message, np.sort(rows.days[1:][against]))
    return rows[np.argsort(rows.days, kind="stable")], notes


def without_repeats(
    rows: AssetRows,
    must_agree: list[str],
    what: Callable[[str], str],
    unfinished: np.datetime64 | None,
) -> tuple[AssetRows, list[Note]]:
    """Collapse sorted rows that share a date. Only the date `unfinished` may disagree, and goes."""
    is_repeat = np.append(False, rows.days[1:] == rows.days[:-1])[: len(rows)]
    if not is_repeat.any():
        return rows, []
    firsts = np.flatnonzero(~is_repeat)
    is_kept = np.ones(len(firsts), bool)
    merged = {}
    for name, column in rows.values.items():
        low, high = np.fmin.reduceat(column, firsts), np.fmax.reduceat(column, firsts)
        differs = low < high
        merged[name] = np.where(differs, np.nan, low)
        if name in must_agree:
            is_kept &= ~differs
            for day in rows.days[firsts[differs]][:1]:
                if unfinished is None or day != unfinished:
                    raise _conflict(rows, day, what(name), is_repeat.mean() > 0.3)
    dropped = rows.days[np.isin(rows.days, rows.days[firsts[~is_kept]])]
    copies = rows.days[is_repeat & ~np.isin(rows.days, dropped)]
    notes = remark("duplicate-rows", "Left out {rows} that repeated another row.", copies)
    notes += remark(
        "unfinished-session",
        "The last date appears more than once with different values, as when a file is saved "
        "during trading. That date was left out.",
        dropped,
    )
    return replace(rows[firsts], values=merged)[is_kept], notes


def gap_flag(days: Days, frequency: Frequency, consequence: str) -> list[Note]:
    """A flag for the holes between dates. `consequence` says what was done about them."""
    at = np.flatnonzero(holes(days, frequency))
    if not len(at):
        return []
    message = (
        f"The dates have {counted(len(at), 'gap')} of more than {LONGEST_STEP_DAYS[frequency]} "
        f"days. {consequence}"
    )
    spans = all_cases(f"{days[index]} to {days[index + 1]}" for index in at)
    return [Note("long-gap", message, len(at), spans, is_flag=True)]


def spacing_flag(days: Days, frequency: Frequency) -> list[Note]:
    """A stretch of weekly rows in a daily file changes what one row ahead means."""
    steps, usual = np.diff(days).astype(np.int64), STEP_DAYS[frequency]
    is_odd = (steps < usual.start) | (steps >= usual.stop)
    return remark(
        "mixed-spacing",
        f"The file is mostly {frequency}, but {{rows}} in long stretches are spaced otherwise.",
        days[1:][in_runs(is_odd, 10, 0.9)],
        is_flag=True,
    )


def date_index(days: Days) -> pd.DatetimeIndex:
    """Dates as the index that every asset has."""
    return pd.DatetimeIndex(held_once(days.astype("datetime64[us]")), name="date", copy=False)


def _conflict(rows: AssetRows, day: np.datetime64, what: str, is_common: bool) -> InputError:
    numbers = [str(number) for number in np.sort(rows.numbers[rows.days == day])[:6]]
    advice = "Delete the wrong row."
    if is_common:
        advice = (
            "Most dates repeat. If the file holds several assets, name their column with "
            f"{column_setting('ticker')}. If it holds intraday data, export daily bars."
        )
    return InputError(
        f"rows {', '.join(numbers[:-1])} and {numbers[-1]} give different {what} for {day}. "
        + advice
    )
