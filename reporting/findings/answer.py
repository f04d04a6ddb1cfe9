"""The question and its answer, for one asset or for all of a run's."""

from collections.abc import Sequence
from dataclasses import dataclass

from updown.data.notes import counted
from updown.models.results import Flag, Pooled, Verdict
from updown.models.scoring.decisions import is_too_little
from updown.reporting.findings.asset_ranking import by_verdict
from updown.reporting.findings.formats import count, listed, percent, period, points, signed
from updown.reporting.findings.verdicts import (
    Results,
    baseline_error,
    flags_on,
    is_worse,
    leader,
    leading_model,
    overall_verdict,
    recent_window,
)
from updown.reporting.findings.vocabulary import VERDICT_LABELS, model_name
from updown.reporting.findings.warnings import doubt
from updown.study.format.run_json import Run, SavedAsset

_PERIODS = {"daily": "trading day", "weekly": "week", "monthly": "month"}
_ASSETS_NAMED = 3
_NO_WIN = {
    "not-significant": "Luck can explain that lead, once every try is counted.",
    "constant-call": "It did not clearly beat always calling up or always calling down.",
    "flat-closes": "That lead does not hold on the dates when the price moved.",
    "too-few": "There are too few independent calls to count on that lead.",
}


@dataclass(frozen=True)
class Answer:
    """`sentence` answers the question alone; `detail` gives the figures behind it."""

    verdict: Verdict
    sentence: str
    detail: str


def _horizon(asset: SavedAsset) -> str:
    if asset.kind == "table":
        return ""
    unit = _PERIODS[asset.frequency]
    return f" over the next {unit if asset.horizon == 1 else counted(asset.horizon, unit)}"


def kind_of_entrant(assets: Sequence[SavedAsset]) -> str:
    """What to call whoever is judged on these assets: a model, a caller, or either."""
    if not any(asset.callers for asset in assets):
        return "model"
    return "entrant" if any(asset.fitted_models for asset in assets) else "caller"


def _asked(assets: Sequence[SavedAsset]) -> str:
    names = {name for asset in assets for name in asset.models}
    kind = kind_of_entrant(assets)
    if kind == "caller" and len(names) == 1:
        return f"Does {names.pop()}"
    return {
        "model": "Without seeing the future, does any model",
        "caller": f"Does any of {counted(len(names), 'outside caller')}",
        "entrant": "Without seeing the future, does any entrant, an outside caller or a model,",
    }[kind]


def question(run: Run, asset: SavedAsset | None) -> str:
    """What was asked of one asset or, given None, of all of them. It says what "up" means."""
    assets = [asset] if asset else run.assets
    what = asset.name if asset else counted(len(assets), "asset")
    horizons, meanings = {_horizon(one) for one in assets}, {one.up_means for one in assets}
    over = horizons.pop() if len(horizons) == 1 else ""
    meaning = meanings.pop() if len(meanings) == 1 else None
    asked = (
        f"{_asked(assets)} call {what} up or down{over} better than the baseline, "
        "which always guesses the usual direction?"
    )
    return f"{asked} Up means {meaning.rstrip('.')}." if meaning else asked


def _share(models: Results, kind: str) -> str:
    """How many of the models have the overall verdict."""
    verdict = overall_verdict(models)
    names = [name for name, model in models.items() if model.verdict == verdict]
    if len(models) == 1:
        return model_name(names[0])
    if len(names) == len(models):
        return f"both {kind}s" if len(models) == 2 else f"all {len(models)} {kind}s"
    return f"{len(names)} of the {len(models)} {kind}s"


def _why_no_win(models: Results, kind: str) -> str:
    """For a "no" whose figures look like a win, or are plainly bad."""
    model = models[leader(models)]
    if all(map(is_worse, models.values())):
        return (
            f"{f'Every {kind}' if len(models) > 1 else 'It'} was plainly worse than the baseline."
        )
    if model.edge_interval[0] <= 0:
        return ""
    return _NO_WIN[model.rule]


def _ruled_out(models: Results, detectable_edge: float) -> str:
    """No model's edge is plausibly above the top of the highest interval."""
    highest = max(model.edge_interval[1] for model in models.values())
    if round(100 * highest, 1) <= 0:
        return "The test rules out any edge."
    sentence = f"For these calls, the test rules out an edge of more than {points(highest)}"
    if (
        models[leader(models)].edge_interval[0] > 0
    ):  # The answer has already said why this is no win.
        return f"{sentence}."
    return f"{sentence}. {power_sentence(detectable_edge)}"


def power_sentence(detectable_edge: float | None) -> str:
    """How large an edge the test could be counted on to find."""
    if detectable_edge is None:
        return "The test is too short to find even a very large edge reliably."
    return (
        f"In general, a test of this size needs an edge of {points(detectable_edge)} to be fairly "
        "sure of a win."
    )


