"""Where each study stands: one description for the terminal, the dashboard's list and the pack."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from pydantic import Field

from updown.data.notes import counted
from updown.models.results import Standing
from updown.models.scoring.scorecard import InformationVerdict
from updown.reporting.findings import review
from updown.reporting.findings.answer import answer_for, short_question
from updown.reporting.findings.changes import in_few_words
from updown.reporting.findings.formats import count, day, listed, percent
from updown.reporting.findings.further_answers import most_informative
from updown.reporting.findings.table import Cell, ReportTable, SmallBars, date_cell, words
from updown.reporting.findings.vocabulary import model_name
from updown.reporting.findings.warnings import doubt
from updown.reporting.findings.yield_words import in_own_words
from updown.study.format.run_json import Run
from updown.study.format.saved import Saved
from updown.study.ledger.afterwards import Afterwards
from updown.study.run.coverage import LONGEST_SILENCE_DAYS

TITLE = "The committee's studies"
NOTE = (
    "The baseline always guesses the usual direction. The figures are those of each study's "
    "leading model or caller, picked in hindsight, and the answer allows for that. Each bar is a "
    "test block, and rises where the leader was ahead of the baseline."
)
# A monthly meeting's run is overdue this many days after the longest silence that data may have.
MONTH_DAYS = 31
# A caller is overdue after this many of its usual gaps between calls.
GAPS_MISSED = 3
NAMES_LISTED = 3
# A chart of blocks spans at least so much edge, so that a few points do not look like a large lead.
LEAST_EDGE_SPAN = 0.3

Code = Literal["damaged", "rejected", "rewritten", "out-of-date", "faded", "win-lost", "suspect"]
# The gravest comes first.
LABELS: dict[Code, str] = {
    "damaged": "Damaged",
    "rejected": "Rejected",
    "rewritten": "Record rewritten",
    "out-of-date": "Out of date",
    "faded": "A win has faded",
    "win-lost": "A finding no longer stands",
    "suspect": "Suspect",
}


class NewestRun(Saved):
    """All that a study's status is worded from. Without a `record`, its run cannot be used.

    `damage` says what is wrong with that run, or with a newer one. `edges` holds the leader's edge
    in each test block.
    """

    study: str
    title: str
    damage: str | None = None
    record: Run | None = Field(None, exclude=True)
    later: Afterwards | None = None
    edges: list[float] = Field(default_factory=list)


@dataclass(frozen=True)
class Attention:
    """One reason to look at a study. A program goes by `code`, and a reader by the rest."""

    code: Code
    label: str
    text: str


@dataclass(frozen=True, kw_only=True)
class StudyStatus:
    """One study, by its newest run. A damaged run has no figures.

    `answer` is the verdict in a few words. `sentence` and `further` are as on the run's page 1.
    `information` is the best verdict on telling rises from falls, which `information_caller` got.
    The rates and the `block_edges` are those of `caller`, who leads.
    """

    study: str
    title: str
    attention: list[Attention]
    run: str | None = None
    question: str = ""
    verdict: Standing | None = None
    answer: str = "Cannot be shown"
    sentence: str = ""
    further: str = ""
    information: InformationVerdict | None = None
    information_caller: str | None = None
    caller: str | None = None
    hit_rate: float | None = None
    baseline_hit_rate: float | None = None
    block_edges: list[float] = field(default_factory=list)
    changed: str = ""
    data_until: date | None = None
    review: str = ""


def data_until(run: Run) -> date:
    """The last date of a run's data, which is before its own if a file came late."""
    ends = [source.last for source in run.sources if source.role == "data" and source.last]
    return min(run.as_of, max(ends, default=run.as_of))


def _overdue(run: Run, newest_data: date, today: date) -> Iterator[str]:
    """Data is late beside the other studies', so that a look back in time is not all late."""
    silence = min(LONGEST_SILENCE_DAYS[asset.frequency] for asset in run.assets)
    last, due, scope = data_until(run), max(newest_data, run.as_of), run.scope(None)
    if (behind := (due - last).days) > silence:
        yield f"Its data ends on {day(last)}, {counted(behind, 'day')} short of {day(due)}."
    if (today - run.created.date()).days > MONTH_DAYS + silence:
        yield f"It has had no new run since {day(run.created.date())}."
    for card in (card for card in (scope.cards if scope else []) if card.is_outside):
        own = (each for each in run.cards if each.caller == card.caller)
        called = max(each.newest.date if each.newest else each.last for each in own)
        usual_gap = (card.last - card.first).days / card.dates
        if (last - called).days > max(silence, GAPS_MISSED * usual_gap):
            yield f"The newest call by {card.caller} is of {day(called)}."


def _rejections(later: Afterwards) -> list[str]:
    if later.review is None:
        return [remark.text for remark in review.carried_remarks(later.rejection)]
    if later.review.decision == "approved":
        return []
    reason = f" The reason: “{later.review.comment}”" if later.review.comment else ""
    return [f"{later.review.by} rejected this run on {day(later.review.decided.date())}.{reason}"]


def _about(names: Sequence[str], sentence: str) -> list[str]:
    """The sentence with the names in its braces, or nothing if there are none."""
    unique = list(dict.fromkeys(map(model_name, names)))
    return [sentence.format(listed(unique, NAMES_LISTED))] if unique else []


