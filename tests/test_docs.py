"""The manual's commands run, its study files load, and its links and tables are whole."""

import re
import shlex
from itertools import chain
from pathlib import Path

import pytest
import typer.main

from tests.dashboard.viewing import Shown, client_of
from tests.outside_callers import calls_of
from tests.reporting.papers import page_texts
from tests.support import random_prices, updown
from updown.cli.app import app
from updown.study.settings.loading import _keys, load_study
from updown.study.settings.method import method_of
from updown.study.settings.schema import Study
from updown.study.store.saved_run import run_folders

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def text_of(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.S | re.M)


def test_the_commands_run_in_the_order_that_a_user_meets_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random_prices(225).to_csv("prices.csv")
    calls_of(random_prices(225)).to_csv("manager.csv")
    lines = [
        line
        for page in dict.fromkeys(["README.md", "monthly.md", *PAGES])
        if page != "tutorial.md"
        for block in blocks(page, "sh")
        for line in block.splitlines()
        if line.startswith("updown ") and not line.startswith("updown serve")
    ]
    assert len(lines) > 10
    for line in dict.fromkeys(lines):
        if "runs/RUN" in line:
            line = line.replace("runs/RUN", str(run_folders(Path("runs"))[0]))
        done = updown(*shlex.split(line, comments=True)[1:])
        assert done.code == 0, (line, done.err)


def test_the_tutorial_runs_as_it_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, printed = text_of("tutorial.md"), ""
    for block in re.finditer(r"^```(\w+)\n(.*?)^```", text, re.S | re.M):
        language, content = block.groups()
        if language == "python":
            exec(content, {})
        elif language == "toml":
            Path(re.findall(r"Save this as `(.*?)`", text[: block.start()])[-1]).write_text(content)
        elif "serve" in content:
            assert "NASDAQ Composite, next day" in Shown(client_of(Path("runs"))).text
        else:
            for words in map(shlex.split, content.splitlines()):
                expanded = (sorted(Path().glob(w)) if "*" in w else [w] for w in words[1:])
                done = updown(*chain.from_iterable(expanded))
                assert done.code == 0, (words, done.err)
                printed += done.out
    assert "no-evidence" in printed
    pack = " ".join(page_texts(Path("pack.pdf").read_bytes()))
    assert all(words in pack for words in ("January meeting", "Head of Risk", "new decisions"))


def test_the_readme_tries_the_idea_that_the_manual_shows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    random_prices(1_100).assign(volume=range(1, 1_101)).to_csv("prices.csv")
    Path("ideas.py").write_text(blocks("own-ideas.md", "python")[0])
    exec(*blocks("README.md", "python"), {})
    assert "no later bar: ideas.py:features" in capsys.readouterr().out


def test_the_python_page_runs_from_top_to_bottom(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks("python.md", "python")), {})
    printed = capsys.readouterr().out
    assert all(text in printed for text in ("knn", "no-evidence", "Proved", "Too little history"))


@pytest.mark.parametrize("study", [b for page in PAGES for b in blocks(page, "toml")])
def test_each_study_file_loads(study, tmp_path):
    data = "" if "[[data]]" in study else '\n[[data]]\npath = "prices.csv"\n'
    (tmp_path / "study.toml").write_text(study + data, encoding="utf-8")
    loaded = load_study(tmp_path / "study.toml")
    assert method_of(loaded).models or loaded.calls


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_every_study_key_and_option_is_documented():
    keys = text_of("study-file.md") + text_of("report.md")
    assert [key for *_, key in _keys(Study) if not re.search(rf"`\[*{key}\b", keys)] == []
    commands = typer.main.get_command(app).commands.values()
    options = {name for c in commands for p in c.params for name in p.opts if name.startswith("--")}
    assert [name for name in options - {"--serve"} if name not in text_of("commands.md")] == []
