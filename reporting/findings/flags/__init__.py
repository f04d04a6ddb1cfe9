"""The sentences for flags and checks, made from the codes and figures that a run saves."""

from updown.models.results import Check, Flag
from updown.reporting.findings.flags import (
    calls,
    challenges,
    history,
    ideas,
    leaks,
    old_runs,
    outcomes,
    safeguards,
)
from updown.reporting.findings.flags.words import FlagWords

WORDS: dict[str, FlagWords] = (
    safeguards.WORDS
    | leaks.WORDS
    | outcomes.WORDS
    | challenges.WORDS
    | history.WORDS
    | ideas.WORDS
    | calls.WORDS
    | old_runs.WORDS
)


def words_of(found: Flag | Check) -> FlagWords:
    """All that is said about a flag or a check, in a caller's terms if it is about callers."""
    if "callers" in found.figures and found.code in calls.WORDS_ABOUT_CALLERS:
        return calls.WORDS_ABOUT_CALLERS[found.code]
    return WORDS[found.code]


def flag_sentence(flag: Flag) -> str:
    """What a flag says. One from a reader, or from an old run, brings its own sentence."""
    if flag.message and not flag.figures:
        return flag.message
    return words_of(flag).flagged(flag.figures)


def flag_message(flag: Flag) -> str:
    """What a flag says to the study's author: its sentence, and what would clear it."""
    if not flag.figures:
        return flag_sentence(flag)
    return f"{flag_sentence(flag)} {words_of(flag).remedy}".strip()


def check_sentence(check: Check) -> str:
    """What a check found."""
    if check.message:
        return check.message
    words = words_of(check)
    if check.status == "not-applicable":
        return words.not_applicable
    return (words.flagged if check.status == "flagged" else words.passed)(check.figures)
