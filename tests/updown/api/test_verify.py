import json
import shutil
from datetime import date

import pytest
from pypdf import PdfWriter

from tests.support import ROOT, make_run, random_prices, updown
from updown.data.errors import CheckFailed
from updown.reporting.pdf import render_pdf
from updown.study.format.run_json import FORMAT
from updown.study.hashing import file_hash
from updown.study.progress import Progress
from updown.study.store.runs_folder import sums_text
from updown.study.store.saved_run import open_run
from updown.study.verify.refit import refit

FIXTURES = ROOT / "tests/fixtures/runs"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """The second of two monthly runs."""
    folder, frames = tmp_path_factory.mktemp("verify"), {"walk": random_prices(260)}
    make_run(folder, frames, date(2020, 11, 30))
    return make_run(folder, frames, pdf=True)


@pytest.fixture
def run(original, tmp_path):
    return shutil.copytree(original.folder.parent, tmp_path / "runs") / original.folder.name


def edit(path, old, new):
    content = path.read_bytes()
    assert old.encode() in content
    path.write_bytes(content.replace(old.encode(), new.encode(), 1))


def edit_record(run, change):
    record = json.loads((run / "run.json").read_text())
    change(record)
    (run / "run.json").write_text(json.dumps(record))


def reseal(run):
    """As someone would who covers an edit by recomputing the hashes."""

    def rehash(record):
        record["files"] = {name: file_hash(run / name) for name in record["files"]}
        for source in record["sources"]:
            source["sha256"] = record["files"][source["saved_as"]]

    edit_record(run, rehash)
    (run / "SHA256SUMS").write_text(sums_text(run))


def flip_call(run):
    line = next(x for x in (run / "predictions.csv").read_text().splitlines() if ",knn," in x)
    edit(run / "predictions.csv", line, f"{line[:-3]}{1 - int(line[-3])}{line[-2:]}")


def move_split(run):
    edit(run / "calendar.csv", "test,2020-10-01", "test,2020-10-02")


def leak_label(run):
    edit(run / "calendar.csv", ",2020-10-01,0,", ",2020-10-02,0,")


def edit_input(run):
    line = next(x for x in (run / "inputs/walk.csv").read_text().splitlines() if "2020-10-05" in x)
    edit(run / "inputs/walk.csv", line, "2020-10-05,90,120,80,85")


def edit_figure(run):
    edit_record(run, lambda record: record["assets"][0]["models"]["knn"].update(errors=1))


def edit_verdict(run):
    edit_record(run, lambda r: r["assets"][0]["models"]["knn"].update(verdict="beats-baseline"))


def edit_block(run):
    edit(run / "assets/001/detail.json", '"errors":', '"errors":1')


def shrink_family(run):
    edit_record(run, lambda record: record["ledger"].update(tests=1))


def failure(*arguments):
    done = updown("verify", *arguments)
    assert (done.code, done.out) == (1, "")
    return done.err


def test_a_run_verifies_and_says_what_was_not_proved(run):
    proved, unproved = updown("verify", run, "--refit").out.split("Not proved:")
    assert "ledger is unbroken" in proved
    assert "A refit from the saved inputs" in proved
    assert "no signature" in unproved


def test_a_copied_run_and_its_pdf_verify_alone(run, tmp_path):
    copy = shutil.copytree(run, tmp_path / "รายงาน ประจำเดือน [1]" / "a copy")
    pdf = shutil.copy(run / "report.pdf", tmp_path / "board pack.pdf")
    shutil.rmtree(run.parent)
    assert "ledger is not beside it" in updown("verify", copy, "--refit").out
    assert "The PDF holds no prices" in updown("verify", pdf).out


@pytest.mark.parametrize(
    ("spoil", "file"),
    [
        (flip_call, "predictions.csv"),
        (move_split, "calendar.csv"),
        (edit_input, "inputs/walk.csv"),
        (edit_figure, "run.json"),
        (lambda run: edit(run / "report.pdf", "%%EOF", "%%EOF "), "report.pdf"),
        (lambda run: (run / "study.toml").unlink(), "study.toml"),
        (lambda run: (run / "run.json").write_text("{"), "run.json"),
    ],
)
def test_a_changed_file_is_named(run, spoil, file):
    spoil(run)
    assert file in failure(run)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (flip_call, "walk: knn errors is recorded as"),
        (move_split, "block 2020-10 has other dates than its predictions"),
        (leak_label, "block 2020-10 trains on a label known after it starts"),
        (edit_figure, "walk: knn errors is recorded as 1, but"),
        (
            edit_verdict,
            "verdict is recorded as beats-baseline, but the predictions give no-evidence",
        ),
        (edit_block, "2020-09 scores baseline errors is recorded as"),
        (shrink_family, "counts 4 tests, and run.json 1"),
        (edit_input, "records another run.json"),
    ],
)
def test_recomputed_hashes_do_not_hide_an_edit(run, spoil, message):
    spoil(run)
    reseal(run)
    assert message in failure(run)


def test_a_refit_finds_an_input_that_was_edited(run):
    edit_input(run)
    reseal(run)
    with pytest.raises(CheckFailed, match="but the refit gives walk,2020-10-0"):
        refit(open_run(run), False, 1, Progress())


@pytest.mark.parametrize(("kept", "message"), [(0, "lacks 1 line"), (1, "chain breaks")])
def test_a_removed_ledger_line_is_found(run, kept, message):
    ledger = run.parent / "ledger.jsonl"
    ledger.write_bytes(ledger.read_bytes().splitlines(keepends=True)[kept])
    assert message in failure(run)


def test_a_pdf_with_a_flipped_call_attached_fails(run):
    flip_call(run)
    reseal(run)
    (run / "report.pdf").write_bytes(render_pdf(open_run(run)))
    assert "knn errors is recorded as" in failure(run / "report.pdf")


def test_a_pdf_from_elsewhere_is_bad_input(tmp_path):
    writer = PdfWriter()
    writer.add_blank_page(100, 100)
    writer.write(tmp_path / "other.pdf")
    assert updown("verify", tmp_path / "other.pdf").code == 2


def test_a_run_cannot_point_outside_its_folder(run):
    edit_record(
        run,
        lambda r: r["files"].update({"../ledger.jsonl": file_hash(run.parent / "ledger.jsonl")}),
    )
    (run / "SHA256SUMS").write_text(sums_text(run))
    assert "has no file ../ledger.jsonl" in failure(run)


@pytest.mark.parametrize("command", ["verify", "report"])
def test_a_newer_format_is_refused(run, command):
    edit_record(run, lambda record: record.update(format=FORMAT + 1))
    done = updown(command, run)
    assert done.code == 2
    assert f"has format {FORMAT + 1}, and this updown reads up to format {FORMAT}" in done.err


def test_runs_saved_in_format_1_open_verify_and_render(tmp_path):
    out = shutil.copytree(FIXTURES / "format-1", tmp_path / "runs")
    (run,) = out.glob("walk-*")
    for target in (run, run / "report.pdf"):
        assert updown("verify", target).code == 0
    assert updown("report", run, "--out", tmp_path / "again").code == 0


def test_a_history_saved_in_format_1_continues(tmp_path):
    (run,) = shutil.copytree(FIXTURES / "format-1", tmp_path / "runs").glob("walk-*")
    asset = make_run(tmp_path, {"walk": random_prices(230)}, name="walk").record.assets[0]
    assert (asset.since.run, asset.since.restated, asset.attempts) == (run.name, None, 1)
