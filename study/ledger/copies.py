"""A copy of each of the ledger's lines, in a file that is named by the line's hash.

Restoring an older ledger, or copying another folder over this one, replaces the ledger. It takes
none of these files away, so the loss shows and can be mended.
"""

from collections.abc import Mapping
from pathlib import Path

from updown.study.store.runs_folder import replace_file
from updown.study.store.sharing import own_folder, share

COPIES_FOLDER = "ledger-lines"


def copies_in(out: Path) -> dict[str, Path]:
    """The file of each line that any account has kept in a runs folder, by the line's hash."""
    found = out.glob(f"{COPIES_FOLDER}*/{'?' * 64}.json")
    return {path.stem: path for path in sorted(found, key=str)}


def keep_copies(out: Path, texts: Mapping[str, bytes]) -> None:
    """Keep those of these lines, given by their hashes, that have no copy yet."""
    folder, kept = own_folder(out, COPIES_FOLDER), copies_in(out)
    for line_hash, text in texts.items():
        if line_hash not in kept:
            folder.mkdir(exist_ok=True)
            share(folder, out)
            replace_file(folder / f"{line_hash}.json", text + b"\n", is_shared=True)
