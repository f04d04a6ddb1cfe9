"""`updown demo`."""

import updown as library
from tests.support import updown


def test_the_demo_shows_every_verdict_and_keeps_edited_examples(tmp_path, monkeypatch):
    monkeypatch.setattr("updown.cli.demo.FIRST_YEAR", "2018")
    (tmp_path / "examples").mkdir()
    edited = '[[data]]\npath = "nasdaq.csv"\n[models]\nuse = ["ridge"]\n'
    (tmp_path / "examples/nasdaq.toml").write_text(edited)
    assert updown("demo", "--out", tmp_path, "--no-serve").code == 0
    found = {each.study: each for each in library.status(tmp_path).studies}
    assert {name: each.verdict for name, each in found.items()} == {
        "nasdaq": "no-evidence",
        "universe": "no-evidence",
        "managers": "beats-baseline",
        "vendor": "faded",
        "timer": "no-evidence",
        "fund": "suspect",
    }
    assert library.open_run(tmp_path / found["timer"].run).record.cards[0].is_informative
    nasdaq = library.open_run(tmp_path / found["nasdaq"].run).record
    assert list(nasdaq.assets[0].models) == ["ridge"]
    assert nasdaq.since_approval
    assert (tmp_path / "pack.pdf").stat().st_size
