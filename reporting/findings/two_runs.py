"""What changed between any two runs of a study, for one asset or for all of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from updown.data.notes import counted
from updown.models.results import Flag
from updown.reporting.findings.formats import count, day, listed
from updown.reporting.findings.run_by_run import ABSENT
from updown.reporting.findings.section import OneAsset, Subject
from updown.reporting.findings.setting_names import study_key_name
from updown.reporting.findings.source_line import sources_of
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    edge_cell,
    verdict_cell,
    words,
)
from updown.reporting.findings.verdicts import Results, asset_verdict, result_cell
from updown.reporting.findings.vocabulary import VERDICT_LABELS, model_name
from updown.reporting.findings.warnings import flag_title
from updown.study.format.run_json import Run, SavedAsset

_NAMES_LISTED = 5
# A file's name and origin change from month to month, and bear on no result.
_DESCRIPTIVE = {"path", "name", "source"}
# What differs, its earlier value and its later one.
Difference = tuple[str, str, str]


@dataclass(frozen=True)
class Comparison:
    """The changes in sentences, and the tables behind them. No table is empty."""

    sentences: list[str]
    tables: list[ReportTable]


def compare(
    before: Subject, after: Subject, renamed: Mapping[str, str] | None = None
) -> Comparison:
    """From an earlier run to a later one. Both subjects are of one kind.

    `renamed` gives the later name of each caller whom the earlier run called something else.
    """
    renamed = renamed or {}
    old_models = {renamed.get(name, name): model for name, model in _models(before).items()}
    new_models = _models(after)
    tables = [_models_table(old_models, new_models)] if old_models and new_models else []
    if isinstance(before, OneAsset) and isinstance(after, OneAsset):
        pairs = [(before.asset, after.asset)]
        sentences = [
            _size_sentence(
                "test", before.asset.test.decisions, after.asset.test.decisions, "decision"
            ),
            *_verdict_sentences(old_models, new_models, ""),
            _calls_sentence(_calls(before).replace({"model": renamed}), _calls(after)),
        ]
    else:
        old, new = ({asset.name: asset for asset in side.run.assets} for side in (before, after))
        pairs = [(old[name], asset) for name, asset in new.items() if name in old]
        sentences = [
            *_pooled_sentences(before.run, after.run, old_models),
            *_asset_sentences(old, new),
        ]
        tables.append(_assets_table(old, new))
    sentences += [f"{old} is now called {new}." for old, new in renamed.items()]
    settings = _setting_differences(before.run, after.run, pairs)
    sentences.append(
        f"{counted(len(settings), 'setting')} changed, so the runs are not like for like."
        if settings
        else "The settings are the same."
    )
    sentences += _flag_sentences(_flags(before), _flags(after))
    differences = settings + _differences(_provenance(before), _provenance(after))
    tables.append(
        ReportTable(
            "Settings, files and versions that differ",
            words("What differs", "Earlier run", "Later run"),
            [[Cell(text) for text in difference] for difference in differences],
            key="changed-inputs",
        )
    )
    return Comparison(sentences, [table for table in tables if table.rows])


def _models(subject: Subject) -> Results:
    if isinstance(subject, OneAsset):
        return subject.asset.models
    return subject.run.pooled.models if subject.run.pooled else {}


def _size_sentence(test: str, before: int, after: int, unit: str) -> str:
    if before == after:
        return f"The {test} has {counted(after, unit)} in both runs."
    return f"The {test} went from {count(before)} to {counted(after, unit)}."


def _verdict_sentences(before: Results, after: Results, where: str) -> list[str]:
    sentences = [
        f"{model_name(name)} went from “{VERDICT_LABELS[old.verdict]}” to "
        f"“{VERDICT_LABELS[new.verdict]}”{where}."
        for name, old in before.items()
        if (new := after.get(name)) and new.verdict != old.verdict
    ]
    if before.keys() == after.keys():
        return sentences or [f"No model's verdict changed{where}."]
    for lead, models, others in (("earlier", before, after), ("later", after, before)):
        if names := [model_name(name) for name in models if name not in others]:
            sentences.append(f"Only the {lead} run tested {listed(names)}.")
    return sentences


def _pooled_sentences(before: Run, after: Run, old_models: Results) -> list[str]:
    if before.pooled is None or after.pooled is None:
        who = "Only one of the runs" if before.pooled or after.pooled else "Neither run"
        return [f"{who} has a test over all its assets together."]
    return [
        _size_sentence("pooled test", before.pooled.dates, after.pooled.dates, "date"),
        *_verdict_sentences(old_models, after.pooled.models, " over all the assets"),
    ]


def _asset_sentences(
    before: Mapping[str, SavedAsset], after: Mapping[str, SavedAsset]
) -> list[str]:
    shared = [name for name in after if name in before]
    moved = [name for name in shared if asset_verdict(before[name]) != asset_verdict(after[name])]
    groups = {
        "Only the earlier run has": [name for name in before if name not in after],
        "Only the later run has": [name for name in after if name not in before],
        "Taken alone, the verdict changed for": moved,
    }
    sentences = [
        f"{lead} {listed(names, _NAMES_LISTED)}." for lead, names in groups.items() if names
    ]
    if shared and not moved:
        sentences.append("Every asset that both runs have keeps its own verdict.")
    return sentences


def _calls(subject: OneAsset) -> pd.DataFrame:
    """The calls of every model and outside caller, without the baseline's."""
    calls = subject.files.predictions(subject.asset)
    return calls[calls["model"].isin(list(subject.asset.models))]


