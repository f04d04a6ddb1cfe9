"""How blocks are named wherever they are shown."""

from collections.abc import Iterable

from updown.models.results import BlockDates

PARTIAL_NOTE = "* A partial block: cut short, or with outcomes still to come."
ROLE_LABELS = {"validation": "Validation", "test": "Test"}


def block_labels(blocks: Iterable[BlockDates]) -> dict[str, str]:
    """Each block's name as it is shown, with partial blocks marked."""
    return {block.name: f"{block.name}*" if block.partial else block.name for block in blocks}


def with_partial_note(note: str, labels: Iterable[str]) -> str:
    """The note, followed by the meaning of the mark if any of the labels has it."""
    return f"{note} {PARTIAL_NOTE}" if any(label.endswith("*") for label in labels) else note
