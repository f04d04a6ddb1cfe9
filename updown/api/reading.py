"""`updown.read`."""

from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from updown.api.arguments import PathLike, day_of, study_from
from updown.api.frames import Frame, frame_files
from updown.api.host import as_guest
from updown.data.assets import SUPPLIED_PREFIX, Asset
from updown.data.errors import InputError
from updown.data.reading import VintageFile, read_assets, read_series
from updown.study.plan.input_files import read_options


def _rows(asset: Asset) -> pd.DataFrame:
    rows = asset.rows.rename(columns=lambda name: name.removeprefix(SUPPLIED_PREFIX))
    return rows.rename_axis("date")


def read(
    data: "PathLike | Frame",
    as_of: date | str | None = None,
    *,
    horizon: int | None = None,
    **keys: Any,
) -> pd.DataFrame:
    """The cleaned rows of a data file or DataFrame, by date, as a run would use them.

    The keywords are those of `[[data]]`, such as `sheet` or `label`. A file of several assets gains
    an `asset` column, and a file of vintages gives its releases. The frame's `attrs["notes"]` lists
    what was repaired or left out. Nothing is fitted or written.
    """
    with as_guest(), frame_files() as files:
        study, _ = study_from({"path": data} | keys, {"target": {"horizon": horizon}}, files)
        if len(study.data) > 1 or str(data).lower().endswith(".toml"):
            raise InputError(f"{data} is not one data file. Read each of its files by name.")
        path, options = Path(study.data[0].path), read_options(study.data[0], horizon)
        try:
            reading = read_assets(path, options, day_of(as_of))
        except VintageFile:
            series = read_series(
                path, options, lag_days=None, before_close=False, as_of=day_of(as_of)
            )
            series.releases.attrs["notes"] = [note.message for note in series.notes]
            return series.releases
    if len(reading.assets) + len(reading.unreadable) == 1:
        rows = _rows(reading.assets[0])
        rows.attrs["notes"] = [note.message for note in reading.assets[0].notes]
        return rows
    by_name = {asset.name: _rows(asset) for asset in reading.assets}
    rows = pd.concat(by_name, names=["asset"]).reset_index("asset")
    rows.attrs["notes"] = [
        *(f"{asset.name}: {note.message}" for asset in reading.assets for note in asset.notes),
        *(f"{name} was left out. {reason}" for name, reason in reading.unreadable.items()),
    ]
    return rows
