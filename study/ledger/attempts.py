"""The attempts in a ledger, and the number of tests that a look has to be corrected for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from updown.study.format.attempt_summary import Purpose
from updown.study.format.looks import AssetLook, Look, Ranges
from updown.study.old_formats.format_1_attempts import as_first_written, were_relatives

# The most telling purpose comes first.
PURPOSES: tuple[Purpose, ...] = ("test", "validation", "ladder")


@dataclass
class Attempt:
    """One identity on one market. `looks` maps each line that repeated it to its part there.

    `met` are the attempts that its looks found to be on the same market, and `ledger` holds all.
    """

    id: str
    ledger: Mapping[str, "Attempt"] = field(repr=False, compare=False)
    looks: dict[int, tuple[Look, AssetLook]] = field(default_factory=dict)
    ranges: Ranges = field(default_factory=dict)
    directions: str = ""
    met: set[str] = field(default_factory=set)

    @cached_property
    def relatives(self) -> set[str]:
        """The attempts that it has met, or that have met it."""
        return self.met | {other.id for other in self.ledger.values() if self.id in other.met}

    @property
    def first(self) -> tuple[Look, AssetLook]:
        """The look that opened it."""
        return next(iter(self.looks.values()))

    @property
    def has_first_line(self) -> bool:
        """Whether the line that its id names is at hand, as it need not be in an extract."""
        return self.id.startswith(f"{min(self.looks)}.")

    @property
    def latest(self) -> tuple[Look, AssetLook]:
        """Its newest look."""
        return next(reversed(self.looks.values()))

    @property
    def furthest(self) -> tuple[Look, AssetLook]:
        """Its newest look among those that tested up to the latest date."""
        never = (date.min, date.min)
        return max(reversed(self.looks.values()), key=lambda at: at[1].ranges.get("test", never)[1])

    @property
    def old_look(self) -> AssetLook | None:
        """Its newest look from before the ledger recorded which attempts are on one market."""
        return as_first_written(asset for _, asset in self.looks.values())

    def add(self, line: int, look: Look, asset: AssetLook) -> None:
        """Take in one more look."""
        self.looks[line] = (look, asset)
        self.met |= self.ledger.keys() & asset.same_data
        self.directions = max(self.directions, asset.directions, key=len)
        for purpose, (first, last) in asset.ranges.items():
            old_first, old_last = self.ranges.get(purpose, (first, last))
            self.ranges[purpose] = (min(first, old_first), max(last, old_last))

    def overlap(self, first: date, last: date) -> Purpose | None:
        """What it scored any of these dates for, if it did."""
        for purpose in PURPOSES:
            scored = self.ranges.get(purpose)
            if scored and scored[0] <= last and scored[1] >= first:
                return purpose
        return None

    def opening(self, first: date, last: date) -> int:
        """The line at which it first scored any of these dates."""
        for line, (_, asset) in self.looks.items():
            if any(start <= last and end >= first for start, end in asset.ranges.values()):
                return line
        return min(self.looks)


def attempts_in(looks: Sequence[Look | None]) -> dict[str, Attempt]:
    """The attempts by id, oldest first. `looks` has an entry for every line of the ledger."""
    attempts: dict[str, Attempt] = {}
    for line, look in enumerate(looks, 1):
        if look is None:
            continue
        for asset in look.assets:
            attempt = attempts.setdefault(asset.attempt, Attempt(asset.attempt, attempts))
            attempt.add(line, look, asset)
    return attempts


def on_same_data(attempts: Mapping[str, Attempt], own: Attempt) -> list[Attempt]:
    """The attempts on one market, `own` among them, oldest first."""
    old = own.old_look
    return [
        other
        for other in attempts.values()
        if other is own
        or other.id in own.relatives
        or (old and were_relatives(other.old_look, old))
    ]


def on_test_dates(
    attempts: Mapping[str, Attempt], asset: AssetLook
) -> list[tuple[Attempt, Purpose]]:
    """The attempts that scored any of an asset's test dates, its own included, and what for."""
    if "test" not in asset.ranges:
        return []
    return [
        (attempt, purpose)
        for attempt in on_same_data(attempts, attempts[asset.attempt])
        if (purpose := attempt.overlap(*asset.ranges["test"]))
    ]


def tries_on_test_dates(attempts: Mapping[str, Attempt], look: Look) -> set[str]:
    """The attempts that opened no test, and yet scored this look's test dates."""
    found = (each for asset in look.assets for each, _ in on_test_dates(attempts, asset))
    return {each.id for each in found if "test" not in each.ranges}


def family_size(attempts: Mapping[str, Attempt], look: Look) -> int:
    """Every model of every attempt that opened a test, or that scored this look's test dates."""
    counted = {attempt.id for attempt in attempts.values() if "test" in attempt.ranges}
    counted |= tries_on_test_dates(attempts, look) | (attempts.keys() & look.also_counted)
    return sum(len(attempts[each].first[1].models) for each in counted)


def is_pooled(look: Look) -> bool:
    """Whether the look judged several assets together, which format 1 never did."""
    first = look.assets[0]
    return len(look.assets) > 1 and "test" in first.ranges and first.identity.version > 1


def pooled_attempts(looks: Iterable[Look | None]) -> dict[frozenset[str], list[Look]]:
    """The looks at each set of assets' attempts, oldest first. Each set is a pooled attempt."""
    found: dict[frozenset[str], list[Look]] = {}
    for look in looks:
        if look and is_pooled(look):
            found.setdefault(frozenset(each.attempt for each in look.assets), []).append(look)
    return found


def pooled_family_size(looks: Iterable[Look | None]) -> int:
    """Every model of every pooled attempt."""
    return sum(
        len({model for asset in repeats[0].assets for model in asset.models})
        for repeats in pooled_attempts(looks).values()
    )
