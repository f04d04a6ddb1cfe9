"""Reviewers' decisions. They stand in the ledger's chain, change no run, and are no attempt."""

from collections.abc import Sequence
from pathlib import Path

from updown.study.format.ledger_entry import Review
from updown.study.format.looks import Look
from updown.study.ledger.chain import lost_lines, read_ledger
from updown.study.ledger.lines import Line, gaps_in


def _is_same_study(one: Look, other: Look) -> bool:
    """By its name or by its attempts, so that a new name sheds no rejection."""
    attempts = ({asset.attempt for asset in look.assets} for look in (one, other))
    return one.study == other.study or next(attempts) == next(attempts)


class Reviews:
    """The decisions in a ledger's `lines`, and in those that it has `lost`.

    `standing` has the newest on each run, and `looks` each run's look, by the hash of its line.
    """

    def __init__(self, lines: Sequence[Line], lost: Sequence[Line] = ()) -> None:
        self.is_complete, every = not lost, [*lines, *lost]
        self.looks = {line.key: line.look for line in every if line.look}
        decisions = [(line.key, line.review) for line in every if line.review]
        # Merged ledgers are not in order of time. Within one chain, a tie goes to the later line.
        decisions.sort(key=lambda pair: pair[1].decided)
        newest = {review.run_line: (key, review) for key, review in decisions}
        doubted = {key for keys in gaps_in(lines).values() for key in keys}
        self.standing = {run: review for run, (key, review) in newest.items() if key not in doubted}

    @classmethod
    def of_folder(cls, out: Path) -> "Reviews":
        """The decisions in a runs folder today."""
        lines = read_ledger(out)
        return cls(lines, lost_lines(out, lines))

    def on(self, line: str, run: str) -> Review | None:
        """The decision on the run of this line and id. No approval counts while lines are lost.

        The same run, made again, has the same id and another line. A rejection goes with the id.
        """
        found = [
            review
            for review in self.standing.values()
            if review.run_line == line or (review.run == run and review.decision == "rejected")
        ]
        newest = max(found, key=lambda review: review.decided, default=None)
        return newest if newest and (self.is_complete or newest.decision == "rejected") else None

    def carried_to(self, look: Look) -> Review | None:
        """The study's last rejection of an earlier report, unless a later one was approved."""
        related = [
            (self.looks[line].opened, review)
            for line, review in self.standing.items()
            if line in self.looks and _is_same_study(self.looks[line], look)
        ]
        approved = [made for made, review in related if review.decision == "approved"]
        rejections = [
            review
            for made, review in related
            if review.decision == "rejected"
            and made < look.opened
            and not any(made < later for later in approved)
        ]
        return max(rejections, key=lambda review: review.decided, default=None)
