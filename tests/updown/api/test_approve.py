"""`updown approve`, and the signed copy."""

import asyncio
import errno
import re
import shutil
import socket
from pathlib import Path

import pytest
from pypdf import PdfWriter

import updown as library
from tests.certificates import PASSWORD, write_keys
from tests.study.old_formats.old_studies import RIDGE
from tests.support import flag_codes, make_run, random_prices, updown
from updown.cli.approve import PASSWORD_VARIABLE
from updown.reporting.findings.review import review_label
from updown.study.hashing import file_hash
from updown.study.ledger.afterwards import afterwards
from updown.study.ledger.chain import read_ledger
from updown.study.run.staged_files import file_hashes
from updown.study.store.runs_folder import sums_text
from updown.study.store.saved_run import open_run, run_folders

WALK = random_prices(260)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("approve")
    return make_run(folder, {"walk": WALK[:230]}, pdf=True, models=RIDGE)


@pytest.fixture
def run(made, tmp_path):
    return shutil.copytree(made.folder.parent, tmp_path / "runs") / made.folder.name


@pytest.fixture(scope="module")
def signed(made, tmp_path_factory):
    """A signed copy, made inside an event loop as in a notebook, and the issuer's certificate."""
    folder = tmp_path_factory.mktemp("signed")
    run = shutil.copytree(made.folder.parent, folder / "runs") / made.folder.name
    keys, root = write_keys(folder)

    async def in_a_notebook():
        return library.approve(run, "Zoë", "Dates checked", certificate=keys, password=PASSWORD)

    return asyncio.run(in_a_notebook()).signed_copy, root


def one_line(text):
    return " ".join(text.split())


def test_an_approval_enters_the_chain_and_changes_no_run(run, tmp_path):
    before = file_hashes(run)
    assert "Not reviewed" in updown("verify", run).out
    done = updown("approve", run, "--by", "[b]Zoë[/b]", "--comment", "Dates\nchecked")
    assert (done.code, file_hashes(run)) == (0, before)
    recorded = read_ledger(run.parent)[-1].review
    assert (recorded.comment, recorded.report_sha256) == ("Dates checked", before["report.pdf"])
    for target in (run, run / "report.pdf"):
        printed = one_line(updown("verify", target).out)
        assert "Approved by [b]Zoë[/b]. “Dates checked”" in printed
        assert "A typed name proves no identity." in printed
    assert make_run(tmp_path, {"walk": WALK[:230]}, models=RIDGE).folder == run
    later = make_run(tmp_path, {"walk": WALK}, models=RIDGE)
    assert (later.record.ledger.tests, "test-reused" in flag_codes(later)) == (1, False)
    assert "Zoë" not in later.path("ledger.jsonl").read_text()
    assert review_label(afterwards(later)) == "Not reviewed"


@pytest.fixture(scope="module")
def two_studies(made, tmp_path_factory):
    folder = tmp_path_factory.mktemp("two")
    shutil.copytree(made.folder.parent, folder / "runs")
    make_run(folder, {"other": random_prices(230, 1)}, pdf=True, models=RIDGE, name="other")
    return folder / "runs"


def test_several_runs_get_one_decision_each_or_none_does(two_studies, tmp_path):
    out = shutil.copytree(two_studies, tmp_path / "runs")
    first, second = run_folders(out)
    calendar = (second / "calendar.csv").read_bytes()
    (second / "calendar.csv").write_text("")
    failed = updown("approve", first, second, "--by", "Zoë")
    assert (failed.code, len(read_ledger(out))) == (1, 2)
    assert second.name in failed.err
    (second / "calendar.csv").write_bytes(calendar)
    assert updown("approve", first, second, first / "run.json", "--by", "Zoë").code == 0
    assert [line.review.run for line in read_ledger(out)[2:]] == [first.name, second.name]


def test_verify_on_a_folder_checks_the_newest_run_of_every_study(two_studies, tmp_path):
    out = shutil.copytree(two_studies, tmp_path / "runs")
    proved = " ".join(library.verify(out).proved)
    assert ("study: " in proved, "other: " in proved) == (True, True)
    (next(out.glob("study-*")) / "calendar.csv").write_text("")
    failed = updown("verify", out)
    assert failed.code == 1
    assert re.search(r"study: .*calendar\.csv.* The others passed: other\.", one_line(failed.err))
    (next(out.glob("other-*")) / "run.json").write_text("{")
    assert "other: " in updown("verify", out).err


def test_the_newest_decision_stands(run):
    updown("approve", run, "--by", "First")
    updown("approve", run, "--by", "Second", "--reject")
    assert review_label(afterwards(open_run(run))) == "Rejected by Second"


def test_a_run_that_fails_verification_is_not_recorded(run):
    (run / "calendar.csv").write_text("")
    assert updown("approve", run, "--by", "Zoë").code == 1
    assert len(read_ledger(run.parent)) == 1


def test_an_approval_does_not_pass_to_another_pdf(run):
    updown("approve", run, "--by", "Zoë")
    with (run / "report.pdf").open("ab") as file:
        file.write(b"\n")
    (run / "SHA256SUMS").write_text(sums_text(run))
    assert review_label(afterwards(open_run(run))) == "Not reviewed"
    done = updown("verify", run)
    assert (done.code, "approved another PDF of this run" in one_line(done.err)) == (1, True)


def test_an_edited_approval_breaks_the_chain(run):
    updown("approve", run, "--by", "Zoe", "--reject")
    ledger = run.parent / "ledger.jsonl"
    ledger.write_text(ledger.read_text().replace("rejected", "approved"))
    assert "line 2 was altered" in one_line(updown("verify", run).err)


