"""What the cells of a column of calls mean: words, ones and zeros, probabilities or forecasts."""

import json
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from updown.data.arrays import Bools, Floats
from updown.data.call_records import CallOptions
from updown.data.errors import InputError
from updown.data.reading.call_words import (
    Vocabulary,
    WordKind,
    header_side,
    header_words,
    says_probability,
    word_set,
)
from updown.data.reading.dates import Positions
from updown.data.reading.numbers import holds_numbers, is_blank, read_numbers
from updown.data.reading.remarks import quoted
from updown.data.reading.sheet import Sheet

IN_A_STUDY = "Under [[calls]] in a study,"
# Fewer numbers than this may all lie on one side by chance, as in a file of one month's calls.
ENOUGH_TO_JUDGE = 20
MOST_WORDS_SHOWN = 40
_RETURN_WORDS = word_set("return returns ret change alpha")
_LEVEL_WORDS = word_set("price target rating grade stars rank")
_ASK_NUMBERS = (
    f'{IN_A_STUDY} say what they are: numbers = "probability" or numbers = "signed", numbers = '
    '"price" for forecasts of the price, or midpoint = N for ratings, with N the neutral one. If '
    "the lowest rating is the best, add reversed = true."
)


@dataclass(frozen=True)
class CallValues:
    """`side` is 1 for up, -1 for down, 0 for neutral and NaN for a blank or a `target` price.

    `taken_as` says how numbers were read, and is empty for words. `is_turned` says that the header
    made a high number or a "yes" a call of down.
    """

    side: Floats
    probability: Floats
    target: Floats
    taken_as: str = ""
    kinds: frozenset[WordKind] = frozenset()
    is_turned: bool = False

    def is_stated(self, rows: Positions) -> Bools:
        """Which of these rows are not blank."""
        return np.asarray(~(np.isnan(self.side[rows]) & np.isnan(self.target[rows])))

    def opposite(self, where: Bools | bool = True) -> "CallValues":
        """The opposite calls, in the rows that `where` marks."""
        probability = np.where(where, (1 - self.probability).round(12), self.probability)
        return replace(self, side=np.where(where, -self.side, self.side), probability=probability)


@dataclass(frozen=True, eq=False)
class Cells:
    """A column's words: each row's `side`, or else NaN. `rest` is the sheet without them."""

    at: int
    side: Floats
    kinds: frozenset[WordKind]
    filled: int
    rest: Sheet

    @property
    def header(self) -> str:
        """The column's name."""
        return self.rest.headers[self.at]

    @cached_property
    def are_words(self) -> bool:
        """Whether most filled cells are words for a call."""
        return 2 * int((~np.isnan(self.side)).sum()) > self.filled and not self.are_numbers

    @cached_property
    def are_numbers(self) -> bool:
        """Whether it holds numbers, with words only for no call."""
        has_others = not is_blank(self.rest.columns[self.at]).all()
        has_sides = bool((np.abs(self.side) == 1).any())
        return has_others and not has_sides and holds_numbers(self.rest, self.at)


def cells_of(sheet: Sheet, column: int, vocabulary: Vocabulary) -> Cells:
    """Find the words of a column."""
    codes, distinct = sheet.coded(column)
    # A column with so many values holds numbers or free text. Only its short words are looked up.
    is_tried = np.ones(len(distinct), bool)
    if len(distinct) > 1_000:
        is_tried = np.array(pc.match_substring_regex(distinct, r"^\D{1,40}$"), bool)
    words = vocabulary.words_of(distinct.filter(is_tried).to_pylist())
    sides = np.full(len(distinct), np.nan)
    sides[is_tried] = [word.side if word else np.nan for word in words]
    side, rest = sides[codes], sheet
    if any(words):
        texts = sheet.columns[column].cast(pa.string()).fill_null("")
        rest = sheet.with_column(column, pc.if_else(pa.array(np.isnan(side)), texts, ""))
    filled = int((~np.isnan(sides) | ~is_blank(distinct))[codes].sum())
    return Cells(column, side, frozenset(w.kind for w in words if w and w.side), filled, rest)


def numbers_in(cells: Cells, is_dated: Bools, dates: int, decimal: str | None) -> Floats:
    """The numbers of a column's dated rows, and NaN in the others."""
    return read_numbers(cells.rest, {cells.at: is_dated}, [dates], decimal)[0][cells.at]


def from_words(cells: Cells, is_dated: Bools) -> CallValues:
    """A column that calls in words may hold nothing else, since a slip would change the score."""
    column = cells.rest.columns[cells.at]
    is_other = is_dated & ~is_blank(column)
    if is_other.any():
        others = pc.unique(column.filter(is_other)).cast(pa.string())[:MOST_WORDS_SHOWN]
        texts = json.dumps([text[:120] for text in others.to_pylist()], ensure_ascii=False)
        raise InputError(
            f"{cells.rest.place(cells.at, is_other.argmax())}, which is no call that updown knows. "
            'Correct it, or name another column with columns = { call = "HEADER" }. Or paste this '
            "under [[calls]] in a study, and move each word that is a call to its side: "
            f"words = {{ up = [], down = [], neutral = {texts} }}"
        )
    unstated = np.full(len(cells.side), np.nan)
    return CallValues(cells.side, unstated, unstated, kinds=cells.kinds)


