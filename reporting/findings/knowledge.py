"""What a model knew on a date, read from the saved calendar and calls."""

from dataclasses import dataclass, field
from datetime import date

import pandas as pd

from updown.data.notes import counted
from updown.models.callers.ensembles import ENSEMBLES
from updown.models.results import BlockDates
from updown.reporting.findings.formats import count, day, listed, period
from updown.reporting.findings.vocabulary import VERDICT_LABELS, call_word, model_name
from updown.study.format.asset_detail import AssetDetail
from updown.study.format.run_json import Run, SavedAsset


@dataclass(frozen=True)
class Knowledge:
    """`facts` maps a heading to a sentence. `earlier` and `later` are the next calls' dates."""

    sentence: str
    block: BlockDates | None = None
    facts: dict[str, str] = field(default_factory=dict)
    earlier: date | None = None
    later: date | None = None


def families(asset: SavedAsset, detail: AssetDetail) -> list[str]:
    """The models that have settings to choose: not the baseline, nor the ensembles."""
    return [card.caller for card in asset.fitted if detail.models[card.caller].candidates]


def pending_outcome(asset: SavedAsset, block: BlockDates, called: date) -> str:
    """Why a call has no outcome. One that is older than a scored call will never have one."""
    is_lost = any(first <= called <= last for first, last in block.never_known)
    return "Can never be known" if is_lost or called < asset.fitted[0].last else "Not yet known"


def knowledge_on(
    run: Run,
    asset: SavedAsset,
    detail: AssetDetail,
    predictions: pd.DataFrame,
    model: str,
    when: date,
) -> Knowledge:
    """A date with no call, such as a Sunday, gets the latest call before it, and never a later one.

    call dated    asked for     shown
    2024-03-29    2024-03-29    2024-03-29, in the first quarter's block
                  2024-03-31    2024-03-29, in the first quarter's block
    2024-04-01    2024-04-01    2024-04-01, in the second quarter's block
    """
    calls = predictions[predictions["model"] == model].set_index("date").sort_index()
    dates: list[date] = list(pd.DatetimeIndex(calls.index).date)
    made = sum(called <= when for called in dates)
    later = dates[made] if made < len(dates) else None
    block = next((block for block in reversed(detail.blocks) if block.first <= when), None)
    if block is None:
        return Knowledge(_before_any_block(asset, detail, when), later=later)
    facts = block_facts(run, asset, detail, block, model)
    if block.role == "validation":
        sentence = (
            f"On {day(when)} the test had not begun. Calls in block {block.name} served only to "
            "choose settings, and count toward no verdict."
        )
        return Knowledge(sentence, block, facts, later=later)

    called, row = dates[made - 1], calls.iloc[made - 1]
    sentence = (
        f"On {day(called)}, {model_name(model)} had learnt from no outcome known after "
        f"{day(_last_outcome(run, block, fit_date(run, detail, block), model))}."
    )
    if called != when:
        sentence = f"This run has no call on {day(when)}; this is the last one before. {sentence}"
    facts |= {
        "The call": f"{call_word(row['predicted'])}, from that date's inputs. "
        f"The model's verdict is “{VERDICT_LABELS[asset.models[model].standing]}”.",
        "The outcome": _outcome(asset, block, called, row),
    }
    return Knowledge(sentence, block, facts, dates[made - 2] if made > 1 else None, later)


