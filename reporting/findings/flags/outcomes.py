"""The words for how the fits went, and for what the test can bear."""

from updown.data.notes import counted
from updown.models.checks.outcomes import CONSTANT_SHARE
from updown.models.results import Figures
from updown.models.scoring.scorecard import MIN_INDEPENDENT_DECISIONS
from updown.reporting.findings.flags.words import FlagWords, Wording, fixed
from updown.reporting.findings.formats import listed
from updown.reporting.findings.vocabulary import model_name


def _constant(figures: Figures) -> str:
    names = ", ".join(map(model_name, figures["repeats"]))
    return (
        f"{len(figures['repeats'])} of {counted(figures['models'], 'model')} ({names}) made the "
        f"baseline's call on at least {CONSTANT_SHARE:.0%} of test dates, and so added next to "
        "nothing to it."
    )


def _size(figures: Figures) -> str:
    test = "The test"
    if longest := figures.get("longest"):
        test = f"The longest test, that of {listed([model_name(name) for name in longest], 2)},"
    found = f"{test} has {counted(figures['decisions'], 'decision')}"
    if figures["independent"] < figures["decisions"]:
        found += f", worth about {figures['independent']:,} that do not overlap"
    return f"{found}."


def _small(figures: Figures) -> str:
    if figures["independent"] < MIN_INDEPENDENT_DECISIONS:
        return f"{_size(figures)} A win needs at least {MIN_INDEPENDENT_DECISIONS}."
    return f"{_size(figures)} Only a very large edge would show reliably."


def _caveat(what_happened: str) -> Wording:
    def word(figures: Figures) -> str:
        families = ", ".join(map(model_name, figures["families"]))
        return (
            f"{what_happened} ({families}; {figures['fits']} of {figures['all_fits']} fits, "
            f"first in block {figures['first_block']})."
        )

    return word


WORDS = {
    "constant-calls": FlagWords(
        "Models that repeat the baseline",
        _constant,
        fixed("Every model made calls of its own."),
        limit="A model that varies its calls may still know nothing.",
    ),
    "small-sample": FlagWords(
        "Size of the test", _small, _size, limit="Even a large test misses a small edge."
    ),
    "not-converged": FlagWords("Unfinished fits", _caveat("A solver stopped before it converged")),
    "one-class": FlagWords(
        "One direction in training",
        _caveat("Every training row went the same way, so that direction was called"),
    ),
    "few-neighbours": FlagWords(
        "Too few neighbours",
        _caveat("There were fewer training rows than k, so all of them voted"),
    ),
}
