"""The figures that a paper must print, worked out from its attachments alone.

This is a contract with every PDF already in a board pack, so it shares no format or sentence with
the findings. A table is known by the kinds of its cells, in order; a number is compared to as many
digits as were printed. If a later paper changes a table, add its shape and keep the old one.
"""

import csv
import io
import re
from dataclasses import dataclass
from typing import Literal

from updown.models.results import ModelSummary, Verdict
from updown.reporting.findings.verdicts import asset_verdict, leading_model
from updown.reporting.findings.vocabulary import model_name
from updown.reporting.pdf_text import squashed
from updown.study.store.formula_escaping import as_text
from updown.study.store.record import AssetSummary
from updown.study.store.saved import parse_predictions

_PERCENT, _SIGNED = r"\d+\.\d+%", r"[+−]\d+\.\d+|0\.0"
_KINDS = {
    "D": r"\d{4}-\d\d-\d\d",
    "N": r"[\d,]+",
    "P": _PERCENT,
    "R": rf"{_PERCENT}\D+{_PERCENT}",
    "E": _SIGNED,
    "I": rf"({_SIGNED})[a-z]+({_SIGNED})",
    "Q": r"<?[01]\.\d{3}",
}
# Each table's cells after the first, which names the row. T is any other text.
_SHAPES = {
    "test period": "DDDDNT",
    "summary": "NPR(EIQT)?",
    "ranking": "NTPPEQTN",
    "block errors": "NRP+",
    "split calendar": "TDDNDDNDN(DD)?",
}
TABLES = tuple(_SHAPES)
_VERDICT_WORDS: dict[Verdict, str] = {
    "beats-baseline": "beatsbaseline",
    "faded": "faded",
    "suspect": "suspect",
    "no-evidence": "noevidence",
}
_CALENDAR_CELLS = (
    "block", "role", "first", "last", "rows", "train_first", "train_last", "train_rows",
    "last_label_known_on", "purged_rows",
)  # fmt: skip


@dataclass(frozen=True)
class Figure:
    """What one cell must show. A `rival` is another row's name, which this cell must not show."""

    label: str
    kind: Literal["exact", "rates", "p", "verdict", "name", "rival"]
    value: str | tuple[float, ...] | tuple[str, ...]

    def __str__(self) -> str:
        if isinstance(self.value, str):
            return self.value
        if self.kind == "rival":
            return "another model in that row"
        scale = 100 if self.kind == "rates" else 1
        return " to ".join(f"{scale * float(number):.4g}" for number in self.value)


@dataclass(frozen=True)
class Expected:
    """A row's first cells. None stands for a cell that the attachments say nothing about."""

    subject: str
    figures: list[Figure | None]


def table_of(cells: list[str]) -> str | None:
    shape = "".join(
        next((kind for kind, form in _KINDS.items() if re.fullmatch(form, cell)), "T")
        for cell in cells[1:]
    )
    return next((table for table, form in _SHAPES.items() if re.fullmatch(form, shape)), None)


def shows_rates(text: str, rates: tuple[float, ...]) -> bool:
    """
    >>> shows_rates("−1.2to+3.0", (-0.0124, 0.03)), shows_rates("49.9%", (0.4976,))
    (True, False)
    """
    numbers = re.findall(r"(-?\d+\.(\d+))", text.replace("−", "-"))
    return len(numbers) == len(rates) and all(
        abs(float(number) - 100 * rate) <= 0.5 * 10 ** -len(decimals) + 1e-9
        for (number, decimals), rate in zip(numbers, rates, strict=True)
    )


