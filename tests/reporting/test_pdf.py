import builtins
import gc
import getpass
import io
import re
import shutil
import sys
from dataclasses import replace

import pandas as pd
import pytest
from PIL import Image
from pypdf import PdfReader

from tests.reporting.papers import (
    SERIOUS_FLAGS,
    changed,
    crowded,
    eighty_blocks,
    page_texts,
    with_detail,
    with_record,
    with_report,
)
from updown.data.errors import InputError
from updown.data.notes import Note
from updown.models.results import Flag
from updown.reporting import pdf as printing
from updown.reporting.findings.answer import answer_for
from updown.reporting.findings.warnings import flag_title
from updown.reporting.pdf import render_pdf, require_renderer
from updown.study.store.saved_run import SavedRun, attached_files

BOUNDARY = "Direction accuracy does not imply portfolio profit."
THAI_AND_CHINESE = "ตลาด 上证指数"


@pytest.fixture(scope="module")
def pages(price_pdf):
    return page_texts(price_pdf)


@pytest.fixture
def layouts(monkeypatch):
    """Every document that gets laid out, to see where its text went."""
    documents, lay_out = [], printing.lay_out

    def recorded(html):
        documents.append(lay_out(html))
        return documents[-1]

    monkeypatch.setattr(printing, "lay_out", recorded)
    return documents


def overflowing(box, left, right):
    """Text that runs out of its table cell, or off the page's measure."""
    if type(box).__name__ == "TextBox":
        is_outside = box.position_x < left - 1 or box.position_x + box.width > right + 1
        return [box.text] if is_outside and box.text.strip() else []
    if type(box).__name__ == "TableCellBox":
        left = max(left, box.border_box_x())
        right = min(right, box.border_box_x() + box.border_width())
    return [text for child in box.children for text in overflowing(child, left, right)]


def assert_well_set(document):
    for page in document.pages:
        box = page._page_box
        assert overflowing(box, box.content_box_x(), box.content_box_x() + box.width) == []
        lines = [b for b in box.children[0].descendants() if type(b).__name__ == "TextBox"]
        assert lines[-1].element_tag not in ("h2", "h3"), lines[-1].text


def structure(element):
    element = element.get_object()
    if isinstance(element, dict):
        yield element
        for child in element.get("/K", []):
            yield from structure(child)


def test_every_page_has_the_boundary_and_says_what_it_is(price_run, pages):
    run = price_run.record
    for number, page in enumerate(pages, 1):
        stamp = f"{run.study} As of {run.as_of} · Run {run.id}"
        for mark in (BOUNDARY, stamp, f"Page {number} of {len(pages)}"):
            assert mark in page


def test_page_one_has_the_answer_the_figures_and_what_was_not_measured(price_run, pages):
    asset = price_run.record.assets[0]
    assert answer_for(price_run.record).sentence in pages[0]
    for model in asset.models.values():
        assert f"{1 - model.error_rate:.1%}" in pages[0]
    for result in (asset.baseline, *asset.models.values()):
        low, high = result.error_interval
        assert f"{result.errors} {result.error_rate:.1%} {low:.1%} to {high:.1%}" in pages[1]
    assert pages[0].count("Random forest") <= 2
    for words in ("Size of moves", "Position weights", "Turnover", "Costs", "first report"):
        assert words in pages[0]


def test_the_printed_dates_are_the_calendar(price_run, pages):
    calendar = pd.read_csv(price_run.path("calendar.csv"), dtype=str)
    for row in calendar.loc[:, "first":"purged_rows"].itertuples(index=False):
        assert " ".join(row) in " ".join(pages)


def test_sources_are_given_in_full(price_run, pages):
    source = price_run.record.sources[0]
    for words in (source.sha256, "Data A random walk", price_run.record.command):
        assert words in " ".join(pages)


