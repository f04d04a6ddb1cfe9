from dataclasses import replace
from datetime import timedelta

import pytest
from pypdf import PdfWriter
from pypdf.annotations import Text
from pypdf.generic import ContentStream

from tests.reporting.papers import changed, edited, judged, page_texts, retyped, with_record
from tests.support import ROOT
from updown.data.errors import CheckFailed, InputError
from updown.models.results import Flag
from updown.reporting import pdf_text
from updown.reporting.findings.parts import Remark
from updown.reporting.pdf import render_pdf
from updown.reporting.pdf_check import PdfFile, compare_visible
from updown.study.store.saved_run import attached_files

RELEASED = ROOT / "tests/fixtures/papers"


@pytest.fixture(scope="module")
def read_once():
    """Reading a page is slow, and a forgery leaves all but one as they were."""
    known, read = {}, pdf_text._tagged_text

    def remembered(page):
        fonts = page["/Resources"]["/Font"].values()
        key = page.get_contents().get_data(), *(font["/ToUnicode"].get_data() for font in fonts)
        if key not in known:
            known[key] = read(page)
        return known[key]

    return remembered


@pytest.fixture
def compare(tmp_path, monkeypatch, read_once):
    monkeypatch.setattr(pdf_text, "_tagged_text", read_once)

    def compared(pdf, replaced=None):
        path = tmp_path / "paper.pdf"
        path.write_bytes(pdf)
        opened = PdfFile(path)
        return compare_visible(opened, opened.run_files() | (replaced or {}))

    return compared


def as_json(run, assets):
    return {"run.json": changed(run.record, assets=assets).model_dump_json().encode()}


def test_a_true_paper_passes_with_every_figure_compared(price_run, price_pdf, compare):
    asset = price_run.record.assets[0]
    detail, models = price_run.detail(asset), len(asset.models)
    figures = 3 + 7 * models + (2 + models) * len(detail.block_scores) + 8 * len(detail.blocks)
    proved, (unproved,) = compare(price_pdf)
    assert f"page 1 word for word, {figures} figures" in proved
    assert "charts" in unproved


def test_a_paper_passes_in_other_fonts_and_scripts_and_quotes_later_events(
    many_asset_run, only_dejavu, compare
):
    titled = with_record(many_asset_run, title="מדד 35, (Tel Aviv) 上证 ﬁ <b>")
    pdf = render_pdf(titled, "BBB", [Remark("Approved", "By Ann, on 1 May 2024.")])
    assert "one of 3 assets tested together" in page_texts(pdf)[0]
    proved, unproved = compare(pdf, {"run.json": titled.record.model_dump_json().encode()})
    assert "word for word" in proved
    assert "“By Ann, on 1 May 2024.”" in unproved[-1]


@pytest.mark.parametrize("name", ["one-asset.pdf", "many-assets.pdf"])
def test_papers_of_the_first_release_still_pass(name, compare):
    proved, unproved = compare((RELEASED / name).read_bytes())
    assert "the answer on page 1" in proved
    assert "another release" in unproved[-1]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("one-asset.pdf", "found no evidence", "found evidence", "Page 1 answers"),
        ("many-assets.pdf", "found no evidence", "found evidence", "Page 1 answers"),
        ("one-asset.pdf", "No model is", "One model is", "heading of the table"),
        ("one-asset.pdf", "No evidence", "evidence", "test dates and verdict"),
        ("many-assets.pdf", "No evidence", "evidence", "ranking figures"),
    ],
)
def test_a_forged_paper_of_the_first_release_fails(name, old, new, message, compare):
    with pytest.raises(CheckFailed, match=message):
        compare(retyped((RELEASED / name).read_bytes(), 1, old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("too little data", "data"),
        ("No evidence", "evidence"),
        ("against the baseline", "beats the baseline"),
        ("nothing to compare", "more to compare"),
        ("Without seeing", "With seeing"),
    ],
)
def test_any_changed_word_on_page_one_fails(price_pdf, compare, old, new):
    with pytest.raises(CheckFailed, match=r"Page 1 prints .* does not follow .* They give"):
        compare(retyped(price_pdf, 1, old, new))


@pytest.mark.parametrize("whole", [True, False], ids=["in the table", "in the answer"])
def test_a_changed_figure_on_page_one_fails(price_run, price_pdf, compare, whole):
    best = min(model.error_rate for model in price_run.record.assets[0].models.values())
    with pytest.raises(CheckFailed, match=r"Page 1 prints .*55\.5%"):
        compare(retyped(price_pdf, 1, f"{1 - best:.1%}", "55.5%", whole=whole))


@pytest.mark.parametrize("content", [None, b"{}", b'{"release": "0.0.9", "asset": "walk"}'])
def test_a_forger_cannot_pass_a_paper_off_as_another_releases(price_pdf, compare, content):
    def swap(writer):
        next(each for each in writer.attachment_list if each.name == "paper.json").delete()
        if content:
            writer.add_attachment("paper.json", content)

    with pytest.raises(CheckFailed, match=r"lost its paper\.json|claims to come from"):
        compare(edited(price_pdf, swap))


