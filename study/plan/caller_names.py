"""Which asset each record of a calls file is about, and what its caller is called."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from updown.data.call_records import CallRecord
from updown.data.errors import InputError
from updown.data.notes import Note, counted
from updown.data.reading.files import name_of
from updown.data.reading.remarks import listed, quoted
from updown.data.reading.vendors import folded
from updown.study.format.run_json import BASELINE_TO_DATE
from updown.study.settings.schema import BUILT_IN_NAMES, CallsEntry, Study

MOST_CALLERS, LONGEST_NAME = 200, 60


@dataclass(frozen=True)
class SentRecord:
    """One caller's calls on one asset, as this run's file has them: perhaps none.

    `starts` is the caller's first date in the file, on any asset. `kept` holds the calls of its
    earlier deliveries.
    """

    name: str
    asset: str
    entry: CallsEntry
    record: CallRecord
    starts: pd.Timestamp
    kept: pd.DataFrame | None = None


def named_records(
    files: Sequence[tuple[CallsEntry, Sequence[CallRecord]]], assets: Sequence[str], study: Study
) -> list[SentRecord]:
    """The records of all the study's calls files, each with the name of its caller and asset."""
    sent = [each for entry, records in files for each in _named(records, entry, assets, study)]
    _require_distinct(sent)
    return sent


def _named(
    records: Sequence[CallRecord], entry: CallsEntry, assets: Sequence[str], study: Study
) -> list[SentRecord]:
    """One file's records, each with its caller's name and its asset among `assets`."""
    path = Path(entry.path)
    by_name = {folded(name): name for name in assets} | {name: name for name in assets}

    def asset_of(ticker: str) -> str | None:
        return by_name.get(ticker) or by_name.get(folded(ticker))

    has_tickers = any(record.ticker for record in records)
    if not has_tickers and any(asset_of(record.caller) for record in records if record.caller):
        records = [replace(record, caller="", ticker=record.caller) for record in records]
    tickers = list(dict.fromkeys(record.ticker for record in records))
    found = {ticker: asset_of(ticker) for ticker in tickers}
    if len(assets) == len(tickers) == 1:
        found = {tickers[0]: assets[0]}
    elif tickers == [""]:
        raise InputError(
            f"{path.name}: the study has {len(assets):,} assets, and the file does not say which "
            "it calls. Add a ticker column, or head each column of calls with its asset's name."
        )
    elif "" in tickers:
        raise InputError(f"{path.name}: some calls have no ticker. Fill it in on every row.")
    unknown = [ticker for ticker, asset in found.items() if asset is None]
    if len(unknown) == len(tickers):
        raise InputError(
            f"{path.name}: its tickers are {listed(tickers)}, and the study's assets are "
            f"{listed(assets)}. Give the prices the name of their ticker, with name under [[data]]."
        )
    message = f"Left out {counted(len(unknown), 'ticker')} with no prices: {listed(unknown)}."
    notes = (Note("unpriced-tickers", message, len(unknown)),) if unknown else ()
    taken = {*BUILT_IN_NAMES, BASELINE_TO_DATE, *(each.name for each in study.models.custom)}
    starts: dict[str, pd.Timestamp] = {}
    for record in sorted(records, key=lambda record: record.calls.index[0]):
        starts.setdefault(record.caller, record.calls.index[0])
    return [
        SentRecord(
            _caller_name(record.caller, entry.name, name_of(path), taken),
            asset,
            entry,
            replace(record, notes=(*record.notes, *notes)),
            starts[record.caller],
        )
        for record in records
        if (asset := found[record.ticker])
    ]


def _caller_name(own: str, given: str | None, stem: str, taken: set[str]) -> str:
    """A name that no model has, and that a spreadsheet would not take for a formula."""
    # A run names an entry after its file where it has to number the copy, as in 2-calls.csv.
    is_file_name = f"-{stem}".endswith(f"-{given}")
    name = f"{given} {own}" if given and own and not is_file_name else own or given or stem
    name = " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", name).split()).lstrip("=+-@' ")[:LONGEST_NAME]
    return f"{name} calls".strip() if not name or name in taken else name


def _require_distinct(sent: Sequence[SentRecord]) -> None:
    """Refuse two records of one name on one asset, and more callers than a paper can show."""
    for (name, asset), count in Counter((each.name, each.asset) for each in sent).items():
        if count > 1:
            raise InputError(
                f"{count} records of calls on {asset} are called {quoted(name)}. Give each its own "
                "name under [[calls]], or its own header."
            )
    if (callers := len({each.name for each in sent})) > MOST_CALLERS:
        raise InputError(f"The limit is {MOST_CALLERS} callers in a run, and this has {callers:,}.")
