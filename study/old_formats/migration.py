"""The JSON that formats 1 and 2 wrote, in today's form. It is applied on loading, never on disk.

No saved figure changes. What a scorecard needs beyond them is gathered from the rest of the run.
"""

from pathlib import Path
from typing import Any

from updown.models.checks.hindsight import codes_on
from updown.models.checks.input_checks import DOUBTS, LEAKS, PRICE_FLAGS
from updown.models.results import Flag
from updown.models.scoring.decisions import smallest_win
from updown.models.scoring.verdict import POOLED_DOUBTS

Json = dict[str, Any]
# For an interval that was not saved.
_ANY_RATE, _ANY_EDGE = (0.0, 1.0), (-1.0, 1.0)


def _dated(test: Json, span: int) -> Json:
    count = test["decisions"]
    return test | {"dates": count, "span": span, "independent": count / span}


def _errors(errors: int, rate: float) -> Json:
    return {"errors": errors, "error_rate": rate, "error_interval": _ANY_RATE}


def _live_from_tally(card: Json, tally: Json) -> Json | None:
    """Fitted models' live decisions were counted, but not judged."""
    count, errors = tally["decisions"], tally["errors"]
    if not count:
        return None
    own, baseline = errors[card["caller"]], errors["baseline"]
    test = {"first": tally["after"], "last": card["last"], "decisions": count}
    return {
        **{key: card[key] for key in ("caller", "asset")},
        **_dated(test, card["span"]),
        **_errors(own, own / count),
        "window": "live",
        "baseline": _errors(baseline, baseline / count),
        "edge": (baseline - own) / count,
        "edge_interval": _ANY_EDGE,
    }


def _live_of_outside(card: Json, live: Json, tests: int) -> Json:
    """Its span was saved only with the calls, so the whole record's stands in."""
    span, test = card["span"], live["test"]
    return {
        **{key: card[key] for key in ("caller", "asset", "is_outside")},
        **live["result"],
        **_dated(test, span),
        "window": "live",
        "baseline": live["baseline"],
        "detectable_edge": smallest_win(test["decisions"], span, tests),
        "flags": sorted(PRICE_FLAGS.intersection(card["flags"])),
        "assets_ahead": int(live["result"]["edge"] > 0),
    }


def _asset_card(asset: Json, name: str, tests: int) -> Json:
    """An outside caller kept its dates under `callers`, and the fitted models with the asset."""
    outside = asset["callers"].get(name)
    own, flags = outside or asset, [Flag(**each) for each in asset["flags"]]
    newest = own["newest"]
    card: Json = {
        **asset["models"][name],
        **_dated(own["test"], outside["overlap"] if outside else asset["horizon"]),
        "caller": name,
        "asset": asset["name"],
        "is_outside": outside is not None,
        "baseline": own["baseline"],
        "detectable_edge": own["detectable_edge"],
        "flags": sorted((DOUBTS | LEAKS).intersection(codes_on(flags, outside and name))),
        "claim": own.get("claim"),
        "assets_ahead": int(asset["models"][name]["edge"] > 0),
        "newest": {
            "date": newest["date"],
            "up": bool(newest["calls"][name]),
            "baseline_up": bool(newest["calls"]["baseline"]),
        },
    }
    if outside is None:
        return card | {"live": _live_from_tally(card, asset["live"])}
    return card | {"live": outside["live"] and _live_of_outside(card, outside["live"], tests)}


def _asset_since(asset: Json) -> Json | None:
    since, callers = asset["since"], asset["callers"]
    if since is None:
        return None
    tallies = [since["new"]] if len(asset["models"]) > len(callers) else []
    tallies += [each["new"] for each in callers.values() if each["new"]]
    renamed = {name: e["former_name"] for name, e in callers.items() if e.get("former_name")}
    return {**since, "tallies": tallies, "renamed": renamed}


def _record(entry: Json, name: str, asset: str, files: list[Json]) -> Json:
    """Among several files, a caller's own is known only if it gave the caller its name."""
    own = [f["path"] for f in files if len(files) == 1 or name in (f["name"], Path(f["path"]).stem)]
    return entry | {"caller": name, "asset": asset, "file": own[0] if own else ""}


def _asset(asset: Json, run: Json) -> Json:
    asset, files = {"callers": {}} | asset, run["settings"].get("calls", [])
    return asset | {
        "models": {n: _asset_card(asset, n, run["ledger"]["tests"]) for n in asset["models"]},
        "callers": {n: _record(e, n, asset["name"], files) for n, e in asset["callers"].items()},
        "entered": asset["live"]["after"],
        "since": _asset_since(asset),
    }


def _own_blocks(blocks: list[Json], name: str) -> list[Json]:
    """One baseline was saved for all. The caller's own follows from its edge."""
    found = []
    for block in blocks:
        if score := block["scores"].get(name):
            rate = score["error_rate"] + score["edge"]
            baseline = score | _errors(round(rate * score["decisions"]), rate) | {"edge": 0.0}
            scores = {"baseline": baseline, name: score}
            found.append(block | {"decisions": score["decisions"], "scores": scores})
    return found


