"""Own features and targets, from the study file to the verdict."""

import json
import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests.outside_callers import files_of
from tests.own_code import own
from tests.support import flag_codes, make_run, random_prices, run_file, updown, write_study
from updown.data.errors import CheckFailed, InputError
from updown.reporting.findings.flags import check_sentence
from updown.reporting.findings.sections.statements import statements
from updown.study.progress import Progress
from updown.study.run import feature_proof as proof
from updown.study.store.saved_run import open_run
from updown.study.verify.recount import recount
from updown.study.verify.refit import refit

RIDGE = {"use": ["ridge"], "ridge": {"alpha": [10]}}
YEARLY = {"block": "year"}


def own_run(folder, body, frame=None, top="", feature_set="none", **settings):
    frames = {"walk": random_prices(300) if frame is None else frame}
    features = own(folder, body, top, feature_set)
    return make_run(folder, frames, features=features, models=RIDGE, **settings)


def closes_from(returns):
    index = pd.bdate_range("2012-01-02", periods=len(returns), name="date")
    return pd.DataFrame({"close": 100 * np.exp(np.cumsum(returns))}, index)


def noise(seed=0, rows=1600):
    return 0.01 * np.random.default_rng(seed).standard_normal(rows)


def verdict(run):
    return run.record.assets[0].models["ridge"].verdict


def proof_of(run):
    checks = run.detail(run.record.assets[0]).checks
    return next(check for check in checks if check.code == proof.CODE)


def coverage(run):
    (found,) = proof_of(run).figures["functions"]
    return found["dates"], found["proved"], found["proved_before"]


def weekday_market():
    weekday = pd.bdate_range("2012-01-02", periods=1600).day_of_week
    return closes_from(noise() + np.where(weekday % 2, 0.006, -0.004))


def echo_market():
    returns = noise()
    for row in range(5, len(returns)):
        returns[row] += 0.5 * returns[row - 5]
    return closes_from(returns)


@pytest.mark.parametrize(
    ("market", "body"),
    [(weekday_market, "odd=c.index.day_of_week % 2"), (echo_market, "old=c.pct_change().shift(4)")],
)
def test_a_win_on_own_features_needs_no_word_on_timing_and_is_not_blamed(tmp_path, market, body):
    entry = {"payouts_checked": "An index with no payouts"} if market is weekday_market else {}
    run = own_run(tmp_path, f"{body}, last=c.pct_change()", market(), calendar=YEARLY, entry=entry)
    assert (verdict(run), flag_codes(run)) == ("beats-baseline", set())


def test_a_win_on_an_own_copy_of_the_last_bar_is_suspect(tmp_path):
    averaged = closes_from(noise()).rolling(2).mean().dropna()
    run = own_run(tmp_path, "x=c.pct_change()", averaged, calendar=YEARLY)
    assert verdict(run) == "suspect"
    assert "rests-on-last-bar" in flag_codes(run)


def test_a_win_on_a_file_that_the_function_reads_itself_needs_vouching(tmp_path):
    market = closes_from(noise())
    (market["close"].pct_change().shift(-1) + 2 * noise(1)).to_csv(tmp_path / "next.csv")
    top = f"f = pd.read_csv(r'{tmp_path / 'next.csv'}', index_col=0, parse_dates=True).close"
    run = own_run(tmp_path, "x=f.reindex(c.index)", market, top, calendar=YEARLY)
    assert verdict(run) == "suspect"
    assert {"timing-unverified", "training-unverified"} <= flag_codes(run)


@pytest.mark.parametrize("mode", [[], ["--validation-only"]])
def test_a_look_ahead_exits_1_and_leaves_no_trace(tmp_path, mode):
    features = own(tmp_path, "ahead=c.shift(-1)")
    study = write_study(tmp_path, {"walk": random_prices(300)}, features=features)
    done = updown("run", study, "--out", tmp_path / "runs", "--jobs", 1, *mode)
    assert done.code == 1
    assert "walk: The column “ahead” of ideas.py:features looks ahead" in " ".join(done.err.split())
    assert not list((tmp_path / "runs").glob("[!.]*"))


def test_a_rerun_proves_only_the_dates_that_are_new_or_restated(tmp_path):
    prices, body = random_prices(300), "x=c.pct_change(3)"
    first = own_run(tmp_path, body, prices[:280])
    assert coverage(first) == (150, 150, 0)
    assert coverage(own_run(tmp_path, body, prices[:290])) == (160, 160, 150)
    prices.iloc[250] *= 1.001
    restated = own_run(tmp_path, body, prices)
    assert coverage(restated) == (170, 170, 120)
    assert "on all 170 scored dates, 120 of them earlier" in check_sentence(proof_of(restated))
    assert coverage(own_run(tmp_path, "x=c.pct_change(3) + 0", prices)) == (170, 170, 0)


