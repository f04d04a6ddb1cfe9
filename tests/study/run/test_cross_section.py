"""Whole runs against the median asset, with functions of the panel and shared families."""

from concurrent.futures import Future
from dataclasses import astuple, replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.support import make_run, random_prices, run_file, write_study
from updown.data import cross_features, median, universe
from updown.data.assets import Prices
from updown.data.errors import CheckFailed, InputError
from updown.reporting.findings.section import Universe
from updown.reporting.findings.sections import fifths
from updown.study.progress import Progress
from updown.study.run.setup import Request
from updown.study.run.validation import validate_study
from updown.study.settings.code import load_code
from updown.study.settings.loading import load_study, validate
from updown.study.store import compact_files
from updown.study.store.saved_run import attached_files
from updown.study.verify.recount import recount
from updown.study.verify.refit import refit

MEDIAN = {"against": "median"}
IDEAS = """
import pandas as pd

def moves(bars):
    return bars["close"].groupby("asset").pct_change()

def ranks(bars):
    by_date = moves(bars).groupby("date")
    rank, mean = by_date.rank(pct=True), by_date.transform("mean")
    return pd.DataFrame({"rank": rank, "old_mean": mean.groupby("asset").shift()})

def by_asset(bars):
    return moves(bars).unstack().rank(axis=1).unstack()

def tomorrow(bars):
    return moves(bars).groupby("date").transform("mean").groupby("asset").shift(-1)

def share_of_all_that_ever_list(bars):
    return moves(bars).groupby("date").rank() / len(bars.index.levels[1])

def survives(bars):
    wide = bars["close"].unstack()
    return pd.Series(wide.iloc[-1].notna()[bars.index.get_level_values(1)].values, bars.index)

def before_the_test(bars):
    assert bars.index.levels[0].max() < pd.Timestamp("2020-09-01")
    return moves(bars)
"""
MODELS = """
from sklearn.linear_model import LogisticRegression

class Peeking(LogisticRegression):
    def predict_proba(self, x):
        return super().predict_proba(x - x.mean(axis=0))
"""
# scikit-learn 1.10 renames `C`, and 1.9 has no other name for it.
pytestmark = pytest.mark.filterwarnings("ignore:'C' was deprecated")
LOGIT = {
    "name": "logit",
    "estimator": "sklearn.linear_model:LogisticRegression",
    "grid": {"C": [1e-5, 1.0]},
    "shared": True,
}


def frames(rows=260):
    """One asset stops trading in the test, and one lists too late to be tested."""
    found = {f"a{n}": random_prices(rows, seed=n)[["close"]] for n in range(7)}
    return found | {"a0": found["a0"][:215], "a1": found["a1"][200:]}


def study_with(folder, function=None, rows=260, **settings):
    folder.mkdir(exist_ok=True)
    (folder / "ideas.py").write_text(IDEAS + MODELS)
    if function:
        custom = {"function": f"ideas.py:{function}", "across_assets": True}
        settings["features"] = {"set": "none", "custom": [custom]}
    usual = {"target": MEDIAN, "models": {"use": ["shared"]}}
    return write_study(folder, frames(rows), **usual | settings)


@pytest.fixture(scope="module")
def months(tmp_path_factory):
    folder = tmp_path_factory.mktemp("months")
    models = {"use": ["ridge", "shared", "shared-boosting"], "custom": [LOGIT]}
    models["shared-boosting"] = {"rounds": [2, 5]}
    return [
        run_file(study_with(folder, "ranks", rows, models=models), folder / "runs")
        for rows in (240, 260)
    ]


def test_a_month_later_the_old_calls_stand_and_come_from_the_cache(months):
    record = months[1].record
    assert [each.name for each in record.skipped] == ["a1"]
    for asset in record.assets:
        assert (asset.since.calls.changed, asset.since.calls.outcomes, asset.attempts) == (0, 0, 1)
    assert record.fits < record.fits_reused


def test_a_refit_makes_the_same_calls(months):
    assert "made the same" in refit(months[1], True, 1, Progress())


@pytest.mark.parametrize("leader", range(4))
def test_a_column_that_reads_any_assets_last_bar_is_seen_to(leader, tmp_path):
    text = f"""{IDEAS}
def follows(bars):
    rose = (moves(bars).xs("a{leader}", level="asset") > 0)[bars.index.get_level_values("date")]
    return ranks(bars).assign(rose=rose.to_numpy())
"""
    (tmp_path / "ideas.py").write_text(text)
    assets = [Prices(f"a{n}", "daily", random_prices(40, seed=n)) for n in range(4)]
    function = cross_features.PanelFunction(load_code(f"{tmp_path}/ideas.py:follows", {}))
    examples = universe.Universe(assets, cross_sections=[function]).examples_of(assets[0])
    found = {each.name: (each.reads_last_bar, each.supplied) for each in examples.columns[-3:]}
    assert found == {"rank": (True, False), "old_mean": (False, False), "rose": (True, False)}


