"""The test as it went: the error in each block, and the running count of calls gained."""

from collections.abc import Sequence

import pandas as pd

from updown.data.notes import counted
from updown.models.scoring.scorecard import BlockScores, Scorecard
from updown.reporting.findings.block_names import block_labels, with_partial_note
from updown.reporting.findings.chart import (
    Axis,
    Boxes,
    Chart,
    Curve,
    Dots,
    Plot,
    in_rows,
    padded,
)
from updown.reporting.findings.formats import percent
from updown.reporting.findings.palette import Tone
from updown.reporting.findings.parts import Paragraph, Part
from updown.reporting.findings.section import Group, OneAsset, ReportSection, Subject, Universe
from updown.reporting.findings.source_line import source_line
from updown.reporting.findings.table import Caption, Link
from updown.reporting.findings.verdicts import against_baseline
from updown.reporting.findings.vocabulary import model_name

CHANCE_NOTE = "The chance range holds 95% of the errors that tossing a coin would give."
POOLED_NOTE = "Each error is over all the assets."
_SMALL_PLOTS_ACROSS = 3


def _errors_plot(
    blocks: Sequence[BlockScores],
    axes: tuple[Axis, Axis],
    links: Sequence[Link],
    model: str,
    height: float,
    lead: Scorecard,
) -> Plot:
    places = range(len(blocks))
    own = [blocks[place].scores[model] for place in places]
    baseline = [score.error_rate + score.edge for score in own]
    tips = [
        f"{axes[0].names[place]}: {counted(score.decisions, lead.unit)}\n"
        f"{model_name(model)} {percent(score.error_rate)}\nBaseline {percent(rate)}"
        for place, score, rate in zip(places, own, baseline, strict=True)
    ]
    columns = [(place - 0.42, place + 0.42) for place in places]
    chance = [blocks[place].chance_interval for place in places]
    marks: list[Boxes | Dots] = [
        Dots("Baseline", places, baseline, "ink", "dash", tips, links),
        Dots(
            "Its error", places, [score.error_rate for score in own], "accent", "dot", tips, links
        ),
    ]
    if lead.asset:
        marks.insert(0, Boxes("Chance range", columns, chance, "pale", tips, links))
    return Plot(*axes, marks, model_name(model), height)


def labels_of(subject: Subject, group: Group) -> dict[str, str]:
    """The labels of the blocks that can be opened, as all can but a pool's of fitted models."""
    if group.lead.is_outside:
        return {block.block: block.block for block in group.blocks}
    if isinstance(subject, Universe):
        return {}
    return block_labels(subject.detail.blocks)


def _errors_chart(subject: Subject, group: Group) -> Chart:
    """The group's lead at full width and, on paper, the others below it on the same scale.

    A pooled block gets no chance range: a rate over many assets varies less than one coin does.
    """
    blocks, lead, labels = group.blocks, group.lead, labels_of(subject, group)
    others = [] if subject.picked else [card.caller for card in group.cards if card is not lead]
    rates = [end for block in blocks for end in block.chance_interval] if lead.asset else []
    for block in blocks:
        rates += [block.scores[name].error_rate for name in ("baseline", lead.caller, *others)]
    names = [labels.get(block.block, block.block) for block in blocks]
    links = [{"block": block.block, "section": "block"} for block in blocks if labels]
    axes = Axis(names=names), Axis("Error", "percent", span=padded(rates, 0.02))
    small = [_errors_plot(blocks, axes, links, name, 40, lead) for name in others]
    edges = [block.scores[lead.caller].edge for block in blocks]
    title = (
        f"{model_name(lead.caller)} had fewer errors than the baseline in "
        f"{sum(e > 0 for e in edges)} of {counted(len(edges), 'block')}, and more in "
        f"{sum(e < 0 for e in edges)}"
    )
    description = (
        "The error in each test block beside the baseline's on the same dates; lower is better. "
        f"{CHANCE_NOTE if lead.asset else POOLED_NOTE} A single block is too short to judge by."
    )
    source = source_line(subject.run, subject.asset)
    return Chart(
        "errors",
        Caption(title, with_partial_note(description, names), source),
        [
            [_errors_plot(blocks, axes, links, lead.caller, 95, lead)],
            *in_rows(small, _SMALL_PLOTS_ACROSS),
        ],
        ["Block", "Error", "Baseline"],
    )


def running_gain(calls: pd.DataFrame) -> "pd.Series[int]":
    """By date, the running count of one caller's right calls minus its baseline's."""
    actual = calls["actual"].to_numpy()
    own, usual = (calls[key].to_numpy() == actual for key in ("predicted", "baseline"))
    gains = pd.Series(own.astype(int) - usual, calls["date"])
    return gains[pd.notna(actual)].sort_index().cumsum()


def _gained_chart(subject: OneAsset, group: Group) -> Chart:
    def curve(card: Scorecard, name: str, tone: Tone) -> Curve:
        gain = running_gain(subject.calls_by(card.caller))
        return Curve(name, list(pd.DatetimeIndex(gain.index).date), gain.tolist(), tone)

    lead = group.lead
    curves = [curve(card, "The others", "grey") for card in group.cards if card is not lead]
    curves.append(curve(lead, model_name(lead.caller), "accent"))
    caption = Caption(
        f"{model_name(lead.caller)} ended the test with {against_baseline(lead.calls_gained)}",
        "The running count of right calls, minus the baseline's. It counts calls, not money.",
        source_line(subject.run, subject.asset),
    )
    plot = Plot(Axis(kind="date"), Axis("Calls gained", rule=0), curves, height=85)
    return Chart("gained", caption, [[plot]], ["Call", "Baseline"])


def _of_group(subject: Subject, group: Group) -> list[Part]:
    gained = (
        [_gained_chart(subject, group)] if isinstance(subject, OneAsset) and subject.picked else []
    )
    return [_errors_chart(subject, group), *gained]


def _of_universe(subject: Universe) -> list[Part]:
    unpooled = "This run has no test over all its assets together. Choose an asset."
    return [Paragraph(unpooled)] if subject.picked and subject.scope is None else []


SECTION = ReportSection(
    "blocks", "Test errors per block", "blocks", of_universe=_of_universe, of_group=_of_group
)
