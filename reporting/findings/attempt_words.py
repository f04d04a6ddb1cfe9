"""The ledger's attempts, and how they differed, in words."""

from collections.abc import Sequence

from updown.data.notes import counted
from updown.reporting.findings.flags.history import verdict_words
from updown.reporting.findings.formats import day, listed
from updown.reporting.findings.setting_names import setting_name
from updown.reporting.findings.table import Cell, ReportTable, date_cell, words
from updown.reporting.findings.vocabulary import model_name
from updown.study.format.attempt_summary import AttemptSummary, Difference, Purpose, Relation
from updown.study.format.run_json import Run

LEDGER_LIMIT = (
    "The ledger cannot know of work done in another folder, and its hash chain is no signature."
)
ATTEMPTS_PRINTED, DIFFERENCES_PRINTED, NAMES_LISTED = 12, 24, 5
# Another attempt's run need not have the asset, the model or the block that is in view.
_ANEW = dict.fromkeys(("asset", "model", "block", "feature", "against"), "")
_PURPOSES: dict[Purpose, str] = {
    "test": "Test",
    "validation": "Validation only",
    "ladder": "Ladder",
}
_RELATIONS: dict[Relation, str] = {
    "retry": "Another try",
    "together": "Opened with this one",
    "apart": "Another question",
}
# Labels are bound to differ where one of these does, so that is not said as well.
_LABEL_SETTINGS = {"horizon", "frequency", "dated", "benchmark", "hurdle", "against"}
# The ledger holds only a hash of these.
_HASHED_SETTINGS = {"own features", "own files", "benchmark", "against", "calls"}


def _sides(differences: Sequence[Difference], code: str) -> tuple[list[str], list[str], list[str]]:
    """The names that only the other attempt has, that only this one has, and that both have."""
    found = [each for each in differences if each.code == code]
    return (
        [each.there for each in found if not each.here],
        [each.here for each in found if not each.there],
        [each.here for each in found if each.here and each.there],
    )


def _named(nouns: tuple[str, str], names: Sequence[str]) -> str:
    noun = nouns[0] if len(names) == 1 else nouns[1]
    return f"the {noun} {listed(names, NAMES_LISTED)}"


def _with_or_without(
    nouns: tuple[str, str], there: Sequence[str], here: Sequence[str]
) -> list[str]:
    if there and here:
        return [f"{_named(nouns, there)} in place of {listed(here, NAMES_LISTED)}"]
    if there:
        return [f"also {_named(nouns, there)}"]
    return [f"without {_named(nouns, here)}"] if here else []


def _model_names(names: str) -> list[str]:
    return [model_name(name) for name in names.split(", ") if name]


def _single_words(found: Difference) -> list[str]:
    there, here = found.there or "not set", found.here or "not set"
    match found.code:
        case "setting" if found.name == "own features":
            if found.there and found.here:
                return ["other code for the study's own features"]
            return ["also the study's own features" if found.there else "without own features"]
        case "setting" if found.name == "own files":
            return ["other modules or files behind the study's own code"]
        case "setting" if found.name == "benchmark":
            return ["against a benchmark" if found.there else "without the benchmark"]
        case "setting" if found.name == "against":
            return ["against the median asset" if found.there else "not against the median asset"]
        case "setting" if found.name.endswith(".calls"):
            return [f"another record of calls by {found.name.removesuffix('.calls')}"]
        case "setting":
            return [f"{setting_name(found.name)} {there} in place of {here}"]
        case "models":
            return _with_or_without(
                ("model", "models"), _model_names(found.there), _model_names(found.here)
            )
        case "code" if there == here:
            return [f"other code for {model_name(found.name)}"]
        case "code":
            return [f"{model_name(found.name)} as {there} in place of {here}"]
        case "labels":
            return [f"other labels on {counted(found.count, 'date')}"]
        case "prices":
            usual = "the usual columns"
            return [f"other prices: {found.there or usual} in place of {found.here or usual}"]
        case "assets":
            return [f"another set of {found.there} assets"]
    return []


def _telling(differences: Sequence[Difference]) -> list[Difference]:
    has_cause = any(each.name in _LABEL_SETTINGS for each in differences)
    return [each for each in differences if not (has_cause and each.code == "labels")]


def differences_in_words(differences: Sequence[Difference]) -> list[str]:
    """What the other side had, as phrases such as "horizon 5 in place of 1"."""
    typed = _telling(differences)
    phrases = [phrase for each in typed for phrase in _single_words(each)]
    for code, plural in (("column", "columns"), ("series", "series"), ("asset", "assets")):
        there, here, both = _sides(typed, code)
        phrases += _with_or_without((code, plural), there, here)
        if both:
            phrases.append(f"other values in {_named((code, plural), both)}")
    return phrases


