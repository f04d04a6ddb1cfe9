"""Whoever called whatever, each figure that is shown equals a count made from the inputs."""

import json
import math
import re
from datetime import date
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from tests.dashboard.viewing import Shown, client_of
from tests.outside_callers import verify
from tests.reporting.papers import page_texts
from tests.study.run.meetings import decisions_of, random_meeting, written
from tests.support import run_file, updown
from updown.reporting.findings.formats import signed
from updown.reporting.findings.vocabulary import model_name

LAST_MONTH = date(2021, 6, 30)
# Each is a seed, the numbers of assets and of outside callers, and whether models are fitted.
MEETINGS = [(1, 3, 3, True), (2, 4, 3, False), (3, 1, 3, True), (4, 1, 1, False), (5, 3, 0, True)]
RATE, DAY = r"\d+\.\d%", r"\d+ [A-Z][a-z]+ \d{4}"


def counted(decisions):
    """Each caller's figures on these decisions."""
    return decisions.groupby("caller").agg(
        calls=("right", "size"),
        right=("right", "sum"),
        baseline=("baseline", "sum"),
        rose=("rose", "sum"),
        first=("date", "min"),
        last=("date", "max"),
        dates=("date", "nunique"),
        assets=("asset", "nunique"),
    )


def last_year(decisions):
    return decisions[decisions["date"] > decisions["date"].max() - pd.DateOffset(months=12)]


def in_words(day):
    return f"{day.day} {day:%B %Y}"


def two_months(meeting, folder, shuffle=None, pdf=False):
    study = written(meeting, folder, shuffle)
    run_file(study, folder / "runs", LAST_MONTH)
    return study, run_file(study, folder / "runs", pdf=pdf)


@pytest.fixture(scope="module", params=MEETINGS, ids=str)
def held(request, tmp_path_factory):
    meeting, folder = random_meeting(*request.param), tmp_path_factory.mktemp("meeting")
    study, run = two_months(meeting, folder, pdf=True)
    decisions, overview = decisions_of(meeting, run.folder), Shown(client_of(folder / "runs"))
    texts = {
        "page 1": page_texts(run.path("report.pdf").read_bytes())[0],
        "overview": overview.text,
        "terminal": updown("run", study, "--out", folder / "runs", "--jobs", 1).out,
    }
    return SimpleNamespace(
        meeting=meeting,
        run=run,
        decisions=decisions,
        totals=counted(decisions),
        overview=overview,
        texts=texts,
    )


def test_run_json_holds_each_callers_own_counts_and_dates(held):
    saved = json.loads(held.run.path("run.json").read_bytes())
    scopes = [(a, held.decisions[held.decisions["asset"] == a["name"]]) for a in saved["assets"]]
    assert (saved["pooled"] is None) == (len(held.meeting.prices) == 1)
    for scope, decisions in scopes + [(saved["pooled"], held.decisions)] * bool(saved["pooled"]):
        expected = counted(decisions)
        assert sorted(scope["models"]) == sorted(expected.index)
        for own in expected.itertuples():
            card = scope["models"][own.Index]
            assert [card[key] for key in ("decisions", "dates", "assets", "first", "last")] == [
                own.calls,
                own.dates,
                own.assets,
                f"{own.first:%F}",
                f"{own.last:%F}",
            ]
            for figures, right in ((card, own.right), (card["baseline"], own.baseline)):
                assert figures["errors"] == own.calls - right
                assert figures["error_rate"] == pytest.approx(1 - right / own.calls)
            assert card["edge"] == pytest.approx((own.right - own.baseline) / own.calls)
            if card["claim"]:
                assert card["claim"]["accuracy"] == pytest.approx(own.right / own.calls)


@pytest.mark.parametrize("where", ["page 1", "overview", "terminal"])
def test_the_answer_gives_one_callers_figures_beside_its_name(held, where):
    names = {model_name(name): name for name in held.totals.index}
    found = re.search(
        rf"({'|'.join(names)})(?:, [a-z ]+,)? was right on ({RATE}) of ([\d,]+) calls?"
        rf"(?: on (\d+) assets?)? from ({DAY}) to ({DAY}), and the baseline on ({RATE})",
        " ".join(held.texts[where].split()),
    )
    own = held.totals.loc[names[found[1]]]
    assert found.groups()[1:] == (
        f"{own['right'] / own['calls']:.1%}",
        f"{own['calls']:,}",
        str(own["assets"]) if len(held.meeting.prices) > 1 else None,
        in_words(own["first"]),
        in_words(own["last"]),
        f"{own['baseline'] / own['calls']:.1%}",
    )


