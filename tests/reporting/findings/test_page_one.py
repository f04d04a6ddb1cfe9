"""Page 1: the answer, the reasons and the remarks."""

import re
import subprocess
import sys
from dataclasses import replace
from datetime import date

import pytest

from tests.reporting.papers import changed, judged, texts, with_asset, with_cards, with_record
from tests.support import ROOT
from updown.api.terminal_summary import mild_cautions
from updown.models.checks.input_checks import DOUBTS, LEAKS
from updown.models.results import Flag
from updown.models.scoring.scorecard import MIN_INDEPENDENT_DECISIONS, WIN_LEVEL, Challenge
from updown.models.scoring.verdict import VERDICTS
from updown.reporting.findings import asset_ranking as assets
from updown.reporting.findings import changes, formats, palette, verdicts
from updown.reporting.findings import source_line as sources
from updown.reporting.findings.answer import answer_for, question
from updown.reporting.findings.flags import WORDS
from updown.reporting.findings.page_one import summarise
from updown.reporting.findings.sections.live import newest_table
from updown.reporting.findings.warnings import flag_remarks
from updown.study.format.changes import Restatement, Tally
from updown.study.settings.schema import SeriesEntry
from updown.study.store.saved_run import list_runs

RELEASED = ROOT / "tests/fixtures/runs"


@pytest.fixture
def asset_answer(price_run):
    return lambda asset: answer_for(price_run.record, asset)


@pytest.fixture
def asset(price_run):
    """Its tests are long enough to rule out a large edge."""
    plain = changed(price_run.record.assets[0], flags=[])
    return with_cards(plain, detectable_edge=0.123, edge_interval=(-0.08, 0.09))


def with_model(asset, name, **fields):
    return changed(asset, models=asset.models | {name: replace(asset.models[name], **fields)})


def remarks(run, asset):
    page = summarise(run, asset)
    return {remark.title: remark.text for remark in (*page.warnings, *page.remarks)}


