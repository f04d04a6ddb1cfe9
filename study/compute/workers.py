"""Where tasks run on this machine, and the cache in front of them."""

import math
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import partial
from typing import Any, Protocol, TypeVar

from updown.data.errors import InputError
from updown.models.families import BUILT_IN
from updown.models.fitting import Fitted, Runner, Task, each_alone, run_here
from updown.study.compute.cache import Cache, task_keys
from updown.study.compute.pieces import split

THREAD_FRIENDLY = frozenset(name for name, family in BUILT_IN.items() if family.shares_threads)
# Each process must import the libraries again, which a handful of tasks does not repay.
MIN_TASKS_FOR_PROCESSES = 30
IDLE_SECONDS = 30
# Each message to a cluster costs milliseconds, here and in its scheduler.
MAX_TASKS_PER_MESSAGE = 15
TASKS_AHEAD_PER_WORKER = 12
# With no more tasks than this, the slowest one decides the time, as in a monthly rerun.
FEW_TASKS_PER_WORKER = 4
Pending = Callable[[], list[Fitted]]
Result = TypeVar("Result")


class Workers(Protocol):
    """Somewhere to run tasks, `count` at a time. Reaching one that `is_remote` takes time."""

    count: int
    is_remote: bool

    def expect(self, tasks: Sequence[Task]) -> None:
        """Hear of tasks before they are submitted."""

    def submit(self, tasks: Sequence[Task]) -> Pending:
        """Start some tasks on one worker, and return the function that waits for them."""

    def call(self, job: Callable[[], Result]) -> Callable[[], Result]:
        """Start any long job that can be pickled, and return the function that waits for it."""

    def close(self) -> None:
        """Stop at once. Functions that are still waiting raise."""


def _hold_interrupts() -> None:
    """Processes inherit this from the thread that starts them, so Ctrl-C cannot hit an import."""
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


def _start_process() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers
    os.dup2(2, 1)  # what a custom model prints must not mix with the result on stdout


def cores_for(jobs: int | None) -> int:
    """How many jobs to do at a time."""
    import joblib

    if jobs is not None and not (isinstance(jobs, int) and jobs >= 1):
        raise InputError(f"jobs is {jobs!r}. Give 1 or more, or leave it out to use all cores.")
    return min(jobs or joblib.cpu_count(), 4 * joblib.cpu_count())


class _Processes:
    """`count` processes, which are sent up to `ahead` jobs at a time. The rest wait here."""

    def __init__(self, count: int, ahead: int) -> None:
        from joblib.externals.loky import ProcessPoolExecutor

        self._pool = ProcessPoolExecutor(
            count,
            timeout=IDLE_SECONDS,  # so that workers do not outlive a killed run
            initializer=_start_process,
            env={"PYTHONSAFEPATH": "1"},  # the user's folder may hold a models.py
        )
        self._feeders = ThreadPoolExecutor(ahead, initializer=_hold_interrupts)
        self._sent: list[Future[Any]] = []
        self._is_closed = False
        self._lock = threading.Lock()

    def _run(self, job: Callable[[], Result]) -> Result:
        from joblib.externals.loky import BrokenProcessPool

        try:
            with self._lock:
                if self._is_closed:
                    raise CancelledError
                future: Future[Result] = self._pool.submit(job)
                self._sent = [*(each for each in self._sent if not each.done()), future]
            return future.result()
        except BrokenProcessPool as error:
            raise InputError(
                "A worker process died, perhaps for lack of memory. Finished fits are kept: "
                "run again with fewer --jobs."
            ) from error

    def submit(self, job: Callable[[], Result]) -> Future[Result]:
        return self._feeders.submit(self._run, job)

    def kill(self) -> None:
        with self._lock:
            self._is_closed = True
        self._feeders.shutdown(wait=False, cancel_futures=True)
        # loky prints a traceback if it is stopped with a job that it has not yet put in its queue.
        while not all(each.running() or each.done() for each in self._sent):
            time.sleep(0.001)
        self._pool.shutdown(kill_workers=True)