def _pooled_card(pooled: Json, name: str, assets: list[Json]) -> Json:
    """The dates and power were saved once, for whichever caller had the most assets."""
    saved, blocks = pooled["models"][name], _own_blocks(pooled["blocks"], name)
    parts = [asset["models"][name] for asset in assets if name in asset["models"]]
    dates, span = sum(block["decisions"] for block in blocks), pooled["horizon"]
    worth = min(pooled["independent_assets"], saved["assets"])
    flags = {code for part in parts for code in part["flags"]}
    flags.update(POOLED_DOUBTS.intersection(flag["code"] for flag in pooled["flags"]))
    baseline_errors = sum(part["baseline"]["errors"] for part in parts)
    return {
        **saved,
        "caller": name,
        "asset": None,
        "is_outside": parts[0]["is_outside"],
        "first": min(part["first"] for part in parts),
        "last": max(part["last"] for part in parts),
        "dates": dates,
        "span": span,
        "independent": dates / span,
        "ups": sum(part["ups"] for part in parts),
        "baseline": _errors(baseline_errors, saved["baseline_error_rate"]),
        "detectable_edge": smallest_win(dates, span, pooled["tests"], worth),
        "flags": sorted(flags),
        "independent_assets": worth,
        "unit": "date",
        "blocks": blocks,
    }


def _since(run: Json, assets: list[Json]) -> Json | None:
    """Format 1 compared each asset alone."""
    since, compared = run.get("since"), [asset["since"] for asset in assets if asset["since"]]
    if since is None and compared:
        latest = max(compared, key=lambda each: each["as_of"])
        joined = [{"name": a["name"], "change": "joined"} for a in assets if not a["since"]]
        since = {"run": latest["run"], "as_of": latest["as_of"], "assets": joined}
    return since | {"complete": False} if since else None


def _since_approval(since: Json) -> Json:
    compared = {}
    for asset in since["assets"]:
        rows, earlier = asset["restated_rows"], {key: since[key] for key in ("run", "as_of")}
        restated = {"kind": "changed", "rows": rows, "dates": [], "calls_changed": 0}
        more = {"same_settings": not asset["differences"], "restated": restated if rows else None}
        compared[asset["name"]] = asset | earlier | more
    moved = [{"name": name, "change": kind} for kind in ("joined", "left") for name in since[kind]]
    return since | {
        "assets": moved,
        "same_assets": not moved,
        "compared": compared,
        "complete": False,
    }


def _caveats(run: Json, assets: list[Json]) -> list[Json]:
    verdicts = {card["verdict"] for asset in assets for card in asset["models"].values()}
    if run["format"] == 1 and verdicts & {"beats-baseline", "faded"}:
        return [{"code": "not-challenged", "figures": {"release": run["versions"]["updown"]}}]
    if not run.get("pooled"):
        return []
    rates = {
        name: {"by_date": 1 - each["error_rate"], "counted": 1 - each["errors"] / each["decisions"]}
        for name, each in run["pooled"]["models"].items()
    }
    figures = {"release": run["versions"]["updown"], "rates": rates}
    return [{"code": "pooled-by-date", "figures": figures}]


def with_scorecard(holder: Json) -> Json:
    """An attempt, or an asset of a ledger's line, with its validation's score as a scorecard."""
    score = holder.get("score")
    if not score or "caller" in score:
        return holder
    count, baseline = score["decisions"], score["baseline_error"]
    card = {
        **_dated(score, span=1),
        "caller": score["model"],
        "asset": holder.get("asset", ""),
        "window": "validation",
        "errors": round(score["error_rate"] * count),
        "baseline": _errors(round(baseline * count), baseline),
    }
    return holder | {"score": card}


def migrated_run(run: Json) -> Json:
    """An old `run.json`."""
    assets, pooled = [_asset(asset, run) for asset in run["assets"]], run.get("pooled")
    if pooled:
        cards = {name: _pooled_card(pooled, name, assets) for name in pooled["models"]}
        pooled = pooled | {"models": cards}
    return run | {
        "assets": assets,
        "pooled": pooled,
        "since": _since(run, assets),
        "since_approval": run.get("since_approval") and _since_approval(run["since_approval"]),
        "caveats": _caveats(run, assets),
    }


def migrated_detail(detail: Json) -> Json:
    """An old `detail.json`."""
    lists = {key: detail.get(key, []) for key in ("attempts", "tries")}
    return detail | {key: [*map(with_scorecard, each)] for key, each in lists.items()}


def migrated_line(line: Json) -> Json:
    """A ledger's line of any format. Format 1 wrote a look under the key "opening"."""
    look = line.get("look")
    if opening := line.get("opening"):
        look = opening | {"assets": [_opened_asset(asset, opening) for asset in opening["assets"]]}
    return line | {"look": look and look | {"assets": [*map(with_scorecard, look["assets"])]}}


def _opened_asset(asset: Json, opening: Json) -> Json:
    settings = opening["settings"] | asset["settings"]
    identity = {"version": 1, "settings": settings, "series": asset["series"]}
    return asset | {"attempt": asset["test"], "models": opening["models"], "identity": identity}
