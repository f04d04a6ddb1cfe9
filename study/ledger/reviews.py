"""Reviewers' decisions. They stand in the ledger's chain, change no run, and are no attempt."""

from collections.abc import Sequence

from updown.study.format.looks import Review
from updown.study.ledger.chain import Line


def standing_reviews(lines: Sequence[Line]) -> dict[str, Review]:
    """The newest decision on each run, by the hash of the run's own line."""
    return {line.review.run_line: line.review for line in lines if line.review}