def from_numbers(
    cells: Cells, numbers: Floats, options: CallOptions, others_sign: bool
) -> CallValues:
    """The calls of a column of numbers, whose meaning is given or follows from all of them.

    `others_sign` says that another caller of the file writes -1 for down.
    """
    unstated = np.full(len(numbers), np.nan)
    found = numbers[~np.isnan(numbers)]

    def sides(side: Floats, taken_as: str) -> CallValues:
        return CallValues(np.where(cells.side == 0, 0.0, side), unstated, unstated, taken_as)

    if not len(found):
        return sides(unstated, "no calls")
    _refuse_contradiction(cells, found, options)
    if (middle := options.midpoint) is not None:
        return sides(np.sign(numbers - middle), f"up above {middle:g} and down below it")
    meaning = options.numbers or _meaning(cells, found, others_sign)
    if meaning == "price":
        return replace(sides(unstated, "prices, up if above the starting close"), target=numbers)
    if meaning == "signed":
        return sides(np.sign(numbers), "up above zero and down below it")
    if np.isin(found, (0, 1)).all():
        return replace(sides(2 * numbers - 1, ""), kinds=frozenset({"answer"}))
    stated = probabilities_in(cells, numbers)
    read = sides(np.sign(stated - 0.5), "probabilities, up above one half")
    return replace(read, probability=stated, kinds=frozenset({"answer"}))


def probabilities_in(cells: Cells, numbers: Floats) -> Floats:
    """Fractions or percentages, as fractions."""
    scale = 100 if _has_percents(cells) or (numbers > 1).any() else 1
    is_impossible = (numbers < 0) | (numbers > scale)
    if is_impossible.any():
        place = cells.rest.place(cells.at, is_impossible.argmax())
        raise InputError(f"{place}, which is no probability. Correct it.")
    return (numbers / scale).round(12)


def chance_of_up(stated: Floats, header: str, side: Floats) -> Floats | None:
    """What a probability beside each call says of a rise, or None if the two do not show it.

    calls      probability   it is that of     so up has
    up, down   0.7, 0.2      up                0.7, 0.2
    up, down   0.7, 0.8      the call itself   0.7, 0.2
    """
    said, opposite = header_side(header), (1 - stated).round(12)
    if said:
        return {"up": stated, "down": opposite}.get(said)
    for chance in (stated, np.where(side < 0, opposite, stated), opposite):
        if not (side * (chance - 0.5) < 0).any():
            return chance
    return None


def facing_up(values: CallValues, header: str, is_reversed: bool | None) -> CallValues:
    """Turn round what the header plainly says of a fall. Where it is not plain, ask."""
    said = header_side(header)
    are_answers = values.kinds == {"answer"}
    if said == "down" and are_answers:
        taken_as = values.taken_as and "probabilities of a fall, down above one half"
        return replace(values.opposite(), taken_as=taken_as, is_turned=True)
    could_turn = are_answers or bool(values.taken_as and np.isnan(values.target).all())
    if said in ("down", "unclear") and could_turn and is_reversed is None:
        raise InputError(
            f"the header {quoted(header)} suggests that a high value or a yes means down. "
            f"{IN_A_STUDY} set reversed = true if it does, and reversed = false if it means up."
        )
    return values


def _has_percents(cells: Cells) -> bool:
    return any("%" in text for text in cells.rest.coded(cells.at)[1][:200].to_pylist())


def look_like_probabilities(cells: Cells, found: Floats) -> bool:
    """Whether numbers lie between 0 and 1, or 0% and 100%, and around the middle."""
    scale = 100 if _has_percents(cells) else 1
    is_central = np.median(found) >= scale / 4 and scale / 2 < found.max() <= scale
    return bool(is_central and found.min() >= 0 and not header_words(cells.header) & _RETURN_WORDS)


def _extent(cells: Cells, found: Floats) -> str:
    return f"the column {quoted(cells.header)} runs from {found.min():,g} to {found.max():,g}"


def _meaning(cells: Cells, found: Floats, others_sign: bool) -> str:
    if says_probability(cells.header):
        return "probability"
    if found.min() < 0:
        return "signed"
    if np.isin(found, (0, 1)).all():
        if found.max() == 0 and "-" in cells.rest.coded(cells.at)[1].to_pylist():
            raise InputError(
                f"the column {quoted(cells.header)} has only - and 0, so either could be down. "
                f'{IN_A_STUDY} set words = {{ down = ["-"], neutral = ["0"] }} if - is.'
            )
        if others_sign and found.min() == 0:
            raise InputError(
                f"the column {quoted(cells.header)} has 1 and 0, while another has -1 for down, so "
                f'its 0 could be down or no call. {IN_A_STUDY} set numbers = "signed" if it is no '
                "call. If it is down, write it as -1."
            )
        return "probability"
    if look_like_probabilities(cells, found):
        return "probability"
    raise InputError(f"{_extent(cells, found)}, which does not show what is up. {_ASK_NUMBERS}")


def _refuse_contradiction(cells: Cells, found: Floats, options: CallOptions) -> None:
    """Refuse a stated reading under which the numbers could only ever make one call."""
    low, high, words = found.min(), found.max(), header_words(cells.header)
    if options.midpoint is not None:
        if len(found) >= ENOUGH_TO_JUDGE and not low <= options.midpoint <= high:
            raise InputError(
                f"{_extent(cells, found)}, so midpoint = {options.midpoint:g} lies outside it. Set "
                "midpoint to the number that stands for no view."
            )
        return
    if np.isin(found, (0, 1)).all():
        return
    is_bare = not _has_percents(cells)
    if options.numbers == "signed":
        are_levels = is_bare and np.median(found) >= 1 and not words & _RETURN_WORDS
        is_contradicted = low >= 0 and (are_levels or look_like_probabilities(cells, found))
    elif options.numbers == "probability":
        are_levels = is_bare and (1 < high <= 10 or (high > 1 and bool(words & _LEVEL_WORDS)))
        is_contradicted = are_levels and not says_probability(cells.header)
    else:
        is_contradicted = False
    if is_contradicted:
        raise InputError(
            f'{_extent(cells, found)}, which does not fit numbers = "{options.numbers}". '
            + _ASK_NUMBERS
        )
