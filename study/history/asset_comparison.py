"""What changed for one asset since the previous report, and whose doing it was."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import islice

import numpy as np
import pandas as pd

from updown.data.assets import SUPPLIED_PREFIX
from updown.models.evaluation import Evaluation
from updown.models.results import Flag
from updown.models.scoring.decisions import Decisions
from updown.study.format.attempt_summary import Difference
from updown.study.format.changes import DATES_SHOWN, VALUES_SHOWN, RestatedValue
from updown.study.format.run_json import Restatement, Since, Tally
from updown.study.history.upgrades import dates_today, redated, upgrade_since
from updown.study.plan.continuity import saved_benchmark, series_number
from updown.study.plan.earlier_runs import Earlier
from updown.study.plan.plan import AssetPlan, Plan
from updown.study.plan.rereading import as_of_beside
from updown.study.plan.row_differences import LABEL_COLUMNS, compare_rows, under_new_names

# Gives how the attempt of an earlier run differs from the present one.
DifferencesFrom = Callable[[Earlier], list[Difference]]


@dataclass(frozen=True)
class AssetChanges:
    """An asset against its previous report. `since` has no verdicts yet: those come last."""

    since: Since | None = None
    flags: list[Flag] = field(default_factory=list)
    restated_values: list[RestatedValue] = field(default_factory=list)


def tally(decisions: Decisions, after: date) -> Tally:
    """Each caller's errors on the decisions dated after a day."""
    later = decisions.part(decisions.dates > np.datetime64(after))
    errors = {model: int(later.wrong(model).sum()) for model in later.calls}
    return Tally(after=after, decisions=len(later.actual), errors=errors)


def _first_today(asset: AssetPlan, as_of: date) -> Earlier | None:
    today = [each for each in asset.earlier if as_of_beside(each.run.record, as_of) == as_of]
    return min(today, key=lambda each: each.run.record.created, default=None)


def previous_report(asset: AssetPlan, as_of: date, compare: DifferencesFrom) -> Earlier | None:
    """Last month's run, with these settings if there is one.

    Running again to add a comment must not make the month's changes vanish, so a run as of the
    same date stands in only when the study has no earlier one.
    """
    before = [each for each in asset.earlier if each.run.record.as_of < as_of]
    if not before:
        return _first_today(asset, as_of)
    latest = [each for each in before if each.run.record.as_of == before[0].run.record.as_of]
    return next((each for each in latest if not compare(each)), latest[0])


def _calls_changed(previous: Earlier, evaluation: Evaluation) -> int:
    dates = pd.DatetimeIndex(evaluation.examples.dates[evaluation.rows])
    now = pd.DataFrame(evaluation.calls, index=dates).astype(int)
    before = previous.run.predictions(previous.asset).pivot(
        index="date", columns="model", values="predicted"
    )
    before, now = redated(before, dates_today(previous)).align(now, join="inner")
    return int(((before != now) & before.notna()).to_numpy().sum())


