"""A comparison of two runs in words: in brief for page 1, and in full for a reviewer.

Both are made from the same sentences, so they cannot disagree.
"""

from collections.abc import Callable, Mapping
from typing import Any

from updown.data.notes import counted
from updown.reporting.findings.attempt_words import differences_in_words
from updown.reporting.findings.flags.history import verdict_words
from updown.reporting.findings.formats import count, day, listed
from updown.reporting.findings.upgrade import upgrade_sentences
from updown.reporting.findings.verdicts import FITTED_MODELS
from updown.reporting.findings.vocabulary import INFORMATION_LABELS, VERDICT_LABELS, model_name
from updown.study.format.changes import AssetChange, AssetComparison, Comparison, Tally
from updown.study.format.run_json import Run, SavedAsset

FIRST_REPORT = "This is the first report of this study, so there is nothing to compare."
NOT_LIKE_FOR_LIKE = "so the two reports are not like for like."
NAMES_LISTED, HASH_SHOWN = 5, 12
ASSET_CHANGES = {
    "left": "Left",
    "unreadable": "Could not be evaluated",
    "joined": "New in this report",
    "returned": "Returned",
    "renamed": "Renamed",
}


def narrowed(since: Comparison, run: Run, asset: SavedAsset | None) -> Comparison:
    """The comparison as one of a run's several assets has it, and otherwise the whole of it."""
    if asset is None or len(run.assets) == 1:
        return since
    own = since.compared.get(asset.name)
    return Comparison(
        run=own.run if own else since.run,
        as_of=own.as_of if own else since.as_of,
        assets=[change for change in since.assets if change.name == asset.name],
        same_assets=own is not None,
        compared={asset.name: own} if own else {},
        files=since.files,
        statements=since.statements,
        versions=since.versions,
    )


def _by_asset(since: Comparison, describe: Callable[[AssetComparison], str]) -> list[str]:
    """Each distinct sentence once. It names its assets unless it holds for all of them."""
    holders: dict[str, list[str]] = {}
    for name in sorted(since.compared):
        if sentence := describe(since.compared[name]):
            holders.setdefault(sentence, []).append(name)
    sentences = [
        text if len(names) == len(since.compared) else f"{listed(names, NAMES_LISTED)}: {text}"
        for text, names in holders.items()
    ]
    if rest := sum(map(len, list(holders.values())[NAMES_LISTED:])):
        more = f"See also the pages of {counted(rest, 'other asset')}."
        return [*sentences[:NAMES_LISTED], more]
    return sentences


def new_tallies(run: Run, since: Comparison) -> dict[str, Tally]:
    """The new decisions of each outside caller and of the fitted models, the most first.

    An asset that was away brings months of decisions, which are not this month's.
    """
    outside, totals = {record.caller for record in run.outside_records}, dict[str, Tally]()
    for each in (each for each in since.compared.values() if each.run == since.run):
        for tally in each.tallies:
            name = next((name for name in tally.errors if name in outside), FITTED_MODELS)
            so_far = totals.get(name) or Tally(after=since.as_of, decisions=0, errors={})
            errors = {n: so_far.errors.get(n, 0) + wrong for n, wrong in tally.errors.items()}
            decisions = so_far.decisions + tally.decisions
            totals[name] = Tally(after=since.as_of, decisions=decisions, errors=errors)
    return dict(sorted(totals.items(), key=lambda at: (-at[1].decisions, at[0])))


def _tally_words(name: str, tally: Tally) -> str:
    """The models' range of errors, since the best over a few dates is mostly luck."""
    errors = sorted(number for caller, number in tally.errors.items() if caller != "baseline")
    span = " to ".join(dict.fromkeys(map(count, (errors[0], errors[-1]))))
    if name == FITTED_MODELS:
        name = "the models" if len(errors) > 1 else "the model"
    return f"the baseline got {count(tally.errors['baseline'])} wrong and {name} {span}"