def _answer(
    models: Results,
    kind: str,
    flags: Sequence[Flag],
    detectable_edge: float | None,
    on: str,
    across: str,
) -> Answer:
    """`on` says what the leader's hit rate is a share of, and `across` names any pooled assets."""
    verdict, name = overall_verdict(models), leader(models)
    model, share = models[name], _share(models, kind)
    is_best = len(models) > 1 and all(model.edge >= other.edge for other in models.values())
    hindsight = ", the best in hindsight," if is_best else ""
    rates = (
        f"{model_name(name)}{hindsight} was right on {percent(1 - model.error_rate)} of {on}, and "
        f"the baseline on {percent(1 - baseline_error(model))}."
    )
    anyone = f"any {kind}" if len(models) > 1 else model_name(name)
    if verdict == "no-evidence":
        if detectable_edge is None or is_too_little(detectable_edge):
            opening, limit = (
                "There is too little data to tell whether",
                power_sentence(detectable_edge),
            )
        else:
            opening, limit = (
                "No: the test found no evidence that",
                _ruled_out(models, detectable_edge),
            )
        detail = " ".join(filter(None, [rates, _why_no_win(models, kind), limit]))
        return Answer(verdict, f"{opening} {anyone} beats the baseline{across}.", detail)
    sentences: dict[Verdict, tuple[str, str]] = {
        "beats-baseline": (
            f"Yes, for direction only: {share} beat the baseline{across} by more than chance can "
            "explain.",
            "",
        ),
        "faded": (
            f"Not any more: {share} beat the baseline{across} over the whole test, but the edge "
            "has faded.",
            f"Its edge was {signed(model.edge)} points over the whole test, and "
            f"{signed(model.recent_edge)} {recent_window(model)}.",
        ),
        "suspect": (
            f"These results cannot be relied on: {doubt(model, flags)}.",
            "Until that is resolved, a good score is no sign of skill.",
        ),
    }
    sentence, more = sentences[verdict]
    return Answer(verdict, sentence, f"{rates} {more}".strip())


def asset_answer(asset: SavedAsset) -> Answer:
    """The answer for one asset."""
    group = asset.group_of(leading_model(asset))
    test = group.test
    on = f"{counted(test.decisions, 'call')} from {period(test.first, test.last)}"
    return _answer(
        asset.models, kind_of_entrant([asset]), group.flags, group.detectable_edge, on, ""
    )


def _taken_alone(run: Run) -> str:
    """Names the assets whose own verdict is other than no evidence."""
    groups = [
        f"“{VERDICT_LABELS[verdict]}” for {listed(names, _ASSETS_NAMED)}"
        for verdict, names in by_verdict(run).items()
        if verdict != "no-evidence"
    ]
    if not groups:
        return f"No {kind_of_entrant(run.assets)} beat the baseline on any one asset alone."
    return f"Taken one asset at a time, the verdict is {'; '.join(groups)}."


def _pooled_answer(run: Run, pooled: Pooled) -> Answer:
    flags = flags_on(run, leader(pooled.models))
    on = f"its calls from {period(pooled.first, pooled.last)}"
    across = f" across the {counted(pooled.assets, 'asset')}"
    found = _answer(
        pooled.models, kind_of_entrant(run.assets), flags, pooled.detectable_edge, on, across
    )
    sentence, detail = found.sentence, found.detail
    if carrier := pooled.models[leader(pooled.models)].carried_by:
        sentence += f" One asset, {carrier}, carries that result."
    elif found.verdict == "no-evidence" and (winners := by_verdict(run).get("beats-baseline")):
        sentence += f" Taken alone, {counted(len(winners), 'asset')} gave a win."
    return Answer(found.verdict, sentence, f"{detail} {_taken_alone(run)}")


def _unpooled_answer(run: Run) -> Answer:
    """For a run with no pooled verdict, such as one of format 1."""
    verdict, names = next(iter(by_verdict(run).items()))
    everything = counted(len(run.assets), "asset")
    share = f"{count(len(names))} of the {everything}"
    sentences: dict[Verdict, str] = {
        "beats-baseline": f"Yes, for direction only, on {share}: a model beat the baseline by more "
        "than chance can explain.",
        "faded": f"Not any more: a model beat the baseline on {share}, but the edge has faded.",
        "suspect": f"No result that can be relied on beats the baseline: those for {share} are "
        "suspect.",
        "no-evidence": "No: the test found no evidence that any model beats the baseline on any "
        f"of the {everything}.",
    }
    if verdict != "no-evidence":
        return Answer(verdict, sentences[verdict], _taken_alone(run))
    edges = sorted((asset.detectable_edge for asset in run.assets), key=lambda edge: edge or 1)
    typical = edges[len(edges) // 2]
    if is_too_little(typical):
        sentences[verdict] = (
            "There is too little data to tell whether any model beats the baseline on the "
            f"{everything}."
        )
    detail = (
        f"Each asset was tested alone, and this is for the typical one. {power_sentence(typical)}"
    )
    return Answer(verdict, sentences[verdict], detail)


def run_answer(run: Run) -> Answer:
    """The answer for a whole run: its one asset's, or that for all its assets together."""
    if len(run.assets) == 1:
        return asset_answer(run.assets[0])
    return _pooled_answer(run, run.pooled) if run.pooled else _unpooled_answer(run)