def _number(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and np.isfinite(value) else None


def _revisions(plan: Plan, previous: Earlier, swapped: set[str]) -> Iterator[RestatedValue]:
    run, reader = previous.run, previous.reader
    for series, entry in zip(plan.series, plan.study.series, strict=True):
        number = None if series.name in swapped else series_number(run, reader, series, entry)
        if number is None:
            continue
        both = reader.releases(run, number).merge(series.releases, on=["period", "usable_from"])
        revised = both[~np.isclose(both["value_x"], both["value_y"], atol=0, equal_nan=True)]
        for period, old, new in revised[["period", "value_x", "value_y"]].itertuples(index=False):
            yield RestatedValue(period.date(), series.name, _number(old), _number(new))


def _benchmark_revisions(plan: Plan, previous: Earlier) -> Iterator[RestatedValue]:
    benchmark = plan.benchmark
    if benchmark and (old := saved_benchmark(benchmark, previous.run)) is not None:
        for day in compare_rows(old, benchmark.bars).changed():
            before, after = (_number(rows["close"].get(day)) for rows in (old, benchmark.bars))
            yield RestatedValue(day.date(), benchmark.name, before, after)


def _chosen_columns(differences: Sequence[Difference]) -> tuple[str, ...]:
    """The columns that differ because the study is another attempt. That is no vendor's doing."""
    names = [f"{SUPPLIED_PREFIX}{each.here}" for each in differences if each.code == "column"]
    if any(each.code == "labels" or each.name == "horizon" for each in differences):
        names += LABEL_COLUMNS
    return tuple(names)


def restatement(
    plan: Plan, asset: AssetPlan, previous: Earlier, differences: Sequence[Difference], calls: int
) -> tuple[Restatement | None, list[RestatedValue]]:
    """What the vendors changed in the rows that `previous` had, with the first few values."""
    if any(each.code == "prices" for each in differences):
        return None, []
    new = asset.asset.rows
    old = under_new_names(previous.rows, new)
    found, ignored = compare_rows(old, new), _chosen_columns(differences)
    # Volume is revised all the time, and matters only to a study's own functions.
    if not plan.study.features.custom:
        ignored += ("volume",)
    swapped = {each.here for each in differences if each.code == "series"}
    revisions = [*_revisions(plan, previous, swapped), *_benchmark_revisions(plan, previous)]
    changed = found.changed(ignored)
    dates = sorted({*changed.date, *(each.day for each in revisions)})
    if not dates:
        if found.price_factor == 1:
            return None, []
        return Restatement(kind="readjusted", rows=found.shared, dates=[], calls_changed=calls), []

    def values() -> Iterator[RestatedValue]:
        shown = [name for name in found.cells if name not in (*ignored, "label_known_on")]
        before, after = (rows.reindex(changed[:VALUES_SHOWN]) for rows in (old, new))
        for day in before.index:
            for name in shown:
                if day in found.lone or found.cells.at[day, name]:
                    sides = _number(before.at[day, name]), _number(after.at[day, name])
                    yield RestatedValue(day.date(), str(name).removeprefix(SUPPLIED_PREFIX), *sides)
        yield from revisions

    summary = Restatement(
        kind="changed", rows=len(dates), dates=dates[:DATES_SHOWN], calls_changed=calls
    )
    return summary, list(islice(values(), VALUES_SHOWN))


def _flags(since: Since, calls: int) -> list[Flag]:
    restated = since.restated
    figures = {
        "calls": calls,
        "same_settings": since.same_settings,
        "upgraded": bool(since.upgrade),
    }
    if restated and restated.kind == "changed":
        dates = [str(day) for day in restated.dates]
        return [Flag("restated-history", figures=figures | {"rows": restated.rows, "dates": dates})]
    if restated:
        return [Flag("readjusted-history", figures=figures)]
    if calls and since.same_settings and not since.upgrade:
        return [Flag("calls-changed", figures=figures)]
    return []


def _compared(
    plan: Plan,
    asset: AssetPlan,
    evaluation: Evaluation,
    previous: Earlier,
    compare: DifferencesFrom,
) -> AssetChanges:
    record, differences = previous.run.record, compare(previous)
    calls = _calls_changed(previous, evaluation)
    restated, values = restatement(plan, asset, previous, differences, calls)
    last = pd.Timestamp(previous.asset.test.last)
    since = Since(
        run=record.id,
        as_of=record.as_of,
        same_settings=not differences,
        new=tally(evaluation.decisions(), dates_today(previous).get(last, last).date()),
        verdicts={},
        restated=restated,
        differences=differences,
        upgrade=upgrade_since(plan, asset, previous, calls),
    )
    return AssetChanges(since, _flags(since, calls), values)


def since_last_report(
    plan: Plan, asset: AssetPlan, evaluation: Evaluation, compare: DifferencesFrom
) -> AssetChanges:
    """Compare an asset's rows and calls with those of its previous report, if it had one."""
    previous = previous_report(asset, plan.as_of, compare)
    if previous is None:
        return AssetChanges()
    found, today = (
        _compared(plan, asset, evaluation, previous, compare),
        _first_today(asset, plan.as_of),
    )
    if today and today is not previous and not (found.since and found.since.restated):
        # Rows newer than last month's report can be restated too.
        again = _compared(plan, asset, evaluation, today, compare)
        if again.since and again.since.restated:
            return replace(again, since=found.since)
    return found
