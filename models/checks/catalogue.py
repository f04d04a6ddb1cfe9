"""Each check's title and limit."""

from typing import Literal

from updown.models.results import Check

CATALOGUE: dict[str, tuple[str, str]] = {
    "split-check": (
        "Split check",
        "It trusts the dates in the data.",
    ),
    "future-audit": (
        "Future audit",
        "It samples dates, and cannot see a supplied value that carries the wrong date.",
    ),
    "likely-leak": (
        "Answer among the inputs",
        "A weaker leak looks exactly like skill, and passes.",
    ),
    "timing-unverified": (
        "Timing of ready-made columns",
        "It records a statement, and cannot test it.",
    ),
    "revised-series": (
        "Revisions of outside series",
        "It trusts the stated publication lag and the vintage dates.",
    ),
    "averaged-prices": (
        "Averages in place of closes",
        "A short history can hide averaging, and real momentum can resemble it.",
    ),
    "constant-calls": (
        "Models that repeat the baseline",
        "A model that varies its calls may still know nothing.",
    ),
    "small-sample": (
        "Size of the test",
        "Even a large test misses a small edge.",
    ),
}


def outcome(
    code: str, status: Literal["passed", "flagged", "not-applicable"], message: str
) -> Check:
    title, limit = CATALOGUE[code]
    return Check(code, title, status, message, limit)
