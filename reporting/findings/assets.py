"""The findings of a run as a whole, which may hold many assets."""

from collections.abc import Sequence
from dataclasses import dataclass

from updown.data.notes import counted
from updown.models.results import Flag, Verdict
from updown.reporting.findings import verdicts
from updown.reporting.findings.formats import count, listed, period, points
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    edge_cell,
    p_cell,
    percent_cell,
    verdict_cell,
)
from updown.reporting.findings.verdicts import Answer, asset_verdict, leading_model
from updown.reporting.findings.vocabulary import VERDICT_LABELS, model_name
from updown.study.store.record import AssetSummary, Run

_NAMED = 3
_FLAG_MEANINGS = {
    **verdicts.SUSPECT_FLAGS,
    "test-reused": "other settings were tried on the same test dates",
    "restated-history": "the vendor changed old rows since the last report",
    "constant-calls": "a model only repeats the baseline or one direction",
    "small-sample": "the test has few decisions",
    "stale-open": "opening prices repeat an earlier price",
    "not-converged": "a model's fit stopped early",
}


@dataclass(frozen=True)
class SharedFlag:
    """One kind of flag, and the assets that have it."""

    code: str
    assets: list[str]
    message: str


def run_question(run: Run) -> str:
    if len(run.assets) == 1:
        return verdicts.question(run.assets[0])
    spans = {verdicts.horizon_words(asset) for asset in run.assets}
    all_prices = all(asset.kind == "prices" for asset in run.assets)
    over = f" over {spans.pop()}" if len(spans) == 1 and all_prices else ""
    return verdicts.ask(f"the direction of any of {counted(len(run.assets), 'asset')}{over}")


def ranked(run: Run) -> list[AssetSummary]:
    """By verdict, then by the leading model's edge."""
    order = list(VERDICT_LABELS)
    return sorted(
        run.assets,
        key=lambda asset: (
            order.index(asset_verdict(asset)),
            -asset.models[leading_model(asset)].edge,
        ),
    )


def run_answer(run: Run) -> Answer:
    if len(run.assets) == 1:
        return verdicts.answer(run.assets[0])
    names: dict[Verdict, list[str]] = {verdict: [] for verdict in VERDICT_LABELS}
    for asset in ranked(run):
        names[asset_verdict(asset)].append(asset.name)
    verdict = next(verdict for verdict, assets in names.items() if assets)
    share = f"{count(len(names[verdict]))} of the {counted(len(run.assets), 'asset')}"
    sentences: dict[Verdict, str] = {
        "beats-baseline": f"Yes, for direction only, on {share}: a model beat the baseline by more "
        "than chance can explain.",
        "faded": f"Not any more: a model beat the baseline on {share}, but the edge has faded.",
        "suspect": f"No result that can be relied on beats the baseline: those for {share} are "
        "suspect.",
        "no-evidence": "No: the test found no evidence that any model beats the baseline on any "
        f"of the {counted(len(run.assets), 'asset')}.",
    }
    groups = [
        f"{VERDICT_LABELS[kind]}: {listed(assets, _NAMED)}."
        for kind, assets in names.items()
        if assets and verdict != "no-evidence"
    ]
    luck = (
        f"Among {counted(run.ledger.tests, 'test')} some will look good by luck, and the verdicts "
        "allow for that."
    )
    edges = [asset.detectable_edge for asset in run.assets if asset.detectable_edge is not None]
    if verdict == "no-evidence" and edges:
        luck += f" An edge of less than {points(min(edges))} of error could be missed."
    return Answer(verdict, sentences[verdict], " ".join([*groups, luck]))


def run_period_sentence(run: Run) -> str:
    if len(run.assets) == 1:
        return verdicts.period_sentence(run.assets[0])
    tests = [asset.test for asset in run.assets]
    sizes = sorted({test.decisions for test in tests})
    each = count(sizes[0]) if len(sizes) == 1 else f"{count(sizes[0])} to {count(sizes[-1])}"
    span = period(min(test.first for test in tests), max(test.last for test in tests))
    return f"The tests run from {span}, with {each} decisions for each asset."


def ranked_table(run: Run) -> ReportTable:
    """One row for each of `ranked(run)`."""
    rows = []
    for asset in ranked(run):
        name = leading_model(asset)
        model = asset.models[name]
        rows.append(
            [
                Cell(asset.name),
                count_cell(asset.test.decisions),
                Cell(model_name(name)),
                percent_cell(model.error_rate),
                percent_cell(asset.baseline.error_rate),
                edge_cell(model.edge),
                p_cell(model.p_adjusted),
                verdict_cell(model.verdict),
                count_cell(len(asset.flags)),
            ]
        )
    columns = [
        ColumnHead("Asset"),
        ColumnHead("Decisions", True, "Decision"),
        ColumnHead("Best model"),
        ColumnHead("Error", True, "Error"),
        ColumnHead("Baseline error", True, "Baseline"),
        ColumnHead("Edge", True, "Edge"),
        ColumnHead("Adjusted p", True, "Adjusted p"),
        ColumnHead("Verdict"),
        ColumnHead("Flags", True),
    ]
    note = (
        "Error is the share of calls that were wrong; edge is the baseline's error minus the "
        "model's, in points. The best model is picked in hindsight, so its edge flatters it: go "
        "by the verdict."
    )
    return ReportTable("Assets, ranked by verdict and then by edge", columns, rows, note)


def shared_flags(run: Run) -> list[SharedFlag]:
    """Each kind of flag once, those that bear on a verdict first."""
    holders: dict[str, dict[str, str]] = {}
    for asset in run.assets:
        for flag in asset.flags:
            holders.setdefault(flag.code, {}).setdefault(asset.name, flag.message)
    shared = []
    for code in sorted(holders, key=lambda code: code not in verdicts.SERIOUS_FLAGS):
        names = list(holders[code])
        who = listed(names, _NAMED)
        if code in _FLAG_MEANINGS:
            message = f"For {who}, {_FLAG_MEANINGS[code]}."
        else:
            example = "" if len(names) == 1 else f". For example, {names[0]}"
            message = f"{who}{example}: {holders[code][names[0]]}"
        shared.append(SharedFlag(code, names, message))
    return shared


def brief_flags(flags: Sequence[Flag | SharedFlag]) -> list[Flag]:
    """For a crowded page: a few words on each kind of flag that bears on a verdict."""
    codes = {flag.code for flag in flags}
    return [
        Flag(code, f"{_FLAG_MEANINGS[code].capitalize()}.")
        for code in verdicts.SERIOUS_FLAGS
        if code in codes
    ]


def skipped_sentence(run: Run) -> str | None:
    if not run.skipped:
        return None
    names = listed([skipped.name for skipped in run.skipped], 2 * _NAMED)
    return f"{counted(len(run.skipped), 'asset')} could not be evaluated: {names}."


def skipped_table(run: Run) -> ReportTable:
    rows = [[Cell(skipped.name), Cell(skipped.reason)] for skipped in run.skipped]
    return ReportTable(
        "Assets that could not be evaluated", [ColumnHead("Asset"), ColumnHead("Reason")], rows
    )


def context_sentence(run: Run) -> str | None:
    """For one asset shown alone: it was not tested alone."""
    if len(run.assets) == 1:
        return None
    return (
        f"This is one of {counted(len(run.assets), 'asset')} tested together, and its verdicts "
        "allow for that."
    )
