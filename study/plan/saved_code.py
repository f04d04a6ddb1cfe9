"""A run's copies of the modules that own code imports and the files that it opens.

They keep their places beside each other, so that the code finds them again in a refit.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import TypeAdapter

from updown.data.file_watch import place_of
from updown.data.own_code import OwnCode, code_file
from updown.data.own_modules import OwnModule
from updown.study.format.run_json import Source
from updown.study.format.saved import Saved
from updown.study.hashing import bytes_hash

CODE_FOLDER, LAYOUT_FILE = "code", "code.json"


class CodeLayout(Saved):
    """Where in the run one entry's code lies, the folder that it ran in, and what it used.

    `modules` goes by name, and `copies` by the hash of the path that a file had.
    """

    path: str
    package: str
    working: str
    modules: dict[str, str]
    copies: dict[str, str]


_LAYOUTS = TypeAdapter(list[CodeLayout])


def _kept(code: OwnCode) -> dict[Path, str]:
    """The SHA-256 of each file to copy. A hidden one, such as `.env`, may hold a password."""
    own = [code.home] if code.source is not None else []
    kept = {each.path: bytes_hash(each.source) for each in (*own, *code.modules)}
    for file in code.files:
        apart = set(file.path.parts) - set(code.path.parts) - set(code.working.parts)
        if not any(part.startswith(".") for part in apart):
            kept[file.path] = file.sha256
    return kept


class CodeCopies:
    """The copies for the `codes` of a study: their `sources`, and where each one goes."""

    def __init__(self, codes: Sequence[OwnCode]) -> None:
        kept = {path: sha256 for code in codes for path, sha256 in _kept(code).items()}
        folders = [path.parent for path in kept]
        folders += [c.working for c in codes if any(c.working in f.path.parents for f in c.files)]
        self._shared = len(os.path.commonprefix([folder.parts for folder in folders]))  # noqa: RUF071
        self._base = Path(*folders[0].parts[: self._shared]) if folders else Path()
        named = {code.path for code in codes if code_file(code.label)}
        self.sources = [
            Source(
                role="module" if path.suffix == ".py" else "opened",
                file=path.name,
                saved_as=self._saved_as(path),
                sha256=sha256,
            )
            for path, sha256 in kept.items()
            if path not in named
        ]
        self.files = [(path, self._saved_as(path), sha256) for path, sha256 in kept.items()]
        self.layout = _LAYOUTS.dump_json([self._layout(code) for code in codes], indent=1)

    def _saved_as(self, path: Path) -> str:
        """Below the folder that all the files share, and without the name of the user."""
        if not path.is_relative_to(self._base) and self._shared:
            return CODE_FOLDER
        home, parts = Path.home(), [path.drive.strip(":\\"), *path.parts[1:]]
        if path.is_relative_to(home):
            parts[len(home.parts) - 1] = "user"
        return Path(CODE_FOLDER, *parts[self._shared :]).as_posix()

    def _layout(self, code: OwnCode) -> CodeLayout:
        copies = {place_of(str(path)): self._saved_as(path) for path in _kept(code)}
        for path in _kept(code):
            if path.drive == code.working.drive and not path.is_relative_to(code.working):
                copies[place_of(os.path.relpath(path, code.working))] = self._saved_as(path)
        return CodeLayout(
            path="" if code.source is None else self._saved_as(code.path),
            package=code.package,
            working=self._saved_as(code.working),
            modules={each.name: self._saved_as(each.path) for each in code.modules},
            copies=copies,
        )


@contextmanager
def restored_code(run: Path, references: Sequence[str]) -> Iterator[dict[str, OwnCode]]:
    """The code of a saved run by reference, among scratch copies, since it may write there."""
    if not (run / LAYOUT_FILE).is_file():
        yield {}
        return
    layouts = _LAYOUTS.validate_json((run / LAYOUT_FILE).read_bytes())
    with TemporaryDirectory() as scratch:
        if (run / CODE_FOLDER).is_dir():
            shutil.copytree(run / CODE_FOLDER, Path(scratch, CODE_FOLDER))
        pairs = zip(references, layouts, strict=True)
        yield {name: _restored(name, layout, Path(scratch)) for name, layout in pairs}


def _restored(reference: str, layout: CodeLayout, root: Path) -> OwnCode:
    module, _, name = reference.rpartition(":")
    path, working = root / layout.path, root / layout.working
    for folder in (path.parent, working):
        folder.mkdir(parents=True, exist_ok=True)
    if file := code_file(reference):
        module = path.name
        shutil.copyfile(file, path)
    return OwnCode(
        module,
        name,
        path.read_bytes() if layout.path else None,
        layout.package,
        path,
        working,
        copies=tuple((place, str(root / copy)) for place, copy in layout.copies.items()),
        modules=tuple(
            OwnModule(known, root / copy, (root / copy).read_bytes())
            for known, copy in layout.modules.items()
        ),
    )
