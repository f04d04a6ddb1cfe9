"""The paper's charts, as SVG.

WeasyPrint sets SVG text one letter at a time, which breaks Thai and Arabic. So no chart holds
users' text: titles, sources and feature names are set around it, in the page.
"""

from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from updown.data.notes import counted
from updown.reporting.canvas import WIDTH, chart, grid, legend, place, rows_needed, sheet, spaced
from updown.reporting.findings import formats
from updown.reporting.findings.blocks import block_labels
from updown.reporting.findings.calendar import ROLE_LABELS
from updown.reporting.findings.models import families
from updown.reporting.findings.palette import BASELINE, CHANCE, INK, MUTED, mix, role_colours
from updown.reporting.findings.verdicts import leading_model
from updown.reporting.findings.vocabulary import model_name, short_name
from updown.study.store.record import AssetDetail, AssetSummary

_Points = tuple[NDArray[Any], NDArray[Any]]


def _day(when: date) -> int:
    """Days since 1970, which is how matplotlib counts them."""
    return (when - date(1970, 1, 1)).days


def _date_axis(axes: Axes) -> None:
    locator = AutoDateLocator(minticks=4, maxticks=12)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(locator)
    formatter = ConciseDateFormatter(locator, show_offset=False)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_formatter(formatter)


def _percent_axis(axes: Axes, values: list[float], ticks: int) -> None:
    axes.set_ylim(min(values) - 0.03, max(values) + 0.03)
    axes.yaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _panel_title(model: str) -> str:
    """
    >>> _panel_title("knn"), _panel_title("my_own_classifier_2")
    ('KNN', 'my_own…er_2')
    """
    name = short_name(model)
    return name if len(name) <= 11 else f"{name[:6]}…{name[-4:]}"


def _strokes(axes: Axes, starts: _Points, ends: _Points, **style: Any) -> None:
    """Many short lines as one path, since the PDF pays for each element of an SVG."""
    x, y = (
        np.column_stack([start, end, np.full(len(start), np.nan)]).ravel()
        for start, end in zip(starts, ends, strict=True)
    )
    axes.plot(x, y, **{"solid_capstyle": "butt", **style})


@chart
def block_errors(asset: AssetSummary, detail: AssetDetail, accent: str) -> Figure:
    """The leading model at full width, and the others below it on the same scale."""
    blocks, lead = detail.block_scores, leading_model(asset)
    others = [name for name in asset.models if name != lead]
    figure = sheet(140 + 74 * rows_needed(len(others), 3))
    panels = [
        place(figure, 28, 16, WIDTH - 30, 106),
        *grid(figure, len(others), 3, top=154, pitch=74, height=46),
    ]
    errors = {
        name: np.array([block.scores[name].error_rate for block in blocks])
        for name in ("baseline", *asset.models)
    }
    low, high = np.array([block.chance_interval for block in blocks]).T
    extremes = [low.min(), high.max(), *np.concatenate(list(errors.values()))]
    x, edges = np.arange(len(blocks)), np.arange(len(blocks) + 1) - 0.5
    partial = np.isin([b.block for b in blocks], [b.name for b in detail.blocks if b.partial])
    labels = block_labels(detail)
    for name, axes in zip((lead, *others), panels, strict=True):
        is_lead = name == lead
        dot = float(np.clip(0.62 * axes.bbox.width / len(blocks), 1.5, 4.6 if is_lead else 3.2))
        base, own = errors["baseline"], errors[name]
        axes.stairs(high, edges, baseline=low, fill=True, color=CHANCE, label="Chance range")
        _strokes(axes, (x, own), (x, base), color=mix(accent, "#ffffff", 0.45), lw=dot / 5)
        _strokes(axes, (x - 0.36, base), (x + 0.36, base), color=INK, lw=dot / 5, label="Baseline")
        _strokes(axes, (x, own), (x + 0.002, own), color=accent, lw=dot, solid_capstyle="round")
        axes.plot([], [], "o", color=accent, ms=4, label="Model")
        if partial.any():
            points = x[partial], own[partial]
            axes.plot(*points, "o", color=accent, mfc="white", ms=dot, label="Partial block")
        axes.set_title(model_name(name))
        axes.set_xlim(edges[0], edges[-1])
        axes.set_xticks(*spaced([labels[block.block] for block in blocks], 8 if is_lead else 3))
        _percent_axis(axes, extremes, 5 if is_lead else 3)
    legend(figure, panels[0])
    return figure


