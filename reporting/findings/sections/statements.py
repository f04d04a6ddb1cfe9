"""What the study's author has stated and updown cannot prove. A win rests on these statements."""

from collections.abc import Sequence
from pathlib import PurePath

from updown.data.notes import counted
from updown.models.scoring.challenges import failed
from updown.reporting.findings.flags.challenges import CAUSES
from updown.reporting.findings.formats import day, listed
from updown.reporting.findings.parts import Paragraph, Part, Remark
from updown.reporting.findings.section import OneAsset, ReportSection, Universe
from updown.reporting.findings.source_line import sources_of
from updown.reporting.findings.vocabulary import model_name
from updown.study.format.run_json import Run, SavedAsset
from updown.study.settings.schema import SeriesEntry, Study

_TITLE = "What the author vouches for"
# Statements of this many characters stay on page 1, however full it is.
_ALWAYS_FITS = 1_200


def _series_statement(entry: SeriesEntry) -> str | None:
    claims = []
    if entry.lag_days:
        claims.append(f"is published within {counted(entry.lag_days, 'day')} of its period's end")
    elif entry.lag_days == 0:
        claims.append("is published on the day that its period ends")
    if entry.before_close:
        claims.append("is known before that day's close")
    if not entry.revised:
        claims.append("is never revised")
    name = entry.name or PurePath(entry.path).stem
    return f"The series {name} {listed(claims)}." if claims else None


def _training_statements(study: Study) -> list[str]:
    stated = [(entry.function, entry.trained_until) for entry in study.features.custom]
    stated += [(entry.estimator, entry.trained_until) for entry in study.models.custom]
    return [
        f"{code} and the files that it opens hold nothing from after {day(until)}."
        for code, until in dict.fromkeys(stated)
        if until
    ]


def _quoted(claim: str, holders: dict[str, list[str]], is_universe: bool) -> list[str]:
    """Each distinct statement once. In a universe it names what it covers."""
    return [
        f"{claim}{f' ({listed(names, 3)})' if is_universe else ''}: “{statement}”"
        for statement, names in holders.items()
    ]


def statements(run: Run, asset: SavedAsset | None) -> list[str]:
    """The statements on closes, timing, training, lags and revisions, for one asset or for all."""
    closes: dict[str, list[str]] = {}
    payouts: dict[str, list[str]] = {}
    for one in [asset] if asset else run.assets:
        if one.payouts_checked:
            payouts.setdefault(one.payouts_checked, []).append(one.name)
        if one.closes_checked:
            closes.setdefault(one.closes_checked, []).append(one.name)
    timing: dict[str, list[str]] = {}
    for source in sources_of(run, asset):
        if source.timing_checked:
            timing.setdefault(source.timing_checked, []).append(source.file)
    stated = _quoted("The closes are true prices", closes, asset is None)
    stated += _quoted("No payout, accrual or roll is left in the prices", payouts, asset is None)
    if early := [PurePath(e.path).name for e in run.settings.calls if e.dated == "before-close"]:
        stated.append(f"Each call in {listed(early, 3)} was made before the close of its date.")
    if same_time := run.settings.target.same_time_checked:
        whose = "The benchmark's" if run.settings.target.benchmark else "All the assets'"
        stated.append(f"{whose} closes are true prices of the same moment: “{same_time}”")
    return [
        *stated,
        *(
            f"Nothing in {listed(files, 3)} was made with hindsight: “{statement}”"
            for statement, files in timing.items()
        ),
        *_training_statements(run.settings),
        *filter(None, map(_series_statement, run.settings.series)),
    ]


def _for_page_one(run: Run, asset: SavedAsset | None) -> list[Remark]:
    cards = asset.cards if asset else [*(run.pooled.cards if run.pooled else []), *run.cards]
    wins = [card for card in cards if card.verdict in ("beats-baseline", "faded")]
    remarks = []
    if cleared := [win for win in wins if failed(win.challenges)]:
        names = listed(list(dict.fromkeys(model_name(win.caller) for win in cleared)))
        causes = dict.fromkeys(CAUSES[failed(win.challenges)[0].rule].finding for win in cleared)
        finding = " or ".join(causes)
        text = f"The edge of {names} {finding}. It counts only because the prices are vouched for."
        remarks.append(Remark("What the edge rests on", text, brief=f"It {finding}."))
    is_any_found = wins or any(card.is_informative for card in cards)
    if is_any_found and (stated := statements(run, asset)):
        text = " ".join(["The study's author states this, and updown cannot check it.", *stated])
        brief = (
            f"The result rests on {counted(len(stated), 'statement')}, given after the contents."
        )
        remarks.append(Remark(_TITLE, text, brief=brief if len(text) > _ALWAYS_FITS else ""))
    return remarks


def _parts(stated: Sequence[str], is_on_page_one: bool) -> list[Part]:
    return [] if is_on_page_one else [Paragraph(statement) for statement in stated]


def _is_on_page_one(run: Run, asset: SavedAsset | None) -> bool:
    return any(remark.title == _TITLE for remark in _for_page_one(run, asset))


def _of_asset(subject: OneAsset) -> list[Part]:
    run, asset = subject.run, subject.asset
    return _parts(statements(run, asset), not subject.picked and _is_on_page_one(run, asset))


def _of_universe(subject: Universe) -> list[Part]:
    run = subject.run
    return _parts(statements(run, None), not subject.picked and _is_on_page_one(run, None))


SECTION = ReportSection(
    "statements", _TITLE, "data", _of_asset, _of_universe, for_page_one=_for_page_one
)
