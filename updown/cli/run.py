"""`updown run`."""

import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from traceback import format_exception
from typing import Any

import updown
from updown.api.display import as_text
from updown.api.terminal_summary import (
    gist,
    mild_cautions,
    run_cautions,
    run_summary,
    validation_cautions,
    validation_summary,
)
from updown.cli.status import status_json
from updown.cli.terminal import progress_bar, say, show
from updown.data.notes import counted
from updown.data.reading.remarks import listed
from updown.study.plan.closed_test import SAID_BEFORE_FITTING

NOTES_ON_CALLS = 8


def _content(result: updown.RunResult) -> dict[str, Any]:
    record = result.record
    content = record.model_dump(mode="json") | {"run": str(result.folder)}
    if not result.is_new:
        content |= {"fits": 0, "fits_reused": record.fits + record.fits_reused}
    return content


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


def _notes(result: updown.RunResult, with_early: bool) -> list[str]:
    """How the files were read. Some of it is said early, before any fit."""
    first, *others = result.record.assets
    notes = [] if others else [n for n in result.saved.detail(first).notes if not n.is_flag]
    said = [n.message for n in notes if with_early or n.code not in SAID_BEFORE_FITTING]
    return [*(f"Note: {message}" for message in said), *_about_calls(result)]


def _say_if_old(result: updown.RunResult, label: str = "") -> None:
    if not result.is_new:
        say(f"{label}Nothing has changed since run {result.record.id}, so no new run was saved.")


def run(files: Sequence[str], out: Path, options: Mapping[str, Any], as_json: bool) -> None:
    """Make a run and print its verdicts. `options` are keywords of `updown.run`."""
    # A quant's own model may print, and stdout is kept for the result.
    with redirect_stdout(sys.stderr), progress_bar() as progress:
        result = updown.run(files, out, progress=progress, **options)
    _say_if_old(result)
    for line in [*_notes(result, with_early=False), *run_cautions(result.record)]:
        say(line)
    if as_json:
        print(json.dumps(_content(result), indent=1))
    else:
        show(as_text(run_summary(result.record)))
        show(f"Report: {out / result.folder.name / result.report.name}")


def _said_last_time(result: updown.RunResult) -> set[str]:
    """The notes of the study's last report, and those of its flags that bear on no verdict."""
    if (since := result.record.since) is None:
        return set()
    try:
        last = updown.open_run(result.folder.parent / since.run)
        return {*_notes(last, with_early=True), *mild_cautions(last.record)}
    except updown.UpdownError:
        return set()


def _say_news(runs: Mapping[str, updown.RunResult]) -> None:
    """What each run has to say, with one line for all that the last reports said too."""
    unchanged = {}
    for label, result in runs.items():
        _say_if_old(result, f"{label}: ")
        lines = [
            *_notes(result, with_early=bool(result.record.since)),
            *run_cautions(result.record),
        ]
        old = set(map(gist, _said_last_time(result)))
        for line in (each for each in lines if gist(each) not in old):
            say(f"{label}: {line}")
        if count := sum(gist(line) in old for line in lines):
            unchanged[label] = count
    if unchanged:
        each = ", ".join(f"{count} on {label}" for label, count in unchanged.items())
        say(f"Notes that are as in the last report: {each}.")


def run_all(files: Sequence[str], out: Path, options: Mapping[str, Any], as_json: bool) -> int:
    """Run several studies and print where the folder stands. Returns the exit code."""
    with redirect_stdout(sys.stderr), progress_bar() as progress:
        results = updown.run_all(files, out, progress=progress, **options)
    _say_news(results.runs)
    for label, error in results.failures.items():
        is_ours = isinstance(error, updown.UpdownError)
        say(f"Error: {label} was not run. {error if is_ours else ''.join(format_exception(error))}")
    status = updown.status(out) if results.runs else None
    if as_json:
        content = {
            "runs": {label: _content(result) for label, result in results.runs.items()},
            "failures": {label: str(error) for label, error in results.failures.items()},
            "status": status and status_json(status),
        }
        print(json.dumps(content, indent=1, default=str))
    elif status:
        for result in results.runs.values():
            show(f"Report: {out / result.folder.name / result.report.name}")
        show(f"\n{status}")
    codes = (2 if isinstance(e, updown.InputError) else 1 for e in results.failures.values())
    return max(codes, default=0)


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
