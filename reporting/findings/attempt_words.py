"""The ledger's attempts, and how they differed, in words."""

from collections.abc import Sequence

from updown.data.notes import counted
from updown.reporting.findings.flags.history import verdict_words
from updown.reporting.findings.formats import day, listed
from updown.reporting.findings.setting_names import setting_name
from updown.reporting.findings.table import Cell, ReportTable, date_cell, words
from updown.reporting.findings.vocabulary import model_name
from updown.study.format.asset_detail import AssetDetail
from updown.study.format.attempt_summary import AttemptSummary, Difference, Purpose
from updown.study.format.run_json import Run, SavedAsset

LEDGER_LIMIT = (
    "The ledger cannot know of work done in another folder, and its hash chain is no signature."
)
ATTEMPTS_PRINTED, NAMES_LISTED = 12, 5
_PURPOSES: dict[Purpose, str] = {
    "test": "Test",
    "validation": "Validation only",
    "ladder": "Ladder",
}
# Labels are bound to differ where one of these does, so that is not said as well.
_LABEL_SETTINGS = {"horizon", "frequency", "dated", "benchmark", "hurdle"}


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
            return [f"another set of {found.there} assets in the shared fit"]
    return []


def differences_in_words(differences: Sequence[Difference]) -> list[str]:
    """What the other side had, as phrases such as "horizon 5 in place of 1"."""
    typed = list(differences)
    if any(each.name in _LABEL_SETTINGS for each in typed):
        typed = [each for each in typed if each.code != "labels"]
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


def ledger_sentence(run: Run, asset: SavedAsset) -> str:
    """How many attempts the ledger held when the run was made."""
    when = when_made(run)
    tried = (
        f"{when} the ledger had seen no other settings on these test dates."
        if asset.attempts <= 1
        else f"{when} {asset.attempts} different settings had been scored on these test dates, so "
        "the test is no longer untouched."
    )
    return f"{tried} {family_sentence(run)}"


def family_sentence(run: Run) -> str:
    """The size of the correction."""
    return f"The adjusted p allows for {counted(run.ledger.tests, 'test')} in all."


def _verdict_then(attempt: AttemptSummary) -> str:
    if attempt.is_current:
        return "As in this report"
    return verdict_words(attempt.verdicts).strip("“”") if attempt.verdicts else ""


def summaries_table(title: str, key: str, attempts: Sequence[AttemptSummary]) -> ReportTable:
    """One row for each attempt, with its time and a link to its run."""
    rows = [
        [
            Cell(f"{attempt.opened:%Y-%m-%d %H:%M} UTC"),
            Cell(
                attempt.study,
                aside=attempt.run or "",
                link={"run": attempt.run} if attempt.run else {},
            ),
            Cell(_PURPOSES[attempt.kind]),
            date_cell(attempt.first),
            date_cell(attempt.last),
            Cell(difference_words(attempt)),
            Cell(_verdict_then(attempt)),
        ]
        for attempt in attempts
    ]
    heads = words(
        "Opened", "Study", "Kind", "Scored from", "Scored to", "How it differed", "Verdict"
    )
    return ReportTable(title, heads, rows, LEDGER_LIMIT, key, ATTEMPTS_PRINTED)


def attempts_table(detail: AssetDetail) -> ReportTable:
    """The attempts on an asset's test dates, as the ledger held them when the run was made."""
    return summaries_table("Attempts on these test dates", "attempts", detail.attempts)
