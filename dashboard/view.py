"""From an address to the run, asset and model that it names."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from updown.dashboard.address import OVERVIEW, Address
from updown.dashboard.catalogue import CheckedFiles, Entry, Listing, open_entry
from updown.reporting.findings import dashboard_words as words
from updown.reporting.findings.palette import ACCENT
from updown.reporting.findings.section import OneAsset, Picked, Subject, Universe
from updown.reporting.findings.summary import PageOne, summarise
from updown.reporting.findings.verdicts import leading_model
from updown.study.store.record import AssetSummary, Run
from updown.study.store.saved import REPORT_FILE, SavedRun


@dataclass(frozen=True)
class View:
    """What one request shows. `address` names the run, so a link keeps showing the same figures.

    It names no asset on the overview of all of a run's assets. `history` holds the study's runs.
    `notices` says what the link asked for in vain.
    """

    address: Address
    listing: Listing
    history: list[Entry]
    entry: Entry
    saved: SavedRun
    asset: AssetSummary
    model: str
    notices: list[str]

    @property
    def run(self) -> Run:
        return self.saved.record

    @cached_property
    def subject(self) -> Subject:
        """What the sections on this page are about."""
        address, files = self.address, CheckedFiles(self.saved)
        picked = Picked(address.model, address.block, address.date, address.feature)
        if address.asset:
            return OneAsset(self.run, self.asset, files, picked)
        return Universe(self.run, files, picked)

    @cached_property
    def summary(self) -> PageOne:
        """Page 1 of the report on the asset or universe in view."""
        return summarise(self.run, self.asset if self.address.asset else None)

    @property
    def accent(self) -> str:
        """The colour of charts."""
        return ACCENT

    @cached_property
    def _origins(self) -> dict[str, str]:
        """For each run of one asset, the first run of the chain that it continues."""
        origins: dict[str, str] = {}
        for entry in self.history:
            if len(entry.standings) == 1:
                origins[entry.id] = origins.get(entry.continues or "", entry.continues or entry.id)
        return origins

    def asset_in(self, other: Entry) -> str | None:
        """The asset's name in another run. It is its file's name, which may change each month."""
        if self.asset.name in other.standings:
            return self.asset.name
        origin = self._origins.get(self.entry.id)
        is_same = origin is not None and origin == self._origins.get(other.id)
        return next(iter(other.standings)) if is_same else None

    def href_in(self, other: Entry) -> str:
        """The same page, asset and model in another run, as far as it has them."""
        asset = (self.address.asset and self.asset_in(other)) or ""
        model = self.model if self.model in other.standings.get(asset, ()) else ""
        return self.address.href(
            run=other.name, asset=asset, model=model, block="", feature="", against=""
        )


def resolve(listing: Listing, address: Address) -> View:
    """The listing must hold a run. A name that it lacks gives the default, with a notice."""
    notices: list[str] = []

    def pick(kind: str, asked: str, names: Collection[str], default: str) -> str:
        if asked and asked not in names:
            notices.append(words.not_found(kind, asked, default))
        return asked if asked in names else default

    entries = {entry.name: entry for entry in listing.entries}
    if address.run in entries:
        study = entries[address.run].study
    else:
        newest = max(listing.entries, key=lambda entry: entry.created)
        study = pick("study", address.study, {e.study for e in listing.entries}, newest.study)
    history = [entry for entry in listing.entries if entry.study == study]
    entry = entries[pick("run", address.run, entries, history[-1].name)]
    saved = open_entry(entry)
    assets = {asset.name: asset for asset in saved.record.assets}
    asset = assets[pick("asset", address.asset, assets, next(iter(assets)))]
    model = pick("model", address.model, asset.models, leading_model(asset))
    pinned = replace(address, study=study, run=entry.name, asset=asset.name, model=model)
    if address.page == OVERVIEW and len(assets) > 1 and not address.asset:
        pinned = replace(pinned, asset="", model="")
    return View(pinned, listing, history, entry, saved, asset, model, notices)


def report_href(run: str) -> str:
    """The link that downloads a run's PDF."""
    return Address(REPORT_FILE, run=run).href()


def run_labels(entries: Sequence[Entry]) -> dict[str, str]:
    """Each run by its as-of date, and by when it was made if another has the same date."""
    shared = Counter(entry.as_of for entry in entries)
    return {
        entry.name: entry.as_of.isoformat()
        + (f", made {entry.created:%Y-%m-%d %H:%M:%S}" if shared[entry.as_of] > 1 else "")
        for entry in entries
    }
