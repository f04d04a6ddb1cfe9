"""Proving a study's own features causal on every scored date, and only once."""

import hashlib
import time
from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Rows, days
from updown.data.causality import Claim, dates_of
from updown.data.errors import UpdownError
from updown.models.results import Check, Figures
from updown.study.compute.cache import Cache
from updown.study.compute.workers import Workers
from updown.study.plan.plan import AssetPlan, Plan
from updown.study.progress import Progress
from updown.study.store.runs_folder import replace_file

CODE = "proof-sampled"
SEED = 3
BATCH_DATES = 100
# A function that needs longer than this for one asset is proved on a sample of at least that size.
BUDGET_SECONDS, MIN_SAMPLE = 300, 200
# Less work than this does not repay starting the workers.
WORKER_SECONDS = 5


@dataclass(frozen=True)
class ProofMemory:
    """Which dates have been proved, kept in the `cache`. Without one nothing is remembered.

    A date is remembered by a digest of the code, and of every bar and value up to that date. So
    other code, a restated row or a changed value makes all later dates new again.
    """

    cache: Cache | None

    def recall(self, digests: list[str]) -> Bools:
        """Which of a claim's rows were proved before."""
        known = self._read(digests)
        return np.array([digest in known for digest in digests])

    def keep(self, digests: list[str], is_proved: Bools) -> None:
        """Add to what is remembered."""
        if self.cache:
            known = self._read(digests) | set(np.array(digests)[is_proved].tolist())
            path = self.cache.path(digests[0])
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(path, "\n".join(sorted(known)).encode())

    def _read(self, digests: list[str]) -> set[str]:
        path = self.cache.path(digests[0]) if self.cache else None
        return set(path.read_text("ascii", "replace").split()) if path and path.is_file() else set()


def _date_digests(claim: Claim) -> list[str]:
    names = [*claim.bars.columns, *claim.values.columns]
    running = hashlib.sha256(f"{claim.code.digest} {names}".encode())
    digests = []
    index, keys = claim.bars.index, [days(dates_of(claim.bars)).astype(float)]
    if index.nlevels > 1:
        keys.append(pd.util.hash_array(index.get_level_values(1).to_numpy()).astype(float))
    for rows in np.split(np.column_stack([*keys, claim.bars, claim.values]), claim.stops[:-1]):
        running.update(rows.tobytes())
        digests.append(running.hexdigest())
    return digests


def _batches(due: Rows, was_proved: Bools) -> list[Rows]:
    """In random order, so that stopping early leaves a fair sample. New dates go first."""
    newest_proved = np.flatnonzero(was_proved).max(initial=-1)
    shuffled = np.random.default_rng(SEED).permutation(due)
    rows = shuffled[np.argsort(shuffled < newest_proved, kind="stable")]
    return [rows[start : start + BATCH_DATES] for start in range(0, len(rows), BATCH_DATES)]


def _prove_batches(claim: Claim, batches: list[Rows], workers: Workers) -> list[Rows]:
    """Returns the batches that there was time for. The first shows how slow the function is."""
    started, done = time.monotonic(), 0
    while done < len(batches):
        spent = time.monotonic() - started
        if spent > BUDGET_SECONDS and done * BATCH_DATES >= MIN_SAMPLE:
            break
        if done and workers.count > 1 and spent / done * len(batches) > WORKER_SECONDS:
            turn = batches[done : done + workers.count]
            for wait in [workers.call(partial(claim.prove, rows)) for rows in turn]:
                wait()
            done += len(turn)
        else:
            claim.prove(batches[done])
            done += 1
    return batches[:done]


def _prove(claim: Claim, first_scored: date, memory: ProofMemory, workers: Workers) -> Figures:
    digests = _date_digests(claim)
    is_scored = dates_of(claim.bars).unique() >= pd.Timestamp(first_scored)
    was_proved = memory.recall(digests)
    is_proved = was_proved.copy()
    due = np.flatnonzero(is_scored & ~was_proved)
    for rows in _prove_batches(claim, _batches(due, was_proved), workers):
        is_proved[rows] = True
    memory.keep(digests, is_proved)
    return {
        "function": claim.code.label,
        "columns": claim.values.shape[1],
        "dates": int(is_scored.sum()),
        "proved": int((is_scored & is_proved).sum()),
        "proved_before": int((is_scored & was_proved).sum()),
    }


def _prove_asset(
    asset: AssetPlan, of_panel: list[Figures], memory: ProofMemory, workers: Workers
) -> list[Check]:
    first_scored = asset.pin.validation_start
    try:
        found = [_prove(claim, first_scored, memory, workers) for claim in asset.examples.claims]
    except UpdownError as error:
        raise type(error)(f"{asset.asset.name}: {error}") from error
    found += of_panel
    is_sample = any(each["proved"] < each["dates"] for each in found)
    return (
        [Check(CODE, "flagged" if is_sample else "passed", {"functions": found})] if found else []
    )


def prove_own_features(
    plan: Plan, memory: ProofMemory, workers: Workers, progress: Progress
) -> dict[str, list[Check]]:
    """Raise CheckFailed if an own feature looks ahead on a date of validation or of the test.

    Each asset gets one check, flagged if only a sample was proved, or none without own features.
    """
    assets, claims = plan.assets, plan.universe.recipes.claims
    if claims or any(asset.examples.claims for asset in assets):
        progress.stage("Proving the own features")
    first_scored = min(asset.pin.validation_start for asset in assets)
    of_panel = [_prove(claim, first_scored, memory, workers) for claim in claims]
    return {asset.asset.name: _prove_asset(asset, of_panel, memory, workers) for asset in assets}
