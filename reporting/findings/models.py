"""How the models behaved: their settings, their kinds of error, and their ensembles."""

from dataclasses import replace
from statistics import fmean

from updown.data.notes import counted
from updown.reporting.findings import formats
from updown.reporting.findings.blocks import block_labels
from updown.reporting.findings.formats import listed, percent
from updown.reporting.findings.sources import source_line
from updown.reporting.findings.table import (
    Caption,
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    edge_cell,
    figures,
    percent_cell,
    ratio_cell,
)
from updown.reporting.findings.vocabulary import model_name, short_name
from updown.study.store.record import AssetDetail, AssetSummary, Run

_CLASS_COLUMNS = [
    ColumnHead("Precision", True, "Precision"),
    ColumnHead("Recall", True, "Recall"),
    ColumnHead("F1", True, "F1"),
]


def families(asset: AssetSummary, detail: AssetDetail) -> list[str]:
    """The models that have settings to choose: not the baseline, nor the ensembles."""
    return [name for name in asset.models if detail.models[name].candidates]


def chosen_table(asset: AssetSummary, detail: AssetDetail) -> ReportTable:
    names, labels = families(asset, detail), block_labels(detail)
    rows = [
        [
            Cell(labels[block.name]),
            *(Cell(detail.models[name].chosen.get(block.name, "")) for name in names),
        ]
        for block in detail.blocks
        if block.role == "test"
    ]
    columns = [ColumnHead("Block", term="Block"), *(ColumnHead(short_name(name)) for name in names)]
    note = "Each setting had the fewest errors on dates before its block."
    return ReportTable("Settings chosen for each test block", columns, rows, note)


def candidates_table(detail: AssetDetail, model: str) -> ReportTable:
    record = detail.models[model]
    chosen = list(record.chosen.values())
    rows = [
        [
            Cell(candidate.name),
            percent_cell(candidate.training_error),
            percent_cell(candidate.validation_error),
            count_cell(chosen.count(candidate.name)),
        ]
        for candidate in record.candidates
    ]
    columns = [
        ColumnHead("Candidate", term="Candidate"),
        ColumnHead("Training error", True, "Training"),
        ColumnHead("Validation error", True, "Validation"),
        ColumnHead("Blocks chosen for", True),
    ]
    return ReportTable(f"Candidates of {model_name(model)}", columns, rows)


def candidates_caption(
    run: Run, asset: AssetSummary, detail: AssetDetail, model: str | None = None
) -> Caption:
    pairs = [
        (candidate.training_error, candidate.validation_error)
        for name in ([model] if model else families(asset, detail))
        for candidate in detail.models[name].candidates
        if candidate.validation_error is not None
    ]
    title = "No validation outcome is known yet"
    if pairs:
        training, validation = map(fmean, zip(*pairs, strict=True))
        title = (
            f"Candidates averaged {percent(training)} error on dates they had seen, and "
            f"{percent(validation)} on new ones"
        )
    description = (
        "Training and validation error of each candidate. One that does far better in training "
        "has memorised its past rather than learnt from it."
    )
    return Caption(title, description, source_line(run, asset))


def confusion_table(detail: AssetDetail, model: str) -> ReportTable:
    calls = detail.models[model].confusion
    rows = [
        [Cell("Called up"), *map(count_cell, (calls.called_up_went_up, calls.called_up_went_down))],
        [
            Cell("Called down"),
            *map(count_cell, (calls.called_down_went_up, calls.called_down_went_down)),
        ],
    ]
    columns = [ColumnHead("Call", term="Call"), *figures("Went up", "Went down")]
    return ReportTable(f"Confusion matrix of {model_name(model)}", columns, rows)


def classification_table(detail: AssetDetail, model: str) -> ReportTable:
    rows = [
        [
            Cell(row.name.capitalize()),
            *map(ratio_cell, (row.precision, row.recall, row.f1)),
            count_cell(row.support),
        ]
        for row in detail.models[model].classes
    ]
    columns = [ColumnHead("Outcome"), *_CLASS_COLUMNS, ColumnHead("Decisions", True, "Decision")]
    return ReportTable(f"Classification report of {model_name(model)}", columns, rows)


def all_confusions_table(asset: AssetSummary, detail: AssetDetail) -> ReportTable:
    """Every model's confusion matrix, one to a row."""
    rows = []
    for name in ("baseline", *asset.models):
        record = detail.models[name]
        rows.append(
            [
                Cell(model_name(name)),
                *(cell for row in confusion_table(detail, name).rows for cell in row[1:]),
                percent_cell(record.balanced_accuracy),
                ratio_cell(record.auc),
            ]
        )
    columns = [
        ColumnHead("Model"),
        *(
            ColumnHead(outcome, True, group=call)
            for call in ("Called up", "Called down")
            for outcome in ("Went up", "Went down")
        ),
        ColumnHead("Balanced accuracy", True),
        ColumnHead("AUC", True, "AUC"),
    ]
    note = "Balanced accuracy is the average of the shares of rises and of falls that were called."
    return ReportTable("Confusion matrix: each call against what happened", columns, rows, note)


