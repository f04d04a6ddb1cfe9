"""What the dashboard says about itself: its pages, its controls and its empty states."""

from datetime import date

from updown.data.notes import counted
from updown.reporting.findings.formats import day, listed
from updown.reporting.findings.vocabulary import model_name, not_here
from updown.study.format.run_json import Run, SavedAsset

EMPTY_TITLE = "There is no run to show yet"
EMPTY_LEAD = (
    "Make one from a file of prices, with --out naming the folder that this dashboard serves. "
    "It will appear here by itself."
)
EMPTY_COMMAND = "updown run prices.csv --out runs"
EMPTY_DEMO = "No data at hand? “updown demo” makes two examples and shows them."
UNREADABLE = "This page cannot be shown"
NO_PDF = "The report cannot be downloaded"
DAMAGED = "Damaged"
NOT_FOUND = "There is no such page or file."
LOADING = "Loading…"
NO_ANSWER = "The dashboard's server did not answer, so this page may be out of date. Reload it."

CHOOSERS = {"study": "Study", "run": "Run", "asset": "Asset", "model": "Model or caller"}
ALL_ASSETS = "All assets"
LINK_TO, LINK_TO_LATEST, LINK_TO_THIS = "Link to", "always the latest", "this report"
SHOW_LATEST = "Show the latest run"
LOGO = "The organisation's logo"
LEADS = {
    "blocks": "The test is cut into blocks, each called by models fitted before it began.",
    "calendar": "Which dates trained each model, which chose its settings, and which tested it.",
    "models": "Why each verdict was reached, how the settings were chosen, and the kinds of error.",
    "data": "What went in, where it came from, and what was repaired.",
    "checks": "Each check with what it cannot see, and every look at these test dates.",
    "history": "How the verdict has moved from one run of this study to the next.",
}
# An outside caller has no training and no settings.
CALLER_LEADS = {
    "blocks": "The record of calls is cut into blocks of dates.",
    "calendar": "When each call was made, delivered and settled.",
    "models": "Why each verdict was reached, what the record holds, and the kinds of error.",
}
OPEN_A_BLOCK = "Click one to see it in full, with every call."
ONE_AT_A_TIME, SHOW_THIS_FOR, PICK_AN_ASSET = "One asset at a time", "Show for", "Pick an asset"
FOR_ONE_ASSET = {
    "blocks": "Each asset has its own blocks, with their dates, settings and calls.",
    "calendar": "Each asset has its own calendar, which shows what a model knew on any date.",
    "models": "Each asset has its own settings, and its own kinds of error.",
    "data": "Each asset has its own prices, repairs and features.",
    "checks": "Each asset has its own findings, and its own attempts in the ledger.",
}
REMARKS = "Worth knowing"
DOWNLOAD_REPORT = "Download the report (PDF)"
DOWNLOAD_PACK = "Download the pack (PDF)"
DOWNLOAD_SIGNED = "Download the signed copy"
SINCE_THIS_RUN = "Since this run was saved"
EACH_RUN = "Run by run"
CHANGES = "What changed between two runs"
ONE_RUN = "This is the study's only run, so there is nothing to compare yet."
ONE_RUN_WITH_ASSET = "The study's other runs do not have this asset."
COMPARE_WITH = "Compare this run with"
PICK_A_DATE, SHOW = "Pick any date", "Show"
EARLIER_CALL, LATER_CALL = "‹ Earlier call", "Later call ›"


def not_found(kind: str, asked: str, shown: str) -> str:
    """A link names something absent, and the page shows the default instead."""
    return f"{not_here(kind, asked)} Showing “{shown}”."


def not_comparable(asked: str) -> str:
    """A link names a run that cannot be compared with this one."""
    return f"This link asks for a comparison with “{asked[:120]}”, which is not among these runs."


def from_run_to_run(earlier: str, later: str) -> str:
    """Heads a comparison, given the labels of its two runs."""
    return f"From {earlier} to {later}"


def older_run(shown: date, latest: date) -> str:
    """Above a run that is not the study's latest, given the as-of dates of both."""
    if shown == latest:
        return "This is not the study's latest run. It was run again for the same date."
    return f"This is not the study's latest run, which is as of {day(latest)}."


def report_line(title: str, run: Run, review: str) -> str:
    """At the head of every page."""
    return f"{title} · {day(run.as_of)} · {review}"


def damaged_runs(names: list[str]) -> str:
    """Above every page, while some runs cannot be read."""
    return f"{counted(len(names), 'run')} could not be read: {listed(names, 3)}."


def run_line(run: Run) -> str:
    """At the foot of every page."""
    return f"Run {run.id}, as of {day(run.as_of)}, made on {day(run.created.date())}."


def scroll_hint(rows: int) -> str:
    """Under a table that scrolls."""
    return f"Scroll within the table to see all {counted(rows, 'row')}."


def model_on(model: str, asset: SavedAsset | None) -> str:
    """Names the model that a page is about, and its asset or, given None, all of them."""
    return f"{model_name(model)} {f'on {asset.name}' if asset else 'over all the assets'}"
