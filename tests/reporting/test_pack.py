"""The pack, and attempts to pass a forged one."""

import io
import json
import re
import shutil

import pytest
from pypdf import PdfReader

import updown as package
from tests.committee import TITLES, run_month
from tests.dashboard.viewing import gather, record_review
from tests.reporting.papers import changed, crowded, edited, page_texts, retyped
from tests.support import ROOT, make_run, random_prices, updown
from updown.data.errors import CheckFailed
from updown.reporting.findings.vocabulary import BOUNDARY, BOUNDARY_TITLE
from updown.reporting.pack import plan_pack, render_pack
from updown.study.history.index import Newest, RunIndex

THREE = ["currency", "sectors", "acme"]


@pytest.fixture(scope="module")
def meeting(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    runs = run_month(folder, 1, only=THREE, late=["currency"])
    record_review(folder / "runs", runs["acme"], "rejected")
    return folder / "runs", runs


@pytest.fixture(scope="module")
def pdf(meeting, tmp_path_factory):
    return package.pack(meeting[0], out=tmp_path_factory.mktemp("out")).read_bytes()


@pytest.fixture
def verified(tmp_path):
    def verify(content):
        (tmp_path / "alone.pdf").write_bytes(content)
        return package.verify(tmp_path / "alone.pdf")

    return verify


def studies_of(content):
    """The text of each study's pages, by its bookmark, after that of the list."""
    reader, pages = PdfReader(io.BytesIO(content)), page_texts(content)
    starts = [reader.get_destination_page_number(mark) for mark in reader.outline]
    spans = zip(reader.outline, starts, [*starts[1:], len(pages)], strict=True)
    return {mark.title: pages[start:stop] for mark, start, stop in spans}


def attachments(content):
    return {name: each[0] for name, each in PdfReader(io.BytesIO(content)).attachments.items()}


def reattached(content, changes):
    """The PDF with other attachments under these names. None takes one away."""

    def change(writer):
        for each in [each for each in writer.attachment_list if each.name in changes]:
            each.delete()
        for name, data in changes.items():
            if data is not None:
                writer.add_attachment(name, data)

    return edited(content, change)


def test_page_one_is_the_list_and_every_page_has_the_boundary(meeting, pdf):
    parts, studies = studies_of(pdf), package.status(meeting[0]).studies
    assert list(parts) == ["Summary", *(f"{n}. {s.title}" for n, s in enumerate(studies, 1))]
    (first,) = parts.pop("Summary")
    for study in studies:
        for text in (study.question, study.changed, *(each.text for each in study.attention)):
            assert text in first
    assert "Rejected." in first
    assert "Out of date." in first
    assert BOUNDARY_TITLE in first
    assert all(BOUNDARY in page for page in page_texts(pdf))
    assert all(len(pages) <= 2 for pages in parts.values())


def test_a_studys_pages_hold_its_answer_and_a_count_of_each_block(meeting, pdf):
    run, text = meeting[1]["currency"], " ".join(studies_of(pdf)[f"2. {TITLES['currency']}"])
    calls = run.predictions(run.record.assets[0])
    scored = calls.dropna(subset="actual")
    wrong = (scored["predicted"] != scored["actual"]).groupby([scored["block"], scored["model"]])
    for block, rates in wrong.mean().groupby(level=0):
        figures = " ".join(f"{rates[block, name]:.1%}" for name in ("baseline", "knn", "ridge"))
        assert f"{block} {wrong.size()[block, 'knn']} {figures}" in text
    for block in run.detail(run.record.assets[0]).blocks:
        assert f"{block.name} {block.first} {block.last} {block.rows}" in text
    assert package.status(meeting[0]).studies[1].sentence in text
    assert re.search("[Nn]ewest call", text)
    for words in ("Out of date.", "Not reviewed", "What has changed", "eurusd.csv", run.record.id):
        assert words in text


def test_it_is_archival_and_branded(pdf):
    reader = PdfReader(io.BytesIO(pdf))
    assert 'part="3"' in reader.root_object["/Metadata"].get_data().decode()
    assert reader.metadata.author == "Northfield Trustees"


def test_it_verifies_alone_and_does_not_vouch_for_a_review(meeting, pdf, verified):
    found = verified(pdf)
    assert all(run.record.id in " ".join(found.proved) for run in meeting[1].values())
    assert "Rejected by Reviewer One" in " ".join(found.not_proved)


@pytest.mark.parametrize("on_page", [1, -1])
def test_an_edited_figure_fails(pdf, verified, on_page):
    pages = page_texts(pdf)
    number = 1 if on_page == 1 else len(pages)
    old = re.search(r"\d\d\.\d%", pages[number - 1])[0]
    with pytest.raises(CheckFailed, match=rf"Page {number} prints .*55\.5%"):
        verified(retyped(pdf, number, old, "55.5%"))


def test_a_study_whose_pages_are_torn_out_fails(pdf, verified):
    with pytest.raises(CheckFailed, match="is not marked as page"):
        verified(edited(pdf, lambda writer: writer.remove_page(1)))


def test_a_study_struck_from_the_attachments_fails(pdf, verified):
    files = attachments(pdf)
    listed = json.loads(files["pack.json"])
    listed["runs"].pop()
    shorter = {"pack.json": json.dumps(listed).encode()}
    gone = dict.fromkeys(name for name in files if name.startswith("03-"))
    for changes, message in [
        (shorter, "does not list each attached study once"),
        (gone, "has lost its attachment 03-run.json"),
        (shorter | gone, "Page 1 prints “3 studies"),
    ]:
        with pytest.raises(CheckFailed, match=message):
            verified(reattached(pdf, changes))


@pytest.mark.parametrize("name", ["run.json", "calendar.csv", "ledger.jsonl", "predictions.csv"])
def test_a_swapped_attachment_fails(pdf, verified, name):
    files = attachments(pdf)
    swapped = {f"01-{name}": files[f"02-{name}"], f"02-{name}": files[f"01-{name}"]}
    with pytest.raises(CheckFailed):
        verified(reattached(pdf, swapped))


def test_a_pack_printed_again_with_one_studys_pages_under_anothers_name_fails(meeting, verified):
    newest = RunIndex(meeting[0]).listing().newest
    pack = plan_pack(newest, ["acme", "currency"])
    one, other = pack.runs
    names = {one.study: other.study, other.study: one.study}
    runs = [each.model_copy(update={"study": names[each.study]}) for each in pack.runs]
    crossed = [each._replace(study=names.get(each.study, "")) for each in newest]
    with pytest.raises(CheckFailed, match="is not a run of"):
        verified(render_pack(pack.model_copy(update={"runs": runs}), crossed))


def test_a_damaged_study_is_shown_and_one_not_asked_for_is_named(meeting, tmp_path, verified):
    out = shutil.copytree(meeting[0], tmp_path / "runs")
    (out / meeting[1]["acme"].folder.name / "predictions.csv").write_text("")
    options = ["--study", "acme", "--study", "currency", "--title", "<b>March</b> & after"]
    assert updown("pack", out, *options, "--out", tmp_path / "a.pdf").code == 0
    content = (tmp_path / "a.pdf").read_bytes()
    first, damaged, *_ = page_texts(content)
    assert "<b>March</b> & after" in first
    assert f"Not in this pack: {TITLES['sectors']}." in first
    assert "Out of date." in first
    assert all("Damaged. " in page and "predictions.csv" in page for page in (first, damaged))
    assert "%" not in damaged
    assert tmp_path.name not in first
    assert "predictions.csv" in " ".join(verified(content).not_proved)


def test_runs_of_earlier_releases_and_a_long_one_each_keep_to_two_pages(tmp_path, verified):
    blocks = {"validation_start": "2020-08-03", "test_start": "2020-10-01", "block": 5}
    frames, models = {"walk": random_prices(800)}, {"use": ["ridge"]}
    long = make_run(tmp_path, frames, models=models, calendar=blocks | {"refit": "never"})
    for name in ("format-1-win", "format-2-callers"):
        for run in (ROOT / "tests/fixtures/runs" / name).glob("*-*"):
            shutil.copytree(run, long.folder.parent / run.name)
    content = package.pack(long.folder.parent, out=tmp_path).read_bytes()
    parts = studies_of(content)
    assert len(parts) == 4
    assert all(len(pages) <= 2 for pages in parts.values())
    assert "These are the latest" in " ".join(page_texts(content))
    assert "word for word" in verified(content).proved[-1]


def test_the_most_crowded_study_keeps_to_two_pages(price_run, tmp_path, only_dejavu):
    newest, asset = RunIndex(price_run.folder).listing().newest, price_run.record.assets[0]
    record = crowded(price_run, tmp_path / "copy").record
    assets = [changed(asset, flags=record.assets[0].flags * 2)]
    record = changed(record, study=price_run.record.study, assets=assets)
    pack = plan_pack(newest)
    runs = [pack.runs[0].model_copy(update={"record": record})]
    content = render_pack(changed(pack, runs=runs), newest)
    assert len(page_texts(content)) == 3


def test_a_list_too_long_for_page_one_runs_on_after_the_boundary(verified):
    newest = [Newest(f"study-{n:02}", None, "Its run is damaged.") for n in range(24)]
    content = render_pack(plan_pack(newest), newest)
    first, *rest = studies_of(content)["Summary"]
    assert BOUNDARY_TITLE in first
    assert "24. study-23" in rest[-1]
    assert "word for word" in verified(content).proved[-1]


def test_studies_that_disagree_get_no_branding(meeting, tmp_path, winning_run):
    folder = gather(tmp_path / "runs", meeting[1]["acme"], winning_run)
    assert PdfReader(package.pack(folder, out=tmp_path)).metadata.author is None


def test_an_earlier_pack_is_kept_and_bad_arguments_are_named(meeting, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = package.pack(meeting[0], "acme")
    assert package.pack(meeting[0], "acme") == first
    first.write_bytes(b"annotated")
    assert (package.pack(meeting[0], "acme") != first, first.read_bytes()) == (True, b"annotated")
    for options, message in [
        (["--study", "gold"], "No study is called 'gold'"),
        (["--out", "study.toml"], "ends in .pdf"),
        (["--out", meeting[1]["acme"].folder / "report.pdf"], "must never change"),
    ]:
        done = updown("pack", meeting[0], *options)
        assert (done.code, message in " ".join(done.err.split())) == (2, True)
