"""The monthly rerun."""

from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest

from tests.support import flag_codes, make_run, random_prices, signal_table
from updown.data.errors import InputError
from updown.reporting.findings.attempt_words import difference_words
from updown.study.progress import Progress
from updown.study.store.saved_run import run_folders
from updown.study.verify.refit import refit

FULL = random_prices(330, seed=5)
JANUARY, FEBRUARY = FULL[:"2021-01-29"], FULL[:"2021-02-26"]


def calls(run):
    return run.predictions(run.record.assets[0]).drop(columns="asset")


def note_codes(run):
    return [note.code for note in run.detail(run.record.assets[0]).notes]


@pytest.fixture
def january(tmp_path):
    return make_run(tmp_path, {"walk": JANUARY})


def test_one_more_month_fits_one_block_and_equals_a_cold_run(january, tmp_path):
    warm = make_run(tmp_path, {"walk": FEBRUARY})
    cold = make_run(tmp_path / "cold", {"walk": FEBRUARY})
    assert (warm.record.fits, warm.record.fits_reused) == (7, january.record.fits)
    assert warm.path("predictions.csv").read_bytes() == cold.path("predictions.csv").read_bytes()
    assert warm.record.assets[0].models == cold.record.assets[0].models
    since, known = warm.record.assets[0].since, calls(warm).query("date > '2021-01-28'").dropna()
    assert (since.run, since.new.decisions, since.restated) == (january.record.id, 20, None)
    assert (
        since.new.errors == (known.predicted != known.actual).groupby(known.model).sum().to_dict()
    )
    assert not flag_codes(warm) & {"test-reused", "restated-history", "calls-changed"}


def test_an_identical_rerun_adds_nothing(january, tmp_path):
    ledger = (tmp_path / "runs/ledger.jsonl").read_bytes()
    assert make_run(tmp_path, {"walk": JANUARY}).folder == january.folder
    assert run_folders(tmp_path / "runs") == [january.folder]
    assert (tmp_path / "runs/ledger.jsonl").read_bytes() == ledger


def test_a_damaged_run_is_replaced_and_kept(january, tmp_path):
    january.path("predictions.csv").write_text("")
    again = make_run(tmp_path, {"walk": JANUARY})
    assert run_folders(tmp_path / "runs") == [january.folder, again.folder]
    assert make_run(tmp_path, {"walk": JANUARY}).folder == again.folder


def test_rows_are_never_carried_from_a_damaged_run(january, tmp_path):
    february = make_run(tmp_path, {"walk": FEBRUARY})
    february.path("assets/001/rows.csv").write_text(
        february.path("inputs/walk.csv").read_text()[:-9]
    )
    assert make_run(tmp_path, {"walk": FULL[40:]}).record.assets[0].since.run == january.record.id


def test_damaged_cache_entries_are_recomputed(january, tmp_path):
    cut, flipped, swapped, other, *_ = sorted((tmp_path / "runs/.cache").glob("*/*"))
    cut.write_bytes(cut.read_bytes()[:50])
    flipped.write_bytes(flipped.read_bytes().replace(b"?", b"@"))
    swapped.write_bytes(other.read_bytes())
    again = make_run(tmp_path, {"walk": JANUARY}, title="Again")
    assert 6 <= again.record.fits <= 15
    pd.testing.assert_frame_equal(calls(again), calls(january))


def test_other_library_versions_reuse_nothing(january, tmp_path, monkeypatch):
    monkeypatch.setattr("updown.study.compute.cache.fitting_versions", lambda: {"numpy": "0"})
    assert make_run(tmp_path, {"walk": JANUARY}, title="Again").record.fits_reused == 0


def test_as_of_gives_what_a_run_on_that_date_gave(january, tmp_path):
    back = make_run(tmp_path / "later", {"walk": FULL}, as_of=date(2021, 1, 29))
    for name in ("predictions.csv", "calendar.csv", "assets/001/rows.csv"):
        assert back.path(name).read_bytes() == january.path(name).read_bytes()
    assert back.record.assets[0].models == january.record.assets[0].models


def test_as_of_blanks_a_tables_later_labels(tmp_path):
    run = make_run(tmp_path, {"t": signal_table()}, date(2016, 6, 1), entry={"label": "up"})
    assert calls(run).set_index("date").loc["2016-06-01", "actual"].isna().all()
    assert run.record.assets[0].test.last == date(2016, 5, 31)


def test_a_renamed_download_continues_the_history(january, tmp_path):
    renamed = make_run(tmp_path, {"walk (2)": FEBRUARY}, stem="february")
    assert (renamed.record.study, renamed.record.assets[0].since.run) == (
        "study",
        january.record.id,
    )
    other = make_run(tmp_path, {"other": random_prices(seed=9)}, stem="other")
    chosen = make_run(tmp_path, {"walk": FEBRUARY}, name="fresh")
    assert [(r.record.study, r.record.assets[0].since) for r in (other, chosen)] == [
        ("other", None),
        ("fresh", None),
    ]


