"""What a full run and a validation-only run share: the lock, the plan and the workers."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TypeVar

from updown.data.errors import InputError
from updown.study.compute.cache import Cache
from updown.study.compute.pruning import prune, use_by
from updown.study.compute.workers import Fitter, LocalWorkers, Workers
from updown.study.format.fingerprint import directions_of
from updown.study.ledger.binding import open_bound
from updown.study.ledger.chain import lost_lines, read_ledger
from updown.study.ledger.lines import Line, latest_time
from updown.study.ledger.reviews import Reviews
from updown.study.plan.asset_plans import make_plan
from updown.study.plan.caller_names import named_records
from updown.study.plan.closed_test import early_notes
from updown.study.plan.earlier_runs import history_of
from updown.study.plan.input_files import Inputs, read_inputs, with_base_names, with_names
from updown.study.plan.plan import Plan
from updown.study.progress import Progress
from updown.study.settings.method import method_of
from updown.study.settings.schema import Study
from updown.study.store.hashes import is_whole
from updown.study.store.runs_folder import CACHE_FOLDER, holding
from updown.study.store.saved_run import RUN_FILE, SavedRun, list_runs
from updown.study.store.sharing import own_folder

Result = TypeVar("Result")
# A cluster also checks and describes each asset, on one worker, so it needs more of them at once.
LOCAL_WORKERS_PER_ASSET, REMOTE_WORKERS_PER_ASSET = 16, 2


@dataclass(frozen=True)
class Request:
    """What a caller asks for. `default_name` names the history if the study does not."""

    study: Study
    default_name: str
    out: Path
    as_of: date | None = None
    jobs: int | None = None
    scheduler: str | None = None


@dataclass(frozen=True)
class Setup:
    """A planned run, with the runs and the ledger that its folder holds, and any `lost` lines."""

    request: Request
    plan: Plan
    inputs: Inputs
    runs: list[SavedRun]
    ledger: list[Line]
    lost: list[Line]
    cache: Cache

    @property
    def reviews(self) -> Reviews:
        """The reviewers' decisions so far."""
        return Reviews(self.ledger, self.lost)

    @contextmanager
    def fitting(self, progress: Progress) -> Iterator[Fitter]:
        """Workers, local or on a cluster, behind the folder's cache. They stop afterwards."""
        with closing(_workers_for(self.request)) as workers:
            yield Fitter(workers, self.cache, progress.advance)


def _workers_for(request: Request) -> Workers:
    if request.scheduler:
        from updown.study.compute.cluster import ClusterWorkers

        return ClusterWorkers(request.scheduler)
    return LocalWorkers(request.jobs)


def _prune_cache(setup: Setup, is_saved_run: bool) -> None:
    """A run that was there already has used nothing, and leaves the cache as it is."""
    if not setup.cache.used:
        return
    plan = setup.plan
    settings = with_base_names(plan.study).model_dump(exclude={"name", "title", "data", "report"})
    use = use_by("run" if is_saved_run else "try", plan.name, settings, plan.as_of)
    # The cache only saves time, so a failure to tidy it must not hide a result or another error.
    with suppress(OSError):
        prune(setup.cache, use, [run.record for run in setup.runs])


@contextmanager
def set_up(request: Request, progress: Progress, needs_test: bool) -> Iterator[Setup]:
    """Read the inputs and plan the run, holding the runs folder until the caller is done."""
    study, out = with_names(request.study), request.out
    if any((folder / RUN_FILE).exists() for folder in (out, out.parent)):
        raise InputError(f"{out} is inside a saved run, which is never changed. Use another --out.")
    method = method_of(study)
    inputs = read_inputs(study, request.as_of)
    with holding(out, lambda: progress.note(f"Waiting for another run in {out} to finish.")):
        ledger = read_ledger(out)
        lost = lost_lines(out, ledger)
        runs, damaged = list_runs(out, open_bound)
        for reason in damaged.values():
            progress.note(f"Left out of the history: {reason}")
        directions = [directions_of(asset) for asset, _ in inputs.assets]
        sent = named_records(inputs.calls, study)
        history = history_of(runs, study, request.default_name, directions, sent)
        while history.runs and not is_whole(history.runs[0]):
            name = history.runs.pop(0).folder.name
            progress.note(f"Left out of the history: {name} is damaged; updown verify says how.")
        if (latest := latest_time([*ledger, *lost])) > datetime.now(UTC):
            history.not_before = latest.date()
            progress.note(
                f"The clock is behind the ledger, so this counts as {latest:%Y-%m-%d %H:%M} UTC."
            )
        plan = make_plan(study, method, inputs, history, request.as_of, needs_test)
        for line in early_notes((each.asset.name, each.examples) for each in plan.assets):
            progress.note(line)
        if history.runs:
            last = history.runs[0].record.as_of
            progress.note(f"Continuing the history of {history.name}, last reported as of {last}.")
        setup = Setup(
            request, plan, inputs, runs, ledger, lost, Cache(own_folder(out, CACHE_FOLDER))
        )
        is_finished = False
        try:
            yield setup
            is_finished = True
        finally:
            _prune_cache(setup, is_saved_run=needs_test and is_finished)


def in_order(jobs: Sequence[Callable[[], Result]], workers: Workers) -> Iterator[Result]:
    """Drive a few assets at once, so that workers stay busy while one is being described."""
    per_asset = REMOTE_WORKERS_PER_ASSET if workers.is_remote else LOCAL_WORKERS_PER_ASSET
    width = 2 + workers.count // per_asset
    if workers.count == 1 or len(jobs) == 1:
        yield from (job() for job in jobs)
        return
    drivers = ThreadPoolExecutor(width)
    try:
        yield from drivers.map(lambda job: job(), jobs)
    finally:
        drivers.shutdown(wait=False, cancel_futures=True)
