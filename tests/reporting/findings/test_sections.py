"""What the sections after page 1 say."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests.dashboard.viewing import Shown, client_of
from tests.reporting.papers import changed, judged, keyed, one_asset, texts, universe, with_asset
from tests.support import make_run, random_prices
from updown.models.results import Flag
from updown.models.scoring.scorecard import Challenge
from updown.reporting.findings.challenge_words import challenge_sentence, failed_figure
from updown.reporting.findings.chart import Axis, Chart, Curve, Plot
from updown.reporting.findings.parts import Paragraph
from updown.reporting.findings.section import OneAsset, ReportSection
from updown.reporting.findings.sections import (
    SECTIONS,
    behaviour,
    block_calls,
    blocks,
    calendar,
    challenges,
    checks,
    choice,
    classification,
    data,
    features,
    ladder,
    slices,
    split_dates,
)
from updown.reporting.findings.table import Caption, Cell, ReportTable, words
from updown.reporting.paper import render_html


@pytest.fixture
def asset(price_run):
    return price_run.record.assets[0]


def test_a_section_listed_once_is_in_the_paper_and_on_the_dashboard(price_run, monkeypatch):
    def parts(subject):
        plot = Plot(Axis(), Axis(), [Curve("Tide", [0, 1], [2, 3])])
        return [
            Paragraph(f"High water at {subject.asset.name}."),
            ReportTable("Tides", words("Port"), [[Cell("Dover")]], key="tides"),
            Chart("tide", Caption("The tide rose", "Metres.", "Source: a pole."), [[plot]]),
        ]

    listed = (*SECTIONS, ReportSection("tides", "The sea", "data", parts))
    for renderer in ("reporting.paper", "dashboard.sections"):
        monkeypatch.setattr(f"updown.{renderer}.SECTIONS", listed)
    html, shown = render_html(price_run), Shown(client_of(price_run.folder), "data")
    for sentence in ("The sea", "High water at walk.", "The tide rose"):
        assert sentence in html
        assert sentence in shown.text
    assert ">Dover<" in html
    assert shown.table("tides") == [{"Port": "Dover"}]
    assert shown.figure("tide")["data"][0]["y"] == [2, 3]


def test_every_table_is_square_and_has_a_key_of_its_own(
    price_run, two_signal_run, winning_run, many_asset_run
):
    subjects = [one_asset(run) for run in (price_run, two_signal_run, winning_run)]
    for subject in (*subjects, one_asset(price_run, model="svm"), universe(many_asset_run)):
        parts = [part for section in SECTIONS for part in section.parts(subject)]
        tables = [part for part in parts if isinstance(part, ReportTable)]
        assert len({table.key for table in tables} - {""}) == len(tables)
        assert all(len(row) == len(table.columns) for table in tables for row in table.rows)


def test_each_challenge_is_a_sentence_with_its_figure(price_run, asset):
    met = [
        Challenge("without-last-bar", False, 0.012, 100),
        Challenge("last-bar-alone", False, 0.093, 100, rival="opposite"),
        Challenge("flat-closes", True, 0.071, 88, rival="always up"),
        Challenge("recent", True, 0.064, 50, since=date(2020, 12, 1)),
    ]
    won = judged(asset, "last-bar")
    models = won.models | {"knn": replace(won.models["knn"], challenges=met)}
    parts = challenges.SECTION.parts(one_asset(with_asset(price_run, models=models)))
    rows = texts(keyed(parts)["challenges"])
    assert [row[1] for row in rows] == ["Not met", "Not met", "Met", "Met"]
    expected = [
        "its edge is +1.2 points, against +10.0 with it",
        "opposite of the last move has an edge of +9.3 points",
        "88 decisions where the price moved, its edge over “always up”",
        "50 decisions since 1 December 2020, its edge is +6.4 points",
    ]
    for row, sentence in zip(rows, expected, strict=True):
        assert sentence in row[2]
    assert rows[0][2].endswith("with it. At least 40% must be left."), "as an old run was judged"
    assert challenges.SECTION.parts(one_asset(price_run)) == []


@pytest.mark.parametrize(("edge", "is_lead_the_cause"), [(0.05, True), (0.01, False)])
def test_a_refit_gives_the_figure_on_which_it_failed(asset, edge, is_lead_the_cause):
    leads = {"over_shuffled": 0.002, "model_over_shuffled": 0.04}
    refit = Challenge("without-last-bar", False, edge, 100, **leads)
    card = replace(judged(asset, "last-bar").models["knn"], challenges=[refit])
    lead = "its lead over shuffled calls is +0.2, against +4.0"
    assert challenge_sentence(card, refit).endswith(f"{lead}. At least 40% of each must be left.")
    assert failed_figure(card).endswith(lead) == is_lead_the_cause


def test_calls_gained_end_at_the_difference_in_errors(price_run, asset):
    subject = OneAsset(price_run.record, asset, price_run)
    gained = {name: blocks.running_gain(subject.calls_by(name)).iloc[-1] for name in asset.models}
    assert gained == {name: asset.baseline.errors - m.errors for name, m in asset.models.items()}


def test_each_way_of_slicing_adds_up_to_the_whole_test(price_run, asset):
    table = keyed(slices.SECTION.parts(one_asset(price_run, model="knn")))["slices"]
    for kind in (r"\d{4}", ".* moves", "(Calm|Rough) market", "(Rising|Falling) market"):
        rows = [row for row in table.rows if pd.Series([row[0].text]).str.fullmatch(kind)[0]]
        assert sum(row[1].value for row in rows) == asset.test.decisions
        wrong = sum(row[1].value * (1 - row[2].value) for row in rows)
        assert wrong == pytest.approx(asset.models["knn"].errors)
    assert not any(cell.verdict for row in table.rows for cell in row)


def test_the_state_of_the_market_ignores_every_later_close():
    closes = random_prices(600)["close"]
    dates = closes.index[200:400]
    rewritten = closes.where(closes.index <= dates[-1], closes * np.tile([5, 0.1], 300))
    honest, other = (slices.market_states(each, dates) for each in (closes, rewritten))
    for state, is_inside in honest.items():
        assert is_inside.any()
        assert (is_inside == other[state]).all()
    rising = slices.market_states(pd.Series(np.arange(1.0, 601), closes.index), dates)
    assert rising["Rising market"].all()


@pytest.mark.parametrize(
    ("gain", "edge", "same", "rule", "finding"),
    [
        ((0.01, 0.03), 0.1, 0.6, "win", "Combining helped"),
        ((0.01, 0.03), 0.0, 1.0, "not-significant", "It added nothing"),
        ((0.01, 0.03), -0.03, 0.6, "not-significant", "no better than the baseline"),
        ((0.01, 0.03), 0.01, 0.6, "not-significant", "its verdict is not a win"),
        ((-0.03, -0.01), 0.1, 0.6, "win", "Combining hurt"),
        ((-0.01, 0.03), 0.1, 0.6, "win", "no clear difference"),
    ],
)
def test_combining_helped_only_if_it_won(price_run, asset, gain, edge, same, rule, finding):
    asset, detail = judged(asset, rule, "vote"), price_run.detail(asset)
    asset = changed(asset, models=asset.models | {"vote": replace(asset.models["vote"], edge=edge)})
    vote = replace(detail.overlap.ensembles["vote"], gain_interval=gain)
    detail = changed(
        detail,
        overlap=replace(detail.overlap, ensembles={"vote": vote}),
        models={"vote": replace(detail.models["vote"], share_same_as_baseline=same)},
    )
    sentence = behaviour.combining_sentence(asset, detail, "vote")
    assert finding in sentence
    assert "two members" not in sentence


def test_a_vote_of_two_is_said_to_be_mostly_the_baseline(winning_run):
    subject = one_asset(winning_run)
    assert "mostly the baseline" in behaviour.combining_sentence(
        subject.asset, subject.detail, "vote"
    )


def test_every_blocks_choice_leads_its_table_and_is_marked_on_the_map(price_run, asset):
    chosen = price_run.detail(asset).models["svm"].chosen
    for block, name in chosen.items():
        parts = choice.SECTION.parts(one_asset(price_run, model="svm", block=block))
        table, kernels = keyed(parts).values()
        assert table.rows[0][0].text == name
        assert f"{name} was chosen" in parts[1].text
        cells = [cell for row in kernels.rows for cell in row[1:] if cell.text]
        assert sorted(cell.value for cell in cells) == [row[1].value for row in table.rows]
        assert [cell.value for cell in cells if "✓" in cell.text] == [table.rows[0][1].value]
    assert len(keyed(choice.SECTION.parts(one_asset(price_run, model="vote")))) == 6


def test_a_block_shows_its_error_and_a_validation_block_no_calls(price_run, asset):
    detail = price_run.detail(asset)
    first = detail.block_scores[0]
    parts = block_calls.SECTION.parts(one_asset(price_run, model="knn", block=first.block))
    assert f"Its error was {first.scores['knn'].error_rate:.1%}" in parts[2].text
    results = [row[3] for row in texts(keyed(parts)[f"calls-{first.block}"])]
    assert results.count("Wrong") == first.scores["knn"].errors
    for name in (detail.blocks[0].name, "absent"):
        parts = block_calls.SECTION.parts(one_asset(price_run, block=name))
        assert not any(key.startswith("calls") for key in keyed(parts))


def test_only_partial_blocks_are_marked(price_run, asset):
    dates = price_run.detail(asset).blocks
    marked = [row[0].endswith("*") for row in texts(split_dates.dates_table(dates))]
    assert marked == [block.partial for block in dates]
    assert set(marked) == {True, False}


def test_the_calendar_title_does_not_vouch_for_a_late_label(price_run):
    subject = one_asset(price_run)
    first = subject.detail.blocks[0]
    subject.detail.blocks[0] = replace(first, last_label_known_on=first.last)
    title = keyed(calendar.SECTION.parts(subject))["timeline"].caption.title
    assert title == "1 block used outcomes that were not yet known"


def test_a_reviewer_signs_only_for_the_dates_that_are_printed(tmp_path, monkeypatch):
    frames = {"A": random_prices(280, 1), "B": random_prices(280, 2), "C": random_prices(300, 3)}
    run = make_run(tmp_path, frames, models={"use": ["ridge"]})
    *tables, sign_off = split_dates.SECTION.parts(universe(run))
    assert [table.title for table in tables] == ["Every block of A and B", "Every block of C"]
    assert "not those" not in sign_off.statement
    monkeypatch.setattr(split_dates, "MOST_PRINTED_BLOCKS", len(tables[0].rows))
    _, rest, sign_off = split_dates.SECTION.parts(universe(run))
    assert rest.text.endswith("the other 1 asset: C.")
    assert "not those of the other 1 asset" in sign_off.statement


def test_a_flag_from_reading_is_counted_among_the_checks(price_run, asset):
    run = with_asset(price_run, flags=[*asset.flags, Flag("stale-open", "Opens repeat.")])
    (table,) = checks.SECTION.parts(one_asset(run))
    assert f"{len(asset.flags) + 1} flags are open" in table.title
    assert [row[1] for row in texts(table)].count("Flagged") == len(asset.flags) + 1
    assert "Opens repeat." in texts(table)[0]


def test_the_confusion_table_puts_errors_off_the_diagonal(price_run, asset):
    table = keyed(classification.SECTION.parts(one_asset(price_run)))["confusion"]
    for row, result in zip(table.rows, [asset.baseline, *asset.models.values()], strict=True):
        up_up, up_down, down_up, _ = (cell.value for cell in row[1:5])
        assert (up_down + down_up, up_up + down_up) == (result.errors, asset.test.ups)


def test_kept_features_are_named_with_how_often(tmp_path):
    run = make_run(tmp_path, {"walk": random_prices(280)}, features={"keep": 4})
    subject = one_asset(run)
    table = keyed(features.SECTION.parts(subject))["features"]
    assert table.title.startswith("Each fit kept 4 of these 10")
    tests = sum(block.role == "test" for block in subject.detail.blocks)
    assert sum(row[1].value for row in table.rows) == 4 * tests


def test_the_ladder_marks_invalid_rungs_beside_the_runs_own_figure(two_signal_run):
    subject = one_asset(two_signal_run)
    chart, table = ladder.SECTION.parts(subject)
    marked = [row[1] == "INVALID" for row in texts(table)[:-1]]
    assert marked == [not rung.valid for rung in subject.detail.ladder]
    assert any(marked)
    own = 1 - subject.asset.models["knn"].error_rate
    assert f"own test gives {own:.1%}" in chart.caption.title


def test_a_mean_over_assets_is_not_set_against_one_coin(many_asset_run):
    (chart,) = blocks.SECTION.parts(universe(many_asset_run))
    assert [marks.name for marks in chart.rows[0][0].marks] == ["Baseline", "Its error"]
    assert "coin" not in chart.caption.description


def test_dates_in_doubt_are_said_and_each_repair_has_its_file(tmp_path):
    months = pd.date_range("2011-01-01", periods=140, freq="MS", name="date")
    pd.Series(np.sin(np.arange(140)), months, name="value").to_csv(tmp_path / "us.csv")
    series = [{"path": "us.csv", "name": "CPI", "lag_days": 20}]
    frames = {"weekly": random_prices(400, start="2012-01-03", freq="W-TUE")}
    run = make_run(tmp_path, frames, series=series, models={"use": ["ridge"]})
    table = keyed(data.SECTION.parts(one_asset(run)))["repairs"]
    found = [row[0] for row in texts(table)]
    assert any(text.startswith("The file does not show whether a date") for text in found)
    assert any(text.startswith("The series CPI") and "20 days" in text for text in found)
    assert table.note.endswith("is about weekly.csv. The series CPI is from us.csv.")
