"""From an address to the run, asset and model that it names."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from updown.dashboard.address import Address
from updown.dashboard.ledger import since_saved, version_of
from updown.models.scoring.scorecard import Scorecard
from updown.reporting.findings import dashboard_words as words
from updown.reporting.findings import review
from updown.reporting.findings.page_one import PageOne, summarise
from updown.reporting.findings.palette import legible
from updown.reporting.findings.run_by_run import run_labels
from updown.reporting.findings.verdicts import in_order
from updown.reporting.findings.vocabulary import model_name
from updown.study.format.run_json import Run, SavedAsset
from updown.study.history.index import CallerResult, Entry, Listing
from updown.study.ledger.afterwards import Afterwards
from updown.study.store.checked_files import Stamp, open_checked
from updown.study.store.saved_run import SavedRun

_PAGES_ABOUT_A_MODEL = ("blocks", "calendar", "models", "history")
_PAGES_ABOUT_A_POOLED_MODEL = ("blocks", "history")


@dataclass(frozen=True)
class View:
    """What one request shows. `asset` is None for all of a run's assets together.

    `address` names the study, and otherwise only what the viewer chose, so that one who chose no
    run goes on seeing the latest. `history` holds the study's runs, the latest last. `notices`
    says what the link asked for in vain.
    """

    address: Address
    listing: Listing
    history: list[Entry]
    entry: Entry
    saved: SavedRun
    asset: SavedAsset | None
    notices: list[str]

    @property
    def run(self) -> Run:
        """The run's `run.json`."""
        return self.saved.record

    @property
    def pinned(self) -> Address:
        """The address that will show these same figures after later runs have come."""
        return replace(self.address, run=self.entry.name)

    @property
    def models(self) -> dict[str, Scorecard]:
        """The scorecards of the asset in view, or the pooled ones."""
        scope = self.run.scope(self.asset)
        return {card.caller: card for card in in_order(scope.cards)} if scope else {}

    @property
    def model(self) -> str:
        """The model that was chosen, or else the one that leads. Empty if there is none."""
        scope = self.run.scope(self.asset)
        return self.address.model or (scope.leader.caller if scope else "")

    @property
    def is_about_a_model(self) -> bool:
        """Whether choosing another model would change this page."""
        is_any_page = self.asset or any(card.is_outside for card in self.models.values())
        pages = _PAGES_ABOUT_A_MODEL if is_any_page else _PAGES_ABOUT_A_POOLED_MODEL
        return bool(self.models) and self.address.page in pages

    @cached_property
    def later(self) -> Afterwards:
        """What the ledger has recorded since the run was saved."""
        return since_saved(self.entry)

    @cached_property
    def summary(self) -> PageOne:
        """Page 1 of the report on the asset or universe in view."""
        return _summary(self.entry, self.asset.name if self.asset else None, version_of(self.entry))

    @property
    def accent(self) -> str:
        """The organisation's colour, as the PDF has it."""
        return legible(self.run.settings.report.accent)

    @cached_property
    def labels(self) -> dict[str, str]:
        """What to call each of the study's runs, by its folder's name."""
        labels = run_labels([entry.as_of for entry in self.history])
        return {entry.name: label for entry, label in zip(self.history, labels, strict=True)}

    @cached_property
    def _origins(self) -> dict[str, str]:
        """For each run of one asset, the first run of the chain that it continues."""
        origins: dict[str, str] = {}
        for entry in sorted(self.history, key=lambda entry: entry.created):
            if not entry.is_universe:
                origins[entry.id] = origins.get(entry.continues or "", entry.continues or entry.id)
        return origins

    def asset_in(self, other: Entry) -> str | None:
        """The asset's name in another run. It is its file's name, which may change each month."""
        if self.asset is None:
            return None
        if self.asset.name in other.results:
            return self.asset.name
        origin = self._origins.get(self.entry.id)
        is_same = origin is not None and origin == self._origins.get(other.id)
        return next(iter(other.results)) if is_same else None

    def results_in(self, other: Entry) -> dict[str, CallerResult]:
        """Another run's results for what is in view: this asset's, or the pooled ones."""
        return other.results.get(self.asset_in(other) or "", {}) if self.asset else other.pooled

    @cached_property
    def _aliases(self) -> dict[str, set[str]]:
        """Every name that each renamed caller has had in this study."""
        aliases: dict[str, set[str]] = {}
        for old, new in {pair for entry in self.history for pair in entry.renames}:
            names = aliases.get(old, {old}) | aliases.get(new, {new})
            aliases |= dict.fromkeys(names, names)
        return aliases

    def renamed(self, one: Entry, other: Entry) -> dict[str, str]:
        """What `other` calls each caller who goes by another name in `one`."""
        here, there = self.results_in(one), self.results_in(other)
        return {
            name: alias
            for name in here
            for alias in there
            if name not in there and alias not in here and alias in self._aliases.get(name, ())
        }

    def name_in(self, other: Entry, model: str) -> str:
        """What another run calls one of this run's models."""
        return self.renamed(self.entry, other).get(model, model)

    def link_to(self, other: Entry) -> dict[str, str]:
        """The changes of address that keep this page, asset and model, if another run has them."""
        model = self.name_in(other, self.address.model)
        return {
            "run": other.name,
            "asset": (self.asset_in(other) or "") if other.is_universe else "",
            "model": model if model in self.results_in(other) else "",
            **dict.fromkeys(("block", "feature", "against"), ""),
        }

    @property
    def latest_href(self) -> str:
        """The link to this view in whichever of the study's runs is the latest."""
        latest = self.history[-1]
        changes = {} if latest is self.entry else self.link_to(latest)
        return self.address.href(**changes | {"run": ""})


