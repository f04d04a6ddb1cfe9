"""Walk-forward direction classification. Direction accuracy does not imply portfolio profit.

`run` tests models and saves the run, `validate` compares settings without opening the test,
`open_run`, `verify` and `approve` take a saved run, and `read` shows a file as updown reads it.
`status` and `pack` take every study of a folder, and `mend` rebuilds its ledger. Each is imported
when it is first used, so that `import updown` is quick.
"""

import warnings
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from updown.api.approving import Approval, approve
    from updown.api.locating import open_run
    from updown.api.meeting import Status, pack, status
    from updown.api.mending import Mending, mend
    from updown.api.reading import read
    from updown.api.results import RunResult, RunResults, ValidationResult
    from updown.api.running import run, run_all, validate
    from updown.api.verifying import Verification, verify
    from updown.data.errors import CheckFailed, InputError, UpdownError
    from updown.study.progress import Progress

__all__ = [
    "Approval",
    "CheckFailed",
    "InputError",
    "Mending",
    "Progress",
    "RunResult",
    "RunResults",
    "Status",
    "UpdownError",
    "ValidationResult",
    "Verification",
    "approve",
    "mend",
    "open_run",
    "pack",
    "read",
    "run",
    "run_all",
    "status",
    "validate",
    "verify",
]

_HOMES = {
    "Approval": "api.approving",
    "CheckFailed": "data.errors",
    "InputError": "data.errors",
    "Mending": "api.mending",
    "Progress": "study.progress",
    "RunResult": "api.results",
    "RunResults": "api.results",
    "Status": "api.meeting",
    "UpdownError": "data.errors",
    "ValidationResult": "api.results",
    "Verification": "api.verifying",
    "approve": "api.approving",
    "mend": "api.mending",
    "open_run": "api.locating",
    "pack": "api.meeting",
    "read": "api.reading",
    "run": "api.running",
    "run_all": "api.running",
    "status": "api.meeting",
    "validate": "api.running",
    "verify": "api.verifying",
}

if not TYPE_CHECKING:  # A type checker would take any misspelt name for one of these.

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'updown' has no attribute {name!r}")
        with warnings.catch_warnings():  # some libraries add filters as they are imported
            return getattr(import_module(f"updown.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
