"""Making a study's plan: joining each asset to its history, and pinning its calendar."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from updown.data.arrays import days
from updown.data.asset_names import AssetFinder
from updown.data.assets import Asset, OutsideSeries
from updown.data.errors import InputError
from updown.data.examples import Examples, Recipe, build_examples
from updown.data.notes import counted
from updown.data.own_code import OwnCode
from updown.models.calendar import Calendar
from updown.models.callers.outside_caller import block_size_for
from updown.models.market import Market
from updown.models.score_table import Method
from updown.study.format.fingerprint import directions_of
from updown.study.format.run_json import FORMAT, Pin, Skipped
from updown.study.old_formats.rules import RULES, FormatRules
from updown.study.plan.call_markets import call_market, study_days
from updown.study.plan.caller_names import named_records
from updown.study.plan.caller_plans import CallerPlan, OutsidePlan, plan_callers, why_unscored
from updown.study.plan.closed_test import examples_with_test_closed, with_tests_closed
from updown.study.plan.continuity import continue_benchmark, continue_rows, continue_series
from updown.study.plan.default_calendar import late_start, resolve_dates
from updown.study.plan.earlier_deliveries import with_earlier_deliveries
from updown.study.plan.earlier_runs import Earlier, History
from updown.study.plan.input_files import Inputs
from updown.study.plan.own_code_plans import with_own_code
from updown.study.plan.plan import AssetPlan, Plan
from updown.study.plan.saved_calls import CallRereader
from updown.study.plan.tickers import keep_tickers
from updown.study.settings.recipe import universe_of
from updown.study.settings.schema import CalendarSettings, DataEntry, Study


def _pins(earlier: Earlier, study: Study, asset: Asset) -> bool:
    """An earlier calendar holds unless the study now asks for other dates, blocks or bars."""
    old, keys = earlier.run.record.settings, {"validation_start", "test_start", "block"}
    is_same = old.calendar.model_dump(include=keys) == study.calendar.model_dump(include=keys)
    is_same = is_same and bool(earlier.asset.fitted)
    return is_same and (study.target.frequency or asset.frequency) == earlier.asset.frequency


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
        f"{counted(examples.span, 'row')}, so no test outcome is known. "
        f"Supply later data, or {remedy}."
    )


def _keep_test_closed(asset: Asset, pin: Pin, earlier: list[Earlier]) -> None:
    """A late series or longer bars push the default calendar into the plain study's test."""
    if fitted := [each for each in earlier if each.asset.fitted]:
        usual = fitted[0].asset.calendar.test_start
    else:
        usual = resolve_dates(build_examples(asset, [], Recipe()), CalendarSettings())[1]
    if pin.test_start > usual:
        raise InputError(
            f"these settings would be validated until {pin.test_start}, on dates that are the "
            f"test from {usual} under the usual calendar. Set test_start under [calendar], the "
            "same for all the settings that you compare."
        )


def _pin(study: Study, asset: Asset, examples: Examples, pinned: Earlier | None) -> Pin:
    if pinned and len(examples.dates):
        return pinned.asset.calendar
    is_cross_section = bool(study.target.against) and study.models.are_all_shared
    validation, test, block = resolve_dates(examples, study.calendar, is_cross_section)
    start = asset.rows.index[0].date()
    return Pin(data_start=start, validation_start=validation, test_start=test, block=block)


def _pinned(study: Study, asset: Asset, earlier: list[Earlier]) -> Earlier | None:
    return next((each for each in earlier if _pins(each, study, asset)), None)


def _continued(study: Study, asset: Asset, earlier: list[Earlier], is_fitted: bool) -> Asset:
    if earlier:
        pinned = _pinned(study, asset, earlier) if is_fitted else earlier[0]
        asset = continue_rows(asset, pinned or earlier[0], pinned is not None)
    closes = asset.prices.filter(["close"])
    if len(closes) > 1 and (closes.nunique() == 1).any():
        raise InputError("the close never changes, so there is no direction to call.")
    return asset


def plan_asset(
    study: Study,
    recipe: Recipe,
    asset: Asset,
    entry: DataEntry,
    series: Sequence[OutsideSeries],
    earlier: list[Earlier],
    needs_test: bool = True,
) -> AssetPlan:
    """Make the examples of an asset that continues its `earlier` runs, and pin its calendar."""
    pinned = _pinned(study, asset, earlier)
    if needs_test:
        examples = build_examples(asset, series, recipe)
    else:
        examples = examples_with_test_closed(
            asset, series, recipe, lambda built: _pin(study, asset, built, pinned).test_start
        )
    pin, given = _pin(study, asset, examples, pinned), study.calendar
    if not examples.columns:
        raise InputError(
            'with set = "none" the models have no feature. Add [[features.custom]], [[series]] or '
            "features = [...], or choose a set."
        )
    if needs_test:
        _require_test(examples, pin, pinned)
    elif not (pinned or given.test_start or given.validation_start):
        _keep_test_closed(asset, pin, earlier)
    market = Market(asset, examples, pin.with_rules(given))
    try:
        stretches = market.stretches
    except InputError as error:
        origin = f" The calendar is that of run {pinned.run.record.id}." if pinned else ""
        raise InputError(f"{error}{late_start(examples)}{origin}") from error
    fits = sum(needs_test or stretch.role == "validation" for stretch in stretches)
    return AssetPlan(market, entry, pin, fits, directions_of(asset), earlier)


