"""`updown run`."""

import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import updown
from updown.api.display import as_text
from updown.api.terminal_summary import (
    run_cautions,
    run_summary,
    validation_cautions,
    validation_summary,
)
from updown.cli.terminal import progress_bar, say, show
from updown.study.plan.closed_test import SAID_BEFORE_FITTING


def _as_json(result: updown.RunResult) -> str:
    record = result.record
    content = record.model_dump(mode="json") | {"run": str(result.folder)}
    if not result.is_new:
        content |= {"fits": 0, "fits_reused": record.fits + record.fits_reused}
    return json.dumps(content, indent=1)


def run(files: Sequence[str], out: Path, options: Mapping[str, Any], as_json: bool) -> None:
    """Make a run and print its verdicts. `options` are keywords of `updown.run`."""
    # A quant's own model may print, and stdout is kept for the result.
    with redirect_stdout(sys.stderr), progress_bar() as progress:
        result = updown.run(files, out, progress=progress, **options)
    record = result.record
    if not result.is_new:
        say(f"Nothing has changed since run {record.id}, so no new run was saved.")
    if len(record.assets) == 1:
        for note in result.saved.detail(record.assets[0]).notes:
            if not note.is_flag and note.code not in SAID_BEFORE_FITTING:
                say(f"Note: {note.message}")
    for caution in run_cautions(record):
        say(caution)
    if as_json:
        print(_as_json(result))
    else:
        show(as_text(run_summary(record)))
        show(f"Report: {out / result.folder.name / result.report.name}")


def validate(files: Sequence[str], out: Path, options: Mapping[str, Any], as_json: bool) -> None:
    """Print the validation errors. `options` are keywords of `updown.validate`."""
    with redirect_stdout(sys.stderr), progress_bar() as progress:
        record = updown.validate(files, out, progress=progress, **options).record
    for caution in validation_cautions(record):
        say(caution)
    if as_json:
        print(json.dumps(record.model_dump(mode="json"), indent=1))
    else:
        show(as_text(validation_summary(record)))
