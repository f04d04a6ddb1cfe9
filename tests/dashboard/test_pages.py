"""What each page says, read from the components that the app returns."""

import json
from urllib.parse import quote_plus

import plotly.graph_objects as go
import pytest

from tests.dashboard.viewing import Shown, client_of
from tests.support import ROOT
from updown.dashboard.pages import PAGES
from updown.reporting.findings.answer import answer_for
from updown.reporting.findings.flags import WORDS
from updown.reporting.findings.vocabulary import VERDICT_LABELS, model_name
from updown.study.store.saved_run import list_runs

FIXTURES = ROOT / "tests/fixtures/runs"


def show(client, run, page="", **values):
    query = "".join(f"&{key}={value}" for key, value in values.items())
    return Shown(client, f"{page.replace('overview', '')}?run={run.folder.name}{query}")


def assert_whole(shown):
    """A page has one heading, no id twice, and figures that Plotly accepts."""
    assert len(shown.find("H1")) == 1
    assert "cannot be shown" not in shown.text
    parts = [part for kind in ("AgGrid", "Graph", "Section", "Select") for part in shown.find(kind)]
    ids = [json.dumps(part["id"]) for part in parts if "id" in part]
    assert len(ids) == len(set(ids))
    for graph in shown.find("Graph"):
        assert go.Figure(graph["figure"]).data


@pytest.mark.parametrize("page", PAGES)
def test_every_kind_of_run_gives_a_whole_page(client, every_run, page):
    for run in every_run:
        assert_whole(show(client, run, page))
        assert_whole(show(client, run, page, asset=quote_plus(run.record.assets[-1].name)))


@pytest.mark.parametrize("folder", sorted(FIXTURES.iterdir()), ids=lambda folder: folder.name)
def test_runs_saved_by_earlier_releases_give_whole_pages(folder):
    client, (runs, damaged) = client_of(folder), list_runs(folder)
    assert runs
    assert not damaged
    for run in runs:
        for page in PAGES:
            assert_whole(show(client, run, page))
            if len(run.record.assets) > 1:
                assert_whole(show(client, run, page, asset=run.record.assets[-1].name))


def test_the_overview_opens_with_the_report_s_answer(client, every_run):
    answers = [answer_for(run.record) for run in every_run]
    assert {answer.verdict for answer in answers} == {"no-evidence", "beats-baseline", "suspect"}
    for run, answer in zip(every_run, answers, strict=True):
        assert show(client, run).find("H1")[0]["children"] == answer.sentence


@pytest.mark.parametrize("page", PAGES)
def test_a_reused_test_is_announced_on_every_page(client, retried_runs, page):
    first, second = (show(client, run, page).find("Strong") for run in retried_runs)
    assert {"children": "Test used more than once"} not in first
    assert {"children": "Test used more than once"} in second


def test_each_asset_is_listed_and_the_skipped_one_is_named(client, many_asset_run):
    shown, record = show(client, many_asset_run), many_asset_run.record
    assert "1 asset could not be evaluated: SHORT" in shown.text
    assert {row["Asset"] for row in shown.table("assets")} == {"AAA", "BBB", "CCC"}
    skipped = show(client, many_asset_run, "data").table("skipped")
    assert skipped[0]["Reason"] == record.skipped[0].reason
    assert "one of 3 assets tested together" in Shown(client, shown.options("asset")["BBB"]).text


def test_the_blocks_of_all_assets_are_those_of_the_pooled_test(client, many_asset_run):
    shown = show(client, many_asset_run, "blocks", model="ridge")
    blocks = many_asset_run.record.pooled.models["ridge"].blocks
    assert shown.figure("errors")["data"][-1]["y"] == [b.scores["ridge"].error_rate for b in blocks]
    assert "Ridge over all the assets" in shown.text


@pytest.mark.parametrize("page", ["blocks", "calendar", "models"])
def test_an_outside_caller_s_page_does_not_open_with_training(client, caller_run, page):
    shown = show(client, caller_run, page, asset="X")
    opening = shown.text.partition("acme on X")[0]
    assert "acme on X" in shown.text
    assert [word for word in ("fitted", "trained", "settings") if word in opening] == []


