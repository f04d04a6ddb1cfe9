"""What the ledger says about a new run: which tests it repeats, and what else was tried."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

import numpy as np

from updown.data.assets import supplied_columns
from updown.models.fitting import standardiser
from updown.models.results import Flag
from updown.study.history.fingerprint import is_same_data
from updown.study.ledger.chain import Kind, Line, Opening, Scored
from updown.study.pipeline.planning import AssetPlan, Plan
from updown.study.settings.method import decisive_settings
from updown.study.store.hashing import value_hash
from updown.study.store.record import Attempt

TABLE_SAMPLE_ROWS = 20
SERIES_SAMPLE_ROWS = 48
# How alike two samples of a series must be. Revisions blur one, so keeping its name earns leeway.
SAME_SERIES, SAME_SERIES_AND_NAME = 0.9, 0.5
Shapes = dict[str, list[float]]


def _series_shapes(plan: AssetPlan, names: Sequence[str]) -> Shapes:
    """Each series' standardised changes on rows spread over the time before the test."""
    examples = plan.examples
    count = np.searchsorted(examples.dates, np.datetime64(plan.pin.test_start))
    sample = examples.x[np.linspace(0, count - 1, SERIES_SAMPLE_ROWS).astype(int)]
    centre, spread = standardiser(sample)
    columns = dict(
        zip((c.name for c in examples.columns), ((sample - centre) / spread).T, strict=True)
    )
    return {name: columns[f"{name}_change"].round(1).tolist() for name in names}


def _are_same_series(ones: Shapes, others: Shapes) -> bool:
    def is_same(name: str, other: str) -> bool:
        likeness = np.dot(ones[name], others[other]) / SERIES_SAMPLE_ROWS
        if name != other:
            return bool(likeness >= SAME_SERIES)
        return bool(likeness >= SAME_SERIES_AND_NAME) or ones[name] == others[other]

    return len(ones) == len(others) and all(any(is_same(a, b) for b in others) for a in ones)


@dataclass
class Trial:
    """One set of settings on one market, over all the openings that repeated it."""

    line: int
    opening: Opening
    asset: str
    settings: dict[str, str]
    series: Shapes
    directions: str
    ranges: dict[Kind, tuple[date, date]] = field(default_factory=dict)

    def has(self, settings: dict[str, str], series: Shapes) -> bool:
        return self.settings == settings and _are_same_series(self.series, series)

    def overlap(self, first: date, last: date) -> Kind | None:
        kinds: tuple[Kind, ...] = ("test", "validation", "ladder")
        spans = ((kind, self.ranges[kind]) for kind in kinds if kind in self.ranges)
        return next((kind for kind, (a, b) in spans if a <= last and b >= first), None)


def _trials(openings: Sequence[Opening | None]) -> dict[str, Trial]:
    trials: dict[str, Trial] = {}
    for number, opening in enumerate(openings, 1):
        for scored in opening.assets if opening else []:
            if opening and scored.test not in trials:
                settings = opening.settings | scored.settings
                trials[scored.test] = Trial(number, opening, scored.asset, settings, {}, "")
            trial = trials[scored.test]
            trial.series = scored.series
            trial.directions = max(trial.directions, scored.directions, key=len)
            for kind, (first, last) in scored.ranges.items():
                old_first, old_last = trial.ranges.get(kind, (first, last))
                trial.ranges[kind] = (min(first, old_first), max(last, old_last))
    return trials


def _own_settings(plan: AssetPlan) -> dict[str, str]:
    settings = {key: str(value) for key, value in plan.pin}
    settings["frequency"] = plan.examples.frequency
    if plan.asset.kind == "prices":
        # Which columns a file has decides the features, and a named close may be unadjusted.
        named = {role: f"={header}" for role, header in plan.entry.columns.items()}
        roles = sorted(map(str, plan.asset.prices))
        settings["price columns"] = ", ".join(role + named.get(role, "") for role in roles)
    else:
        # A table's columns are settings too. A sample of their values shows one that was rebuilt.
        examples = plan.examples
        rows = examples.x[examples.dates < np.datetime64(plan.pin.test_start)][-TABLE_SAMPLE_ROWS:]
        columns = rows.T[: supplied_columns(plan.asset.rows).shape[1]]
        sample = sorted([f"{value:.5g}" for value in column] for column in columns)
        settings["table columns"] = f"{len(sample)} with digest {value_hash(sample)[:8]}"
    return settings


