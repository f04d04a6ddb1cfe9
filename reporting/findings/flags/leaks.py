"""The words for the search for leaks."""

from updown.models.results import Figures
from updown.reporting.findings.flags.words import FlagWords


def _leak(figures: Figures) -> str:
    named = ", ".join(f"{name} (AUC {auc:.2f})" for name, auc in figures["aucs"].items())
    return (
        f"The answer can all but be read from {named}. Such a value was almost surely not known "
        "on its row's date. Remove it, or correct its dates."
    )


def _no_leak(figures: Figures) -> str:
    auc = figures["highest_auc"]
    highest = f" (highest AUC {auc:.2f})" if auc else ""
    return f"No input column gives the answer alone{highest}."


WORDS = {
    "likely-leak": FlagWords(
        "Answer among the inputs",
        _leak,
        _no_leak,
        limit="A weaker leak looks exactly like skill, and passes.",
        doubt="an input all but gives away the answer",
    ),
}