def block_facts(
    run: Run, asset: SavedAsset, detail: AssetDetail, block: BlockDates, model: str
) -> dict[str, str]:
    """What holds for every date of a block."""
    fitted_on = fit_date(run, detail, block)
    facts = {
        "Block": f"{block.name}: {counted(block.rows, f'{block.role} row')}, "
        f"{period(block.first, block.last)}.",
        "Trained on": f"{counted(block.train_rows, 'row')}, "
        f"{period(block.train_first, block.train_last)}.",
        "Last label known": f"{day(block.last_label_known_on)}. The fit was first used on "
        f"{day(fitted_on)}.",
    }
    if is_shared := run.settings.models.is_shared(model):
        facts["Trained on"] += " These are this asset's rows; the other assets gave theirs too."
        facts["Last label known"] = (
            f"Before {day(fitted_on)}, when the fit was first used, for every other asset. This "
            f"asset's own was known by {day(block.last_label_known_on)}."
        )
        if chosen := detail.models[model].chosen.get(block.name):
            facts["Settings chosen"] = f"{chosen}, on all the assets' earlier blocks."
    if not block.rows_before:
        facts["Rows left out"] = _left_out(run, block, fitted_on)
    if run.settings.features.keep and block.features_kept and not is_shared:
        facts["Features kept"] = f"{listed(block.features_kept)}."
    if block.selection_first and block.selection_last and _has_settings(detail, model):
        facts["Settings chosen"] = _settings(asset, detail, block, model)
        facts["Chosen on"] = (
            f"{counted(block.selection_rows, 'row')}, "
            f"{period(block.selection_first, block.selection_last)}, whose outcomes were known "
            f"by {day(block.selection_last_known_on or fitted_on)}."
        )
    return facts


def fit_date(run: Run, detail: AssetDetail, block: BlockDates) -> date:
    """A frozen model is fitted when its role's first block begins."""
    if run.settings.calendar.refit == "each-block":
        return block.first
    return min(other.first for other in detail.blocks if other.role == block.role)


def _last_outcome(run: Run, block: BlockDates, fitted_on: date, model: str) -> date:
    """A gap keeps the latest outcomes out of training, but they still help to choose settings."""
    if run.settings.models.is_shared(
        model
    ):  # Other assets' outcomes may be later than this asset's last.
        return fitted_on
    if block.selection_last_known_on:
        return max(block.last_label_known_on, block.selection_last_known_on)
    return fitted_on if block.gap_rows else block.last_label_known_on


def _before_any_block(asset: SavedAsset, detail: AssetDetail, when: date) -> str:
    start = asset.calendar.data_start
    if when < start:
        return f"{day(when)} is before the data, which starts on {day(start)}."
    return (
        f"On {day(when)} no model had been fitted. Rows before {day(detail.blocks[0].first)} "
        "are used only for training."
    )


def _left_out(run: Run, block: BlockDates, fitted_on: date) -> str:
    """For an old run, which counted only some of the rows that a fit left out."""
    cap = count(run.settings.calendar.max_train_rows)
    reasons = (
        (block.purged_rows, f"purged, with no outcome known by {day(fitted_on)}"),
        (block.gap_rows, "in the gap kept before the block"),
        (block.capped_rows, f"older than the latest {cap} that a fit may use"),
    )
    parts = [f"{counted(rows, 'row')} {reason}" for rows, reason in reasons if rows]
    left_out = "; ".join([*parts, "any lost to warm-up, a short series or a hole"])
    left_out = f"{left_out[0].upper()}{left_out[1:]}, which this run did not count."
    if run.settings.calendar.refit == "never":
        return f"{left_out} The model is frozen, so it learnt from no row from {day(fitted_on)} on."
    return left_out


def _has_settings(detail: AssetDetail, model: str) -> bool:
    """An ensemble has those of its members."""
    return bool(detail.models[model].candidates) or model in ENSEMBLES


def _settings(asset: SavedAsset, detail: AssetDetail, block: BlockDates, model: str) -> str:
    if chosen := detail.models[model].chosen.get(block.name):
        return f"{chosen}."
    members = [
        f"{model_name(name)}: {detail.models[name].chosen[block.name]}"
        for name in families(asset, detail)
    ]
    return f"Those of its members. {'; '.join(members)}."


def _outcome(asset: SavedAsset, block: BlockDates, called: date, row: "pd.Series[float]") -> str:
    if pd.isna(row["actual"]):
        return f"{pending_outcome(asset, block, called)}, so the call is not scored."
    result = "right" if row["actual"] == row["predicted"] else "wrong"
    known_on = pd.Timestamp(row["label_known_on"]).date()
    return f"{call_word(int(row['actual']))}, known on {day(known_on)}. The call was {result}."
