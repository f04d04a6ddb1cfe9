"""The state of the process under which models are fitted, which is put back afterwards."""

import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController


@lru_cache(maxsize=1)
def _thread_pools(modules_imported: int) -> Any:
    """Sought again after any import, since it may have loaded another pool."""
    return ThreadpoolController()


class _SharedState:
    """BLAS pools and warning filters belong to the whole process, so the last to leave restores."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limited: set[str] = set()
        self._undo = ExitStack()

    def enter(self, pools: Any) -> None:
        with self._lock:
            if not self._users:
                self._undo.enter_context(warnings.catch_warnings())
            self._users += 1
            for pool in pools.lib_controllers:
                if pool.filepath not in self._limited:
                    self._limited.add(pool.filepath)
                    self._undo.callback(pool.set_num_threads, pool.num_threads)
                pool.set_num_threads(1)

    def leave(self) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limited.clear()
                self._undo.close()


_SHARED = _SharedState()


@contextmanager
def one_thread() -> Iterator[None]:
    """Hold the numerical libraries that are loaded to one thread, and restore warning filters.

    Tasks are the parallel unit, and one thread each keeps results the same for any job count.
    It may be nested, and used from several threads at once.
    """
    pools = _thread_pools(len(sys.modules))
    _SHARED.enter(pools.select(user_api="blas"))
    try:
        with pools.select(user_api="openmp").limit(limits=1):  # each thread has its own limit
            yield
    finally:
        _SHARED.leave()


@contextmanager
def scikit_learn(check_inputs: bool = False) -> Iterator[None]:
    """The conditions for a scikit-learn estimator. Enter it after importing the estimator."""
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning

    trusted = not check_inputs
    with one_thread(), config_context(assume_finite=trusted, skip_parameter_validation=trusted):
        warnings.filterwarnings("ignore", category=ConvergenceWarning)  # it becomes a flag
        yield
