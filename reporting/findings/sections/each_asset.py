"""Every model's result on every asset of a universe."""

from dataclasses import replace

from updown.reporting.findings.answer import answer_for
from updown.reporting.findings.asset_ranking import ranked_assets
from updown.reporting.findings.challenge_words import challenge_sentence
from updown.reporting.findings.changes import in_brief
from updown.reporting.findings.formats import count, day, signed
from updown.reporting.findings.palette import VERDICT_MARKS
from updown.reporting.findings.parts import Paragraph, Part
from updown.reporting.findings.section import ReportSection, Universe
from updown.reporting.findings.sections.reasons import SCORES_NOTE, period_sentence, scores_table
from updown.reporting.findings.table import Cell, ReportTable, figures, words
from updown.reporting.findings.verdicts import hit_rates, in_order, kind_of_entrant
from updown.reporting.findings.vocabulary import VERDICT_LABELS, call_word, model_name
from updown.reporting.findings.warnings import flag_remarks
from updown.study.format.run_json import Run, SavedAsset

MOST_PRINTED = 30
# A scale fitted to a run of pure noise would paint that noise in full colour.
_FULL_SHADE_EDGE = 0.1


def _edge_cell(asset: SavedAsset, name: str) -> Cell:
    if (model := asset.models.get(name)) is None:
        return Cell("")
    mark = "" if model.verdict == "no-evidence" else f"{VERDICT_MARKS[model.standing]} "
    return Cell(mark + signed(model.edge), 100 * model.edge, shade=model.edge / _FULL_SHADE_EDGE)


def _edges_table(run: Run) -> ReportTable:
    pooled = in_order(run.pooled.cards) if run.pooled else []
    models = list(dict.fromkeys(card.caller for card in (*pooled, *run.cards)))
    rows = [
        [Cell(asset.name, link={"asset": asset.name}), *(_edge_cell(asset, n) for n in models)]
        for asset in ranked_assets(run)
    ]
    marks = [
        f"{mark} {VERDICT_LABELS[verdict].lower()}"
        for verdict, mark in VERDICT_MARKS.items()
        if verdict != "no-evidence"
    ]
    note = (
        "The edge over the baseline in points: above zero is better. A verdict other than “No "
        f"evidence” carries its mark ({', '.join(marks)})."
    )
    columns = [*words("Asset"), *figures(*map(model_name, models))]
    title = f"Every {kind_of_entrant(run.cards)}'s edge on every asset"
    return ReportTable(title, columns, rows, note, key="edges")


def _one_asset(run: Run, asset: SavedAsset, number: int) -> ReportTable:
    """The key holds the asset's number, by which `verify` knows whose figures these are."""
    lead, name = asset.leader, model_name(asset.leader.caller)
    dates = period_sentence(lead, name if asset.records else "")
    sentences = [answer_for(run, asset).sentence, dates]
    sentences += [f"{remark.title}: {remark.text}" for remark in flag_remarks(run, asset)]
    if lead.challenges:
        sentences.append(f"The win of {name} was challenged.")
        sentences += [challenge_sentence(lead, each) for each in lead.challenges]
    if asset.since:
        sentences += in_brief(run, asset)
    if lead.live:
        sentences.append(f"Live, {name} was right on {hit_rates(lead.live)}.")
    if lead.newest:
        sentences.append(
            f"On {day(lead.newest.date)}, {name} called {call_word(lead.newest.up).lower()}; its "
            f"verdict is “{VERDICT_LABELS[lead.standing]}”."
        )
    table = scores_table(asset)
    return replace(table, title=asset.name, note=" ".join(sentences), key=f"asset-{number}")


def _of_universe(subject: Universe) -> list[Part]:
    run = subject.run
    if subject.picked:
        return [_edges_table(run)]
    numbers = {asset.name: number for number, asset in enumerate(run.assets)}
    shown = ranked_assets(run)[:MOST_PRINTED]
    some = f", the first {count(len(shown))}" if len(shown) < len(run.assets) else ""
    lead = f"In order of rank{some}. “updown report --asset NAME” gives one asset's full paper."
    return [
        Paragraph(lead),
        Paragraph(SCORES_NOTE, "note"),
        *(_one_asset(run, asset, numbers[asset.name]) for asset in shown),
    ]


SECTION = ReportSection(
    "each-asset", "Each asset", "models", of_universe=_of_universe, place="appendix"
)
