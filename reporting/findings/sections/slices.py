"""Where a caller was right: by year, by size of move, and by the state of the market."""

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Floats, Rows
from updown.data.price_features import ratio
from updown.reporting.findings.parts import Part
from updown.reporting.findings.section import Group, OneAsset, ReportSection, Subject
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    edge_cell,
    percent_cell,
)
from updown.reporting.findings.vocabulary import model_name

_ROUGHNESS_RETURNS = 20
_TREND = pd.DateOffset(months=6)
_MOST_YEAR_ROWS = 10
# The paper leaves out a slice of fewer calls than this, and one that holds them all.
_FEWEST_PRINTED = 50
_SIZES = ["Smallest third of moves", "Middle third of moves", "Largest third of moves"]
_STATES = ["Calm market", "Rough market", "Falling market", "Rising market"]
_LUCK = (
    "This describes, and reaches no verdict. Cut any record into slices and some will win by luck."
)
_DEFINITIONS = (
    f"A market is rough when its last {_ROUGHNESS_RETURNS} returns varied more than had been "
    "usual until then, and rising when it stands higher than six months before. Both were known "
    "on the day of the call. The size of the asset's next move was not."
)


def _close_on(closes: "pd.Series[float]", dates: pd.DatetimeIndex) -> Floats:
    """The latest close on or before each date."""
    return np.append(np.nan, closes.to_numpy())[closes.index.searchsorted(dates, side="right")]


def market_states(closes: "pd.Series[float]", dates: pd.DatetimeIndex) -> dict[str, Bools]:
    """Which dates were calm or rough, and rising or falling, from closes up to each date alone.

    date          close    six months before    state
    2024-03-01      104                  100    rising
    2024-03-04       99                  101    falling
    2024-03-05       98        before the data    neither
    """
    variation = (closes.diff() / closes.shift().abs()).rolling(_ROUGHNESS_RETURNS).std()
    excess = _close_on(variation - variation.expanding().median(), dates)
    change = _close_on(closes, dates) - _close_on(closes, dates - _TREND)
    return dict(zip(_STATES, (excess <= 0, excess > 0, change <= 0, change > 0), strict=True))


def _years(years: Rows) -> dict[str, Bools]:
    """A long test is cut into runs of several years, so that the table stays short."""
    first, last = years.min(), years.max()
    step = (last - first) // _MOST_YEAR_ROWS + 1
    slices = {}
    for start in range(first, last + 1, step):
        end = min(start + step - 1, last)
        name = str(start) if start == end else f"{start} to {end}"
        slices[name] = (start <= years) & (years <= end)
    return slices


def _size_of_move(before: Floats, after: Floats) -> Floats:
    """As a share of the earlier close, so that any move from zero is among the largest.

    >>> _size_of_move(np.array([-2.0, 0, 0]), np.array([-1.0, 0, 3])).tolist()
    [0.5, 0.0, inf]
    """
    return np.where((before == 0) & (after != 0), np.inf, np.abs(ratio(after - before, before)))


def _sliced(subject: OneAsset, caller: str) -> pd.DataFrame:
    """Whether each scored call and its baseline were right, with the call's move and market."""
    calls = subject.calls_by(caller)
    actual, dates = calls["actual"].to_numpy(), pd.DatetimeIndex(calls["date"])
    columns = {key: calls[key].to_numpy() == actual for key in ("predicted", "baseline")}
    columns["year"] = dates.year.to_numpy()
    if subject.asset.kind != "table":
        closes = subject.files.rows(subject.asset)["close"].dropna()
        before = _close_on(closes, dates)
        after = _close_on(closes, pd.DatetimeIndex(calls["label_known_on"]))
        columns |= {"move": _size_of_move(before, after), **market_states(closes, dates)}
    return pd.DataFrame(columns)[~np.isnan(actual)]


def _slices(calls: pd.DataFrame) -> dict[str, Bools]:
    """Which calls lie in each slice. Those on a table have no move and no state."""
    slices = _years(calls["year"].to_numpy())
    if "move" in calls:
        third = np.searchsorted([1 / 3, 2 / 3, 1], calls["move"].rank(pct=True))
        slices |= {name: third == number for number, name in enumerate(_SIZES)}
        slices |= {name: calls[name].to_numpy(bool, na_value=False) for name in _STATES}
    return slices


def _of_group(subject: Subject, group: Group) -> list[Part]:
    """A pool's fitted models are not sliced, since that would read millions of calls."""
    lead = group.lead
    if lead.asset is None and not lead.is_outside:
        return []
    right = pd.concat([_sliced(each, lead.caller) for each in subject.assets_of(lead)])
    hits = [right[key].to_numpy() for key in ("predicted", "baseline")]
    rows = []
    for name, is_inside in _slices(right).items():
        calls = int(is_inside.sum())
        if calls and (subject.picked or _FEWEST_PRINTED <= calls < len(right)):
            own, baseline = (float(each[is_inside].mean()) for each in hits)
            rates = [percent_cell(own), percent_cell(baseline), edge_cell(own - baseline)]
            rows.append([Cell(name), count_cell(calls), *rates])
    columns = [
        ColumnHead("Slice"),
        ColumnHead("Calls", True, "Call"),
        ColumnHead("Right on", True, "Hit rate"),
        ColumnHead("Baseline right on", True, "Baseline"),
        ColumnHead("Edge", True, "Edge"),
    ]
    note = f"{_LUCK} {_DEFINITIONS}" if "move" in right else _LUCK
    if not subject.picked:
        note += f" A slice of under {_FEWEST_PRINTED} calls is left out."
    title = f"{model_name(lead.caller)}, slice by slice"
    return [ReportTable(title, columns, rows, note, key="slices")] if rows else []


SECTION = ReportSection("slices", "Where it was right", "blocks", of_group=_of_group)
