"""The doubts about calls that were handed over afterwards, and whose verdicts they bear on."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from updown.models.callers.call_sheet import CallSheet
from updown.models.checks.input_checks import LEDGER_DOUBTS, PRICE_FLAGS
from updown.models.checks.leaks.answers import auc_of, gives_answer
from updown.models.checks.leaks.search import BEYOND_OWN_PAST, Leak
from updown.models.checks.leaks.windows import SearchedRows
from updown.models.results import Check, Flag


def check_vouching(unvouched: Sequence[str], statements: Sequence[str]) -> Check:
    """Calls handed over afterwards need a statement that each was made on its date."""
    if unvouched:
        return Check("timing-unverified", "flagged", {"callers": list(unvouched)})
    return Check("timing-unverified", "passed", {"callers": [], "statements": list(statements)})


def check_too_good(sheets: Mapping[str, CallSheet]) -> Check:
    """Flag the records that all but give the answer, as one with the wrong dates does.

    A record is often short, so its AUC must be as plain as one found in a part of a history.
    """
    leaks = {}
    for name, sheet in sheets.items():
        examples, rows = sheet.examples, sheet.rows
        whole, label = SearchedRows(0, len(rows), is_part=True), examples.label[rows]
        auc = auc_of(sheet.calls[name].astype(float), label, whole)
        own_past = auc_of(examples.last_move[rows], label, whole)
        if gives_answer(auc, label, sheet.span, whole) and auc > own_past + BEYOND_OWN_PAST:
            first, last = (str(day) for day in examples.dates[rows[[0, -1]]])
            leaks[name] = asdict(Leak("calls", [name], "auc", auc, first, last))
    figures = {"callers": list(leaks), "leaks": list(leaks.values()), "found": len(leaks)}
    return Check("likely-leak", "flagged" if leaks else "passed", figures)


def spared_by(flags: Sequence[Flag]) -> list[tuple[str, str]]:
    """Each flag's code with each fitted model that it does not bear on."""
    return [(flag.code, model) for flag in flags for model in flag.figures.get("spared", ())]


def codes_on(flags: Sequence[Flag], caller: str | None) -> list[str]:
    """The codes of those of an asset's flags that bear on one caller, or on its fitted models."""
    if caller is None:
        return [flag.code for flag in flags if "callers" not in flag.figures]
    return [
        flag.code
        for flag in flags
        if flag.code in PRICE_FLAGS | LEDGER_DOUBTS or caller in flag.figures.get("callers", ())
    ]
