"""The words for flags about the ledger, and about what changed since the previous report."""

from collections.abc import Mapping
from datetime import date

from updown.data.notes import counted
from updown.models.results import Figures, Verdict
from updown.models.scoring.scorecard import PRECEDENCE
from updown.reporting.findings.flags.words import FlagWords
from updown.reporting.findings.formats import day, listed, signed
from updown.reporting.findings.vocabulary import VERDICT_LABELS
from updown.study.ledger.chain import MEND

DATES_NAMED = 5


def verdict_words(verdicts: Mapping[str, Verdict]) -> str:
    """The one verdict that speaks for an asset's models, in quotes.

    >>> verdict_words({"knn": "no-evidence", "ridge": "faded"})
    '“Faded”'
    """
    return f"“{VERDICT_LABELS[min(verdicts.values(), key=PRECEDENCE.index)]}”"


def _day(text: str) -> str:
    return day(date.fromisoformat(text))


def _reused(figures: Figures) -> str:
    return (
        f"This question has been put to these test dates in {figures['attempts']} ways, some after "
        "the test was seen, and the verdicts are corrected for them all."
    )


def _later_dates(figures: Figures) -> str:
    settings = "these" if figures["same_settings"] else "other"
    sentence = (
        f"This report stops short of dates that had already been scored, to "
        f"{_day(figures['last'])}, with {settings} settings."
    )
    if figures["verdicts"]:
        sentence += f" The verdict there was {verdict_words(figures['verdicts'])}."
    return f"{sentence} Its end date was chosen with that result known."


def _assets_chosen(figures: Figures) -> str:
    return (
        f"This set leaves out {counted(figures['left_out'], 'asset')} whose results on these dates "
        f"were already known ({listed(figures['examples'])} among them). With them, the best "
        f"model's mean edge was {signed(figures['edge_of_all'])} points; without them it is "
        f"{signed(figures['edge_of_kept'])}. Choosing assets by their results makes a win out of "
        "luck."
    )


def _incomplete(figures: Figures) -> str:
    return (
        f"The ledger has no line for {figures['runs']} of the folder's runs, such as "
        f"{figures['example']}. It was cut or replaced, or they were copied in, so attempts may "
        "be undercounted."
    )


def _unmended(figures: Figures) -> str:
    return (
        f"The ledger has lost {counted(figures['lines'], 'line')} that the folder once had, so "
        "attempts may be undercounted and no win counts."
    )


def _gap(figures: Figures) -> str:
    return (
        f"When the ledger was mended, {counted(figures['lines'], 'line')} could not be recovered, "
        "so attempts may be undercounted."
    )


def _effect(figures: Figures) -> str:
    changed = f"{counted(figures['calls'], 'old call')} changed"
    if not figures["same_settings"]:
        return f"{changed}, though the settings changed too."
    if figures["upgraded"] and figures["calls"]:
        return f"{changed}, though updown was upgraded too."
    return f"{changed}."


def _restated(figures: Figures) -> str:
    dates = ", ".join(figures["dates"][:DATES_NAMED])
    if figures["rows"] > DATES_NAMED:
        dates += ", …"
    verb = "differs" if figures["rows"] == 1 else "differ"
    rows = counted(figures["rows"], "old row")
    return f"{rows} {verb} from the previous report ({dates}). {_effect(figures)}"


def _readjusted(figures: Figures) -> str:
    return (
        "All old prices were rescaled alike, as after a dividend or split; no return changed. "
        f"{_effect(figures)}"
    )


def _calls_changed(figures: Figures) -> str:
    return (
        f"{_effect(figures)} No old value differs, so compare the two runs' columns and software "
        "versions."
    )


def _unlabelled(figures: Figures) -> str:
    verb = "has" if figures["dates"] == 1 else "have"
    return (
        f"{figures['dates']:,} of the {counted(figures['of'], 'test date')} {verb} no label and "
        "went unscored. If their outcome decided that, as when small moves are left out, the "
        "score flatters: nobody could have picked those dates beforehand."
    )


def _ended(figures: Figures) -> str:
    return (
        f"The data ends on {_day(figures['last'])}, {counted(figures['days'], 'day')} before this "
        "report's date. The verdict says nothing about the time since."
    )


WORDS = {
    "test-reused": FlagWords("Test used more than once", _reused),
    "later-dates-scored": FlagWords("Later dates already scored", _later_dates),
    "assets-chosen": FlagWords(
        "Assets chosen with hindsight",
        _assets_chosen,
        doubt="the assets were chosen after their results were known",
        ask="a test of all the assets that were tried",
    ),
    "ledger-incomplete": FlagWords("Incomplete ledger", _incomplete, remedy=MEND),
    "ledger-unmended": FlagWords(
        "Lines lost from the ledger",
        _unmended,
        doubt="the ledger has lost lines",
        ask="the ledger to be mended, and a new run",
        remedy=MEND,
    ),
    "ledger-gap": FlagWords("A gap in the ledger", _gap),
    "restated-history": FlagWords("Old rows changed", _restated),
    "readjusted-history": FlagWords("Old prices rescaled", _readjusted),
    "calls-changed": FlagWords("Old calls changed", _calls_changed),
    "unlabelled-dates": FlagWords("Test dates without a label", _unlabelled),
    "ended-early": FlagWords("Data that ended early", _ended),
}
