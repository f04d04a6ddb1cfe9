"""The words for the search for leaks."""

from datetime import date

from updown.data.notes import counted
from updown.models.results import Figures
from updown.reporting.findings.flags.words import FlagWords
from updown.reporting.findings.formats import listed, percent, period

FINDINGS = {
    "auc": "the answer can all but be read from {what} (AUC {value:.2f})",
    "later-share": "{what} is largely made of later moves ({share} of what earlier ones leave)",
    "auc-a-row-early": "{what} follows the outcome best if taken as dated a row early "
    "(AUC {value:.2f})",
}


def _what(leak: Figures) -> str:
    quoted = [f"“{name}”" for name in leak["columns"]]
    phrases = {
        "bar": f"the {listed(leak['columns'])}",
        "column": f"the column {listed(quoted)}",
        "difference": " minus ".join(quoted),
        "blend": f"a blend of the columns, chiefly {listed(quoted)}",
        "model": f"the scores of {leak['model']}, which lean most on {listed(quoted)}",
    }
    return phrases[leak["source"]]


def _finding(leak: Figures) -> str:
    when = period(date.fromisoformat(leak["first"]), date.fromisoformat(leak["last"]))
    value = leak["value"]
    found = FINDINGS[leak["measure"]].format(what=_what(leak), value=value, share=percent(value, 0))
    return f"From {when}, {found}."


def _leak(figures: Figures) -> str:
    strongest, *others = figures["leaks"]
    sentences = [_finding(strongest)]
    if others:
        names = [_what(leak) for leak in others]
        if unsaved := figures["found"] - len(figures["leaks"]):
            names.append(counted(unsaved, "other input"))
        sentences.append(f"The search also points to {listed(names)}.")
    sentences.append("Such a value was almost surely not known on its row's date.")
    return " ".join(sentences)


def _no_leak(figures: Figures) -> str:
    sentences = []
    if figures["columns"]:
        sentences.append(
            "No supplied column gives the answer, alone or blended with the others, or is made of "
            f"later moves (highest AUC {figures['highest_auc']:.2f})."
        )
    if figures["bars"]:
        sentences.append("The open, high and low show no sign of being taken after the close.")
    return " ".join(sentences) or "No input was supplied ready-made, so none could be misdated."


WORDS = {
    "likely-leak": FlagWords(
        "Answer among the inputs",
        _leak,
        _no_leak,
        limit="A weaker leak looks exactly like skill, and passes.",
        doubt="an input all but gives away the answer",
        ask="a test without that input, or with its true dates",
        remedy="Remove it, correct its dates, or compute it from earlier rows only.",
    ),
}