def test_an_edited_error_is_named(price_run, price_pdf, compare):
    errors = price_run.record.assets[0].baseline.errors
    forged = retyped(price_pdf, 2, str(errors), str(errors - 1), whole=True)
    with pytest.raises(CheckFailed, match=f"baseline's errors on walk .* give them: {errors};"):
        compare(forged)


def test_an_edited_split_date_is_named(price_run, price_pdf, compare):
    block = price_run.detail(price_run.record.assets[0]).blocks[0]
    page = next(n for n, text in enumerate(page_texts(price_pdf), 1) if "Trained to" in text)
    forged = retyped(price_pdf, page, str(block.train_last), str(block.train_last - timedelta(1)))
    with pytest.raises(CheckFailed, match=f"split dates of walk's block {block.name}"):
        compare(forged)


def test_a_page_without_the_boundary_is_named(price_pdf, compare):
    with pytest.raises(CheckFailed, match="Page 1 does not show the boundary"):
        compare(
            retyped(retyped(price_pdf, 1, "does not imply", "does imply"), 1, "not imply", "imply")
        )


def test_a_flipped_call_no_longer_matches_its_block(price_run, price_pdf, compare):
    lines = price_run.path("predictions.csv").read_bytes().split(b"\n")
    cells = lines[1].split(b",")
    cells[6] = b"0" if cells[6] == b"1" else b"1"
    lines[1] = b",".join(cells)
    with pytest.raises(CheckFailed, match=f"errors of block {cells[3].decode()}"):
        compare(price_pdf, {"predictions.csv": b"\n".join(lines)})


def test_a_universe_is_compared_asset_by_asset(many_asset_run, overview_pdf, compare):
    assert "word for word" in compare(overview_pdf)[0]
    first, second, third = many_asset_run.record.assets
    with pytest.raises(
        CheckFailed, match=r"Page 1 prints “There is too little .* 1 asset gave a win"
    ):
        compare(overview_pdf, as_json(many_asset_run, [first, judged(second, "win"), third]))
    vote = replace(second.models["vote"], errors=0)
    altered = changed(second, models=second.models | {"vote": vote})
    with pytest.raises(CheckFailed, match="figures of Vote on BBB"):
        compare(overview_pdf, as_json(many_asset_run, [first, altered, third]))
    calendar = many_asset_run.path("calendar.csv").read_bytes().replace(b"2020-01-", b"2020-02-")
    with pytest.raises(CheckFailed, match="split dates of AAA's block"):
        compare(overview_pdf, {"calendar.csv": calendar})


def test_a_serious_flag_must_be_on_page_one(price_run, price_pdf, compare):
    asset = price_run.record.assets[0]
    flagged = changed(asset, flags=[*asset.flags, Flag("test-reused", "Tried twice.")])
    with pytest.raises(CheckFailed, match=r"Page 1 lacks .*Tried twice"):
        compare(price_pdf, as_json(price_run, [flagged]))


def test_another_runs_attachments_fail(price_run, overview_pdf, compare):
    with pytest.raises(CheckFailed, match="Page 1 does not show the run id"):
        compare(
            overview_pdf,
            {n: price_run.path(n).read_bytes() for n in attached_files(price_run.record)},
        )


def test_a_removed_page_fails(overview_pdf, compare):
    with pytest.raises(CheckFailed, match="Page 1 is not marked as page 1 of"):
        compare(edited(overview_pdf, lambda writer: writer.remove_page(len(writer.pages) - 1)))


def test_text_printed_over_a_page_fails(overview_pdf, compare):
    def overprint(writer):
        content = ContentStream(writer.pages[0].get_contents(), writer)
        operators = [operator for _, operator in content.operations]
        content.operations += content.operations[
            operators.index(b"BT") : operators.index(b"ET") + 1
        ]
        writer.pages[0].replace_contents(content)

    with pytest.raises(CheckFailed, match="Page 1 has added text"):
        compare(edited(overview_pdf, overprint))


def test_a_reviewers_note_is_mentioned_and_no_failure(overview_pdf, compare):
    note = Text(rect=(10, 50, 30, 70), text="Checked")
    noted = edited(overview_pdf, lambda writer: writer.add_annotation(0, note))
    assert compare(noted)[1][-1] == "The 1 annotation added to the PDF."


@pytest.mark.parametrize("kind", ["missing", "empty", "text", "cut short", "another PDF"])
def test_what_is_no_updown_pdf_is_bad_input(kind, overview_pdf, tmp_path):
    path = tmp_path / "other.pdf"
    contents = {"empty": b"", "text": b"date,close\n", "cut short": overview_pdf[:20_000]}
    if kind in contents:
        path.write_bytes(contents[kind])
    elif kind == "another PDF":
        writer = PdfWriter()
        writer.add_blank_page(100, 100)
        writer.write(path)
    with pytest.raises(InputError, match=r"other\.pdf"):
        PdfFile(path).run_files()
