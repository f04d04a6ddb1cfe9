"""The words and signs in which people write calls, and what a header says about its column."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from updown.data.call_records import DOWN, NEUTRAL, UP
from updown.data.reading.vendors import folded

SIDES = {UP: 1.0, DOWN: -1.0, NEUTRAL: 0.0}
# A "move" is one of the series itself. A "holding" is a view of what to own, so it is the opposite
# of the move where the series is a yield. An "answer" replies to the question in the header.
WordKind = Literal["move", "holding", "answer"]
_WORDS: dict[tuple[WordKind, str], str] = {
    ("move", UP): "up, higher, rise, rising, increase, ↑, ▲, ⬆",
    ("move", DOWN): "down, lower, fall, falling, decrease, decline, ↓, ▼, ⬇",
    ("move", NEUTRAL): """neutral, hold, flat, cash, sideways, unchanged, abstain, pass, no call,
        no view, no signal, no position, equal weight, weight, perform, performer, in line, n, ew,
        mw, not rated, nr, maintain, maintains, maintained, reiterate, reiterates, reiterated, →""",
    ("holding", UP): """buy, long, bullish, bull, positive, overweight, ow, outperform,
        outperformer, accumulate, add, upgrade, upgrades, upgraded""",
    ("holding", DOWN): """sell, short, bearish, bear, negative, underweight, uw, underperform,
        underperformer, reduce, downgrade, downgrades, downgraded""",
    ("answer", UP): "true, yes",
    ("answer", DOWN): "false, no",
}
# Each of these holds only in a file that has its first word: alone, "-" is a blank cell and "N" is
# neutral.
_SIGNS = {UP: ["+", "++", "+++"], DOWN: ["-", "--", "---"], NEUTRAL: ["0", "=", "o"]}
_LETTERS = {UP: ["y"], DOWN: ["n"]}
# Words before a grade that leave its side as it is.
_QUALIFIER = re.compile(
    r"^(market|mkt|sector|peer|strong(ly)?|moderate(ly)?|speculative|slight(ly)?|mild(ly)?|very"
    r"|weak|conviction|longterm|shortterm)"
)
_DASHES = str.maketrans("−–—", "---", " '\ufe0f")


@dataclass(frozen=True)
class Word:
    """`side` is 1 for up, -1 for down and 0 for neutral."""

    side: float
    kind: WordKind


def word_key(text: str) -> str:
    """What two spellings of a word share.

    >>> word_key("Equal-Weight"), word_key("A−"), word_key("+ +"), word_key("-1.5")
    ('equalweight', 'a-', '++', '-1.5')
    """
    plain = text.translate(_DASHES)
    if not any(map(str.isalpha, plain)):
        return plain
    return folded(plain) + plain[len(plain.rstrip("+-")) :]


def _table(words: Mapping[str, Sequence[str]], kind: WordKind) -> dict[str, Word]:
    return {
        word_key(text): Word(SIDES[call], kind) for call, texts in words.items() for text in texts
    }


_KNOWN = {
    word_key(text.strip()): Word(SIDES[call], kind)
    for (kind, call), texts in _WORDS.items()
    for text in texts.split(",")
}


class Vocabulary:
    """The known words and the user's `own`, in a file whose columns hold these distinct `texts`."""

    def __init__(self, own: Mapping[str, Sequence[str]], texts: Sequence[str]) -> None:
        self._own = _table(own, "holding")
        self._has_plus = bool({"+", "++", "+++"} & set(map(word_key, texts)))

    def words_of(self, texts: Sequence[str]) -> list[Word | None]:
        """What each of a column's distinct texts means, or None if it is no word for a call."""
        keys, table = [word_key(text) for text in texts], _KNOWN
        signs = _table(_SIGNS, "holding")
        if self._has_plus and not any(re.search("[1-9]", key) for key in keys):
            table = table | signs
        if "y" in keys:
            table = table | _table(_LETTERS, "answer")
        table = table | self._own
        return [table.get(key) or table.get(_QUALIFIER.sub("", key)) for key in keys]


@lru_cache(maxsize=4096)
def header_words(header: str) -> frozenset[str]:
    """The words of a header, however they are joined. A length of time is not a direction.

    >>> sorted(header_words("isDown_short-term (P)"))
    ['down', 'is', 'p', 'term']
    >>> sorted(header_words("FROMGRADE downgrade tomorrow"))
    ['downgrade', 'from', 'grade', 'tomorrow']
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header[:200]).casefold()
    spaced = re.sub(r"(short|long|sell|buy)[ _-]?(?=term|side|run|horizon)", "", spaced)
    return frozenset(part for word in re.findall(r"[^\W\d_]+", spaced) for part in _parts(word))


def _parts(word: str) -> list[str]:
    """The known words that were run together in this one, or else the word itself."""
    parts = _PART.findall(word)
    return parts if "".join(parts) == word else [word]


def word_set(text: str) -> frozenset[str]:
    """The words of a text, as a set to compare with `header_words`."""
    return frozenset(text.split())


UP_WORDS = word_set("up upside rise rises rising gain rally buy long bull bullish higher positive")
DOWN_WORDS = word_set(
    """down downside downturn fall falls falling decline declines drop drops crash sell selloff
    short bear bearish lower negative loss decrease correction drawdown"""
)
# A high value under one of these may well be meant as a warning.
_WARNINGS = word_set("risk recession stress fear hedge defensive danger warning contrarian inverse")
_NEGATIONS = word_set("no not non never without")
_PROBABILITY = re.compile(r"prob(a|s|ability|abilities)?|chances?|likelihood")
_OTHER_PARTS = word_set(
    """p is of to from old new current prior previous prev last call signal rating grade upgrade
    downgrade view forecast price target return actual prob proba probability chance"""
)
_PARTS = UP_WORDS | DOWN_WORDS | _WARNINGS | _NEGATIONS | _OTHER_PARTS
_PART = re.compile("|".join(sorted(_PARTS, key=len, reverse=True)))


def says_probability(header: str) -> bool:
    """Whether a header calls its numbers probabilities, as "Prob" and "P(up)" do."""
    words = header_words(header)
    is_short = "p" in words and bool(words & (UP_WORDS | DOWN_WORDS))
    return is_short or any(map(_PROBABILITY.fullmatch, words)) or "probab" in header.casefold()


def header_side(header: str) -> Literal["up", "down", "unclear"] | None:
    """Which way a high number or a "yes" points under this header, if it says.

    >>> [header_side(h) for h in ("Sell signal", "Buy/Sell", "P(no fall)", "Recession risk")]
    ['down', None, 'unclear', 'unclear']
    """
    words = header_words(header)
    is_up, is_down = bool(words & UP_WORDS), bool(words & DOWN_WORDS)
    if is_up and is_down:
        return None
    if (is_up or is_down) and words & _NEGATIONS:
        return "unclear"
    if is_up or is_down:
        return "up" if is_up else "down"
    return "unclear" if words & _WARNINGS and "on" not in words else None