def test_it_is_archival_tagged_and_navigable(price_pdf, pages):
    reader = PdfReader(io.BytesIO(price_pdf))
    metadata = reader.root_object["/Metadata"].get_data().decode()
    assert re.search(r'part="3"', metadata)
    assert re.search(r'conformance="B"', metadata)
    assert reader.root_object["/OutputIntents"][0]["/S"] == "/GTS_PDFA1"
    figures = [
        e for e in structure(reader.root_object["/StructTreeRoot"]) if e.get("/S") == "/Figure"
    ]
    assert len(figures) > 3
    assert all(len(figure["/Alt"]) > 20 for figure in figures)
    assert not any(page.images for page in reader.pages)
    bookmarks = {mark.title: reader.get_destination_page_number(mark) for mark in reader.outline}
    page = bookmarks["6. Split calendar"]
    assert "6. Split calendar" in pages[page]
    assert re.search(rf"6\. Split calendar[ .]+{page + 1} ", pages[1])
    assert "calendar" in {link.get_object()["/Dest"] for link in reader.pages[1].annotations}


def test_the_evidence_is_attached_and_nothing_private(price_run, price_pdf, pages):
    attached = {n: c[0] for n, c in PdfReader(io.BytesIO(price_pdf)).attachments.items()}
    assert set(attached) == {*attached_files(price_run.record), "paper.json"}
    for name in attached_files(price_run.record):
        assert attached[name] == price_run.path(name).read_bytes()
    everything = " ".join(pages) + b"".join(attached.values()).decode()
    assert price_run.folder.parent.parent.name not in everything
    assert f"/{getpass.getuser()}" not in everything
    closes = price_run.rows(price_run.record.assets[0])["close"]
    assert not any(f",{close:.4f}," in everything for close in closes)


def test_a_copy_elsewhere_renders_to_the_same_bytes(price_run, price_pdf, tmp_path):
    copy = shutil.copytree(price_run.folder, tmp_path / "another name")
    assert render_pdf(SavedRun(copy, price_run.record)) == price_pdf
    assert gc.isenabled()


def first_appendix_page(pages):
    return next(n for n, page in enumerate(pages, 1) if n > 2 and "Appendix A." in page)


def test_specialists_figures_wait_for_the_appendix(pages):
    start = first_appendix_page(pages)
    body, appendix = " ".join(pages[2 : start - 1]), " ".join(pages[start - 1 :])
    assert "Classification report" in appendix
    assert "Classification report" not in body
    for words in ("ROC curves", "Habits of", "The closing price", "features = ["):
        assert words not in " ".join(pages)


def test_eighty_blocks_leave_the_body_at_six_pages(price_run, tmp_path, only_dejavu, layouts):
    notes = [Note("repair", "Some rows had no close and were dropped.", 3, ("2020-01-02",))] * 5
    run = with_detail(price_run, tmp_path / "run", lambda d: eighty_blocks(d) | {"notes": notes})
    pages = page_texts(render_pdf(with_report(run, paper="letter")))
    assert first_appendix_page(pages) <= 7
    assert (layouts[-1].pages[0].width, layouts[-1].pages[0].height) == (816, 1056)
    with_dates = [page for page in pages if re.search(r"Q\d Test \d{4}", page)]
    assert len(with_dates) > 1
    assert all("Block Role First Last Rows" in page for page in with_dates)
    assert_well_set(layouts[-1])


def test_the_most_crowded_summary_stays_on_page_one(price_run, tmp_path, only_dejavu, layouts):
    pages = page_texts(render_pdf(crowded(price_run, tmp_path / "run")))
    titles = [flag_title(Flag(code)) for code in SERIOUS_FLAGS]
    for words in (*titles, "Position weights", "What has changed"):
        assert words in pages[0]
    assert "About stale-open." in pages[1]
    assert first_appendix_page(pages) <= 7
    assert "What it cannot see" in " ".join(pages)
    assert_well_set(layouts[-1])


