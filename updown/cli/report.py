"""`updown report`."""

import re
from pathlib import Path

from updown.api.output_files import free_paths, refuse_saved_runs
from updown.cli.terminal import show
from updown.data.errors import InputError
from updown.reporting.as_of_today import checked_afterwards
from updown.reporting.findings import review
from updown.reporting.paper import choose_asset, render_html
from updown.reporting.pdf import render_pdf
from updown.reporting.workbook import render_workbook
from updown.study.history.last_approved import with_todays_approval
from updown.study.store.runs_folder import replace_file
from updown.study.store.saved_run import SavedRun


def _slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", name)[:80].strip("-")


def report(run: SavedRun, out: Path | None, asset: str | None) -> None:
    """Write a saved run's paper as PDF, HTML and xlsx, and print the three paths."""
    run = with_todays_approval(run)
    record, chosen = run.record, choose_asset(run, asset)
    stem, later = _slug(record.id), review.remarks(record, chosen, checked_afterwards(run))
    out = Path(f"{stem}-report") if out is None else out
    if chosen and len(record.assets) > 1:
        # A name in another script leaves no slug, so its number stands in.
        stem += f"-{_slug(chosen.name) or record.assets.index(chosen) + 1}"
    try:
        refuse_saved_runs(out)
        out.mkdir(parents=True, exist_ok=True)
        contents = {
            "pdf": render_pdf(run, asset, later),
            "html": render_html(run, asset, later).encode(),
            "xlsx": render_workbook(run, asset, later),
        }
        for path, content in free_paths(out, stem, contents).items():
            if not path.exists():
                replace_file(path, content)
            show(str(path))
    except OSError as error:
        raise InputError(
            f"The report cannot be written to {out}: {error.strerror}. Choose another folder with "
            "--out."
        ) from error
