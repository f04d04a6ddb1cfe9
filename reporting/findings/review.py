"""What has happened to a run since it was saved: its review, and later attempts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from updown.data.notes import counted
from updown.models.scoring.scorecard import Scorecard
from updown.reporting.findings.attempt_words import attempt_tables
from updown.reporting.findings.flags.history import verdict_words
from updown.reporting.findings.formats import day, listed
from updown.reporting.findings.parts import Remark
from updown.reporting.findings.table import ReportTable
from updown.reporting.findings.vocabulary import model_name
from updown.study.format.attempt_summary import AttemptSummary
from updown.study.format.ledger_entry import Review
from updown.study.format.run_json import Run, SavedAsset
from updown.study.ledger.afterwards import Afterwards, LaterLooks

NOT_REVIEWED = "Not reviewed"
TYPED_NAME = "A typed name proves no identity."
ATTEMPTS_NAMED, ASSETS_NAMED = 3, 3


@dataclass(frozen=True)
class Signature:
    """A signature that covers every byte of its PDF.

    `signer` is the certificate's subject, and `fingerprint` its SHA-256. `signed` is the signer's
    own clock. `is_trusted` says that a trusted certificate is that one, or issued it.
    """

    signer: str
    fingerprint: str
    signed: datetime | None
    reason: str
    is_trusted: bool


def decision_words(review: Review | None) -> str:
    """Who approved or rejected a run, or that nobody has."""
    return f"{review.decision.capitalize()} by {review.by}" if review else NOT_REVIEWED


def review_label(later: Afterwards) -> str:
    """A run's review in a few words, for a list of runs."""
    if not (later.has_ledger or later.review):
        return "Review unknown"
    return decision_words(later.review if later.is_reviewed_report else None)


def review_remark(later: Afterwards) -> Remark:
    """The decision that stands on the run, or that there is none."""
    review, when = later.review, f"As of {day(later.read_on)}"
    if review is None:
        return Remark(NOT_REVIEWED, f"{when}, no reviewer's decision stood on this run.")
    decided = f"{review.decided:%H:%M} UTC on {day(review.decided.date())}"
    if not later.is_reviewed_report:
        text = f"{review.by} {review.decision} another PDF of this run, at {decided}."
        return Remark(NOT_REVIEWED, f"{text} This PDF is not that one.", is_serious=True)
    brief = f"Recorded in the ledger at {decided}. {TYPED_NAME}"
    text = f"“{review.comment}” {brief}" if review.comment else brief
    return Remark(decision_words(review), text, review.decision == "rejected", brief)


def carried_remarks(rejection: Review | None) -> list[Remark]:
    """The rejection of an earlier report of the study, with its reason."""
    if rejection is None:
        return []
    text = (
        f"{rejection.by} rejected the run {rejection.run} on {day(rejection.decided.date())}, and "
        "no later report of this study has been approved. "
    )
    text += f"The reason: “{rejection.comment}”" if rejection.comment else "No reason was given."
    return [Remark("An earlier report was rejected", text, is_serious=True)]


def _named(attempts: Sequence[AttemptSummary]) -> str:
    names = [f"{each.study} on {day(each.opened.date())}" for each in attempts]
    return listed(names, ATTEMPTS_NAMED)


def _standing(found: LaterLooks, models: Mapping[str, Scorecard], tests: int) -> str:
    wins = [name for name, model in models.items() if model.verdict in ("beats-baseline", "faded")]
    corrected = f"Corrected for all {counted(tests, 'test')} now in the ledger,"
    if not found.lost_wins:
        return f"{corrected} the verdict would still stand."
    if len(found.lost_wins) == len(wins):
        return f"{corrected} the win would no longer stand."
    lost = listed([model_name(name) for name in found.lost_wins])
    return f"{corrected} the verdict would still stand, but {lost} would no longer win."


