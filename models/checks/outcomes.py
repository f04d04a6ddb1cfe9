"""Checks on how the fits went and on what the test can bear."""

from collections.abc import Sequence

from updown.models.evaluation import Evaluation
from updown.models.results import Check, Figures, Flag
from updown.models.scoring.decisions import Decisions, smallest_win
from updown.models.scoring.scorecard import is_too_little

CONSTANT_SHARE = 0.99


def check_constant_calls(decisions: Decisions) -> Check:
    """Flag the models that all but always made the baseline's call."""
    repeats = [
        model
        for model in decisions.callers
        if (decisions.calls[model] == decisions.calls["baseline"]).mean() >= CONSTANT_SHARE
    ]
    figures = {"repeats": repeats, "models": len(decisions.callers)}
    return Check("constant-calls", "flagged" if repeats else "passed", figures)


def check_sample(parts: Sequence[Decisions], tests: int) -> Check:
    """Flag an asset on which even the longest test, as one of `tests`, is too small to tell."""
    longest = max(parts, key=lambda part: len(part.dates) / part.span)
    count, span = len(longest.dates), longest.span
    smallest = smallest_win(count, span, tests)
    figures: Figures = {"decisions": count, "independent": count // span, "smallest": smallest}
    if len(parts) > 1:
        figures["longest"] = longest.callers
    return Check("small-sample", "flagged" if is_too_little(smallest) else "passed", figures)


def fit_flags(evaluation: Evaluation) -> list[Flag]:
    """One flag for each caveat that some fit came with."""
    table = evaluation.table
    hits: dict[str, list[tuple[str, str]]] = {}
    for family, column in table.families.items():
        for stretch, fit in zip(table.stretches, column.fits, strict=True):
            for code in fit.caveats:
                hits.setdefault(code, []).append((family, stretch.name))
    return [
        Flag(
            code,
            figures={
                "families": list(dict.fromkeys(family for family, _ in found)),
                "fits": len({block for _, block in found}),
                "all_fits": len(table.stretches),
                "first_block": found[0][1],
            },
        )
        for code, found in hits.items()
    ]
