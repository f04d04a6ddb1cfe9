from datetime import date

import pytest

from tests.support import (
    QUICK_MODELS,
    flag_codes,
    make_run,
    random_prices,
    signal_table,
    write_study,
)
from updown.data.errors import CheckFailed, InputError
from updown.reporting.findings.attempt_words import difference_words
from updown.study.ledger.chain import read_extract, read_ledger
from updown.study.progress import Progress
from updown.study.run.setup import Request
from updown.study.run.validation import validate_study
from updown.study.settings.loading import load_study
from updown.study.store.saved_run import run_folders

WALK = random_prices(330)
OTHER_K = QUICK_MODELS | {"knn": {"k": [5]}}


@pytest.mark.parametrize(
    ("frames", "settings", "difference"),
    [
        ({"walk": WALK}, {"models": OTHER_K}, "Nearest neighbours: k 3, 9 in place of 5"),
        ({"walk": WALK}, {"target": {"horizon": 2}}, "horizon 1 in place of 2"),
        ({"walk": WALK[["close"]]}, {}, "price columns close, high, low, open in place of close"),
        (
            {"new": WALK * 3},
            {"models": OTHER_K, "name": "new"},
            "Nearest neighbours: k 3, 9 in place of 5",
        ),
        ({"cut": WALK[25:-9]}, {"name": "cut"}, "data from 2020-01-01 in place of 2020-02-05"),
        (
            {"walk": WALK},
            {"calendar": {"test_start": date(2020, 11, 2)}},
            "test from 2020-09-01 in place of 2020-11-02",
        ),
    ],
)
def test_other_settings_on_the_same_data_are_a_second_attempt(
    tmp_path, frames, settings, difference
):
    assert "test-reused" not in flag_codes(make_run(tmp_path, {"walk": WALK}))
    run = make_run(tmp_path, frames, **settings)
    earlier, current = run.detail(run.record.assets[0]).attempts
    assert "test-reused" in flag_codes(run)
    assert (earlier.is_current, current.is_current, run.record.ledger.tests) == (False, True, 8)
    assert difference in difference_words(earlier)


@pytest.mark.parametrize(
    "settings",
    [
        {"title": "Another title", "entry": {"source": "Another source"}},
        {"name": "renamed"},
        {"checks": {"ladder": True}},
        {"target": {"horizon": 1, "frequency": "daily"}},
        {"calendar": {"test_start": date(2020, 9, 1)}},
        {"models": QUICK_MODELS | {"use": ["stack", "ridge", "vote", "knn"], "svm": {"C": 3}}},
    ],
)
def test_what_changes_no_call_is_no_new_attempt(tmp_path, settings):
    make_run(tmp_path, {"walk": WALK[:300]})
    run = make_run(tmp_path, {"walk": WALK}, **settings)
    assert (run.record.assets[0].attempts, run.record.ledger.tests) == (1, 4)


def test_stating_a_files_own_frequency_is_no_new_attempt(tmp_path):
    weeks = {"walk": random_prices(320, freq="W-FRI")}
    make_run(tmp_path, weeks)
    assert make_run(tmp_path, weeks, target={"frequency": "weekly"}).record.assets[0].attempts == 1


def test_going_back_to_the_first_settings_does_not_clear_the_flag(tmp_path):
    first = make_run(tmp_path, {"walk": WALK})
    make_run(tmp_path, {"walk": WALK}, models=OTHER_K)
    back = make_run(tmp_path, {"walk": WALK})
    assert back.folder != first.folder
    assert (back.record.assets[0].attempts, back.record.fits) == (2, 0)


def test_rebuilding_a_tables_column_is_a_new_attempt(tmp_path):
    frame = signal_table(300)
    make_run(tmp_path, {"t": frame}, entry={"label": "up"})
    rebuilt = make_run(tmp_path, {"t": frame.assign(noise=frame.noise**2)}, entry={"label": "up"})
    assert "test-reused" in flag_codes(rebuilt)


def test_assets_tried_one_at_a_time_cost_what_they_do_together(tmp_path):
    frames = {f"a{seed}": random_prices(260, seed) for seed in range(4)}
    for name, frame in frames.items():
        last = make_run(tmp_path, {name: frame}, name=name)
    together = make_run(tmp_path / "together", frames)
    assert last.record.ledger.tests == together.record.ledger.tests == 16
    assert "test-reused" not in flag_codes(last)
    assert make_run(tmp_path, frames, name="all").record.ledger.tests == 16


