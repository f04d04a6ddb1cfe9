"""How the models behaved, and whether combining them helped."""

from updown.models.checks.outcomes import CONSTANT_SHARE
from updown.models.results import Combining
from updown.reporting.findings.formats import listed, percent
from updown.reporting.findings.parts import Facts, Part, Subheading
from updown.reporting.findings.section import Group, ReportSection, Subject, Universe
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    figures,
    percent_cell,
)
from updown.reporting.findings.verdicts import kind_of_entrant
from updown.reporting.findings.vocabulary import model_name
from updown.study.format.asset_detail import AssetDetail, GroupDetail
from updown.study.format.run_json import SavedAsset


def _behaviour_table(group: Group, detail: GroupDetail) -> ReportTable:
    has_moves = any(record.move_when_right is not None for record in detail.models.values())
    rows = []
    for name in (card.caller for card in group.cards):
        record = detail.models[name]
        shares = (record.share_called_up, record.share_same_as_baseline, record.share_changed)
        moves = (record.move_when_right, record.move_when_wrong) if has_moves else ()
        rows.append(
            [
                Cell(model_name(name)),
                Cell(f"{record.blocks_won} / {record.blocks_tied} / {record.blocks_lost}"),
                *map(percent_cell, shares),
                *(percent_cell(move, 2) for move in moves),
            ]
        )
    columns = [
        ColumnHead(kind_of_entrant(group.cards).capitalize()),
        ColumnHead("Blocks won / tied / lost", True, "Block"),
        *figures("Called up", "Same call as baseline", "Call changed"),
    ]
    rules = [f"“{rule}” on {percent(1 - error)}" for rule, error in detail.context.items()]
    note = f"For comparison, simple rules were right as follows: {listed(rules)}." if rules else ""
    if has_moves:
        columns += figures("Average move when right", "Average move when wrong")
        note += " Whoever is right on small moves and wrong on large ones can still lose money."
    return ReportTable(f"Habits of {group.name}", columns, rows, note.strip(), key="behaviour")


def _finding(asset: SavedAsset, detail: AssetDetail, name: str, result: Combining) -> str:
    """Beating members that are themselves worse than the baseline is no help."""
    model, same = asset.models[name], detail.models[name].share_same_as_baseline
    low, high = result.gain_interval
    if same >= CONSTANT_SHARE:
        return f"It added nothing: it made the baseline's call on {percent(same)} of dates."
    if high < 0:
        return "Combining hurt."
    if low <= 0:
        return "Combining made no clear difference."
    if model.verdict == "beats-baseline":
        return "Combining helped."
    if model.edge <= 0:
        return "It did better than its average member, but no better than the baseline."
    return "It did better than its average member, but its verdict is not a win."


def combining_sentence(asset: SavedAsset, detail: AssetDetail, name: str) -> str:
    """Whether one ensemble gained from combining its members, with the hit rates."""
    assert detail.overlap is not None
    result, model = detail.overlap.ensembles[name], asset.models[name]
    sentence = (
        f"{_finding(asset, detail, name, result)} It was right on {percent(1 - model.error_rate)}, "
        f"its members on {percent(1 - result.mean_member_error)} on average, the best of them in "
        f"hindsight ({model_name(result.best_member)}) on {percent(1 - result.best_member_error)}, "
        f"and the baseline on {percent(1 - model.baseline.error_rate)}."
    )
    if name == "vote" and len(detail.overlap.members) == 2:
        sentence += (
            " With two members a vote is mostly the baseline, which settles every disagreement."
        )
    return sentence


def _of_group(subject: Subject, group: Group) -> list[Part]:
    if isinstance(subject, Universe):
        return []
    asset, detail = subject.asset, subject.detail
    parts: list[Part] = [_behaviour_table(group, detail.about(group.lead.caller))]
    if detail.overlap and detail.overlap.ensembles and not group.lead.is_outside:
        sentences = {
            model_name(name): combining_sentence(asset, detail, name)
            for name in detail.overlap.ensembles
        }
        parts += [Subheading("Did combining the models help?"), Facts(sentences)]
    return parts


SECTION = ReportSection(
    "behaviour", "How the calls behaved", "models", place=None, of_group=_of_group
)
