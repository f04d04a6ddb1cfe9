"""What changed since the previous report."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd

from updown.data.assets import OutsideSeries
from updown.data.notes import counted
from updown.models.decisions import Decisions
from updown.models.evaluation import Evaluation
from updown.models.results import Flag
from updown.study.history.continuity import saved_releases
from updown.study.history.earlier_runs import Earlier
from updown.study.history.row_differences import compare_rows
from updown.study.pipeline.planning import AssetPlan, Plan
from updown.study.settings.schema import SeriesEntry
from updown.study.store.record import Restatement, Since, Tally
from updown.study.store.saved import SavedRun

DATES_SHOWN = 10


def tally(decisions: Decisions, after: date) -> Tally:
    later = decisions.part(decisions.dates > np.datetime64(after))
    errors = {model: int(later.wrong(model).sum()) for model in later.calls}
    return Tally(after=after, decisions=len(later.actual), errors=errors)


def _first_today(plan: AssetPlan, as_of: date) -> Earlier | None:
    return next((each for each in plan.earlier[::-1] if each.run.record.as_of == as_of), None)


def previous_report(plan: AssetPlan, as_of: date, method: str) -> Earlier | None:
    """Last month's run, with these settings if there is one.

    Running again to add a comment must not make the month's changes vanish, so a run as of the
    same date stands in only when the study has no earlier one.
    """
    before = [each for each in plan.earlier if each.run.record.as_of < as_of]
    if not before:
        return _first_today(plan, as_of)
    latest = [each for each in before if each.run.record.as_of == before[0].run.record.as_of]
    return next((each for each in latest if each.run.record.method == method), latest[0])


def _calls_changed(previous: Earlier, evaluation: Evaluation) -> int:
    dates = pd.DatetimeIndex(evaluation.examples.dates[evaluation.rows])
    now = pd.DataFrame(evaluation.calls, index=dates).astype(int)
    before = previous.run.predictions(previous.asset).pivot(
        index="date", columns="model", values="predicted"
    )
    before, now = before.align(now, join="inner")
    return int((before != now).to_numpy().sum())


def _revised_periods(
    run: SavedRun, series: Sequence[OutsideSeries], entries: Sequence[SeriesEntry]
) -> set[date]:
    periods: set[date] = set()
    for each, entry in zip(series, entries, strict=True):
        old = saved_releases(run, each, entry)
        if old is not None:
            both = old.merge(each.releases, on=["period", "usable_from"])
            is_same = np.isclose(both["value_x"], both["value_y"], atol=0, equal_nan=True)
            periods.update(both["period"][~is_same].dt.date)
    return periods


def _restatement(plan: Plan, asset: AssetPlan, previous: Earlier, calls: int) -> Restatement | None:
    difference = compare_rows(previous.run.rows(previous.asset), asset.asset.rows)
    revised = _revised_periods(previous.run, plan.series, plan.study.series)
    dates = sorted({*difference.changed.date, *revised})
    if dates:
        shown = dates[:DATES_SHOWN]
        return Restatement(kind="changed", rows=len(dates), dates=shown, calls_changed=calls)
    if difference.factor != 1:
        return Restatement(kind="readjusted", rows=difference.shared, dates=[], calls_changed=calls)
    return None


def _flags(restated: Restatement | None, calls: int, same_settings: bool) -> list[Flag]:
    effect = f"{counted(calls, 'old call')} changed"
    effect += "." if same_settings else ", though the settings changed too."
    if restated and restated.kind == "changed":
        dates = ", ".join(map(str, restated.dates[:5])) + ", …" * (restated.rows > 5)
        rows = f"{restated.rows:,} old row{'s differ' if restated.rows > 1 else ' differs'}"
        return [Flag("restated-history", f"{rows} from the previous report ({dates}). {effect}")]
    if restated:
        cause = (
            "All old prices were rescaled alike, as after a dividend or split; no return changed."
        )
        return [Flag("readjusted-history", f"{cause} {effect}")]
    if calls and same_settings:
        cause = "No old value differs, so compare the two runs' columns and software versions."
        return [Flag("calls-changed", f"{effect} {cause}")]
    return []


def since_last_report(
    plan: Plan, asset: AssetPlan, evaluation: Evaluation, method: str
) -> tuple[Since | None, list[Flag]]:
    """`Since.verdicts` is left empty: verdicts come only once every asset is evaluated."""
    previous = previous_report(asset, plan.as_of, method)
    if previous is None:
        return None, []
    record, calls = previous.run.record, _calls_changed(previous, evaluation)
    restated = _restatement(plan, asset, previous, calls)
    since = Since(
        run=record.id,
        as_of=record.as_of,
        same_settings=record.method == method,
        new=tally(evaluation.decisions(), previous.asset.test.last),
        verdicts={},
        restated=restated,
    )
    flags = _flags(restated, calls, since.same_settings)
    today = _first_today(asset, plan.as_of)
    if today and today is not previous and not restated:
        # Rows newer than last month's report can be restated too.
        calls = _calls_changed(today, evaluation)
        if restated := _restatement(plan, asset, today, calls):
            flags = _flags(restated, calls, today.run.record.method == method)
    return since, flags