@pytest.mark.parametrize(
    ("by", "message"), [(" ", "name is empty"), ("x" * 121, "limit is 120"), ("\x1b[2J", "printed")]
)
def test_a_bad_name_is_refused(run, by, message):
    done = updown("approve", run, "--by", by)
    assert (done.code, message in one_line(done.err)) == (2, True)


def test_a_run_away_from_its_ledger_cannot_be_approved(run, tmp_path):
    run = shutil.copytree(run, tmp_path / "elsewhere" / run.name)
    done = updown("approve", run, "--by", "Zoë")
    assert (done.code, "its own runs folder" in one_line(done.err)) == (2, True)


def test_a_signed_copy_verifies_and_says_whether_it_is_trusted(signed, monkeypatch):
    copy, root = signed
    (run,) = run_folders(copy.parent)
    assert copy.read_bytes().startswith((run / "report.pdf").read_bytes())
    assert b"/ETSI.CAdES.detached" in copy.read_bytes()
    assert read_ledger(copy.parent)[-1].review.signed_sha256 == file_hash(copy)
    requests = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *given, **_: requests.append(given))
    for trust, is_trusted in [([], False), ([root], True)]:
        printed = str(library.verify(copy, trust=trust))
        assert "signed by Common Name: Test reviewer" in printed
        assert "It says: “Approved by Zoë: Dates checked”" in printed
        assert ("is trusted" in printed, "is not trusted" in printed) == (
            is_trusted,
            not is_trusted,
        )
    assert requests == []


def test_trust_fails_unless_a_trusted_signer_signed(signed, tmp_path):
    copy, root = signed
    (run,) = run_folders(copy.parent)
    for target, trusted, reason in [
        (run / "report.pdf", root, "is not signed"),
        (run, root, "is not signed"),
        (copy, write_keys(tmp_path)[1], "who is not trusted"),
    ]:
        done = updown("verify", target, "--trust", trusted)
        assert (done.code, reason in one_line(done.err)) == (1, True)


def retitled(content, path):
    writer = PdfWriter(path, incremental=True)
    writer.add_metadata({"/Title": "Another"})
    writer.write(path.with_name("retitled.pdf"))
    return path.with_name("retitled.pdf").read_bytes()


def unsigned(content, path):
    writer = PdfWriter(path, incremental=True)
    del writer.root_object["/AcroForm"]
    writer.write(path.with_name("unsigned.pdf"))
    return path.with_name("unsigned.pdf").read_bytes()


@pytest.mark.parametrize(
    "change",
    [
        lambda content, _: content + b"\n",
        lambda content, _: content[:5_000] + bytes([content[5_000] ^ 1]) + content[5_001:],
        lambda content, _: content.replace(b"0000000000>", b"0000000001>"),
        lambda content, _: content[:-20],
        retitled,
        unsigned,
    ],
)
def test_any_change_after_signing_fails(signed, tmp_path, change):
    copy = shutil.copy(signed[0], tmp_path / "signed.pdf")
    copy.write_bytes(change(copy.read_bytes(), copy))
    done = updown("verify", copy)
    assert (done.code, "was changed after it was signed" in one_line(done.err)) == (1, True)


def test_the_password_comes_from_the_environment(run, tmp_path, monkeypatch):
    keys, root = write_keys(tmp_path / "good")
    expired, _ = write_keys(tmp_path / "old", days=(-30, -1))
    for file, password, message in [
        (keys, "", f"needs a password. Set {PASSWORD_VARIABLE}"),
        (keys, "wrong", "does not open with that password"),
        (root, PASSWORD, "is not a PKCS#12 file"),
        (expired, PASSWORD, "and not today"),
        (tmp_path / "absent.p12", PASSWORD, "is not a file"),
    ]:
        monkeypatch.setenv(PASSWORD_VARIABLE, password)
        done = updown("approve", run, "--by", "Zoë", "--certificate", file)
        assert (done.code, message in one_line(done.err)) == (2, True), done.err
    assert len(read_ledger(run.parent)) == 1
    for _ in range(2):
        assert updown("approve", run, "--by", "Zoë", "--certificate", keys).code == 0
    assert len(list(run.parent.glob("*-signed*.pdf"))) == 2


def test_a_terminal_is_asked_for_the_password(run, tmp_path, monkeypatch):
    keys, _ = write_keys(tmp_path / "keys")
    monkeypatch.delenv(PASSWORD_VARIABLE, raising=False)
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("updown.cli.approve.getpass", lambda prompt: PASSWORD)
    done = updown("approve", run, "--by", "Zoë", "--certificate", keys)
    assert (done.code, PASSWORD in done.out + done.err) == (0, False)
    assert len(list(tmp_path.rglob("*signed*.pdf"))) == 1


@pytest.mark.parametrize(("stopped_at", "lines"), [("ledger.jsonl", 1), ("-signed.pdf", 2)])
def test_no_signed_copy_is_on_disk_before_its_ledger_line(
    run, tmp_path, monkeypatch, stopped_at, lines
):
    keys, _ = write_keys(tmp_path / "keys")
    honest, seen = Path.write_bytes, []

    def write(path, content):
        if stopped_at in path.name:
            seen.append((len(read_ledger(run.parent)), list(run.parent.glob("*signed*"))))
            raise OSError(errno.ENOSPC, "No space left on device")
        return honest(path, content)

    monkeypatch.setattr(Path, "write_bytes", write)
    with pytest.raises(library.InputError, match="No space") as failure:
        library.approve(run, "Zoë", certificate=keys, password=PASSWORD)
    assert seen == [(lines, [])]
    assert ("decision is recorded" in str(failure.value)) == (lines == 2)
