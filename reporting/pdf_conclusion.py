"""Checking that page 1 gives the conclusion that follows from the attachments.

This release's page 1 is worded again and compared whole. Another release may have used other words,
so its answer is held to the openings below. Every release keeps those, and may add to them.
"""

import re
from collections import Counter
from itertools import takewhile

from markupsafe import Markup

from updown.data.errors import CheckFailed
from updown.models.results import Verdict
from updown.reporting.findings.answer import asset_answer, run_answer
from updown.reporting.findings.asset_ranking import ranked
from updown.reporting.findings.formats import count, p_value, percent, signed
from updown.reporting.findings.verdicts import asset_verdict, baseline_error, leading_model
from updown.reporting.findings.vocabulary import CONTENTS, VERDICT_LABELS
from updown.reporting.findings.warnings import is_serious
from updown.reporting.paper import Printing, write_paper
from updown.reporting.pdf_rows import ExpectedRow
from updown.reporting.pdf_text import PaperText, comparable, squashed
from updown.study.format.run_json import Run, SavedAsset

_OPENINGS: dict[Verdict, tuple[str, ...]] = {
    "beats-baseline": ("Yes, for direction only",),
    "faded": ("Not any more:",),
    "suspect": ("These results cannot be relied on:", "No result that can be relied on beats"),
    "no-evidence": ("No: the test found no evidence that", "There is too little data to tell"),
}
_FIRST_RELEASE_HEADINGS: dict[Verdict, str] = {
    "beats-baseline": r".+beatthebaseline",
    "faded": r"Theedgeof.+hasfaded",
    "suspect": r"Thescoreof.+issuspect",
    "no-evidence": r"Nomodelisreliablybetterthanthebaseline",
}


def _words(html: str) -> str:
    return Markup(re.sub(r"(?s)<svg.*?</svg>", "", html)).striptags()


def check_word_for_word(printed: PaperText, run: Run, printing: Printing) -> None:
    """The summary must have every heading, paragraph and row that it should, and no other."""
    html = write_paper(run, printing).partition("<body>")[2]
    texts = [_words(found[0]) for found in re.finditer(r"(?s)<(p|h\d|tr)\b.*?</\1>", html)]
    expected = {comparable(text): text for text in texts}
    summary = list(
        takewhile(lambda each: each.page == 1 or each.text != CONTENTS, printed.passages)
    )
    shown = {comparable(passage.text): passage for passage in summary}
    missing = [text for words, text in expected.items() if words and words not in shown]
    for words, passage in shown.items():
        if words not in expected:
            instead = f" They give “{missing[0]}”." if missing else ""
            raise CheckFailed(
                f"Page {passage.page} prints “{passage.as_read}”, which does not follow "
                f"from the attachments.{instead}"
            )
    if missing:
        raise CheckFailed(f"Page 1 lacks what the attachments give: “{missing[0]}”.")
    margins = [_words(found) for found in re.findall(r'<div class="running.*?</div>', html)]
    margins.append(f"Page 1 of {len(printed.pages)}")
    accounted = "".join([*margins, *(each.text for each in summary if each.page == 1)])
    if Counter(comparable("".join(printed.pages[0].values()))) != Counter(comparable(accounted)):
        raise CheckFailed("Page 1 has text outside its headings, paragraphs and tables.")


def check_answer(printed: PaperText, run: Run, asset: SavedAsset | None) -> None:
    """The answer must open as its verdict does, and quote only rates that the run has."""
    verdict = (asset_answer(asset) if asset else run_answer(run)).verdict
    if not squashed(printed.answer).startswith(tuple(map(squashed, _OPENINGS[verdict]))):
        raise CheckFailed(
            f"Page 1 answers “{printed.answer[:80]}”, but the attachments give the verdict "
            f"“{VERDICT_LABELS[verdict]}”."
        )
    models = asset.models if asset else run.pooled.models if run.pooled else {}
    errors = [rate for each in models.values() for rate in (each.error_rate, baseline_error(each))]
    rates = {percent(rate) for error in errors for rate in (error, 1 - error)}
    names = "".join(squashed(each.name) for each in run.assets)
    for text in re.findall(r"\d+\.\d+%", squashed(printed.answer)):
        if text not in rates and text not in names:
            raise CheckFailed(f"Page 1 gives {text} in its answer, which is no model's figure.")


def _period_row(asset: SavedAsset) -> ExpectedRow:
    pin, test = asset.calendar, asset.test
    dates = map(str, (pin.data_start, pin.validation_start, test.first, test.last))
    figures = [*dates, count(test.decisions), VERDICT_LABELS[asset_verdict(asset)]]
    return ExpectedRow(f"the test dates and verdict of {asset.name}", asset.name, figures)


def _ranking_row(asset: SavedAsset) -> ExpectedRow:
    model = asset.models[leading_model(asset)]
    figures = [
        count(asset.test.decisions),
        percent(model.error_rate),
        percent(asset.baseline.error_rate),
        signed(model.edge),
        p_value(model.p_adjusted),
        VERDICT_LABELS[model.verdict],
        count(len(asset.flags)),
    ]
    return ExpectedRow(f"the ranking figures of {asset.name}", asset.name, figures)


def check_first_release(printed: PaperText, run: Run, asset: SavedAsset | None) -> None:
    """Release 0.1.0 also put the verdict in a heading, and printed each serious flag's code."""
    first_page = [passage.text for passage in printed.passages if passage.page == 1]
    if asset:
        heading = _FIRST_RELEASE_HEADINGS[asset_verdict(asset)]
        if not any(re.fullmatch(heading, text) for text in first_page):
            raise CheckFailed("The heading of the table on page 1 does not give its verdict.")
    for each in [asset] if asset else run.assets:
        for flag in each.flags:
            if is_serious(flag.code) and flag.code not in "".join(first_page):
                raise CheckFailed(f"Page 1 does not show the flag {flag.code} of {each.name}.")


def first_release_rows(run: Run, asset: SavedAsset | None) -> list[ExpectedRow]:
    """The table that only release 0.1.0 had on page 1: one asset's dates, or the ranking."""
    return [_period_row(asset)] if asset else [_ranking_row(each) for each in ranked(run)]
