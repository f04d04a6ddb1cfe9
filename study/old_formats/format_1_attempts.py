"""An identity of release 0.1.0 in today's terms, so that its attempt can be continued.

That release wrote settings as text, and too little about the data. What it left out comes from
the attempt's saved run. Where there is none, a table is known by its digest and a series by its
name and lag.
"""

import ast
from collections.abc import Collection

import numpy as np

from updown.data.assets import PRICE_COLUMNS, supplied_columns
from updown.data.identity import Identity
from updown.data.own_code import code_file
from updown.models.callers.fitted import grid_identity
from updown.models.families.family import expand
from updown.study.format.attempt_identity import AttemptIdentity, Choices, SeriesIdentity
from updown.study.format.fingerprint import fingerprint
from updown.study.format.looks import Format1Identity
from updown.study.hashing import value_hash
from updown.study.ledger.identifier import column_samples, price_sample, series_identity
from updown.study.plan.earlier_runs import Earlier
from updown.study.plan.plan import AssetPlan

DIGEST_ROWS = 20
UNRECORDED = "(not recorded)"
_TEXTS = ("data_start", "validation_start", "test_start", "block", "frequency", "refit")


def table_digest(asset: AssetPlan) -> str:
    """What format 1 would have written about the asset's ready-made columns."""
    examples = asset.examples
    rows = examples.x[examples.dates < np.datetime64(asset.pin.test_start)][-DIGEST_ROWS:]
    columns = rows.T[: supplied_columns(asset.asset.rows).shape[1]]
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
    identity: AttemptIdentity, old: Format1Identity, like: AttemptIdentity, earlier: Earlier
) -> AttemptIdentity:
    rows, study = earlier.rows, earlier.run.record.settings
    prices = rows[[name for name in rows if name in PRICE_COLUMNS]]
    values = identity.settings.values | {"horizon": earlier.asset.horizon}
    if like.settings.values.get("data_start") == str(rows.index[0].date()):
        values["data_start"] = like.settings.values["data_start"]
    labels = ""
    if prices.empty:
        labels = fingerprint(rows.index.to_numpy("datetime64[D]"), rows["label"].to_numpy(float))
    else:
        values["price columns"] = ", ".join(sorted(prices.columns))
    series = {}
    for number, entry in enumerate(study.series):
        found = series_identity(earlier.reader.releases(earlier.run, number), entry)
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


def upgraded(
    old: Format1Identity,
    directions: str,
    like: AttemptIdentity | None = None,
    earlier: Earlier | None = None,
    digest: str | None = None,
) -> AttemptIdentity:
    """`like` is the identity that it will be compared with, and `digest` is that one's."""
    identity = _from_ledger_alone(old, directions, like, digest)
    return _with_saved_run(identity, old, like, earlier) if like and earlier else identity
