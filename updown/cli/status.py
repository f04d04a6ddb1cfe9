"""`updown status`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import updown
from updown.cli.terminal import show


def status_json(found: "updown.Status") -> dict[str, Any]:
    """What a scheduler reads. Dates are left for `json.dumps` to write as text."""
    studies = [asdict(each) | {"needs_attention": bool(each.attention)} for each in found.studies]
    return {"needs_attention": found.needs_attention, "studies": studies}


def status(folder: Path, as_json: bool) -> None:
    """Print where each study of a folder stands."""
    found = updown.status(folder)
    show(json.dumps(status_json(found), indent=1, default=str) if as_json else str(found))