def _calls_sentence(before: pd.DataFrame, after: pd.DataFrame) -> str:
    both = before.merge(after, on=["date", "model"], suffixes=("", "_after"))
    if both.empty:
        return "No model made a call on the same date in both runs."
    moved = both[both["predicted"] != both["predicted_after"]]
    known = both.dropna(subset=["actual", "actual_after"])
    restated = known.loc[known["actual"] != known["actual_after"], "date"].nunique()
    shared = f"{counted(len(both), 'call')} that both runs made"
    sentence = (
        f"All {shared} are the same."
        if moved.empty
        else f"Of the {shared}, {count(len(moved))} changed, the first on "
        f"{day(moved['date'].min().date())}."
    )
    return (
        f"{sentence} The outcome of {counted(restated, 'date')} changed." if restated else sentence
    )


def _flags(subject: Subject) -> list[Flag]:
    if isinstance(subject, OneAsset):
        return subject.asset.flags
    pooled = subject.run.pooled.flags if subject.run.pooled else []
    return [*pooled, *(flag for asset in subject.run.assets for flag in asset.flags)]


def _flag_sentences(before: Sequence[Flag], after: Sequence[Flag]) -> list[str]:
    old, new = ({f"“{flag_title(flag)}”" for flag in flags} for flags in (before, after))
    return [
        f"{lead}: {listed(sorted(titles))}."
        for lead, titles in (("Newly flagged", new - old), ("No longer flagged", old - new))
        if titles
    ]


def _models_table(before: Results, after: Results) -> ReportTable:
    rows = []
    for name in {**before, **after}:
        pair = (before.get(name), after.get(name))
        rows.append(
            [
                Cell(model_name(name)),
                *(result_cell(model) if model else Cell(ABSENT) for model in pair),
                *(edge_cell(model.edge) if model else Cell("") for model in pair),
            ]
        )
    columns = [
        *words("Model", "Earlier verdict", "Later verdict"),
        *(ColumnHead(label, True, "Edge") for label in ("Earlier edge", "Later edge")),
    ]
    return ReportTable("Each model in the two runs", columns, rows, key="changed-models")


def _assets_table(before: Mapping[str, SavedAsset], after: Mapping[str, SavedAsset]) -> ReportTable:
    rows = []
    for name in {**before, **after}:
        old, new = (
            verdict_cell(asset_verdict(side[name])) if name in side else Cell(ABSENT)
            for side in (before, after)
        )
        if old != new:
            rows.append([Cell(name), old, new])
    columns = words("Asset", "Earlier verdict", "Later verdict")
    return ReportTable("Assets that came, went or changed", columns, rows, key="changed-assets")


def _differences(before: Mapping[str, str], after: Mapping[str, str]) -> list[Difference]:
    return [
        (key, before.get(key, "none"), after.get(key, "none"))
        for key in {**before, **after}
        if before.get(key) != after.get(key)
    ]


def _setting_differences(
    before: Run, after: Run, pairs: Sequence[tuple[SavedAsset, SavedAsset]]
) -> list[Difference]:
    """A difference that several of the pairs of assets share is given once."""
    found = _differences(_study_settings(before), _study_settings(after))
    for old, new in pairs:
        found += _differences(_asset_settings(before, old), _asset_settings(after, new))
    return [(study_key_name(key), old, new) for key, old, new in dict.fromkeys(found)]


def _study_settings(run: Run) -> dict[str, str]:
    """What bears on every asset's results, but for the settings that each asset resolves."""
    study = run.settings
    values = study.model_dump(mode="json", include={"features", "calendar", "models"})
    for key in run.assets[0].calendar.model_dump():
        values["calendar"].pop(key, None)
    target = study.target
    values["target"] = target.model_dump(exclude={"horizon", "frequency", "benchmark"})
    if target.benchmark:
        values["target"]["benchmark"] = target.benchmark.name or target.benchmark.path
    for key, entries in (("series", study.series), ("calls", study.calls)):
        values[key] = [entry.model_dump(exclude=_DESCRIPTIVE) for entry in entries]
    code = [source for source in run.sources if source.role in ("model", "features")]
    values["code"] = {source.file: source.sha256[:12] for source in code}
    return dict(_flattened("", values))


def _asset_settings(run: Run, asset: SavedAsset) -> dict[str, str]:
    files = {source.file for source in sources_of(run, asset)}
    entries = [entry for entry in run.settings.data if entry.path in files]
    values = {
        "target": {"horizon": asset.horizon, "frequency": asset.frequency},
        "calendar": asset.calendar.model_dump(mode="json"),
        "data": [entry.model_dump(exclude=_DESCRIPTIVE) for entry in entries],
    }
    return dict(_flattened("", values))


def _flattened(key: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, list) and all(isinstance(item, dict) for item in value):
        value = dict(enumerate(value, 1))
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _flattened(f"{key}.{name}".removeprefix("."), item)
    elif value is not None:
        yield key, ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _provenance(subject: Subject) -> dict[str, str]:
    """Each input file by its hash, and each package by its version."""
    run = subject.run
    sources = sources_of(run, subject.asset if isinstance(subject, OneAsset) else None)
    files = {f"File {source.file}": f"SHA-256 {source.sha256[:12]}" for source in sources}
    return files | {f"{name} version": version for name, version in run.versions.items()}
