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
from updown.data.notes import counted
from updown.data.reading.remarks import listed
from updown.study.plan.closed_test import SAID_BEFORE_FITTING

NOTES_ON_CALLS = 8


def _as_json(result: updown.RunResult) -> str:
    record = result.record
    content = record.model_dump(mode="json") | {"run": str(result.folder)}
    if not result.is_new:
        content |= {"fits": 0, "fits_reused": record.fits + record.fits_reused}
    return json.dumps(content, indent=1)


def _about_calls(result: updown.RunResult) -> list[str]:
    """In brief, who was found and how their calls were read and placed."""
    record = result.record
    if not record.outside_records:
        return []
    names = list(dict.fromkeys(each.caller for each in record.outside_records))
    lines = [f"Found the calls of {listed(names)}."]
    asset = next(asset for asset in record.assets if asset.records)
    notes = (n for own in result.saved.detail(asset).callers.values() for n in own.notes)
    lines += list(dict.fromkeys(note.message for note in notes))[:NOTES_ON_CALLS]
    scored = result.saved.calls(asset).dropna(subset="settled").sort_values("start", kind="stable")
    first = scored.iloc[0]
    lines.append(
        f"The first call on {asset.name}, dated {first['date']:%Y-%m-%d}, is scored from the close "
        f"of {first['start']:%Y-%m-%d} to that of {first['settled']:%Y-%m-%d}."
    )
    for source in (source for source in record.sources if source.unpriced):
        calls = counted(sum(source.unpriced.values()), "call")
        lines.append(
            f"Left out {calls} on tickers with no prices: {listed(list(source.unpriced))}."
        )
    return [f"Note: {line}" for line in lines]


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
    for line in _about_calls(result):
        say(line)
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
