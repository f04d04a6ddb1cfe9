"""Each of an outside caller's calls with its dates, for a reviewer to check and sign."""

import pandas as pd

from updown.data.call_records import UP
from updown.models.callers.placing import ABSTAINED, AWAITED, NO_PRICE, REPLACED, SCORED
from updown.reporting.findings.formats import percent
from updown.reporting.findings.parts import Part, SignOff
from updown.reporting.findings.section import OneAsset, ReportSection
from updown.reporting.findings.sections.deliveries import calls_of, day_cell
from updown.reporting.findings.table import Cell, ReportTable, words
from updown.reporting.findings.vocabulary import VERDICT_LABELS

# About two pages, which hold a monthly record whole.
_MOST_PRINTED = 100
_UNSCORED = {ABSTAINED: "Abstained", REPLACED: "Replaced", NO_PRICE: "No price"}
_SIGN_OFF = (
    "I have checked what the file's dates mean, and that no call is scored on a move that began "
    "before it was made."
)


def _of_asset(subject: OneAsset) -> list[Part]:
    name = subject.caller
    if name is None:
        return []
    went_up = subject.predictions.drop_duplicates("date").set_index("date")["actual"].to_dict()
    # A call whose outcome is still to come could be acted on, so it carries its verdict.
    verdict = VERDICT_LABELS[subject.asset.models[name].verdict]
    results = _UNSCORED | {AWAITED: f"Awaited (verdict: {verdict})"}
    rows = []
    for row in calls_of(subject, name)[::-1].to_dict("records"):
        call = row["call"].capitalize()
        if pd.notna(row["probability"]):
            call += f" ({percent(row['probability'], 0)} up)"
        if row["status"] == SCORED:
            result = "Right" if went_up[row["start"]] == (row["call"] == UP) else "Wrong"
        else:
            result = results[row["status"]]
        dates = (day_cell(row[key]) for key in ("start", "delivered", "settled"))
        live = Cell("Yes" if row["live"] else "No")
        rows.append([day_cell(row["date"]), Cell(call), *dates, Cell(result), live])
    dated = "Made on" if subject.asset.callers[name].dated == "decision" else "Day called"
    columns = words(dated, "Call", "Scored from", "First delivered", "Settled", "Result", "Live")
    note = "The run's calls.csv has these rows for every caller."
    title = f"The calls of {name}, newest first"
    return [
        ReportTable(title, columns, rows, note, "every-call", _MOST_PRINTED),
        SignOff("Reviewer's sign-off", _SIGN_OFF),
    ]


SECTION = ReportSection("every-call", "Every call's dates", "calendar", _of_asset, place="appendix")
