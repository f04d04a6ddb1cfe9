from datetime import timedelta
from pathlib import Path

import pytest
from pypdf import PdfWriter
from pypdf.annotations import Text
from pypdf.generic import ContentStream

from tests.reporting.papers import changed, edited, judged, page_texts, retyped
from updown.data.errors import CheckFailed, InputError
from updown.models.results import Flag
from updown.reporting.findings import vocabulary
from updown.reporting.pdf import render_pdf
from updown.reporting.pdf_check import compare_visible, read_attachments
from updown.study.store.saved import ATTACHED_FILES

RELEASED = Path(__file__).parents[1] / "fixtures" / "papers"


@pytest.fixture
def compare(tmp_path):
    def compared(pdf, replaced=None):
        path = tmp_path / "paper.pdf"
        path.write_bytes(pdf)
        return compare_visible(path, read_attachments(path) | (replaced or {}))

    return compared


def as_json(run, assets):
    return {"run.json": changed(run.record, assets=assets).model_dump_json().encode()}


def test_a_true_paper_passes_with_every_figure_compared(price_run, price_pdf, compare):
    asset = price_run.record.assets[0]
    detail, models = price_run.detail(asset), len(asset.models)
    figures = 7 + 4 + 8 * models + (3 + models) * len(detail.block_scores) + 10 * len(detail.blocks)
    assert f": {figures} figures" in compare(price_pdf)


def test_one_assets_paper_passes_in_other_fonts_and_words(
    many_asset_run, only_dejavu, monkeypatch, compare
):
    with monkeypatch.context() as earlier:
        earlier.setitem(vocabulary._MODELS, "knn", ("Neighbours", "NN", "Worded otherwise."))
        pdf = render_pdf(many_asset_run, "BBB")
    assert "direction of BBB" in page_texts(pdf)[0]
    assert "one of 3 assets tested together" in page_texts(pdf)[0]
    assert "prints what its attachments give" in compare(pdf)


@pytest.mark.parametrize("name", ["one-asset.pdf", "many-assets.pdf"])
def test_papers_of_the_first_release_still_pass(name, compare):
    assert "prints what its attachments give" in compare((RELEASED / name).read_bytes())


def test_an_edited_error_is_named(price_run, price_pdf, compare):
    errors = price_run.record.assets[0].baseline.errors
    forged = retyped(price_pdf, 1, str(errors), str(errors - 1), whole=True)
    message = f"errors of baseline on walk is printed as {errors - 1}, but .* give {errors}"
    with pytest.raises(CheckFailed, match=message):
        compare(forged)


def test_an_edited_answer_is_named(price_run, price_pdf, compare):
    best = min(model.error_rate for model in price_run.record.assets[0].models.values())
    with pytest.raises(CheckFailed, match=r"Page 1 gives 11\.1% in its answer"):
        compare(retyped(price_pdf, 1, f"{best:.1%}", "11.1%"))


def test_an_edited_split_date_is_named(price_run, price_pdf, compare):
    block = price_run.detail(price_run.record.assets[0]).blocks[0]
    page = next(n for n, text in enumerate(page_texts(price_pdf), 1) if "Trained to" in text)
    forged = retyped(price_pdf, page, str(block.train_last), str(block.train_last - timedelta(1)))
    with pytest.raises(CheckFailed, match=f"split calendar: train_last of block {block.name}"):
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
    with pytest.raises(CheckFailed, match=f"block errors: {cells[4].decode()}'s error of block"):
        compare(price_pdf, {"predictions.csv": b"\n".join(lines)})


def test_an_overview_is_compared_asset_by_asset(many_asset_run, overview_pdf, compare):
    assert "prints what its attachments give" in compare(overview_pdf)
    first, second, third = many_asset_run.record.assets
    with pytest.raises(CheckFailed, match=r"verdict of BBB is printed as .* give beats-baseline"):
        compare(overview_pdf, as_json(many_asset_run, [first, judged(second, "win"), third]))
    with pytest.raises(CheckFailed, match="neither ranks all"):
        compare(overview_pdf, as_json(many_asset_run, [first, second, third, third]))


def test_a_serious_flag_must_be_on_page_one(price_run, price_pdf, compare):
    flagged = changed(price_run.record.assets[0], flags=[Flag("test-reused", "Tried twice.")])
    with pytest.raises(CheckFailed, match="does not show the flag test-reused of walk"):
        compare(price_pdf, as_json(price_run, [flagged]))


def test_another_runs_attachments_fail(price_run, overview_pdf, compare):
    with pytest.raises(CheckFailed, match="Page 1 does not show the run id"):
        compare(overview_pdf, {name: price_run.path(name).read_bytes() for name in ATTACHED_FILES})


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
    note = Text(rect=(50, 50, 90, 90), text="Checked")
    noted = edited(overview_pdf, lambda writer: writer.add_annotation(0, note))
    assert compare(noted).endswith("nor the 1 annotation added.")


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
        read_attachments(path)
