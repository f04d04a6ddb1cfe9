"""Where a caller was right: by year, by size of move, and by the state of the market."""

import pandas as pd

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
_LUCK = (
    "This describes, and reaches no verdict. Cut any record into slices and some will win by luck."
)
_DEFINITIONS = (
    f"A market is rough when its last {_ROUGHNESS_RETURNS} returns varied more than had been "
    "usual until then, and rising when it stands higher than six months before. Both were known "
    "on the day of the call. The size of the asset's next move was not."
)


def _close_on(closes: "pd.Series[float]", dates: pd.DatetimeIndex) -> "pd.Series[float]":
    """The latest close on or before each date, by position."""
    return closes.reindex(dates, method="ffill").reset_index(drop=True)


def market_states(closes: "pd.Series[float]", dates: pd.DatetimeIndex) -> "list[pd.Series[str]]":
    """Calm or rough, and rising or falling, on each date, from closes up to that date alone.

    date          close    six months before    state
    2024-03-01      104                  100    rising
    2024-03-04       99                  101    falling
    2024-03-05       98        before the data    neither
    """
    variation = (closes.diff() / closes.shift().abs()).rolling(_ROUGHNESS_RETURNS).std()
    excess = _close_on(variation - variation.expanding().median(), dates)
    change = _close_on(closes, dates) - _close_on(closes, dates - _TREND)
    states = []
    for figure, labels in (
        (excess, ["Calm market", "Rough market"]),
        (change, ["Falling market", "Rising market"]),
    ):
        states.append(pd.cut(figure, [-float("inf"), 0, float("inf")], labels=labels))
    return states


def _years(dates: pd.DatetimeIndex) -> "pd.Series[str]":
    """A long test is cut into runs of several years, so that the table stays short."""
    first, last = dates[0].year, dates[-1].year
    step = (last - first) // _MOST_YEAR_ROWS + 1
    spans = ((start, min(start + step - 1, last)) for start in range(first, last + 1, step))
    names = [str(start) if start == end else f"{start} to {end}" for start, end in spans]
    return pd.Series(pd.Categorical.from_codes((dates.year - first) // step, pd.Index(names)))


def _sliced(subject: OneAsset, caller: str) -> pd.DataFrame:
    """Whether each scored call and its baseline were right, with the call's move and market."""
    calls = subject.calls_by(caller).dropna(subset="actual").reset_index(drop=True)
    right = calls[["predicted", "baseline"]].eq(calls["actual"], axis=0).assign(date=calls["date"])
    if subject.asset.kind == "table":
        return right
    closes, dates = subject.files.rows(subject.asset)["close"].dropna(), calls["date"]
    before = _close_on(closes, pd.DatetimeIndex(dates))
    after = _close_on(closes, pd.DatetimeIndex(calls["label_known_on"]))
    roughness, trend = market_states(closes, pd.DatetimeIndex(dates))
    return right.assign(move=((after - before) / before).abs(), roughness=roughness, trend=trend)


def _slicings(calls: pd.DataFrame) -> "list[pd.Series[str]]":
    years = _years(pd.DatetimeIndex(calls["date"]))
    if "move" not in calls:
        return [years]
    sizes = pd.cut(calls["move"].rank(pct=True), [0, 1 / 3, 2 / 3, 1], labels=_SIZES)
    return [years, sizes, calls["roughness"], calls["trend"]]


def _of_group(subject: Subject, group: Group) -> list[Part]:
    """A pool's fitted models are not sliced, since that would read millions of calls."""
    lead = group.lead
    if lead.asset is None and not lead.is_outside:
        return []
    parts = [_sliced(each, lead.caller) for each in subject.assets_of(lead)]
    right = pd.concat(parts).sort_values("date", ignore_index=True)
    rows = []
    for slicing in _slicings(right):
        slices = right[["predicted", "baseline"]].groupby(slicing, observed=True)
        for (name, own, baseline), calls in zip(
            slices.mean().itertuples(), slices.size(), strict=True
        ):
            if subject.picked or _FEWEST_PRINTED <= calls < len(right):
                rates = [percent_cell(own), percent_cell(baseline), edge_cell(own - baseline)]
                rows.append([Cell(str(name)), count_cell(calls), *rates])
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
