import subprocess
import sys
from dataclasses import replace
from datetime import date

import pytest

from tests.reporting.papers import changed, judged, with_asset
from updown.models.checks.catalogue import DOUBTS
from updown.models.decisions import MIN_INDEPENDENT_DECISIONS, WIN_LEVEL
from updown.models.results import Flag
from updown.models.verdict import VERDICTS
from updown.reporting.findings import (
    assets,
    blocks,
    calendar,
    checks,
    formats,
    models,
    palette,
    sources,
    updates,
    verdicts,
)
from updown.study.store.record import Restatement, Tally


@pytest.fixture
def asset(price_run):
    return price_run.record.assets[0]


def texts(table):
    return [[cell.text for cell in row] for row in table.rows]


def test_findings_load_no_renderer_and_no_model():
    code = (
        "import importlib, pkgutil, sys, reporting.findings as f\n"
        "for m in pkgutil.iter_modules(f.__path__, 'reporting.findings.'):\n"
        "    importlib.import_module(m.name)\n"
        "print(sorted({'matplotlib', 'weasyprint', 'sklearn'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize(
    ("rule", "opening", "reason"),
    [
        ("win", "Yes, for direction only: 1 of the 7 models", "also beat always calling up"),
        ("faded", "Not any more", "+2.0 points, is under half of the whole test's +10.0"),
        ("likely-leak", "These results cannot be relied on", "gives away the answer"),
        ("unvouched", "These results cannot be relied on", "revised after the event"),
        ("too-few", "No:", f"a win needs {MIN_INDEPENDENT_DECISIONS}"),
        ("constant-call", "No:", "did not clearly beat always calling up"),
        ("not-significant", "No:", f"a win needs less than {WIN_LEVEL}"),
    ],
)
def test_each_rule_has_its_own_answer_and_reason(asset, rule, opening, reason):
    asset = judged(asset, rule, flags=[Flag("revised-series", "")], detectable_edge=0.123)
    assert verdicts.answer(asset).verdict == VERDICTS[rule]
    assert verdicts.answer(asset).sentence.startswith(opening)
    sentence = verdicts.model_sentence(asset, "knn")
    assert reason in sentence
    assert ("12.3 points" in sentence) == (VERDICTS[rule] == "no-evidence")


def test_the_flags_called_suspect_are_those_that_the_verdict_uses():
    assert set(verdicts.SUSPECT_FLAGS) == {"likely-leak", *DOUBTS}


def test_a_winner_leads_even_if_a_faded_model_erred_less(asset):
    asset = judged(judged(asset, "win", "ridge"), "faded", "knn")
    asset = changed(asset, models=asset.models | {"knn": replace(asset.models["knn"], errors=0)})
    assert verdicts.answer(asset).detail.startswith("Ridge was wrong on")


def test_the_question_names_the_horizon(asset):
    assert "walk over the next trading day" in verdicts.question(asset)
    assert "next 3 months" in verdicts.question(changed(asset, frequency="monthly", horizon=3))


def test_serious_flags_come_first_and_survive_shortening(asset):
    flags = [Flag("small-sample", "Few."), Flag("test-reused", "Twice.")]
    assert verdicts.open_flags(changed(asset, flags=flags)) == flags[::-1]
    assert [flag.code for flag in assets.brief_flags(flags)] == ["test-reused"]


def test_many_assets_rank_by_verdict_and_name_every_kind(many_asset_run):
    run = many_asset_run.record
    first, second, third = run.assets
    leaky = judged(first, "likely-leak", flags=[Flag("likely-leak", "Column x.")])
    run = changed(run, assets=[leaky, second, judged(third, "win")])
    assert [asset.name for asset in assets.ranked(run)] == ["CCC", "AAA", "BBB"]
    answer = assets.run_answer(run)
    assert answer.sentence.startswith("Yes, for direction only, on 1 of the 3 assets")
    assert answer.detail.startswith("Beats baseline: CCC. Suspect: AAA. No evidence: BBB.")
    assert assets.shared_flags(run)[0].message == "For AAA, an input all but gives away the answer."
    assert assets.skipped_sentence(run) == "1 asset could not be evaluated: SHORT."


def test_an_asset_cites_only_its_own_file(many_asset_run):
    run = many_asset_run.record
    assert sources.source_line(run, run.assets[1]) == "Source: BBB.csv; updown calculations."
    assert texts(sources.sources_table(run, run.assets[1]))[0][:3] == [
        "BBB.csv",
        "Data",
        "not stated",
    ]