def plan_without_models(
    asset: Asset, entry: DataEntry, outside: OutsidePlan, earlier: list[Earlier]
) -> AssetPlan:
    """An asset on which nothing is fitted. Its test starts with the first call."""
    if not outside.callers:
        raise InputError(_nothing_to_score(outside.unscored))
    starts = np.sort(np.concatenate([days(e.caller.standing["start"]) for e in outside.callers]))
    first, block = outside.first_date, block_size_for(starts, len(starts) // len(outside.callers))
    pin = Pin(
        data_start=asset.rows.index[0].date(), validation_start=first, test_start=first, block=block
    )
    market = Market(asset, outside.examples, Calendar(first, first, block))
    return AssetPlan(market, entry, pin, 0, directions_of(asset), earlier, outside)


def _nothing_to_score(unscored: Sequence[CallerPlan]) -> str:
    if not unscored:
        return "no file of calls names it."
    return f"{why_unscored(unscored[0])} There is nothing to score yet."


def make_plan(
    study: Study,
    method: Method,
    inputs: Inputs,
    history: History,
    as_of: date | None,
    needs_test: bool = True,
    rules: FormatRules = RULES[FORMAT],
    saved_code: Mapping[str, OwnCode] | None = None,
) -> Plan:
    """An asset that cannot be evaluated is skipped by name, unless that leaves none.

    The features follow a format's `rules` and use its `saved_code`, to make a run again.
    """
    if not (needs_test or method.models):
        raise InputError(
            "Outside calls have no validation period, and this study fits no model. Run it without "
            "--validation-only, or name models in use under [models]."
        )
    inputs = keep_tickers(inputs, history)
    series, benchmark = inputs.series, inputs.benchmark
    if history.runs:
        benchmark = benchmark and continue_benchmark(benchmark, history.runs[0], history.reader)
        pairs = zip(series, study.series, strict=True)
        series = [
            continue_series(each, entry, history.runs[0], history.reader) for each, entry in pairs
        ]
    names = [asset.name for asset, _ in inputs.assets]
    earlier = {
        asset.name: [
            each
            for each in history.earlier(asset.name, directions_of(asset), names)
            if each.has_label_of(asset, entry)
        ]
        for asset, entry in inputs.assets
    }
    continued, faults = {asset.name: asset for asset, _ in inputs.assets}, {}
    for name, asset in continued.items():
        try:
            continued[name] = _continued(study, asset, earlier[name], bool(method.models))
        except InputError as error:
            faults[name] = error
    universe = universe_of(study, [*continued.values()], series, benchmark, saved_code)
    recipe = replace(universe.recipe, series_at_study_pace=rules.series_at_study_pace)
    universe = replace(universe, recipe=recipe)
    if not needs_test:
        universe = with_tests_closed(
            universe, lambda a, built: _pin(study, a, built, _pinned(study, a, earlier[a.name]))
        )
    recipes = universe.recipes.of
    named = named_records(inputs.calls if needs_test else [], study)
    finder = AssetFinder([asset for asset, _ in inputs.assets], bool(inputs.skipped))
    reader = CallRereader(study, finder) if history.reader.study else None
    sent = with_earlier_deliveries(named, history.runs, earlier, reader)
    dates = study_days(inputs) if named and rules.settles_ended_stocks else None
    assets, skipped, unscored = [], list(inputs.skipped), list[CallerPlan]()
    for asset, (_, entry) in zip(universe.assets, inputs.assets, strict=True):
        try:
            if asset.name in faults:
                raise faults[asset.name]
            own, fitted = earlier[asset.name], None
            recipe = replace(recipes[asset.name], up_means=entry.up_means)
            if method.models:
                fitted = plan_asset(study, recipe, asset, entry, series, own, needs_test)
            if fitted and asset.name not in sent:
                assets.append(fitted)
                continue
            market = call_market(asset, entry, series, recipe, dates)
            market = replace(market, not_before=history.not_before)
            outside = plan_callers(sent.get(asset.name, []), market, as_of)
            unscored += outside.unscored
            assets.append(
                replace(fitted, outside=outside)
                if fitted
                else plan_without_models(asset, entry, outside, own)
            )
        except InputError as error:
            reason = str(error)
            skipped.append(Skipped(name=asset.name, reason=reason[0].upper() + reason[1:]))
    if not assets:
        message = f"{skipped[0].name}: {skipped[0].reason}"
        if len(skipped) > 1:
            message += f" None of the {len(skipped):,} assets can be evaluated."
        raise InputError(message)
    if unscored and not any(each.outside_callers for each in assets):
        raise InputError(f"{unscored[0].asset}: {_nothing_to_score(unscored)}")
    last = max(each.asset.last_known.date() for each in assets)
    # A run dated in the future would stand as the study's newest for good.
    if as_of and as_of > max(last, date.today()):
        raise InputError(f"--as-of {as_of} is in the future, and the data ends on {last}.")
    plan = Plan(
        study,
        method,
        history,
        as_of or last,
        assets,
        universe,
        series,
        skipped,
        inputs.sources,
        benchmark,
        unscored,
    )
    return with_own_code(plan, saved_code or {}, needs_test)
