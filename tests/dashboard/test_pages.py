"""What each page says, read from the components that the app returns."""

from dataclasses import replace

import plotly.graph_objects as go
import pytest
from updown.dashboard.charts import edges, inputs

from tests.dashboard.viewing import Shown, client_of
from tests.support import make_run, random_prices
from updown.dashboard.pages import PAGES
from updown.reporting.findings import assets, verdicts
from updown.reporting.findings.flags import WORDS
from updown.reporting.findings.history import Milestone, standings
from updown.reporting.findings.vocabulary import VERDICT_LABELS, model_name


def show(client, run, page="", **values):
    query = "".join(f"&{key}={value}" for key, value in values.items())
    return Shown(client, f"{page.replace('overview', '')}?run={run.folder.name}{query}")


@pytest.mark.parametrize("page", PAGES)
def test_every_kind_of_run_gives_a_page_whose_figures_plotly_accepts(client, every_run, page):
    for run in every_run:
        shown = show(client, run, page)
        assert len(shown.find("H1")) == 1
        assert "cannot be shown" not in shown.text
        for graph in shown.find("Graph"):
            assert go.Figure(graph["figure"]).data


def test_the_overview_opens_with_the_report_s_answer(client, every_run):
    answers = [assets.run_answer(run.record) for run in every_run]
    assert {answer.verdict for answer in answers} == {"no-evidence", "beats-baseline", "suspect"}
    for run, answer in zip(every_run, answers, strict=True):
        assert show(client, run).find("H1")[0]["children"] == answer.sentence


@pytest.mark.parametrize("page", PAGES)
def test_a_reused_test_is_announced_on_every_page(client, retried_runs, page):
    first, second = (show(client, run, page).text for run in retried_runs)
    assert "used more than once" not in first
    assert "used more than once" in second


def test_many_assets_are_ranked_and_mapped_and_the_skipped_one_is_named(client, many_asset_run):
    shown, ranked = show(client, many_asset_run), assets.ranked(many_asset_run.record)
    assert "1 asset could not be evaluated: SHORT" in shown.text
    assert shown.table("skipped")[0]["Reason"] == many_asset_run.record.skipped[0].reason
    assert [row["Asset"] for row in shown.table("assets")] == [asset.name for asset in ranked]
    for row, asset in zip(shown.figure("assets")["data"][0]["z"], ranked, strict=True):
        assert row == pytest.approx([100 * m.edge for m in asset.models.values()], abs=0.051)
    alone = Shown(client, shown.options("asset")["BBB"])
    assert verdicts.question(many_asset_run.record.assets[1]) in alone.text
    assert "one of 3 assets tested together" in alone.text


def test_a_newest_call_never_comes_without_its_verdict(client, price_run):
    asset = price_run.record.assets[0]
    overview = show(client, price_run).text
    for name, model in asset.models.items():
        call, verdict = ["Down", "Up"][asset.newest.calls[name]], VERDICT_LABELS[model.verdict]
        item = overview.split("Each model's verdict, and why")[1].split(
            f"{model_name(name)} {verdict}"
        )[1]
        assert item.split("Newest call:")[1].split()[0] == call
    last = price_run.detail(asset).blocks[-1].name
    newest = show(client, price_run, "blocks", block=last, model=name).table("calls")[-1]
    assert (newest["Date"], newest["Call"]) == (
        str(asset.newest.date),
        f"{call} (verdict: {verdict})",
    )
    assert f"verdict is “{verdict}”" in show(client, price_run, "calendar", model=name).text


def test_the_blocks_page_agrees_with_the_saved_counts(client, price_run):
    asset = price_run.record.assets[0]
    scores = price_run.detail(asset).block_scores
    shown = show(client, price_run, "blocks", model="svm", block=scores[0].block)
    chance, baseline, model, sizes = shown.figure("errors")["data"]
    assert chance["base"] == [block.chance_interval[0] for block in scores]
    assert baseline["y"] == [block.scores["baseline"].error_rate for block in scores]
    assert model["y"] == [block.scores["svm"].error_rate for block in scores]
    assert sum(sizes["y"]) == asset.test.decisions
    gained = shown.figure("gained")["data"][-1]["y"]
    assert gained[-1] == asset.baseline.errors - asset.models["svm"].errors
    results = [row["Result"] for row in shown.table("calls")]
    assert results.count("Wrong") == scores[0].scores["svm"].errors