def shows(text: str, figure: Figure) -> bool:
    value = figure.value
    if not isinstance(value, str):
        if figure.kind == "rival":
            return text not in value
        numbers = tuple(map(float, value))
        if figure.kind == "rates":
            return shows_rates(text, numbers)
        least = 0 if text.startswith("<") else float(text)
        return least - 1e-9 <= numbers[0] < least + 0.001
    if figure.kind == "verdict":
        words = {word: verdict for verdict, word in _VERDICT_WORDS.items()}
        return words.get(re.sub("[^a-z]", "", text.lower())) == value
    if figure.kind == "name":
        # Other scripts are reordered and joined in print, and cannot be read back letter by letter.
        return not (value.isascii() and value.isprintable()) or text == squashed(value)
    return text.replace(",", "").rstrip("*").lower() == squashed(value).lower()


def _exact(label: str, value: object) -> Figure:
    return Figure(label, "exact", str(value))


def _rates(label: str, *rates: float) -> Figure:
    return Figure(label, "rates", rates)


def _model(asset: AssetSummary, name: str) -> Figure:
    """Models' names are wording, and may change. One in another's place is a wrong figure."""
    others = [other for other in ("baseline", *asset.models) if other != name]
    return Figure("the model", "rival", tuple(squashed(model_name(other)) for other in others))


def _judgement(model: ModelSummary) -> list[Figure]:
    return [
        Figure("the adjusted p", "p", (model.p_adjusted,)),
        Figure("the verdict", "verdict", model.verdict),
    ]


def period_row(asset: AssetSummary) -> Expected:
    return Expected(
        asset.name,
        [
            Figure("the name", "name", asset.name),
            _exact("the start of the data", asset.calendar.data_start),
            _exact("the start of validation", asset.calendar.validation_start),
            _exact("the first test date", asset.test.first),
            _exact("the last test date", asset.test.last),
            _exact("the number of decisions", asset.test.decisions),
            Figure("the verdict", "verdict", asset_verdict(asset)),
        ],
    )


def summary_rows(asset: AssetSummary) -> list[Expected]:
    rows = []
    for name in ("baseline", *asset.models):
        result = asset.models.get(name, asset.baseline)
        figures: list[Figure | None] = [
            _model(asset, name),
            _exact("the number of errors", result.errors),
            _rates("the error", result.error_rate),
            _rates("the error's interval", *result.error_interval),
        ]
        if isinstance(result, ModelSummary):
            figures += [
                _rates("the edge", result.edge),
                _rates("the edge's interval", *result.edge_interval),
                *_judgement(result),
            ]
        rows.append(Expected(f"{name} on {asset.name}", figures))
    return rows


def ranking_row(asset: AssetSummary) -> Expected:
    name = leading_model(asset)
    model = asset.models[name]
    return Expected(
        asset.name,
        [
            Figure("the name", "name", asset.name),
            _exact("the number of decisions", asset.test.decisions),
            _model(asset, name),
            _rates("the error", model.error_rate),
            _rates("the baseline's error", asset.baseline.error_rate),
            _rates("the edge", model.edge),
            *_judgement(model),
            _exact("the number of flags", len(asset.flags)),
        ],
    )


def block_rows(asset: AssetSummary, predictions: bytes) -> list[Expected]:
    """Counted afresh from the calls."""
    calls = parse_predictions(predictions[slice(*asset.prediction_bytes)], "PDF", has_header=False)
    known = calls.dropna(subset="actual")
    rows = []
    for block, scored in known.groupby("block", sort=False):
        errors = (scored["predicted"] != scored["actual"]).groupby(scored["model"]).mean()
        figures = [
            _exact("the name", block),
            _exact("the number of decisions", scored["date"].nunique()),
            None,
            *(_rates(f"{name}'s error", errors[name]) for name in ("baseline", *asset.models)),
        ]
        rows.append(Expected(f"block {block}", figures))
    return rows


def calendar_rows(asset: AssetSummary, calendar: bytes) -> list[Expected]:
    return [
        Expected(f"block {row['block']}", [_exact(name, row[name]) for name in _CALENDAR_CELLS])
        for row in csv.DictReader(io.StringIO(calendar.decode(), newline=""))
        if row["asset"] == as_text(asset.name)
    ]
