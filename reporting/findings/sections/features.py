"""What the models were given: each feature, how it was spread, and how alike the features are."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import PurePath

from updown.data.notes import counted
from updown.models.results import FeatureProfile
from updown.reporting.findings.chart import Axis, Boxes, Chart, Plot
from updown.reporting.findings.formats import listed, quantity, ratio
from updown.reporting.findings.parts import Chooser, Part, Remark
from updown.reporting.findings.section import OneAsset, ReportSection
from updown.reporting.findings.source_line import source_line
from updown.reporting.findings.table import (
    Caption,
    Cell,
    ColumnHead,
    ReportTable,
    SmallBars,
    figures,
    words,
)
from updown.reporting.findings.vocabulary import not_here
from updown.study.format.run_json import Run, SavedAsset

MOST_PRINTED = 40
MOST_CORRELATED = 60
_SETS = {
    "relative": "the asset's own recent price moves, and how rough they were",
    "levels": "the asset's own recent prices, and how rough their moves were",
}


def _features_table(subject: OneAsset) -> ReportTable:
    features = subject.detail.features
    rows = []
    for feature in features:
        span = f"{quantity(feature.edges[0])} to {quantity(feature.edges[-1])}"
        rows.append(
            [
                Cell(feature.name, link={"feature": feature.name, "section": "choose-feature"}),
                Cell(feature.definition),
                *(Cell(quantity(value), value) for value in (feature.mean, feature.deviation)),
                Cell(f"Histogram of {feature.name}, {span}", sketch=SmallBars(feature.counts)),
            ]
        )
    columns = [
        ColumnHead("Feature", term="Feature"),
        *words("Definition"),
        *figures("Mean", "Standard deviation"),
        *words("Spread"),
    ]
    title = f"The models were given {counted(len(features), 'feature')}"
    keep = subject.run.settings.features.keep
    if keep and keep < len(features):
        title = f"Each fit kept {keep} of these {counted(len(features), 'feature')}"
        tests = [block for block in subject.detail.blocks if block.role == "test"]
        columns.insert(1, ColumnHead("Test blocks that kept it", True))
        for row, feature in zip(rows, features, strict=True):
            kept = sum(feature.name in block.features_kept for block in tests)
            row.insert(1, Cell(f"{kept} of {len(tests)}", kept))
        rows.sort(key=lambda row: row[1].value or 0, reverse=True)
    note = "The figures are from rows before the test only."
    return ReportTable(title, columns, rows, note, key="features", printed_rows=MOST_PRINTED)


def _correlations(features: Sequence[FeatureProfile]) -> list[Part]:
    pairs = [
        (value, other.name, feature.name)
        for place, feature in enumerate(features)
        for other, value in zip(features[:place], feature.correlations, strict=False)
        if value is not None
    ]
    if not pairs:
        return []
    value, first, second = max(pairs, key=lambda pair: abs(pair[0]))
    shown = features[:MOST_CORRELATED]
    rows = [
        [
            Cell(f"{place + 1}. {feature.name}"),
            *(Cell(ratio(each), each, shade=each or 0) for each in feature.correlations[:place]),
            *[Cell("")] * (len(shown) - 1 - place),
        ]
        for place, feature in enumerate(shown)
    ]
    note = (
        "The correlation of each pair of features before the test. Near 1 or −1, two features say "
        "much the same thing."
    )
    if len(shown) < len(features):
        note += f" The first {MOST_CORRELATED} features are shown."
    title = f"The most alike features are {first} and {second} ({ratio(value)})"
    columns = [*words("Feature"), *figures(*map(str, range(1, len(shown))))]
    return [ReportTable(title, columns, rows, note, key="correlations")]


def _distribution(subject: OneAsset, asked: str) -> list[Part]:
    features = {feature.name: feature for feature in subject.detail.features}
    feature = features.get(asked, subject.detail.features[0])
    bins = list(pairwise(feature.edges))
    tips = [
        f"{quantity(low)} to {quantity(high)}: {counted(rows, 'row')}"
        for (low, high), rows in zip(bins, feature.counts, strict=True)
    ]
    bars = Boxes("", bins, [(0, rows) for rows in feature.counts], tips=tips)
    caption = Caption(
        f"How {feature.name} was spread before the test",
        feature.definition,
        source_line(subject.run, subject.asset),
    )
    parts: list[Part] = [
        Chooser("feature", "Feature", {name: name for name in features}, feature.name),
        Chart("feature", caption, [[Plot(Axis(feature.name), Axis("Rows"), [bars], height=70)]]),
    ]
    if asked and asked not in features:
        parts.insert(0, Remark("No such feature", not_here("feature", asked), is_serious=True))
    return parts


def _of_asset(subject: OneAsset) -> list[Part]:
    features = subject.detail.features
    if not features:
        return []
    if not subject.picked:
        return [_features_table(subject)]
    return [
        _features_table(subject),
        *_distribution(subject, subject.picked.feature),
        *_correlations(features),
    ]


def _for_page_one(run: Run, asset: SavedAsset | None) -> list[Remark]:
    settings, kinds = run.settings, {one.kind for one in ([asset] if asset else run.assets)}
    if not settings.models.use and not settings.models.custom:
        return []
    given = []
    if "prices" in kinds and settings.features.set in _SETS:
        given.append(_SETS[settings.features.set])
        if settings.target.against:
            given[-1] += ", as ranks among the assets"
        if settings.target.benchmark:
            given.append("its recent returns against the benchmark")
    if "table" in kinds:
        given.append("the ready-made columns of the study's table")
    if columns := list(dict.fromkeys(name for entry in settings.data for name in entry.features)):
        given.append(
            f"the ready-made {'column' if len(columns) == 1 else 'columns'} {listed(columns, 4)}"
        )
    if settings.features.custom:
        given.append("indicators computed by the author's own code")
    if series := [entry.name or PurePath(entry.path).stem for entry in settings.series]:
        given.append(f"the outside series {listed(series, 4)}")
    text = "; ".join(given)
    text = f"{text[:1].upper()}{text[1:]}."
    if settings.features.keep:
        text += f" Each fit kept at most {counted(settings.features.keep, 'feature')}."
    return [Remark("What the models were given", text, brief="See the appendix on features.")]


SECTION = ReportSection(
    "features",
    "Features",
    "data",
    _of_asset,
    place="appendix",
    for_page_one=_for_page_one,
    about_fits=True,
)
