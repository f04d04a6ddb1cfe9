"""`updown report`."""

import re
from itertools import count
from pathlib import Path

from updown.cli.terminal import show
from updown.data.errors import InputError
from updown.reporting.as_of_today import checked_afterwards
from updown.reporting.findings import review
from updown.reporting.paper import choose_asset, render_html
from updown.reporting.pdf import render_pdf
from updown.reporting.workbook import render_workbook
from updown.study.history.last_approved import with_todays_approval
from updown.study.store.runs_folder import replace_file
from updown.study.store.saved_run import RUN_FILE, SUMS_FILE, SavedRun


def _slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", name)[:80].strip("-")


def _refuse_saved_runs(out: Path) -> None:
    for folder in (out.resolve(), *out.resolve().parents):
        if (folder / RUN_FILE).is_file() and (folder / SUMS_FILE).is_file():
            raise InputError(
                f"{out} is inside the saved run {folder.name}, which must never change. "
                "Choose another folder with --out."
            )


def _free_paths(out: Path, stem: str, contents: dict[str, bytes]) -> dict[Path, bytes]:
    """An earlier copy may since have been signed or annotated, so a different one is kept."""
    stems = (stem if copy == 1 else f"{stem}-copy-{copy}" for copy in count(1))
    choices = ({out / f"{s}.{kind}": content for kind, content in contents.items()} for s in stems)
    return next(
        files
        for files in choices
        if all(not path.exists() or path.read_bytes() == content for path, content in files.items())
    )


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
        _refuse_saved_runs(out)
        out.mkdir(parents=True, exist_ok=True)
        contents = {
            "pdf": render_pdf(run, asset, later),
            "html": render_html(run, asset, later).encode(),
            "xlsx": render_workbook(run, asset, later),
        }
        for path, content in _free_paths(out, stem, contents).items():
            if not path.exists():
                replace_file(path, content)
            show(str(path))
    except OSError as error:
        raise InputError(
            f"The report cannot be written to {out}: {error.strerror}. Choose another folder with "
            "--out."
        ) from error
