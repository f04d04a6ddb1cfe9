"""The History page, and what the folder's ledger adds to a saved run."""

from datetime import date

import numpy as np
import pytest

from tests.dashboard.viewing import LONG_NAME, Shown, client_of, copy_of, gather, record_review
from tests.outside_callers import PRICES, VOUCHED, calls_of, run_calls
from tests.support import make_run, random_prices, signal_table
from updown.dashboard.pages import PAGES
from updown.reporting.findings.answer import answer_for
from updown.study.history.index import RunIndex
from updown.study.store.runs_folder import sums_text


def column(shown, heading):
    return [row[heading] for row in shown.table("runs")]


def test_the_chart_has_each_run_s_edge(monthly_runs):
    shown = Shown(client_of(monthly_runs[0].folder.parent), "history?model=knn")
    edges = [100 * run.record.assets[0].models["knn"].edge for run in monthly_runs]
    assert shown.traces("runs")["No evidence"]["y"] == edges
    dates = shown.figure("runs")["layout"]["xaxis"]["ticktext"]
    assert dates == [str(run.record.as_of) for run in monthly_runs]


def test_each_run_has_its_report_s_answer_whichever_model_is_in_view(tmp_path):
    entry = {"label": "up", "timing_checked": "Drawn"}
    noise = {f"noise{n}": np.random.default_rng(n).random(1200) for n in range(20)}
    models = {"use": ["knn", "ridge"], "knn": {"k": [1]}}
    run = make_run(
        tmp_path,
        {"t": signal_table(1200, accuracy=0.72).assign(**noise)},
        entry=entry,
        models=models,
    )
    assert answer_for(run.record).sentence.startswith("Yes")
    (row,) = Shown(client_of(tmp_path / "runs"), "history?model=knn").table("runs")
    assert row["Answer"] == "Beats baseline"
    assert row["Nearest neighbours"].startswith("No evidence")


def test_every_altered_block_is_listed(tmp_path):
    prices, calendar = random_prices(420), {"block": "month", "test_start": "2020-10-01"}
    runs = [
        make_run(tmp_path, {"walk": prices}, calendar=calendar | {"gap": gap}) for gap in (0, 10)
    ]
    old, new = (run.detail(run.record.assets[0]).blocks for run in runs)
    altered = [b.name for a, b in zip(old, new, strict=True) if a.train_last != b.train_last]
    rows = Shown(client_of(tmp_path / "runs"), "history").table("changed-blocks")
    assert len(altered) > 10
    assert [row["Block"] for row in rows if row["Calendar"] == "Altered or gone"] == altered


def test_a_link_to_an_attempt_with_other_models_raises_no_error(tmp_path):
    for model in ("ridge", "knn"):
        make_run(tmp_path, {"walk": random_prices()}, models={"use": [model]})
    client = client_of(tmp_path / "runs")
    shown = Shown(client, "checks?model=knn")
    (grid,) = [each for each in shown.find("AgGrid") if each["id"] == "table-attempts"]
    links = [row["c1"]["href"] for row in grid["rowData"] if "href" in row["c1"]]
    assert links
    assert all("This link" not in Shown(client, link).text for link in links)
    assert "This link" in Shown(client, "checks?model=ridge").text


def test_it_follows_a_renamed_file_but_not_other_data_under_the_study_s_name(tmp_path):
    files = [("other", 270, 9), ("may", 280, 1), ("june", 300, 1), ("july", 320, 1)]
    for name, rows, seed in files:
        make_run(tmp_path, {name: random_prices(rows, seed)}, name="index")
    client = client_of(tmp_path / "runs")
    shown = Shown(client, "history")
    assert [text == "not tested" for text in column(shown, "Answer")] == [0, 0, 0, 1]
    assert " on may" in Shown(client, list(shown.options("run").values())[2]).text


def test_it_follows_a_caller_through_two_new_names(tmp_path):
    for name, rows in (("acme", -40), ("apex", -20), ("zenith", None)):
        prices = PRICES[:rows]
        calls = calls_of()[: prices.index[-1]]
        run_calls(tmp_path, calls, prices, entry=VOUCHED | {"name": name})
    first = min((tmp_path / "runs").glob("study-*")).name
    shown = Shown(client_of(tmp_path / "runs"), f"history?against={first}")
    assert len(column(shown, "zenith")) == 3
    assert "not tested" not in column(shown, "zenith")
    assert "acme is now called zenith." in shown.text
    assert "calls that both runs made are the same" in shown.text
    assert len(shown.table("changed-models")) == 1


