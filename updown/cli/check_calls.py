"""`updown check PRICES --calls FILE`: who calls, what each value means, and when calls start."""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from updown.api.arguments import study_from
from updown.api.frames import FrameFiles
from updown.cli.terminal import show
from updown.data.call_records import EMPTY
from updown.data.errors import InputError
from updown.data.notes import counted
from updown.data.reading.remarks import listed, quoted
from updown.study.plan.call_markets import call_market, study_days
from updown.study.plan.caller_names import named_records
from updown.study.plan.caller_plans import plan_caller
from updown.study.plan.earlier_deliveries import with_earlier_deliveries
from updown.study.plan.input_files import read_inputs, with_names
from updown.study.settings.recipe import universe_of
from updown.study.settings.schema import Study

FIRST_CALLS = 3
_CALLS = {"neutral": "no call", "empty": "no call", "target": "up if above the starting close"}


def check_calls(file: Path, keywords: dict[str, Any], name: str | None, as_json: bool) -> None:
    """Print how calls are read and placed. No outcome is shown, so it is no look at the test.

    `file` holds prices or a study, and `keywords` are those of `updown.run`.
    """
    data = {"path": file, "name": name} if name else file
    study, _ = study_from(data, keywords, FrameFiles(Path()))
    if not study.calls:
        raise InputError("The study has no [[calls]]. To check a file of prices, name that file.")
    found = _findings(with_names(study))
    if as_json:
        print(json.dumps(found, indent=2))
        return
    for read in found["files"]:
        show(read["file"])
        for each in read["values"]:
            value = "the number" if each["value"] == "numbers" else quoted(each["value"])
            call = _CALLS.get(each["call"], each["call"])
            show(f"  {each['column']}: {value} is {call} ({counted(each['cells'], 'row')})")
        if unpriced := read["unpriced"]:
            calls = counted(sum(unpriced.values()), "call")
            show(f"  Left out {calls} on tickers with no prices: {listed(list(unpriced))}.")
    for note in found["notes"]:
        show(f"  {note}")
    for whose, caller in found["callers"].items():
        statuses = ", ".join(f"{count:,} {status}" for status, count in caller["counts"].items())
        show(f"\n{whose}, on {listed(caller['assets'], 5)}: {statuses}")
        for call in caller["first_calls"]:
            span = "starts from the close of {start}, settles on {settled}".format(**call)
            span = span if call["settled"] else call["status"]
            show(f"  {call['date']}  {call['asset']}  {call['call']}: {span}")


def _findings(study: Study) -> dict[str, Any]:
    inputs = read_inputs(study, None)
    # A study's own features play no part here, and their code is not run.
    bare = Study(data=study.data, series=study.series, target=study.target)
    assets, dates = [asset for asset, _ in inputs.assets], study_days(inputs)
    recipes = universe_of(bare, assets, inputs.series, inputs.benchmark).recipes.of
    sent = with_earlier_deliveries(named_records(inputs.calls, study), [], {}, None)
    tables: dict[str, list[pd.DataFrame]] = {}
    of_files = [note.message for _, file in inputs.calls for note in file.notes]
    notes = list(of_files)
    kinds: dict[str, list[tuple[str, str, str]]] = {}
    for asset, entry in inputs.assets:
        try:
            market = call_market(asset, entry, inputs.series, recipes[asset.name], dates)
            for each in sent.get(asset.name, []):
                plan = plan_caller(each, market, None)
                tables.setdefault(each.name, []).append(plan.caller.placed.assign(asset=asset.name))
                for note in (note for note in plan.notes if note.message not in of_files):
                    kinds.setdefault(note.code, []).append((each.name, asset.name, note.message))
        except InputError as error:
            notes.append(f"{asset.name} cannot be scored: {error}")
    for (whose, where, message), *others in kinds.values():
        alike = f", and likewise {counted(len(others), 'other record')}" if others else ""
        notes.append(f"{whose} on {where}{alike}: {message}")
    files = [
        {"file": source.file, "values": list(map(asdict, file.meanings)), "unpriced": file.unpriced}
        for source, (_, file) in zip(
            [each for each in inputs.sources if each.role == "calls"], inputs.calls, strict=True
        )
    ]
    callers = {name: _caller(pd.concat(parts)) for name, parts in tables.items()}
    return {"files": files, "notes": notes, "callers": callers}


def _caller(placed: pd.DataFrame) -> dict[str, Any]:
    def day(stamp: pd.Timestamp) -> str | None:
        return None if pd.isna(stamp) else f"{stamp:%Y-%m-%d %H:%M}".removesuffix(" 00:00")

    first = placed[placed["call"] != EMPTY].sort_index(kind="stable").head(FIRST_CALLS)
    return {
        "assets": list(dict.fromkeys(placed["asset"])),
        "counts": dict(Counter(placed["status"]).most_common()),
        "first_calls": [
            {key: row[key] for key in ("asset", "call", "status")}
            | {key: day(row[key]) for key in ("date", "start", "settled")}
            for row in first.reset_index().to_dict("records")
        ],
    }
