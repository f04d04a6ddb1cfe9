"""The files of a staged run."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from updown.data.errors import InputError
from updown.study.format.asset_detail import AssetDetail
from updown.study.format.changes import RestatedValue
from updown.study.format.csv_tables import CALENDAR_COLUMNS, calendar_rows, csv_bytes
from updown.study.format.run_json import SavedAsset
from updown.study.hashing import file_hash
from updown.study.plan.caller_plans import CallerPlan
from updown.study.plan.input_files import Inputs
from updown.study.plan.plan import AssetPlan, Plan
from updown.study.plan.saved_code import LAYOUT_FILE, CodeCopies
from updown.study.run.call_tables import call_rows
from updown.study.settings.schema import Study
from updown.study.store.saved_run import (
    BENCHMARK_FILE,
    CALL_COLUMNS,
    CALLS_FILE,
    PREDICTION_COLUMNS,
    SavedRun,
    releases_file,
)


@dataclass(frozen=True)
class Place:
    """An asset's folder, and where its rows start and stop in predictions.csv and calls.csv."""

    folder: str
    prediction_bytes: tuple[int, int]
    call_bytes: tuple[int, int]


@dataclass(frozen=True)
class AssetFiles:
    """An asset's detail.json, its rows.csv, and its lines of predictions.csv."""

    detail: AssetDetail
    rows: bytes
    predictions: bytes


def asset_folder(number: int) -> str:
    """The folder, within a run, of the asset at this place in the list, counting from zero."""
    return f"assets/{number + 1:03}"


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(content)


def write_inputs(staged: Path, inputs: Inputs, plan: Plan, settings: Study) -> None:
    """The copies of the inputs, the resolved study, and the headers of the two tables."""
    named = [(inputs.originals[s.saved_as], s.saved_as, s.sha256) for s in inputs.sources]
    code = CodeCopies(plan.own_code)
    for original, saved_as, sha256 in (*named, *code.files):
        copy = staged / saved_as
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)
        if file_hash(copy) != sha256:
            raise InputError(f"{original} changed while it was being read. Run again.")
    if plan.own_code:
        _write(staged / LAYOUT_FILE, code.layout)
    for number, series in enumerate(plan.series):
        text = series.releases.to_csv(index=False, lineterminator="\n")
        _write(staged / releases_file(number), text.encode())
    if plan.benchmark:
        closes = plan.benchmark.bars[["close"]].to_csv(lineterminator="\n")
        _write(staged / BENCHMARK_FILE, closes.encode())
    resolved = settings.model_dump(exclude_none=True)
    pins = [asset.pin.model_dump(exclude={"data_start"}) for asset in plan.assets]
    if plan.method.models and all(pin == pins[0] for pin in pins):
        resolved["calendar"] |= pins[0]
    _write(staged / "study.toml", tomli_w.dumps(resolved).encode())
    _write(staged / "predictions.csv", csv_bytes([PREDICTION_COLUMNS]))
    _write(staged / "calendar.csv", csv_bytes([CALENDAR_COLUMNS]))


def write_asset(staged: Path, number: int, asset: AssetPlan, files: AssetFiles) -> Place:
    """Write one asset's files, and add its rows to the run's tables."""
    folder, start = staged / asset_folder(number), (staged / "predictions.csv").stat().st_size
    _write(folder / "detail.json", files.detail.model_dump_json().encode())
    _write(folder / "rows.csv", files.rows)
    _write(staged / "calendar.csv", calendar_rows(asset.asset.name, files.detail.blocks))
    _write(staged / "predictions.csv", files.predictions)
    stop = start + len(files.predictions)
    return Place(asset_folder(number), (start, stop), write_calls(staged, asset.outside_callers))


def write_calls(staged: Path, plans: Sequence[CallerPlan]) -> tuple[int, int]:
    """Add some outside callers' rows to calls.csv. Returns where they start and stop."""
    if not plans:
        return 0, 0
    path = staged / CALLS_FILE
    if not path.exists():
        _write(path, csv_bytes([CALL_COLUMNS]))
    start = path.stat().st_size
    _write(path, call_rows(plans))
    return start, path.stat().st_size


def keep_restated_values(run: SavedRun, asset: SavedAsset, values: list[RestatedValue]) -> None:
    """Add what a vendor changed to the detail.json of an asset in a staged run."""
    detail = run.detail(asset).model_copy(update={"restated_values": values})
    (run.folder / asset.folder / "detail.json").write_bytes(detail.model_dump_json().encode())


def file_hashes(staged: Path) -> dict[str, str]:
    """The SHA-256 of every file in a staged run, by its path within the run."""
    files = sorted(path for path in staged.rglob("*") if path.is_file())
    return {path.relative_to(staged).as_posix(): file_hash(path) for path in files}