def difference_words(attempt: AttemptSummary) -> str:
    """How an attempt differed from the one in hand, as one phrase."""
    if attempt.is_current:
        return "these settings"
    phrases = attempt.differences or differences_in_words(attempt.differs_in)
    return "; ".join(phrases) or "other settings"


def when_made(run: Run) -> str:
    """The opening of a sentence about the ledger, which goes on growing after a run is saved."""
    return f"When this run was made, on {day(run.created.date())},"


def ledger_sentence(run: Run, attempts: Sequence[AttemptSummary]) -> str:
    """What the ledger held on an asset's test dates when the run was made."""
    if any(each.is_retry for each in attempts):
        held = "this question had been tried in other ways on these test dates, so the test is no "
        held += "longer untouched"
    elif len(attempts) > 1:
        held = "no other attempt on these test dates was a second try at this question"
    else:
        held = "the ledger had seen no other settings on these test dates"
    return f"{when_made(run)} {held}. {family_sentence(run)}"


def family_sentence(run: Run) -> str:
    """The size of the correction."""
    return f"The adjusted p allows for {counted(run.ledger.tests, 'test')} in all."


def _verdict_then(attempt: AttemptSummary) -> str:
    if attempt.is_current:
        return "As in this report"
    return verdict_words(attempt.verdicts).strip("“”") if attempt.verdicts else ""


def _study_cell(attempt: AttemptSummary) -> Cell:
    link = _ANEW | {"run": attempt.run} if attempt.run else {}
    return Cell(attempt.study, aside=attempt.run or "", link=link)


def _difference_row(found: Difference) -> tuple[str, str, str]:
    """What differs, what the other attempt had, and what this one has."""
    there, here = found.there, found.here
    match found.code:
        case "setting" if found.name.rpartition(".")[2] not in _HASHED_SETTINGS:
            return setting_name(found.name), there or "not set", here or "not set"
        case "setting":
            what = setting_name(found.name)
        case "models":
            sides = (", ".join(_model_names(names)) or "none" for names in (there, here))
            return "callers that only one has", next(sides), next(sides)
        case "labels":
            return "labels", f"others on {counted(found.count, 'date')}", "as reported"
        case "prices":
            return "price columns", there or "the usual ones", here or "the usual ones"
        case "assets":
            return "assets in the shared fit", f"another set of {there}", f"this set of {here}"
        case "code" if there != here:
            return f"{model_name(found.name)}: code", there, here
        case "code":
            what = f"{model_name(found.name)}: code"
        case _:
            what = f"{found.code} {there or here}"
    if there and here:
        return what, "another version", "as reported"
    return what, "used" if there else "not used", "used" if here else "not used"


def _differences_table(key: str, attempts: Sequence[AttemptSummary]) -> ReportTable:
    rows = []
    for attempt in (each for each in attempts if each.relation != "apart"):
        found = [(phrase, "", "") for phrase in attempt.differences]
        found += map(_difference_row, _telling(attempt.differs_in))
        name = Cell(attempt.study, aside=_time(attempt))
        rows += [[name, *map(Cell, texts)] for texts in found]
    heads = words("Attempt", "What differs", "In that attempt", "In this report")
    title = "How the other tries at this question differed"
    return ReportTable(title, heads, rows, "", f"{key}-differences", DIFFERENCES_PRINTED)


def _time(attempt: AttemptSummary) -> str:
    return f"{attempt.opened:%Y-%m-%d %H:%M} UTC"


def attempt_tables(title: str, key: str, attempts: Sequence[AttemptSummary]) -> list[ReportTable]:
    """One row for each attempt, with a link to its run, and then one for each difference."""
    rows = [
        [
            Cell(_time(attempt)),
            _study_cell(attempt),
            Cell(_PURPOSES[attempt.kind]),
            date_cell(attempt.first),
            date_cell(attempt.last),
            Cell("This attempt" if attempt.is_current else _RELATIONS[attempt.relation]),
            Cell(_verdict_then(attempt)),
        ]
        for attempt in attempts
    ]
    heads = words("Opened", "Study", "Kind", "Scored from", "Scored to", "Counts as", "Verdict")
    table = ReportTable(title, heads, rows, LEDGER_LIMIT, key, ATTEMPTS_PRINTED)
    differences = _differences_table(key, attempts)
    return [table, differences] if differences.rows else [table]
