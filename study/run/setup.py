"""What a full run and a validation-only run share: the lock, the plan and the workers."""

from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TypeVar

from updown.data.errors import InputError
from updown.models.score_table import Method
from updown.study.compute.cache import Cache
from updown.study.compute.pruning import prune, use_by
from updown.study.compute.workers import LocalWorkers, Workers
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


@dataclass(frozen=True)
class Reading:
    """A request whose files have been read. In `study`, every file has a name."""

    request: Request
    study: Study
    method: Method
    inputs: Inputs


@dataclass(frozen=True)
class Folder:
    """What a runs folder holds while it is locked. Nothing new is dated `not_before` that day."""

    path: Path
    runs: list[SavedRun]
    ledger: list[Line]
    lost: list[Line]
    not_before: date


def workers_for(request: Request) -> Workers:
    """Workers, local or on a cluster. The caller closes them."""
    if request.scheduler:
        from updown.study.compute.cluster import ClusterWorkers

        return ClusterWorkers(request.scheduler)
    return LocalWorkers(request.jobs)


def prune_cache(setups: Sequence[tuple[Setup, bool]]) -> None:
    """Each setup comes with whether its run was saved. One that used no fit changes nothing."""
    used = {}
    for setup, is_saved in setups:
        plan, apart = setup.plan, {"name", "title", "data", "report"}
        settings = with_base_names(plan.study).model_dump(exclude=apart)
        if keys := setup.cache.used:
            used[use_by("run" if is_saved else "try", plan.name, settings, plan.as_of)] = keys
    if used:
        # The cache only saves time, so a failure to tidy it must hide no result or other error.
        with suppress(OSError):
            prune(setup.cache.folder, used, [run.record for run in setup.runs])


def read_request(request: Request) -> Reading:
    """Read a study's files, which needs no lock."""
    study, out = with_names(request.study), request.out
    if any((folder / RUN_FILE).exists() for folder in (out, out.parent)):
        raise InputError(f"{out} is inside a saved run, which is never changed. Use another --out.")
    return Reading(request, study, method_of(study), read_inputs(study, request.as_of))


@contextmanager
def held_folder(out: Path, progress: Progress) -> Iterator[Folder]:
    """Lock a runs folder until the caller is done, and read its ledger and its runs."""
    with holding(out, lambda: progress.note(f"Waiting for another run in {out} to finish.")):
        ledger = read_ledger(out)
        lost = lost_lines(out, ledger)
        runs, damaged = list_runs(out, open_bound)
        for reason in damaged.values():
            progress.note(f"Left out of the history: {reason}")
        not_before = date.min
        if (latest := latest_time([*ledger, *lost])) > datetime.now(UTC):
            not_before = latest.date()
            progress.note(
                f"The clock is behind the ledger, so this counts as {latest:%Y-%m-%d %H:%M} UTC."
            )
        yield Folder(out, runs, ledger, lost, not_before)


def plan_in(
    folder: Folder,
    reading: Reading,
    progress: Progress,
    needs_test: bool,
    among: Collection[str] = (),
) -> Setup:
    """Join a study to its history, and plan it. It takes over no history that it is run `among`."""
    request, study, inputs = reading.request, reading.study, reading.inputs
    own_name = study.name or request.default_name
    others = set(among) - {own_name}
    runs = [run for run in folder.runs if run.record.study not in others]
    directions = [directions_of(asset) for asset, _ in inputs.assets]
    sent = named_records(inputs.calls, study)
    history = history_of(runs, study, request.default_name, directions, sent)
    while history.runs and not is_whole(history.runs[0]):
        name = history.runs.pop(0).folder.name
        progress.note(f"Left out of the history: {name} is damaged; updown verify says how.")
    history.not_before = folder.not_before
    plan = make_plan(study, reading.method, inputs, history, request.as_of, needs_test)
    is_routine = bool(others and history.runs) and history.name == own_name
    if not is_routine:
        for line in early_notes((each.asset.name, each.examples) for each in plan.assets):
            progress.note(line)
    if history.runs and not is_routine:
        last = history.runs[0].record.as_of
        progress.note(f"Continuing the history of {history.name}, last reported as of {last}.")
    cache = Cache(own_folder(request.out, CACHE_FOLDER))
    return Setup(request, plan, inputs, folder.runs, folder.ledger, folder.lost, cache)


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
