"""Wins through the whole pipeline: challenged, saved, and recomputed by verify."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from tests.support import ROOT, flag_codes, make_run, random_prices, updown
from updown.data.errors import CheckFailed
from updown.models.scoring.contest import ChallengeCalls
from updown.study.progress import Progress
from updown.study.store import saved_run as saved
from updown.study.store.packed_decisions import pack_decisions, unpack_decisions
from updown.study.store.saved_run import DECISIONS_FILE, DamagedRun, attached_files, open_run
from updown.study.verify.recount import recount
from updown.study.verify.refit import refit

FIXTURES = ROOT / "tests/fixtures/runs"
RIDGE = {"use": ["ridge"]}


def bouncing(seed=0, rows=900):
    close = random_prices(rows, seed)[["close"]]
    return close * np.random.default_rng(seed + 99).choice([0.988, 1.012], (rows, 1))


def files_of(run):
    return {name: run.path(name).read_bytes() for name in attached_files(run.record)}


@pytest.fixture(scope="module")
def universe(tmp_path_factory):
    frames = {f"A{seed}": bouncing(seed) for seed in range(3)}
    return make_run(tmp_path_factory.mktemp("bounce"), frames, models={"use": ["ridge", "shared"]})


def test_a_statement_on_the_closes_clears_a_win_and_is_no_new_attempt(tmp_path):
    doubted = make_run(tmp_path, {"walk": bouncing()}, models=RIDGE)
    entry = {"closes_checked": "Auction prices"}
    vouched = make_run(tmp_path, {"walk": bouncing()}, models=RIDGE, entry=entry)
    before, after = (run.record.assets[0].models["ridge"] for run in (doubted, vouched))
    assert (before.verdict, flag_codes(doubted)) == ("suspect", {"rests-on-last-bar"})
    assert (after.verdict, flag_codes(vouched)) == ("beats-baseline", set())
    assert after.challenges == before.challenges
    assert after.standing == "conditional"
    assert vouched.record.ledger.tests == 1


def test_only_a_win_is_refitted(tmp_path):
    won = make_run(tmp_path / "won", {"walk": bouncing()}, models=RIDGE)
    lost = make_run(tmp_path / "lost", {"walk": random_prices(900)}, models=RIDGE).record
    blocks = won.detail(won.record.assets[0]).blocks
    assert won.record.fits == lost.fits + sum(block.role == "test" for block in blocks)
    assert lost.assets[0].models["ridge"].challenges == []


def test_a_pooled_win_is_challenged_on_every_asset_and_refits(universe):
    pooled = universe.record.pooled
    assert {model.rule for model in pooled.models.values()} == {"last-bar"}
    assert [flag.code for flag in pooled.flags] == ["rests-on-last-bar"]
    assert "same" in refit(universe, False, 1, Progress())


def test_a_large_run_is_recounted_from_its_bits_alone(universe, monkeypatch):
    monkeypatch.setattr(saved, "MAX_ATTACHED_PREDICTION_BYTES", 1_000)
    files = files_of(universe)
    assert "predictions.csv" not in files
    assert "verdict over all assets" in recount(universe.record, files)[0][-1]


def test_a_forged_pooled_verdict_fails(universe):
    pooled = universe.record.pooled
    won = replace(pooled.models["shared"], verdict="beats-baseline", rule="win")
    forged = pooled.model_copy(update={"models": pooled.models | {"shared": won}})
    with pytest.raises(CheckFailed, match="Over all assets: shared verdict"):
        recount(universe.record.model_copy(update={"pooled": forged}), files_of(universe))


def test_a_win_whose_challenge_was_removed_fails(universe):
    files = files_of(universe)
    groups = [
        replace(group, challenge_calls=ChallengeCalls())
        for group in unpack_decisions(files[DECISIONS_FILE])
    ]
    with pytest.raises(CheckFailed, match="calls that challenge its win are missing"):
        recount(universe.record, files | {DECISIONS_FILE: pack_decisions(groups)})


def test_a_refit_finds_a_challenge_that_was_made_up(universe, tmp_path):
    run = open_run(shutil.copytree(universe.folder, tmp_path / "run"))
    first, *others = unpack_decisions(run.path(DECISIONS_FILE).read_bytes())
    kind = ChallengeCalls(first.challenge_calls.rules, {"ridge": first.decisions.calls["ridge"]})
    run.path(DECISIONS_FILE).write_bytes(
        pack_decisions([replace(first, challenge_calls=kind), *others])
    )
    with pytest.raises(CheckFailed, match="other calls in the challenges"):
        refit(run, False, 1, Progress())


@pytest.mark.parametrize("change", [{"actual": "AAAA"}, {"last": "2031-01-01"}, {"span": 0}])
def test_damaged_bits_are_named(universe, change):
    line = json.loads(files_of(universe)[DECISIONS_FILE].splitlines()[0])
    with pytest.raises(DamagedRun, match=DECISIONS_FILE):
        unpack_decisions(json.dumps(line | change).encode())


def test_a_format_1_win_verifies_under_the_rules_that_made_it(tmp_path):
    """Today its bouncing prices would be suspect, and its filled weekends left out."""
    (run,) = shutil.copytree(FIXTURES / "format-1-win", tmp_path / "runs").glob("*-*/")
    assert open_run(run).record.assets[0].models["ridge"].verdict == "beats-baseline"
    assert updown("verify", run / "report.pdf").code == 0
    done = updown("verify", run, "--refit")
    assert (done.code, "A refit from the run's cleaned rows" in done.out) == (0, True)


@pytest.mark.parametrize("dates", ["W-MON", "MS"])
def test_a_run_that_left_out_its_unfinished_last_bar_refits(tmp_path, dates):
    frame = random_prices(330, start="1995-01-01", freq=dates)[["close"]]
    run = make_run(tmp_path, {"bars": frame}, models=RIDGE)
    assert run.record.as_of < frame.index[-1].date()
    assert "from the saved inputs" in refit(run, False, 1, Progress())
