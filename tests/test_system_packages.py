"""scripts/system-packages.sh, on made-up systems whose commands only record how they are called."""

import shutil
import subprocess

import pytest

from tests.support import ROOT

SCRIPT = ROOT / "scripts/system-packages.sh"
RECORD = 'echo "${0##*/} $*" >> calls'
SNAP_STUB = "echo 'This command requires the chromium snap to be installed.'; exit 1"


def calls_on(folder, system, *arguments, **commands):
    """What the script asks of apt-get and Playwright, as root on a bare system."""
    bare = {"id": "echo 0", "dpkg-query": "exit 1", "apt-cache": "exit 100", "apt-get": RECORD}
    scripts = {f"bin/{name}": text for name, text in (bare | commands).items()}
    for name, text in (scripts | {".venv/bin/playwright": RECORD}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (folder / name).chmod(0o755)
    for name in ("grep", "env"):
        (folder / "bin" / name).symlink_to(shutil.which(name))
    (folder / "os-release").write_text(f"ID={system}\n")
    (folder / "calls").touch()
    env = {"PATH": str(folder / "bin"), "OS_RELEASE": "os-release"}
    subprocess.run(["/bin/sh", SCRIPT, *arguments], cwd=folder, env=env, check=True)
    return (folder / "calls").read_text()


@pytest.mark.parametrize(
    ("apt_cache", "is_asked"), [("exit 100", False), ("echo Version: 6", True)]
)
def test_harfbuzz_subset_is_asked_for_only_where_it_exists(tmp_path, apt_cache, is_asked):
    calls = calls_on(tmp_path, "debian", **{"apt-cache": apt_cache})
    assert "libpango-1.0-0" in calls
    assert ("libharfbuzz-subset0" in calls) == is_asked


def test_nothing_is_installed_when_only_harfbuzz_subset_is_missing(tmp_path):
    query = 'case "$*" in *harfbuzz*) exit 1 ;; esac; echo install ok installed'
    assert calls_on(tmp_path, "ubuntu", **{"dpkg-query": query}) == ""


@pytest.mark.parametrize(("browser", "is_fetched"), [(SNAP_STUB, True), ("echo Chromium", False)])
def test_ubuntus_snap_stub_is_no_browser(tmp_path, browser, is_fetched):
    calls = calls_on(tmp_path, "ubuntu", "--tests", **{"chromium-browser": browser})
    assert calls.endswith("playwright install --with-deps chromium\n") == is_fetched
    assert calls.count("chromium") == is_fetched


def test_debian_gets_chromium_from_apt(tmp_path):
    assert "git chromium" in calls_on(tmp_path, "debian", "--tests")
