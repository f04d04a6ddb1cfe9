"""Records of calls whose hit rate is known, and real runs made from them."""

import numpy as np
import pandas as pd

from tests.support import random_prices, run_file, write_study
from updown.study.progress import Progress
from updown.study.store.saved_run import attached_files
from updown.study.verify.integrity import check_extract, check_ledger
from updown.study.verify.recount import recount, recount_details
from updown.study.verify.refit import refit

PRICES = random_prices(1_001, start="2015-01-01")


VOUCHED = {"timing_checked": "Received by email before each close"}


def calls_of(prices=PRICES, accuracy=0.62, horizon=1, step=1, seed=0):
    """Calls on every `step`th date, of which exactly this share is right."""
    moves = prices["close"].diff(horizon).shift(-horizon).dropna()[::step]
    is_right = np.random.default_rng(seed).permutation(len(moves)) < round(accuracy * len(moves))
    return pd.DataFrame({"call": np.where((moves > 0) == is_right, "up", "down")}, moves.index)


def stamped_calls(prices):
    """Calls sent each evening, beside the return that followed them."""
    calls = calls_of(PRICES, 0.5).assign(**{"1-Week": PRICES["close"].pct_change(5).shift(-5)})
    calls = calls.loc[prices.index[:-1]].round(4)
    return calls.set_axis(calls.index + pd.Timedelta("19:45:00"))


def run_calls(folder, calls, prices=PRICES, file="acme.csv", entry=VOUCHED, as_of=None, **settings):
    frames = prices if isinstance(prices, dict) else {"index": prices}
    settings = {"models": {}, "calls": [{"path": file} | entry]} | settings
    study = write_study(folder, frames, **settings)
    calls.to_csv(folder / file)
    return run_file(study, folder / "runs", as_of)


def files_of(run):
    return {name: run.path(name).read_bytes() for name in attached_files(run.record)}


def verify(run):
    check_extract(run.record, files_of(run)["ledger.jsonl"])
    assert check_ledger(run)
    recount_details(run, recount(run.record, files_of(run))[1])
    return refit(run, False, 1, Progress())


def dropped(calls):
    return calls.drop(wrong_dates(calls[940:970]))


def wrong_dates(calls):
    return calls.index[(calls["call"] == "up") != (PRICES["close"].diff(-1)[calls.index] < 0)]