@lru_cache(maxsize=16)
def _summary(entry: Entry, name: str | None, _version: Stamp) -> PageOne:
    """Kept, since every page shows its warnings."""
    run = open_checked(entry.folder).record
    asset = run.asset_named(name)
    return summarise(run, asset, review.remarks(run, asset, since_saved(entry)))


def study_of(listing: Listing, address: Address) -> str | None:
    """The study that an address means. One that names none means the only one, if there is one."""
    studies = [each.study for each in listing.newest if each.entry]
    if address.run:
        for entry in listing.entries:
            if address.run in (entry.name, entry.id):
                return entry.study
    if address.study in studies:
        return address.study
    return studies[0] if len(listing.newest) == len(studies) == 1 and not address.study else None


def resolve(listing: Listing, address: Address) -> View:
    """The address must mean a study. Another absent name gives the default, with a notice."""
    notices: list[str] = []

    def known(kind: str, asked: str, names: Collection[str], default: str) -> str:
        """The name asked for if it is here, and otherwise none."""
        if asked and asked not in names:
            notices.append(words.not_found(kind, asked, default))
        return asked if asked in names else ""

    # The ledger names a run by its id, which is its folder's name unless that was changed.
    entries = {entry.id: entry for entry in listing.entries}
    entries |= {entry.name: entry for entry in listing.entries}
    study = study_of(listing, address) or ""
    history = [entry for entry in listing.entries if entry.study == study]
    run = known("run", address.run, entries, history[-1].name)
    entry = entries[run] if run else history[-1]
    saved = open_checked(entry.folder)
    assets = {asset.name: asset for asset in saved.record.assets}
    if entry.is_universe:
        name = known("asset", address.asset, assets, words.ALL_ASSETS)
        asset = assets.get(name)
    else:
        # The address leaves out a lone asset, whose file may have another name next month.
        name, asset = "", saved.record.assets[0]
        known("asset", address.asset, assets, asset.name)
    scope = saved.record.scope(asset)
    default = model_name(scope.leader.caller) if scope else words.ALL_ASSETS
    model = known("model", address.model, scope.models if scope else {}, default)
    chosen = replace(address, study=study, run=run, asset=name, model=model)
    return View(chosen, listing, history, entry, saved, asset, notices)