def test_the_calendar_stays_pinned_as_the_data_passes_four_years(tmp_path):
    first = make_run(tmp_path, {"walk": random_prices(1_020)})
    second = make_run(tmp_path, {"walk": random_prices(1_060)})
    assert second.record.assets[0].calendar == first.record.assets[0].calendar
    assert (
        make_run(tmp_path / "cold", {"walk": random_prices(1_060)}).record.assets[0].calendar.block
        == "quarter"
    )


@pytest.mark.parametrize("factor", [1, 0.97])
def test_a_download_that_starts_later_is_completed_from_the_last_run(january, tmp_path, factor):
    rolled = make_run(tmp_path, {"walk": (FEBRUARY[40:] * factor).round(4)})
    cold = make_run(tmp_path / "cold", {"walk": FEBRUARY})
    assert calls(rolled)["predicted"].tolist() == calls(cold)["predicted"].tolist()
    assert rolled.detail(rolled.record.assets[0]).carried_rows == 40
    assert not flag_codes(rolled) & {"test-reused", "restated-history"}
    assert "made the same" in refit(rolled, False, 1, Progress())


def test_a_download_that_starts_earlier_changes_no_old_call(tmp_path):
    first, second = (make_run(tmp_path, {"walk": rows}) for rows in (JANUARY[30:], FEBRUARY))
    assert "earlier-rows" in note_codes(second)
    assert calls(second)["score"][: len(calls(first))].tolist() == calls(first)["score"].tolist()


def edited(frame, day, factor=1.03):
    frame = frame.copy()
    frame.loc[day] *= factor
    return frame


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (edited(FEBRUARY, "2020-03-02")[40:], "disagree on 1 of their dates, first on 2020-03-02"),
        (edited(FEBRUARY, "2020-10")[40:], "disagree on 22 of their dates, first on 2020-10-01"),
        (FEBRUARY * (random_prices(len(FEBRUARY), 1) / 100) ** 0.3, "This is not the data"),
        (random_prices(300, 5, "2022-01-03"), "they do not overlap"),
        (random_prices(330, seed=6), "This is not the data that run study-2021-01-29"),
        (10_000 / FEBRUARY[["close"]], "This is not the data"),
        (JANUARY[:150], "as pinned by run study-2021-01-29"),
    ],
)
def test_data_that_no_longer_fits_is_explained(january, tmp_path, frame, message):
    with pytest.raises(InputError, match=f"{message}.*--name"):
        make_run(tmp_path, {"walk": frame})


@pytest.mark.parametrize(
    "frame", [edited(FEBRUARY, "2020-10-05"), FEBRUARY.drop(pd.Timestamp("2020-10-05"))]
)
def test_restated_rows_are_flagged_with_their_effect(january, tmp_path, frame):
    run = make_run(tmp_path, {"walk": frame})
    restated = run.record.assets[0].since.restated
    both = calls(january).merge(calls(run), on=["date", "model"])
    assert (restated.kind, restated.dates) == ("changed", [date(2020, 10, 5)])
    assert restated.calls_changed == (both.predicted_x != both.predicted_y).sum() > 0
    assert flag_codes(run) & {"restated-history", "test-reused"} == {"restated-history"}


def test_a_rolling_download_with_a_corrected_row_is_completed_and_flagged(january, tmp_path):
    run = make_run(tmp_path, {"walk": edited(FEBRUARY, "2020-10-05")[40:]})
    assert run.detail(run.record.assets[0]).carried_rows == 40
    assert run.record.assets[0].since.restated.dates == [date(2020, 10, 5)]


def test_running_again_in_the_same_month_keeps_the_months_changes(january, tmp_path):
    make_run(tmp_path, {"walk": JANUARY}, target={"horizon": 5})
    restated = {"walk": edited(FEBRUARY, "2020-10-05")}
    first = make_run(tmp_path, restated).record.assets[0]
    again = make_run(tmp_path, restated, report={"commentary": "A close changed."}).record.assets[0]
    assert (first.since.run, first.since.new.decisions) == (january.record.id, 20)
    assert (again.since, again.flags) == (first.since, first.flags)


def test_a_restatement_of_this_months_rows_is_flagged_too(january, tmp_path):
    make_run(tmp_path, {"walk": FEBRUARY})
    assert "restated-history" in flag_codes(
        make_run(tmp_path, {"walk": edited(FEBRUARY, "2021-02-10")})
    )


