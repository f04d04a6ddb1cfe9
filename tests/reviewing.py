"""Decisions on runs whose PDFs are stand-ins, which `approve` would refuse to verify."""

from updown.reporting.findings.review import review_label
from updown.study.format.ledger_entry import Review
from updown.study.hashing import file_hash
from updown.study.ledger import chain
from updown.study.ledger.afterwards import afterwards
from updown.study.ledger.lines import next_time


def decide(run, decision="approved", comment=None, at=None):
    lines = chain.read_ledger(run.folder.parent)
    review = Review(
        decided=at or next_time(lines),
        run=run.record.id,
        run_line=run.record.ledger.hash,
        decision=decision,
        by="A reviewer",
        comment=comment,
        report_sha256=file_hash(run.path("report.pdf")),
    )
    chain.append(run.folder.parent, lines, review)


def label(run):
    """The decision on a run by today's ledger, without the name."""
    return review_label(afterwards(run)).removesuffix(" by A reviewer")