def _ranges(plan: AssetPlan, opens_test: bool, has_ladder: bool) -> dict[Kind, tuple[date, date]]:
    dates = plan.examples.dates[~np.isnan(plan.examples.label)]
    in_test = dates >= np.datetime64(plan.pin.test_start)
    scored: dict[Kind, list[date]] = {
        "validation": dates[
            (dates >= np.datetime64(plan.pin.validation_start)) & ~in_test
        ].tolist(),
        "test": dates[in_test].tolist() if opens_test else [],
        "ladder": dates.tolist() if opens_test and has_ladder else [],
    }
    return {kind: (each[0], each[-1]) for kind, each in scored.items() if each}


@dataclass(frozen=True)
class Standing:
    """A run's place in the ledger. `attempts` follows the plan's assets; `lines` are theirs."""

    opening: Opening
    attempts: list[list[Attempt]]
    lines: set[int]


def _rivals(trials: dict[str, Trial], scored: Scored) -> dict[str, Kind]:
    """The trials, this asset's own among them, that scored any of its test dates."""
    if "test" not in scored.ranges:
        return {}
    return {
        test: kind
        for test, trial in trials.items()
        if (kind := trial.overlap(*scored.ranges["test"]))
        and (
            test == scored.test
            or (
                not trial.has(trials[scored.test].settings, scored.series)
                and is_same_data(trial.directions, scored.directions)
            )
        )
    }


def family_size(openings: Sequence[Opening | None], newest: Opening) -> int:
    """Every model of every test ever opened here, and of other scoring that touched this one's."""
    trials = _trials([*openings, newest])
    counted = {test for test, trial in trials.items() if "test" in trial.ranges}
    counted.update(test for scored in newest.assets for test in _rivals(trials, scored))
    return sum(len(trials[test].opening.models) for test in counted)


def _attempt(trial: Trial, kind: Kind, own: Trial) -> Attempt:
    differences = [
        f"{key}: {trial.settings[key]} (now {now})"
        for key, now in own.settings.items()
        if trial.settings.get(key, now) != now
    ]
    if trial.series and own.series and not _are_same_series(trial.series, own.series):
        differences.append(f"other outside series: {', '.join(trial.series)}")
    return Attempt(
        opened=trial.opening.opened,
        study=trial.opening.study,
        kind=kind,
        first=trial.ranges[kind][0],
        last=trial.ranges[kind][1],
        is_current=trial is own,
        differences=differences,
    )


def standing(plan: Plan, ledger: Sequence[Line], opens_test: bool) -> Standing:
    openings = [line.opening for line in ledger]
    unclaimed, shared = _trials(openings), decisive_settings(plan.study, plan.method)
    assets = []
    for number, each in enumerate(plan.assets, 1):
        own, series = _own_settings(each), _series_shapes(each, [s.name for s in plan.series])
        repeats = [
            (trial.asset != each.asset.name, test)
            for test, trial in unclaimed.items()
            if trial.has(shared | own, series) and is_same_data(trial.directions, each.directions)
        ]
        test = min(repeats)[1] if repeats else f"{len(ledger) + 1}.{number}"
        unclaimed.pop(test, None)
        ranges = _ranges(each, opens_test, plan.study.checks.ladder)
        assets.append(
            Scored(
                asset=each.asset.name,
                test=test,
                settings=own,
                directions=each.directions,
                series=series,
                ranges=ranges,
            )
        )
    opening = Opening(
        opened=datetime.now(UTC).replace(microsecond=0),
        study=plan.name,
        as_of=plan.as_of,
        models=plan.method.models,
        settings=shared,
        assets=assets,
        tests=0,
    )
    opening = opening.model_copy(update={"tests": family_size(openings, opening)})
    trials, attempts, lines = _trials([*openings, opening]), [], {len(ledger) + 1}
    for scored in assets:
        rivals = _rivals(trials, scored)
        attempts.append([_attempt(trials[t], k, trials[scored.test]) for t, k in rivals.items()])
        lines.update(trials[test].line for test in rivals)
    return Standing(opening, attempts, lines)


def reuse_flags(attempts: Sequence[Attempt]) -> list[Flag]:
    if len(attempts) < 2:
        return []
    message = (
        f"{len(attempts)} different settings have been scored on these test dates, so the test is "
        "no longer untouched. The verdicts are corrected for every attempt in the ledger."
    )
    return [Flag("test-reused", message)]