def _concerns(run: Run, later: Afterwards) -> dict[Code, list[str]]:
    scope = run.scope(None)
    cards = scope.cards if scope else run.cards
    flags = [flag for asset in run.assets for flag in asset.flags if flag.code == "calls-rewritten"]
    looks = [later.pooled] if run.pooled else later.assets.values()
    is_suspect = scope and scope.leader.verdict == "suspect"
    return {
        "rejected": _rejections(later),
        "rewritten": _about(
            [name for flag in flags for name in flag.figures.get("callers", ["a caller"])],
            "Old calls by {} differ from those first delivered, which are the ones scored.",
        ),
        "faded": _about(
            [card.caller for card in cards if card.verdict == "faded"],
            "{} beat the baseline over the whole test, but most of that edge has gone.",
        ),
        "win-lost": _about(
            [name for found in looks for name in found.lost_wins],
            "Corrected for the tests made since this run, {} would no longer win.",
        )
        + _about(
            [name for found in looks for name in found.lost_information],
            "Corrected for the tests made since this run, {} would no longer be informative.",
        ),
        "suspect": [f"Do not rely on it: {doubt(scope.leader)}."] if scope and is_suspect else [],
    }


def _attention(found: dict[Code, list[str]]) -> list[Attention]:
    texts = {code: " ".join(found.get(code, [])) for code in LABELS}
    return [Attention(code, LABELS[code], text) for code, text in texts.items() if text]


def _status(newest: NewestRun, newest_data: date) -> StudyStatus:
    run, later, damage = newest.record, newest.later, [newest.damage] if newest.damage else []
    if run is None or later is None:
        attention = _attention({"damaged": damage})
        return StudyStatus(study=newest.study, title=newest.title, attention=attention)
    found = _concerns(run, later)
    found["damaged"] = [*damage, "An earlier run is shown."] if damage else []
    found["damaged"] += [later.fault] if later.fault else []
    found["out-of-date"] = list(_overdue(run, newest_data, later.read_on))
    answer, scope = in_own_words(answer_for(run), run, None), run.scope(None)
    lead, best = (scope.leader, most_informative(scope)) if scope else (None, None)
    return StudyStatus(
        study=run.study,
        title=run.title,
        attention=in_own_words(_attention(found), run, None),
        run=run.id,
        question=short_question(run),
        verdict=answer.verdict,
        answer=answer.label,
        sentence=answer.sentence,
        further=answer.further,
        information=best[1].verdict if best else None,
        information_caller=best[0].caller if best else None,
        caller=lead.caller if lead else None,
        hit_rate=1 - lead.error_rate if lead else None,
        baseline_hit_rate=1 - lead.baseline.error_rate if lead else None,
        block_edges=newest.edges,
        changed=in_few_words(run),
        data_until=data_until(run),
        review=review.review_label(later),
    )


def newest_data_of(runs: Sequence[NewestRun]) -> date:
    """The last date of data in any of these runs."""
    return max((data_until(each.record) for each in runs if each.record), default=date.min)


def statuses(runs: Sequence[NewestRun], newest_data: date | None = None) -> list[StudyStatus]:
    """The status of each study. Those that need attention come first, the gravest at the top.

    If these are only some of a folder's studies, `newest_data` is that of them all.
    """
    newest_data = newest_data or newest_data_of(runs)

    def place(status: StudyStatus) -> tuple[int, str, str]:
        codes = (list(LABELS).index(each.code) for each in status.attention)
        return min(codes, default=len(LABELS)), status.title.casefold(), status.study

    return sorted((_status(each, newest_data) for each in runs), key=place)


def lead_sentence(studies: Sequence[StudyStatus]) -> str:
    """How many studies there are, how far their data goes, and how many need attention."""
    total, marked = len(studies), sum(bool(study.attention) for study in studies)
    last = max((study.data_until for study in studies if study.data_until), default=None)
    return (
        f"{count(total)} {'study' if total == 1 else 'studies'}"
        f"{f', with data to {day(last)}' if last else ''}. "
        f"{count(marked) if marked else 'None'} {'need' if marked > 1 else 'needs'} attention."
    )


def skill_words(study: StudyStatus) -> str:
    """Beside an answer that is no win, if somebody tells rises from falls all the same."""
    if study.information != "informative" or study.verdict not in ("no-evidence", "faded"):
        return ""
    return f"{model_name(study.information_caller or '')} does tell rises from falls."


def _row(study: StudyStatus) -> list[Cell]:
    edges, rates = study.block_edges, Cell("")
    if study.caller:
        text = f"{percent(study.hit_rate)} against {percent(study.baseline_hit_rate)}"
        rates = Cell(text, aside=model_name(study.caller))
    ahead = f"Ahead in {count(sum(edge > 0 for edge in edges))} of {count(len(edges))}"
    return [
        Cell(study.title),
        Cell(study.answer, verdict=study.verdict, aside=skill_words(study)),
        rates,
        Cell(ahead, sketch=SmallBars(edges, LEAST_EDGE_SPAN)) if edges else Cell(""),
        Cell(study.changed),
        date_cell(study.data_until),
        Cell(study.review),
    ]


def status_table(studies: Sequence[StudyStatus]) -> ReportTable:
    """One row for each study. Its question and its marks are too long for a cell."""
    heads = words(
        "Study",
        "Answer",
        "Hit rate against baseline",
        "Blocks",
        "What changed",
        "Data to",
        "Review",
    )
    return ReportTable(
        lead_sentence(studies), heads, [_row(each) for each in studies], key="studies"
    )