def test_a_leak_that_only_the_new_rows_reveal_fails_the_rerun(tmp_path):
    prices = random_prices(300)
    prices.loc[prices.index[279], "open"] = np.nan
    own_run(tmp_path, "x=bars.open.bfill()", prices[:280])
    with pytest.raises(CheckFailed, match=f"value on {prices.index[279]:%Y-%m-%d}"):
        own_run(tmp_path, "x=bars.open.bfill()", prices)


def test_a_slow_function_is_sampled_and_the_next_run_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr(proof, "BUDGET_SECONDS", -1)
    monkeypatch.setattr(proof, "MIN_SAMPLE", 100)
    prices = random_prices(300)
    run = own_run(tmp_path, "x=c.diff()", prices[:290])
    assert "proof-sampled" in flag_codes(run)
    assert "on 100 of 160 scored dates (62%)" in check_sentence(proof_of(run))
    assert coverage(own_run(tmp_path, "x=c.diff()", prices)) == (170, 170, 100)


def test_the_workers_prove_too(tmp_path, monkeypatch):
    monkeypatch.setattr(proof, "WORKER_SECONDS", -1)
    monkeypatch.setattr(proof, "BATCH_DATES", 4)
    log = tmp_path / "processes.txt"
    body = f"with open(r'{log}', 'a') as file:\n    print(os.getpid(), file=file)\nreturn c.diff()"
    features = own(tmp_path, body, "import os")
    study = write_study(tmp_path, {"walk": random_prices(300)}, features=features, models=RIDGE)
    assert coverage(run_file(study, tmp_path / "runs", jobs=2)) == (170, 170, 0)
    assert len(set(log.read_text().split())) > 1


def test_the_code_is_kept_and_a_refit_runs_it_only_when_trusted(tmp_path):
    index = random_prices(300, seed=1)
    (tmp_path / "work").mkdir()
    index.to_csv(tmp_path / "work" / "index.csv")
    target = {"benchmark": "index.csv"}
    run = own_run(tmp_path / "work", "x=(c / bars.benchmark).diff(4)", target=target)
    moved = run.folder.rename(tmp_path / "moved")
    shutil.rmtree(tmp_path / "work")
    assert {"ideas.py", "index.csv"} <= {source.file for source in run.record.sources}
    with pytest.raises(InputError, match="--trust-code"):
        refit(open_run(moved), False, 1, Progress())
    assert "the same" in refit(open_run(moved), True, 1, Progress())


def test_a_study_needs_some_feature(tmp_path):
    with pytest.raises(InputError, match='With set = "none" the models have no feature'):
        make_run(tmp_path, {"walk": random_prices(300)}, features={"set": "none"})


def against(folder, asset, benchmark, closes_checked=None, same_time_checked=None, **settings):
    closes_from(benchmark).to_csv(folder / "index.csv")
    target = {"benchmark": "index.csv"}
    if same_time_checked:
        target["same_time_checked"] = same_time_checked
    if closes_checked:
        settings["data"] = [{"path": "fund.csv", "closes_checked": closes_checked}]
    frames = {"fund": closes_from(asset)}
    return make_run(folder, frames, target=target, models=RIDGE, calendar=YEARLY, **settings)


@pytest.mark.parametrize("asset_closes_first", [True, False])
def test_markets_that_close_at_different_hours_end_as_suspect(tmp_path, asset_closes_first):
    morning, evening = noise(1), noise(2)
    early, late = np.roll(evening, 1) + morning + noise(3) / 2, morning + evening + noise(4) / 2
    run = against(tmp_path, *((early, late) if asset_closes_first else (late, early)))
    assert (verdict(run), flag_codes(run)) == ("suspect", {"rests-on-last-bar"})


def test_true_closes_do_not_clear_markets_that_close_minutes_apart(tmp_path):
    day, last_minutes = noise(1), noise(2) / 8
    early, late = np.roll(last_minutes, 1) + day, day + last_minutes
    run = against(tmp_path, early, late, closes_checked="Closing auction")
    (flag,) = run.record.assets[0].flags
    assert (verdict(run), flag.code) == ("suspect", "rests-on-last-bar")
    assert "same_time_checked" in flag.message
    assert recount(run.record, files_of(run))


