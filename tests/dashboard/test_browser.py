"""The three users' journeys, and the finish, in a real Chromium."""

import csv
import io
import json
from datetime import date

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.dashboard.viewing import FORMULA, LONG_NAME, MARKUP, gather, record_review, served
from tests.support import make_run, random_prices, signal_table
from updown.dashboard import shell
from updown.dashboard.access import Access
from updown.dashboard.pages import PAGES
from updown.reporting.findings.formats import day
from updown.reporting.findings.vocabulary import GLOSSARY, model_name

BOUNDARY = "Direction accuracy does not imply portfolio profit."
PHONE = 390


def read_csv(run, name):
    with (run.folder / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def written(iso):
    return day(date.fromisoformat(iso))


def test_a_member_gets_the_answer_its_limits_and_the_report_on_a_phone(new_tab, site, planted_run):
    tab = new_tab(site, PHONE)
    page = tab.open(f"?run={planted_run.folder.name}")
    answer = page.get_by_role("heading", level=1)
    expect(answer).to_contain_text("Yes, for direction only")
    expect(answer).to_be_in_viewport(ratio=1)
    for caveat in ("Size of moves", "Position weights", "Turnover", "Costs"):
        expect(page.get_by_text(caveat, exact=True)).to_be_visible()

    page.get_by_text("Hit rate, Edge, Interval").click()
    assert tab.fact("Edge") == GLOSSARY["Edge"]
    report = tab.download(page.get_by_role("link", name="Download the report"))
    assert report == (planted_run.folder / "report.pdf").read_bytes()


def test_a_suspect_run_offers_its_report_on_a_phone_s_first_screen_and_says_what_to_ask(
    new_tab, tmp_path
):
    run = make_run(tmp_path, {"planted": signal_table()}, entry={"label": "up"})
    with served(run.folder.parent) as site:
        tab = new_tab(site, PHONE)
        page = tab.open()
        expect(page.get_by_role("heading", level=1)).to_contain_text("cannot be relied on")
        expect(page.get_by_role("link", name="Download the report")).to_be_in_viewport(ratio=1)
        page.get_by_text("What to ask about a warning").click()
        expect(page.get_by_role("cell", name="Who has checked their dates")).to_be_visible()
        assert tab.cut_off(".questions td") == []
        page.goto("about:blank")


def test_the_link_to_this_report_keeps_the_place_on_the_page(new_tab, site, price_run):
    block = price_run.detail(price_run.record.assets[0]).blocks[-1].name
    tab = new_tab(site)
    page = tab.open(f"blocks?run={price_run.folder.name}&block={block}#block")
    for name in ("this report", "always the latest"):
        href = page.get_by_role("link", name=name).get_attribute("href")
        assert href.endswith("#block")
    tab.follow("always the latest")
    assert page.url.endswith("#block")


def test_the_figures_on_screen_are_those_of_run_json(new_tab, site, price_run):
    asset = json.loads((price_run.folder / "run.json").read_bytes())["assets"][0]
    results = [asset["baseline"], *asset["models"].values()]
    tab = new_tab(site)
    tab.open(f"?run={price_run.folder.name}")
    names = [text.splitlines()[0] for text in tab.column("summary", 0)]
    assert names == [*map(model_name, ["baseline", *asset["models"]])]
    assert [text.partition(":")[0] for text in tab.column("summary", 1)] == [
        "",
        *["No evidence"] * 7,
    ]
    assert tab.column("summary", 3) == [f"{1 - result['error_rate']:.1%}" for result in results]
    tab.go_to("Models")
    assert tab.column("scores", 2) == [str(result["errors"]) for result in results]


def test_a_reviewer_goes_from_a_block_to_what_was_known_on_a_date(new_tab, site, price_run):
    block = [row for row in read_csv(price_run, "calendar.csv") if row["role"] == "test"][1]
    calls = [
        row
        for row in read_csv(price_run, "predictions.csv")
        if (row["model"], row["block"]) == ("knn", block["block"])
    ]
    tab = new_tab(site)
    page = tab.open(f"blocks?run={price_run.folder.name}&model=knn")
    tab.click_on_chart("#chart-errors .subplot.xy .bars .point >> nth=1")
    expect(
        page.get_by_role("heading", name=f"neighbours in block {block['block']}")
    ).to_be_in_viewport()
    assert tab.chosen("Block") == block["block"]
    assert tab.column(f"calls-{block['block']}", 1)[:10] == [
        ["Down", "Up"][int(c["predicted"])] for c in calls[:10]
    ]

    with tab.moving():
        page.get_by_role("link", name=calls[3]["date"]).click()
    assert tab.fact("Trained on") == (
        f"{block['train_rows']} rows, {written(block['train_first'])} to "
        f"{written(block['train_last'])}."
    )
    assert written(calls[3]["label_known_on"]) in tab.fact("The outcome")

    page.get_by_label("Pick any date").fill(calls[8]["date"])
    with tab.moving():
        page.get_by_label("Pick any date").press("Enter")
    assert written(calls[8]["label_known_on"]) in tab.fact("The outcome")
    with tab.moving():
        page.get_by_role("link", name="Earlier call").click()
    expect(page.get_by_label("Pick any date")).to_have_value(calls[7]["date"])

    tab.click_on_chart("#chart-timeline .bars .point >> nth=0")
    expect(page.locator("#knowledge")).to_contain_text("the test had not begun")
    content = tab.download(page.get_by_role("link", name="Exact dates of every block"))
    saved = [row["train_last"] for row in read_csv(price_run, "calendar.csv")]
    assert [row["Trained to"] for row in csv.DictReader(io.StringIO(content.decode()))] == saved


def test_a_quant_sees_each_new_run_arrive_and_compares_two(
    new_tab, tmp_path, monthly_runs, monkeypatch
):
    monkeypatch.setattr(shell, "POLL_SECONDS", 1)
    january, _, march = monthly_runs
    with served(tmp_path / "runs") as site:
        tab = new_tab(site)
        page = tab.open("history")
        expect(page.get_by_text("updown run prices.csv")).to_be_visible()
        gather(tmp_path / "arriving", *monthly_runs).rename(tmp_path / "runs")
        expect(page.locator("#table-runs .ag-cell[col-id=c0]")).to_have_text(
            ["2021-03-31", "2021-02-26", "2021-01-29"]
        )
        tab.choose("Compare this run with", "2021-01-29")
        before, after = (run.record.assets[0].test.decisions for run in (january, march))
        expect(page.locator("#changes")).to_contain_text(f"{after - before} new rows")
        report = tab.download(page.get_by_role("link", name="PDF", exact=True).last)
        assert report == (january.folder / "report.pdf").read_bytes()

        tab.choose("Run", "2021-01-29")
        expect(page.get_by_text("not the study's latest run")).to_be_visible()
        page.goto("about:blank")


def test_a_bookmark_made_after_a_click_moves_on_to_the_next_month(
    new_tab, tmp_path, monthly_runs, planted_run
):
    gather(tmp_path, monthly_runs[0], planted_run)
    with served(tmp_path) as site:
        tab = new_tab(site)
        page = tab.open("?study=study")
        expect(page.get_by_label("Model or caller", exact=True)).to_be_hidden()
        tab.go_to("Blocks")
        tab.choose("Model or caller", "Stack")
        bookmark = page.url.removeprefix(site)
        tab.follow("this report")
        this_report = page.url.removeprefix(site)

        gather(tmp_path, monthly_runs[1])
        tab.open(bookmark)
        assert (tab.chosen("Run"), tab.chosen("Model or caller")) == ("2021-02-26", "Stack")
        tab.open(this_report)
        assert tab.chosen("Run") == "2021-01-29"
        tab.follow("updown")
        tab.follow("study")
        assert (tab.chosen("Study"), tab.chosen("Run")) == ("study", "2021-02-26")
        page.goto("about:blank")


def test_a_page_left_open_shows_a_review_and_a_later_attempt(new_tab, tmp_path, monkeypatch):
    monkeypatch.setattr(shell, "POLL_SECONDS", 1)
    frames = {"walk": random_prices()}
    run = make_run(tmp_path, frames, name="first")
    with served(run.folder) as site:
        page = new_tab(site).open()
        expect(page.locator(".context")).to_contain_text("Not reviewed")
        record_review(tmp_path / "runs", run, "approved")
        expect(page.locator(".context")).to_contain_text("Approved by Reviewer One")
        make_run(tmp_path, frames, name="second", features={"scale": "minmax"})
        expect(page.locator(".answer")).to_contain_text("Tried again since")
        page.goto("about:blank")


def test_a_phone_shows_a_universe_s_verdicts_and_reports_without_scrolling_sideways(
    new_tab, changing_universe
):
    first, _ = changing_universe
    with served(first.folder.parent) as site:
        tab = new_tab(site, PHONE)
        page = tab.open(f"?run={first.folder.name}")
        answer = page.get_by_role("heading", level=1).inner_text()
        assert LONG_NAME in tab.column("assets", 0)
        assert tab.cut_off("#table-assets .badge") == tab.cut_off("#table-summary .badge") == []
        expect(page.locator(".owner")).to_have_text("Northfield Trustees")
        expect(page.locator(".owner img")).to_have_js_property("naturalWidth", 60)
        expect(page.locator(".answer .button")).to_have_css("background-color", "rgb(122, 31, 61)")

        tab.go_to("History")
        assert tab.chosen("Asset") == "All assets"
        for shown in ("runs a", "runs [col-id=c1] .badge", "changed-models .badge"):
            assert tab.cut_off(f"#table-{shown}") == []
        assert "Made" in "".join(tab.cut_off("#table-runs .ag-header-cell"))
        tab.go_to("Overview")
        expect(page.get_by_role("heading", level=1)).to_have_text(answer)

        tab.choose("Asset", LONG_NAME)
        tab.go_to("Models")
        assert tab.cut_off(".standing .badge") == tab.cut_off("#table-scores .badge") == []
        heading = "#table-candidates .ag-header-cell:has-text('Validation error')"
        assert tab.cut_off(heading) == []
        page.goto("about:blank")


def test_a_link_restores_the_view_and_back_undoes_a_choice(new_tab, site, many_asset_run):
    tab = new_tab(site)
    page = tab.open(f"?run={many_asset_run.folder.name}")
    assert tab.chosen("Asset") == "All assets"
    page.locator("#table-assets").get_by_role("columnheader", name="Asset").click()
    expect(page.locator("#table-assets .ag-cell[col-id=c0]")).to_have_text(["AAA", "BBB", "CCC"])
    with tab.moving():
        page.locator("#table-assets").get_by_role("link", name="CCC").click()
    assert tab.chosen("Asset") == "CCC"

    tab.go_to("Models")
    tab.choose("Asset", "BBB")
    tab.choose(
        "Model or caller", model := "Vote" if tab.chosen("Model or caller") == "Ridge" else "Ridge"
    )
    colleague = new_tab(site)
    colleague.open(page.url.removeprefix(site))
    assert (colleague.chosen("Asset"), colleague.chosen("Model or caller")) == ("BBB", model)
    assert colleague.column("confusion", 1) == tab.column("confusion", 1)

    with tab.moving():
        page.go_back()
    assert tab.chosen("Model or caller") != model
    assert colleague.chosen("Model or caller") == model


def test_the_keyboard_alone_reaches_a_block(new_tab, site, price_run):
    tab = new_tab(site)
    page = tab.open(f"blocks?run={price_run.folder.name}&model=knn")
    page.get_by_label("Model or caller", exact=True).focus()
    with tab.moving():
        page.keyboard.press("ArrowDown")
    assert tab.chosen("Model or caller") == "Support vector machine"
    expect(page.get_by_label("Model or caller", exact=True)).to_be_focused()

    page.locator("#slices .download").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#table-model-blocks .ag-cell[col-id=c0]").first).to_be_focused()
    with tab.moving():
        page.keyboard.press("Enter")
    expect(page.locator("#block")).to_be_focused()

    page.locator("#table-model-blocks .ag-cell[col-id=c1]").first.click()
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.tagName") == "SUMMARY"


@pytest.mark.parametrize(("width", "name"), [(1366, "price_run"), (PHONE, "awkward_run")])
def test_every_page_fits_shows_the_boundary_and_passes_axe(new_tab, site, request, width, name):
    tab = new_tab(site, width)
    page = tab.open(f"?run={request.getfixturevalue(name).folder.name}")
    for number, key in enumerate(PAGES):
        if number:
            tab.go_to(key.capitalize())
        found = Axe().run(page).response["violations"]
        serious = [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] != "minor"]
        assert serious == [], key
        assert page.evaluate("document.documentElement.scrollWidth") <= width, key
        expect(page.locator(".modebar-btn")).to_have_count(0)
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        expect(page.get_by_text(BOUNDARY, exact=True)).to_be_in_viewport(ratio=1)


def test_markup_in_names_stays_text(new_tab, site, awkward_run):
    tab = new_tab(site)
    page = tab.open(f"?run={awkward_run.folder.name}")
    assert set(tab.column("assets", 0)) == {MARKUP, FORMULA}
    tab.choose("Asset", MARKUP)
    assert MARKUP in page.title()
    tab.go_to("Data")
    expect(page.locator("#chart-feature .xtitle")).to_have_text("<b>bold</b>")
    assert tab.column("features", 0)[0] == "<b>bold</b>"
    expect(page.locator("main img, main b, a[href='/x'], svg a")).to_have_count(0)
    assert page.evaluate("window.hit") is None


def test_it_works_with_a_password_under_a_prefix(new_tab, price_run):
    with served(price_run.folder, Access("open sesame"), "/risk/updown/") as site:
        tab = new_tab(site, http_credentials={"username": "any", "password": "open sesame"})
        page = tab.open()
        assert tab.download(page.get_by_role("link", name="Download the report"))[:4] == b"%PDF"
        tab.go_to("Blocks")
        assert page.url.startswith(f"{site}blocks?")
        tab.open("history/")
        assert page.url == f"{site}history"
        page.goto("about:blank")
