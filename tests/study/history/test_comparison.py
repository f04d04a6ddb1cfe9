"""One comparison, so that page 1, the approval's section and History say the same."""

import pytest

from tests.support import make_run, random_prices
from updown.reporting.findings.changes import NOT_LIKE_FOR_LIKE, in_brief, in_full
from updown.study.history.comparison import compare

WALK, OTHER, THIRD = (random_prices(330, seed) for seed in range(3))
MODELS = {"use": ["knn"], "knn": {"k": [3, 5, 9]}}


def month(folder, frames, until, **settings):
    cut = {name: frame[:until] for name, frame in frames.items()}
    return make_run(folder, cut, **{"models": MODELS, "name": "study"} | settings)


def series(folder, seed):
    folder.mkdir(exist_ok=True)
    random_prices(330, seed)[["close"]].to_csv(folder / "rate.csv")
    return [{"path": "rate.csv", "lag_days": 1}]


def like_for_like(before, after):
    """What the ledger, page 1 and History each make of two months."""
    history = in_full(after.record, compare(before, after), None)["Settings"]
    pooled = [run.record.pooled.tests if run.record.pooled else 0 for run in (before, after)]
    return {
        (before.record.ledger.tests, pooled[0]) == (after.record.ledger.tests, pooled[1]),
        NOT_LIKE_FOR_LIKE not in " ".join(in_brief(after.record)),
        NOT_LIKE_FOR_LIKE not in history,
    }


def test_two_more_months_change_no_call_and_no_setting(monthly_runs):
    found = compare(monthly_runs[0], monthly_runs[2]).compared["walk"]
    calls = monthly_runs[0].predictions(monthly_runs[0].record.assets[0])
    assert (found.calls.shared, found.calls.changed) == ((calls["model"] != "baseline").sum(), 0)
    assert (found.same_settings, found.restated, found.chosen) == (True, None, [])
    assert found.new_blocks == ["2021-02", "2021-03"]


def test_the_saved_comparison_is_the_one_that_is_made_afterwards(monthly_runs):
    assert monthly_runs[2].record.since_last_report == compare(*monthly_runs[1:])


def test_a_swapped_series_is_another_setting(tmp_path):
    before = month(tmp_path, {"walk": WALK}, 300, series=series(tmp_path, 7))
    after = month(tmp_path, {"walk": WALK}, 330, series=series(tmp_path, 8))
    assert like_for_like(before, after) == {False}


@pytest.mark.parametrize(
    ("settings", "is_alike"),
    [
        ({"features": {"keep": 50}}, True),
        ({"title": "Another title"}, True),
        ({"features": {"keep": 3}}, False),
        ({"target": {"hurdle": 0.04}}, False),
    ],
)
def test_only_a_setting_with_an_effect_is_another(tmp_path, settings, is_alike):
    before = month(tmp_path, {"walk": WALK}, 300)
    assert like_for_like(before, month(tmp_path, {"walk": WALK}, 330, **settings)) == {is_alike}


@pytest.mark.parametrize(
    ("later", "change", "is_alike"),
    [
        ({"A": WALK, "B": OTHER}, "left", False),
        ({"A": WALK, "B": OTHER, "Z": THIRD}, "renamed", True),
    ],
)
def test_an_asset_that_left_changes_the_set_and_a_renamed_one_does_not(
    tmp_path, later, change, is_alike
):
    before = month(tmp_path, {"A": WALK, "B": OTHER, "C": THIRD}, 300)
    after = month(tmp_path, later, 330)
    assert [each.change for each in compare(before, after).assets] == [change]
    assert like_for_like(before, after) == {is_alike}


def test_a_restated_close_names_every_call_and_choice_that_it_changed(tmp_path):
    before, restated = month(tmp_path, {"walk": WALK}, 300), WALK.copy()
    restated.iloc[140] *= 1.06
    after = month(tmp_path, {"walk": restated}, 330)
    old, new = (run.predictions(run.record.assets[0]) for run in (before, after))
    both = old[old["model"] == "knn"].merge(new, on=["date", "model", "block"])
    changed = both[both["predicted_x"] != both["predicted_y"]]
    was, now = (run.detail(run.record.assets[0]).models["knn"].chosen for run in (before, after))
    rechosen = [block for block in was if was[block] != now[block]]
    assert changed["block"].nunique() > 1
    assert rechosen
    found = compare(before, after)
    own, said = found.compared["walk"], in_full(after.record, found, None)
    assert (own.calls.changed, own.calls.blocks) == (len(changed), [*changed["block"].unique()])
    assert [choice.block for choice in own.chosen] == rechosen
    assert all(block in said["Calls"] for block in changed["block"])
    assert all(block in said["Chosen settings"] for block in rechosen)


@pytest.mark.parametrize("corrected", [1.0, 1.06])
def test_halved_prices_are_said_to_be_rescaled(tmp_path, corrected):
    before, halved = month(tmp_path, {"walk": WALK}, 300), WALK / 2
    halved.iloc[140] *= corrected
    after = month(tmp_path, {"walk": halved}, 330)
    rows = in_full(after.record, compare(before, after), None)["Rows"]
    assert ("rescaled" in rows, "changed 1 old row" in rows) == (True, corrected != 1)
