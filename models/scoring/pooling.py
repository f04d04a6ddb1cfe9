"""One verdict for each model over all the assets of a run."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from updown.data.arrays import Bools
from updown.models.calendar import MONTHS, period_name
from updown.models.checks.input_checks import DOUBTS
from updown.models.results import BlockScores, Flag, Pooled, PooledModel, Score
from updown.models.scoring.contest import Contest, Entrants
from updown.models.scoring.decisions import MIN_INDEPENDENT_DECISIONS, WIN_LEVEL
from updown.models.scoring.pooled_contest import DateMeans, all_dates, pooled_contest, pooled_span
from updown.models.scoring.statistics import (
    chance_interval,
    detectable_edge,
    edge_over,
    error_interval,
)
from updown.models.scoring.verdict import (
    VERDICTS,
    WINNING_RULES,
    Significance,
    last_bar_flags,
    significances,
    summarise,
)

# A win is carried by one asset if, without that asset, it keeps under half of its edge or is no
# longer significant even at this lenient level.
CARRIED_LEVEL = 0.05
# Blocks of a number of rows differ from asset to asset, so such a run is shown by this period.
DEFAULT_PERIOD = "year"


def pooled_models(groups: Sequence[Entrants]) -> dict[str, list[Entrants]]:
    """Each model that called more than one asset, with the groups that hold it."""
    holders: dict[str, list[Entrants]] = {}
    for group in groups:
        for model in group.decisions.models:
            holders.setdefault(model, []).append(group)
    return {model: found for model, found in holders.items() if len(found) > 1}


def pooled_winners(groups: Sequence[Entrants], tests: int) -> list[str]:
    """The models that have won over all assets, and so need `last_bar` calls on each."""
    holders = pooled_models(groups)
    tested = significances((pooled_contest(holders[model], model) for model in holders), tests)
    return [model for model, found in zip(holders, tested, strict=True) if not found.shortfall]


def _flags_that_count(groups: Sequence[Entrants], model: str) -> set[str]:
    """A doubt about some assets is set aside if the others win without them."""
    flags = {code for group in groups for code in group.flags}
    clear = [group for group in groups if not DOUBTS.intersection(group.flags)]
    if not clear or not flags & DOUBTS:
        return flags
    (alone,) = significances([pooled_contest(clear, model)], tests=1)
    return flags if alone.shortfall else flags - DOUBTS


def _calls_gained(group: Entrants, model: str) -> int:
    return int(group.decisions.wrong("baseline").sum() - group.decisions.wrong(model).sum())


def _carrier(groups: Sequence[Entrants], model: str, edge: float) -> str | None:
    strongest = max(groups, key=lambda group: _calls_gained(group, model))
    rest = pooled_contest([group for group in groups if group is not strongest], model)
    is_carried = rest.edge().value < edge / 2 or rest.p_value() >= CARRIED_LEVEL
    return strongest.asset if is_carried else None


def _pooled_model(
    groups: Sequence[Entrants], model: str, contest: Contest, significance: Significance
) -> PooledModel:
    closes_checked = all(group.closes_checked for group in groups)
    summary = summarise(contest, significance, _flags_that_count(groups, model), closes_checked)
    totals = replace(
        summary,
        errors=sum(int(group.decisions.wrong(model).sum()) for group in groups),
        decisions=sum(len(group.decisions.dates) for group in groups),
    )
    return PooledModel(
        **vars(totals),
        assets=len(groups),
        assets_ahead=sum(_calls_gained(group, model) > 0 for group in groups),
        baseline_error_rate=float(contest.rivals["baseline"].mean()),
        carried_by=None if significance.shortfall else _carrier(groups, model, summary.edge),
    )


def _doubted(model: PooledModel) -> PooledModel:
    if model.rule not in ("win", "faded"):
        return model
    return replace(model, rule="unvouched", verdict=VERDICTS["unvouched"])


def independent_assets(groups: Sequence[Entrants]) -> float:
    """The variance of one asset's outcome, over that of the mean outcome on a date."""
    means = DateMeans(all_dates([group.decisions for group in groups]))
    for group in groups:
        surprise = group.decisions.actual - group.decisions.actual.mean()
        means.add(group.decisions.dates, {"surprise": surprise, "square": surprise**2})
    found = means.means()
    together = float((found["surprise"] ** 2).mean())
    worth = float(found["square"].mean()) / together if together else len(groups)
    return float(np.clip(worth, 1, len(groups)))


def _period_scores(
    name: str, contests: dict[str, Contest], inside: dict[str, Bools]
) -> BlockScores:
    scores: dict[str, Score] = {}
    for model, contest in contests.items():
        if not inside[model].any():
            continue
        baseline = contest.rivals["baseline"][inside[model]]
        for caller, wrong in (("baseline", baseline), (model, contest.wrong[inside[model]])):
            edge, interval = (
                edge_over(baseline, wrong, contest.span),
                error_interval(wrong, contest.span),
            )
            rate, errors = float(wrong.mean()), round(float(wrong.sum()))
            scores.setdefault(
                caller, Score(len(wrong), errors, rate, interval, edge.value, edge.interval)
            )
    dates, span = scores["baseline"].decisions, max(each.span for each in contests.values())
    return BlockScores(name, dates, chance_interval(dates, span), None, scores)


def _blocks(contests: dict[str, Contest], size: str) -> list[BlockScores]:
    periods = {}
    for model, contest in contests.items():
        months = contest.dates.astype("datetime64[M]").astype(int)
        periods[model] = months - months % MONTHS[size]
    return [
        _period_scores(
            period_name(np.datetime64(int(period), "M"), size),
            contests,
            {model: each == period for model, each in periods.items()},
        )
        for period in np.unique(np.concatenate(list(periods.values())))
    ]


def judge_pooled(
    groups: Sequence[Entrants],
    tests: int,
    block_sizes: Sequence[str | int] = (),
    doubts: Sequence[Flag] = (),
) -> Pooled | None:
    """The pooled verdicts, in a family of `tests` tests; None if no model called two assets.

    `doubts` are flags on the universe as a whole, each of which makes a pooled win suspect.
    """
    holders = pooled_models(groups)
    if not holders:
        return None
    contests = {model: pooled_contest(holders[model], model) for model in holders}
    models = {
        model: _pooled_model(holders[model], model, contests[model], significance)
        for model, significance in zip(
            holders, significances(contests.values(), tests), strict=True
        )
    }
    if doubts:
        models = {name: _doubted(model) for name, model in models.items()}
    has_won = any(model.rule in WINNING_RULES for model in models.values())
    widest = max(holders.values(), key=len)
    parts = [group.decisions for group in widest]
    dates, worth = all_dates(parts), independent_assets(widest)
    span, smallest = pooled_span(parts, dates), None
    if len(dates) / span >= MIN_INDEPENDENT_DECISIONS:
        smallest = detectable_edge(len(dates), span, WIN_LEVEL / tests, assets=worth)
    sizes = Counter(size for size in block_sizes if isinstance(size, str))
    return Pooled(
        assets=len(widest),
        first=dates[0].item(),
        last=dates[-1].item(),
        dates=len(dates),
        horizon=span,
        tests=tests,
        independent_assets=worth,
        detectable_edge=smallest,
        models=models,
        blocks=_blocks(contests, max(sizes, key=sizes.__getitem__, default=DEFAULT_PERIOD)),
        flags=last_bar_flags(models) + (list(doubts) if has_won else []),
    )
