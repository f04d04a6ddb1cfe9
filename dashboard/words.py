"""The sentences that only the dashboard needs. Those it shares are in `reporting.findings`."""

from datetime import date

from updown.data.notes import counted
from updown.reporting.findings.formats import count, day, listed
from updown.reporting.findings.sources import source_line
from updown.reporting.findings.table import Caption
from updown.reporting.findings.vocabulary import model_description, model_name
from updown.study.store.record import AssetSummary, Run

EMPTY_TITLE = "There is no run to show yet"
EMPTY_LEAD = (
    "Make one from a file of prices, with --out naming the folder that this dashboard serves. "
    "It will appear here by itself."
)
EMPTY_COMMAND = "updown run prices.csv --out runs"
EMPTY_DEMO = "No data at hand? “updown demo” makes two examples and shows them."
UNREADABLE = "This page cannot be shown"
NO_PDF = "This run has no PDF."
NOT_FOUND = "There is no such page or file."
LOADING = "Loading…"
NO_ANSWER = "The dashboard's server did not answer, so this page may be out of date. Reload it."

VOUCHED = "The timing of ready-made inputs rests on the word of the study's author: see Data."
ALL_ASSETS = "All assets"
ALL_MODELS = "All models"
EDGES_HINT = (
    "Each mark is a model's edge, and its line the 95% interval. A line that crosses the "
    "baseline means that the model may be no better than it."
)
RULES_KEPT = "Were the time rules kept?"
COMBINING = "Did combining the models help?"
EACH_CHECK = "Each check, with what it cannot see"
CHECK_YOURSELF = "Check it yourself"
CHANGES = "What changed between two runs"
EACH_VERDICT = "Each model's verdict, and why"
SINCE = "Since the last report"
DOWNLOAD_REPORT = "Download the report (PDF)"
NOT_TESTED = "What was not tested"
TEST_REUSED = "The test was used more than once"
SERIOUS_FLAG = "Read this first"
BLOCKS_LEAD = "The test is cut into blocks, each called by models fitted before it began."
OPEN_A_BLOCK = "Click a block, here or in a table, to see its dates, settings and calls."
CALENDAR_LEAD = "Which dates trained each model, which chose its settings, and which tested it."
PICK_A_DATE = "What did the model know?"
NO_SETTINGS = "It has no settings of its own to choose: it uses those chosen for its members."
DATA_LEAD = "What went in, where it came from, and what was repaired."
NO_LADDER = (
    "The ladder was not run. It scores the same data in the ways that people go wrong, beside "
    "the honest figure. To get it, set ladder = true under [checks] in the study file."
)
VERIFY = (
    "Give this run's folder, or its PDF alone, to “updown verify”. It checks the hashes and the "
    "split dates, and recomputes every error count and verdict from the saved calls."
)
HISTORY_LEAD = "How the verdict has moved from one run of this study to the next."
ONE_RUN = "No other run of this study has this asset, so there is nothing to compare yet."
PICK_A_RUN = "Pick a run"
SCORE_NOTE = (
    "A score is the model's own measure of “up”. Scores from different blocks do not compare."
)


def not_found(kind: str, asked: str, shown: str) -> str:
    return f"This link asks for the {kind} “{asked[:120]}”, which is not here. Showing “{shown}”."


def not_comparable(asked: str) -> str:
    return f"This link asks for a comparison with “{asked[:120]}”, which is not among these runs."


def not_a_date(asked: str) -> str:
    return f"“{asked[:40]}” is not a date written as 2024-01-31. Showing the newest call."


def older_run(latest: date) -> str:
    return f"This is not the study's latest run, which is as of {day(latest)}."


def damaged_runs(names: list[str]) -> str:
    return f"{counted(len(names), 'run')} could not be read: {listed(names, 3)}."


def run_line(run: Run) -> str:
    return f"Run {run.id}, as of {day(run.as_of)}, made on {day(run.created.date())}."


def scroll_hint(rows: int) -> str:
    return f"Scroll within the table to see all {counted(rows, 'row')}."


def carried_rows(number: int) -> str:
    return f"{counted(number, 'early row')} came from the previous run's saved input."


def heat_map_caption(run: Run, shown: int) -> Caption:
    part = f" The first {count(shown)} assets of the table." if shown < len(run.assets) else ""
    return Caption(
        "Every model's edge on every asset",
        "Edge over the baseline in points: above zero is better. A verdict other than “No "
        f"evidence” carries its mark (● beats baseline, ◐ faded, ▲ suspect).{part}",
        source_line(run),
    )


def grid_caption(run: Run, asset: AssetSummary, model: str) -> Caption:
    return Caption(
        f"Validation error of {model_name(model)} for each C and gamma",
        "One map for each kernel; darker is a lower error. C is how hard a fit tries to get "
        "every training row right, and gamma how tightly its dividing line may bend.",
        source_line(run, asset),
    )


def models_lead(model: str) -> str:
    return f"{model_name(model)}. {model_description(model)}"


def balanced_accuracy(figure: str) -> str:
    return f"Balanced accuracy, the mean of the shares of rises and of falls called, is {figure}."
