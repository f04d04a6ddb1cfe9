"""`updown.run` and `updown.validate`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

from updown.api.arguments import Data, PathLike, day_of, study_from
from updown.api.frames import frame_files
from updown.api.host import as_guest
from updown.api.results import RunResult, ValidationResult
from updown.reporting.findings.flags import flag_message
from updown.study.progress import Progress
from updown.study.run.full_run import Reporter, run_study
from updown.study.run.setup import Request
from updown.study.run.validation import validate_study


@contextmanager
def _request(
    data: Data,
    out: PathLike,
    as_of: date | str | None,
    jobs: int | None,
    scheduler: str | None,
    settings: Mapping[str, Any],
) -> Iterator[Request]:
    with as_guest(), frame_files() as files:
        study, default_name = study_from(data, settings, files)
        folder = Path(out).expanduser()
        yield Request(study, default_name, folder, day_of(as_of), jobs, scheduler)


def run(
    data: Data,
    out: PathLike = "runs",
    as_of: date | str | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> RunResult:
    """Test every model, and save the run with its PDF in the folder `out`.

    `data` is a study file, a data file or a DataFrame. Several assets can be a list of files or a
    dict of DataFrames by name. With `as_of`, only what was known on that date is used. `jobs` is
    the number of cores, and `scheduler` the address of a Dask cluster to fit on instead.

    Any other keyword is a key or table of the study file, and overrides it, as in
    `models={"use": ["knn", "ridge"]}`. A DataFrame may stand wherever a data file's path would.

    The run opens the test, so the ledger in `out` counts it as an attempt.
    """
    with _request(data, out, as_of, jobs, scheduler, settings) as request:
        from updown.reporting.logo import check_logo
        from updown.reporting.pdf import render_pdf, require_renderer

        require_renderer()
        if request.study.report.logo:
            check_logo(Path(request.study.report.logo))
        outcome = run_study(request, Reporter(render_pdf, flag_message), progress or Progress())
    return RunResult(outcome.run, outcome.is_new)


def validate(
    data: Data,
    out: PathLike = "runs",
    as_of: date | str | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> ValidationResult:
    """Compare settings on the validation dates, and leave the test closed.

    It takes what `run` takes. No run is saved, but the ledger in `out` records the try.
    """
    with _request(data, out, as_of, jobs, scheduler, settings) as request:
        return ValidationResult(validate_study(request, progress or Progress()))
