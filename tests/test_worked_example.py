"""The manual's worked example runs, and prints what the page says."""

import re

from tests.support import ROOT, stand_in_report

PAGE = (ROOT / "docs" / "worked-example.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.S | re.M)


def words(text):
    return " ".join(text.replace("−", "-").split())


def test_the_worked_example_prints_what_the_page_says(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("updown.reporting.pdf.render_pdf", stand_in_report)
    notebook = {}
    for cell in blocks("python"):
        exec(cell, notebook)
    printed = words(capsys.readouterr().out)
    shown = [words(line) for block in blocks("text") for line in block.splitlines()]
    assert len(shown) > 10
    assert [line for line in shown if line not in printed] == []
    run = notebook["run"]
    tries = run.saved.detail(run.record.assets[0]).tries
    assert [(each.score.caller, each.score.edge) for each in tries] == [("ridge", 0)] * 3
    assert [each.is_current for each in tries] == [False, False, True]
    assert run.record.ledger.tests == 2
