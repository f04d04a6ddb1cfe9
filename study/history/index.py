"""The runs in a folder, looked at afresh for every page.

Each run is read once into a small `Entry`. Only the few runs in use are held whole.
"""

import os
import re
import threading
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from updown.data.errors import InputError
from updown.models.results import Standing
from updown.models.scoring.scorecard import ranked
from updown.study.format.run_json import Scope
from updown.study.hashing import value_hash
from updown.study.ledger.binding import open_bound
from updown.study.ledger.chain import LEDGER_FILE
from updown.study.store.checked_files import Stamp, stamp_of
from updown.study.store.saved_run import RUN_FILE, SUMS_FILE, run_folders

# A run's id, and so its folder's name: the study's name in brief, the as-of date and a hash.
_RUN_NAME = re.compile(r"(?P<study>.+)-(?P<as_of>\d{4}-\d\d-\d\d)-[0-9a-f]{8}(-\d+)?")
# Among the stamps, the folder's own. No run can have this name.
_FOLDER = "/"


class CallerResult(NamedTuple):
    """The little of a scorecard that is held for every run. The edge lies from `low` to `high`."""

    standing: Standing
    is_worse: bool
    has_too_little_data: bool
    decisions: int
    error_rate: float
    edge: float
    low: float
    high: float


def _results(scope: Scope) -> dict[str, CallerResult]:
    return {
        name: CallerResult(
            card.standing,
            card.is_worse,
            card.has_too_little_data,
            card.decisions,
            card.error_rate,
            card.edge,
            *card.edge_interval,
        )
        for name, card in scope.models.items()
    }


@dataclass(frozen=True, eq=False)
class Entry:
    """A readable run. `name` is its folder's, and `results` goes by asset, then by model.

    `answers` holds the result that the report answers with: for each asset and, under None, for the
    whole run. `winners` counts the assets on which some model won. For a run of one asset,
    `continues` is the id of the run in which it found that asset's data. `renames` holds the former
    and the present name of each caller who was called something else in that run.
    """

    name: str
    folder: Path
    stamp: Stamp
    study: str
    title: str
    as_of: date
    created: datetime
    results: dict[str, dict[str, CallerResult]]
    pooled: dict[str, CallerResult]
    answers: dict[str | None, CallerResult]
    winners: int
    id: str
    ledger_hash: str
    continues: str | None
    renames: frozenset[tuple[str, str]]

    @property
    def is_universe(self) -> bool:
        """Whether the run has several assets."""
        return len(self.results) > 1


class Newest(NamedTuple):
    """A study's newest readable run, if it has one. `damage` tells of a newer that is not."""

    study: str
    entry: Entry | None
    damage: str | None = None


def _study_and_date(name: str) -> tuple[str, str]:
    """
    >>> _study_and_date("gold-2024-05-31-0123abcd"), _study_and_date("moved")
    (('gold', '2024-05-31'), ('moved', ''))
    """
    found = _RUN_NAME.fullmatch(name)
    return (found["study"], found["as_of"]) if found else (name, "")


@dataclass(frozen=True)
class Listing:
    """`entries` has the latest as-of date last. `damaged` gives the reason for each folder."""

    entries: list[Entry]
    damaged: dict[str, str]
    ledger_stamp: Stamp = ()

    @cached_property
    def version(self) -> str:
        """Changes whenever a run comes, goes or is damaged, and whenever the ledger changes."""
        names = [entry.name for entry in self.entries]
        return value_hash([names, list(self.damaged), self.ledger_stamp])

    @cached_property
    def newest(self) -> tuple[Newest, ...]:
        """Each study once. Only its folder's name can tell whose a damaged run is, and how new."""
        entries = {entry.study: entry for entry in self.entries}
        found = {study: Newest(study, entry) for study, entry in entries.items()}
        for name, reason in self.damaged.items():
            study, as_of = _study_and_date(name)
            owners = [each for each in entries.values() if _study_and_date(each.id)[0] == study]
            if not owners:
                found[study] = Newest(study, None, reason)
            for entry in owners:
                # A damaged run that is made again keeps its name, and its replacement adds to it.
                if as_of >= str(entry.as_of) and not entry.id.startswith(f"{name}-"):
                    damage = f"Its newest run cannot be read. {reason}"
                    found[entry.study] = Newest(entry.study, entry, damage)
        return tuple(found.values())


