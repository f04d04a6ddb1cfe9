"""A universe that changes from month to month."""

from datetime import date

import pandas as pd
import pytest

from tests.study.old_formats.old_studies import RIDGE
from tests.support import flag_codes, make_run, random_prices, run_file, signal_table, write_study
from updown.data.errors import CheckFailed
from updown.reporting.findings import review
from updown.reporting.findings.attempt_words import difference_words
from updown.reporting.findings.change_tables import assets_table
from updown.reporting.findings.changes import in_brief
from updown.reporting.findings.page_one import summarise
from updown.study.ledger.afterwards import afterwards
from updown.study.ledger.chain import read_ledger
from updown.study.progress import Progress
from updown.study.store.saved_run import list_runs
from updown.study.verify.flags import check_ledger_flags
from updown.study.verify.integrity import check_ledger
from updown.study.verify.refit import refit

MARKETS = {name: random_prices(330, seed) for seed, name in enumerate("ABCD")}
VOUCHED = {"label": "up", "timing_checked": "Generated"}
JANUARY, FEBRUARY, MARCH = "2021-01-29", "2021-02-26", "2021-03-31"


def month(folder, names, until, **settings):
    frames = {name: MARKETS[name[0]][:until] for name in names}
    return make_run(folder, frames, **{"models": RIDGE} | settings)


def said(run):
    return " ".join(in_brief(run.record))


def pooled_codes(run):
    return {flag.code for flag in run.record.pooled.flags}


def test_the_only_winner_is_named_when_it_leaves(tmp_path):
    tables = {name: signal_table(420, n, accuracy=0.5) for n, name in enumerate(["A", "B"], 1)}
    settings = {"entry": VOUCHED, "models": RIDGE}
    winner = {"W": signal_table(420, accuracy=0.75)}
    make_run(tmp_path, {name: rows[:400] for name, rows in (tables | winner).items()}, **settings)
    sentences = said(make_run(tmp_path, tables, **settings))
    assert "Left: W (last “Beats baseline”, 14 July 2016)." in sentences
    assert "No verdict has changed." not in sentences
    assert "40 new decisions across 2 assets" in sentences


def test_assets_that_join_return_or_are_renamed_bring_no_false_count(tmp_path):
    month(tmp_path, "ABC", JANUARY)
    assert "Left: C (last “No evidence”, 29 January 2021)" in said(month(tmp_path, "AB", FEBRUARY))
    run = month(tmp_path, ["A", "B2", "C", "D"], MARCH)
    new_decisions, *sentences = in_brief(run.record)
    assert "26 February 2021, on 46 new decisions across 2 assets" in new_decisions
    assert sentences[:3] == [
        "New in this report: D.",
        "Returned: C (last “No evidence”, 29 January 2021).",
        "Renamed: B to B2.",
    ]
    assert [row[0].text for row in assets_table(run.record, run.record.since).rows] == [
        "B2",
        "C",
        "D",
    ]
    assert run.record.ledger.tests == 4


def test_an_unreadable_file_is_named_with_its_last_verdict_every_month(tmp_path):
    month(tmp_path, "ABC", JANUARY)
    for until in (FEBRUARY, MARCH):
        study = write_study(tmp_path, {n: MARKETS[n][:until] for n in "ABC"}, models=RIDGE)
        (tmp_path / "C.csv").write_text("<html>Too many requests</html>")
        run = run_file(study, tmp_path / "runs")
        assert "Could not be evaluated: C (last “No evidence”, 29 January 2021)." in said(run)


def test_an_asset_whose_data_ended_long_ago_is_flagged(tmp_path):
    frames = {"A": MARKETS["A"], "B": MARKETS["B"][:-5], "C": MARKETS["C"][:JANUARY]}
    run = make_run(tmp_path, frames, models=RIDGE)
    assert ["ended-early" in flag_codes(run, n) for n in range(3)] == [False, False, True]