def all_classifications_table(asset: AssetSummary, detail: AssetDetail) -> ReportTable:
    """Every model's classification report, one to a row."""
    rows = [
        [
            Cell(model_name(name)),
            *(cell for row in classification_table(detail, name).rows for cell in row[1:4]),
        ]
        for name in ("baseline", *asset.models)
    ]
    columns = [
        replace(column, group=f"{row.name.capitalize()} ({formats.count(row.support)})")
        for row in detail.models["baseline"].classes
        for column in _CLASS_COLUMNS
    ]
    note = "In brackets, the number of decisions. A ratio with nothing to divide by is n/a."
    return ReportTable("Classification report", [ColumnHead("Model"), *columns], rows, note)


def roc_caption(
    run: Run, asset: AssetSummary, detail: AssetDetail, model: str | None = None
) -> Caption:
    names = [model] if model else list(asset.models)
    areas = sorted(auc for name in names if (auc := detail.models[name].auc) is not None)
    title = "No block had both rises and falls to rank"
    if areas:
        span = " to ".join(dict.fromkeys(map(formats.ratio, (areas[0], areas[-1]))))
        title = f"Ranking rises above falls scored {span} (AUC), where a coin scores 0.50"
    description = (
        "ROC curves: the share of rises caught (up) against the share of falls mistaken for rises "
        "(across). Skill bows above the diagonal."
    )
    return Caption(title, description, source_line(run, asset))


def behaviour_table(asset: AssetSummary, detail: AssetDetail) -> ReportTable:
    rows = []
    for name, summary in asset.models.items():
        record = detail.models[name]
        rows.append(
            [
                Cell(model_name(name)),
                Cell(f"{record.blocks_won} / {record.blocks_tied} / {record.blocks_lost}"),
                edge_cell(summary.edge),
                edge_cell(summary.recent_edge),
                percent_cell(record.share_called_up),
                percent_cell(record.share_same_as_baseline),
                percent_cell(record.share_changed),
                percent_cell(record.move_when_right, 2),
                percent_cell(record.move_when_wrong, 2),
            ]
        )
    columns = [
        ColumnHead("Model"),
        ColumnHead("Blocks won / tied / lost", True, "Block"),
        ColumnHead("Edge, whole test", True, "Edge"),
        ColumnHead("Edge, last five years", True, "Edge"),
        *figures("Called up", "Same call as baseline", "Call changed"),
        *figures("Average move when right", "Average move when wrong"),
    ]
    return ReportTable("How each model behaved", columns, rows, context_sentence(detail))


def context_sentence(detail: AssetDetail) -> str:
    rules = [f"“{rule}” on {percent(error)}" for rule, error in detail.context.items()]
    return f"For comparison, simple rules were wrong as follows: {listed(rules)}."


def moves_sentence(detail: AssetDetail, model: str) -> str:
    """The boundary made concrete: what counting calls leaves out, in this model's own figures."""
    record = detail.models[model]
    changed = f"changed its call on {percent(record.share_changed, 0)} of dates"
    if record.move_when_right is None or record.move_when_wrong is None:
        return f"{model_name(model)} {changed}."
    return (
        f"{model_name(model)} {changed}; the average move was "
        f"{percent(record.move_when_right, 2)} when it was right and "
        f"{percent(record.move_when_wrong, 2)} when it was wrong."
    )


def ensemble_sentences(detail: AssetDetail) -> list[str]:
    """Whether combining helped, one sentence for each ensemble."""
    sentences = []
    for name, result in (detail.overlap.ensembles if detail.overlap else {}).items():
        low, high = result.gain_interval
        finding = "helped" if low > 0 else "hurt" if high < 0 else "made no clear difference"
        sentences.append(
            f"{model_name(name)}: combining {finding}. Its error was "
            f"{percent(result.mean_member_error - result.gain)} and its members averaged "
            f"{percent(result.mean_member_error)} (a gain of "
            f"{formats.signed_range((low, high))} points). "
            f"The best member in hindsight, {model_name(result.best_member)}, had "
            f"{percent(result.best_member_error)}."
        )
    return sentences


def overlap_caption(run: Run, asset: AssetSummary, detail: AssetDetail) -> Caption | None:
    """None when there are no two members to compare."""
    overlap = detail.overlap
    if overlap is None or len(overlap.members) < 2:
        return None
    pairs = [(i, j) for i in range(len(overlap.members)) for j in range(i)]
    both, apart = (
        percent(fmean(shares[i][j] for i, j in pairs))
        for shares in (overlap.both_wrong, overlap.both_wrong_if_independent)
    )
    return Caption(
        f"Two members were both wrong on {both} of decisions; unrelated ones would be on {apart}",
        f"The share of decisions that each pair of the {counted(len(overlap.members), 'member')} "
        "both got wrong. Combining helps most when members make different mistakes.",
        source_line(run, asset),
    )
