"""The committee's pack: one PDF of every study's newest run, which carries its own evidence."""

from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, time
from importlib.metadata import version
from itertools import pairwise
from typing import Annotated, Any

from pydantic import Field

from updown.data.errors import InputError
from updown.reporting.as_of_today import newest_runs
from updown.reporting.findings import pack_pages, palette, status
from updown.reporting.findings.formats import day, listed
from updown.reporting.findings.table import ReportTable
from updown.reporting.pack_tables import block_tables
from updown.reporting.paper import logo_url, write_html
from updown.reporting.pdf import lay_out, print_pdf
from updown.study.format.saved import Saved
from updown.study.history.index import Newest
from updown.study.ledger.binding import open_bound
from updown.study.settings.schema import ReportSettings
from updown.study.store.saved_run import attached_files

PACK_FILE = "pack.json"
STUDY_PAGES = 2
# Each step of `squeeze` sets page 1 smaller. At this one the list runs on, after the boundary.
_LONG_LIST = 3
_MOST_LISTED_LOOSELY = 7
# By each study's name, its tables of blocks.
Blocks = Mapping[str, Sequence[ReportTable]]
Step = Annotated[int, Field(ge=0, lt=len(pack_pages.BLOCK_ROWS))]


class Pack(Saved):
    """All that a pack depends on besides its runs' files. It is attached as `pack.json`.

    `newest_data` is the last date of data in the folder, and `left_out` names its other studies.
    `squeeze` tightens page 1, and `steps` each study's pages.
    """

    release: str
    title: str
    made: date
    newest_data: date
    runs: list[status.NewestRun]
    left_out: list[str]
    squeeze: int = 0
    steps: dict[str, Step] = Field(default_factory=dict)
    unprintable: str = ""

    @property
    def created(self) -> datetime:
        """The start of its day, so that one day's packs of the same runs have the same bytes."""
        return datetime.combine(self.made, time(), UTC)

    @property
    def stamp(self) -> str:
        """What heads every page."""
        return f"Pack made on {self.made}"

    @property
    def studies(self) -> list[status.StudyStatus]:
        """The studies in the order of their pages."""
        return status.statuses(self.runs, self.newest_data)


def attachment_name(number: int, name: str) -> str:
    """What a pack calls one file of one of its runs, which are counted from 0.

    >>> attachment_name(0, "run.json")
    '01-run.json'
    """
    return f"{number + 1:02}-{name}"


def _branding(pack: Pack) -> ReportSettings:
    """Each setting on which all the studies agree, and otherwise its default."""
    reports = [each.record.settings.report for each in pack.runs if each.record]
    keys = ("organisation", "accent", "paper")
    values = {key: {getattr(report, key) for report in reports} for key in keys}
    return ReportSettings(**{key: each.pop() for key, each in values.items() if len(each) == 1})


def write_pack(pack: Pack, blocks: Blocks, logo: str | None = None) -> str:
    """The pack's HTML."""
    studies, report, runs = pack.studies, _branding(pack), {run.study: run for run in pack.runs}
    pages = [
        pack_pages.study_pages(
            runs[each.study], each, blocks.get(each.study, []), pack.steps.get(each.study, 0)
        )
        for each in studies
    ]
    return write_html(
        "pack.html",
        pack.unprintable,
        report=report,
        accent=palette.legible(report.accent),
        logo=logo,
        title=pack.title,
        created=pack.created,
        running_name=pack.title,
        stamp=pack.stamp,
        kicker=" · ".join(filter(None, (report.organisation, pack_pages.KICKER, day(pack.made)))),
        words=pack_pages,
        squeeze=pack.squeeze,
        is_long=pack.squeeze >= _LONG_LIST,
        listing=status.status_table(studies),
        note=pack_pages.list_note(pack.left_out),
        studies=pages,
    )


def _tightened(pack: Pack, document: Any) -> Pack:
    """The pack with one more step for each part that has taken too many pages."""
    page_of = {name: number for number, page in enumerate(document.pages) for name in page.anchors}
    studies, steps = pack.studies, dict(pack.steps)
    starts = [page_of[f"study-{number + 1}"] for number in range(len(studies))]
    for each, (start, stop) in zip(studies, pairwise([*starts, len(document.pages)]), strict=True):
        if stop - start > STUDY_PAGES:
            steps[each.study] = min(steps.get(each.study, 0) + 1, len(pack_pages.BLOCK_ROWS) - 1)
    squeeze = min(pack.squeeze + (starts[0] > 1), _LONG_LIST)
    return pack.model_copy(update={"squeeze": squeeze, "steps": steps})


def plan_pack(
    newest: Sequence[Newest], names: Sequence[str] = (), title: str | None = None
) -> Pack:
    """The pack of a folder's studies, or of those with these `names`."""
    known = [each.study for each in newest]
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"No study is called {unknown[0]!r}. Choose from {listed(known, 20)}.")
    runs = newest_runs(newest)
    return Pack(
        release=version("updown"),
        title=title or status.TITLE,
        made=datetime.now(UTC).date(),
        newest_data=status.newest_data_of(runs),
        runs=[each for each in runs if not names or each.study in names],
        left_out=[each.title for each in runs if names and each.study not in names],
    )


def render_pack(pack: Pack, newest: Sequence[Newest]) -> bytes:
    """The pack's PDF. `newest` says where its runs are."""
    folders = {each.study: each.entry.folder for each in newest if each.entry}
    files: dict[str, bytes] = {}
    blocks, logos = {}, set()
    for number, each in enumerate(pack.runs):
        if each.record:
            run = open_bound(folders[each.study])
            own = {name: run.path(name).read_bytes() for name in attached_files(each.record)}
            files |= {attachment_name(number, name): content for name, content in own.items()}
            blocks[each.study] = block_tables(each.record, own)
            logos.add(logo_url(run))
    logo = logos.pop() if len(logos) == 1 else None

    def typeset(unprintable: str) -> tuple[Any, dict[str, bytes]]:
        squeeze = int(len(pack.runs) > _MOST_LISTED_LOOSELY)
        tried = pack.model_copy(update={"unprintable": unprintable, "squeeze": squeeze})
        while True:
            document = lay_out(write_pack(tried, blocks, logo))
            tighter = _tightened(tried, document)
            if tighter == tried:
                return document, files | {PACK_FILE: tried.model_dump_json().encode()}
            tried = tighter

    return print_pdf(typeset, pack.created, "this pack")