def _later_remarks(
    found: LaterLooks, models: Mapping[str, Scorecard], tests: int, when: str
) -> list[Remark]:
    remarks = []
    if found.attempts:
        number = counted(len(found.attempts), "more attempt")
        lead, standing = (
            f"{when}, {number} had scored these test dates",
            _standing(found, models, tests),
        )
        text = f"{lead}: {_named(found.attempts)}. {standing}"
        remarks.append(Remark("Tried again since", text, True, f"{lead}. {standing}"))
    elif found.lost_wins:
        text = f"{when}, the ledger held more tests. {_standing(found, models, tests)}"
        remarks.append(Remark("More tests since", text, is_serious=True))
    if found.lost_information:
        text = (
            f"{when}, the ledger held {counted(tests, 'test')}. Corrected for them all, "
            f"{listed([model_name(name) for name in found.lost_information])} would no longer be "
            "found to tell rises from falls."
        )
        remarks.append(Remark("No longer informative", text, is_serious=True))
    if (beyond := found.beyond) and beyond.verdicts:
        verdict = verdict_words(beyond.verdicts)
        has_changed = verdict != verdict_words({n: model.verdict for n, model in models.items()})
        settings = "these" if beyond.is_current else "other"
        text = (
            f"{when}, the test had been scored to {day(beyond.last)} with {settings} settings. "
            f"The verdict there is {verdict}."
        )
        if has_changed:
            remarks.append(Remark("A later report differs", text, is_serious=True))
    return remarks


def _universe_remarks(run: Run, later: Afterwards, when: str) -> list[Remark]:
    remarks = []
    if run.pooled:
        remarks = _later_remarks(later.pooled, run.pooled.models, later.pooled_tests, when)
    tried = [name for name, found in later.assets.items() if found.attempts]
    lost = [name for name, found in later.assets.items() if found.lost_wins]
    if not (tried or lost):
        return remarks
    sentences = [f"{when}, the ledger held {counted(later.tests, 'test')} of single assets."]
    if tried:
        sentences.append(f"Later attempts had scored {listed(tried, ASSETS_NAMED)} on these dates.")
    sentences.append(
        f"A win on {listed(lost, ASSETS_NAMED)} would no longer stand."
        if lost
        else "Each asset's verdict would still stand."
    )
    return [*remarks, Remark("Assets tested since", " ".join(sentences), is_serious=True)]


def later_remarks(run: Run, asset: SavedAsset | None, later: Afterwards) -> list[Remark]:
    """The attempts made since the run, and whether its verdict would still stand."""
    when = f"By {day(later.read_on)}"
    if asset is None and len(run.assets) > 1:
        return _universe_remarks(run, later, when)
    asset = asset or run.assets[0]
    return _later_remarks(
        later.assets.get(asset.name, LaterLooks()), asset.models, later.tests, when
    )


def remarks(run: Run, asset: SavedAsset | None, later: Afterwards) -> list[Remark]:
    """For page 1 and the dashboard: of one asset or, given None, of the whole run."""
    carried = carried_remarks(None if later.review else later.rejection)
    if later.has_ledger:
        return [*carried, *later_remarks(run, asset, later), review_remark(later)]
    unknown = "Later attempts and the run's full review are unknown."
    if later.fault:
        damage = Remark("The ledger is damaged", f"{later.fault} {unknown}", is_serious=True)
        return [*carried, *([review_remark(later)] if later.review else []), damage]
    away = "The ledger that this run was made with is not at hand."
    return [*carried, Remark("No ledger", f"{away} Later attempts and any review are unknown.")]


def has_news(run: Run, later: Afterwards) -> bool:
    """Whether the remarks say anything that the run's saved paper does not."""
    is_quiet = later.review is None and later.fault is None and later.rejection == run.rejection
    return not is_quiet or bool(later_remarks(run, None, later))


def sentences(run: Run, later: Afterwards) -> list[str]:
    """The remarks on a whole run, for a terminal."""
    return [f"{remark.title}. {remark.text}" for remark in remarks(run, None, later)]


def later_tables(asset: SavedAsset | None, later: Afterwards) -> list[ReportTable]:
    """The later attempts on one asset's test dates or, given None, on the pooled test's."""
    found = later.assets.get(asset.name, LaterLooks()) if asset else later.pooled
    title = f"Attempts made after this run, by {day(later.read_on)}"
    return attempt_tables(title, "later-attempts", found.attempts) if found.attempts else []


def signature_sentences(signature: Signature) -> tuple[list[str], list[str]]:
    """What a good signature proves, and what it does not."""
    signed = f", who dated it {day(signature.signed.date())}" if signature.signed else ""
    reason = f" It says: “{signature.reason}”" if signature.reason else ""
    proved = [f"The PDF is unchanged since it was signed by {signature.signer}{signed}.{reason}"]
    if signature.is_trusted:
        proved.append("The signer's certificate is trusted: it leads to one named with --trust.")
        return proved, ["That the certificate was not revoked: no network request is made."]
    return proved, [
        "Who signed it. The certificate is not trusted, since none was named with --trust. "
        f"Compare its SHA-256 with the signer: {signature.fingerprint}"
    ]