def _all_of(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    return [job() for job in jobs]


class SpareCores:
    """Processes that share some long jobs with this one, once they have had time to `prepare`.

    No job waits for a process to start, since this one does any that has not been taken.
    """

    def __init__(self, count: int, prepare: Callable[[], object] = object) -> None:
        self.count, self._processes = count, None
        if count:
            self._processes = _Processes(count, ahead=count)
            for _ in range(count):
                self._processes.submit(prepare)

    def share(self, jobs: Sequence[Callable[[], Result]]) -> list[Callable[[], Result]]:
        """For each job, the function that gives its result. Call them in order."""

        def offer(job: Callable[[], Result]) -> Callable[[], Result]:
            offered = self._processes.submit(job) if self._processes else None
            return lambda: job() if offered is None or offered.cancel() else offered.result()

        return [offer(job) for job in reversed(jobs)][::-1]

    def results(self, jobs: Sequence[Callable[[], Result]], most: int) -> Iterator[Result]:
        """The results of short jobs, which are shared out at once in batches of up to `most`."""
        size = max(1, min(most, math.ceil(len(jobs) / (self.count + 1))))
        batches = [partial(_all_of, jobs[at : at + size]) for at in range(0, len(jobs), size)]
        return (result for batch in self.share(batches) for result in batch())

    def close(self) -> None:
        """Kill the processes."""
        if self._processes:
            self._processes.kill()


class LocalWorkers:
    """Threads, which start at once; then processes, once there is enough work to repay them."""

    is_remote = False

    def __init__(self, jobs: int | None) -> None:
        self.count = cores_for(jobs)
        self._threads = ThreadPoolExecutor(self.count)
        self._processes: _Processes | None = None
        self._expected = 0
        self._is_closed = False
        self._lock = threading.Lock()

    def expect(self, tasks: Sequence[Task]) -> None:
        """Start the processes once enough work that threads cannot share has come."""
        is_slow = any(task.family.name not in THREAD_FRIENDLY for task in tasks)
        self._expect_slow_jobs(len(tasks) if is_slow else 0)

    def _expect_slow_jobs(self, count: int) -> None:
        with self._lock:
            if self._is_closed:
                raise CancelledError
            self._expected += count
            is_due = self.count > 1 and self._expected >= MIN_TASKS_FOR_PROCESSES
            if is_due and self._processes is None:
                # No more than this, so that loky's queue always has room for those it is sent.
                self._processes = _Processes(self.count, ahead=2 * self.count)

    def _start(self, job: Callable[[], Result]) -> Callable[[], Result]:
        return (self._processes or self._threads).submit(job).result

    def submit(self, tasks: Sequence[Task]) -> Pending:
        """Run the tasks in a process if there are processes, and else on a thread."""
        return self._start(partial(run_here, tasks))

    def call(self, job: Callable[[], Result]) -> Callable[[], Result]:
        """Run the job in a process, unless there is only one worker."""
        self._expect_slow_jobs(MIN_TASKS_FOR_PROCESSES)
        return self._start(job)

    def close(self) -> None:
        """Kill the processes, and wait for the tasks that threads have begun."""
        with self._lock:
            self._is_closed = True
        if self._processes:
            self._processes.kill()
        self._threads.shutdown(cancel_futures=True)


def _alone() -> "Fitter":
    return Fitter(LocalWorkers(1), None)


class Fitter:
    """Runs tasks past the cache or through it, and counts candidates. Threads may share one."""

    def __init__(
        self, workers: Workers, cache: Cache | None, on_done: Callable[[], None] = lambda: None
    ) -> None:
        self.workers, self._cache, self._on_done = workers, cache, on_done
        self.fits = self.reused = 0
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        """A copy in another process fits there, with no cache."""
        return _alone, ()

    def _stream(self, tasks: Sequence[Task]) -> Iterator[Fitted]:
        """Results in order. A few tasks are split, so that no worker stands idle."""
        self.workers.expect(tasks)
        count = self.workers.count
        if count == 1 or len(tasks) > FEW_TASKS_PER_WORKER * count:
            yield from self._send(tasks)
            return
        divided = [split(task) for task in tasks]
        results = self._send([task for pieces in divided for task in pieces.tasks])
        for pieces in divided:
            yield pieces.join([next(results) for _ in pieces.tasks])

    def _send(self, tasks: Sequence[Task]) -> Iterator[Fitted]:
        """Results in order, with only a few tasks' rows copied at any time."""
        size, count = 1, self.workers.count
        if self.workers.is_remote:
            size = max(1, min(MAX_TASKS_PER_MESSAGE, math.ceil(len(tasks) / count)))
        waiting: deque[Pending] = deque()
        for start in range(0, len(tasks), size):
            waiting.append(self.workers.submit(each_alone(tasks[start : start + size])))
            if len(waiting) >= max(2, TASKS_AHEAD_PER_WORKER // size) * count:
                yield from waiting.popleft()()
        while waiting:
            yield from waiting.popleft()()

    def uncached(self, tasks: Sequence[Task]) -> list[Fitted]:
        """Fit afresh, as the audit must. These fits are not counted."""
        return list(self._stream(tasks))

    def hand_over(self, job: Callable[[], Result]) -> Result:
        """Do a job on a cluster if there is one, so that this process does not hold it back.

        The job must read no file.
        """
        return self.workers.call(job)() if self.workers.is_remote else job()

    @property
    def afresh(self) -> Runner:
        """How a job that is handed over can fit afresh, wherever it is done."""
        return run_here if self.workers.is_remote else self.uncached

    def __call__(self, tasks: Sequence[Task]) -> list[Fitted]:
        keys = task_keys(tasks)
        cached = [self._cache.get(key) if self._cache else None for key in keys]
        fresh = self._stream([task for task, hit in zip(tasks, cached, strict=True) if not hit])
        results = []
        for key, hit in zip(keys, cached, strict=True):
            fitted = hit or next(fresh)
            if self._cache and not hit:
                self._cache.put(key, fitted)
            with self._lock:
                self.reused += len(fitted.scores) if hit else 0
                self.fits += 0 if hit else len(fitted.scores)
            results.append(fitted)
            self._on_done()
        return results
