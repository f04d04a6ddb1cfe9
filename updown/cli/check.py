"""`updown check`: how a file is read, and what was repaired."""

import csv
import json
import math
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from updown.cli.terminal import plain, say, show
from updown.data.assets import Asset, OutsideSeries, Prices, ReadOptions
from updown.data.notes import Note, counted
from updown.data.reading import Reading, VintageFile, read_assets, read_series
from updown.data.reading.remarks import first_examples
from updown.study.format.formula_escaping import as_text
from updown.study.plan.default_calendar import shortage

BAR = ["open", "high", "low", "close"]
Output = Literal["text", "json", "csv"]


def check(path: Path, options: ReadOptions, output: Output) -> None:
    """Print how a file is read: in words, as JSON, or as the cleaned rows."""
    try:
        reading = read_assets(path, options)
    except VintageFile:
        if output == "csv":
            raise
        series = read_series(path, options, lag_days=None, before_close=True, as_of=None)
        _show_vintages(series, output)
        return
    if output == "json":
        print(json.dumps(_as_json(reading), indent=2))
    elif output == "csv":
        _write_rows(reading)
    else:
        _describe(path, reading)


def _as_json(reading: Reading) -> dict[str, Any]:
    assets = [
        {"name": asset.name, "frequency": asset.frequency}
        | asdict(reading.printed[asset.name])
        | {"shortage": shortage(asset)}
        for asset in reading.assets
    ]
    notes = [{"asset": asset.name} | asdict(n) for asset in reading.assets for n in asset.notes]
    return {
        "assets": assets,
        "notes": notes,
        "unreadable": reading.unreadable,
        "understood": reading.understood,
    }


def _describe(path: Path, reading: Reading) -> None:
    show(path.name.encode(errors="surrogateescape").decode(errors="replace"))
    width = max(map(len, reading.understood))
    for what, how in reading.understood.items():
        show(f"  {what.capitalize():{width}}  {how}")
    shared = _shared_notes(reading)
    if shared:
        show(f"\nAll {counted(len(reading.assets), 'asset')}:")
    for line in shared:
        show(f"  {line}")
    for asset in reading.assets:
        printed = reading.printed[asset.name]
        extent = f"{printed.first_date} to {printed.last_date}"
        show(f"\n{asset.name}: {counted(printed.rows, f'{asset.frequency} row')}, {extent}")
        if printed.first_close is not None:
            show(f"  First close {printed.first_close:.10g}, last close {printed.last_close:.10g}.")
        for line in map(_worded, asset.notes):
            if line not in shared:
                show(f"  {line}")
        if not asset.notes:
            show("  Nothing needed repair.")
        lack = shortage(asset)
        show(f"  Cannot be run: {lack}" if lack else "  There is enough history for a run.")
    for name, reason in reading.unreadable.items():
        show(f"\n{name}: left out. {reason}")


def _shared_notes(reading: Reading) -> list[str]:
    """What holds for every one of several assets, and so is said once."""
    if len(reading.assets) < 2:
        return []
    first, *others = ([*map(_worded, asset.notes)] for asset in reading.assets)
    return [line for line in first if all(line in lines for lines in others)]


def _worded(note: Note) -> str:
    examples = ", ".join(first_examples(note.examples))
    first = "" if examples in note.message else f" First: {examples}."
    return f"{'Flag' if note.is_flag else 'Note'} {note.code}: {note.message}{first}"


def _write_rows(reading: Reading) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    for number, asset in enumerate(reading.assets):
        header, columns = _columns(asset)
        if number == 0:
            writer.writerow(["asset", "date", *map(_cell, header)])
        name = _cell(asset.name)
        writer.writerows([name, *row] for row in zip(*columns, strict=True))
        for note in asset.notes:
            say(f"{asset.name}: {_worded(note)}")
    for name, reason in reading.unreadable.items():
        say(f"{name}: left out. {reason}")


def _cell(text: str) -> str:
    return as_text(plain(text))


def _columns(asset: Asset) -> tuple[list[str], list[list[str]]]:
    """The header after the date, and every column's cells from the date on."""
    frame = asset.bars.reindex(columns=BAR) if isinstance(asset, Prices) else asset.features
    columns = [list(frame.index.to_numpy("datetime64[D]").astype(str))]
    columns += [["" if math.isnan(v) else repr(v) for v in frame[name].tolist()] for name in frame]
    if isinstance(asset, Prices):
        return BAR, columns
    columns.append(["" if math.isnan(label) else f"{label:.0f}" for label in asset.label])
    columns.append(asset.known_on.dt.strftime("%Y-%m-%d").fillna("").tolist())
    return [*frame.columns, "label", "label_known_on"], columns


def _show_vintages(series: OutsideSeries, output: Output) -> None:
    periods, vintages = series.releases["period"].dt.date, series.releases["usable_from"].dt.date
    facts = {
        "name": series.name,
        "periods": periods.nunique(),
        "first_period": str(periods.min()),
        "last_period": str(periods.max()),
        "vintages": vintages.nunique(),
        "first_vintage": str(vintages.min()),
        "last_vintage": str(vintages.max()),
    }
    if output == "json":
        notes = [asdict(note) for note in series.notes]
        print(json.dumps({"assets": [], "series": facts, "notes": notes}, indent=2))
        return
    show(
        "{name}: an outside series. List it under [[series]] in a study.\n"
        "  {periods:,} periods, ending {first_period} to {last_period}.\n"
        "  {vintages:,} vintages, published {first_vintage} to {last_vintage}.".format(**facts)
    )
    for note in series.notes:
        show(f"  {_worded(note)}")
