"""What is new: the changes since the last report, the live record and the newest calls."""

from collections.abc import Mapping, Sequence

from updown.data.notes import counted
from updown.models.results import Verdict
from updown.reporting.findings.attempt_words import differences_in_words
from updown.reporting.findings.flags.history import verdict_words
from updown.reporting.findings.formats import count, day, listed
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    date_cell,
    figures,
    verdict_cell,
    words,
)
from updown.reporting.findings.upgrade import upgrade_sentences
from updown.reporting.findings.verdicts import leading_model
from updown.reporting.findings.vocabulary import BOUNDARY, VERDICT_LABELS, model_name
from updown.study.format.changes import DATES_SHOWN, VALUES_SHOWN, AssetChange
from updown.study.format.run_json import AssetDetail, Restatement, Run, SavedAsset, Since, Tally

FIRST_REPORT = "This is the first report of this study, so there is nothing to compare."
_SETTINGS_CHANGED = "The settings have changed, so the two reports are not like for like."
_NO_CHANGE = "No verdict has changed."
ASSETS_NAMED = 5
ASSET_CHANGES = {
    "left": "Left",
    "unreadable": "Could not be evaluated",
    "joined": "New in this report",
    "returned": "Returned",
    "renamed": "Renamed",
}


def call_word(call: int) -> str:
    """A saved call, 1 or 0, as a word."""
    return "Up" if call else "Down"


def _tally_words(tally: Tally, caller: str | None = None) -> str:
    """The models' range of errors, since the best over a few dates is mostly luck."""
    errors = sorted(number for name, number in tally.errors.items() if name != "baseline")
    span = " to ".join(dict.fromkeys(map(count, (errors[0], errors[-1]))))
    who = "the models" if len(errors) > 1 else caller or "the model"
    return f"the baseline got {count(tally.errors['baseline'])} wrong and {who} {span}"


def _moves(verdicts: Mapping[str, tuple[Verdict, Verdict]]) -> list[str]:
    """One sentence for each kind of change, naming its models."""
    changes: dict[str, list[str]] = {}
    for name, (before, now) in verdicts.items():
        if before != now:
            move = f"from “{VERDICT_LABELS[before]}” to “{VERDICT_LABELS[now]}”"
            changes.setdefault(move, []).append(model_name(name))
    return [f"{listed(names)} went {move}." for move, names in changes.items()]


def restated_sentence(restated: Restatement) -> str:
    """What the vendor did to old rows, and how many calls that changed."""
    calls = f"{counted(restated.calls_changed, 'earlier call')} changed"
    if restated.kind == "readjusted":
        return (
            f"The vendor rescaled {counted(restated.rows, 'old row')} by one factor, as after a "
            f"dividend or split; {calls}."
        )
    first = f", starting on {day(min(restated.dates))}" if restated.dates else ""
    return f"The vendor changed {counted(restated.rows, 'old row')}{first}; {calls}."


def _settings_sentence(since: Since) -> str:
    if phrases := differences_in_words(since.differences):
        return f"{_SETTINGS_CHANGED} That report had: {'; '.join(phrases)}."
    return _SETTINGS_CHANGED


def _first_report(assets: Sequence[SavedAsset]) -> str:
    if any(flag.code == "later-dates-scored" for asset in assets for flag in asset.flags):
        return "No report has an earlier date than this one, but a later one was made before it."
    return FIRST_REPORT


def since_sentences(asset: SavedAsset) -> list[str]:
    """One asset against the last report that had it."""
    since = asset.since
    if since is None:
        return [_first_report([asset])]
    group = asset.group_of(leading_model(asset))
    new, caller = (group.since or since).new, next(iter(group.callers), None)
    lead = f"Since the report as of {day(since.as_of)}"
    sentences = [
        f"{lead}, on {counted(new.decisions, 'new decision')}, {_tally_words(new, caller)}."
        if new.decisions
        else f"{lead}, no new outcome has become known."
    ]
    sentences += _moves(since.verdicts) or [_NO_CHANGE]
    sentences += upgrade_sentences([asset])
    if not since.same_settings:
        sentences.append(_settings_sentence(since))
    if since.restated:
        sentences.append(restated_sentence(since.restated))
    return sentences


def _with_verdict(change: AssetChange) -> str:
    if change.change == "renamed":
        return f"{change.was} to {change.name}"
    if not (change.verdicts and change.last_reported) or change.change == "joined":
        return change.name
    return f"{change.name} (last {verdict_words(change.verdicts)}, {day(change.last_reported)})"


def _is_notable(change: AssetChange) -> bool:
    return any(verdict != "no-evidence" for verdict in change.verdicts.values())


def universe_sentences(run: Run) -> list[str]:
    """The assets that came and went. Those that had more than "no evidence" are named first."""
    changes = sorted(run.since.assets if run.since else [], key=_is_notable, reverse=True)
    sentences = []
    for kind, label in ASSET_CHANGES.items():
        if names := [_with_verdict(each) for each in changes if each.change == kind]:
            sentences.append(f"{label}: {listed(names, ASSETS_NAMED)}.")
    return sentences


def universe_table(run: Run) -> ReportTable:
    """Every asset that came or went, with its last verdict."""
    reasons = {each.name: each.reason for each in run.skipped}
    rows = [
        [
            Cell(each.name, aside=f"was {each.was}" if each.was else ""),
            Cell(ASSET_CHANGES[each.change], aside=reasons.get(each.name, "")),
            Cell(verdict_words(each.verdicts).strip("“”") if each.verdicts else ""),
            date_cell(each.last_reported),
        ]
        for each in (run.since.assets if run.since else [])
    ]
    heads = words("Asset", "Change", "Last verdict", "Last reported")
    return ReportTable("Assets that came or went", heads, rows, key="universe-changes")


