"""Checks on how the fits went and on what the test can bear."""

from updown.data.notes import counted
from updown.models.checks.catalogue import outcome
from updown.models.evaluation import Evaluation
from updown.models.results import Check, Flag
from updown.models.verdict import MIN_INDEPENDENT_DECISIONS, Decisions

CONSTANT_SHARE = 0.99
SMALL_SAMPLE = 100
_CAVEATS = {
    "not-converged": "A solver stopped before it converged",
    "one-class": "Every training row went the same way, so that direction was called",
    "few-neighbours": "There were fewer training rows than k, so all of them voted",
}


def check_constant_calls(decisions: Decisions) -> Check:
    repeats = [
        model
        for model in decisions.models
        if (decisions.calls[model] == decisions.calls["baseline"]).mean() >= CONSTANT_SHARE
    ]
    if not repeats:
        return outcome("constant-calls", "passed", "Every model made calls of its own.")
    message = (
        f"{len(repeats)} of the {len(decisions.models)} models ({', '.join(repeats)}) made the "
        f"baseline's call on at least {CONSTANT_SHARE:.0%} of test dates, and so added next to "
        "nothing to it."
    )
    return outcome("constant-calls", "flagged", message)


def check_sample(decisions: Decisions) -> Check:
    count = len(decisions.actual)
    found = f"The test has {counted(count, 'decision')}"
    if decisions.span > 1:
        found += f", worth about {count // decisions.span:,} that do not overlap"
    if count / decisions.span >= SMALL_SAMPLE:
        return outcome("small-sample", "passed", f"{found}.")
    consequence = (
        "Only a very large edge could show."
        if decisions.are_enough
        else f"A win needs at least {MIN_INDEPENDENT_DECISIONS}."
    )
    return outcome("small-sample", "flagged", f"{found}. {consequence}")


def fit_flags(evaluation: Evaluation) -> list[Flag]:
    table, flags = evaluation.table, []
    for code, sentence in _CAVEATS.items():
        hits = [
            (name, stretch.name)
            for name, column in table.families.items()
            for stretch, fit in zip(table.stretches, column.fits, strict=True)
            if code in fit.caveats
        ]
        if hits:
            families = ", ".join(dict.fromkeys(name for name, _ in hits))
            count = len({block for _, block in hits})
            where = f"{count} of {len(table.stretches)} fits, first in block {hits[0][1]}"
            flags.append(Flag(code, f"{sentence} ({families}; {where})."))
    return flags
