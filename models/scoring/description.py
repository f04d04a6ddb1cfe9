"""The figures that describe an evaluation. None of them decides a verdict."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from updown.data.arrays import Bools, Floats
from updown.data.examples import Examples
from updown.data.targets import newest_known
from updown.models.callers.call_sheet import CallSheet
from updown.models.evaluation import Evaluation
from updown.models.families.family import candidate_name
from updown.models.fitting import standardiser
from updown.models.results import CandidateErrors, Combining, FeatureProfile, ModelDetail, Overlap
from updown.models.score_table import ScoreTable
from updown.models.scoring.classification import (
    balanced_accuracy,
    class_report,
    confusion,
    mean_roc,
)
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.scorecard import WIN_LEVEL, BlockScores, MoveSizes
from updown.models.scoring.statistics import chance_interval, detectable_edge, edge_over

HISTOGRAM_BINS = 20


def score_block(name: str, decisions: Decisions) -> BlockScores:
    """Every caller's score on one block's decisions, beside what chance would give."""
    count, span = len(decisions.actual), decisions.span
    return BlockScores(
        name,
        count,
        chance_interval(count, span),
        detectable_edge(count, span, WIN_LEVEL),
        {model: decisions.score(model) for model in decisions.calls},
    )


def block_scores(sheet: CallSheet) -> list[BlockScores]:
    """The scores of each block that has a known outcome."""
    decisions, is_known = sheet.decisions(), sheet.is_known
    parts = {
        name: decisions.part(np.flatnonzero(inside[is_known]))
        for name, inside in sheet.blocks.items()
    }
    return [score_block(name, part) for name, part in parts.items() if len(part.dates)]


def candidate_errors(examples: Examples, table: ScoreTable, family: str) -> list[CandidateErrors]:
    """Over the validation rows known when the test starts: those that make the first choice."""
    column = table.families[family]
    test = [stretch for stretch in table.stretches if stretch.role == "test"]
    validation = table.stretches[: len(table.stretches) - len(test)]
    rows = test[0].selection if test else np.concatenate([each.rows for each in validation])
    rows = rows[~np.isnan(examples.label[rows])]
    training = np.mean([fit.training_errors for fit in column.fits[: len(validation)]], axis=0)
    return [
        CandidateErrors(
            candidate_name(setting),
            setting,
            float(training_error),
            int(errors) / len(rows) if len(rows) else None,
        )
        for setting, training_error, errors in zip(
            column.family.candidates, training, column.errors(examples.label, rows), strict=True
        )
    ]


def with_choices(detail: ModelDetail, evaluation: Evaluation, family: str) -> ModelDetail:
    """A family's detail with its candidates, and the one that each test block chose and why."""
    column, examples = evaluation.table.families[family], evaluation.examples
    candidates, blocks = column.family.candidates, evaluation.test_blocks
    errors = {b.name: column.errors(examples.label, b.selection).tolist() for b in blocks}
    return replace(
        detail,
        candidates=candidate_errors(examples, evaluation.table, family),
        chosen={b.name: candidate_name(candidates[evaluation.chosen(family, b)]) for b in blocks},
        selection_errors=errors,
    )


def _mean_size(moves: Floats | None, which: Bools) -> float | None:
    return float(moves[which].mean()) if moves is not None and which.any() else None


def move_sizes(parts: Sequence[Decisions], caller: str) -> MoveSizes | None:
    """None where only labels are known, or the caller was never right or never wrong."""
    sizes = [part.sizes for part in parts if part.sizes is not None]
    wrong = np.concatenate([part.wrong(caller) for part in parts])
    if len(sizes) < len(parts) or wrong.all() or not wrong.any():
        return None
    every = np.concatenate(sizes)
    return MoveSizes(float(every[~wrong].mean()), float(every[wrong].mean()))


def model_detail(sheet: CallSheet, blocks: list[BlockScores], caller: str) -> ModelDetail:
    """What describes one caller's calls, beyond its verdict."""
    decisions, is_known = sheet.decisions(), sheet.is_known
    calls, actual, wrong = decisions.calls[caller], decisions.actual, decisions.wrong(caller)
    scores, fits = sheet.scores[caller][is_known], sheet.fits[is_known]
    auc, roc = mean_roc(scores, actual, fits)
    edges = np.array([block.scores[caller].edge for block in blocks])
    return ModelDetail(
        confusion=confusion(calls, actual),
        classes=class_report(calls, actual),
        balanced_accuracy=balanced_accuracy(calls, actual),
        auc=auc,
        roc=roc,
        blocks_won=int((edges > 0).sum()),
        blocks_tied=int((edges == 0).sum()),
        blocks_lost=int((edges < 0).sum()),
        share_called_up=float(calls.mean()),
        share_same_as_baseline=float((calls == decisions.calls["baseline"]).mean()),
        share_changed=int((calls[1:] != calls[:-1]).sum()) / max(1, len(calls) - 1),
        move_when_right=_mean_size(decisions.sizes, ~wrong),
        move_when_wrong=_mean_size(decisions.sizes, wrong),
    )


def simple_rules(sheet: CallSheet) -> dict[str, float]:
    """The rule "same as last period" repeats the outcome that most recently became known."""
    examples, decisions = sheet.examples, sheet.decisions()
    latest = newest_known(examples.label, examples.known_on, decisions.dates)
    return {
        "always up": float((~decisions.actual).mean()),
        "always down": float(decisions.actual.mean()),
        "same as last period": float((latest != decisions.actual).mean()),
    }


def overlap(evaluation: Evaluation) -> Overlap | None:
    """How far the families err together, and what combining them gave; None for under two."""
    members, decisions = list(evaluation.table.families), evaluation.decisions()
    if len(members) < 2:
        return None
    wrong = np.array([decisions.wrong(member) for member in members], dtype=float)
    rates = wrong.mean(axis=1)
    independent = np.outer(rates, rates)
    np.fill_diagonal(independent, rates)
    ensembles = {}
    for name in evaluation.method.ensembles:
        gain = edge_over(wrong.mean(axis=0), decisions.wrong(name), decisions.span)
        best = members[int(rates.argmin())]
        ensembles[name] = Combining(
            float(rates.mean()), best, float(rates.min()), gain.value, gain.interval
        )
    both = wrong @ wrong.T / wrong.shape[1]
    return Overlap(members, both.tolist(), independent.tolist(), ensembles)


def feature_profiles(evaluation: Evaluation) -> list[FeatureProfile]:
    """From pre-test rows only, so that looking at them does not open the test."""
    examples = evaluation.examples
    x = examples.x[: evaluation.rows[0]]
    centre, spread = standardiser(x)
    standard = (x - centre) / spread
    varies = standard.std(axis=0) > 0.5
    correlations = (standard.T @ standard / len(x)).round(3)
    profiles = []
    for n, column in enumerate(examples.columns):
        # A constant column gets bins around its value, wide enough to differ in floating point.
        reach = max(0.5, abs(centre[n]) / 100)
        limits = None if varies[n] else (centre[n] - reach, centre[n] + reach)
        counts, edges = np.histogram(x[:, n], HISTOGRAM_BINS, limits)
        pairs = zip(correlations[n].tolist(), varies & varies[n], strict=True)
        profiles.append(
            FeatureProfile(
                column.name,
                column.definition,
                float(centre[n]),
                float(x[:, n].std()),
                edges.tolist(),
                counts.tolist(),
                [value if is_defined else None for value, is_defined in pairs],
            )
        )
    return profiles
