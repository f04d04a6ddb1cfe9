"""The ledger counts what took effect."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
import sklearn

from tests.study.old_formats.old_studies import RIDGE, wandering
from tests.support import flag_codes, make_run, random_prices, signal_table
from updown.models.callers.fitted import ChosenCandidate
from updown.reporting.findings.attempt_words import difference_words
from updown.reporting.findings.changes import in_brief
from updown.reporting.findings.flags import flag_sentence
from updown.study.format.column_samples import changes_of, is_corrected, is_revised, sample_of
from updown.study.ledger import identifier as identifying

WALK = random_prices(330)
TABLE = signal_table(420)
DAYS = pd.bdate_range("2019-12-02", "2021-04-06")
LABEL = {"label": "up"}


def run_of(folder, frame, **settings):
    return make_run(folder, {"market": frame}, **{"models": RIDGE} | settings)


def what_differed(run):
    """How each earlier attempt differed. There is none if the run repeats the only one."""
    attempts = run.detail(run.record.assets[0]).attempts
    assert ("test-reused" in flag_codes(run)) == (len(attempts) > 1)
    assert run.record.ledger.tests == len(attempts) * len(run.record.assets[0].models)
    return [difference_words(each) for each in attempts if not each.is_current]


def with_series(folder, prices, values, name="rate", **keys):
    values[: prices.index[-1]].to_csv(folder / f"{name}.csv")
    return run_of(folder, prices, series=[{"path": f"{name}.csv", "lag_days": 1} | keys])


def test_upgrading_scikit_learn_under_a_custom_estimator_is_the_same_attempt(tmp_path, monkeypatch):
    family = {"name": "logit", "estimator": "sklearn.linear_model:LogisticRegression"}
    run_of(tmp_path, WALK[:300], models={"use": [], "custom": [family]})
    monkeypatch.setattr(sklearn, "__version__", "99.0")
    run = run_of(tmp_path, WALK, models={"use": [], "custom": [family | {"name": "renamed"}]})
    assert (what_differed(run), run.record.fits_reused) == ([], 0)


@pytest.mark.parametrize(
    ("value", "differed"), [("usual", []), ("other", ["Ridge: added not set in place of other"])]
)
def test_a_release_may_add_a_setting_with_a_default(tmp_path, monkeypatch, value, differed):
    run_of(tmp_path, WALK[:300])
    identity, usual = ChosenCandidate.identity.fget, identifying.method_of

    def added(caller):
        return identity(caller) | {"added": caller.family.fingerprint or value}

    def method_with_default(study):
        method = usual(study)
        families = tuple(replace(each, fingerprint="usual") for each in method.families)
        return replace(method, families=families)

    monkeypatch.setattr(ChosenCandidate, "identity", property(added))
    monkeypatch.setattr(identifying, "method_of", method_with_default)
    assert what_differed(run_of(tmp_path, WALK)) == differed


def test_a_renamed_price_column_is_the_same_attempt_even_with_a_correction(tmp_path):
    run_of(tmp_path, WALK[:300])
    renamed = WALK.rename(columns={"close": "Schluss 17:30"})
    renamed.loc["2020-03-02"] *= 1.02
    run = run_of(tmp_path, renamed, entry={"columns": {"close": "Schluss 17:30"}})
    assert (what_differed(run), run.record.assets[0].since.same_settings) == ([], True)


def test_naming_the_close_without_dividends_is_a_second_attempt(tmp_path):
    paid = 0.995 ** (np.arange(len(WALK)) // 63)
    both = WALK[["close"]].assign(raw=(WALK["close"] * paid).round(4))
    run_of(tmp_path, both)
    run = run_of(tmp_path, both, entry={"columns": {"close": "raw"}})
    assert what_differed(run) == ["other prices: the usual columns in place of close = raw"]
    assert "restated-history" not in flag_codes(run)


def test_a_tables_renamed_and_reordered_columns_are_the_same_attempt(tmp_path):
    run_of(tmp_path, TABLE[:400], entry=LABEL)
    renamed = TABLE[["noise", "signal", "up", "label_known_on"]]
    renamed = renamed.set_axis(["b", "a", "rose", "label_known_on"], axis=1)
    run = run_of(tmp_path, renamed, entry={"label": "rose"})
    assert (what_differed(run), run.record.assets[0].since.restated) == ([], None)


LINEAR = {"use": ["svm"], "svm": {"C": 1, "kernel": "linear"}}
FROZEN = {"refit": "never", "test_start": date(2020, 9, 1)}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"models": LINEAR}, {"models": LINEAR | {"svm": LINEAR["svm"] | {"gamma": [5, 7]}}}),
        ({}, {"models": RIDGE | {"ridge": {"alpha": [1e4, 1e3, 100, 100, 10, 1]}}}),
        ({}, {"features": {"keep": 40}}),
        ({}, {"calendar": {"max_train_rows": 5_000}}),
        ({}, {"entry": {"dated": "end", "timing_checked": "Yes", "closes_checked": "Yes"}}),
        ({"calendar": FROZEN}, {"calendar": FROZEN | {"block": "quarter"}}),
        (
            {"calendar": {"validation_start": date(2020, 7, 1), "test_start": date(2020, 9, 5)}},
            {"calendar": {"validation_start": date(2020, 7, 1), "test_start": date(2020, 9, 7)}},
        ),
    ],
)
def test_a_setting_without_effect_is_the_same_attempt(tmp_path, before, after):
    first, second = run_of(tmp_path, WALK, **before), run_of(tmp_path, WALK, **after)
    one, other = (run.predictions(run.record.assets[0]) for run in (first, second))
    assert one["score"].tolist() == other["score"].tolist()
    assert (first.folder != second.folder, what_differed(second)) == (True, [])


def test_the_feature_set_and_horizon_have_no_effect_on_a_table(tmp_path):
    run_of(tmp_path, TABLE, entry=LABEL)
    run = run_of(tmp_path, TABLE, entry=LABEL, features={"set": "levels"}, target={"horizon": 3})
    assert what_differed(run) == []


@pytest.mark.parametrize(
    ("settings", "differed"),
    [
        ({"features": {"keep": 4}}, "features kept all in place of 4"),
        ({"calendar": {"max_train_rows": 100}}, "most training rows 2000 in place of 100"),
        ({"target": {"hurdle": 0.04}}, "hurdle not set in place of 0.04"),
    ],
)
def test_such_a_setting_counts_once_it_has_an_effect(tmp_path, settings, differed):
    run_of(tmp_path, WALK)
    assert what_differed(run_of(tmp_path, WALK, **settings)) == [differed]


def test_another_benchmark_under_the_same_name_is_a_second_attempt(tmp_path):
    for seed in (1, 2):
        random_prices(330, seed).to_csv(tmp_path / "index.csv")
        run = run_of(tmp_path, WALK, target={"benchmark": "index.csv"})
    (differed,) = what_differed(run)
    assert differed.startswith("other labels on")


def test_a_series_swapped_for_a_relative_is_a_second_attempt(tmp_path):
    series = wandering(DAYS, 1)
    with_series(tmp_path, WALK[:300], series)
    run = with_series(tmp_path, WALK, 0.75 * series + 0.66 * wandering(DAYS, 2))
    assert what_differed(run) == ["other values in the series rate"]
    assert "restated-history" not in flag_codes(run)


def test_another_lag_is_a_second_attempt(tmp_path):
    with_series(tmp_path, WALK, wandering(DAYS, 1))
    run = with_series(tmp_path, WALK, wandering(DAYS, 1), lag_days=3)
    assert what_differed(run) == ["rate: lag in days 1 in place of 3"]


def test_a_series_revised_as_usual_is_free(tmp_path):
    series = wandering(DAYS, 1)
    with_series(tmp_path, WALK[:300], series)
    noise = 0.2 * np.random.default_rng(3).standard_normal((len(DAYS), 1))
    run = with_series(tmp_path, WALK, 1.1 * (series + noise))
    assert (what_differed(run), "restated-history" in flag_codes(run)) == ([], True)


def test_redefined_labels_are_a_second_attempt_and_not_the_vendors_doing(tmp_path):
    run_of(tmp_path, TABLE[:400], entry=LABEL)
    redefined = TABLE.assign(up=np.where(TABLE["noise"] > 0.3, 1 - TABLE["up"], TABLE["up"]))
    run = run_of(tmp_path, redefined, entry=LABEL)
    changed = (redefined["up"] != TABLE["up"])[:400].sum()
    assert what_differed(run) == [f"other labels on {changed} dates"]
    assert "vendor" not in " ".join(in_brief(run.record))
    assert "restated-history" not in flag_codes(run)


def test_redefined_labels_are_found_under_other_names_too(tmp_path):
    run_of(tmp_path, TABLE, entry=LABEL)
    inverted = {"other": TABLE.assign(up=1 - TABLE["up"])}
    run = make_run(tmp_path, inverted, entry=LABEL, models=RIDGE, name="other")
    assert what_differed(run) == ["other labels on 420 dates"]


def test_blanked_labels_are_a_second_attempt_and_are_counted(tmp_path):
    assert "unlabelled-dates" not in flag_codes(run_of(tmp_path, TABLE, entry=LABEL))
    is_small = TABLE["signal"].abs().lt(0.3) & TABLE.index.isin(TABLE.index[1:-1])
    run = run_of(tmp_path, TABLE.assign(up=TABLE["up"].mask(is_small)), entry=LABEL)
    asset = run.record.assets[0]
    in_test = is_small[str(asset.calendar.test_start) :]
    (flag,) = (each for each in asset.flags if each.code == "unlabelled-dates")
    assert flag_sentence(flag).startswith(f"{in_test.sum()} of the {len(in_test)} test dates have")
    assert what_differed(run) == [f"other labels on {is_small.sum()} dates"]
    assert asset.since.restated is None


def test_labels_blanked_to_end_the_test_early_are_counted_too(tmp_path):
    run_of(tmp_path, TABLE, entry=LABEL)
    run = run_of(tmp_path, TABLE.assign(up=TABLE["up"][:-60]), entry=LABEL)
    flags = {flag.code: flag.figures for flag in run.record.assets[0].flags}
    assert (flags["unlabelled-dates"]["dates"], "later-dates-scored" in flags) == (60, True)


def test_a_few_corrected_rows_of_a_table_are_free(tmp_path):
    run_of(tmp_path, TABLE[:400], entry=LABEL)
    corrected, rows = TABLE.copy(), TABLE.index[[5, 160, 171, 300]]
    corrected.loc[rows, "signal"] *= 100
    corrected.loc[rows, "up"] = 1 - corrected.loc[rows, "up"]
    run = run_of(tmp_path, corrected, entry=LABEL)
    assert (what_differed(run), run.record.assets[0].since.restated.rows) == ([], 4)


def test_a_column_rebuilt_on_the_test_dates_alone_is_a_second_attempt(tmp_path):
    run_of(tmp_path, TABLE, entry=LABEL)
    run_of(tmp_path, TABLE, as_of=date(2015, 12, 31), entry=LABEL)
    rebuilt = TABLE.assign(noise=TABLE["noise"].where(TABLE.index < "2016", TABLE["signal"] ** 3))
    run = run_of(tmp_path, rebuilt, entry=LABEL)
    assert what_differed(run) == ["other values in the column noise"]


def sample(values):
    return sample_of(changes_of(values))


@pytest.mark.parametrize("periods", [24, 120, 2_500])
def test_relatives_are_told_from_revisions_at_any_length(periods):
    dates = pd.date_range("1990-01-01", periods=periods, freq="D" if periods > 200 else "MS")
    missed = blamed = 0
    for seed in range(100):
        one, other = (wandering(dates, [seed, n])["value"] for n in range(2))
        relative = sample(0.75 * one + 0.66 * other)
        missed += is_corrected(sample(one), relative) or is_revised(sample(one), relative)
        revised = one.where(one.index < dates[-3], one + other.diff())
        blamed += not is_corrected(sample(one), sample(revised))
    assert (missed, blamed) == (0, 0)


def test_a_slightly_different_indicator_is_told_from_a_corrected_price():
    close = random_prices(1_500)["close"]
    corrected = close.copy()
    corrected.iloc[[200, 700, 900]] *= 1.03

    def gap(prices, span):
        return sample(prices / prices.ewm(span=span).mean())

    assert is_corrected(gap(close, 14), gap(corrected, 14))
    assert not is_corrected(gap(close, 14), gap(close, 16))


def test_two_rare_events_are_not_one_column():
    one, other = (
        pd.Series(np.random.default_rng(seed).random(2_000) < 0.01, random_prices(2_000).index)
        for seed in (1, 2)
    )
    assert not is_corrected(sample(one.astype(float)), sample(other.astype(float)))


def with_calls(folder, prices=WALK, callers=1, seed=0, **settings):
    coins = np.random.default_rng(seed).choice(["up", "down"], (len(WALK), callers))
    names = [f"manager {number}" for number in range(callers)]
    pd.DataFrame(coins, WALK.index, names)[: prices.index[-1]].to_csv(folder / "calls.csv")
    entry = {"path": "calls.csv", "name": "acme"} | settings.pop("keys", {})
    return run_of(folder, prices, calls=[entry], models={"use": []}, **settings)


def test_each_outside_caller_is_a_test_and_next_month_is_free(tmp_path):
    with_calls(tmp_path, WALK[:300], callers=50)
    run = with_calls(tmp_path, callers=50, keys={"timing_checked": "By email"})
    assert (run.record.ledger.tests, what_differed(run)) == (50, [])


@pytest.mark.parametrize(
    ("changes", "differed"),
    [
        ({"keys": {"dated": "outcome"}}, "dates marking decision in place of outcome"),
        ({"seed": 1, "name": "other"}, "another record of calls by"),
        ({"prices": WALK[100:], "name": "other"}, "calls scored from 2020-01-01 in place of"),
    ],
)
def test_another_reading_record_or_start_of_calls_is_a_second_attempt(tmp_path, changes, differed):
    with_calls(tmp_path)
    (found,) = what_differed(with_calls(tmp_path, **changes))
    assert differed in found
