"""Which attempts make a test one that was used more than once."""

from datetime import date

import pandas as pd
import pytest

from tests.outside_callers import PRICES, VOUCHED, calls_of
from tests.support import flag_codes, run_file, stand_in_report, write_study
from updown.data.errors import CheckFailed
from updown.reporting.findings import review
from updown.reporting.findings.attempt_words import attempt_tables
from updown.reporting.findings.flags import flag_message
from updown.reporting.findings.further_answers import raised_bar
from updown.reporting.findings.page_one import summarise
from updown.study.ledger.afterwards import afterwards
from updown.study.ledger.chain import read_extract
from updown.study.progress import Progress
from updown.study.run.setup import Request
from updown.study.run.together import Reporter, run_studies
from updown.study.settings.loading import load_study
from updown.study.verify.flags import check_ledger_flags
from updown.study.verify.integrity import check_ledger

INDEX = PRICES[:400]
RIDGE = {"use": ["ridge"], "ridge": {"alpha": [1.0]}}
ACME, ZENITH = (calls_of(INDEX, 0.5, seed=seed) for seed in (0, 1))
BOTH = pd.concat({"Acme": ACME["call"], "Zenith": ZENITH["call"][5:]}, axis=1)


def written(folder, stem, calls=None, file="acme.csv", keys=None, **settings):
    entries = [] if calls is None else [{"path": file} | VOUCHED | (keys or {})]
    path = write_study(
        folder, {"index": INDEX}, stem, **{"models": {}, "calls": entries} | settings
    )
    if calls is not None:
        calls.to_csv(folder / file)
    return path


def run(folder, stem, as_of=None, **settings):
    return run_file(written(folder, stem, name=stem, **settings), folder / "runs", as_of)


def assert_verified_as_stated(made):
    """The flag is derived exactly where it is stated, from the ledger and from the extract."""
    assert check_ledger(made)
    asset = made.record.assets[0]
    flags = [flag for flag in asset.flags if flag.code != "test-reused"]
    without = made.record.model_copy(update={"assets": [asset.model_copy(update={"flags": flags})]})
    if flags == asset.flags:
        check_ledger_flags(without, read_extract(made))
    else:
        with pytest.raises(CheckFailed, match="test-reused"):
            check_ledger_flags(without, read_extract(made))


MODEL, MANAGER = {"models": RIDGE}, {"calls": ACME}
LONGER, SCALED = {"target": {"horizon": 5}}, {"features": {"scale": "minmax"}}
CASES = {
    "a manager after a model": (MODEL, MANAGER, False),
    "a model after a manager": (MANAGER, MODEL, False),
    "another manager": (MANAGER, {"calls": ZENITH, "file": "zenith.csv"}, False),
    "two files called calls": (
        {"calls": ACME, "file": "calls.csv"},
        {"calls": ZENITH, "file": "calls.csv"},
        False,
    ),
    "a caller who joins": (
        {"calls": BOTH[["Zenith"]], "file": "staff.csv"},
        {"calls": BOTH, "file": "staff.csv"},
        False,
    ),
    "a manager beside the same model": (MODEL, MODEL | MANAGER, False),
    "a model beside the same manager": (MANAGER, MODEL | MANAGER, False),
    "another horizon": (MODEL, MODEL | LONGER, True),
    "a manager beside another model": (MODEL, MODEL | MANAGER | SCALED, True),
    "the manager's second record": (MANAGER, {"calls": ZENITH}, True),
    "the record renamed, at another horizon": (MANAGER, MANAGER | LONGER | {"file": "x.csv"}, True),
    "the record dated otherwise": (MANAGER, MANAGER | {"keys": {"dated": "outcome"}}, True),
}


@pytest.mark.parametrize(("first", "second", "is_reuse"), CASES.values(), ids=list(CASES))
def test_only_another_try_at_one_question_is_reuse(tmp_path, first, second, is_reuse):
    one, other = run(tmp_path, "one", **first), run(tmp_path, "other", **second)
    assert other.record.ledger.tests == len(one.record.cards) + len(other.record.cards)
    assert ("test-reused" in flag_codes(other)) == is_reuse
    assert bool(review.later_remarks(one.record, None, afterwards(one))) == is_reuse
    assert_verified_as_stated(other)


def test_a_late_file_of_calls_does_not_stop_short_of_a_model_s_dates(tmp_path):
    run(tmp_path, "model", **MODEL)
    assert "later-dates-scored" not in flag_codes(
        run(tmp_path, "acme", date(2016, 6, 1), **MANAGER)
    )


def test_horizons_opened_together_are_no_reuse_until_one_more_is_tried(tmp_path):
    out, day = tmp_path / "runs", date(2016, 6, 1)
    paths = [written(tmp_path, f"h{n}", target={"horizon": n}, **MODEL) for n in (1, 2, 3)]
    requests = {path.stem: Request(load_study(path), path.stem, out, day, 1) for path in paths}
    run_studies(requests, Reporter(stand_in_report, flag_message), Progress())
    run(tmp_path, "acme", **MANAGER)
    alone = run_file(paths[0], out)
    page = summarise(alone.record, alone.record.assets[0])
    assert [each.title for each in page.warnings if each.is_serious] == []
    assert "allow for 3 other tests" in raised_bar(alone.record, alone.record.assets[0])
    assert_verified_as_stated(alone)

    run(tmp_path, "h5", **MODEL | LONGER)
    again = run_file(paths[0], out)
    asset = again.record.assets[0]
    (flag,) = [flag for flag in asset.flags if flag.code == "test-reused"]
    assert "in 4 ways" in flag.message
    attempts, differences = attempt_tables("", "", again.detail(asset).attempts)
    assert [row[5].text for row in attempts.rows] == [
        "This attempt",
        *["Opened with this one"] * 2,
        "Another question",
        "Another try",
    ]
    assert [[cell.text for cell in row] for row in differences.rows] == [
        [f"h{n}", "horizon", str(n), "1"] for n in (2, 3, 5)
    ]
    assert_verified_as_stated(again)