def test_every_row_of_the_three_tables_is_one_callers(held):
    overview = {next(iter(row.values())): row for row in held.overview.table("summary")}
    terminal = [line.split() for line in held.texts["terminal"].splitlines()]
    have_own_dates = len(held.totals.drop("knn", errors="ignore")) > 1
    for own in held.totals.itertuples():
        right, usual = own.right / own.calls, own.baseline / own.calls
        cells = [f"{right:.1%}"]
        printed = [f"{1 - right:.1%}"]
        if have_own_dates:
            cells = [f"{own.calls:,}", *cells, f"{usual:.1%}"]
            printed += [f"{own.calls:,}", f"{1 - usual:.1%}", f"{own.first:%F}", f"{own.last:%F}"]
        else:
            assert overview["Baseline"]["Right on"] == f"{usual:.1%}"
        shown = overview[model_name(own.Index)]
        heads = ["Calls", "Right on", "Baseline, same dates"] if have_own_dates else ["Right on"]
        assert [shown[head] for head in heads] == cells
        year = last_year(held.decisions[held.decisions["caller"] == own.Index])
        edge = signed((year["right"].sum() - year["baseline"].sum()) / len(year))
        assert shown["Edge, last 12 months"].startswith(edge)
        row = rf"{model_name(own.Index)} [^%]* {re.escape(' '.join(cells))}"
        assert re.search(row, held.texts["page 1"])
        line = next(line for line in terminal if line[:1] == [own.Index] and "%" in line[1])
        assert [word for word in line if word in printed][: len(printed)] == printed


@pytest.mark.parametrize("where", ["page 1", "overview", "terminal"])
def test_no_other_rate_or_date_is_shown(held, where):
    """A caller also meets the models on their shared dates. No count gives an interval."""
    text = re.sub(rf"{RATE} to {RATE}", "", " ".join(held.texts[where].split()))
    tables = [held.totals, *(counted(part) for _, part in held.decisions.groupby("asset"))]
    on_dates = held.decisions.set_index(["asset", "date"])
    for name in held.totals.index:
        shared = on_dates.loc[on_dates.index[on_dates["caller"] == name]].reset_index()
        with_models = shared.merge(shared.query("caller == 'ridge'")[["asset", "date"]])
        tables.append(counted(with_models))
    figures = pd.concat(tables)
    rates = pd.concat([figures[key] / figures["calls"] for key in ("right", "baseline", "rose")])
    assert set(re.findall(RATE, text)) <= {f"{rate:.1%}" for rate in (*rates, *(1 - rates))}
    last_close = max(prices.index[-1] for prices in held.meeting.prices.values())
    days = {*figures["first"], *figures["last"], LAST_MONTH, last_close, held.run.record.created}
    assert set(re.findall(DAY, text)) <= set(map(in_words, days))


@pytest.mark.parametrize("where", ["page 1", "overview", "terminal"])
def test_the_new_decisions_are_those_of_every_caller(held, where):
    """The fitted models share their decisions, which count once."""
    new = held.decisions[held.decisions["known_on"] > pd.Timestamp(LAST_MONTH)]
    said = re.search(r"([\d,]+) new decisions", " ".join(held.texts[where].split()))
    assert said[1] == f"{(new['caller'] != 'knn').sum():,}"


def test_each_pair_is_counted_on_the_decisions_that_both_made(held):
    right = held.decisions.pivot(index=["asset", "date"], columns="caller", values="right")
    pairs = held.run.record.pairs
    assert len({frozenset((p.first, p.second)) for p in pairs}) == math.comb(right.shape[1], 2)
    for pair in pairs:
        shared = right[[pair.first, pair.second]].dropna()
        found = [pair.decisions, pair.first_errors, pair.second_errors]
        assert found == [len(shared), *(len(shared) - shared.sum())]


def test_no_figure_depends_on_the_order_of_rows_columns_or_files(held, tmp_path):
    _, shuffled = two_months(held.meeting, tmp_path, np.random.default_rng(0))
    assert shuffled.record.scorecards == held.run.record.scorecards
    assert shuffled.record.pairs == held.run.record.pairs
    overview = Shown(client_of(tmp_path / "runs"))
    assert overview.table("summary") == held.overview.table("summary")
    assert overview.find("H1") == held.overview.find("H1")
    verify(shuffled)


def test_the_paper_follows_every_caller_and_calls_none_a_model(held):
    paper = " ".join(page_texts(held.run.path("report.pdf").read_bytes()))
    for name in set(held.meeting.calls.get("analyst", [])):
        assert re.search(rf"{name} had fewer errors than the baseline in \d+ of", paper)
        assert f"Each delivery of {name}" in paper
    if not held.meeting.is_fitted:
        assert "Model " not in paper
