import errno
import re
from pathlib import Path

import pytest

from tests.reporting.papers import with_record, with_report
from tests.support import stand_in_report
from updown.cli import report as command
from updown.data.errors import InputError
from updown.reporting.paper import render_html

LINK = re.compile(r'(?:src="|href="|url\()(.{5})')


@pytest.fixture
def report(monkeypatch, capsys):
    """The command, with a stand-in for the PDF. It returns the printed paths."""
    monkeypatch.setattr(command, "render_pdf", lambda run, *_: stand_in_report(run))

    def reported(run, out=None, asset=None):
        command.report(run, out, asset)
        return [Path(line) for line in capsys.readouterr().out.splitlines()]

    return reported


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_three_files_are_written_and_the_run_is_untouched(
    many_asset_run, report, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    before, name = contents(many_asset_run.folder.parent), many_asset_run.record.id
    paths = report(many_asset_run)
    assert paths == [Path(f"{name}-report/{name}.{kind}") for kind in ("pdf", "html", "xlsx")]
    assert [path.read_bytes()[:2] for path in paths] == [b"%P", b"<!", b"PK"]
    assert contents(many_asset_run.folder.parent) == before


def test_a_repeat_adds_nothing_and_a_signed_copy_is_kept(many_asset_run, report, tmp_path):
    paths = report(many_asset_run, tmp_path)
    assert report(many_asset_run, tmp_path) == paths
    paths[0].write_bytes(b"signed")
    assert report(many_asset_run, tmp_path)[0].name.endswith("-copy-2.pdf")
    assert paths[0].read_bytes() == b"signed"


def test_names_cannot_leave_the_folder(many_asset_run, report, tmp_path):
    paths = report(with_record(many_asset_run, id="../../up"), tmp_path / "out", "BBB")
    assert paths[0] == tmp_path / "out" / "up-BBB.pdf"


def test_nothing_is_written_inside_a_saved_run(many_asset_run, price_run, report, monkeypatch):
    with pytest.raises(InputError, match="inside the saved run"):
        report(many_asset_run, price_run.folder / "deeper" / "still")
    monkeypatch.chdir(many_asset_run.folder)
    with pytest.raises(InputError, match="inside the saved run"):
        report(many_asset_run)
    assert not (price_run.folder / "deeper").exists()


def test_an_unwritable_folder_is_bad_input(many_asset_run, report, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot be written"):
        report(many_asset_run, tmp_path / "file" / "out")


def test_the_html_copy_stands_alone_and_escapes_users_text(two_signal_run):
    markup = '"><script>alert(1)</script>'
    run = with_report(with_record(two_signal_run, title=markup, study=markup), organisation=markup)
    html = render_html(run)
    assert "<script" not in html
    assert "&lt;script&gt;" in html
    assert {link[0] for link in LINK.findall(html)} == {"#"}


def test_a_full_disk_leaves_no_cut_off_file(many_asset_run, report, tmp_path, monkeypatch):
    honest = Path.write_bytes

    def fill(path, content):
        honest(path, content[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill)
    with pytest.raises(InputError, match="No space left"):
        report(many_asset_run, tmp_path)
    assert list(tmp_path.iterdir()) == []