def test_a_function_of_the_panel_is_proved_on_every_date_and_only_once(months):
    run = months[1]
    checks = {each.code: each for each in run.detail(run.record.assets[2]).checks}
    [proof] = checks["proof-sampled"].figures["functions"]
    assert proof["proved"] == proof["dates"] == proof["proved_before"] + 20
    assert checks["timing-unverified"].status == "not-applicable"
    assert run.record.assets[2].times_may_differ


def test_a_shared_estimator_is_one_fit_on_all_assets_with_settings_from_earlier_blocks(months):
    run = months[1]
    table = pd.DataFrame({name: frame["close"] for name, frame in frames().items()})
    moves, ahead = table.pct_change(fill_method=None), table.ffill().shift(-1) / table - 1
    mean = moves.where(moves.isna(), moves.mean(axis=1), axis=0)
    columns = {
        "old_mean": mean.shift(),
        "rank": moves.rank(axis=1, pct=True),
        "up": ahead.gt(ahead.median(axis=1), axis=0),
    }
    rows = pd.concat({k: v.drop(columns="a1").stack() for k, v in columns.items()}, axis=1).dropna()

    def scores(c, month):
        train, called = rows.loc[: rows.loc[: month - pd.Timedelta(days=1)].index[-1][0]], rows
        train = train.loc[: train.index[-1][0] - pd.Timedelta(days=1)]
        called = rows.loc[month : month + pd.offsets.MonthEnd()]
        model = make_pipeline(StandardScaler(), LogisticRegression(C=c))
        model.fit(train.iloc[:, :2], train["up"].astype(bool))
        return called.assign(score=model.predict_proba(called.iloc[:, :2])[:, 1])

    def errors(c):
        earlier = pd.concat(scores(c, pd.Timestamp(f"2020-{m}")) for m in (8, 9)).loc[:"2020-09-29"]
        return ((earlier["score"] >= 0.5) != earlier["up"]).sum()

    best, asset = min(LOGIT["grid"]["C"], key=errors), run.record.assets[2]
    assert run.detail(asset).models["logit"].chosen["2020-10"] == f"C={best:.12g}"
    made = run.predictions(asset).query("model == 'logit' and block == '2020-10'")
    expected = scores(best, pd.Timestamp("2020-10")).xs(asset.name, level=1)["score"]
    assert made["score"].to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-6)


def test_the_fifths_are_those_of_a_count_and_a_forged_one_fails(months):
    run = months[1]
    calls = pd.concat(map(run.predictions, run.record.assets)).query("model == 'logit'")
    by_date = calls.groupby("date")["score"]
    rank = ((by_date.rank() - 0.5) / by_date.transform("size")).to_numpy()
    top, bottom = (calls["actual"][part].dropna() for part in (rank > 0.8, rank < 0.2))
    found = run.record.pooled.fifths["logit"]
    assert astuple(found) == (len(top), top.sum(), len(bottom), bottom.sum())
    [table] = fifths.SECTION.of_universe(Universe(run.record, run))
    [row] = [row for row in table.rows if row[0].text == "logit"]
    assert [cell.value for cell in row[1:]] == pytest.approx(
        [top.mean(), len(top), bottom.mean(), len(bottom)]
    )
    files = {name: run.path(name).read_bytes() for name in attached_files(run.record)}
    recount(run.record, files)
    forged = run.record.model_copy(deep=True)
    forged.pooled.fifths["logit"] = replace(found, top_up=found.top)
    with pytest.raises(CheckFailed, match="The fifths"):
        recount(forged, files)


def test_spare_cores_make_the_same_files(tmp_path, monkeypatch):
    monkeypatch.setattr(compact_files, "MOST_CSV_ROWS", 0)
    # Each job is left to the other process, however long that takes to start.
    monkeypatch.setattr(Future, "cancel", lambda future: False)
    for rows in (240, 260):
        study = study_with(tmp_path, "ranks", rows)
        here, there = (run_file(study, tmp_path / str(jobs), jobs=jobs).record for jobs in (1, 2))
    assert [each.since for each in here.assets] == [each.since for each in there.assets]
    assert here.assets[-1].since.new_rows == 20
    calls = [name for name in here.files if "predictions" in name or "decisions" in name]
    assert len(calls) == 7
    assert [here.files[name] for name in calls] == [there.files[name] for name in calls]


