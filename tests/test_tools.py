"""mypy, import-linter and the doctests see each root folder, although they reach it by a link."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ("dashboard", "reporting", "study", "models", "data", "templates", "updown/api")
FAULTS = '''"""
>>> 1 + 1
3
"""

import updown.cli

count: int = "one"
'''


@pytest.fixture(scope="module")
def run_tool(tmp_path_factory):
    """Runs a tool in the checkout's layout and settings, with one faulty file in each folder."""
    copy = tmp_path_factory.mktemp("planted")
    for name in ("updown", ".editable"):
        without_code = shutil.ignore_patterns("*.py", "__pycache__")
        shutil.copytree(ROOT / name, copy / name, symlinks=True, ignore=without_code)
    shutil.copy(ROOT / "pyproject.toml", copy)
    for name in ("updown", "updown/cli", "benchmarks", "tests", *FOLDERS):
        (copy / name).mkdir(exist_ok=True)
        (copy / name / "__init__.py").touch()
    for layer in (ROOT / "study").glob("[a-z]*"):
        (copy / "study" / f"{layer.stem}.py").touch()
    for name in FOLDERS:
        (copy / name / "planted.py").write_text(FAULTS)

    def run(tool):
        env = os.environ | {"PYTHONPATH": str(copy / ".editable"), "COLUMNS": "200"}
        command = Path(sys.executable).with_name(tool)
        done = subprocess.run([command], cwd=copy, env=env, capture_output=True, text=True)
        assert done.returncode == 1, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.mark.parametrize(
    ("tool", "finding"),
    [
        ("mypy", "updown/{}/planted.py:8: error: Incompatible types"),
        ("lint-imports", "updown.{}.planted -> updown.cli"),
        ("pytest", "FAILED updown/{}/planted.py"),
    ],
)
def test_a_planted_fault_is_found_in_every_folder(run_tool, tool, finding):
    output = run_tool(tool)
    assert [name for name in FOLDERS if finding.format(Path(name).name) not in output] == []
