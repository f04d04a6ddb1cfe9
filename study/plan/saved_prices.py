"""A run's prices and series as its own release cleaned them, for where today's reader differs."""

from dataclasses import replace
from pathlib import Path

from updown.data.arrays import days
from updown.data.assets import OutsideSeries, Prices
from updown.data.reading.rows import need_frequency
from updown.study.old_formats.format_1_rows import saved_asset
from updown.study.plan.input_files import Inputs
from updown.study.settings.schema import Study
from updown.study.store.saved_run import SavedRun


def as_cleaned(run: SavedRun, study: Study) -> Inputs:
    """The inputs of the run's `study`, without its calls. No input file is read."""
    record, entries = run.record, {Path(entry.path).name: entry for entry in study.data}
    sources = [source for source in record.sources if source.role == "data"]
    files = {name: Path(source.saved_as).name for source in sources for name in source.assets}
    assets = [
        (
            saved_asset(saved, run.rows(saved), run.detail(saved).notes),
            entries.get(files.get(saved.name, ""), study.data[0]),
        )
        for saved in record.assets
    ]
    series = [
        OutsideSeries(entry.name or entry.path, run.releases(number), has_vintages=True)
        for number, entry in enumerate(study.series)
    ]
    inputs = Inputs(assets, series, list(record.skipped), list(record.sources), {})
    if (closes := run.benchmark_closes()) is None:
        return inputs
    return replace(inputs, benchmark=Prices("", need_frequency(days(closes.index)), closes))
