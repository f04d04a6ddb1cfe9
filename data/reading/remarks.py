"""The wording that the readers' notes share."""

from collections.abc import Iterable
from itertools import islice

EXAMPLES = 3


def counted(count: int, noun: str) -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(1125, "row")
    ('1 row', '1,125 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_examples(items: Iterable[object]) -> tuple[str, ...]:
    return tuple(map(str, islice(items, EXAMPLES)))
