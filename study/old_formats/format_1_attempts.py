"""An identity of release 0.1.0 in today's terms, so that its attempt can be continued.

That release wrote settings as text, and too little about the data. What it left out comes from
the attempt's saved run. Where there is none, a table is known by its digest and a series by its
name and lag.
"""

import ast
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import date
from typing import cast

import numpy as np
import pandas as pd

from updown.data.assets import PRICE_COLUMNS, Asset, supplied_columns
from updown.data.examples import Examples
from updown.data.identity import Identity
from updown.data.notes import Frequency
from updown.data.own_code import code_file
from updown.models.callers.fitted import grid_identity
from updown.models.families.family import expand
from updown.study.format.attempt_identity import (
    AttemptIdentity,
    Choices,
    SeriesIdentity,
    series_identity,
)
from updown.study.format.column_samples import column_samples, price_sample
from updown.study.format.fingerprint import SAME_DATA, agreement, fingerprint
from updown.study.format.looks import AssetLook, Format1Identity, Look
from updown.study.hashing import value_hash
from updown.study.old_formats.rules import RULES
from updown.study.settings.schema import Study

DIGEST_ROWS = 20
UNRECORDED = "(not recorded)"
# How alike format 1 needed two shapes of a series to be: under any name, and under one name.
SAME_SHAPE, SAME_SHAPE_AND_NAME = 0.9, 0.5
_TEXTS = ("data_start", "validation_start", "test_start", "block", "frequency", "refit")


@dataclass(frozen=True)
class SavedInputs:
    """An asset as its format 1 run had it, with the `releases` of each series, read as today."""

    rows: pd.DataFrame
    releases: list[pd.DataFrame]
    study: Study
    horizon: int


def table_digest(asset: Asset, examples: Examples, test_start: date) -> str:
    """What format 1 would have written about the asset's ready-made columns."""
    rows = examples.x[examples.dates < np.datetime64(test_start)][-DIGEST_ROWS:]
    columns = rows.T[: supplied_columns(asset.rows).shape[1]]
    sample = sorted([f"{value:.5g}" for value in column] for column in columns)
    return f"{len(sample)} with digest {value_hash(sample)[:8]}"


def _roles(old: dict[str, str]) -> dict[str, str]:
    """Each price column's role, and the header that the study named for it, if any."""
    entries = (entry.partition("=") for entry in old.get("price columns", "").split(", "))
    return {role: header for role, _, header in entries if role in PRICE_COLUMNS}


def _settings(old: dict[str, str]) -> Choices:
    keep = old["features.keep"]
    values: Identity = {key: old[key] for key in _TEXTS}
    values |= {key: int(old[key]) for key in ("gap", "max_train_rows")}
    values |= {"scale": old["features.scale"], "keep": "all" if keep == "none" else int(keep)}
    if roles := _roles(old):
        values |= {"horizon": int(old["horizon"]), "set": old["features.set"]}
        values["price columns"] = ", ".join(roles)
    effects: Identity = {"keep": "all"} if keep == "none" else {}
    # A table's horizon follows from its labels, and was not written. Nor was `dated`.
    return Choices(values=values, effects=effects, defaults=["horizon", "dated"])


def _callers(
    old: dict[str, str], like: AttemptIdentity | None, imported: Collection[str] = ()
) -> dict[str, Choices]:
    """The hash of an `imported` or a library's model held versions, so it goes by its class."""
    today = like.callers if like else {}
    callers = {}
    for name in old["models"].split(", "):
        grid = {
            key.removeprefix(f"{name}."): ast.literal_eval(text)
            for key, text in old.items()
            if key.startswith(f"{name}.") and text.startswith("[")
        }
        code = old.get(f"{name} code", name)
        code_today = str(today[name].values.get("code", "")) if name in today else ""
        library, _, class_today = code_today.partition(" ")[0].rpartition(":")
        if class_today == code.partition(" ")[0] and (library or name in imported):
            code = code_today
        callers[name] = Choices(values=grid_identity(expand(grid)) | {"code": code})
    return callers


def _lags(series: dict[str, SeriesIdentity]) -> str:
    lags = [
        f"lag {each.timing.values['lag_days']}"
        + (" before the close" if each.timing.values["before_close"] else "")
        for each in series.values()
    ]
    return ", ".join(sorted(lags)) or "none"


