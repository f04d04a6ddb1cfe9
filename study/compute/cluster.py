"""The same tasks on a dask.distributed cluster. A task carries its rows, so no disk is shared."""

import pickle
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from functools import partial
from typing import Any

from updown.data.errors import InputError
from updown.models.conditions import one_thread
from updown.models.fitting import Task, run_here
from updown.study.compute.versions import run_versions
from updown.study.compute.workers import Pending, Result

CONNECT_SECONDS = 4
# A nanny restarts a dead worker well within this.
NO_WORKER_SECONDS = 30
# How often in that time a waiting job asks the scheduler. Each question costs this process time.
LOOKS_FOR_WORKERS = 5


def _versions() -> dict[str, str]:
    """What every machine must share. Jobs are pickled, so Python's own release matters too."""
    python = "{}.{}".format(*sys.version_info)
    return run_versions() | {"Python": python}


def _require_same(theirs: dict[str, str], ours: dict[str, str], who: str) -> None:
    for name, version in ours.items():
        if theirs.get(name) != version:
            raise InputError(
                f"{who} has {name} {theirs.get(name)}, and this machine has {version}, so their "
                "results could differ. Install the same updown and libraries on every worker."
            )


def _run_checked(job: bytes, expected: dict[str, str]) -> object:
    """Checks again, for a worker that joined after the run began.

    The job comes pickled, which spares the scheduler from unpacking it.
    """
    _require_same(_versions(), expected, "A worker")
    with one_thread():
        return pickle.loads(job)()


class ClusterWorkers:
    """The workers of a running cluster, once they are seen to have this machine's software."""

    is_remote = True

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise InputError(
                '--scheduler needs the dask extra. In the checkout, run: pip install ".[dask]"'
            ) from error
        self._address = address
        library: Any = distributed
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", library.versions.VersionMismatchWarning)
                self._client = library.Client(
                    address, timeout=CONNECT_SECONDS, set_as_default=False
                )
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address}. Check the address, and that it runs."
            ) from error
        warnings.filterwarnings("ignore", "Sending large graph")  # each job has rows of its own
        try:
            self._check_scheduler()
            self.count = self._check_workers()
        except BaseException:
            self.close()
            raise

    def _check_scheduler(self) -> None:
        try:
            self._client.run_on_scheduler(_versions)
        except Exception as error:  # it is whatever the import raised there
            raise InputError(
                f"The scheduler at {self._address} cannot load updown ({error}). Install the same "
                "updown there as on the workers, and start it again."
            ) from error

    def _check_workers(self) -> int:
        try:
            self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError as error:
            raise InputError(
                f"The scheduler at {self._address} has no worker. Start one with: "
                f"dask worker {self._address}"
            ) from error
        for worker, found in self._client.run(_versions, on_error="return").items():
            if isinstance(found, BaseException):
                raise InputError(f"The worker {worker} cannot load updown ({found}). Install it.")
            _require_same(found, _versions(), f"The worker {worker}")
        return int(sum(self._client.nthreads().values()))

    def expect(self, tasks: Sequence[Task]) -> None:
        """The cluster is already running."""

    def _lost(self, what: str) -> InputError:
        return InputError(
            f"The cluster at {self._address} {what}. Finished fits are kept: mend it and run again."
        )

    def submit(self, tasks: Sequence[Task]) -> Pending:
        """Send the tasks to one worker."""
        return self.call(partial(run_here, tasks))

    def call(self, job: Callable[[], Result]) -> Callable[[], Result]:
        """Send a job to a worker. Waiting for it raises InputError if the cluster is lost."""
        from distributed import KilledWorker

        if self._client.status != "running":
            raise self._lost("stopped answering")
        future = self._client.submit(_run_checked, pickle.dumps(job), _versions(), pure=False)

        def wait() -> Result:
            last_seen = time.monotonic()
            try:
                while time.monotonic() - last_seen < NO_WORKER_SECONDS:
                    try:
                        result: Result = future.result(
                            timeout=NO_WORKER_SECONDS / LOOKS_FOR_WORKERS
                        )
                    except TimeoutError:
                        if self._client.status == "running" and self._client.nthreads():
                            last_seen = time.monotonic()
                    else:
                        return result
            except KilledWorker as error:
                raise self._lost("lost several workers to one task") from error
            except (OSError, CancelledError) as error:
                raise self._lost("stopped answering") from error
            raise self._lost("has no worker left")

        return wait

    def close(self) -> None:
        """Disconnect, which cancels this run's jobs and leaves the cluster running."""
        self._client.close()
