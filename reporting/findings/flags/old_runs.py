"""The words for what the runs of older releases lack, and for what an upgrade changed."""

from updown.models.results import Figures, Rule
from updown.reporting.findings.flags.words import FlagWords
from updown.reporting.findings.formats import listed, percent
from updown.reporting.findings.vocabulary import model_name

CALLERS_NAMED = 4
_NEW_CHALLENGES: dict[Rule, str] = {
    "marked-events": "the win rests on marked payouts, splits or rolls, which are now left out",
    "calendar": "the win follows the calendar, which is now challenged",
    "pull-back": "the win rests on prices that pull back, which is now challenged",
}
# By the format that is upgraded from, the rules that are new or tighter. Each follows "For ..., ".
NEW_RULES: dict[int, dict[Rule, str]] = {
    1: {
        **_NEW_CHALLENGES,
        "last-bar": "the win rests on the last bar, which is now challenged",
        "flat-closes": "the win does not hold where the price moved, which is now required",
        "faded": "the edge is not recent, and a short test's recent part is now its later half",
        "likely-leak": "an input looks like a leak, and the search for leaks is now wider",
        "unvouched": "a check doubts the inputs, and the checks are now stricter",
    },
    2: {
        **_NEW_CHALLENGES,
        "next-open": "the win does not hold from the next open, which is now required",
        "faded": "the hit rate has lately fallen sharply, which is now looked for",
        "win": "the win no longer fails because a rule that it does not follow earns as much",
        "unvouched": "a check doubts the inputs, or a statement about them, where none did before",
    },
}
# How that format's release differed, for a run of one asset and for one of several.
RELEASES = {
    1: ("whose rules for a win were looser", "whose rules for a win were looser"),
    2: ("", "which weighed every date the same over all assets, where now every call counts once"),
}


def _not_challenged(figures: Figures) -> str:
    return (
        f"Release {figures['release']} made this run, and did not test whether a win comes from "
        "how the prices were recorded. Run the study again before relying on it."
    )


def _pooled_by_date(figures: Figures) -> str:
    rates = sorted(
        figures["rates"].items(), key=lambda at: -abs(at[1]["by_date"] - at[1]["counted"])
    )
    differing = [
        f"{model_name(name)} {percent(each['counted'])} in place of {percent(each['by_date'])}"
        for name, each in rates
        if percent(each["counted"]) != percent(each["by_date"])
    ]
    counted = (
        f"Counted call by call, the hit rates are: {listed(differing, CALLERS_NAMED)}."
        if differing
        else "Counting each call once gives the same hit rates here."
    )
    return (
        f"Release {figures['release']} made this run. Its rates over all assets are means over "
        f"dates, so a date with one call weighs as much as a date with many. {counted} Run the "
        "study again for a verdict in which every call counts once."
    )


WORDS = {
    "not-challenged": FlagWords("This win was not challenged", _not_challenged),
    "pooled-by-date": FlagWords("Pooled by date, not by call", _pooled_by_date),
}
