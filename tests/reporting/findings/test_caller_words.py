import re

import numpy as np
import pandas as pd
import pytest

from tests.outside_callers import PRICES, VOUCHED, calls_of, dropped, run_calls
from tests.support import random_prices
from updown.reporting.findings.page_one import summarise
from updown.reporting.findings.section import OneAsset, Picked, Universe
from updown.reporting.findings.sections import SECTIONS, every_call
from updown.reporting.paper import chapters, render_html
from updown.reporting.pdf import render_pdf
from updown.reporting.pdf_check import PdfFile, compare_visible
from updown.reporting.workbook import render_workbook
from updown.study.plan import caller_plans as planning

CLAIMED = {"claimed_accuracy": 0.62}


def page_one(run):
    assets = run.record.assets
    page = summarise(run.record, assets[0] if len(assets) == 1 else None)
    return page, {remark.title: remark.text for remark in (*page.warnings, *page.remarks)}


@pytest.fixture(scope="module")
def second_month(tmp_path_factory):
    """Probabilities with a live part, whose second delivery drops some wrong calls."""
    folder, calls = tmp_path_factory.mktemp("second"), calls_of()

    def stated(calls):
        return calls["call"].map({"up": 0.62, "down": 0.38}).to_frame()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(planning, "today", lambda: PRICES.index[900].date())
        run_calls(folder, stated(calls[:970]), PRICES[:901], entry=CLAIMED)
    return run_calls(folder, stated(dropped(calls)), entry=CLAIMED)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """A skilled caller and seven coins with dates of their own, beside a fitted model."""
    coins = {f"coin {n}": calls_of(accuracy=0.5, seed=n, step=n)["call"] for n in range(1, 8)}
    calls = pd.DataFrame({"acme": calls_of()["call"]} | coins)
    return run_calls(tmp_path_factory.mktemp("mixed"), calls, models={"use": ["ridge"]})


@pytest.fixture(scope="module")
def universe(tmp_path_factory):
    prices = {name: random_prices(300, seed) for seed, name in enumerate(["AAA", "BBB"])}
    calls = pd.DataFrame({name: calls_of(each, 0.7)["call"] for name, each in prices.items()})
    return run_calls(tmp_path_factory.mktemp("universe"), calls, prices, entry=VOUCHED | CLAIMED)


def test_page_one_is_about_the_caller(second_month):
    page, remarks = page_one(second_month)
    assert page.question.startswith("Does acme call index up or down over the next trading day")
    assert "nobody has confirmed that the calls were made before" in page.answer.sentence
    assert remarks["The claim"].startswith("Taken at face value, the record supports the claim")
    assert "On the same dates the baseline was right on" in remarks["The claim"]
    assert "Brier score of 0.236" in remarks["The record"]
    assert "acme was right on 58.6% of 70 calls" in remarks["The live record"]
    assert "Old calls rewritten" in [remark.title for remark in page.warnings]


def test_a_caller_s_paper_has_nothing_on_training(second_month):
    keys = {chapter.key for chapter in chapters(second_month, second_month.record.assets[0])}
    assert {"rewrites", "record", "probabilities", "deliveries"} <= keys
    text = render_html(second_month).partition("<body")[2].lower()
    assert [word for word in ("training", "trained", "validation") if word in text] == []


def test_the_calendar_gives_each_call_s_three_dates(second_month):
    found = {c.key: c.parts for c in chapters(second_month, second_month.record.assets[0])}
    on_screen = OneAsset(second_month.record, second_month.record.assets[0], second_month, Picked())
    (table,) = every_call.SECTION.parts(on_screen)
    rows = {row[0].text: [cell.text for cell in row] for row in table.rows}
    made, delivered, settled = (str(PRICES.index[row].date()) for row in (950, 900, 951))
    assert (rows[made][2:5], rows[made][-1]) == ([made, delivered, settled], "Yes")
    assert {row[-1].text for row in found["rewrites"][0].rows} == {"Flatters"}


def test_each_entrant_stands_beside_the_baseline_on_its_own_dates(mixed):
    page, remarks = page_one(mixed)
    asset = mixed.record.assets[0]
    assert len(page.scores.rows) == 7
    place = [head.label for head in page.scores.columns].index("Baseline, same dates")
    for row in page.scores.rows:
        baseline = asset.models[row[0].link["model"]].baseline
        assert np.isclose(row[place].value, 1 - baseline.error_rate)
    assert re.search("acme .* is clearly ahead of .*Ridge", remarks["One against another"])
    assert "Received by email" in remarks["What the author vouches for"]


def test_a_universe_s_answer_names_the_caller(universe):
    page, remarks = page_one(universe)
    assert page.answer.sentence.startswith("Yes, for direction only: acme beat the baseline across")
    assert remarks["The claim"].startswith("The record supports the claim that acme is right 62%")


@pytest.mark.parametrize("name", ["second_month", "mixed", "universe"])
def test_every_section_can_be_shown(name, request):
    run = request.getfixturevalue(name)
    asset = run.record.assets[0]
    subjects = [OneAsset(run.record, asset, run, Picked(model)) for model in list(asset.models)[:3]]
    for subject in [*subjects, Universe(run.record, run, Picked())]:
        assert sum(bool(section.parts(subject)) for section in SECTIONS) > 5
    assert render_workbook(run).startswith(b"PK")


@pytest.mark.parametrize("name", ["mixed", "universe"])
def test_the_paper_verifies(name, request, tmp_path):
    run, pdf = request.getfixturevalue(name), tmp_path / "paper.pdf"
    pdf.write_bytes(render_pdf(run))
    opened = PdfFile(pdf)
    assert "calls.csv" in opened.run_files()
    assert "word for word" in compare_visible(opened, opened.run_files())[0]