class RunIndex:
    """Shared by all viewers, so it holds what is on disk and nothing of any viewer's choice."""

    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. Give a folder of runs, or one run's folder.")
        self._folder = folder.resolve()
        self._lock = threading.Lock()
        self._stamps: dict[str, Stamp] = {}
        self._listing = Listing([], {})

    def listing(self) -> Listing:
        """The folder as it is now.

        A damaged run is tried again each time, since it may be a copy that is still arriving.
        """
        with self._lock:
            try:
                stamps = self._glance()
                if stamps != self._stamps or self._listing.damaged:
                    self._stamps, self._listing = stamps, self._read_all()
            except OSError as error:
                name = Path(error.filename).name
                return Listing([], {name: f"{name} cannot be read: {error.strerror}."})
            return self._listing

    def listing_of_newest(self) -> Listing:
        """The same for the list of studies. It is quicker, and may miss an edit to an older run."""
        with self._lock:
            known, entries = self._listing, [each.entry for each in self._listing.newest]
            stamps = (self._stamps.get(_FOLDER), known.ledger_stamp)
            is_current = (
                not known.damaged
                and stamps == (stamp_of(self._folder), self._ledger_stamp())
                and all(e and e.stamp == stamp_of(f"{e.folder}/{RUN_FILE}") for e in entries)
            )
        return known if is_current and len(entries) > 1 else self.listing()

    def _glance(self) -> dict[str, Stamp]:
        """Enough to tell whether any run has changed. Path objects would take most of the time."""
        whole = {_FOLDER: stamp_of(self._folder), LEDGER_FILE: self._ledger_stamp()}
        names = [".", *os.listdir(self._folder)] if self._folder.is_dir() else []  # noqa: PTH208
        stamps = {name: stamp_of(f"{self._folder}/{name}/{RUN_FILE}") for name in names}
        return stamps | whole

    def _is_one_run(self) -> bool:
        return any((self._folder / name).exists() for name in (RUN_FILE, SUMS_FILE))

    def _ledger_stamp(self) -> Stamp:
        return stamp_of((self._folder.parent if self._is_one_run() else self._folder) / LEDGER_FILE)

    def _read_all(self) -> Listing:
        known = {(entry.folder, entry.stamp): entry for entry in self._listing.entries}
        entries, damaged = [], {}
        for folder in [self._folder] if self._is_one_run() else run_folders(self._folder):
            key = folder, stamp_of(folder / RUN_FILE)
            try:
                entries.append(known.get(key) or _read(*key))
            except InputError as error:
                damaged[folder.name] = str(error)
        entries.sort(key=lambda entry: (entry.as_of, entry.created))
        return Listing(entries, damaged, self._ledger_stamp())


def _read(folder: Path, stamp: Stamp) -> Entry:
    run = open_bound(folder).record
    since = run.assets[0].since if len(run.assets) == 1 else None
    results = {asset.name: _results(asset) for asset in run.assets}
    pooled = _results(run.pooled) if run.pooled else {}
    answers: dict[str | None, CallerResult] = {
        asset.name: results[asset.name][asset.leader.caller] for asset in run.assets
    }
    best = answers[ranked(asset.leader for asset in run.assets)[0].asset]
    answers[None] = pooled[run.pooled.leader.caller] if run.pooled else best
    return Entry(
        name=folder.name,
        folder=folder,
        stamp=stamp,
        study=run.study,
        title=run.title,
        as_of=run.as_of,
        created=run.created,
        results=results,
        pooled=pooled,
        answers=answers,
        winners=[asset.verdict for asset in run.assets].count("beats-baseline"),
        id=run.id,
        ledger_hash=run.ledger.hash,
        continues=since.run if since else None,
        renames=frozenset(
            (each.former_name, each.caller) for each in run.outside_records if each.former_name
        ),
    )
