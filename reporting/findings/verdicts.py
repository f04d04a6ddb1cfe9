"""The question, the answer, and the reason for each model's verdict, for one asset."""

from dataclasses import dataclass

from updown.data.notes import counted
from updown.models.results import Flag, Verdict
from updown.reporting.findings import formats
from updown.reporting.findings.formats import count, percent, points
from updown.reporting.findings.sources import source_line
from updown.reporting.findings.table import (
    Caption,
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    date_cell,
    edge_cell,
    p_cell,
    percent_cell,
    verdict_cell,
)
from updown.reporting.findings.vocabulary import VERDICT_LABELS, model_description, model_name
from updown.study.store.record import AssetSummary, Run

# Each flag that makes a verdict suspect, with the doubt that it raises.
SUSPECT_FLAGS = {
    "likely-leak": "an input all but gives away the answer",
    "timing-unverified": "nobody has confirmed that the inputs were known in time",
    "revised-series": "an outside series may have been revised after the event",
    "averaged-prices": "the prices look like period averages, which are easy to predict",
}
SERIOUS_FLAGS = (*SUSPECT_FLAGS, "test-reused")
NO_FLAGS = "No flag is open."
# The verdict that speaks for an asset is the first of these that any of its models has.
_PRECEDENCE: tuple[Verdict, ...] = ("suspect", "beats-baseline", "faded", "no-evidence")
_PERIODS = {"daily": "trading day", "weekly": "week", "monthly": "month"}


@dataclass(frozen=True)
class Answer:
    """`sentence` answers the question alone; `detail` gives the figures behind it."""

    verdict: Verdict
    sentence: str
    detail: str


def horizon_words(asset: AssetSummary) -> str:
    unit = _PERIODS[asset.frequency]
    return f"the next {unit}" if asset.horizon == 1 else f"the next {counted(asset.horizon, unit)}"


def question(asset: AssetSummary) -> str:
    subject = (
        f"the up-or-down outcome in {asset.name}"
        if asset.kind == "table"
        else f"the direction of {asset.name} over {horizon_words(asset)}"
    )
    return ask(subject)


def ask(subject: str) -> str:
    return (
        f"Without seeing the future, does any model call {subject} better than the baseline, "
        "which always guesses the usual direction?"
    )


def asset_verdict(asset: AssetSummary) -> Verdict:
    return min((model.verdict for model in asset.models.values()), key=_PRECEDENCE.index)


def models_with(asset: AssetSummary, verdict: Verdict) -> list[str]:
    return [name for name, model in asset.models.items() if model.verdict == verdict]


def leading_model(asset: AssetSummary) -> str:
    """Of the models that share the asset's verdict, the one with the fewest errors."""
    return min(models_with(asset, asset_verdict(asset)), key=lambda name: asset.models[name].errors)


def _doubts(asset: AssetSummary) -> str:
    codes = {flag.code for flag in asset.flags}
    doubts = [doubt for code, doubt in SUSPECT_FLAGS.items() if code in codes]
    return doubts[0] if doubts else "the timing of the inputs is in doubt"


def _share(some: int, total: int) -> str:
    if some == total:
        return "the model" if total == 1 else f"all {total} models"
    return f"{some} of the {total} models"


def answer(asset: AssetSummary) -> Answer:
    verdict, name = asset_verdict(asset), leading_model(asset)
    model = asset.models[name]
    share = _share(len(models_with(asset, verdict)), len(asset.models))
    others = [other.errors for other in asset.models.values() if other is not model]
    is_best = bool(others) and model.errors <= min(others)
    lead = model_name(name) + (", the best in hindsight," if is_best else "")
    errors = (
        f"{lead} was wrong on {percent(model.error_rate)} of "
        f"{counted(asset.test.decisions, 'decision')}, and the baseline on "
        f"{percent(asset.baseline.error_rate)}."
    )
    sentences: dict[Verdict, tuple[str, str]] = {
        "beats-baseline": (
            f"Yes, for direction only: {share} beat the baseline by more than chance can explain.",
            "Whether that could be turned into profit was not tested.",
        ),
        "faded": (
            f"Not any more: {share} beat the baseline over the whole test, but the edge has faded.",
            f"Its edge was {formats.signed(model.edge)} points over the whole test and "
            f"{formats.signed(model.recent_edge)} over the last five years.",
        ),
        "suspect": (
            f"These results cannot be relied on: {_doubts(asset)}.",
            "Until that is resolved, a good score may be a leak rather than skill.",
        ),
        "no-evidence": (
            "No: the test found no evidence that any model beats the baseline.",
            detectable_sentence(asset),
        ),
    }
    sentence, more = sentences[verdict]
    return Answer(verdict, sentence, f"{errors} {more}")


def detectable_sentence(asset: AssetSummary) -> str:
    if asset.detectable_edge is None:
        return "The test is too short to detect even a very large edge reliably."
    return (
        "A test of this size would usually detect a model whose error is "
        f"{points(asset.detectable_edge)} below the baseline's; a smaller edge could be missed."
    )


def against_baseline(errors: int, baseline_errors: int) -> str:
    """
    >>> against_baseline(9, 10), against_baseline(12, 10)
    ('1 fewer error than the baseline', '2 more errors than the baseline')
    """
    if errors == baseline_errors:
        return "as many errors as the baseline"
    side = "fewer" if errors < baseline_errors else "more"
    return f"{counted(abs(errors - baseline_errors), f'{side} error')} than the baseline"