def test_other_scripts_markup_and_a_logo_print_as_given(two_signal_run, tmp_path, caplog):
    def named(detail):
        return {"features": [replace(f, name="波动率 $x^2$ <i>") for f in detail.features]}

    run = with_detail(two_signal_run, tmp_path / "run", named)
    Image.new("RGB", (60, 20), "teal").save(run.folder / "logo.jpg")
    data = changed(run.record.sources[0], origin=THAI_AND_CHINESE)
    logo = changed(data, role="logo", saved_as="logo.jpg")
    run = with_record(run, title=THAI_AND_CHINESE, sources=[data, logo])
    hiding = "</p><style>* { display: none }</style>"
    pdf = render_pdf(with_report(run, organisation="A & B", commentary=hiding, accent="#ffffff"))
    pages = page_texts(pdf)
    assert f"A & B · Committee paper · 31 January 2020 {THAI_AND_CHINESE}" in pages[0]
    assert hiding in pages[1]
    assert " ".join(pages).count(f"Source: {THAI_AND_CHINESE}") >= 3
    assert "波动率 $x^2$ <i>" in " ".join(pages)
    assert "INVALID" not in " ".join(pages).rpartition("The rigour ladder")[0]
    assert "INVALID" in pages[-1]
    assert all(BOUNDARY in page for page in pages)
    assert len(PdfReader(io.BytesIO(pdf)).pages[0].images) == 1
    assert [record.message for record in caplog.records if record.levelname == "WARNING"] == []


def test_a_character_that_no_font_has_is_declared(many_asset_run, only_dejavu, layouts, caplog):
    first = page_texts(render_pdf(with_record(many_asset_run, title="Index 上证")))[0]
    assert "Index \ufffd\ufffd" in first
    assert "had no font for 2 characters (U+4E0A and U+8BC1)" in first
    assert "fonts-noto-cjk" in caplog.text
    assert_well_set(layouts[-1])


def test_rendering_reads_no_other_file(tmp_path):
    from weasyprint.urls import FatalURLFetchingError

    Image.new("RGB", (1, 1)).save(tmp_path / "private.png")
    with pytest.raises(FatalURLFetchingError):
        printing.lay_out(f'<img src="{(tmp_path / "private.png").as_uri()}">')


def test_a_universe_opens_with_the_pooled_answer_and_prints_its_split_dates(
    many_asset_run, overview_pdf
):
    pages = page_texts(overview_pdf)
    assert "1 asset could not be evaluated: SHORT." in pages[0]
    for asset in many_asset_run.record.assets:
        assert re.search(rf"{asset.name} . No evidence", " ".join(pages[:2]))
    assert "across the 3 assets" in pages[0]
    assert "Every block of AAA, BBB and CCC" in " ".join(pages)
    calendar = pd.read_csv(many_asset_run.path("calendar.csv"), dtype=str)
    for row in calendar.loc[:, "first":"purged_rows"].itertuples(index=False):
        assert " ".join(row) in " ".join(pages)
    assert many_asset_run.record.skipped[0].reason in " ".join(pages)


@pytest.mark.parametrize(
    ("name", "message"), [("ZZZ", "Choose from AAA, BBB and CCC"), ("SHORT", "was not evaluated")]
)
def test_an_asset_without_a_paper_is_refused(many_asset_run, name, message):
    with pytest.raises(InputError, match=message):
        render_pdf(many_asset_run, name)


def test_without_pango_the_install_command_is_given(monkeypatch, capsys):
    real_import = builtins.__import__

    def without_pango(name, *arguments):
        if name == "weasyprint":
            print("WeasyPrint could not import some external libraries.")
            raise OSError("cannot load library 'libpango-1.0-0'")
        return real_import(name, *arguments)

    monkeypatch.setattr(builtins, "__import__", without_pango)
    monkeypatch.setattr(sys, "platform", "linux")
    with pytest.raises(InputError, match=r"sudo apt-get install libpango-1\.0-0"):
        require_renderer()
    assert capsys.readouterr().out == ""
