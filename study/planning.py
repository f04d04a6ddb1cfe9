"""All that is settled before any fit: each asset's rows, calendar and place in a history."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from data.assets import Asset, OutsideSeries, Prices, Table
from data.errors import InputError
from data.examples import Examples, build_examples
from models.calendar import Calendar, make_blocks
from models.score_table import Method, stretches_of
from study.continuity import continue_rows, continue_series
from study.directions import directions_of
from study.enough import resolve_dates
from study.history import Earlier, History
from study.inputs import Inputs
from study.method import recipe_of
from study.record import Pin, Skipped
from study.rows import rows_of
from study.settings import DataEntry, Study


@dataclass(frozen=True)
class AssetPlan:
    """`earlier` holds this asset in the history's runs, newest first."""

    asset: Asset
    entry: DataEntry
    examples: Examples
    pin: Pin
    calendar: Calendar
    fits: int
    directions: str
    earlier: list[Earlier]


@dataclass(frozen=True)
class Plan:
    study: Study
    method: Method
    name: str
    as_of: date
    assets: list[AssetPlan]
    series: list[OutsideSeries]
    skipped: list[Skipped]


def _pins(earlier: Earlier, study: Study, asset: Asset) -> bool:
    """An earlier calendar holds unless the study now asks for other dates, blocks or bars."""
    old, keys = earlier.run.record.settings, {"validation_start", "test_start", "block"}
    is_same = old.calendar.model_dump(include=keys) == study.calendar.model_dump(include=keys)
    return is_same and (study.target.frequency or asset.frequency) == earlier.asset.frequency


def _last_known(asset: Asset) -> date:
    last = rows_of(asset).index[-1]
    if isinstance(asset, Table) and asset.label.notna().any():
        last = max(last, asset.known_on[asset.label.notna()].max())
    return date(last.year, last.month, last.day)


def _require_test(examples: Examples, pin: Pin, pinned: Earlier | None) -> None:
    if (~np.isnan(examples.label) & (examples.dates >= np.datetime64(pin.test_start))).any():
        return
    end = f"ends on {examples.dates[-1]}" if len(examples.dates) else "is too short"
    whose, remedy = "", "set an earlier test_start"
    if pinned and not pinned.run.record.settings.calendar.test_start:
        whose = f", as pinned by run {pinned.run.record.id}"
        remedy = "start a new history with --name"
    raise InputError(
        f"the test starts on {pin.test_start}{whose}, but the data {end} and a label spans "
        f"{examples.span} row{'s' * (examples.span > 1)}, so no test outcome is known. "
        f"Supply later data, or {remedy}."
    )


def plan_asset(
    study: Study,
    asset: Asset,
    entry: DataEntry,
    series: Sequence[OutsideSeries],
    earlier: list[Earlier],
    needs_test: bool = True,
) -> AssetPlan:
    # Another label column is another question, with other ups and downs.
    earlier = [e for e in earlier if entry.label in {d.label for d in e.run.record.settings.data}]
    pinned = next((each for each in earlier if _pins(each, study, asset)), None)
    if earlier:
        asset = continue_rows(asset, pinned or earlier[0], pinned is not None)
    if isinstance(asset, Prices) and len(asset.bars) > 1 and asset.bars["close"].nunique() == 1:
        raise InputError("the close never changes, so there is no direction to call.")
    examples = build_examples(asset, series, recipe_of(study))
    if pinned and len(examples.dates):
        pin = pinned.asset.calendar
    else:
        validation, test, block = resolve_dates(examples, study.calendar)
        start = rows_of(asset).index[0].date()
        pin = Pin(data_start=start, validation_start=validation, test_start=test, block=block)
    if needs_test:
        _require_test(examples, pin, pinned)
    given = study.calendar
    calendar = Calendar(
        pin.validation_start,
        pin.test_start,
        pin.block,
        given.refit == "never",
        given.gap,
        given.max_train_rows,
    )
    stretches = stretches_of(make_blocks(examples, calendar))
    fits = sum(needs_test or stretch.role == "validation" for stretch in stretches)
    return AssetPlan(asset, entry, examples, pin, calendar, fits, directions_of(asset), earlier)


def make_plan(
    study: Study,
    method: Method,
    inputs: Inputs,
    history: History,
    as_of: date | None,
    needs_test: bool = True,
) -> Plan:
    """An asset that cannot be evaluated is skipped by name, unless that leaves none."""
    series = inputs.series
    if history.runs:
        pairs = zip(series, study.series, strict=True)
        series = [continue_series(each, entry, history.runs[0]) for each, entry in pairs]
    names = [asset.name for asset, _ in inputs.assets]
    assets, skipped = [], list(inputs.skipped)
    for asset, entry in inputs.assets:
        try:
            earlier = history.earlier(asset.name, directions_of(asset), names)
            assets.append(plan_asset(study, asset, entry, series, earlier, needs_test))
        except InputError as error:
            reason = str(error)
            skipped.append(Skipped(name=asset.name, reason=reason[0].upper() + reason[1:]))
    if not assets:
        others = f" None of the other {len(skipped) - 1} assets can be evaluated either."
        raise InputError(f"{skipped[0].name}: {skipped[0].reason}{others * (len(skipped) > 1)}")
    last = max(_last_known(each.asset) for each in assets)
    # A run dated in the future would stand as the study's newest for good.
    if as_of and as_of > max(last, date.today()):
        raise InputError(f"--as-of {as_of} is in the future, and the data ends on {last}.")
    return Plan(study, method, history.name, as_of or last, assets, series, skipped)