def _new_decisions(run: Run, since: Comparison) -> list[str]:
    lead, tallies = f"Since the report as of {day(since.as_of)}", new_tallies(run, since)
    new = {name: tally for name, tally in tallies.items() if tally.decisions}
    if not new:
        return [f"{lead}, no new outcome has become known."] if tallies else []
    assets = sum(
        each.run == since.run and any(tally.decisions for tally in each.tallies)
        for each in since.compared.values()
    )
    across = f" across {counted(assets, 'asset')}" if len(since.compared) > 1 else ""
    if len(new) == 1:
        ((name, tally),) = new.items()
        decisions = counted(tally.decisions, "new decision")
        return [f"{lead}, on {decisions}{across}, {_tally_words(name, tally)}."]
    total = counted(sum(tally.decisions for tally in new.values()), "new decision")
    shares = [f"{count(tally.decisions)} by {name}" for name, tally in new.items()]
    return [f"{lead}, there are {total}{across}: {listed(shares, NAMES_LISTED)}."]


def _moves(
    changed: Mapping[str, tuple[str, str]], labels: Mapping[Any, str] = VERDICT_LABELS
) -> list[str]:
    """One sentence for each kind of change, naming its models."""
    changes: dict[str, list[str]] = {}
    for name, (before, now) in changed.items():
        if before != now:
            move = f"from “{labels[before]}” to “{labels[now]}”"
            changes.setdefault(move, []).append(model_name(name))
    return [f"{listed(names)} went {move}." for move, names in changes.items()]


def _information_moves(since: Comparison, is_pooled: bool) -> list[str]:
    """Those of the pool, or of the one asset in view."""
    changes = since.pooled_information if is_pooled else {}
    if not is_pooled and len(since.compared) == 1:
        changes = next(iter(since.compared.values())).information
    return [f"On rises and falls, {move}" for move in _moves(changes, INFORMATION_LABELS)]


def _with_verdict(change: AssetChange) -> str:
    if change.change == "renamed":
        return f"{change.was} to {change.name}"
    if not (change.verdicts and change.last_reported) or change.change == "joined":
        return change.name
    return f"{change.name} (last {verdict_words(change.verdicts)}, {day(change.last_reported)})"


def _is_notable(change: AssetChange) -> bool:
    return any(verdict != "no-evidence" for verdict in change.verdicts.values())


def _main_verdicts(since: Comparison, is_pooled: bool) -> list[str]:
    pooled = [f"Over all assets, {move}" for move in _moves(since.pooled_verdicts)]
    if since.last_pooled_verdicts and not is_pooled:
        pooled = [
            f"Over all assets, that report found {verdict_words(since.last_pooled_verdicts)}."
        ]
    changed = {
        name: each.verdicts for name, each in sorted(since.compared.items()) if each.verdicts
    }
    if changed and is_pooled:
        return [*pooled, f"Taken alone, a verdict changed for {listed([*changed], NAMES_LISTED)}."]
    if changed:
        return [*_by_asset(since, lambda each: " ".join(_moves(each.verdicts))), *pooled]
    if not since.compared or (pooled and is_pooled):
        return pooled
    if since.same_assets:
        return ["No verdict has changed."]
    return ["No verdict has changed for an asset that both reports have.", *pooled]


def _verdicts(since: Comparison, is_pooled: bool) -> list[str]:
    said = [*_main_verdicts(since, is_pooled), *_information_moves(since, is_pooled)]
    alone = sorted(name for name, each in since.compared.items() if each.information)
    if alone and is_pooled:
        names = listed(alone, NAMES_LISTED)
        said.append(f"Taken alone, the answer on rises and falls changed for {names}.")
    return said