@chart
def timeline(detail: AssetDetail, accent: str) -> Figure:
    blocks = detail.blocks
    height = min(max(7.5 * len(blocks), 50), 150)
    figure = sheet(height + 30)
    axes = place(figure, 58, 15, WIDTH - 68, height)
    spans: dict[str, list[tuple[int, int, int]]] = {role: [] for role in ROLE_LABELS}
    for row, block in enumerate(blocks):
        trained_to = _day(block.train_last) + 1
        spans["training"].append((row, _day(block.train_first), trained_to))
        spans[block.role].append((row, _day(block.first), _day(block.last) + 1))
        # A frozen model's later blocks repeat the purge of its one fit.
        is_new_fit = row == 0 or blocks[row - 1].train_last != block.train_last
        if is_new_fit and (block.purged_rows or block.gap_rows):
            spans["purged"].append((row, trained_to, _day(block.first)))
    has_gap = any(block.gap_rows for block in blocks)
    labels = ROLE_LABELS | ({"purged": "Purged or in the gap"} if has_gap else {})
    for role, colour in role_colours(accent).items():
        bars = [
            [(first, row - 0.4), (last, row - 0.4), (last, row + 0.4), (first, row + 0.4)]
            for row, first, last in spans[role]
        ]
        if bars:
            axes.add_collection(PolyCollection(bars, fc=colour, lw=0, label=labels[role]))
    axes.set_xlim(min(first for _, first, _ in spans["training"]), _day(blocks[-1].last) + 1)
    axes.set_ylim(len(blocks) - 0.3, -0.7)
    names = [label.replace(" (validation)", "") for label in block_labels(detail).values()]
    axes.set_yticks(*spaced(names, int(height // 9)))
    axes.grid(visible=False, axis="y")
    axes.grid(visible=True, axis="x")
    _date_axis(axes)
    legend(figure, axes)
    return figure


@chart
def candidate_errors(asset: AssetSummary, detail: AssetDetail, accent: str) -> Figure:
    names = families(asset, detail)
    figure = sheet(14 + 100 * rows_needed(len(names), 5))
    panels = grid(figure, len(names), min(max(len(names), 3), 5), top=28, pitch=100, height=62)
    rates = [
        rate
        for name in names
        for candidate in detail.models[name].candidates
        for rate in (candidate.training_error, candidate.validation_error)
        if rate is not None
    ]
    for name, axes in zip(names, panels, strict=True):
        candidates = detail.models[name].candidates
        x, size = np.arange(len(candidates)), 3.4 if len(candidates) <= 12 else 1.9
        training = [candidate.training_error for candidate in candidates]
        validation = np.array([candidate.validation_error for candidate in candidates], dtype=float)
        axes.vlines(x, training, validation, color=CHANCE, lw=size / 2)
        axes.plot(x, training, "o", color=MUTED, mfc="white", ms=size, label="Training error")
        axes.plot(x, validation, "o", color=accent, ms=size, label="Validation error")
        axes.set_title(_panel_title(name))
        axes.set_xlim(-0.6, len(candidates) - 0.4)
        keys = {key for candidate in candidates for key in candidate.setting}
        values = [value for candidate in candidates for value in candidate.setting.values()]
        numbers = [f"{value:g}" for value in values if isinstance(value, int | float)]
        if len(keys) == 1 and len(numbers) == len(candidates) and min(keys).isascii():
            axes.set_xticks(*spaced(numbers, 18 // (max(map(len, numbers)) + 1)))
            axes.set_xlabel(min(keys)[:20], labelpad=2)
        else:
            axes.set_xticks([])
            axes.set_xlabel(counted(len(candidates), "candidate"), labelpad=4)
        _percent_axis(axes, rates, 4)
    legend(figure, panels[0])
    return figure


@chart
def roc_curves(asset: AssetSummary, detail: AssetDetail, accent: str) -> Figure:
    across = min(max(len(asset.models), 5), 7)
    side = (WIDTH - 18) / across - 12
    figure = sheet((side + 29) * rows_needed(len(asset.models), across))
    panels = grid(figure, len(asset.models), across, top=14, pitch=side + 29, height=side)
    for name, axes in zip(asset.models, panels, strict=True):
        record = detail.models[name]
        axes.plot([0, 1], [0, 1], color=BASELINE, lw=0.5, dashes=(4, 3))
        axes.plot(*np.array(record.roc).reshape(-1, 2).T, color=accent, clip_on=False)
        axes.text(1, 0.06, f"AUC {formats.ratio(record.auc)}", ha="right")
        axes.set_title(_panel_title(name))
        axes.set(xlim=(0, 1), ylim=(0, 1), xticks=[0, 1], yticks=[0, 1])
    return figure


@chart
def history(asset: AssetSummary, rows: pd.DataFrame, accent: str) -> Figure:
    line = rows["close"] if asset.kind == "prices" else (2 * rows["label"].dropna() - 1).cumsum()
    days = line.index.to_numpy().astype("datetime64[D]").astype(int)
    # With a point for every row, a reader could take the vendor's prices back out of the curve.
    points = min(len(line) // 3 if asset.kind == "prices" else len(line), 500)
    shown = np.linspace(0, len(line) - 1, points).astype(int)
    figure = sheet(128)
    axes = place(figure, 40, 15, WIDTH - 50, 98)
    axes.plot(days[shown], line.to_numpy()[shown], color=INK, lw=0.8)
    validation, test = _day(asset.calendar.validation_start), _day(asset.calendar.test_start)
    for role, first, last, share in (
        ("validation", validation, test, 0.94),
        ("test", test, days[-1], 0.8),
    ):
        colour = mix(accent, "#ffffff", share)
        axes.axvspan(first, last, color=colour, lw=0, zorder=0, label=ROLE_LABELS[role])
    axes.set_xlim(days[0], days[-1])
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:,.7g}".replace("-", "−"))
    _date_axis(axes)
    legend(figure, axes)
    return figure
