"""The words for the checks on outside callers' records."""

from collections import Counter
from collections.abc import Mapping
from typing import TypeVar

from updown.data.notes import counted
from updown.models.results import Figures
from updown.reporting.findings.flags.words import FlagWords, fixed
from updown.reporting.findings.formats import count, listed, percent

CALLERS_NAMED = 3
_VERBS = {"changed": "changes", "dropped": "drops", "back_filled": "back-fills"}
Key = TypeVar("Key", str, tuple[str, str])


def _unvouched(figures: Figures) -> str:
    return (
        f"The calls of {listed(figures['callers'], CALLERS_NAMED)} were handed over after the "
        "event, so they could have been made with hindsight. A win stays suspect until the "
        "study's author vouches that each used only what was known at the close it starts from."
    )


def _vouched(figures: Figures) -> str:
    if not figures["statements"]:
        return "Every scored call entered the ledger before its move began."
    return "The study states: " + " ".join(f"“{each}”" for each in figures["statements"])


def _too_good(figures: Figures) -> str:
    named = [f"{leak['columns'][0]} (AUC {leak['value']:.2f})" for leak in figures["leaks"]]
    return (
        f"The calls of {listed(named, CALLERS_NAMED)} all but give the answer. They were almost "
        "surely made after the moves that they are scored on."
    )


def _constant(figures: Figures) -> str:
    return f"{listed(figures['callers'], CALLERS_NAMED)} all but always made the baseline's call."


def rewritten_count(found: Figures) -> int:
    """How many old calls a file changes, drops or back-fills."""
    return sum(found[key] for key in _VERBS)


def _flatters(found: Figures) -> bool:
    return bool(found["right_now"] * found["calls"] > found["right"] * found["calls_now"])


def worst_first(cases: Mapping[Key, Figures]) -> list[Key]:
    """Those that flatter a record come first, and then those with the most rewritten calls."""
    return sorted(cases, key=lambda at: (not _flatters(cases[at]), -rewritten_count(cases[at]), at))


def rewriting_sentence(name: str, found: Figures, where: str = "") -> str:
    """What a caller's file now does to its old calls, and whether that flatters them."""
    done = [f"{verb} {count(found[key])}" for key, verb in _VERBS.items() if found[key]]
    sentence = f"The file of {name} now {listed(done)} of its old calls{where}."
    if not (found["calls"] and found["calls_now"]):
        return sentence
    before, now = found["right"] / found["calls"], found["right_now"] / found["calls_now"]
    effect = "That flatters the record" if _flatters(found) else "That does not flatter the record"
    return (
        f"{sentence} {effect}{' there' if where else ''}: {percent(now)} of "
        f"{count(found['calls_now'])} would be right, against {percent(before)} of "
        f"{count(found['calls'])} as first delivered."
    )


def _rewritten_in_total(by_asset: Mapping[str, Figures]) -> str:
    """The worst caller's totals, and then the others'. A lone asset has the name ""."""
    totals: dict[str, Counter[str]] = {}
    assets: dict[str, dict[str, Figures]] = {}
    for asset, figures in by_asset.items():
        for name, found in figures["callers"].items():
            totals.setdefault(name, Counter()).update(found)
            assets.setdefault(name, {})[asset] = found
    name, *others = worst_first(totals)
    most = max(sorted(assets[name]), key=lambda asset: rewritten_count(assets[name][asset]))
    where = f" on {most}" if most else ""
    if len(assets[name]) > 1:
        where = f" on {counted(len(assets[name]), 'asset')}, most of all on {most}"
    sentences = [rewriting_sentence(name, totals[name], where)]
    if others:
        calls = counted(sum(rewritten_count(totals[other]) for other in others), "old call")
        sentences.append(f"{calls} of {listed(others, CALLERS_NAMED)} were rewritten too.")
    return " ".join([*sentences, "The calls are still scored as first delivered."])


def _not_rewritten(figures: Figures) -> str:
    if not figures.get("carried"):
        return "No call of an earlier delivery was changed, dropped or back-filled."
    return (
        f"The file no longer holds {counted(figures['carried'], 'older call')}, since it starts "
        "later. They are still scored as first delivered, and no other old call differs."
    )


WORDS = {
    "calls-rewritten": FlagWords(
        "Old calls rewritten",
        lambda figures: _rewritten_in_total({"": figures}),
        _not_rewritten,
        limit="It cannot see what was done to a record before its first delivery.",
        remedy="Ask the caller why. If this is another record, start a new history with --name.",
        in_total=_rewritten_in_total,
    ),
}
# These codes are the models' too. A flag whose figures name `callers` takes its words from here.
WORDS_ABOUT_CALLERS = {
    "constant-calls": FlagWords(
        "Callers who repeat the baseline",
        _constant,
        fixed("Every caller made calls of its own."),
        limit="A caller who varies its calls may still know nothing.",
    ),
    "timing-unverified": FlagWords(
        "Calls handed over afterwards",
        _unvouched,
        _vouched,
        limit="It records a statement, and cannot test it.",
        doubt="nobody has confirmed that the calls were made before their outcomes",
        ask="dated copies of the calls as they were sent out, or calls that are handed in ahead",
        remedy="Did each call use only what was known at the close that it starts from? If so, "
        "say how you know with timing_checked.",
    ),
    "likely-leak": FlagWords(
        "Calls too good to be true",
        _too_good,
        fixed("No record is so accurate that it must have known the answer."),
        limit="A record that used hindsight sparingly looks exactly like skill, and passes.",
        doubt="the calls all but give away the answer",
        ask="dated copies of the calls as they were sent out",
        remedy="Ask what the file's dates mean, and set dated to match.",
    ),
}