def test_a_lone_survivor_keeps_its_ticker(tmp_path):
    def long_file(names, until):
        return {"prices": pd.concat([MARKETS[n][:until].assign(ticker=n * 3) for n in names])}

    make_run(tmp_path, long_file("AB", JANUARY), models=RIDGE)
    february = make_run(tmp_path, long_file("A", FEBRUARY), models=RIDGE)
    assert "Left: BBB (last “No evidence”" in said(february)
    march = make_run(tmp_path, long_file("A", MARCH), models=RIDGE)
    for run in (february, march):
        assert [run.record.assets[0].name] == run.record.sources[0].assets == ["AAA"]
    assert "the same" in refit(march, False, 1, Progress())


def test_another_set_of_assets_is_another_pooled_attempt(tmp_path):
    first, again = month(tmp_path, "ABC", JANUARY), month(tmp_path, ["A", "B", "C2"], FEBRUARY)
    assert (again.record.pooled.tests, len(again.record.pooled_attempts)) == (1, 1)
    fewer = month(tmp_path, "AB", FEBRUARY)
    assert (fewer.record.pooled.tests, len(fewer.record.pooled_attempts)) == (2, 2)
    titles = [[each.title for each in summarise(r.record, None).warnings] for r in (again, fewer)]
    assert ["Other sets were tried" in each for each in titles] == [False, True]
    assert (fewer.record.ledger.tests, fewer.record.assets[0].attempts) == (3, 1)
    assert difference_words(fewer.record.pooled_attempts[0]) == "also the asset C2"
    assert [each.name for each in fewer.record.since.assets] == ["C2"]
    assert month(tmp_path, "ABC", MARCH).record.pooled.tests == 2
    assert all(check_ledger(run) for run in (first, again, fewer))
    differences = review.later_tables(None, afterwards(first))[1]
    assert [cell.text for cell in differences.rows[0][1:]] == ["asset C", "not used", "used"]


def test_a_shared_fit_on_other_assets_is_another_attempt_for_each(tmp_path):
    shared = {"models": {"use": ["shared"]}}
    month(tmp_path, "ABC", JANUARY, **shared)
    assert month(tmp_path, ["A", "B", "C2"], FEBRUARY, **shared).record.ledger.tests == 3
    run = month(tmp_path, "AB", MARCH, **shared)
    earlier, _ = run.detail(run.record.assets[0]).attempts
    assert difference_words(earlier) == "another set of 3 assets"


def pooled_after_picking(folder, tables, best):
    """The pooled verdict and flags of the `best` assets, picked from a run of them all."""
    calendar = {"test_start": date(2015, 9, 1), "validation_start": date(2015, 7, 1)}
    settings = {"entry": VOUCHED, "models": RIDGE, "calendar": calendar | {"refit": "never"}}
    assets = make_run(folder, tables, **settings).record.assets
    ranked = sorted(assets, key=lambda asset: -asset.models["ridge"].edge)
    run = make_run(folder, {each.name: tables[each.name] for each in ranked[:best]}, **settings)
    return run.record.pooled.models["ridge"].verdict, pooled_codes(run)


def test_a_win_from_picking_the_best_assets_is_suspect(tmp_path):
    tables = {f"T{n}": signal_table(500, n, 0.72 if n < 2 else 0.5) for n in range(6)}
    verdict, codes = pooled_after_picking(tmp_path, tables, 2)
    assert (verdict, "assets-chosen" in codes) == ("suspect", True)
    record = max(list_runs(tmp_path / "runs")[0], key=lambda run: run.record.created).record
    lines, unflagged = (
        read_ledger(tmp_path / "runs"),
        record.pooled.model_copy(update={"flags": []}),
    )
    check_ledger_flags(record, lines)
    with pytest.raises(CheckFailed, match="assets-chosen"):
        check_ledger_flags(record.model_copy(update={"pooled": unflagged}), lines)


def test_an_edge_that_all_share_survives_the_loss_of_the_worst(tmp_path):
    tables = {f"T{n}": signal_table(500, n, 0.7) for n in range(6)}
    verdict, codes = pooled_after_picking(tmp_path, tables, 5)
    assert (verdict, "assets-chosen" in codes) == ("beats-baseline", False)
