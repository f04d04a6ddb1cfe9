"""The words for the checks on outside callers' records."""

from updown.data.notes import counted
from updown.models.results import Figures
from updown.reporting.findings.flags.words import FlagWords, fixed
from updown.reporting.findings.formats import count, listed, percent

CALLERS_NAMED = 3


def _unvouched(figures: Figures) -> str:
    return (
        f"The calls of {listed(figures['callers'], CALLERS_NAMED)} were handed over after the "
        "event, so they could have been made with hindsight. A win stays suspect until the "
        "study's author vouches that each was made on its date."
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


def rewriting_sentence(name: str, found: Figures) -> str:
    """What a caller's file now does to its old calls, and whether that flatters them."""
    verbs = {"changed": "changes", "dropped": "drops", "back_filled": "back-fills"}
    done = [f"{verb} {count(found[key])}" for key, verb in verbs.items() if found[key]]
    sentence = f"The file of {name} now {listed(done)} of its old calls."
    if not (found["calls"] and found["calls_now"]):
        return sentence
    before, now = found["right"] / found["calls"], found["right_now"] / found["calls_now"]
    effect = "That flatters the record" if found["flatters"] else "That does not flatter the record"
    return (
        f"{sentence} {effect}: {percent(now)} of {count(found['calls_now'])} would be right, "
        f"against {percent(before)} of {count(found['calls'])} as first delivered."
    )


def _rewritten(figures: Figures) -> str:
    (name, found), *others = sorted(
        figures["callers"].items(), key=lambda at: not at[1]["flatters"]
    )
    sentences = [rewriting_sentence(name, found)]
    if others:
        sentences.append(f"The old calls of {counted(len(others), 'other caller')} differ too.")
    return " ".join([*sentences, "The calls are still scored as first delivered."])


WORDS = {
    "calls-rewritten": FlagWords(
        "Old calls rewritten",
        _rewritten,
        fixed("No call of an earlier delivery was changed, dropped or back-filled."),
        limit="It cannot see what was done to a record before its first delivery.",
        remedy="Ask the caller why. If this is another record, start a new history with --name.",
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
        remedy="State that with timing_checked.",
    ),
    "likely-leak": FlagWords(
        "Calls too good to be true",
        _too_good,
        fixed("No record is so accurate that it must have known the answer."),
        limit="A record that used hindsight sparingly looks exactly like skill, and passes.",
        doubt="the calls all but give away the answer",
        remedy="Ask what the file's dates mean, and set dated to match.",
    ),
}