def test_the_timeline_draws_each_part_of_each_block(client, retried_runs):
    run = retried_runs[0]
    blocks = run.detail(run.record.assets[0]).blocks
    bars = {
        trace["name"]: trace for trace in show(client, run, "calendar").figure("timeline")["data"]
    }
    assert bars["Training"]["base"] == [str(block.train_first) for block in blocks]
    assert bars["Validation"]["base"] + bars["Test"]["base"] == [str(b.first) for b in blocks]
    days = [length / 86_400_000 for length in bars["Purged or in the gap"]["x"]]
    assert days == [(block.first - block.train_last).days - 1 for block in blocks]


def test_the_models_page_has_a_k_curve_and_a_map_of_c_by_gamma(client, price_run):
    models = price_run.detail(price_run.record.assets[0]).models
    curve = show(client, price_run, "models", model="knn").figure("candidates")
    assert curve["layout"]["xaxis"]["ticktext"] == ["3", "9"]
    assert curve["data"][0]["y"] == [each.training_error for each in models["knn"].candidates]
    graphs = show(client, price_run, "models", model="svm").find("Graph")
    rbf = next(g["figure"] for g in graphs if "<b>rbf</b>" in str(g["figure"]["layout"]))
    errors = {each.name: each.validation_error for each in models["svm"].candidates}
    assert rbf["data"][0]["z"] == [
        [errors[f"C={cost}, gamma={gamma}, kernel=rbf"] for gamma in (0.1, 0.01)]
        for cost in (1, 10)
    ]
    assert "no settings of its own" in show(client, price_run, "models", model="vote").text


def test_the_checks_page_gives_limits_attempts_and_a_marked_ladder(
    client, two_signal_run, retried_runs
):
    detail = two_signal_run.detail(two_signal_run.record.assets[0])
    shown = show(client, two_signal_run, "checks")
    assert all(WORDS[check.code].limit in shown.text for check in detail.checks)
    marks = ["INVALID" in text for text in shown.figure("ladder")["data"][0]["text"]]
    assert marks == [not rung.valid for rung in detail.ladder]
    assert len(show(client, retried_runs[1], "checks").table("attempts")) == 2


def test_the_history_page_has_each_run_s_edge(monthly_runs):
    shown = Shown(client_of(monthly_runs[0].folder.parent), "history?model=knn")
    (trace,) = shown.figure("runs")["data"]
    assert trace["x"] == [str(run.record.as_of) for run in monthly_runs]
    assert trace["y"] == [100 * run.record.assets[0].models["knn"].edge for run in monthly_runs]


def test_history_follows_a_renamed_file_but_not_other_data_under_the_study_s_name(tmp_path):
    for name, rows, seed in (
        ("other", 270, 9),
        ("may", 280, 1),
        ("june", 300, 1),
        ("july", 320, 1),
    ):
        make_run(tmp_path, {name: random_prices(rows, seed)}, name="index")
    client = client_of(tmp_path / "runs")
    shown = Shown(client, "history")
    assert [row["Verdict"] == "not in this run" for row in shown.table("runs")] == [0, 0, 0, 1]
    assert Shown(client, list(shown.options("run").values())[2]).chosen("asset") == "may"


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


def test_verdicts_differ_by_more_than_colour(price_run):
    run, result = price_run.record, standings(price_run.record.assets[0])["knn"]
    milestones = [
        Milestone(run.as_of, run.created, result._replace(verdict=v)) for v in VERDICT_LABELS
    ]
    markers = [trace["marker"] for trace in edges.by_run(milestones)["data"]]
    assert len({(marker["symbol"], marker["color"] == "#ffffff") for marker in markers}) == 4


def test_many_features_get_a_colour_scale_in_place_of_figures(price_run):
    feature = price_run.detail(price_run.record.assets[0]).features[0]
    features = [replace(feature, name=f"x{n}", correlations=[None] * 40) for n in range(40)]
    (trace,) = go.Figure(inputs.correlations(features)).data
    assert trace.showscale
    assert not trace.texttemplate
