"""`updown verify`."""

from pathlib import Path

import updown
from updown.cli.terminal import progress_bar, show


def verify(
    target: Path, refit: bool, trust_code: bool, trust: list[Path], jobs: int | None
) -> None:
    """Check a run or a PDF, and print what that does and does not prove."""
    with progress_bar() as progress:
        found = updown.verify(target, refit, trust_code, trust=trust, jobs=jobs, progress=progress)
    show(str(found))
