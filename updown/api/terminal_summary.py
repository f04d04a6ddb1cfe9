"""What the terminal and a notebook show of a run or a validation: sentences and tables."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from updown.data.notes import counted
from updown.models.results import Flag, ModelSummary, Pooled
from updown.reporting.findings.answer import kind_of_entrant, run_answer
from updown.reporting.findings.flags import flag_message
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    edge_cell,
    figures,
    p_cell,
    percent_cell,
    words,
)
from updown.reporting.findings.updates import FIRST_REPORT, run_since_sentences
from updown.reporting.findings.validation import TEST_CLOSED, bench_parts
from updown.reporting.findings.verdicts import by_baseline
from updown.study.format.run_json import Run, SavedAsset, Skipped
from updown.study.run.validation import Validation

Summary: TypeAlias = list[str | ReportTable]
ASSETS_NAMED = 5


def cautions(flags: Mapping[str, Sequence[Flag]], skipped: Sequence[Skipped]) -> list[str]:
    """The flags of each asset, and the assets left out. Among many, a flag is said only once."""
    by_code: dict[str, list[tuple[str, Flag]]] = {}
    for asset, raised in flags.items():
        for flag in raised:
            by_code.setdefault(flag.code, []).append((asset, flag))
    lines = []
    for code, cases in by_code.items():
        if len(cases) > ASSETS_NAMED:
            asset, flag = cases[0]
            lines.append(
                f"Flag {code} on {len(cases)} assets, such as {asset}: {flag_message(flag)}"
            )
            continue
        for asset, flag in cases:
            where = f" ({asset})" if len(flags) > 1 else ""
            lines.append(f"Flag {code}{where}: {flag_message(flag)}")
    return lines + [f"Not evaluated: {each.name}. {each.reason}" for each in skipped]


def run_cautions(record: Run) -> list[str]:
    """A run's flags, the pooled ones first, and the assets that it left out."""
    pooled = {"all assets together": record.pooled.flags} if record.pooled else {}
    return cautions(pooled | {asset.name: asset.flags for asset in record.assets}, record.skipped)


def validation_cautions(record: Validation) -> list[str]:
    """A validation's flags, and the assets that it left out."""
    return cautions({asset.name: asset.flags for asset in record.assets}, record.skipped)


def _model_columns(assets: Sequence[SavedAsset]) -> list[ColumnHead]:
    entrant = kind_of_entrant(assets).capitalize()
    return [*words(entrant), *figures("Error", "Edge", "Adjusted p"), *words("Verdict")]


def _model_cells(name: str, model: ModelSummary) -> list[Cell]:
    measures = [percent_cell(model.error_rate), edge_cell(model.edge), p_cell(model.p_adjusted)]
    return [Cell(name), *measures, Cell(model.verdict)]


def _asset_table(asset: SavedAsset) -> ReportTable:
    if len(by_baseline(asset)) > 1:
        return _table_with_own_dates(asset)
    test, calls = asset.test, {1: "up", 0: "down"}
    rows = [[Cell("baseline"), percent_cell(asset.baseline.error_rate), *[Cell("")] * 4]]
    for name, model in asset.models.items():
        newest = asset.group_of(name).newest
        call = calls[newest.calls[name]] if newest.date == asset.newest.date else ""
        rows.append([*_model_cells(name, model), Cell(call)])
    title = f"{asset.name}: {counted(test.decisions, 'test decision')}, {test.first} to {test.last}"
    return ReportTable(
        title, [*_model_columns([asset]), *words(f"Call on {asset.newest.date}")], rows
    )


def _table_with_own_dates(asset: SavedAsset) -> ReportTable:
    """Outside callers need not share their dates, and so their baseline."""
    rows = [
        [
            *_model_cells(name, model),
            count_cell(group.test.decisions),
            percent_cell(group.baseline.error_rate),
        ]
        for group in asset.groups
        for name, model in group.models.items()
    ]
    columns = [*_model_columns([asset]), *figures("Decisions", "Baseline's error")]
    return ReportTable(f"{asset.name}: each on its own dates", columns, rows)


def _pooled_table(pooled: Pooled, assets: Sequence[SavedAsset]) -> ReportTable:
    rows = [
        [*_model_cells(name, model), Cell(f"{model.assets_ahead:,} of {model.assets:,}")]
        for name, model in pooled.models.items()
    ]
    title = (
        f"All {pooled.assets:,} assets together: {counted(pooled.dates, 'test date')}, "
        f"{pooled.first} to {pooled.last}"
    )
    return ReportTable(title, [*_model_columns(assets), *figures("Assets ahead")], rows)


def _assets_table(assets: Sequence[SavedAsset]) -> ReportTable:
    rows = []
    for asset in assets:
        name, best = min(asset.models.items(), key=lambda item: item[1].error_rate)
        counts = Counter(model.verdict for model in asset.models.values())
        rows.append(
            [
                Cell(asset.name),
                count_cell(asset.group_of(name).test.decisions),
                percent_cell(asset.group_of(name).baseline.error_rate),
                Cell(f"{percent_cell(best.error_rate).text} {name}"),
                Cell(", ".join(f"{count} {verdict}" for verdict, count in counts.items())),
            ]
        )
    heads = [*words("Asset"), *figures("Decisions", "Baseline"), *words("Lowest error", "Verdicts")]
    return ReportTable("Each asset alone", heads, rows)


def run_summary(record: Run) -> Summary:
    """A run's answer, its verdicts with the pooled ones first, and what has changed."""
    answer = run_answer(record)
    summary: Summary = [f"{answer.sentence} {answer.detail}".strip()]
    if record.pooled:
        summary.append(_pooled_table(record.pooled, record.assets))
    is_alone = len(record.assets) == 1
    summary.append(_asset_table(record.assets[0]) if is_alone else _assets_table(record.assets))
    if (changes := run_since_sentences(record)) != [FIRST_REPORT]:
        summary.append(" ".join(changes))
    return summary


def validation_summary(record: Validation) -> Summary:
    """Each asset's scores on the validation dates, beside its earlier tries."""
    return [*(part for asset in record.assets for part in bench_parts(asset)), TEST_CLOSED]