def test_since_the_last_report(monthly_runs):
    first, second = (run.record.assets[0] for run in monthly_runs[:2])
    assert updates.since_sentences(first) == [updates.FIRST_REPORT]
    since = changed(
        second.since,
        new=Tally(after=date(2021, 1, 28), decisions=20, errors={"baseline": 9, "knn": 12, "x": 8}),
        verdicts={"knn": ("beats-baseline", "faded")},
        restated=Restatement(kind="changed", rows=2, dates=[date(2020, 3, 2)], calls_changed=1),
    )
    assert updates.since_sentences(changed(second, since=since)) == [
        "Since the report as of 29 January 2021, on 20 new decisions, the baseline got 9 wrong and "
        "the models 8 to 12.",
        "Nearest neighbours went from “Beats baseline” to “Faded”.",
        "The vendor changed 2 old rows, starting on 2 March 2020; 1 earlier call changed.",
    ]


def test_the_newest_call_always_has_its_verdict(price_run, asset):
    live = Tally(after=date(2021, 1, 4), decisions=5, errors={"baseline": 2, "knn": 3})
    asset = with_asset(price_run, live=live).record.assets[0]
    call = "Up" if asset.newest.calls["knn"] else "Down"
    assert texts(updates.newest_table(asset))[1] == ["Nearest neighbours", call, "No evidence", "3"]
    assert "its verdict is “No evidence”" in updates.newest_sentence(asset)
    assert "5 decisions dated after that" in updates.live_sentence(asset)


def test_calls_gained_end_at_the_difference_in_errors(price_run, asset):
    gained = blocks.calls_gained(price_run.predictions(asset)).iloc[-1].to_dict()
    assert gained == {name: asset.baseline.errors - m.errors for name, m in asset.models.items()}


def test_only_partial_blocks_are_marked(price_run, asset):
    detail = price_run.detail(asset)
    marked = [row[0].endswith("*") for row in texts(calendar.calendar_table(detail))]
    assert marked == [block.partial for block in detail.blocks]
    assert set(marked) == {True, False}


def test_the_calendar_title_does_not_vouch_for_a_late_label(price_run, asset):
    detail = price_run.detail(asset)
    late = replace(detail.blocks[0], last_label_known_on=detail.blocks[0].last)
    caption = calendar.calendar_caption(price_run.record, asset, changed(detail, blocks=[late]))
    assert caption.title == "1 block used outcomes that were not yet known"


def test_the_confusion_table_puts_errors_off_the_diagonal(price_run, asset):
    table = models.all_confusions_table(asset, price_run.detail(asset))
    for row, result in zip(table.rows, [asset.baseline, *asset.models.values()], strict=True):
        up_up, up_down, down_up, _ = (cell.value for cell in row[1:5])
        assert (up_down + down_up, up_up + down_up) == (result.errors, asset.test.ups)


@pytest.mark.parametrize(
    ("interval", "finding"),
    [((0.01, 0.03), "helped"), ((-0.03, -0.01), "hurt"), ((-0.01, 0.03), "made no clear")],
)
def test_combining_helped_only_if_its_interval_says_so(price_run, asset, interval, finding):
    detail = price_run.detail(asset)
    vote = replace(detail.overlap.ensembles["vote"], gain_interval=interval)
    detail = changed(detail, overlap=replace(detail.overlap, ensembles={"vote": vote}))
    assert models.ensemble_sentences(detail)[0].startswith(f"Vote: combining {finding}")


def test_every_invalid_rung_is_marked(two_signal_run):
    detail = two_signal_run.detail(two_signal_run.record.assets[0])
    marked = [row[1] == "INVALID" for row in texts(checks.ladder_table(detail))]
    assert marked == [not rung.valid for rung in detail.ladder]
    assert any(marked)


def test_a_win_is_never_printed_at_the_threshold():
    assert [formats.p_value(p) for p in (0.0099999, 0.01, 0.029)] == ["0.009", "0.010", "0.029"]


@pytest.mark.parametrize("accent", ["#ffffff", "#ffff00", palette.ACCENT])
def test_any_accent_reads_on_white(accent):
    assert palette.contrast_on_white(palette.legible(accent)) >= 4.5
