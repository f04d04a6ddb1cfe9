"""Whether a file that own code opens plainly holds an asset's later dates or closes."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

import numpy as np

from updown.data.arrays import Days, Floats, days
from updown.data.assets import Asset, ReadOptions
from updown.data.errors import InputError
from updown.data.reading.dates import read_dates
from updown.data.reading.files import opened
from updown.data.reading.layout import date_column
from updown.data.reading.numbers import numbers_or_gaps

# So many of an asset's dates or closes in a row are no accident, and no list of holidays or events.
RUN_ROWS = 8
MOST_ASSETS, MOST_BYTES = 5, 200_000_000
CLOSE_TOLERANCE = 1e-5
_FLOAT_LAYOUTS = [(size, offset) for size in (4, 8) for offset in range(size)]


def holds_rows_after(file: Path, day: date, assets: Sequence[Asset]) -> bool:
    """True of a table with numbers on later dates, or of any file with a run of later rows."""
    if file.stat().st_size > MOST_BYTES:
        return False
    if _is_table_after(file, day):
        return True
    content = file.read_bytes()
    for asset in assets[:MOST_ASSETS]:
        later = asset.prices[days(asset.prices.index) > np.datetime64(day)]
        for start in (0, len(later) // 2, len(later) - RUN_ROWS) if len(later) > RUN_ROWS else ():
            run = later.iloc[start : start + RUN_ROWS]
            if _holds_dates(content, days(run.index)):
                return True
            if "close" in run and _holds_closes(content, run["close"].to_numpy()):
                return True
    return False


def _is_table_after(file: Path, day: date) -> bool:
    options = ReadOptions()
    try:
        with opened(file, options) as sheet:
            column = date_column(sheet, options)
            others = [at for at, header in enumerate(sheet.headers) if header and at != column]
            is_later = read_dates(sheet, column, options).days > np.datetime64(day)
            numbers = (numbers_or_gaps(sheet, at, mark) for at in others for mark in ".,")
            return any(np.isfinite(each[is_later]).any() for each in numbers)
    except InputError:
        return False


def _holds_dates(content: bytes, run: Days) -> bool:
    """As text, which a database holds, or as the counts of time that numpy and pandas save."""
    counts = (run.astype(f"datetime64[{unit}]") for unit in ("D", "s", "ms", "us", "ns"))
    as_text = all(str(day).encode() in content for day in run)
    return as_text or any(each.tobytes() in content for each in counts)


def _holds_closes(content: bytes, run: Floats) -> bool:
    """As an array of floats, wherever in the file it starts. A close that rests proves nothing."""
    if len(set(run)) < RUN_ROWS / 2 or len(content) < run.nbytes:
        return False
    for size, offset in _FLOAT_LAYOUTS:
        values = np.frombuffer(content, f"<f{size}", (len(content) - offset) // size, offset)
        starts = np.arange(len(values) - RUN_ROWS + 1)
        with np.errstate(all="ignore"):
            for step, close in enumerate(run):
                starts = starts[np.abs(values[starts + step] / close - 1) < CLOSE_TOLERANCE]
        if len(starts):
            return True
    return False
