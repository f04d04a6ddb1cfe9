"""The files that a PDF carries, compressed on another core while its pages are laid out."""

import io
import zlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC
from typing import Any

from updown.study.format.run_json import Run

_BEST_COMPRESSION = 9


class Attachments:
    """Some files of a run, by name. Compressing them starts at once."""

    def __init__(self, run: Run, files: Mapping[str, bytes]) -> None:
        self._run, self._files = run, dict(files)
        thread = ThreadPoolExecutor(1)
        self._compressed = {
            content: thread.submit(zlib.compress, content, _BEST_COMPRESSION)
            for content in files.values()
        }
        thread.shutdown(wait=False)

    def listed(self, more: Mapping[str, bytes]) -> list[Any]:
        """These files and `more`, as WeasyPrint takes them: in order of name, as a PDF must."""
        from weasyprint import Attachment

        created = self._run.created.astimezone(UTC)
        return [
            Attachment(
                file_obj=io.BytesIO(content),
                name=name,
                description=f"{name} of run {self._run.id}",
                created=created,
                modified=created,
                relationship="Data",
            )
            for name, content in sorted({**self._files, **more}.items())
        ]

    def finish(self, document: Any, pdf: Any) -> None:
        """WeasyPrint's `finisher`: swap in the compressed files before it would compress them."""
        from pydyf import Stream

        for each in pdf.objects:
            is_file = isinstance(each, Stream) and each.extra.get("Type") == "/EmbeddedFile"
            if is_file and (compressed := self._compressed.get(each.stream[0])):
                each.stream, each.compress = [compressed.result()], False
                each.extra["Filter"] = "/FlateDecode"
