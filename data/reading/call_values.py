"""What the cells of a column of calls mean: words, ones and zeros, probabilities or forecasts."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from updown.data.arrays import Bools, Floats
from updown.data.call_records import NumberMeaning
from updown.data.errors import InputError
from updown.data.reading.numbers import is_blank
from updown.data.reading.remarks import quoted
from updown.data.reading.sheet import Sheet
from updown.data.reading.vendors import folded

_WORDS = {
    1.0: """up, buy, long, bullish, bull, strong buy, higher, rise, positive, overweight,
        outperform, true, yes""",
    -1.0: """down, sell, short, bearish, bear, strong sell, lower, fall, negative, underweight,
        underperform, false, no""",
    0.0: """neutral, hold, flat, cash, sideways, unchanged, abstain, pass, no call, no view,
        no signal, no position, equal weight, market perform""",
}
SIDES = {folded(word): side for side, words in _WORDS.items() for word in words.split(",")}
SIDES_OF_SYMBOLS = {"↑": 1.0, "▲": 1.0, "↓": -1.0, "▼": -1.0}
_SAYS_PROBABILITY = re.compile(r"(?i)prob|chance|likelihood|(?<![a-z])p[ _(.-]*(up|down)")
_SAYS_DOWN = re.compile(r"(?i)(?<![a-z])(down|fall|bear)")
_SAYS_RETURN = re.compile(r"(?i)return|(?<![a-z])ret(?![a-z])|change|alpha")
_ASK = 'Say which under [[calls]] in a study: numbers = "probability" or numbers = "signed".'


@dataclass(frozen=True)
class CallValues:
    """`side` is 1 for up, -1 for down, 0 for neutral and NaN for a blank. `taken_as` says why."""

    side: Floats
    probability: Floats
    taken_as: str


def sides_of_words(sheet: Sheet, column: int) -> Floats:
    """The side of each cell that holds a word for a call, and NaN for every other."""
    codes, distinct = sheet.coded(column)
    texts: list[str] = distinct.to_pylist()
    sides = [SIDES_OF_SYMBOLS.get(text, SIDES.get(folded(text), np.nan)) for text in texts]
    return np.array(sides, dtype=float)[codes]


def without_words(sheet: Sheet, column: int, word_sides: Floats) -> Sheet:
    """The sheet with a column's words blanked, so that the rest can be read as numbers."""
    if np.isnan(word_sides).all():
        return sheet
    texts = sheet.columns[column].cast(pa.string()).fill_null("")
    return sheet.with_column(column, pc.if_else(pa.array(np.isnan(word_sides)), texts, ""))


def refuse_other_words(sheet: Sheet, column: int, word_sides: Floats, is_dated: Bools) -> None:
    """A column that calls in words may hold nothing else, since a slip would change the score."""
    is_other = is_dated & np.isnan(word_sides) & ~is_blank(sheet.columns[column])
    if is_other.any():
        raise InputError(
            f"{sheet.place(column, is_other.argmax())}, which is no call. Write up or down, buy "
            "or sell, long or short, or bullish or bearish. For no call, write neutral or leave "
            "the cell empty."
        )


def from_words(word_sides: Floats) -> CallValues:
    """The calls of a column of words."""
    return CallValues(word_sides, np.full(len(word_sides), np.nan), "words")


def from_numbers(
    sheet: Sheet, column: int, numbers: Floats, given: NumberMeaning | None, others_sign: bool
) -> CallValues:
    """The calls of a column of numbers, whose meaning is `given` or follows from all of them.

    `others_sign` says that another caller of the file writes -1 for down.
    """
    unstated = np.full(len(numbers), np.nan)
    found = numbers[~np.isnan(numbers)]
    if not len(found):
        return CallValues(unstated, unstated, "no calls")
    header = sheet.headers[column]
    has_percents = any("%" in text for text in sheet.coded(column)[1][:200].to_pylist())
    if (given or _meaning(header, found, has_percents, others_sign)) == "signed":
        return CallValues(np.sign(numbers), unstated, "up above zero, down below, and no call at 0")
    scale = 100 if has_percents or found.max() > 1 else 1
    is_impossible = (numbers < 0) | (numbers > scale)
    if is_impossible.any():
        place = sheet.place(column, is_impossible.argmax())
        raise InputError(f"{place}, which is no probability. Correct it.")
    if np.isin(found, (0, 1)).all():
        return CallValues(2 * numbers - 1, unstated, "1 for up and 0 for down")
    stated = (numbers / scale).round(12)
    if _SAYS_DOWN.search(header):
        return CallValues(np.sign(0.5 - stated), (1 - stated).round(12), "the probability of down")
    return CallValues(np.sign(stated - 0.5), stated, "the probability of up")


def _meaning(header: str, found: Floats, has_percents: bool, others_sign: bool) -> NumberMeaning:
    low, high, name = found.min(), found.max(), quoted(header)
    if _SAYS_PROBABILITY.search(header):
        return "probability"
    if low < 0:
        return "signed"
    if np.isin(found, (0, 1)).all():
        if others_sign and low == 0:
            raise InputError(
                f"the column {name} has 1 and 0, while another has -1 for down, so its 0 could be "
                f"down (as in a probability) or no call (as in a signed forecast). {_ASK}"
            )
        return "probability"
    is_fraction = high <= 1 and not has_percents and np.median(found) >= 0.25 and high > 0.5
    is_percent = has_percents and high <= 100 and np.median(found) >= 25
    if (is_fraction or is_percent) and not _SAYS_RETURN.search(header):
        return "probability"
    if high > 100:
        raise InputError(
            f"the column {name} holds numbers up to {high:,g} and none below zero, as prices do. "
            "Calls are words, 1 and 0, 1 and -1, probabilities, or forecasts with a sign. Name "
            'the column of calls under [[calls]] in a study: columns = { call = "HEADER" }.'
        )
    raise InputError(
        f"the column {name} runs from {low:g} to {high:g}, so it could hold probabilities of up "
        f"or forecasts that are never below zero. {_ASK} Write ratings as buy, hold and sell."
    )