def _from_ledger_alone(
    old: Format1Identity, directions: str, like: AttemptIdentity | None, digest: str | None
) -> AttemptIdentity:
    roles, settings = _roles(old.settings), old.settings
    columns = {} if roles else {UNRECORDED: ""}
    if like and digest and settings.get("table columns") == digest:
        columns = like.columns
    unknown = SeriesIdentity(timing=Choices(values={}), changes="", ranks="")
    is_timed_alike = like is not None and _lags(like.series) == settings["series"].lower()
    known = like.series if like and is_timed_alike else {}
    return AttemptIdentity(
        settings=_settings(settings),
        callers=_callers(settings, like),
        labels="" if roles else directions,
        columns=columns,
        price_headers=", ".join(f"{role} = {header}" for role, header in roles.items() if header),
        prices="" if like is None or any(roles.values()) else like.prices,
        series={name: known.get(name, unknown) for name in old.series},
    )


def _with_saved_run(
    identity: AttemptIdentity, old: Format1Identity, like: AttemptIdentity, saved: SavedInputs
) -> AttemptIdentity:
    rows, study = saved.rows, saved.study
    prices = rows[[name for name in rows if name in PRICE_COLUMNS]]
    values = identity.settings.values | {"horizon": saved.horizon}
    if like.settings.values.get("data_start") == str(rows.index[0].date()):
        values["data_start"] = like.settings.values["data_start"]
    labels = ""
    if prices.empty:
        labels = fingerprint(rows.index.to_numpy("datetime64[D]"), rows["label"].to_numpy(float))
    else:
        values["price columns"] = ", ".join(sorted(prices.columns))
    series = {}
    for releases, entry in zip(saved.releases, study.series, strict=True):
        found = series_identity(releases, entry)
        timing = found.timing.model_copy(deep=True, update={"defaults": ["dated"]})
        del timing.values["dated"]
        series[entry.name or entry.path] = found.model_copy(update={"timing": timing})
    imported = {each.name for each in study.models.custom if not code_file(each.estimator)}
    return identity.model_copy(
        update={
            "settings": identity.settings.model_copy(update={"values": values}),
            "callers": _callers(old.settings, like, imported),
            "labels": labels,
            "columns": column_samples(rows),
            "prices": price_sample(prices),
            "series": series,
        }
    )


def identity_today(
    look: Look,
    asset: AssetLook,
    like: AttemptIdentity | None = None,
    saved: Callable[[], SavedInputs | None] = lambda: None,
    digest: Callable[[], str | None] = lambda: None,
) -> AttemptIdentity:
    """An asset's identity, whichever format its look has.

    `like` is the identity that it will be compared with, and `digest` gives that one's. `saved`
    gives the inputs of the look's run, if it is at hand.
    """
    old = look.identity_of(asset)
    if not isinstance(old, Format1Identity):
        return old
    identity, inputs = _from_ledger_alone(old, asset.directions, like, digest()), saved()
    return _with_saved_run(identity, old, like, inputs) if like and inputs else identity


def as_first_written(looks: Iterable[AssetLook]) -> AssetLook | None:
    """The newest of an attempt's looks that format 1 wrote, if it wrote any."""
    old = [each for each in looks if isinstance(each.identity, Format1Identity)]
    return old[-1] if old else None


def days_redated(there: AssetLook, here: AssetLook) -> int:
    """By how many days the other look's dates may be later only because format 1 gave them."""
    if not isinstance(there.identity, Format1Identity) or here.identity.version == 1:
        return 0
    return RULES[1].redated_days[cast(Frequency, there.identity.settings["frequency"])]


def _was_one_attempt(one: Format1Identity, other: Format1Identity) -> bool:
    def is_same_series(name: str, other_name: str) -> bool:
        shape, other_shape = one.series[name], other.series[other_name]
        likeness = np.dot(shape, other_shape) / len(shape)
        if name != other_name:
            return bool(likeness >= SAME_SHAPE)
        return bool(likeness >= SAME_SHAPE_AND_NAME) or shape == other_shape

    return (
        one.settings == other.settings
        and len(one.series) == len(other.series)
        and all(any(is_same_series(a, b) for b in other.series) for a in one.series)
    )


def were_relatives(one: AssetLook | None, other: AssetLook | None) -> bool:
    """Whether two looks of format 1, which recorded no relatives, were attempts on one market."""
    if not (one and other):
        return False
    assert isinstance(one.identity, Format1Identity)
    assert isinstance(other.identity, Format1Identity)
    is_same_data = (agreement(one.directions, other.directions) or 0) >= SAME_DATA
    return is_same_data and not _was_one_attempt(one.identity, other.identity)
