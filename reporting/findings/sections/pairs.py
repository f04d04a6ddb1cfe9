"""Is one caller better than another? Each pair, on the decisions that both made."""

from collections.abc import Sequence

from updown.models.scoring.pairs import MOST_PAIRED, Pair
from updown.reporting.findings.formats import listed, signed_range
from updown.reporting.findings.parts import Part, Remark
from updown.reporting.findings.section import ReportSection, Subject
from updown.reporting.findings.table import (
    Cell,
    ReportTable,
    count_cell,
    edge_cell,
    figures,
    percent_cell,
    words,
)
from updown.reporting.findings.vocabulary import model_name
from updown.study.format.run_json import Run, SavedAsset

_NAMED, _MOST_PRINTED = 3, 21


def _in_view(run: Run, asset: SavedAsset | None) -> list[Pair]:
    return run.pairs if asset is None or len(run.assets) == 1 else []


def leader_sentence(pairs: Sequence[Pair]) -> str:
    """Whom the leader is clearly ahead of, and whom it cannot be told from."""
    leader = pairs[0].first
    kinds: dict[str, list[str]] = {}
    for pair in (pair for pair in pairs if pair.first == leader):
        if pair.interval is None:
            kind = "shares too few calls to compare with"
        elif pair.ahead is None:
            kind = "cannot be told from"
        else:
            kind = "is clearly ahead of" if pair.ahead == leader else "is clearly behind"
        kinds.setdefault(kind, []).append(model_name(pair.second))
    found = "; it ".join(f"{kind} {listed(names, _NAMED)}" for kind, names in sorted(kinds.items()))
    return f"On the calls that both made, {model_name(leader)} {found}."


def _row(pair: Pair) -> list[Cell]:
    names = [Cell(model_name(pair.first)), Cell(model_name(pair.second))]
    if not pair.decisions:
        return [*names, count_cell(0), *[Cell("")] * 4, Cell("No shared call")]
    finding = f"{model_name(pair.ahead)} is ahead" if pair.ahead else "Cannot be told apart"
    return [
        *names,
        count_cell(pair.decisions),
        percent_cell(1 - pair.first_errors / pair.decisions),
        percent_cell(1 - pair.second_errors / pair.decisions),
        edge_cell((pair.second_errors - pair.first_errors) / pair.decisions),
        Cell(signed_range(pair.interval) if pair.interval else ""),
        Cell(finding if pair.interval else "Too few calls"),
    ]


def _parts(subject: Subject) -> list[Part]:
    pairs, scope = _in_view(subject.run, subject.asset), subject.scope
    if not pairs or scope is None:
        return []
    columns = [
        *words("First", "Second"),
        *figures("Shared calls", "First right on", "Second right on", "Difference", "Interval"),
        *words("Finding"),
    ]
    note = (
        "The difference is in points, and above zero favours the first. The intervals allow for "
        "the number of pairs. Being ahead of another is not beating the baseline."
    )
    if len(scope.cards) > MOST_PAIRED:
        note += f" Only the leading {MOST_PAIRED} of {len(scope.cards)} are paired."
    # On paper, fitted models alone are compared only with their leader.
    has_outsiders = len(scope.fitted) < len(scope.cards)
    printed = _MOST_PRINTED if has_outsiders else len(scope.cards) - 1
    return [
        ReportTable(leader_sentence(pairs), columns, [*map(_row, pairs)], note, "pairs", printed)
    ]


def _for_page_one(run: Run, asset: SavedAsset | None) -> list[Remark]:
    """Nobody chooses between fitted models that all lack a win."""
    pairs, scope = _in_view(run, asset), run.scope(asset)
    if (
        not pairs
        or scope is None
        or (scope.fitted == scope.cards and scope.verdict == "no-evidence")
    ):
        return []
    return [Remark("One against another", leader_sentence(pairs))]


SECTION = ReportSection(
    "pairs", "One against another", "models", _parts, _parts, for_page_one=_for_page_one
)
