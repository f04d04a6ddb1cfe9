"""A study across its runs: how each verdict moved, and what changed between any two runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

import pandas as pd

from updown.data.notes import counted
from updown.models.results import Verdict
from updown.reporting.findings.formats import count, day, listed
from updown.reporting.findings.sources import sources_of
from updown.reporting.findings.table import (
    Caption,
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    date_cell,
    edge_cell,
    percent_cell,
    verdict_cell,
)
from updown.reporting.findings.vocabulary import VERDICT_LABELS, model_name
from updown.study.settings.schema import FileEntry
from updown.study.store.record import AssetSummary, Run

ABSENT = "not in this run"


class Standing(NamedTuple):
    """One model's result on one asset: small enough to keep for every run of a folder."""

    verdict: Verdict
    decisions: int
    error_rate: float
    edge: float
    low: float
    high: float


@dataclass(frozen=True)
class Milestone:
    """One run of a study, as seen from one asset and model, which the run may lack."""

    as_of: date
    created: datetime
    standing: Standing | None


@dataclass(frozen=True, eq=False)
class Side:
    """One of two runs being compared."""

    run: Run
    asset: AssetSummary
    predictions: pd.DataFrame


@dataclass(frozen=True)
class Changes:
    sentences: list[str]
    models: ReportTable
    inputs: ReportTable


def standings(asset: AssetSummary) -> dict[str, Standing]:
    return {
        name: Standing(
            model.verdict, asset.test.decisions, model.error_rate, model.edge, *model.edge_interval
        )
        for name, model in asset.models.items()
    }


def history_caption(milestones: Sequence[Milestone], model: str) -> Caption:
    verdicts = [milestone.standing.verdict for milestone in milestones if milestone.standing]
    shares = [
        f"“{label}” in {count(verdicts.count(verdict))}"
        for verdict, label in VERDICT_LABELS.items()
        if verdict in verdicts
    ]
    return Caption(
        f"{model_name(model)} was judged {listed(shares)} of {counted(len(verdicts), 'run')}",
        "The edge over the baseline in each run, in points, with its 95% interval. Each run "
        "scores the whole test so far, so runs share most of their decisions and do not confirm "
        "one another.",
        "Source: the saved runs of this study.",
    )


def history_table(milestones: Sequence[Milestone], model: str) -> ReportTable:
    """One row for each milestone, in the order given."""
    rows = []
    for milestone in milestones:
        cells = [Cell(ABSENT), *[Cell("")] * 3]
        if standing := milestone.standing:
            cells = [
                verdict_cell(standing.verdict),
                count_cell(standing.decisions),
                percent_cell(standing.error_rate),
                edge_cell(standing.edge),
            ]
        rows.append([date_cell(milestone.as_of), *cells, date_cell(milestone.created.date())])
    columns = [
        ColumnHead("As of"),
        ColumnHead("Verdict"),
        ColumnHead("Decisions", True, "Decision"),
        ColumnHead("Error", True, "Error"),
        ColumnHead("Edge", True, "Edge"),
        ColumnHead("Made on"),
    ]
    return ReportTable(f"{model_name(model)} in each run", columns, rows)


def changes(one: Side, other: Side) -> Changes:
    """From the earlier of two runs to the later, whichever way round they are given."""
    before, after = sorted((one, other), key=lambda side: (side.run.as_of, side.run.created))
    settings = _differences(_settings(before), _settings(after))
    sentences = [
        f"From the run as of {day(before.run.as_of)} to the run as of {day(after.run.as_of)}, "
        f"the test went from {count(before.asset.test.decisions)} to "
        f"{counted(after.asset.test.decisions, 'decision')}.",
        *_verdict_sentences(before.asset, after.asset),
        _calls_sentence(before.predictions, after.predictions),
        f"{counted(len(settings), 'setting')} changed, so the runs are not like for like."
        if settings
        else "The settings are the same.",
        *_flag_sentences(before.asset, after.asset),
    ]
    rows = settings + _differences(_provenance(before), _provenance(after))
    columns = [*map(ColumnHead, ("What differs", "Earlier run", "Later run"))]
    inputs = ReportTable("Settings, files and versions that differ", columns, rows)
    return Changes(sentences, _models_table(before.asset, after.asset), inputs)


def _verdict_sentences(before: AssetSummary, after: AssetSummary) -> list[str]:
    return [
        f"{model_name(name)} went from “{VERDICT_LABELS[old.verdict]}” to "
        f"“{VERDICT_LABELS[new.verdict]}”."
        for name, old in before.models.items()
        if (new := after.models.get(name)) and new.verdict != old.verdict
    ] or ["No model's verdict changed."]


def _calls_sentence(before: pd.DataFrame, after: pd.DataFrame) -> str:
    both = before.merge(after, on=["date", "model"], suffixes=("", "_after"))
    if both.empty:
        return "The two runs have no test date in common."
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


def _flag_sentences(before: AssetSummary, after: AssetSummary) -> list[str]:
    old, new = ({flag.code for flag in asset.flags} for asset in (before, after))
    groups = {"Newly flagged": new - old, "No longer flagged": old - new}
    return [f"{words}: {listed(sorted(codes))}." for words, codes in groups.items() if codes]


def _models_table(before: AssetSummary, after: AssetSummary) -> ReportTable:
    rows = []
    for name in before.models | after.models:
        pair = (before.models.get(name), after.models.get(name))
        rows.append(
            [
                Cell(model_name(name)),
                *(verdict_cell(model.verdict) if model else Cell(ABSENT) for model in pair),
                *(edge_cell(model.edge) if model else Cell("") for model in pair),
            ]
        )
    columns = [
        *map(ColumnHead, ("Model", "Earlier verdict", "Later verdict")),
        *(ColumnHead(label, True, "Edge") for label in ("Earlier edge", "Later edge")),
    ]
    return ReportTable("Each model in the two runs", columns, rows)


def _differences(before: dict[str, str], after: dict[str, str]) -> list[list[Cell]]:
    return [
        [Cell(key), Cell(before.get(key, "not set")), Cell(after.get(key, "not set"))]
        for key in before | after
        if before.get(key) != after.get(key)
    ]


def _settings(side: Side) -> dict[str, str]:
    """What bears on this asset's results. Titles and file names do not."""
    study, asset = side.run.settings, side.asset
    values = study.model_dump(mode="json", include={"features", "calendar", "models"})
    values["target"] = {"horizon": asset.horizon, "frequency": asset.frequency}
    values["calendar"] |= asset.calendar.model_dump(mode="json")
    files = {source.file for source in sources_of(side.run, asset)}
    entries: dict[str, Sequence[FileEntry]] = {
        "data": [entry for entry in study.data if entry.path in files],
        "series": study.series,
    }
    for key, listing in entries.items():
        values[key] = [entry.model_dump(exclude={"path", "name", "source"}) for entry in listing]
    values["code"] = {s.file: s.sha256[:12] for s in side.run.sources if s.role == "model"}
    return dict(_flattened("", values))


def _flattened(key: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, list) and all(isinstance(item, dict) for item in value):
        value = dict(enumerate(value, 1))
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _flattened(f"{key}.{name}".removeprefix("."), item)
    elif value is not None:
        yield key, ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _provenance(side: Side) -> dict[str, str]:
    files = [
        f"{source.file} (SHA-256 {source.sha256[:12]})"
        for source in sources_of(side.run, side.asset)
    ]
    versions = {f"{name} version": version for name, version in side.run.versions.items()}
    return {"Input files": listed(files), **versions}
