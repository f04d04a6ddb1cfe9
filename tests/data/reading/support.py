"""Small files written on the spot, and what the readers make of them."""

import pandas as pd

from tests.support import ROOT

FILES = ROOT / "tests/fixtures/files"


def lines(header, *rows):
    return "\n".join((header, *rows)) + "\n"


def dated(stamps, values=None, header="Date,Close", separator=","):
    values = values or [100.5 + number for number in range(len(stamps))]
    return lines(header, *(f"{s}{separator}{v}" for s, v in zip(stamps, values, strict=True)))


def weekdays(count, start="2024-01-08"):
    return list(pd.bdate_range(start, periods=count).strftime("%Y-%m-%d"))


def days(asset):
    frame = asset.bars if hasattr(asset, "bars") else asset.features
    return list(frame.index.strftime("%Y-%m-%d"))


def closes(asset):
    return asset.bars["close"].tolist()


def counts(asset):
    return {note.code: note.count for note in asset.notes}
