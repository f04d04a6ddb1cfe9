"""Keeping the cache bounded: it holds only what some study's next run could use.

Each run or try leaves a list of the entries that it used. An entry on no current list is deleted.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import astuple, dataclass
from datetime import date
from pathlib import Path
from typing import Literal

from updown.study.compute.versions import fitting_versions
from updown.study.format.run_json import Run
from updown.study.hashing import value_hash
from updown.study.store.runs_folder import replace_file

MAX_TRIES = 20
# Settings that sit out this many of their study's as-of dates are taken to be given up.
MISSED_DATES = 2
_SUFFIX = ".used"


@dataclass(frozen=True)
class CacheUse:
    """Who used some entries. A validation, or a run that stopped early, is a try.

    `study`, `settings` and `versions` are short hashes. All the fields make up the list's name.
    """

    kind: str
    study: str
    settings: str
    as_of: str
    versions: str

    @property
    def file_name(self) -> str:
        """The name of its list in the cache's folder."""
        return "_".join(astuple(self)) + _SUFFIX


def _short(value: object) -> str:
    return value_hash(value)[:12]


def use_by(kind: Literal["run", "try"], study: str, settings: object, as_of: date) -> CacheUse:
    """The use that a study makes of the cache now."""
    return CacheUse(kind, _short(study), _short(settings), str(as_of), _short(fitting_versions()))


def _uses_in(folder: Path) -> list[CacheUse]:
    """The newest comes first."""
    lists = sorted(folder.glob(f"*_*_*_*_*{_SUFFIX}"), key=lambda path: -path.stat().st_mtime_ns)
    return [CacheUse(*path.stem.split("_", 4)) for path in lists]


def _is_overtaken(use: CacheUse, uses: Sequence[CacheUse], run_dates: Collection[str]) -> bool:
    """Whether the study has moved on to a later date with these settings, or twice without them."""
    same = [each for each in uses if (each.study, each.settings) == (use.study, use.settings)]
    if any(each.as_of > use.as_of and each.kind in (use.kind, "run") for each in same):
        return True
    return sum(day > use.as_of for day in run_dates) >= MISSED_DATES


def _current(
    uses: Sequence[CacheUse], newest: Collection[CacheUse], runs: Sequence[Run]
) -> set[CacheUse]:
    dates: dict[str, set[str]] = defaultdict(set)
    for run in runs:
        dates[_short(run.study)].add(str(run.as_of))
    for use in (each for each in newest if each.kind == "run"):
        dates[use.study].add(use.as_of)
    versions = {use.versions for use in newest}
    usable = [
        use
        for use in uses
        if use.versions in versions and not _is_overtaken(use, uses, dates[use.study])
    ]
    saved = [use for use in usable if use.kind == "run" and use.as_of in dates[use.study]]
    tries = [use for use in usable if use.kind == "try"]
    return {*newest, *saved, *tries[:MAX_TRIES]}


def prune(folder: Path, used: Mapping[CacheUse, Collection[str]], runs: Sequence[Run]) -> None:
    """Record the keys that were just `used` in a cache's folder, and delete what no study needs.

    `runs` are those that the runs folder held before. The caller holds the folder's lock.
    """
    folder.mkdir(parents=True, exist_ok=True)
    for use, keys in used.items():
        replace_file(folder / use.file_name, "\n".join(sorted(keys)).encode())
    uses = _uses_in(folder)
    needed: set[str] = set()
    current = _current(uses, used, runs)
    for each in uses:
        if each in current:
            needed.update((folder / each.file_name).read_text("ascii", "replace").split())
        else:
            (folder / each.file_name).unlink()
    for path in folder.glob("??/*"):
        if path.name not in needed:
            path.unlink()
