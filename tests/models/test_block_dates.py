from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.models.support import CALENDAR, method, prices
from updown.data.assets import OutsideSeries
from updown.data.examples import Recipe, build_examples
from updown.models.block_dates import block_dates
from updown.models.evaluation import evaluate


def with_hole(start, rows=15):
    asset = prices(300)
    return asset.with_rows(asset.rows.drop(asset.rows.index[start : start + rows]))


def series_from(row):
    periods = prices(300).rows.index[row:]
    releases = {"period": periods, "usable_from": periods, "value": np.arange(len(periods)) ** 2.0}
    return [OutsideSeries("late", pd.DataFrame(releases), False)]


def blocks_of(asset, series=(), horizon=1, **calendar):
    built = build_examples(asset, series, Recipe(horizon))
    return block_dates(
        evaluate(built, replace(CALENDAR, **calendar), method({"use": "ridge"})), asset
    )


@settings(max_examples=40)
@given(
    hole=st.integers(30, 270),
    series_start=st.integers(0, 60),
    horizon=st.integers(1, 8),
    gap=st.integers(0, 6),
    cap=st.integers(5, 300),
    frozen=st.booleans(),
)
def test_the_rows_before_a_block_add_up(hole, series_start, horizon, gap, cap, frozen):
    asset, calendar = with_hole(hole), {"gap": gap, "max_train_rows": cap, "frozen": frozen}
    every_date = asset.rows.index.date
    for block in blocks_of(asset, series_from(series_start), horizon, **calendar):
        claimed = [
            day
            for group in block.rows_before
            for first, last in group.spells
            for day in every_date[(every_date >= first) & (every_date <= last)]
        ]
        assert sorted(claimed) == list(every_date[every_date < block.first])
        rows = {group.use: group.rows for group in block.rows_before}
        assert sum(rows.values()) == len(claimed)
        found = [rows.get(use, 0) for use in ("trained", "gap", "beyond-cap")]
        assert found == [block.train_rows, gap, block.capped_rows]
        assert rows.get("purged", 0) < horizon


def test_rows_across_a_hole_are_not_called_purged_or_awaited():
    blocks = {block.name: block for block in blocks_of(with_hole(200), horizon=2)}
    lost = [(date(2020, 10, 5), date(2020, 10, 6))]
    assert (blocks["2020-10"].never_known, blocks["2020-10"].partial) == (lost, False)
    groups = {group.use: group.spells for group in blocks["2020-12"].rows_before}
    assert groups["no-label"] == lost
    assert groups["purged"] == [(date(2020, 11, 30), date(2020, 11, 30))]
    assert blocks["2020-12"].purged_rows == 1


def test_gap_rows_still_help_to_choose_the_settings():
    block = blocks_of(prices(300), gap=5)[3]
    assert block.last_label_known_on < block.selection_last_known_on == block.first