def test_a_dividend_readjustment_is_told_from_a_restatement(tmp_path):
    make_run(tmp_path, {"walk": JANUARY.round(2)})
    adjusted = FEBRUARY.copy()
    adjusted[:"2021-02-10"] *= 0.987
    run = make_run(tmp_path, {"walk": adjusted.round(2)})
    assert flag_codes(run) & {"restated-history", "readjusted-history"} == {"readjusted-history"}


def test_a_table_whose_last_label_arrives_is_not_restated(tmp_path):
    frame = signal_table(420)
    make_run(
        tmp_path, {"t": frame[:400].assign(up=[*frame["up"][:399], None])}, entry={"label": "up"}
    )
    run = make_run(tmp_path, {"t": frame[30:]}, entry={"label": "up"})
    assert (run.record.assets[0].since.restated, run.record.assets[0].attempts) == (None, 1)


def test_changed_verdicts_are_listed(tmp_path):
    make_run(tmp_path, {"t": signal_table()}, entry={"label": "up"})
    run = make_run(tmp_path, {"t": signal_table()}, entry={"label": "up", "timing_checked": "Yes"})
    assert run.record.assets[0].since.verdicts["ridge"] == ("suspect", "beats-baseline")


def test_the_live_record_starts_on_the_day_the_settings_entered_the_ledger(tmp_path, monkeypatch):
    class February(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime(2021, 2, 10, tzinfo=UTC)

    with monkeypatch.context() as patch:
        patch.setattr("updown.study.ledger.lines.datetime", February)
        assert make_run(tmp_path, {"walk": JANUARY}).record.assets[0].live.decisions == 0
    live = make_run(tmp_path, {"walk": FEBRUARY}).record.assets[0].live
    assert (live.after, live.decisions) == (date(2021, 2, 10), 11)
    changed = make_run(tmp_path, {"walk": FEBRUARY}, features={"scale": "minmax"})
    assert changed.record.assets[0].live.decisions == 0


def with_series(folder, prices, values, path="cpi.csv", **keys):
    values.to_csv(folder / path)
    return make_run(folder, {"walk": prices}, series=[{"path": path, "lag_days": 15} | keys])


MONTHS = pd.date_range("2019-01-01", "2021-01-01", freq="MS", name="date")
CPI = pd.DataFrame({"cpi": 100 + np.random.default_rng(0).random(len(MONTHS)).round(2)}, MONTHS)


def test_a_series_is_flagged_as_revised_until_the_study_says_otherwise(tmp_path):
    assert "revised-series" in flag_codes(with_series(tmp_path, JANUARY, CPI))
    vouched = with_series(tmp_path, JANUARY, CPI, revised=False)
    assert not flag_codes(vouched) & {"revised-series", "test-reused"}


def test_a_series_that_starts_later_is_completed_and_its_revisions_are_flagged(tmp_path):
    first = with_series(tmp_path, JANUARY, CPI[:-1])
    rolled = with_series(tmp_path, FEBRUARY, CPI[14:])
    assert "carried-series" in note_codes(rolled)
    assert calls(rolled)["score"][: len(calls(first))].tolist() == calls(first)["score"].tolist()
    assert "made the same" in refit(rolled, False, 1, Progress())
    revised = with_series(tmp_path, FULL, edited(CPI, "2020-09-01"))
    assert "restated-history" in flag_codes(revised)


def test_a_series_is_known_by_its_values_and_not_by_its_file(tmp_path):
    with_series(tmp_path, JANUARY, CPI[:-1])
    renamed = with_series(tmp_path, FEBRUARY, CPI[5:] + 0.03, "cpi (1).csv")
    assert "carried-series" in note_codes(renamed)
    assert flag_codes(renamed) & {"test-reused", "restated-history"} == {"restated-history"}
    other = CPI.assign(cpi=np.random.default_rng(1).random(len(CPI)))
    swapped = with_series(tmp_path, FEBRUARY, other, "cpi (1).csv")
    earlier = swapped.detail(swapped.record.assets[0]).attempts[0]
    assert difference_words(earlier) == "other values in the series cpi (1)"


def test_a_series_that_starts_earlier_changes_no_old_call(tmp_path):
    first = with_series(tmp_path, FULL[:-10], CPI[13:])
    second = with_series(tmp_path, FULL, CPI)
    assert calls(second)["score"][: len(calls(first))].tolist() == calls(first)["score"].tolist()
    assert "made the same" in refit(second, False, 1, Progress())


def test_a_series_too_late_for_the_pinned_calendar_is_named(january, tmp_path):
    with pytest.raises(InputError, match=r"series cpi is not known.*The calendar is that of"):
        with_series(tmp_path, FULL, CPI[16:])
