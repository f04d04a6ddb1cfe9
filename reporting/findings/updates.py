"""What is new: the changes since the last report, the live record and the newest calls."""

from updown.data.notes import counted
from updown.reporting.findings.formats import count, day, listed
from updown.reporting.findings.table import (
    Cell,
    Column,
    Table,
    count_cell,
    percent_cell,
    verdict_cell,
)
from updown.reporting.findings.verdicts import leading_model
from updown.reporting.findings.vocabulary import BOUNDARY, VERDICT_LABELS, model_name
from updown.study.store.record import AssetSummary, Restatement, Run, Since, Tally

FIRST_REPORT = "This is the first report of this study, so there is nothing to compare."
_SETTINGS_CHANGED = "The settings have changed, so the two reports are not like for like."
_NO_CHANGE = "No verdict has changed."


def call_word(call: int) -> str:
    return "Up" if call else "Down"


def _tally_words(tally: Tally) -> str:
    """The models' range of errors, since the best over a few dates is mostly luck."""
    errors = sorted(number for name, number in tally.errors.items() if name != "baseline")
    span = " to ".join(dict.fromkeys(map(count, (errors[0], errors[-1]))))
    who = "the models" if len(errors) > 1 else "the model"
    return f"the baseline got {count(tally.errors['baseline'])} wrong and {who} {span}"


def _changed(since: Since) -> dict[str, list[str]]:
    """The models whose verdict changed, by the words for that change."""
    changes: dict[str, list[str]] = {}
    for name, (before, now) in since.verdicts.items():
        if before != now:
            words = f"from “{VERDICT_LABELS[before]}” to “{VERDICT_LABELS[now]}”"
            changes.setdefault(words, []).append(model_name(name))
    return changes


def restated_sentence(restated: Restatement) -> str:
    calls = f"{counted(restated.calls_changed, 'earlier call')} changed"
    if restated.kind == "readjusted":
        return (
            f"The vendor rescaled {counted(restated.rows, 'old row')} by one factor, as after a "
            f"dividend or split; {calls}."
        )
    first = f", starting on {day(min(restated.dates))}" if restated.dates else ""
    return f"The vendor changed {counted(restated.rows, 'old row')}{first}; {calls}."


def since_sentences(asset: AssetSummary) -> list[str]:
    since = asset.since
    if since is None:
        return [FIRST_REPORT]
    lead = f"Since the report as of {day(since.as_of)}"
    sentences = [
        f"{lead}, on {counted(since.new.decisions, 'new decision')}, {_tally_words(since.new)}."
        if since.new.decisions
        else f"{lead}, no new outcome has become known."
    ]
    moves = [f"{listed(names)} went {words}." for words, names in _changed(since).items()]
    sentences += moves or [_NO_CHANGE]
    if not since.same_settings:
        sentences.append(_SETTINGS_CHANGED)
    if since.restated:
        sentences.append(restated_sentence(since.restated))
    return sentences


def run_since_sentences(run: Run) -> list[str]:
    if len(run.assets) == 1:
        return since_sentences(run.assets[0])
    compared = {asset.name: asset.since for asset in run.assets if asset.since}
    if not compared:
        return [FIRST_REPORT]
    new = sum(since.new.decisions for since in compared.values())
    as_of = max(since.as_of for since in compared.values())
    changed = [name for name, since in compared.items() if _changed(since)]
    sentences = [
        f"Since the report as of {day(as_of)}: {counted(new, 'new decision')} across "
        f"{counted(len(compared), 'asset')}.",
        f"A verdict changed for {listed(changed, 5)}." if changed else _NO_CHANGE,
    ]
    if added := [asset.name for asset in run.assets if asset.since is None]:
        sentences.append(f"New in this report: {listed(added, 5)}.")
    if not all(since.same_settings for since in compared.values()):
        sentences.append(_SETTINGS_CHANGED)
    if restated := [name for name, since in compared.items() if since.restated]:
        sentences.append(f"The vendor changed or rescaled old rows of {listed(restated, 5)}.")
    return sentences


def live_sentence(asset: AssetSummary) -> str:
    live = asset.live
    fixed = f"These settings entered the ledger on {day(live.after)}."
    if not live.decisions:
        return f"{fixed} No later decision has an outcome yet, so every figure is a backtest."
    return (
        f"{fixed} On the {counted(live.decisions, 'decision')} dated after that, which nobody "
        f"could have tuned to, {_tally_words(live)}."
    )


def tally_table(title: str, tally: Tally) -> Table:
    """Each model's errors on `asset.live` or `asset.since.new`; no rows without decisions."""
    rows = [
        [
            Cell(model_name(name)),
            count_cell(tally.decisions),
            count_cell(errors),
            percent_cell(errors / tally.decisions),
        ]
        for name, errors in tally.errors.items()
        if tally.decisions
    ]
    columns = [
        Column("Model"),
        Column("Decisions", True, "Decision"),
        Column("Wrong calls", True),
        Column("Error", True, "Error"),
    ]
    return Table(title, columns, rows)


def newest_table(asset: AssetSummary) -> Table:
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
        Column("Model"),
        Column("Newest call", term="Call"),
        Column("Verdict"),
        *(Column(label, True) for label in tallies),
    ]
    note = f"A call is worth no more than its model's verdict, and is not advice. {BOUNDARY}"
    return Table(f"Calls made on {day(asset.newest.date)}", columns, rows, note)


def newest_sentence(asset: AssetSummary, model: str | None = None) -> str:
    name = model or leading_model(asset)
    return (
        f"On {day(asset.newest.date)}, {model_name(name)} called "
        f"{call_word(asset.newest.calls[name]).lower()}; its verdict is "
        f"“{VERDICT_LABELS[asset.models[name].verdict]}”."
    )