def test_a_newest_call_never_comes_without_its_verdict(client, price_run):
    asset = price_run.record.assets[0]
    rows = {row["Model"]: row for row in show(client, price_run, "history").table("newest")}
    for name, model in asset.models.items():
        call, verdict = ["Down", "Up"][asset.newest.calls[name]], VERDICT_LABELS[model.verdict]
        assert rows[model_name(name)]["Newest call"] == call
        assert rows[model_name(name)]["Verdict"].startswith(verdict)
    last = price_run.detail(asset).blocks[-1].name
    newest = show(client, price_run, "blocks", block=last, model=name).table(f"calls-{last}")[-1]
    assert (newest["Date"], newest["Call"]) == (
        str(asset.newest.date),
        f"{call} (verdict: {verdict})",
    )
    assert f"verdict is “{verdict}”" in show(client, price_run, "calendar", model=name).text


def test_the_blocks_page_agrees_with_the_saved_counts(client, price_run):
    asset = price_run.record.assets[0]
    scores = price_run.detail(asset).block_scores
    shown = show(client, price_run, "blocks", model="svm", block=scores[0].block)
    traces = shown.traces("errors")
    assert traces["Baseline"]["y"] == [block.scores["baseline"].error_rate for block in scores]
    assert shown.figure("errors")["data"][-1]["y"] == [
        block.scores["svm"].error_rate for block in scores
    ]
    gained = shown.figure("gained")["data"][-1]["y"]
    assert gained[-1] == asset.baseline.errors - asset.models["svm"].errors
    results = [row["Result"] for row in shown.table(f"calls-{scores[0].block}")]
    assert results.count("Wrong") == scores[0].scores["svm"].errors
    assert f"Its error was {scores[0].scores['svm'].error_rate:.1%}" in shown.text


def test_the_timeline_draws_each_part_of_each_block(client, retried_runs):
    run = retried_runs[0]
    blocks = run.detail(run.record.assets[0]).blocks
    bars = show(client, run, "calendar").traces("timeline")
    assert bars["Training"]["base"] == [str(block.train_first) for block in blocks]
    assert bars["Validation"]["base"] + bars["Test"]["base"] == [str(b.first) for b in blocks]


def test_the_models_page_draws_each_candidate_of_the_model_chosen(client, price_run):
    candidates = price_run.detail(price_run.record.assets[0]).models["knn"].candidates
    shown = show(client, price_run, "models", model="knn")
    assert shown.figure("candidates")["layout"]["xaxis"]["ticktext"] == ["3", "9"]
    drawn = shown.traces("candidates")["Training error"]["y"]
    assert drawn == [candidate.training_error for candidate in candidates]
    assert "no settings of its own" in show(client, price_run, "models", model="vote").text


def test_the_checks_page_gives_limits_attempts_and_a_marked_ladder(
    client, two_signal_run, retried_runs
):
    detail = two_signal_run.detail(two_signal_run.record.assets[0])
    shown = show(client, two_signal_run, "checks")
    limits = [row["What it cannot see"] for row in shown.table("checks")]
    applied = [check for check in detail.checks if check.status != "not-applicable"]
    assert {WORDS[check.code].limit for check in applied} <= set(limits)
    marks = [row["Method"] == "INVALID" for row in shown.table("ladder")]
    assert marks == [*(not rung.valid for rung in detail.ladder), False]
    assert len(show(client, retried_runs[1], "checks").table("attempts")) == 2


@pytest.mark.parametrize(
    ("page", "key"),
    [
        *(("overview", key) for key in ("study", "run", "asset", "model")),
        ("blocks", "block"),
        ("calendar", "date"),
        ("data", "feature"),
        ("history", "against"),
    ],
)
def test_a_link_to_something_absent_says_so(client, page, key):
    link = f"{page.replace('overview', '')}?study=retried&{key}=absent"
    assert "“absent”" in Shown(client, link).text
