from dataclasses import replace

from tests.support import make_run, random_prices
from updown.reporting.findings.history import (
    Milestone,
    Side,
    changes,
    history_caption,
    history_table,
    standings,
)


def side(run):
    asset = run.record.assets[0]
    return Side(run.record, asset, run.predictions(asset))


def texts(table):
    return [[cell.text for cell in row] for row in table.rows]


def test_two_more_months_change_no_call_and_no_setting(monthly_runs):
    january, _, march = map(side, monthly_runs)
    found = changes(march, january)
    assert found == changes(january, march)
    assert found.sentences[0].startswith("From the run as of 29 January 2021 to")
    assert (
        f"All {len(january.predictions):,} calls that both runs made are the same."
        in found.sentences
    )
    assert "The settings are the same." in found.sentences


def test_changed_calls_outcomes_and_verdicts_are_counted(monthly_runs):
    before, after = map(side, monthly_runs[:2])
    calls = after.predictions.copy()
    first = calls["date"].min()
    calls.loc[calls["date"] == first, "actual"] = 1 - calls["actual"]
    calls.loc[(calls["date"] == first) & (calls["model"] == "knn"), "predicted"] ^= 1
    models = after.asset.models | {"knn": replace(after.asset.models["knn"], verdict="faded")}
    del models["stack"]
    found = changes(
        before, Side(after.run, after.asset.model_copy(update={"models": models}), calls)
    )
    text = " ".join(found.sentences)
    assert f"1 changed, the first on {first.day} {first:%B %Y}." in text
    assert "The outcome of 1 date changed." in text
    assert "Nearest neighbours went from “No evidence” to “Faded”." in text
    assert texts(found.models)[-1][:3] == ["Stack", "No evidence", "not in this run"]


def test_a_setting_is_a_change_and_a_title_or_file_name_is_not(tmp_path):
    before = make_run(tmp_path, {"may": random_prices()}, name="s", title="May")
    after = make_run(
        tmp_path, {"june": random_prices()}, name="s", title="June", calendar={"gap": 3}
    )
    found = changes(side(before), side(after))
    setting, files = texts(found.inputs)
    assert setting == ["calendar.gap", "0", "3"]
    assert [text.split()[0] for text in files] == ["Input", "may.csv", "june.csv"]
    assert "1 setting changed, so the runs are not like for like." in found.sentences
    assert "test-reused" in next(each for each in found.sentences if each.startswith("Newly"))


def test_a_run_without_the_model_is_listed_and_not_counted(monthly_runs):
    run = monthly_runs[0].record
    result = standings(run.assets[0])["ridge"]
    results = (result, None, result._replace(verdict="beats-baseline"))
    milestones = [Milestone(run.as_of, run.created, each) for each in results]
    assert history_caption(milestones, "ridge").title == (
        "Ridge was judged “Beats baseline” in 1 and “No evidence” in 1 of 2 runs"
    )
    rows = history_table(milestones, "ridge").rows
    assert [row[1].text for row in rows] == ["No evidence", "not in this run", "Beats baseline"]
    assert rows[0][3].value == run.assets[0].models["ridge"].error_rate
