"""The files behind a run's figures."""

from updown.reporting.findings.formats import listed
from updown.study.format.run_json import Run, SavedAsset, Source

_CODE_ROLES = ("model", "features", "module")
_LONGEST_ORIGIN = 80


def sources_of(run: Run, asset: SavedAsset | None = None) -> list[Source]:
    """The files behind one asset's figures, or behind the whole run's."""
    return [
        source
        for source in run.sources
        if source.role != "logo"
        and (asset is None or source.role != "data" or asset.name in source.assets)
    ]


def source_line(run: Run, asset: SavedAsset | None = None) -> str:
    """The line under a chart. A long origin is given in full only in the table of sources."""
    origins = [
        source.origin if source.origin and len(source.origin) <= _LONGEST_ORIGIN else source.file
        for source in sources_of(run, asset)
        if source.role not in _CODE_ROLES
    ]
    return f"Source: {listed(list(dict.fromkeys(origins)), 2)}; updown calculations."