def _membership(since: Comparison) -> list[str]:
    """Who came and went. Assets that had more than "no evidence" are named first."""
    changes = sorted(since.assets, key=lambda each: (not _is_notable(each), each.name))
    # A monthly download that only has a new name is nothing to tell.
    if len(changes) == len(since.compared) == 1 and changes[0].change == "renamed":
        changes = []
    renamed = {was: now for e in since.compared.values() for now, was in e.renamed.items()}
    lists = {
        label: [_with_verdict(each) for each in changes if each.change == kind]
        for kind, label in ASSET_CHANGES.items()
    }
    lists["No longer tested"] = [model_name(name) for name in since.callers_left]
    lists["Newly tested"] = [model_name(name) for name in since.callers_joined]
    return [
        *(f"{label}: {listed(names, NAMES_LISTED)}." for label, names in lists.items() if names),
        *(f"{was} is now called {now}." for was, now in sorted(renamed.items())),
    ]


def _settings(since: Comparison) -> list[str]:
    """Nothing, if the ledger counts the two runs as one attempt."""

    def had(each: AssetComparison) -> str:
        phrases = differences_in_words(each.differences)
        return f"That report had: {'; '.join(phrases)}." if phrases else ""

    if since.is_like_for_like:
        return []
    if all(each.same_settings for each in since.compared.values()):
        return [f"The set of assets has changed, {NOT_LIKE_FOR_LIKE}"]
    return [f"The settings have changed, {NOT_LIKE_FOR_LIKE}", *_by_asset(since, had)]


def _restated(each: AssetComparison) -> str:
    restated = each.restated
    if restated is None:
        return ""
    rows, rescaled = (
        counted(restated.rows, "old row"),
        "by one factor, as after a dividend or split",
    )
    if restated.kind == "readjusted":
        return f"The vendor rescaled {rows} {rescaled}."
    first = f", starting on {day(min(restated.dates))}" if restated.dates else ""
    too = f" It also rescaled every old price {rescaled}." if restated.is_rescaled_too else ""
    return f"The vendor changed {rows}{first}.{too}"


def _restated_in_brief(since: Comparison) -> list[str]:
    restated = {name: each.restated for name, each in since.compared.items() if each.restated}
    if not restated:
        return []
    calls = f"{counted(sum(each.calls_changed for each in restated.values()), 'earlier call')}"
    if len(since.compared) == 1:
        return [*_by_asset(since, _restated), f"{calls} changed."]
    names = listed(sorted(restated), NAMES_LISTED)
    return [f"The vendor changed or rescaled old rows of {names}. There, {calls} changed."]


def in_brief(run: Run, asset: SavedAsset | None = None) -> list[str]:
    """One asset or, given None, the whole run against the study's last report."""
    if run.since_last_report is None:
        flags = [flag.code for each in run.assets for flag in each.flags]
        if "later-dates-scored" in flags:
            return [
                "No report has an earlier date than this one, but a later one was made before it."
            ]
        return [FIRST_REPORT]
    since = narrowed(run.since_last_report, run, asset)
    return [
        *_new_decisions(run, since),
        *_membership(since),
        *_verdicts(since, is_pooled=asset is None and len(run.assets) > 1),
        *upgrade_sentences(run, since),
        *_settings(since),
        *_restated_in_brief(since),
    ]


def in_few_words(run: Run) -> str:
    """A whole run against the study's last report, for a list of studies."""
    since = run.since_last_report
    if since is None:
        return "First report."
    compared = since.compared.values()
    verdicts = since.pooled_verdicts if run.pooled else {}
    if len(run.assets) == 1:
        verdicts = {name: pair for each in compared for name, pair in each.verdicts.items()}
    new = sum(tally.decisions for tally in new_tallies(run, since).values())
    also = {
        "Other assets.": not since.same_assets,
        "Other settings.": not all(each.same_settings for each in compared),
        "Old rows changed.": any(each.restated for each in compared),
    }
    news = f"{counted(new, 'new decision')}." if new else "No new decision."
    return " ".join(
        [
            *_moves(verdicts),
            *_information_moves(since, bool(run.pooled)),
            news,
            *(text for text, is_so in also.items() if is_so),
        ]
    )


