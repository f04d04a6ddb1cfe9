import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.dashboard import chosen, fetch
from updown.dashboard import server
from updown.dashboard.pages import PAGES
from updown.data.errors import InputError
from updown.reporting.findings.vocabulary import model_name

# A test runner that was started in the background hands down an ignored Ctrl-C.
SERVE = """
import pathlib, signal, sys
from updown.dashboard.server import serve
signal.signal(signal.SIGINT, signal.default_int_handler)
serve(pathlib.Path(sys.argv[1]), "127.0.0.1", 0)
print(sorted({"sklearn", "matplotlib", "weasyprint"} & set(sys.modules)))
"""


def test_it_serves_from_any_folder_loads_no_heavy_library_and_stops_quietly(tmp_path, price_run):
    (tmp_path / "assets").mkdir()
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages" / "mine.py").write_text("raise SystemExit('imported')")
    command = [sys.executable, "-P", "-c", SERVE, str(price_run.folder)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        try:
            (address,) = [word for word in process.stderr.readline().split() if "http" in word]
            assert all(b"Run study-" in fetch(address, page) for page in PAGES)
        finally:
            process.send_signal(signal.SIGINT)
        assert process.communicate() == ("[]\n", "")
    assert process.returncode == 0


def test_a_port_in_use_is_named(tmp_path):
    with server.listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"Port {port} is in use"):
            server.serve(tmp_path, "127.0.0.1", port)


def test_a_port_out_of_range_and_a_file_for_a_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="Port 70000"):
        server.serve(tmp_path, "127.0.0.1", 70_000)
    (tmp_path / "prices.csv").touch()
    with pytest.raises(InputError, match="is a file"):
        server.serve(tmp_path / "prices.csv", "127.0.0.1", 0)


def test_an_open_address_is_refused_before_any_socket_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(server, "listen", lambda *_: pytest.fail("It tried to listen."))
    monkeypatch.setattr(server.os, "environ", {})
    with pytest.raises(InputError, match="would show the runs to others"):
        server.serve(tmp_path, "0.0.0.0", 8050)


def test_thirty_viewers_at_once_each_get_their_own_selection(site, many_asset_run):
    run = many_asset_run.folder.name
    wishes = [
        (asset.name, model) for asset in many_asset_run.record.assets for model in asset.models
    ]
    wishes = (wishes * 3)[:30]

    def visit(wish):
        answer = fetch(site, "blocks", f"?run={run}&asset={wish[0]}&model={wish[1]}")
        assert f"{model_name(wish[1])} on {wish[0]}".encode() in answer
        return chosen(answer, "asset"), chosen(answer, "model")

    with ThreadPoolExecutor(30) as pool:
        assert list(pool.map(visit, wishes)) == [(a, model_name(m)) for a, m in wishes]
