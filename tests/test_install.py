"""The main job from an installed copy, away from the checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import urllib.request
import venv
from pathlib import Path

import pytest

from tests.support import EVERY_MODEL, random_prices, write_study

ROOT = Path(__file__).parents[1]
PACKAGES = ("updown", "dashboard", "reporting", "study", "models", "data", "templates")


def call(*command, **keys):
    done = subprocess.run(command, capture_output=True, text=True, **keys)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The work tree as it is now, committed in a repository of its own."""
    copy = tmp_path_factory.mktemp("source")
    for name in PACKAGES:
        shutil.copytree(ROOT / name, copy / name, symlinks=True)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-C", copy)
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        call(*git, *step)
    return copy


def wheel(repository, folder):
    call(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, repository)
    return next(folder.glob("*.whl"))


def git_url(repository, folder):
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_main_job_runs_beside_the_users_own_modules(source, repository, tmp_path):
    # The dependencies are borrowed. A path in a .pth file does not bring that folder's own .pth
    # files with it, so the checkout stays out of reach.
    home = tmp_path / "env"
    venv.create(home, symlinks=True)
    (site,) = home.glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ("--no-deps", "--no-build-isolation", "--ignore-installed", "--no-index")
    call(home / "bin/python", "-m", "pip", "install", *options, source(repository, tmp_path))
    where = call(home / "bin/python", "-I", "-c", "import updown.models as m; print(m.__file__)")
    assert where.startswith(str(site))

    work, command = tmp_path / "my work", home / "bin/updown"
    study = write_study(work, {"walk": random_prices(280)}, models=EVERY_MODEL)
    (work / "study").mkdir()
    for name in ("data.py", "models.py", "study/__init__.py"):
        (work / name).write_text("raise SystemExit('the wrong module')")
    record = json.loads(call(command, "run", study.name, "--jobs", "2", "--json", cwd=work))
    assert "Proved" in call(command, "verify", Path(record["run"]) / "report.pdf", cwd=work)

    serve = [command, "serve", "--port", "0"]
    with subprocess.Popen(serve, cwd=work, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(word for word in server.stderr.readline().split() if "http://" in word)
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(address, timeout=60) as page:
                assert ".css" in page.read().decode()
        finally:
            server.kill()
