"""What has changed since the last approved run, so that a reviewer checks only that."""

from collections.abc import Callable, Sequence

from updown.data.notes import counted
from updown.reporting.findings.attempt_words import differences_in_words
from updown.reporting.findings.formats import day, listed
from updown.reporting.findings.parts import Facts, Paragraph, Part
from updown.reporting.findings.section import OneAsset, ReportSection, Universe
from updown.study.format.changes import AssetSinceApproval, SinceApproval

NAMES_LISTED, HASH_SHOWN = 6, 12
Assets = Sequence[AssetSinceApproval]


def _by_asset(assets: Assets, describe: Callable[[AssetSinceApproval], str]) -> list[str]:
    """Each distinct sentence once. It names its assets unless it holds for all of them."""
    holders: dict[str, list[str]] = {}
    for asset in assets:
        if sentence := describe(asset):
            holders.setdefault(sentence, []).append(asset.name)
    sentences = [
        sentence if len(names) == len(assets) else f"{listed(names, NAMES_LISTED)}: {sentence}"
        for sentence, names in holders.items()
    ]
    if rest := sum(map(len, list(holders.values())[NAMES_LISTED:])):
        more = f"See also the pages of {counted(rest, 'other asset')}."
        return [*sentences[:NAMES_LISTED], more]
    return sentences


def _calendar(asset: AssetSinceApproval) -> str:
    kinds = {
        "Altered or gone": asset.altered_blocks,
        "Longer, with the same training rows": asset.extended_blocks,
        "New": asset.new_blocks,
    }
    return " ".join(
        f"{kind}: {listed(names, NAMES_LISTED)}." for kind, names in kinds.items() if names
    )


def _settings(asset: AssetSinceApproval) -> str:
    phrases = differences_in_words(asset.differences)
    return f"The approved run had: {'; '.join(phrases)}." if phrases else ""


def _rows(asset: AssetSinceApproval) -> str:
    old = "No old row changed."
    if asset.restated_rows:
        old = f"{counted(asset.restated_rows, 'old row')} changed."
    return f"{counted(asset.new_rows, 'new row')}. {old}"


def _files(since: SinceApproval) -> list[str]:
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


def _parts(since: SinceApproval, assets: Assets, with_membership: bool) -> list[Part]:
    membership = {"New": since.joined, "Gone": since.left} if with_membership else {}
    found = {
        "Calendar": _by_asset(assets, _calendar),
        "Settings": _by_asset(assets, _settings),
        "Statements": [_statement(key, *pair) for key, pair in since.statements.items()],
        "Files": _files(since),
        "Rows": _by_asset(assets, _rows),
        "Software": [
            f"{name} went from {old or 'none'} to {new or 'none'}."
            for name, (old, new) in since.versions.items()
        ],
    }
    if moved := [
        f"{k}: {listed(names, NAMES_LISTED)}." for k, names in membership.items() if names
    ]:
        found = {"Assets": moved} | found
    lead = (
        f"{since.by} approved the run as of {day(since.as_of)} on {day(since.decided.date())} "
        f"({since.run}). This is what a reviewer of that run has not seen."
    )
    facts = {topic: " ".join(sentences) or "No change." for topic, sentences in found.items()}
    return [Paragraph(lead), Facts(facts)]


def _of_asset(subject: OneAsset) -> list[Part]:
    since = subject.run.since_approval
    if since is None:
        return []
    own = [each for each in since.assets if each.name == subject.asset.name]
    if not own:
        return [Paragraph(f"The approved run as of {day(since.as_of)} did not have this asset.")]
    return _parts(since, own, with_membership=len(subject.run.assets) == 1)


def _of_universe(subject: Universe) -> list[Part]:
    since = subject.run.since_approval
    return _parts(since, since.assets, with_membership=True) if since else []


SECTION = ReportSection(
    "since-approval", "Since the last approved run", "history", _of_asset, _of_universe
)
