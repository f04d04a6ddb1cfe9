"""Runs that were edited, with more and more of the traces covered."""

import json
import shutil

import pytest

import updown as library
from tests.outside_callers import calls_of
from tests.support import ROOT, make_run, random_prices, signal_table, updown
from updown.data.errors import CheckFailed
from updown.reporting.pdf import render_pdf
from updown.study.history.index import RunIndex
from updown.study.ledger.chain import own_look, read_extract, read_ledger
from updown.study.store.runs_folder import sums_text
from updown.study.store.saved_run import attached_files, open_run
from updown.study.verify.flags import check_ledger_flags, check_statement_flags
from updown.study.verify.integrity import check_ledger
from updown.study.verify.recount import recount

RIDGE = {"use": ["ridge"]}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A second attempt, whose win is suspect because nobody vouches for the columns."""
    folder, table = tmp_path_factory.mktemp("edited"), {"t": signal_table()}
    make_run(folder, table, entry={"label": "up"}, models={"use": ["knn"], "knn": {"k": [3]}})
    return make_run(folder, table, entry={"label": "up"}, models=RIDGE, pdf=True)


@pytest.fixture
def run(made, tmp_path):
    return shutil.copytree(made.folder.parent, tmp_path / "runs") / made.folder.name


def edit(run, change, *, is_resealed=True):
    record = json.loads((run / "run.json").read_text())
    change(record)
    (run / "run.json").write_text(json.dumps(record))
    if is_resealed:
        (run / "SHA256SUMS").write_text(sums_text(run))


def into_a_win(record):
    asset = record["assets"][0]
    asset["flags"] = [flag for flag in asset["flags"] if flag["code"] != "timing-unverified"]
    assert asset["models"]["ridge"]["rule"] == "unvouched"
    asset["models"]["ridge"].update(verdict="beats-baseline", rule="win", flags=[])
    asset["models"]["ridge"]["information"].update(verdict="informative", rule="win", flags=[])


def retitle(record):
    record["title"] = "Another"


@pytest.mark.parametrize("is_resealed", [False, True])
@pytest.mark.parametrize("change", [into_a_win, retitle])
def test_nothing_renders_or_opens_an_edited_run(run, tmp_path, change, is_resealed):
    edit(run, change, is_resealed=is_resealed)
    for target in (run, run.parent):
        assert updown("report", target, "--out", tmp_path / "paper").code == 1
    assert not (tmp_path / "paper").exists()
    with pytest.raises(CheckFailed, match=r"run\.json"):
        library.open_run(run)
    assert list(RunIndex(run.parent).listing().damaged) == [run.name]


def test_a_table_that_is_edited_after_opening_is_not_read(run):
    opened = library.open_run(run)
    with (run / "calendar.csv").open("a") as file:
        file.write("\n")
    with pytest.raises(library.InputError, match="has changed"):
        _ = opened.calendar


def test_a_removed_flag_fails_although_the_paper_and_hashes_are_made_again(run):
    edit(run, into_a_win)
    (run / "report.pdf").write_bytes(render_pdf(open_run(run)))
    (run / "SHA256SUMS").write_text(sums_text(run))
    for command in (["verify", run], ["verify", run / "report.pdf"], ["approve", run, "--by", "A"]):
        done = updown(*command)
        assert (done.code, "timing-unverified" in done.err) == (1, True)


def without(record, code):
    def cleared(scope):
        assert code in [flag.code for flag in scope.flags]
        return scope.model_copy(update={"flags": [f for f in scope.flags if f.code != code]})

    return record.model_copy(update={"assets": [*map(cleared, record.assets)]})


def test_the_ledger_or_its_extract_gives_the_flags_again(made, tmp_path):
    walk = random_prices(260)
    make_run(tmp_path, {"walk": walk}, models=RIDGE)
    earlier = make_run(tmp_path, {"walk": walk[:230]}, models=RIDGE)
    for run, code in ((made, "test-reused"), (earlier, "later-dates-scored")):
        for lines in (read_ledger(run.folder.parent), read_extract(run)):
            check_ledger_flags(run.record, lines)
            with pytest.raises(CheckFailed, match=code):
                check_ledger_flags(without(run.record, code), lines)


def test_a_statement_counts_only_if_the_study_makes_it(tmp_path):
    walk = random_prices(260)
    calls_of(walk).to_csv(tmp_path / "manager.csv")
    run = make_run(tmp_path, {"walk": walk}, calls=[{"path": "manager.csv"}], models=RIDGE)
    record, look = run.record, own_look(run)
    _, groups = recount(record, {n: run.path(n).read_bytes() for n in attached_files(record)})
    check_statement_flags(record, look, groups)
    with pytest.raises(CheckFailed, match="timing-unverified"):
        check_statement_flags(without(record, "timing-unverified"), look, groups)
    vouched = record.assets[0].model_copy(update={"closes_checked": "Invented"})
    with pytest.raises(CheckFailed, match="other statements"):
        check_statement_flags(record.model_copy(update={"assets": [vouched]}), look, groups)


def test_an_old_run_is_bound_by_its_verdicts_and_by_the_pdf_that_was_approved(tmp_path):
    out = shutil.copytree(ROOT / "tests/fixtures/runs/format-2", tmp_path / "runs")
    (run,) = out.glob("pair-*")
    library.approve(run, "Head of Risk")
    edit(run, retitle)
    done = updown("report", run, "--out", tmp_path / "paper")
    assert "edited after it was approved" in " ".join(done.err.split())
    edit(run, lambda record: record["assets"][0]["models"]["ridge"].update(verdict="faded"))
    with pytest.raises(CheckFailed, match="other verdicts"):
        library.open_run(run)


def test_a_run_with_a_chain_of_its_own_fails_beside_the_line_that_it_replaces(tmp_path):
    true, remade = (
        make_run(tmp_path / n, {"walk": random_prices(220)}, models=RIDGE) for n in "ab"
    )
    shutil.copytree(remade.folder, true.folder, dirs_exist_ok=True)
    with pytest.raises(CheckFailed, match="another line for this run"):
        check_ledger(open_run(true.folder))
