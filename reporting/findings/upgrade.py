"""What an upgrade of updown changed in a study's first report after it, and why."""

from collections.abc import Sequence

from updown.data.notes import counted
from updown.models.results import Rule
from updown.reporting.findings.formats import listed
from updown.reporting.findings.vocabulary import model_name
from updown.study.format.changes import Upgrade
from updown.study.format.run_json import SavedAsset

NAMES_LISTED = 5
# The rules that this release added or tightened. Each completes "... because".
_NEW_RULES: dict[Rule, str] = {
    "last-bar": "the win rests on the last bar, which is now challenged",
    "flat-closes": "the win does not hold where the price moved, which is now required",
    "faded": "the edge is not recent, and a short test's recent part is now its later half",
    "likely-leak": "an input looks like a leak, and the search for leaks is now wider",
    "unvouched": "a check doubts the inputs, and the checks are now stricter",
}


def _verdict_reasons(assets: Sequence[SavedAsset]) -> list[str]:
    holders: dict[str, list[str]] = {}
    for asset in assets:
        for name in asset.since.verdicts if asset.since else []:
            if reason := _NEW_RULES.get(asset.models[name].rule):
                who = model_name(name) if len(assets) == 1 else asset.name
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
    series = {
        "dates the values of {} differently": [n for u in upgrades for n in u.series_redated],
        "takes the change in {} since the previous decision": [
            name for upgrade in upgrades for name in upgrade.series_repaced
        ],
    }
    return [
        *(text.format(counted(sum(each), "row")) for text, each in rows.items() if any(each)),
        *(text.format(listed(sorted(set(each)))) for text, each in series.items() if each),
    ]


def upgrade_sentences(assets: Sequence[SavedAsset]) -> list[str]:
    """Nothing, unless an older release made the previous report of some of these assets."""
    upgraded = [asset for asset in assets if asset.since and asset.since.upgrade]
    upgrades = [asset.since.upgrade for asset in upgraded if asset.since and asset.since.upgrade]
    if not upgrades:
        return []
    sentences = [
        f"That report was made by updown {upgrades[0].version}, whose rules for a win were "
        "looser. The upgrade is no new attempt.",
        *_verdict_reasons(upgraded),
    ]
    if changes := _reading_changes(upgrades):
        sentences.append(f"From the same files, updown now {listed(changes)}.")
    if calls := sum(upgrade.calls_changed for upgrade in upgrades):
        sentences.append(f"{counted(calls, 'earlier call')} changed.")
    return sentences
