"""For a specialist: confusion matrices, F1, ROC curves, and how the members' errors overlap."""

from statistics import fmean

from updown.models.results import Overlap
from updown.reporting.findings.chart import Axis, Chart, Curve, Plot, in_rows
from updown.reporting.findings.formats import count, percent, ratio
from updown.reporting.findings.parts import Part
from updown.reporting.findings.section import Group, ReportSection, Subject, Universe
from updown.reporting.findings.source_line import source_line
from updown.reporting.findings.table import (
    Caption,
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    figures,
    percent_cell,
    ratio_cell,
)
from updown.reporting.findings.verdicts import kind_of_entrant
from updown.reporting.findings.vocabulary import model_name
from updown.study.format.asset_detail import GroupDetail


def _confusions(group: Group, detail: GroupDetail) -> ReportTable:
    rows = []
    for name, record in detail.models.items():
        calls = record.confusion
        counts = (
            calls.called_up_went_up,
            calls.called_up_went_down,
            calls.called_down_went_up,
            calls.called_down_went_down,
        )
        scores = [percent_cell(record.balanced_accuracy), ratio_cell(record.auc)]
        rows.append([Cell(model_name(name)), *map(count_cell, counts), *scores])
    columns = [
        ColumnHead(kind_of_entrant(group.cards).capitalize()),
        *(
            ColumnHead(outcome, True, group=call)
            for call in ("Called up", "Called down")
            for outcome in ("Went up", "Went down")
        ),
        ColumnHead("Balanced accuracy", True),
        ColumnHead("AUC", True, "AUC"),
    ]
    note = "Balanced accuracy is the average of the shares of rises and of falls that were called."
    title = "Confusion matrix: each call against what happened"
    return ReportTable(title, columns, rows, note, key="confusion")


def _classes(group: Group, detail: GroupDetail) -> ReportTable:
    models = detail.models
    rows = [
        [
            Cell(model_name(name)),
            *(
                ratio_cell(figure)
                for row in models[name].classes
                for figure in (row.precision, row.recall, row.f1)
            ),
        ]
        for name in models
    ]
    columns = [
        ColumnHead(label, True, label, f"{row.name.capitalize()} ({count(row.support)})")
        for row in models["baseline"].classes
        for label in ("Precision", "Recall", "F1")
    ]
    note = "In brackets, the number of decisions. A ratio with nothing to divide by is n/a."
    columns.insert(0, ColumnHead(kind_of_entrant(group.cards).capitalize()))
    return ReportTable("Classification report", columns, rows, note, key="classes")


def _roc(group: Group, detail: GroupDetail, source: str) -> Chart:
    records = {card.caller: detail.models[card.caller] for card in group.cards}
    areas = sorted(record.auc for record in records.values() if record.auc is not None)
    title = "No block had both rises and falls to rank"
    if areas:
        span = " to ".join(dict.fromkeys(map(ratio, (areas[0], areas[-1]))))
        title = f"Ranking rises above falls scored {span} (AUC), where a coin scores 0.50"
    description = (
        "ROC curves: the share of rises caught (up) against the share of falls mistaken for rises "
        "(across). Skill bows above the diagonal."
    )
    shares = Axis(kind="percent", span=(0, 1))
    coin = Curve("A coin", [0, 1], [0, 1], "muted", is_dashed=True)
    plots = []
    for name, record in records.items():
        curve = Curve("Its scores", [x for x, _ in record.roc], [y for _, y in record.roc])
        plots.append(Plot(shares, shares, [coin, curve], model_name(name), height=70))
    caption = Caption(title, description, source)
    return Chart("roc", caption, in_rows(plots, 4), ["AUC"])


def _overlap(overlap: Overlap) -> ReportTable:
    names = [model_name(name) for name in overlap.members]
    pairs = [(i, j) for i in range(len(names)) for j in range(i)]
    both, apart = (
        percent(fmean(shares[i][j] for i, j in pairs))
        for shares in (overlap.both_wrong, overlap.both_wrong_if_independent)
    )
    rows = [
        [Cell(name), *(Cell(percent(share), share, shade=share) for share in shares)]
        for name, shares in zip(names, overlap.both_wrong, strict=True)
    ]
    return ReportTable(
        f"Two members were both wrong on {both} of decisions; unrelated ones would be on {apart}",
        [ColumnHead("Member", term="Ensemble"), *figures(*names)],
        rows,
        "The share of decisions that each pair both got wrong. Combining helps most when members "
        "make different mistakes.",
        key="overlap",
    )


def _of_group(subject: Subject, group: Group) -> list[Part]:
    if isinstance(subject, Universe):
        return []
    own, overlap = subject.detail.about(group.lead.caller), subject.detail.overlap
    source = source_line(subject.run, subject.asset)
    if not subject.picked:
        return [] if group.lead.is_outside else [_confusions(group, own), _classes(group, own)]
    parts: list[Part] = [_confusions(group, own), _classes(group, own), _roc(group, own, source)]
    return [*parts, _overlap(overlap)] if overlap and not group.lead.is_outside else parts


SECTION = ReportSection(
    "classification", "Kinds of error", "models", place="appendix", of_group=_of_group
)
