"""Which verdict and which model speak for an asset, and the reason for each model's verdict."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from updown.data.notes import counted
from updown.models.results import Challenge, Flag, ModelSummary, Verdict
from updown.models.scoring.decisions import MIN_INDEPENDENT_DECISIONS, WIN_LEVEL
from updown.reporting.findings import formats
from updown.reporting.findings.formats import signed
from updown.reporting.findings.table import Cell
from updown.reporting.findings.vocabulary import PRECEDENCE, VERDICT_LABELS
from updown.reporting.findings.warnings import doubt
from updown.study.format.run_json import Run, SavedAsset

Results = Mapping[str, ModelSummary]


def overall_verdict(models: Results) -> Verdict:
    """The verdict that answers "does any of these models beat the baseline?"."""
    return min((model.verdict for model in models.values()), key=PRECEDENCE.index)


def leader(models: Results) -> str:
    """Of the models that share the overall verdict, the one with the largest edge."""
    verdict = overall_verdict(models)
    names = [name for name, model in models.items() if model.verdict == verdict]
    return max(names, key=lambda name: models[name].edge)


def best_first(models: Results) -> list[str]:
    """The models by verdict, and then by edge."""
    return sorted(models, key=lambda n: (PRECEDENCE.index(models[n].verdict), -models[n].edge))


def printed_groups(asset: SavedAsset) -> list[SavedAsset]:
    """The groups that a paper follows block by block: the leading caller, and the fitted models."""
    callers = [name for name in best_first(asset.models) if name in asset.callers]
    return [asset.group_of(name) for name in (*callers[:1], *asset.fitted_models[:1])]


def by_baseline(asset: SavedAsset) -> list[tuple[SavedAsset, Results]]:
    """The asset's models in order, parted wherever their dates or their baseline change."""
    parts = [list(same) for _, same in groupby(asset.groups, lambda g: (g.test, g.baseline))]
    return [(same[0], {n: m for g in same for n, m in g.models.items()}) for same in parts]


def asset_verdict(asset: SavedAsset) -> Verdict:
    """The overall verdict of one asset's models."""
    return overall_verdict(asset.models)


def leading_model(asset: SavedAsset) -> str:
    """The leader among one asset's models."""
    return leader(asset.models)


def decisions_of(asset: SavedAsset, name: str) -> int:
    """How many decisions a model was scored on. An outside caller need not call every date."""
    return asset.models[name].decisions or asset.test.decisions


def baseline_error(model: ModelSummary) -> float:
    """The baseline's error on the dates that this model called."""
    return model.error_rate + model.edge


def calls_gained(asset: SavedAsset, name: str) -> int:
    """A model's right calls, minus the baseline's on the same dates."""
    return round(asset.models[name].edge * decisions_of(asset, name))


def is_worse(model: ModelSummary) -> bool:
    """Whether the model's whole interval lies below the baseline."""
    return model.verdict == "no-evidence" and model.edge_interval[1] < 0


def verdict_label(model: ModelSummary) -> str:
    """The verdict in a few words, which say so if the model is plainly worse than the baseline."""
    label = VERDICT_LABELS[model.verdict]
    return f"{label}: worse" if is_worse(model) else label


def result_cell(model: ModelSummary) -> Cell:
    """A table cell with the model's verdict."""
    return Cell(verdict_label(model), verdict=model.verdict)


def against_baseline(gained: int) -> str:
    """A count of calls gained, in words.

    >>> against_baseline(1), against_baseline(-2)
    ('1 more right call than the baseline', '2 fewer right calls than the baseline')
    """
    if not gained:
        return "as many right calls as the baseline"
    side = "more" if gained > 0 else "fewer"
    return f"{counted(abs(gained), f'{side} right call')} than the baseline"


def recent_window(model: ModelSummary) -> str:
    """The dates that `recent_edge` covers. Format 1 took five years, and saved no date."""
    recent: list[Challenge] = [each for each in model.challenges if each.code == "recent"]
    if recent and recent[0].since:
        return f"since {formats.day(recent[0].since)}"
    return "over the last five years"


def reason(model: ModelSummary, lead: str, flags: Sequence[Flag]) -> str:
    """Which rule decided a verdict. `lead` opens the sentence, and `flags` are the open ones."""
    p = f"adjusted p {formats.p_value(model.p_adjusted)}"
    if model.rule == "not-significant" and is_worse(model):
        return f"{lead}, and its whole interval is below the baseline."
    if model.rule == "not-significant" and model.edge <= 0:
        return f"{lead}."
    endings = {
        "likely-leak": f", but {doubt(model, flags)}, so the score means nothing.",
        "last-bar": f", more than chance can explain ({p}), but {doubt(model, flags)}.",
        "unvouched": f", more than chance can explain ({p}), but {doubt(model, flags)}.",
        "faded": f" ({p}), but its edge {recent_window(model)}, {signed(model.recent_edge)} "
        f"points, is under half of the whole test's {signed(model.edge)}.",
        "win": ", and also beat always calling up and always calling down, by more than chance "
        f"can explain ({p}).",
        "too-few": f" ({p}), but on too few independent decisions: a win needs "
        f"{MIN_INDEPENDENT_DECISIONS}.",
        "flat-closes": f", but the win does not hold on the dates when the price moved ({p}).",
        "constant-call": ", but did not clearly beat always calling up or always calling down "
        f"({p}).",
        "not-significant": f", which chance can explain once every try is counted ({p}; a win "
        f"needs less than {WIN_LEVEL}).",
    }
    return lead + endings[model.rule]


def flags_on(run: Run, model: str) -> list[Flag]:
    """The open flags of every asset that a model called, but for other models' doubts."""
    called = [asset for asset in run.assets if model in asset.models]
    return [flag for asset in called for flag in asset.group_of(model).flags]


def model_reason(asset: SavedAsset, name: str) -> str:
    """Why one model on one asset got its verdict."""
    lead = f"It made {against_baseline(calls_gained(asset, name))}"
    return reason(asset.models[name], lead, asset.group_of(name).flags)
