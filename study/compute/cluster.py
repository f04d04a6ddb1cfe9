"""The same tasks on a dask.distributed cluster. A task carries its rows, so no disk is shared."""

import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from functools import partial
from typing import Any

from updown.data.errors import InputError
from updown.models.fitting import Task, run_task
from updown.study.compute.versions import fitting_versions
from updown.study.compute.workers import Pending, Result

CONNECT_SECONDS = 4
# A nanny restarts a dead worker well within this.
NO_WORKER_SECONDS = 30


def _require_same(theirs: dict[str, str], ours: dict[str, str], who: str) -> None:
    for name, version in ours.items():
        if theirs.get(name) != version:
            raise InputError(
                f"{who} has {name} {theirs.get(name)}, and this machine has {version}, so their "
                "results could differ. Install the same updown and libraries on every worker."
            )


def _run_checked(job: Callable[[], Result], expected: dict[str, str]) -> Result:
    """Checks again, for a worker that joined after the run began."""
    _require_same(fitting_versions(), expected, "A worker")
    return job()


class ClusterWorkers:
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
        try:
            self.count = self._check_workers()
        except BaseException:
            self.close()
            raise

    def _check_workers(self) -> int:
        try:
            self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError as error:
            raise InputError(
                f"The scheduler at {self._address} has no worker. Start one with: "
                f"dask worker {self._address}"
            ) from error
        for worker, found in self._client.run(fitting_versions, on_error="return").items():
            if isinstance(found, BaseException):
                raise InputError(f"The worker {worker} cannot load updown ({found}). Install it.")
            _require_same(found, fitting_versions(), f"The worker {worker}")
        return int(sum(self._client.nthreads().values()))

    def expect(self, tasks: Sequence[Task]) -> None:
        """The cluster is already running."""

    def _lost(self, what: str) -> InputError:
        return InputError(
            f"The cluster at {self._address} {what}. Finished fits are kept: mend it and run again."
        )

    def submit(self, task: Task) -> Pending:
        return self.call(partial(run_task, task))

    def call(self, job: Callable[[], Result]) -> Callable[[], Result]:
        from distributed import KilledWorker

        if self._client.status != "running":
            raise self._lost("stopped answering")
        future = self._client.submit(_run_checked, job, fitting_versions(), pure=False)

        def wait() -> Result:
            last_seen = time.monotonic()
            try:
                while time.monotonic() - last_seen < NO_WORKER_SECONDS:
                    try:
                        result: Result = future.result(timeout=2)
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
        self._client.close()