def test_a_one_day_edge_over_a_benchmark_needs_both_statements(tmp_path):
    excess = noise(2) - np.roll(noise(2), 1) / 2
    prices, same_time = (noise(1) + excess, noise(1)), "One auction sets both"
    assert verdict(against(tmp_path, *prices, same_time_checked=same_time)) == "suspect"
    run = against(tmp_path, *prices, "Closing auction", same_time)
    assert (verdict(run), run.record.assets[0].attempts) == ("beats-baseline", 1)
    assert same_time in " ".join(statements(run.record, run.record.assets[0]))
    assert recount(run.record, files_of(run))


def test_the_statement_on_times_needs_a_benchmark(tmp_path):
    with pytest.raises(InputError, match="about a benchmark or a comparison of assets"):
        make_run(tmp_path, {"walk": random_prices(300)}, target={"same_time_checked": "Yes"})


def test_a_benchmark_that_is_dated_two_rows_late_ends_as_suspect(tmp_path):
    features = own(tmp_path, "old=c.pct_change().shift(1)")
    run = against(tmp_path, noise(1) + noise(2) / 2, np.roll(noise(1), 2), features=features)
    assert (verdict(run), "benchmark-out-of-step" in flag_codes(run)) == ("suspect", True)


def test_a_true_edge_over_the_benchmark_is_kept(tmp_path):
    excess = np.log(echo_market()["close"]).diff().fillna(0).to_numpy()
    features = own(tmp_path, "old=(c / bars.benchmark).pct_change().shift(4)")
    run = against(tmp_path, noise(1) + excess, noise(1), features=features)
    assert (verdict(run), flag_codes(run)) == ("beats-baseline", set())
    assert run.record.assets[0].up_means.startswith("a higher return than that of index")


def test_a_hurdle_of_yields_reaches_the_labels(tmp_path):
    prices = random_prices(300)
    pd.Series(90.0, pd.bdate_range("2019-01-01", "2022-01-01"), name="rate").rename_axis(
        "date"
    ).to_csv(tmp_path / "bill.csv")
    series = [{"path": "bill.csv", "lag_days": 0, "revised": False}]
    runs = [
        make_run(tmp_path, {"walk": prices}, models=RIDGE, series=series, target=target)
        for target in ({"hurdle": "bill"}, {"hurdle": 0.9}, {})
    ]
    by_series, by_rate, plain = (run.record.assets[0].test.ups for run in runs)
    assert by_series == by_rate < plain


def validated(study, *options):
    done = updown("run", study, "--out", study.parent / "runs", "--validation-only", *options)
    assert done.code == 0, done.err
    return done


def test_a_validation_reads_nothing_from_the_test_but_its_size(tmp_path):
    def tried(folder, upset):
        averaged = random_prices(1400, start="1995-01-06", freq="W-FRI").rolling(2).mean().dropna()
        index = random_prices(1400, 1, start="1995-01-06", freq="W-FRI")
        rate = random_prices(1400, 2, start="1995-01-06", freq="W-FRI")[["close"]]
        averaged["rsi"] = averaged["close"].diff().fillna(0)
        for frame in (averaged, index, rate):
            is_test = frame.index >= "2000-01-01"
            if upset:
                frame[is_test] *= np.exp(noise(7, is_test.sum()))[:, None] ** 9
        features = own(folder, "assert c.index[-1].year != 2000\nreturn c.diff()", "", "relative")
        index.to_csv(folder / "index.csv")
        rate.to_csv(folder / "rate.csv")
        study = write_study(
            folder,
            {"walk": averaged},
            entry={"features": ["rsi"]},
            features=features,
            target={"benchmark": "index.csv"},
            series=[{"path": "rate.csv", "lag_days": 1, "dated": "end"}],
            calendar={"test_start": date(2000, 1, 1)},
        )
        done = validated(study, "--json", "--jobs", 1)
        (asset,) = json.loads(done.out)["assets"]
        for each in asset["tries"]:
            del each["opened"]
        return asset, done.err

    plain, upset = tried(tmp_path / "plain", False), tried(tmp_path / "upset", True)
    assert plain == upset
    assert "averaged-prices" in plain[1]
    assert plain[0]["last"] == "1999-12-24"


@pytest.mark.parametrize(("rows", "test_start"), [(200, date(2015, 1, 1)), (600, date(2016, 4, 1))])
def test_only_a_very_long_look_back_moves_the_test(tmp_path, rows, test_start):
    run = own_run(tmp_path, f"x=c / c.rolling({rows}).mean()", closes_from(noise(rows=1200)))
    assert run.record.assets[0].calendar.test_start == test_start
