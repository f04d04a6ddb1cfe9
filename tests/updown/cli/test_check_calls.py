import json
import re

import pytest

from tests.support import random_prices
from updown.cli.app import main

CALLS = """Date,Firm,ToGrade,Price
2020-01-03 19:45,Alder,Market Outperform,101
2020-01-07,alder,UW,99
2020-01-07,Birch,Top pick,99
"""


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    random_prices(40).to_csv("prices.csv")
    (tmp_path / "desk.csv").write_text(CALLS)

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(list(arguments))
        return ended.value.code, "".join(capsys.readouterr())

    return run


def test_init_writes_a_study_in_which_check_shows_what_each_key_does(command, tmp_path):
    assert command("check", "prices.csv", "--calls", "desk.csv")[0] == 2
    code, said = command("init", "prices.csv", "--calls", "desk.csv", "--horizon", "2")
    assert (code, "Top pick" in said) == (0, True)
    study = tmp_path / "desk.toml"
    study.write_text(study.read_text().replace("# words", "words"))
    found = json.loads(command("check", "desk.toml", "--json")[1])
    values = {each["value"]: each["call"] for each in found["files"][0]["values"]}
    assert values == {"Market Outperform": "up", "Top pick": "up", "UW": "down"}
    first = found["callers"]["Alder"]["first_calls"][0]
    assert (list(found["callers"]), first["start"], first["settled"]) == (
        ["Alder", "Birch"], "2020-01-06", "2020-01-08",
    )  # fmt: skip
    assert all(part in command("check", "desk.toml")[1] for part in ("'UW' is down", "'Price'"))
    study.write_text(re.sub(r"(?m)^# (?=\w+ = )", "", study.read_text()))
    assert command("check", "desk.toml")[0] == 0
    assert not (tmp_path / "runs").exists()


def test_a_note_that_holds_for_many_records_is_given_once(command, tmp_path):
    rows = [f"2020-01-06 19:45,Firm {letter},buy" for letter in "ABCDE"]
    (tmp_path / "desk.csv").write_text("\n".join(["Date,Firm,Call", *rows]))
    said = command("check", "prices.csv", "--calls", "desk.csv")[1]
    assert said.count("closes_at") == said.count("likewise 4 other records") == 1
