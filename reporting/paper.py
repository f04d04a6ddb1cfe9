"""The committee paper as one self-contained HTML page, which is also the source of the PDF."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from string import ascii_uppercase

from jinja2 import Environment, PackageLoader, StrictUndefined

from updown.data.errors import InputError
from updown.reporting.columns import measure
from updown.reporting.drawing import WIDTH, draw
from updown.reporting.findings import formats, palette, vocabulary
from updown.reporting.findings.page_one import summarise
from updown.reporting.findings.parts import Part, Remark
from updown.reporting.findings.section import OneAsset, Subject, Universe
from updown.reporting.findings.sections import SECTIONS
from updown.reporting.logo import logo_png
from updown.reporting.sketches import VIEW_BOX, sketch_paths
from updown.study.format.run_json import Run, SavedAsset
from updown.study.format.saved import Saved
from updown.study.store.saved_run import SavedRun

# From this step of `squeeze` on, page 1 gives its remarks in brief.
BRIEF = 3


class Printing(Saved):
    """All that page 1 depends on besides `run.json`. A PDF carries it as `paper.json`.

    `asset` is None for a universe. `later` says what has happened since the run was saved.
    `squeeze` tightens page 1: each step sets it smaller. `unprintable` holds the characters that
    no installed font has.
    """

    release: str = ""
    asset: str | None = None
    later: list[Remark] = []  # noqa: RUF012, pydantic copies a default
    squeeze: int = 0
    unprintable: str = ""


@dataclass(frozen=True)
class Chapter:
    """A section as it stands in one paper."""

    key: str
    title: str
    parts: Sequence[Part]
    is_appendix: bool


def choose_asset(run: SavedRun, name: str | None) -> SavedAsset | None:
    """The asset that gets a full paper, or None for the overview of many."""
    everything = run.record.assets
    if name is None:
        return everything[0] if len(everything) == 1 else None
    if asset := run.record.asset_named(name):
        return asset
    for skipped in run.record.skipped:
        if skipped.name == name:
            raise InputError(f"{name} has no paper, since it was not evaluated: {skipped.reason}")
    names = formats.listed([asset.name for asset in everything], 20)
    raise InputError(f"Run {run.record.id} has no asset named {name!r}. Choose from {names}.")


def chapters(run: SavedRun, asset: SavedAsset | None) -> list[Chapter]:
    """The sections that have something to say about one asset or, given None, the universe."""
    subject: Subject = OneAsset(run.record, asset, run) if asset else Universe(run.record, run)
    return [
        Chapter(section.key, section.title, parts, place == "appendix")
        for place in ("body", "appendix")
        for section in SECTIONS
        if section.place == place and (parts := section.parts(subject))
    ]


def _numbered(contents: Sequence[Chapter]) -> list[list[tuple[str, Chapter]]]:
    """The body's chapters by number and the appendix's by letter, each with its full title."""
    body = [chapter for chapter in contents if not chapter.is_appendix]
    appendix = [chapter for chapter in contents if chapter.is_appendix]
    return [
        [(f"{number}. {each.title}", each) for number, each in enumerate(body, 1)],
        [
            (f"{vocabulary.APPENDIX} {letter}. {each.title}", each)
            for letter, each in zip(ascii_uppercase, appendix, strict=False)
        ],
    ]


def logo_url(run: SavedRun) -> str | None:
    """The organisation's logo as a data URL, if the study has one."""
    for source in run.record.sources:
        if source.role == "logo":
            content = logo_png(run.path(source.saved_as))
            return f"data:image/png;base64,{base64.b64encode(content).decode()}"
    return None


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("updown.templates", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda part: type(part).__name__
    environment.globals.update(
        palette=palette,
        vocabulary=vocabulary,
        measure=measure,
        draw=draw,
        sketch_paths=sketch_paths,
        VIEW_BOX=VIEW_BOX,
        WIDTH=WIDTH,
    )
    return environment


def write_html(template: str, unprintable: str, **values: object) -> str:
    """A filled template, with a mark in place of each `unprintable` character."""
    html = _environment().get_template(template).render(unprintable=unprintable, **values)
    return html.translate(dict.fromkeys(map(ord, unprintable), "\ufffd"))


def write_paper(
    run: Run,
    printing: Printing,
    contents: Sequence[Chapter] = (),
    logo: str | None = None,
    with_ranking: bool = True,
) -> str:
    """The HTML of page 1, followed by a universe's ranking and by any `contents`."""
    asset = run.asset_named(printing.asset)
    summary = summarise(run, asset, printing.later)
    return write_html(
        "paper.html",
        printing.unprintable,
        report=run.settings.report,
        title=summary.title,
        created=run.created,
        running_name=run.study,
        stamp=f"As of {run.as_of} · Run {run.id}",
        summary=summary,
        halves=_numbered(contents) if contents else [],
        accent=palette.legible(run.settings.report.accent),
        logo=logo,
        with_ranking=with_ranking,
        squeeze=printing.squeeze,
        is_brief=printing.squeeze >= BRIEF,
    )


def render_html(run: SavedRun, asset: str | None = None, later: Sequence[Remark] = ()) -> str:
    """The run's paper, or one asset's, as a page with no script and no outside request."""
    chosen = choose_asset(run, asset)
    printing = Printing(asset=chosen.name if chosen else None, later=list(later))
    return write_paper(run.record, printing, chapters(run, chosen), logo_url(run))
