"""Three months of a committee's meetings, in a real Chromium."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import updown
from tests.committee import MONTHS, TITLES, run_month
from tests.dashboard.viewing import record_review, served
from tests.reporting.papers import page_texts
from updown.dashboard import shell

PHONE = 390


def row(page, study):
    return page.get_by_role("listitem").filter(has_text=TITLES[study])


def marks(page):
    """Each row's title with the labels of its marks, from the top."""
    return [
        (each.locator("h2").inner_text(), each.locator(".mark strong").all_inner_texts())
        for each in page.locator("#studies > li").all()
    ]


def test_three_months_with_a_rejection_and_a_late_file(new_tab, tmp_path, monkeypatch):
    monkeypatch.setattr(shell, "POLL_SECONDS", 1)
    runs = tmp_path / "runs"
    run_month(tmp_path, 0, only=["index"])
    with served(runs) as site:
        # January. A page that shows the only study stays on it as the others arrive.
        tab = new_tab(site)
        page = tab.open()
        run_month(tmp_path, 0, only=[name for name in TITLES if name != "index"])
        expect(page.get_by_label("Study", exact=True).locator("option")).to_have_count(len(TITLES))
        expect(page.locator(".context")).to_contain_text(TITLES["index"])
        page.get_by_role("link", name="updown", exact=True).click()
        expect(page.get_by_text("6 studies, with data to 29 January 2021. None")).to_be_visible()
        expect(row(page, "acme").locator(".badge")).to_have_text("Beats baseline")
        expect(page.locator("#studies > li").last).to_be_in_viewport()

        # February. The currency's file is late, and the reviewer rejects the yield.
        february = run_month(tmp_path, 1, late=["currency"])
        record_review(runs, february["index"], "approved")
        record_review(runs, february["yield"], "rejected")
        expect(row(page, "yield")).to_contain_text("Rejected by")
        expect(page.get_by_text("2 need attention")).to_be_visible()
        assert marks(page)[:3] == [
            (TITLES["yield"], ["Rejected. "]),
            (TITLES["currency"], ["Out of date. "]),
            (TITLES["acme"], []),
        ]
        expect(row(page, "currency")).to_contain_text(str(MONTHS[0]))
        expect(row(page, "index")).to_contain_text("Approved by Reviewer One")
        pack = tmp_path / "pack.pdf"
        pack.write_bytes(tab.download(page.get_by_role("link", name="Download the pack")))
        first_page = page_texts(pack.read_bytes())[0]
        for text in page.locator("#studies :is(h2, .note, .mark, .badge)").all_inner_texts():
            assert text in first_page
        assert len(updown.verify(pack).proved) == len(TITLES) + 1
        page.goto("about:blank")

        # March, on a phone. The file has come, and the rejection stands until an approval.
        march = run_month(tmp_path, 2, rewritten=["zenith"])
        tab = new_tab(site, PHONE)
        page = tab.open()
        assert marks(page)[:3] == [
            (TITLES["yield"], ["Rejected. "]),
            (TITLES["zenith"], ["Record rewritten. "]),
            (TITLES["acme"], []),
        ]
        assert tab.cut_off("#studies :is(h2, dd, .badge, .mark)") == []
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE
        assert [v["id"] for v in Axe().run(page).response["violations"]] == []
        record_review(runs, march["yield"], "approved")
        expect(page.get_by_text("1 needs attention")).to_be_visible()

        tab.follow(TITLES["yield"])
        tab.go_to("History")
        assert tab.column("runs", 3) == [
            "Approved by Reviewer One",
            "Rejected by Reviewer One",
            "Not reviewed",
        ]
        assert tab.cut_off("#table-runs .ag-cell:is([col-id=c2], [col-id=c3])") == []
        tab.follow("updown")
        expect(page.locator("#studies > li")).to_have_count(len(TITLES))
        page.goto("about:blank")
