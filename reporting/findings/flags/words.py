"""All that is said about one flag."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from updown.models.results import Figures

Wording = Callable[[Figures], str]


def fixed(sentence: str) -> Wording:
    """A wording that needs no figures."""
    return lambda _: sentence


@dataclass(frozen=True)
class FlagWords:
    """`flagged` words the raised flag, and `title` names it in a few words.

    A flag that a check raises also has the check's other outcomes, and its `limit`: what it
    cannot see. `doubt` completes "These results cannot be relied on: ...", and `ask` completes
    "Ask for ...". `remedy` tells the study's author what clears the flag, and is kept off the
    committee's pages. `in_total` words the figures of several assets together, where they add up.
    """

    title: str
    flagged: Wording
    passed: Wording = fixed("Nothing was found.")  # noqa: RUF009
    not_applicable: str = ""
    limit: str = ""
    doubt: str = ""
    ask: str = ""
    remedy: str = ""
    in_total: Callable[[Mapping[str, Figures]], str] | None = None