def test_findings_load_no_renderer_and_no_model():
    code = (
        "import sys, updown.reporting.findings.page_one\n"
        "print(sorted({'matplotlib', 'weasyprint', 'sklearn', 'dash'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


RULES = {
    "win": ("Yes, for direction only: 1 of the 7 models", "also beat always calling up"),
    "faded": ("Not any more", "+2.0 points, is under half of the whole test's +10.0"),
    "likely-leak": ("These results cannot be relied on", WORDS["likely-leak"].doubt),
    "last-bar": ("These results cannot be relied on", "rests on the last price move"),
    "pull-back": ("These results cannot be relied on", "return to their recent mean"),
    "calendar": ("These results cannot be relied on", "follows the calendar"),
    "marked-events": ("These results cannot be relied on", "that the file marks"),
    "next-open": ("These results cannot be relied on", WORDS["gone-by-the-open"].doubt),
    "unvouched": ("These results cannot be relied on", "revised after the event"),
    "too-few": ("No:", f"a win needs {MIN_INDEPENDENT_DECISIONS}"),
    "flat-closes": ("No:", "does not hold on the dates when the price moved"),
    "constant-call": ("No:", "did not clearly beat always calling up"),
    "not-significant": ("There is too little data", f"a win needs less than {WIN_LEVEL}"),
}


@pytest.mark.parametrize("rule", sorted(VERDICTS.keys() - {"not-judged"}))
def test_each_rule_has_its_own_answer_and_reason(asset_answer, asset, rule):
    asset = judged(asset, rule, flags=[Flag("revised-series"), Flag("likely-leak")])
    opening, reason = RULES[rule]
    assert asset_answer(asset).verdict == VERDICTS[rule]
    assert asset_answer(asset).sentence.startswith(opening)
    assert reason in verdicts.reason(asset.models["knn"])


def test_every_flag_that_makes_a_verdict_suspect_has_its_doubt():
    assert all(WORDS[code].doubt and WORDS[code].ask for code in LEAKS | DOUBTS)


def test_the_answer_leads_with_hit_rates(asset_answer, asset):
    hit = 1 - asset.baseline.error_rate
    detail = asset_answer(judged(asset, "win")).detail
    assert f"was right on {hit + 0.1:.1%} of {asset.test.decisions} calls" in detail
    assert f"the baseline on {hit:.1%}" in detail


@pytest.mark.parametrize(("high", "too_little"), [(0.03, False), (0.1, False), (0.11, True)])
def test_the_interval_chooses_the_headline_and_the_badge(asset_answer, asset, high, too_little):
    answer = asset_answer(with_cards(asset, edge_interval=(-0.05, high), detectable_edge=0.3))
    assert answer.sentence.startswith("There is too little data to tell") == too_little
    assert ("too little data" in answer.label) == too_little
    assert re.findall(r"[−+]\d+\.\d", answer.detail) == ["−5.0", f"+{100 * high:.1f}"]


def test_no_range_reaches_past_a_perfect_score(asset_answer, asset):
    beyond = asset.baseline.error_rate + 0.01
    assert "between" not in asset_answer(with_cards(asset, edge_interval=(-0.1, beyond))).detail


@pytest.mark.parametrize(("high", "is_worse"), [(-0.001, True), (0.0, False)])
def test_a_model_wholly_below_the_baseline_is_called_worse(price_run, asset, high, is_worse):
    asset = with_model(asset, "knn", edge=-0.05, edge_interval=(-0.1, high))
    row = texts(summarise(price_run.record, asset).scores)[1]
    assert row[:2] == ["Nearest neighbours", "No evidence: worse" if is_worse else "No evidence"]


@pytest.mark.parametrize(
    ("rule", "words"),
    [("constant-call", "always calling up"), ("flat-closes", "when the price moved")],
)
def test_a_no_explains_a_lead_that_looks_like_a_win(asset_answer, asset, rule, words):
    assert words in asset_answer(judged(asset, rule)).detail


def test_a_lone_model_that_was_worse_is_called_so_in_the_answer(asset_answer, asset):
    knn = replace(asset.models["knn"], edge=-0.05, edge_interval=(-0.1, -0.01))
    detail = asset_answer(changed(asset, models={"knn": knn})).detail
    assert detail.endswith("It was plainly worse than the baseline.")


def test_a_faded_edge_names_the_true_start_of_the_recent_window(asset_answer, asset):
    recent = Challenge("recent", False, 0.02, 60, since=date(2020, 12, 1))
    asset = with_model(judged(asset, "faded"), "knn", challenges=[recent])
    for sentence in (asset_answer(asset).detail, verdicts.reason(asset.models["knn"])):
        assert "since 1 December 2020" in sentence
        assert "five years" not in sentence


def test_a_winner_leads_even_if_a_faded_or_suspect_model_did_better(asset_answer, asset):
    for rule in ("faded", "last-bar"):
        both = with_model(judged(judged(asset, "win", "ridge"), rule), "knn", edge=0.3)
        assert asset_answer(both).detail.startswith("Ridge was right on")


def test_the_question_names_the_horizon_and_what_up_means(price_run, asset):
    assert "over the next trading day" in question(price_run.record, asset)
    monthly = changed(asset, frequency="monthly", horizon=3, up_means="beating the index")
    assert "next 3 months" in question(price_run.record, monthly)
    assert question(price_run.record, monthly).endswith("Up means beating the index.")


def test_a_win_lists_every_statement_that_it_rests_on(price_run, asset):
    record = price_run.record
    series = [
        SeriesEntry(path="cpi.csv", lag_days=45, revised=False),
        SeriesEntry(path="x.csv", name="Nikkei", lag_days=0, before_close=True),
    ]
    source = changed(record.sources[0], timing_checked="Stamped on receipt")
    record = changed(record, settings=changed(record.settings, series=series), sources=[source])
    vouched = changed(asset, closes_checked="Auction prices")
    failed = Challenge("without-last-bar", False, 0.0, 100)
    found = remarks(record, with_model(judged(vouched, "win"), "knn", challenges=[failed]))
    assert "Nearest neighbours rests on the last price" in found["What the edge rests on"]
    for words in (
        "“Auction prices”",
        "“Stamped on receipt”",
        "cpi is published within 45 days of its period's end and is never revised",
        "Nikkei is published on the day that its period ends and is known before",
    ):
        assert words in found["What the author vouches for"]
    assert "the outside series cpi and Nikkei" in found["What the models were given"]
    assert "What the edge rests on" not in remarks(record, judged(vouched, "win"))
    assert "What the author vouches for" not in remarks(record, vouched)


def test_serious_flags_come_first_and_no_code_is_shown(price_run, asset):
    flags = [Flag("stale-open", "Opens repeat."), Flag("test-reused", "Twice.")]
    found = flag_remarks(price_run.record, changed(asset, flags=flags))
    assert [(each.text, each.is_serious) for each in found] == [
        ("Twice.", True),
        ("Opens repeat.", False),
    ]
    assert not any(re.search(r"\w-\w", each.title) for each in found)


def test_only_a_win_saved_by_the_first_release_is_called_unchallenged(winning_run):
    title = "This win was not challenged"
    (old_win,), (old_no,) = (list_runs(RELEASED / name)[0] for name in ("format-1-win", "format-1"))
    winner = assets.ranked_assets(old_win.record)[0]
    assert title in remarks(old_win.record, None)
    assert title in remarks(old_win.record, winner)
    for run in (old_no, winning_run):
        assert title not in remarks(run.record, run.record.assets[0])


def test_the_pooled_verdict_leads_and_names_an_asset_that_won_alone(many_asset_run):
    run = many_asset_run.record
    first, second, third = run.assets
    leaky = judged(first, "likely-leak", flags=[Flag("likely-leak", "Column x.")])
    pooled = with_cards(run.pooled, edge_interval=(-0.03, 0.03))
    run = changed(run, assets=[leaky, second, judged(third, "win")], pooled=pooled)
    assert [asset.name for asset in assets.ranked_assets(run)] == ["CCC", "AAA", "BBB"]
    answer = answer_for(run)
    assert answer.verdict == "no-evidence"
    assert "across the 3 assets" in answer.sentence
    assert answer.sentence.endswith("Taken alone, 1 asset gave a win.")
    assert "“Beats baseline” for CCC; “Suspect” for AAA" in answer.detail
    assert summarise(run, None).warnings[0].text == "AAA: Column x."
    assert "1 asset could not be evaluated: SHORT." in remarks(run, None)["Left out"]


def test_a_pool_that_is_ahead_of_the_baseline_names_the_rivals_that_stopped_it(many_asset_run):
    run = many_asset_run.record
    figures = {"rule": "constant-call", "edge_interval": (0.05, 0.2), "decisions": 200, "ups": 90}
    answer = answer_for(changed(run, pooled=with_cards(run.pooled, **figures)))
    assert "beats both the baseline and always calling each asset one way" in answer.sentence
    assert "each asset its usual way. Always calling down was right on 55.0%." in answer.detail


@pytest.mark.parametrize(
    ("marked", "chance", "rule", "is_serious"),
    [
        (4, 0.01, "not-significant", False),
        (5, 0.01, "not-significant", True),
        (1, 0.0001, "not-significant", True),
        (1, 0.01, "unvouched", True),
    ],
)
def test_a_few_of_many_assets_may_look_averaged_by_chance(
    many_asset_run, marked, chance, rule, is_serious
):
    run, code = many_asset_run.record, "averaged-prices"
    flag = Flag(code, figures={"frequency": "monthly", "correlation": 0.16, "chance": chance})
    sound = judged(run.assets[0], "not-significant", flags=[])
    doubted = with_cards(judged(sound, rule, flags=[flag]), flags=[code])
    everything = [changed(doubted if n < marked else sound, name=f"S{n}") for n in range(40)]
    run = changed(run, assets=everything)
    for asset in (None, everything[0]):
        [remark] = flag_remarks(run, asset)
        assert remark.is_serious == is_serious
        assert ("this can be chance" in remark.text) != is_serious
        assert ("this can be chance" in remark.brief) != is_serious
    assert any(code in line for line in mild_cautions(run)) != is_serious


def test_information_beside_a_win_in_doubt_does_not_deny_the_lead(many_asset_run):
    run = many_asset_run.record
    found = replace(run.pooled.leader.information, verdict="informative", rule="win")
    doubted = {"verdict": "suspect", "rule": "unvouched", "flags": ["averaged-prices"], "edge": 0.1}
    answer = answer_for(changed(run, pooled=with_cards(run.pooled, information=found, **doubted)))
    assert answer.further.startswith("Leaving out the assets that are in doubt")


def test_a_paper_leaves_out_only_assets_with_no_evidence(many_asset_run, monkeypatch):
    monkeypatch.setattr(assets, "LISTED_ON_PAPER", 1)
    first, second, third = many_asset_run.record.assets
    run = changed(
        many_asset_run.record, assets=[first, judged(second, "faded"), judged(third, "win")]
    )
    table = assets.ranked_table(run)
    assert [row[0] for row in texts(table)][: table.printed_rows] == ["CCC", "BBB"]


def test_a_pooled_win_that_one_asset_carries_says_so(many_asset_run):
    pooled = many_asset_run.record.pooled
    won = replace(pooled.models["knn"], rule="win", verdict="beats-baseline", carried_by="BBB")
    run = with_record(many_asset_run, pooled=changed(pooled, models=pooled.models | {"knn": won}))
    sentence = answer_for(run.record).sentence
    assert sentence.startswith("Yes")
    assert sentence.endswith("One asset, BBB, carries that result.")


def test_without_pooling_the_headline_is_not_the_best_assets(many_asset_run):
    run, tops = many_asset_run.record, (0.03, 0.2, 0.3)
    tested = [with_cards(a, edge_interval=(-1, t)) for a, t in zip(run.assets, tops, strict=True)]
    assert "too little data" in answer_for(changed(run, assets=tested, pooled=None)).sentence


def test_an_asset_cites_only_its_own_file(many_asset_run):
    run = many_asset_run.record
    assert sources.source_line(run, run.assets[1]) == "Source: BBB.csv; updown calculations."


def test_since_the_last_report(monthly_runs):
    first, second = monthly_runs[:2]
    assert changes.in_brief(first.record) == [changes.FIRST_REPORT]
    errors = {"baseline": 9, "knn": 12, "x": 8}
    since = changed(
        second.record.assets[0].since,
        tallies=[Tally(after=date(2021, 1, 28), decisions=20, errors=errors)],
        verdicts={"knn": ("beats-baseline", "faded")},
        restated=Restatement(kind="changed", rows=2, dates=[date(2020, 3, 2)], calls_changed=1),
    )
    assert changes.in_brief(with_asset(second, since=since).record) == [
        "Since the report as of 29 January 2021, on 20 new decisions, the baseline got 9 wrong and "
        "the models 8 to 12.",
        "Nearest neighbours went from “Beats baseline” to “Faded”.",
        "The vendor changed 2 old rows, starting on 2 March 2020.",
        "1 earlier call changed.",
    ]


def test_the_newest_call_always_has_its_verdict(price_run, asset):
    last = price_run.predictions(asset).groupby("model").last()
    calls = ["Up" if last["predicted"][name] else "Down" for name in ("knn", "baseline")]
    made = str(last["date"]["knn"].date())
    assert texts(newest_table(asset))[0] == ["Nearest neighbours", made, *calls, "No evidence"]


def test_a_single_lucky_call_never_leads_and_is_named_as_too_little(asset_answer, price_run, asset):
    one_call = {"decisions": 1, "independent": 1.0, "detectable_edge": None, "is_outside": True}
    lucky = replace(
        asset.models["knn"], caller="Ash", edge=1.0, edge_interval=(1.0, 1.0), **one_call
    )
    both = changed(asset, models={"Ash": lucky, "knn": asset.models["knn"]})
    answer = asset_answer(both)
    assert answer.sentence.startswith("No:")
    assert answer.sentence.endswith("For Ash, there is too little data to tell.")
    assert answer.detail.startswith("Nearest neighbours was right on")
    assert [row[0] for row in texts(summarise(price_run.record, both).scores)][-1] == "Ash"


def test_a_win_is_never_printed_at_the_threshold():
    assert [formats.p_value(p) for p in (0.0099999, 0.01, 0.029)] == ["0.009", "0.010", "0.029"]


@pytest.mark.parametrize("accent", ["#ffffff", "#ffff00", palette.ACCENT])
def test_any_accent_reads_on_white(accent):
    assert palette.contrast_on_white(palette.legible(accent)) >= 4.5