def test_a_month_that_was_added_later_is_compared_from_both_sides(tmp_path):
    frames = {"walk": random_prices(330, seed=5)}
    runs = [make_run(tmp_path, frames, day) for day in (date(2021, 3, 31), date(2021, 2, 26))]
    for run in runs:
        text = Shown(client_of(tmp_path / "runs"), f"history?run={run.folder.name}").text
        assert "From 2021-02-26 to 2021-03-31" in text
        assert "nothing to compare" not in text


def test_two_runs_of_one_date_are_told_apart_everywhere(client, retried_runs):
    shown, as_of = Shown(client, "history?study=retried"), retried_runs[0].record.as_of
    labels = [f"{as_of} #1", f"{as_of} #2"]
    assert column(shown, "As of") == list(shown.options("run")) == labels[::-1]
    assert shown.figure("runs")["layout"]["xaxis"]["ticktext"] == labels
    assert "From {} to {}".format(*labels) in shown.text
    assert retried_runs[0].record.id in Shown(client, shown.options("run")[labels[0]]).text


def test_the_history_of_all_assets_is_pooled_and_names_the_winner_that_left(changing_universe):
    shown = Shown(client_of(changing_universe[0].folder.parent), "history?model=ridge")
    edges = [100 * run.record.pooled.models["ridge"].edge for run in changing_universe[::-1]]
    drawn = [float(text.replace("−", "-")) for text in column(shown, "Edge")]
    assert drawn == pytest.approx(edges, abs=0.051)
    assert column(shown, "Assets with a win alone") == ["0 of 2", "1 of 3"]
    (left,) = shown.table("universe-changes")
    assert list(left.values())[:3] == [LONG_NAME, "Left", "Beats baseline"]


def test_a_later_attempt_is_named_on_every_page_of_the_earlier_run(retried_runs):
    first, second = retried_runs
    client = client_of(first.folder.parent)
    for page in PAGES:
        assert "Tried again since" in Shown(client, f"{page}?run={first.folder.name}").text
        assert "Tried again since" not in Shown(client, f"{page}?run={second.folder.name}").text
    (attempt,) = Shown(client, f"checks?run={first.folder.name}").table(
        "later-attempts-differences"
    )
    assert attempt["In that attempt"] == "minmax"


def test_a_review_shows_without_a_restart_and_the_newest_stands(tmp_path, monthly_runs):
    runs = copy_of(monthly_runs[0], tmp_path)
    client, watched = client_of(runs), RunIndex(runs)
    assert Shown(client).context.endswith("Not reviewed")
    for decision, label in (("approved", "Approved"), ("rejected", "Rejected")):
        version = watched.listing().version
        record_review(runs, monthly_runs[2], decision)
        assert watched.listing().version != version
        assert Shown(client).context.endswith(f"{label} by Reviewer One")
        reviews = column(Shown(client, "history"), "Review")
        assert reviews == [f"{label} by Reviewer One", "Not reviewed", "Not reviewed"]


def test_an_approval_does_not_pass_to_another_pdf(tmp_path, price_run):
    runs = copy_of(price_run, tmp_path)
    record_review(runs, price_run, "approved")
    client, folder = client_of(runs), runs / price_run.folder.name
    assert column(Shown(client, "history"), "Review") == ["Approved by Reviewer One"]
    (folder / "report.pdf").write_bytes(b"%PDF-1.7\n% another")
    (folder / "SHA256SUMS").write_text(sums_text(folder))
    assert "Approved by" not in Shown(client).text
    assert column(Shown(client, "history"), "Review") == ["Not reviewed"]


def test_without_a_sound_ledger_no_run_is_called_unreviewed(tmp_path, price_run):
    client = client_of(gather(tmp_path, price_run))
    assert "No ledger" in Shown(client).text
    (tmp_path / "ledger.jsonl").write_text("{\n")
    shown = Shown(client, "history")
    assert "The ledger is damaged" in shown.text
    assert str(tmp_path) not in shown.text
    assert column(shown, "Review") == ["Review unknown"]
