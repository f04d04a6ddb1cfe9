"""The main job from an installed copy, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import urllib.request
import venv
import zipfile
from pathlib import Path

import pytest

from tests.own_code import NEIGHBOURS, own_models
from tests.support import EVERY_MODEL, random_prices, write_study

ROOT = Path(__file__).parents[1]
PACKAGES = ("updown", "dashboard", "reporting", "study", "models", "data", "templates")
CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def call(*command, **keys):
    done = subprocess.run(command, capture_output=True, text=True, **{"env": CLEAN} | keys)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The work tree as it is now, committed in a repository of its own."""
    copy = tmp_path_factory.mktemp("source")
    for name in (*PACKAGES, ".editable"):
        shutil.copytree(ROOT / name, copy / name, symlinks=True)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-C", copy)
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        call(*git, *step)
    return copy


def build(source, folder, *options):
    call(sys.executable, "-m", "build", *options, "--no-isolation", "-o", folder, source)
    return next(folder.glob("*.whl"))


def wheel(repository, folder):
    """Built from a clone without symbolic links, as git makes on Windows."""
    call("git", "clone", "-c", "core.symlinks=false", repository, folder / "clone")
    assert (folder / "clone/updown/data").is_file()
    return [build(folder / "clone", folder, "--wheel")]


def git_url(repository, folder):
    return [f"git+{repository.as_uri()}"]


def editable(repository, folder):
    return ["--editable", repository]


def test_a_wheel_made_through_a_source_archive_holds_every_file(repository, tmp_path):
    with zipfile.ZipFile(build(repository, tmp_path)) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    tracked = call("git", "-C", repository, "ls-files", *PACKAGES).splitlines()
    files = [name for name in tracked if not (repository / name).is_symlink()]
    assert names == {f"updown/{name.removeprefix('updown/')}" for name in files}
    assert "updown/py.typed" in names


@pytest.fixture(scope="module", params=[wheel, git_url, editable])
def home(request, repository, tmp_path_factory):
    """An environment with updown installed in one of the ways."""
    # The dependencies are borrowed. A path in a .pth file does not bring that folder's own .pth
    # files with it, so the checkout stays out of reach.
    folder = tmp_path_factory.mktemp("installed")
    venv.create(folder / "env", symlinks=True)
    (site,) = folder.glob("env/lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ("--no-deps", "--no-build-isolation", "--ignore-installed", "--no-index")
    source = request.param(repository, folder)
    call(folder / "env/bin/python", "-m", "pip", "install", *options, *source)
    return folder / "env"


def test_only_updown_is_installed(home, repository):
    code = f"from importlib.util import find_spec as f; print(*filter(f, {(*PACKAGES, 'tests')}))"
    assert call(home / "bin/python", "-I", "-c", code).split() == ["updown"]
    where = call(home / "bin/python", "-I", "-c", "import updown.models as m; print(m.__file__)")
    assert where.startswith((str(home), str(repository)))


def test_python_started_beside_the_users_own_modules_imports_both(home, tmp_path):
    write_study(tmp_path, {"walk": random_prices(230)})
    (tmp_path / "data").mkdir()
    for name in ("data/loader.py", "models.py", "study.py"):
        (tmp_path / name).write_text("WHOSE = 'mine'")
    code = (
        "import models, updown; updown.validate('study.toml'); import data.loader, study; "
        "print(models.WHOSE, data.loader.WHOSE, study.WHOSE)"
    )
    assert call(home / "bin/python", "-c", code, cwd=tmp_path) == "mine mine mine\n"


def test_the_main_job_runs_with_the_users_own_packages_on_the_path(home, tmp_path):
    work, command = tmp_path / "my work", home / "bin/updown"
    models = EVERY_MODEL | {"custom": own_models("models.mine:Mine")["custom"]}
    study = write_study(work, {"walk": random_prices(280)}, models=models)
    for package in PACKAGES[1:]:
        (work / package).mkdir()
        (work / package / "__init__.py").touch()
    (work / "data/loader.py").write_text(NEIGHBOURS)
    (work / "models/mine.py").write_text("from data.loader import Mine")
    beside = {"cwd": work, "env": CLEAN | {"PYTHONPATH": "."}}
    assert "verify" in call(command, "--help", **beside)
    record = json.loads(call(command, "run", study.name, "--jobs", "2", "--json", **beside))
    errors = {name: model["errors"] for name, model in record["assets"][0]["models"].items()}
    assert errors["mine"] == errors["knn"]
    assert "Proved" in call(command, "verify", Path(record["run"]) / "report.pdf", **beside)

    serve = [command, "serve", "--port", "0"]
    with subprocess.Popen(serve, **beside, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(word for word in server.stderr.readline().split() if "http://" in word)
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(address, timeout=60) as page:
                assert ".css" in page.read().decode()
        finally:
            server.kill()
