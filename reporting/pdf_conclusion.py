"""Checking that page 1 gives the conclusion that follows from the attachments.

This release's page 1 is worded again and compared whole. Another release may have used other words,
so its answer is held to the openings below. Every release keeps those, and may add to them.
"""

import re
from collections import Counter, deque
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


def _passages(html: str) -> list[str]:
    """The HTML of each heading, paragraph and row."""
    body = html.partition("<body>")[2]
    return [found[0] for found in re.finditer(r"(?s)<(p|h\d|tr)\b.*?</\1>", body)]


def _check_no_other_text(printed: PaperText, html: str, page: int) -> None:
    margins = [_words(found) for found in re.findall(r'<div class="running.*?</div>', html)]
    margins.append(f"Page {page} of {len(printed.pages)}")
    accounted = "".join([*margins, *(each.text for each in printed.passages if each.page == page)])
    whole = "".join(printed.pages[page - 1].values())
    if Counter(comparable(whole)) != Counter(comparable(accounted)):
        raise CheckFailed(f"Page {page} has text outside its headings, paragraphs and tables.")


def check_in_order(printed: PaperText, html: str) -> None:
    """The whole PDF must be the HTML's text, in order. A new page may repeat a table's head."""
    expected = deque(each for each in _passages(html) if comparable(_words(each)))
    head = ""
    for passage in (each for each in printed.passages if comparable(each.text)):
        words, due = comparable(passage.text), _words(expected[0]) if expected else ""
        if words == comparable(due):
            head = words if 'scope="col"' in expected.popleft() else head
        elif words != head:
            raise CheckFailed(
                f"Page {passage.page} prints “{passage.as_read}” where its attachments give "
                f"“{due}”."
            )
    if expected:
        raise CheckFailed(f"The PDF lacks what the attachments give: “{_words(expected[0])}”.")
    for page in range(1, len(printed.pages) + 1):
        _check_no_other_text(printed, html, page)


def check_word_for_word(printed: PaperText, run: Run, printing: Printing) -> None:
    """The summary must have every heading, paragraph and row that it should, and no other."""
    html = write_paper(run, printing)
    texts = list(map(_words, _passages(html)))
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
    _check_no_other_text(printed, html, 1)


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
    errors += [card.ups / card.decisions for card in cards if card.ups is not None]
    rates = {percent(rate) for error in errors for rate in (error, 1 - error)}
    names = "".join(squashed(each.name) for each in run.assets)
    for text in re.findall(r"\d+\.\d+%", squashed(printed.answer)):
        if text not in rates and text not in names:
            raise CheckFailed(f"Page 1 gives {text} in its answer, which is no model's figure.")
