"""Finding the runs that a new run continues."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from updown.study.history.fingerprint import is_same_data
from updown.study.store.record import AssetSummary
from updown.study.store.saved import DamagedRun, SavedRun


@dataclass(frozen=True)
class Earlier:
    """An asset as an earlier run had it."""

    run: SavedRun
    asset: AssetSummary


@dataclass
class History:
    """A study's runs, newest as-of date first."""

    name: str
    runs: list[SavedRun]
    _directions: dict[tuple[str, str], str] = field(default_factory=dict)

    def _directions_of(self, run: SavedRun, asset: AssetSummary) -> str:
        key = (run.folder.name, asset.folder)
        if key not in self._directions:
            try:
                self._directions[key] = run.detail(asset).directions
            except DamagedRun:
                self._directions[key] = ""
        return self._directions[key]

    def by_content(
        self, run: SavedRun, directions: str, among: Sequence[AssetSummary]
    ) -> AssetSummary | None:
        same = (a for a in among if is_same_data(self._directions_of(run, a), directions))
        return next(same, None)

    def earlier(self, name: str, directions: str, all_names: Sequence[str]) -> list[Earlier]:
        """This asset in each run: under its name, or else under one that no asset has now."""
        found, aliases = [], {name}
        for run in self.runs:
            assets = run.record.assets
            asset = next((each for each in assets if each.name in aliases), None)
            asset = asset or self.by_content(
                run, directions, [each for each in assets if each.name not in all_names]
            )
            if asset:
                aliases.add(asset.name)
                found.append(Earlier(run, asset))
        return found


def find_history(
    runs: Sequence[SavedRun], name: str, is_chosen: bool, method: str, directions: Sequence[str]
) -> History:
    """The runs under `name`. A name that only came from a file's stem, and has no runs, gives
    way to a study with the same settings and, for the most part, the same data.
    """

    def history(study: str) -> History:
        return History(study, [run for run in reversed(runs) if run.record.study == study])

    own = history(name)
    if own.runs or is_chosen:
        return own
    latest = {run.record.study: run for run in runs if run.record.method == method}
    for study, run in reversed(latest.items()):
        other, assets = history(study), run.record.assets
        shared = sum(other.by_content(run, each, assets) is not None for each in directions)
        if 2 * shared > max(len(directions), len(assets)):
            return other
    return own
