"""The test as it went: the error in each block, and the running count of calls gained."""

from collections.abc import Mapping, Sequence

import pandas as pd

from updown.data.notes import counted
from updown.models.results import BlockScores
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
from updown.reporting.findings.parts import Paragraph, Part
from updown.reporting.findings.section import OneAsset, ReportSection, Universe
from updown.reporting.findings.source_line import source_line
from updown.reporting.findings.table import Caption, Link
from updown.reporting.findings.verdicts import against_baseline, calls_gained, leader
from updown.reporting.findings.vocabulary import model_name

CHANCE_NOTE = "The chance range holds 95% of the errors that tossing a coin would give."
POOLED_NOTE = "Each error is the mean over the assets."
_SMALL_PLOTS_ACROSS = 3


def _errors_plot(
    blocks: Sequence[BlockScores],
    axes: tuple[Axis, Axis],
    links: Sequence[Link],
    model: str,
    height: float,
    is_pooled: bool,
) -> Plot:
    places = [place for place, block in enumerate(blocks) if model in block.scores]
    own = [blocks[place].scores[model] for place in places]
    baseline = [score.error_rate + score.edge for score in own]
    unit = "date" if is_pooled else "decision"
    tips = [
        f"{axes[0].names[place]}: {counted(score.decisions, unit)}\n"
        f"{model_name(model)} {percent(score.error_rate)}\nBaseline {percent(rate)}"
        for place, score, rate in zip(places, own, baseline, strict=True)
    ]
    to = [links[place] for place in places] if links else []
    columns = [(place - 0.42, place + 0.42) for place in places]
    chance = [blocks[place].chance_interval for place in places]
    marks: list[Boxes | Dots] = [
        Dots("Baseline", places, baseline, "ink", "dash", tips, to),
        Dots("Its error", places, [score.error_rate for score in own], "accent", "dot", tips, to),
    ]
    if not is_pooled:
        marks.insert(0, Boxes("Chance range", columns, chance, "pale", tips, to))
    return Plot(*axes, marks, model_name(model), height)


def errors_chart(
    blocks: Sequence[BlockScores],
    labels: Mapping[str, str],
    models: Sequence[str],
    source: str,
    links: Sequence[Link] = (),
    is_pooled: bool = False,
) -> Chart:
    """The first of `models` at full width, and the others below it on the same scale.

    A pooled block gets no chance range: a mean over assets varies less than one coin does.
    """
    rates = [] if is_pooled else [end for block in blocks for end in block.chance_interval]
    for block in blocks:
        rates += [block.scores[n].error_rate for n in ("baseline", *models) if n in block.scores]
    names = [labels.get(block.block, block.block) for block in blocks]
    axes = Axis(names=names), Axis("Error", "percent", span=padded(rates, 0.02))
    lead, *others = models
    small = [_errors_plot(blocks, axes, links, name, 40, is_pooled) for name in others]
    edges = [block.scores[lead].edge for block in blocks if lead in block.scores]
    title = (
        f"{model_name(lead)} had fewer errors than the baseline in {sum(e > 0 for e in edges)} of "
        f"{counted(len(edges), 'block')}, and more in {sum(e < 0 for e in edges)}"
    )
    note = POOLED_NOTE if is_pooled else CHANCE_NOTE
    description = (
        f"The error in each test block beside the baseline's; lower is better. {note} A "
        "single block is too short to judge by."
    )
    return Chart(
        "errors",
        Caption(title, with_partial_note(description, names), source),
        [
            [_errors_plot(blocks, axes, links, lead, 95, is_pooled)],
            *in_rows(small, _SMALL_PLOTS_ACROSS),
        ],
        ["Block", "Error", "Baseline"],
    )


def running_gains(predictions: pd.DataFrame) -> pd.DataFrame:
    """By date and model, the running count of right calls minus the baseline's."""
    known = predictions.dropna(subset="actual")
    right = known.assign(right=(known["predicted"] == known["actual"]).astype(int))
    by_model = right.pivot(index="date", columns="model", values="right")
    return by_model.drop(columns="baseline").sub(by_model["baseline"], axis=0).fillna(0).cumsum()


def _gained_chart(subject: OneAsset) -> Chart:
    gains, model = running_gains(subject.predictions), subject.model
    dates = list(pd.DatetimeIndex(gains.index).date)
    curves = [
        Curve("The others", dates, gains[name].tolist(), "grey") for name in gains if name != model
    ]
    curves.append(Curve(model_name(model), dates, gains[model].tolist()))
    made = against_baseline(calls_gained(subject.asset, model))
    caption = Caption(
        f"{model_name(model)} ended the test with {made}",
        "The running count of right calls, minus the baseline's. It counts calls, not money.",
        source_line(subject.run, subject.asset),
    )
    plot = Plot(Axis(kind="date"), Axis("Calls gained", rule=0), curves, height=85)
    return Chart("gained", caption, [[plot]], ["Call", "Baseline"])


def _of_asset(subject: OneAsset) -> list[Part]:
    blocks = subject.detail.block_scores
    chart = errors_chart(
        blocks,
        block_labels(subject.detail.blocks),
        list(dict.fromkeys([subject.model, *subject.models])),
        source_line(subject.run, subject.asset),
        [{"block": block.block, "section": "block"} for block in blocks if subject.detail.blocks],
    )
    return [chart, _gained_chart(subject)]


def _of_universe(subject: Universe) -> list[Part]:
    pooled = subject.run.pooled
    if pooled is None:
        unpooled = "This run has no test over all its assets together. Choose an asset."
        return [Paragraph(unpooled)] if subject.picked else []
    picked = subject.picked.model if subject.picked else ""
    models = list(dict.fromkeys([leader(pooled.models), *pooled.models]))
    shown = [picked] if picked in models else models
    return [errors_chart(pooled.blocks, {}, shown, source_line(subject.run), is_pooled=True)]


SECTION = ReportSection(
    "blocks", "Test errors per block", "blocks", _of_asset, _of_universe, about="group"
)