@pytest.mark.parametrize("function", ["tomorrow", "share_of_all_that_ever_list", "survives"])
def test_a_function_that_uses_later_rows_or_later_assets_is_refused(function, tmp_path):
    with pytest.raises(CheckFailed, match=r"looks ahead\. Its value on .* for a\d"):
        run_file(study_with(tmp_path, function), tmp_path / "runs")


def test_a_validation_shows_a_function_no_test_and_takes_its_rows_in_any_order(tmp_path):
    for function in ("before_the_test", "by_asset"):
        study = load_study(study_with(tmp_path, function))
        tried = validate_study(Request(study, "s", tmp_path / "runs", jobs=1), Progress())
        assert tried.assets[0].features == [function]
        assert tried.assets[0].test.start == date(2020, 9, 1)


def test_a_shared_estimator_that_reads_the_rows_it_scores_is_refused(tmp_path):
    peeking = {"name": "peeking", "estimator": "ideas.py:Peeking", "shared": True}
    study = study_with(tmp_path, models={"use": [], "custom": [peeking]})
    with pytest.raises(CheckFailed, match="changed the model peeking"):
        run_file(study, tmp_path / "runs")


def ranks_from_tomorrow(monkeypatch):
    honest = cross_features.ranks_within_rows
    monkeypatch.setattr(
        cross_features, "ranks_within_rows", lambda t: honest(t + np.nan_to_num(np.roll(t, -1, 0)))
    )


def median_of_a_later_date(monkeypatch):
    honest = median._Closes._between
    monkeypatch.setattr(
        median._Closes, "_between", lambda own, a, b: honest(own, a, (b + 1).clip(max=b.max()))
    )


@pytest.mark.parametrize("spoil", [ranks_from_tomorrow, median_of_a_later_date])
def test_the_audit_covers_the_ranks_and_the_median(spoil, monkeypatch, tmp_path):
    spoil(monkeypatch)
    with pytest.raises(CheckFailed, match="Future audit"):
        run_file(study_with(tmp_path, models={"use": ["ridge"]}), tmp_path / "runs")


def test_outside_calls_are_scored_against_the_median_of_a_set_that_is_part_of_the_attempt(tmp_path):
    table = pd.DataFrame({name: frame["close"] for name, frame in frames().items()})
    ahead = table.ffill().shift(-3) / table - 1
    up = ahead.gt(ahead.median(axis=1), axis=0).where(ahead.notna())[["a0", "a2"]]
    calls = table[["a0", "a2"]].diff().stack().dropna().gt(0).rename_axis(["date", "asset"])
    calls.map({True: "up", False: "down"}).rename("call").to_csv(tmp_path / "desk.csv")
    settings = {"target": MEDIAN | {"horizon": 3}, "calls": [{"path": "desk.csv"}], "models": {}}
    run = make_run(tmp_path, frames(), **settings)
    right = (up.stack().dropna() == calls.reindex(up.stack().dropna().index)).reindex(calls.index)
    right = right.dropna().drop((table["a0"].last_valid_index(), "a0"))
    [card] = run.record.pooled.cards
    assert (card.decisions, card.decisions - card.errors) == (len(right), right.sum())
    fewer = {name: frame for name, frame in frames().items() if name != "a1"}
    assert make_run(tmp_path, fewer, **settings).record.assets[0].attempts == 2


def test_assets_that_close_hours_apart_cannot_be_stated_to_close_at_once(tmp_path):
    study = load_study(study_with(tmp_path, target=MEDIAN | {"same_time_checked": "One exchange"}))
    assert not study.times_may_differ
    settings = study.model_dump(exclude_unset=True)
    settings["data"][0]["closes_at"] = "15:00 Asia/Tokyo"
    settings["data"][1]["closes_at"] = "16:00 America/New_York"
    with pytest.raises(InputError, match="all assets close at once"):
        validate(settings, "study")


@pytest.mark.parametrize(
    ("use", "test_start"), [(["shared"], "2014-01-01"), (["shared", "ridge"], "2018-01-01")]
)
def test_months_are_tested_sooner_where_every_model_is_shared(tmp_path, use, test_start):
    dates = pd.date_range("2010-01-31", periods=120, freq="ME", name="date")
    closes = {f"a{n}": random_prices(120, seed=n)[["close"]].set_axis(dates) for n in range(6)}
    study = write_study(tmp_path, closes, target=MEDIAN, models={"use": use})
    run = run_file(study, tmp_path / "runs")
    first = run.record.assets[0]
    assert str(first.calendar.test_start) == test_start
    assert run.predictions(first).query("model == 'shared'")["score"].ne(0).all()
