"""The wording that the readers' notes and errors share."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from numpy.typing import NDArray

from updown.data.errors import InputError
from updown.data.notes import Note, counted

EXAMPLES = 3
HOLDS_RETURNS = (
    "holds returns, not prices. To compound them, pass --returns percent or --returns fraction "
    '(in a study: returns = "percent"). Or list the file under [[series]].'
)


class Unusable(InputError):
    """One asset cannot be used, though the others of its file may be. Holds no path or price."""


def first_examples(items: Iterable[object]) -> tuple[str, ...]:
    """The first few items as text, where the rest would tell nothing more."""
    return tuple(map(str, islice(items, EXAMPLES)))


def all_cases(items: Iterable[object]) -> tuple[str, ...]:
    """Every item as text, for the note on a repair."""
    return tuple(map(str, items))


def remark(code: str, message: str, where: NDArray[Any], *, is_flag: bool = False) -> list[Note]:
    """A note about the dates in `where`, if there are any. `{rows}` becomes their count."""
    if not len(where):
        return []
    sentence = message.replace("{rows}", counted(len(where), "row"), 1)
    return [Note(code, sentence, len(where), all_cases(where), is_flag)]


def quoted(text: str) -> str:
    """A user's text, short and free of control characters."""
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def listed(names: Sequence[str], most: int = 12) -> str:
    """Quoted names with commas between them, cut off after `most`."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more


def setting(key: str, value: str) -> str:
    """An option in both its spellings.

    >>> print(setting("date_format", "%d/%m/%Y"))
    --date-format "%d/%m/%Y" (in a study: date_format = "%d/%m/%Y")
    """
    return f'--{key.replace("_", "-")} "{value}" (in a study: {key} = "{value}")'


def column_setting(role: str) -> str:
    """How to name the column for a role, as a flag and in a study."""
    return f'--column {role}=HEADER (in a study: columns = {{ {role} = "HEADER" }})'
