"""What an upgrade of updown changed in a study's first report after it, and why."""

from collections.abc import Sequence

from updown.data.notes import counted
from updown.reporting.findings.flags.old_runs import NEW_RULES, RELEASES
from updown.reporting.findings.formats import listed
from updown.reporting.findings.vocabulary import model_name
from updown.study.format.changes import Comparison, Upgrade
from updown.study.format.run_json import Run

NAMES_LISTED = 5


def _verdict_reasons(run: Run, since: Comparison) -> list[str]:
    holders: dict[str, list[str]] = {}
    for asset in run.assets:
        own = since.compared.get(asset.name)
        if own is None or own.upgrade is None:
            continue
        for name in own.verdicts:
            if reason := NEW_RULES[own.upgrade.format].get(asset.models[name].rule):
                who = model_name(name) if len(since.compared) == 1 else asset.name
                holders.setdefault(reason, []).append(who)
    return [
        f"For {listed(list(dict.fromkeys(names)), NAMES_LISTED)}, {reason}."
        for reason, names in holders.items()
    ]


def _reading_changes(upgrades: Sequence[Upgrade]) -> list[str]:
    rows = {
        "leaves out {} as filled in or invalid": [u.rows_left_out for u in upgrades],
        "gives {} another date, so that none can see ahead": [u.rows_redated for u in upgrades],
        "reads {} differently": [u.rows_read_otherwise for u in upgrades],
    }
    calls = {
        "reads {} differently": [u.reread for u in upgrades],
        "starts {} from another close, by the time of day": [u.moved for u in upgrades],
        "settles {} at the last price of a stock that stopped": [u.settled for u in upgrades],
    }
    series = {
        "dates the values of {} differently": [n for u in upgrades for n in u.series_redated],
        "takes the change in {} since the previous decision": [
            name for upgrade in upgrades for name in upgrade.series_repaced
        ],
    }
    return [
        *(text.format(counted(sum(each), "row")) for text, each in rows.items() if any(each)),
        *(text.format(counted(sum(n), "outside call")) for text, n in calls.items() if any(n)),
        *(text.format(listed(sorted(set(each)))) for text, each in series.items() if each),
    ]


def upgrade_sentences(run: Run, since: Comparison) -> list[str]:
    """Nothing, unless an older release made the earlier of the two runs."""
    upgrades = [each.upgrade for each in since.compared.values() if each.upgrade]
    if not upgrades:
        return []
    how = RELEASES[upgrades[0].format][bool(since.last_pooled_verdicts)]
    made = ", ".join(filter(None, [f"That report was made by updown {upgrades[0].version}", how]))
    sentences = [f"{made}. The upgrade is no new attempt.", *_verdict_reasons(run, since)]
    if changes := _reading_changes(upgrades):
        sentences.append(f"From the same files, updown now {listed(changes)}.")
    if since.callers_left and since.is_like_for_like:
        names = listed(since.callers_left, NAMES_LISTED)
        sentences.append(f"It no longer takes {names} for a caller in the same files.")
    if outcomes := sum(upgrade.outcomes_changed for upgrade in upgrades):
        sentences.append(f"The same files now give another outcome on {counted(outcomes, 'date')}.")
    if calls := sum(upgrade.calls_changed for upgrade in upgrades):
        sentences.append(f"{counted(calls, 'earlier call')} changed.")
    return sentences
