"""What the caller of each record in a file of calls is called."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pandas as pd

from updown.data.call_records import CallFile, CallRecord
from updown.data.errors import InputError
from updown.data.reading.files import name_of
from updown.data.reading.remarks import quoted
from updown.study.format.run_json import BASELINE_TO_DATE
from updown.study.settings.schema import BUILT_IN_NAMES, CallsEntry, Study

MOST_CALLERS, LONGEST_NAME = 200, 60
# Two managers' files may both have such a name.
NOBODY_IN_PARTICULAR = {"calls", "manager", "signals", "views", "ratings", "record", "forecasts"}


@dataclass(frozen=True)
class SentRecord:
    """One caller's calls on one asset, as this run's file has them: perhaps none.

    `starts` is the caller's first date in the file, on any asset. `kept` holds the calls of its
    earlier deliveries. No call can be dated after `latest`.
    """

    name: str
    asset: str
    entry: CallsEntry
    record: CallRecord
    starts: pd.Timestamp
    kept: pd.DataFrame | None = None
    latest: date = date.max


def named_records(files: Sequence[tuple[CallsEntry, CallFile]], study: Study) -> list[SentRecord]:
    """The records of all the study's calls files, each with the name of its caller."""
    taken = {*BUILT_IN_NAMES, BASELINE_TO_DATE, *(each.name for each in study.models.custom)}
    sent = []
    for entry, file in files:
        starts: dict[str, pd.Timestamp] = {}
        for record in sorted(file.records, key=lambda record: record.calls.index[0]):
            starts.setdefault(record.caller, record.calls.index[0])
        for record in file.records:
            name = _caller_name(record.caller, entry.name, name_of(Path(entry.path)), taken)
            first = starts[record.caller]
            sent.append(SentRecord(name, record.asset, entry, record, first, latest=file.latest))
    _require_distinct(sent)
    return sent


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
