import re
import tomllib
from pathlib import Path

import pandas as pd
import pytest

from tests.support import random_prices, signal_table
from updown.cli.init import init
from updown.data.assets import ReadOptions
from updown.data.errors import InputError
from updown.study.settings.loading import load_study, validate


@pytest.fixture
def prices(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    random_prices().to_csv(tmp_path / "my [$1] prices.csv")
    return tmp_path / "my [$1] prices.csv"


def test_the_study_loads_and_keeps_the_options(prices, capsys):
    init(prices, ReadOptions(name='a "b"', decimal=".", columns={"close": "open"}, horizon=5))
    target = Path("my [$1] prices.toml")
    study = load_study(target)
    (entry,) = study.data
    assert tomllib.loads(target.read_text())["data"][0]["path"] == "../my [$1] prices.csv"
    assert Path(entry.path).samefile(prices)
    assert (entry.name, entry.decimal, entry.columns) == ('a "b"', ".", {"close": "open"})
    assert study.target.horizon == 5
    assert "updown run 'my [$1] prices.toml'" in capsys.readouterr().out


def test_every_commented_setting_is_valid(prices):
    signal_table().to_csv("table.csv")
    init(Path("table.csv"), ReadOptions(label="up"))
    text = re.sub(r"(?m)^# (?=\w+ = |\[\[)", "", Path("table.toml").read_text())
    study = validate(tomllib.loads(text), "the study")
    assert (study.data[0].label, study.series[0].lag_days) == ("up", 15)
    assert study.data[0].timing_checked


def test_nothing_is_overwritten(prices):
    target = Path("my [$1] prices.toml")
    target.write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        init(prices, ReadOptions())
    assert target.read_text() == "mine"


def test_an_unreadable_file_gets_no_study(prices):
    prices.write_text("nothing")
    with pytest.raises(InputError):
        init(prices, ReadOptions())
    assert not list(Path().iterdir())


def test_only_a_file_of_many_assets_gets_the_shared_model(prices):
    pd.DataFrame({name: random_prices(seed=ord(name))["close"] for name in "AB"}).to_csv("many.csv")
    for path, has_shared in ((Path("many.csv"), True), (prices, False)):
        init(path, ReadOptions())
        used = load_study(Path(f"{path.stem}.toml")).models.use
        assert ("shared" in used, "svm" in used) == (has_shared, True)
