"""The name of the last asset left in a file of several."""

from dataclasses import replace
from pathlib import Path

from updown.data.call_records import CallFile
from updown.study.format.fingerprint import directions_of
from updown.study.plan.earlier_runs import Earlier, History
from updown.study.plan.input_files import Inputs


def _had_a_ticker(earlier: Earlier) -> bool:
    """Whether the asset's name came from within its file, not from the file's or study's."""
    study = earlier.run.record.settings
    return all(earlier.asset.name not in (each.name, Path(each.path).stem) for each in study.data)


def keep_tickers(inputs: Inputs, history: History) -> Inputs:
    """The reader names a file's only asset after the file. A lone survivor keeps its ticker."""
    names, tickers = [asset.name for asset, _ in inputs.assets], {}
    for asset, entry in inputs.assets:
        if entry.name is None and asset.name == Path(entry.path).stem:
            earlier = history.earlier(asset.name, directions_of(asset), names)
            if earlier and _had_a_ticker(earlier[0]):
                tickers[asset.name] = earlier[0].asset.name

    def renamed(file: CallFile) -> CallFile:
        records = [replace(r, asset=tickers.get(r.asset, r.asset)) for r in file.records]
        return replace(file, records=records)

    return replace(
        inputs,
        calls=[(entry, renamed(file)) for entry, file in inputs.calls],
        assets=[(replace(a, name=tickers.get(a.name, a.name)), e) for a, e in inputs.assets],
        sources=[
            source.model_copy(update={"assets": [tickers.get(n, n) for n in source.assets]})
            for source in inputs.sources
        ],
    )