def _pooled_sentences(run: Run) -> list[str]:
    if run.since is None:
        return []
    if run.since.last_pooled_verdicts and run.pooled is None:
        return [
            f"Over all assets, that report found {verdict_words(run.since.last_pooled_verdicts)}."
        ]
    return [f"Over all assets, {move}" for move in _moves(run.since.pooled_verdicts)]


def _many_since_sentences(run: Run) -> list[str]:
    compared = {asset.name: asset.since for asset in run.assets if asset.since}
    if not compared and run.since is None:
        return [_first_report(run.assets)]
    as_of = run.since.as_of if run.since else max(since.as_of for since in compared.values())
    # An asset that was away brings months of decisions, which are not this month's.
    steady = [since for since in compared.values() if since.as_of == as_of]
    new = sum(since.new.decisions for since in steady)
    sentences = [
        f"Since the report as of {day(as_of)}: {counted(new, 'new decision')} across "
        f"{counted(len(steady), 'asset')}.",
        *_pooled_sentences(run),
        *universe_sentences(run),
    ]
    if changed := [name for name, since in compared.items() if _moves(since.verdicts)]:
        sentences.append(f"A verdict changed for {listed(changed, ASSETS_NAMED)}.")
    elif len(sentences) == 1:
        sentences.append(_NO_CHANGE)
    if run.since is None and (added := [a.name for a in run.assets if a.since is None]):
        sentences.append(f"{ASSET_CHANGES['joined']}: {listed(added, ASSETS_NAMED)}.")
    sentences += upgrade_sentences(run.assets)
    if other := next((since for since in compared.values() if not since.same_settings), None):
        sentences.append(_settings_sentence(other))
    if restated := [name for name, since in compared.items() if since.restated]:
        names = listed(restated, ASSETS_NAMED)
        sentences.append(f"The vendor changed or rescaled old rows of {names}.")
    return sentences


def run_since_sentences(run: Run) -> list[str]:
    """The whole run against the study's previous report."""
    if len(run.assets) > 1:
        return _many_since_sentences(run)
    (asset,) = run.assets
    changes = run.since.assets if run.since else []
    # A monthly download that only has a new name is nothing to tell.
    if all(each.change == "renamed" for each in changes):
        return since_sentences(asset)
    own = [
        f"The verdict on {asset.name} itself is unchanged." if each == _NO_CHANGE else each
        for each in since_sentences(asset)
        if each != FIRST_REPORT
    ]
    return [*universe_sentences(run), *own, *_pooled_sentences(run)]


def restated_table(detail: AssetDetail) -> ReportTable:
    """The old and the new value of each cell that a vendor changed."""

    def value_cell(value: float | None) -> Cell:
        return Cell("none") if value is None else Cell(f"{value:,.10g}", value)

    rows = [
        [date_cell(each.day), Cell(each.column), value_cell(each.old), value_cell(each.new)]
        for each in detail.restated_values
    ]
    note = f"Only the first {VALUES_SHOWN} are kept." if len(rows) == VALUES_SHOWN else ""
    heads = [*words("Date", "Column"), *figures("Old value", "New value")]
    return ReportTable("Values that the vendor changed", heads, rows, note, "restated", DATES_SHOWN)


def live_sentence(asset: SavedAsset) -> str:
    """The score on the decisions made after these settings were fixed."""
    live = asset.live
    fixed = f"These settings entered the ledger on {day(live.after)}."
    if not live.decisions:
        return f"{fixed} No later decision has an outcome yet, so every figure is a backtest."
    return (
        f"{fixed} On the {counted(live.decisions, 'decision')} dated after that, which nobody "
        f"could have tuned to, {_tally_words(live)}."
    )


def newest_table(asset: SavedAsset) -> ReportTable:
    """The newest calls, each beside its model's verdict, and its recent errors if there are any."""
    tallies = {
        f"Wrong {when}, of {count(tally.decisions)}": tally
        for when, tally in (
            ("since last report", asset.since and asset.since.new),
            ("live", asset.live),
        )
        if tally and tally.decisions
    }
    rows = [
        [
            Cell(model_name(name)),
            Cell(call_word(asset.newest.calls[name])),
            verdict_cell(asset.models[name].verdict) if name in asset.models else Cell("Reference"),
            *(
                count_cell(tally.errors[name]) if name in tally.errors else Cell("")
                for tally in tallies.values()
            ),
        ]
        for name in ("baseline", *asset.models)
        if name in asset.newest.calls
    ]
    columns = [
        ColumnHead("Model"),
        ColumnHead("Newest call", term="Call"),
        ColumnHead("Verdict"),
        *(ColumnHead(label, True) for label in tallies),
    ]
    note = f"A call is worth no more than its model's verdict, and is not advice. {BOUNDARY}"
    return ReportTable(f"Calls made on {day(asset.newest.date)}", columns, rows, note)


def newest_sentence(asset: SavedAsset, model: str | None = None) -> str:
    """One model's newest call, with its verdict."""
    name = model or leading_model(asset)
    newest = asset.group_of(name).newest
    return (
        f"On {day(newest.date)}, {model_name(name)} called "
        f"{call_word(newest.calls[name]).lower()}; its verdict is "
        f"“{VERDICT_LABELS[asset.models[name].verdict]}”."
    )
