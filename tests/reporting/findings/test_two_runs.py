from dataclasses import replace
from types import SimpleNamespace

from tests.support import make_run, random_prices
from updown.reporting.findings.section import OneAsset, Universe
from updown.reporting.findings.two_runs import compare


def side(run):
    return OneAsset(run.record, run.record.assets[0], run)


def texts(table):
    return [[cell.text for cell in row] for row in table.rows]


def test_two_more_months_change_no_call_and_no_setting(monthly_runs):
    january, _, march = map(side, monthly_runs)
    found = compare(january, march)
    sizes = january.asset.test.decisions, march.asset.test.decisions
    assert found.sentences[0] == "The test went from {} to {} decisions.".format(*sizes)
    calls = (january.predictions["model"] != "baseline").sum()
    assert f"All {calls:,} calls that both runs made are the same." in found.sentences
    assert "The settings are the same." in found.sentences


def test_changed_calls_outcomes_and_verdicts_are_counted(monthly_runs):
    before, after = map(side, monthly_runs[:2])
    calls = after.predictions.copy()
    first = calls["date"].min()
    calls.loc[calls["date"] == first, "actual"] = 1 - calls["actual"]
    calls.loc[(calls["date"] == first) & (calls["model"] == "knn"), "predicted"] ^= 1
    models = after.asset.models | {"knn": replace(after.asset.models["knn"], verdict="faded")}
    del models["stack"]
    asset = after.asset.model_copy(update={"models": models})
    found = compare(
        before, OneAsset(after.run, asset, SimpleNamespace(predictions=lambda _: calls))
    )
    text = " ".join(found.sentences)
    assert f"1 changed, the first on {first.day} {first:%B %Y}." in text
    assert "The outcome of 1 date changed." in text
    assert "Nearest neighbours went from “No evidence” to “Faded”." in text
    assert "Only the earlier run tested Stack." in text
    assert texts(found.tables[0])[-1][:3] == ["Stack", "No evidence", "not tested"]


def test_a_setting_is_a_change_and_a_title_or_file_name_is_not(tmp_path):
    before = make_run(tmp_path, {"may": random_prices()}, name="s", title="May")
    after = make_run(
        tmp_path, {"june": random_prices()}, name="s", title="June", calendar={"gap": 3}
    )
    found = compare(side(before), side(after))
    setting, *files = texts(found.tables[-1])
    assert setting == ["Calendar: gap", "0", "3"]
    assert [row[0] for row in files] == ["File may.csv", "File june.csv"]
    assert "1 setting changed, so the runs are not like for like." in found.sentences
    assert "Newly flagged: “Test used more than once”." in found.sentences


def test_another_hurdle_is_another_setting(tmp_path):
    before, after = (
        make_run(tmp_path, {"walk": random_prices()}, target={"hurdle": rate})
        for rate in (0.02, 0.04)
    )
    assert texts(compare(side(before), side(after)).tables[-1]) == [
        ["Target: hurdle", "0.02", "0.04"]
    ]


def test_two_universes_are_compared_by_their_pooled_verdicts_and_their_assets(many_asset_run):
    before = many_asset_run.record
    first, second, _ = before.assets
    won = {name: replace(model, verdict="beats-baseline") for name, model in second.models.items()}
    pooled = before.pooled.models | {"knn": replace(before.pooled.models["knn"], verdict="faded")}
    changes = {
        "assets": [first, second.model_copy(update={"models": won})],
        "pooled": replace(before.pooled, models=pooled),
    }
    after = before.model_copy(update=changes)
    found = compare(Universe(before, many_asset_run), Universe(after, many_asset_run))
    assert found.sentences[1:5] == [
        "Nearest neighbours went from “No evidence” to “Faded” over all the assets.",
        "Only the earlier run has CCC.",
        "Taken alone, the verdict changed for BBB.",
        "The settings are the same.",
    ]
    assert texts(found.tables[1]) == [
        ["BBB", "No evidence", "Beats baseline"],
        ["CCC", "No evidence", "not tested"],
    ]
    unpooled = Universe(before.model_copy(update={"pooled": None}), many_asset_run)
    found = compare(unpooled, Universe(after, many_asset_run))
    assert found.sentences[0] == "Only one of the runs has a test over all its assets together."
    assert [table.key for table in found.tables] == ["changed-assets"]