def _calendar(each: AssetComparison) -> str:
    kinds = {
        "Altered or gone": each.altered_blocks,
        "Longer, with the same training rows": each.extended_blocks,
        "New": each.new_blocks,
    }
    return " ".join(f"{k}: {listed(names, NAMES_LISTED)}." for k, names in kinds.items() if names)


def _rows(each: AssetComparison) -> str:
    if each.new_rows is None:
        return ""
    unchanged = "No old row changed." if each.calls else "No old return changed."
    return f"{counted(each.new_rows, 'new row')}. {_restated(each) or unchanged}"


def _calls(each: AssetComparison) -> str:
    calls = each.calls
    if calls is None:
        return ""
    shared = f"{counted(calls.shared, 'call')} that both runs made"
    sentences = [f"All {shared} are the same." if calls.shared else "The runs share no call."]
    if calls.first:
        sentences = [
            f"Of the {shared}, {count(calls.changed)} changed, the first on {day(calls.first)}, in "
            f"{counted(len(calls.blocks), 'block')}: {listed(calls.blocks, 2 * NAMES_LISTED)}."
        ]
    if calls.outcomes:
        sentences.append(f"The outcome of {counted(calls.outcomes, 'date')} changed.")
    return " ".join(sentences)


def _chosen(each: AssetComparison) -> str:
    changes = [
        f"{model_name(choice.family)} in {choice.block} ({choice.now}, was {choice.before})"
        for choice in each.chosen
    ]
    return f"{count(len(changes))} changed: {listed(changes, NAMES_LISTED)}." if changes else ""


def _files(since: Comparison) -> list[str]:
    kinds: dict[str, list[str]] = {"Changed": [], "Added": [], "No longer used": []}
    for name, (old, new) in since.files.items():
        if not new:
            kinds["No longer used"].append(name)
        else:
            kinds["Changed" if old else "Added"].append(f"{name} (SHA-256 {new[:HASH_SHOWN]})")
    return [f"{kind}: {listed(names, NAMES_LISTED)}." for kind, names in kinds.items() if names]


def _statement(key: str, old: str, new: str) -> str:
    if old and new:
        return f"{key} was “{old}” and is now “{new}”."
    return f"{key} is new: “{new}”." if new else f"{key} was withdrawn: “{old}”."


def in_full(run: Run, whole: Comparison, asset: SavedAsset | None) -> dict[str, str]:
    """Each topic that was compared with what differs in it. `run` is the later of the two."""
    since = narrowed(whole, run, asset)
    has_rows = any(each.new_rows is not None for each in since.compared.values())
    has_calls = any(each.calls for each in since.compared.values())
    has_fits = any(each.fitted for each in run.assets)
    topics = {
        "Assets and callers": _membership(since) or None,
        "Verdicts": _verdicts(since, asset is None and len(run.assets) > 1)
        if whole.complete
        else None,
        "Settings": _settings(since) or ["The settings are the same."],
        "Statements": [_statement(key, *pair) for key, pair in since.statements.items()],
        "Files": _files(since),
        "Rows of each asset" if len(since.compared) > 1 else "Rows": _by_asset(since, _rows)
        if has_rows
        else None,
        "Calendar": _by_asset(since, _calendar) if has_rows and has_fits else None,
        "Chosen settings": _by_asset(since, _chosen) if has_calls and has_fits else None,
        "Calls": _by_asset(since, _calls) if has_calls else None,
        "Software": [
            *(
                f"{n} went from {was or 'none'} to {now or 'none'}."
                for n, (was, now) in since.versions.items()
            ),
            *upgrade_sentences(run, since),
        ],
    }
    return {
        name: " ".join(said) or "No change." for name, said in topics.items() if said is not None
    }
