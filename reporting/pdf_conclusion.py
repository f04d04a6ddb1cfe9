"""Checking that page 1 gives the conclusion that follows from the attachments.

This release's page 1 is worded again and compared whole. Another release may have used other words,
so its answer is held to the openings below. Every release keeps those, and may add to them.
"""

import re
from collections import Counter
from itertools import takewhile

from markupsafe import Markup

from updown.data.errors import CheckFailed
from updown.models.results import Standing
from updown.reporting.findings.answer import answer_for
from updown.reporting.findings.formats import percent
from updown.reporting.findings.vocabulary import CONTENTS, VERDICT_LABELS
from updown.reporting.paper import Printing, write_paper
from updown.reporting.pdf_text import PaperText, comparable, squashed
from updown.study.format.run_json import Run, SavedAsset

_OPENINGS: dict[Standing, tuple[str, ...]] = {
    "beats-baseline": ("Yes, for direction only",),
    "conditional": ("Yes, if", "Yes, for direction only"),
    "faded": ("Not any more:",),
    "suspect": ("These results cannot be relied on:", "No result that can be relied on beats"),
    "no-evidence": ("No: the test found no evidence that", "There is too little data to tell"),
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
    verdict = answer_for(run, asset).verdict
    if not squashed(printed.answer).startswith(tuple(map(squashed, _OPENINGS[verdict]))):
        raise CheckFailed(
            f"Page 1 answers “{printed.answer[:80]}”, but the attachments give the verdict "
            f"“{VERDICT_LABELS[verdict]}”."
        )
    cards = scope.cards if (scope := run.scope(asset)) else []
    errors = [rate for card in cards for rate in (card.error_rate, card.baseline.error_rate)]
    rates = {percent(rate) for error in errors for rate in (error, 1 - error)}
    names = "".join(squashed(each.name) for each in run.assets)
    for text in re.findall(r"\d+\.\d+%", squashed(printed.answer)):
        if text not in rates and text not in names:
            raise CheckFailed(f"Page 1 gives {text} in its answer, which is no model's figure.")