def model_reason(asset: AssetSummary, name: str) -> str:
    """Which rule decided the verdict, without the edge that the test could have shown."""
    model = asset.models[name]
    made = f"It made {against_baseline(model.errors, asset.baseline.errors)}"
    p = f"adjusted p {formats.p_value(model.p_adjusted)}"
    if model.rule == "not-significant" and model.edge <= 0:
        return f"{made}."
    return {
        "likely-leak": f"{made}, but {SUSPECT_FLAGS['likely-leak']}, so the score means nothing.",
        "unvouched": f"{made}, more than chance can explain ({p}), but {_doubts(asset)}.",
        "faded": f"{made} ({p}), but its edge over the last five years, "
        f"{formats.signed(model.recent_edge)} points, is under half of the whole test's "
        f"{formats.signed(model.edge)}.",
        "win": f"{made}, and also beat always calling up and always calling down, by more than "
        f"chance can explain ({p}).",
        "too-few": f"{made} ({p}), but on too few independent decisions: a win needs 30.",
        "constant-call": f"{made}, but did not clearly beat always calling up or always calling "
        f"down ({p}).",
        "not-significant": f"{made}, which chance can explain once every try is counted ({p}; a "
        "win needs less than 0.01).",
    }[model.rule]


def model_sentence(asset: AssetSummary, name: str) -> str:
    """The reason for a verdict, whole enough to stand alone."""
    reason = model_reason(asset, name)
    is_open = asset.models[name].verdict == "no-evidence"
    return f"{reason} {detectable_sentence(asset)}" if is_open else reason


def reasons_table(asset: AssetSummary) -> ReportTable:
    rows = [
        [
            Cell(model_name(name)),
            Cell(model_description(name)),
            verdict_cell(model.verdict),
            Cell(model_reason(asset, name)),
        ]
        for name, model in asset.models.items()
    ]
    columns = [*map(ColumnHead, ("Model", "What it does", "Verdict", "Why"))]
    return ReportTable("Why each verdict", columns, rows)


def period_sentence(asset: AssetSummary) -> str:
    test = asset.test
    flats = f" ({count(test.flats)} flat, counted as down)" if test.flats else ""
    return (
        f"The test runs from {formats.period(test.first, test.last)}: "
        f"{counted(test.decisions, 'decision')}, of which {count(test.ups)} went up and "
        f"{count(test.decisions - test.ups)} did not{flats}."
    )


def facts_table(asset: AssetSummary) -> ReportTable:
    pin, test = asset.calendar, asset.test
    row = [
        Cell(asset.name),
        *map(date_cell, (pin.data_start, pin.validation_start, test.first, test.last)),
        count_cell(test.decisions),
        verdict_cell(asset_verdict(asset)),
    ]
    labels = ("Asset", "Data from", "Validation from", "Test from", "Test to", "Decisions")
    return ReportTable("The test at a glance", [*map(ColumnHead, (*labels, "Verdict"))], [row])


def is_serious(flag: Flag) -> bool:
    return flag.code in SERIOUS_FLAGS


def open_flags(asset: AssetSummary) -> list[Flag]:
    """Those that bear on the verdict come first."""
    return sorted(asset.flags, key=lambda flag: not is_serious(flag))


def summary_table(asset: AssetSummary) -> ReportTable:
    """The baseline's row, then one for each of `asset.models` in order."""
    base = asset.baseline
    rows = [
        [
            Cell(model_name("baseline")),
            count_cell(base.errors),
            percent_cell(base.error_rate),
            Cell(formats.percent_range(base.error_interval)),
            *[Cell("")] * 4,
        ]
    ]
    rows += [
        [
            Cell(model_name(name)),
            count_cell(model.errors),
            percent_cell(model.error_rate),
            Cell(formats.percent_range(model.error_interval)),
            edge_cell(model.edge),
            Cell(formats.signed_range(model.edge_interval)),
            p_cell(model.p_adjusted),
            verdict_cell(model.verdict),
        ]
        for name, model in asset.models.items()
    ]
    columns = [
        ColumnHead("Model"),
        ColumnHead("Wrong calls", True),
        ColumnHead("Error", True, "Error"),
        ColumnHead("Error interval", True, "Interval"),
        ColumnHead("Edge", True, "Edge"),
        ColumnHead("Edge interval", True, "Interval"),
        ColumnHead("Adjusted p", True, "Adjusted p"),
        ColumnHead("Verdict"),
    ]
    note = (
        "Error is the share of calls that were wrong. Edge is the baseline's error minus the "
        "model's, in points: above zero is better. Intervals (95%) take each model alone; the "
        "verdict is stricter, and needs an adjusted p below 0.01."
    )
    return ReportTable("Each model against the baseline", columns, rows, note)


def summary_caption(run: Run, asset: AssetSummary) -> Caption:
    """For a chart of each model's edge or error with its interval."""
    verdict = asset_verdict(asset)
    share = _share(len(models_with(asset, verdict)), len(asset.models))
    titles: dict[Verdict, str] = {
        "beats-baseline": f"{share.capitalize()} beat the baseline",
        "faded": f"The edge of {share} has faded",
        "suspect": f"The score of {share} is suspect",
        "no-evidence": "No model is reliably better than the baseline",
    }
    edges = "; ".join(
        f"{model_name(name)} {formats.signed(model.edge)}, {VERDICT_LABELS[model.verdict].lower()}"
        for name, model in asset.models.items()
    )
    description = f"Edge over the baseline in points, with its 95% interval: {edges}."
    return Caption(titles[verdict], description, source_line(run, asset))
