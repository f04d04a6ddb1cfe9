"""Checks on how the fits went and on what the test can bear."""

from updown.models.evaluation import Evaluation
from updown.models.results import Check, Flag
from updown.models.scoring.decisions import Decisions, is_too_little

CONSTANT_SHARE = 0.99


def check_constant_calls(decisions: Decisions) -> Check:
    """Flag the models that all but always made the baseline's call."""
    repeats = [
        model
        for model in decisions.models
        if (decisions.calls[model] == decisions.calls["baseline"]).mean() >= CONSTANT_SHARE
    ]
    figures = {"repeats": repeats, "models": len(decisions.models)}
    return Check("constant-calls", "flagged" if repeats else "passed", figures)


def check_sample(decisions: Decisions, tests: int) -> Check:
    """Flag a test that, as one of `tests`, could show only a very large edge."""
    count, smallest = len(decisions.actual), decisions.smallest_win(tests)
    figures = {"decisions": count, "independent": count // decisions.span, "smallest": smallest}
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
