"""`updown.run`, `updown.run_all` and `updown.validate`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

from updown.api.arguments import Data, PathLike, day_of, is_study_file, study_from
from updown.api.errors import system_error
from updown.api.frames import frame_files
from updown.api.host import as_guest
from updown.api.results import RunResult, RunResults, ValidationResult
from updown.data.errors import InputError
from updown.reporting.findings.flags import flag_message
from updown.study.progress import Progress
from updown.study.run.setup import Request
from updown.study.run.together import Outcomes, Reporter, run_studies, run_study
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


def _reporter() -> Reporter:
    """Fail before any fitting if no PDF could be made."""
    from updown.reporting.pdf import render_pdf, require_renderer

    require_renderer()
    return Reporter(render_pdf, flag_message, require_renderer)


def _with_checked_logo(request: Request) -> Request:
    from updown.reporting.logo import check_logo

    if request.study.report.logo:
        check_logo(Path(request.study.report.logo))
    return request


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
        outcome = run_study(_with_checked_logo(request), _reporter(), progress or Progress())
    return RunResult(outcome.run, outcome.is_new)


def run_all(
    studies: Sequence[PathLike],
    out: PathLike = "runs",
    as_of: date | str | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> RunResults:
    """Run several study files, which share the workers and enter the ledger together.

    It takes what `run` takes, and the keywords apply to every study. A study that fails raises
    nothing and stops no other: the result holds its error under `failures`.
    """
    paths = [studies] if isinstance(studies, str | os.PathLike) else studies
    labels = list({Path(path).expanduser().resolve(): str(path) for path in paths}.values())
    if not labels or not all(map(is_study_file, labels)):
        raise InputError("run_all takes a list of study files, whose names end in .toml.")
    if settings.get("name") or settings.get("calls"):
        raise InputError("A name and calls belong to one study. Set them in its study file.")
    folder, day, unread, requests = Path(out).expanduser(), day_of(as_of), Outcomes(), {}
    with as_guest(), frame_files() as files:
        for label in labels:
            with unread.trying(label):
                request = Request(*study_from(label, settings, files), folder, day, jobs, scheduler)
                requests[label] = _with_checked_logo(request)
        outcomes = run_studies(requests, _reporter(), progress or Progress())
    done, failed = outcomes.done, unread.failed | outcomes.failed
    failed |= {label: system_error(e) for label, e in failed.items() if isinstance(e, OSError)}
    return RunResults(
        {each: RunResult(done[each].run, done[each].is_new) for each in labels if each in done},
        {each: failed[each] for each in labels if each in failed},
    )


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
