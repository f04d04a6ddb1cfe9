"""The committee paper as one self-contained HTML page, which is also the source of the PDF."""

import base64
from dataclasses import dataclass
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from updown.data.errors import InputError
from updown.data.notes import counted
from updown.reporting.columns import measure
from updown.reporting.findings import (
    assets,
    blocks,
    calendar,
    checks,
    formats,
    inputs,
    models,
    palette,
    sources,
    updates,
    verdicts,
    vocabulary,
)
from updown.reporting.logo import logo_png
from updown.study.store.record import AssetSummary
from updown.study.store.saved import ATTACHED_FILES, SavedRun

# Past these, a page stops being readable. The paper says what it left out, and where that is.
MAX_SECTIONS = 100
MAX_FEATURES = 40
MAX_CORRELATED = 16
MAX_ATTEMPTS = 20


@dataclass(frozen=True)
class Fitting:
    """What it takes to print on this machine's fonts.

    `squeeze` tightens page 1: each step sets it smaller, and from 3 its flags are shortened and
    given in full later. `unprintable` holds the characters that no installed font has.
    """

    squeeze: int = 0
    unprintable: frozenset[str] = frozenset()


def choose_asset(run: SavedRun, name: str | None) -> AssetSummary | None:
    """The asset that gets a full paper, or None for the overview of many."""
    everything = run.record.assets
    if name is None:
        return everything[0] if len(everything) == 1 else None
    for asset in everything:
        if asset.name == name:
            return asset
    for skipped in run.record.skipped:
        if skipped.name == name:
            raise InputError(f"{name} has no paper, since it was not evaluated: {skipped.reason}")
    names = formats.listed([asset.name for asset in everything], 20)
    raise InputError(f"Run {run.record.id} has no asset named {name!r}. Choose from {names}.")


def _data_url(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("updown.templates", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    findings = (
        assets, blocks, calendar, checks, formats, inputs, models, palette, sources, updates,
        verdicts, vocabulary,
    )  # fmt: skip
    environment.globals.update({module.__name__.split(".")[-1]: module for module in findings})
    environment.globals.update(
        counted=counted,
        measure=measure,
        ATTACHED_FILES=ATTACHED_FILES,
        MAX_SECTIONS=MAX_SECTIONS,
        MAX_FEATURES=MAX_FEATURES,
        MAX_CORRELATED=MAX_CORRELATED,
        MAX_ATTEMPTS=MAX_ATTEMPTS,
    )
    return environment


def _charts(run: SavedRun, asset: AssetSummary, accent: str) -> dict[str, str]:
    # matplotlib is slow to import, and the overview of many assets does not need it.
    from updown.reporting import charts

    detail = run.detail(asset)
    drawn = {
        "blocks": charts.block_errors(asset, detail, accent),
        "timeline": charts.timeline(detail, accent),
        "candidates": charts.candidate_errors(asset, detail, accent),
        "roc": charts.roc_curves(asset, detail, accent),
        "history": charts.history(asset, run.rows(asset), accent),
    }
    return {name: _data_url(svg, "svg+xml") for name, svg in drawn.items()}


def write_paper(
    run: SavedRun, asset: AssetSummary | None, fitting: Fitting, *, summary_only: bool = False
) -> str:
    record = run.record
    accent = palette.legible(record.settings.report.accent)
    logos = [run.path(source.saved_as) for source in record.sources if source.role == "logo"]
    page = _environment().get_template("paper.html")
    html = page.render(
        run=record,
        asset=asset,
        numbers={asset.name: number for number, asset in enumerate(record.assets)},
        detail_of=run.detail,
        details=map(run.detail, record.assets),
        charts=_charts(run, asset, accent) if asset and not summary_only else {},
        accent=accent,
        logo=_data_url(logo_png(logos[0]), "png") if logos else None,
        squeeze=fitting.squeeze,
        unprintable=[f"U+{ord(character):04X}" for character in sorted(fitting.unprintable)],
        summary_only=summary_only,
    )
    return html.translate(dict.fromkeys(map(ord, fitting.unprintable), "\ufffd"))


def render_html(run: SavedRun, asset: str | None = None) -> str:
    return write_paper(run, choose_asset(run, asset), Fitting())