def test_the_ledger_enters_the_adjusted_p(tmp_path):
    make_run(tmp_path, {"walk": WALK}, name="walk")
    run = make_run(tmp_path, {"t": signal_table()}, entry={"label": "up"})
    best = min(run.record.assets[0].models.values(), key=lambda model: model.p_worst)
    assert best.p_adjusted == pytest.approx(8 * best.p_worst, rel=1e-9, abs=0)


def validate(folder, frame=WALK, **settings):
    study = load_study(write_study(folder, {"walk": frame}, **settings))
    return validate_study(Request(study, "study", folder / "runs", jobs=1), Progress())


def test_validation_only_leaves_the_test_closed(tmp_path):
    found = validate(tmp_path).assets[0]
    validate(tmp_path, models=OTHER_K)
    assert run_folders(tmp_path / "runs") == []
    ranges = read_ledger(tmp_path / "runs")[0].look.assets[0].ranges
    assert ranges == {"validation": (date(2020, 7, 1), date(2020, 8, 31))}
    run = make_run(tmp_path, {"walk": WALK})
    assert (run.record.assets[0].attempts, run.record.ledger.tests) == (1, 4)
    tried, saved = (
        found.candidates["knn"],
        run.detail(run.record.assets[0]).models["knn"].candidates,
    )
    assert [each.training_error for each in tried] == [each.training_error for each in saved]


def test_validation_figures_ignore_the_test_period(tmp_path):
    upset = WALK.copy()
    upset["2020-09-02":] *= 0.8
    target = {"horizon": 10}
    found = [validate(tmp_path / n, f, target=target) for n, f in (("a", WALK), ("b", upset))]
    assets = [each.assets[0] for each in found]
    untimed = [(a.model_dump(exclude={"tries"}), [each.score for each in a.tries]) for a in assets]
    assert untimed[0] == untimed[1]


def test_validation_only_never_drifts_into_the_usual_test(tmp_path):
    with pytest.raises(InputError, match=r"the test from 2023-01-01 under the usual calendar"):
        validate(tmp_path, random_prices(1_600), target={"frequency": "weekly"})
    assert read_ledger(tmp_path / "runs") == []


def test_validating_on_dates_that_later_become_the_test_counts(tmp_path):
    validate(tmp_path, calendar={"test_start": date(2021, 1, 1)})
    run = make_run(tmp_path, {"walk": WALK})
    assert [a.kind for a in run.detail(run.record.assets[0]).attempts] == ["validation", "test"]
    assert run.record.ledger.tests == 8


def test_the_ladder_records_all_the_rows_it_scored(two_signal_run):
    ranges = read_ledger(two_signal_run.folder.parent)[0].look.assets[0].ranges
    assert ranges["ladder"] == (date(2005, 1, 31), date(2019, 12, 31))


def test_a_runs_extract_does_not_show_unrelated_studies(tmp_path):
    make_run(tmp_path, {"takeover": random_prices(seed=7)}, name="takeover")
    extract = make_run(tmp_path, {"walk": WALK}).path("ledger.jsonl").read_text()
    assert (extract.count("\n"), "takeover" in extract) == (2, False)


def test_an_extract_gives_up_older_lines_before_it_overfills_the_pdf(tmp_path, monkeypatch):
    make_run(tmp_path, {"walk": WALK})
    assert all(
        line.look for line in read_extract(make_run(tmp_path, {"walk": WALK}, models=OTHER_K))
    )
    monkeypatch.setattr("updown.study.ledger.chain.MAX_EXTRACT_BYTES", 100)
    lines = read_extract(make_run(tmp_path, {"walk": WALK}))
    assert [line.look is not None for line in lines] == [False, False, True]


def test_an_attempt_of_years_ago_stays_counted_from_month_to_month(tmp_path):
    years, settings = random_prices(1_400), {"models": {"use": ["ridge"]}}
    make_run(tmp_path, {"walk": years[:1_360]}, name="other", target={"horizon": 2}, **settings)
    for rows in (1_380, 1_400):
        assert make_run(tmp_path, {"walk": years[:rows]}, **settings).record.assets[0].attempts == 2


def test_an_altered_ledger_stops_the_next_run_and_a_lost_one_is_flagged(tmp_path):
    make_run(tmp_path, {"walk": WALK})
    ledger = tmp_path / "runs/ledger.jsonl"
    ledger.write_text(ledger.read_text().replace("3, 9", "5"))
    with pytest.raises(CheckFailed, match=r"line 1 was altered\. Run `updown mend`"):
        make_run(tmp_path, {"walk": WALK}, models=OTHER_K)
    ledger.unlink()
    assert "ledger-incomplete" in flag_codes(make_run(tmp_path, {"walk": WALK}, models=OTHER_K))
