"""A path to its cells. The content decides the format, since exports are often misnamed."""

import gzip
import io
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, cast

from updown.data.assets import ReadOptions
from updown.data.errors import InputError
from updown.data.notes import Note, counted
from updown.data.reading import limits
from updown.data.reading.parquet import read_parquet
from updown.data.reading.remarks import listed, quoted, setting
from updown.data.reading.reshaping import reshaped
from updown.data.reading.sheet import Sheet
from updown.data.reading.text import read_text
from updown.data.reading.workbook import OLD_WORKBOOK, ZIP, read_workbook
from updown.data.reading.xml_workbook import NAMESPACE

COLUMN_ROLES = ("date", "ticker", "open", "high", "low", "close", "adjusted", "value", "vintage")
GZIP, PARQUET = b"\x1f\x8b", b"PAR1"
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
NO_TABLE = re.compile(r"(?i)read.?me|licen[sc]e|checksum|\.(pdf|html?|md|json|xml|docx?)$")
REFUSED = {
    b"%pdf": "a PDF. Export the data as CSV",
    b"<?xml": "an XML file. Open it in a spreadsheet, and save it as .xlsx or CSV",
    b"<!doctype": "a web page, as a failed download leaves. Download the data again",
    b"<html": "a web page, as a failed download leaves. Download the data again",
}


@contextmanager
def opened(path: Path, options: ReadOptions) -> Iterator[Sheet]:
    """The file's cells. An InputError raised while they are in use gains the file's name."""
    check_path(path)
    hints: list[str] = []
    try:
        _check(options)
        limits.within(path.stat().st_size, limits.FILE_BYTES, "bytes")
        with path.open("rb") as file:
            sheet = _read(file, options)
        hints = [note.message for note in sheet.notes]
        yield reshaped(sheet)
    except InputError as error:
        raise type(error)(" ".join([f"{path.name}: {error}", *hints])) from None
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError):
        raise InputError(f"{path.name} is a damaged archive or workbook. Save it again.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def name_of(path: Path) -> str:
    """A file's name without its endings, as text even where the locale cannot spell it.

    >>> name_of(Path("exports/SET.csv.gz"))
    'SET'
    """
    stem = Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
    return stem.encode(errors="surrogateescape").decode(errors="replace")


def check_path(path: Path) -> None:
    """Refuse a path that is no file, and say why."""
    try:
        os.fsencode(path)
    except UnicodeEncodeError:
        raise InputError(
            f"{path} has letters that this locale's encoding, {sys.getfilesystemencoding()}, "
            "lacks. Set PYTHONUTF8=1, or rename the file."
        ) from None
    if not path.is_file():
        found = "is no file" if path.exists() else "does not exist"
        found = "is a folder" if path.is_dir() else found
        raise InputError(f"{path} {found}. Give the path of a CSV file, workbook or Parquet file.")


def _check(options: ReadOptions) -> None:
    for role in options.columns:
        if role not in COLUMN_ROLES:
            raise InputError(f"{role!r} is no column role. Use one of {', '.join(COLUMN_ROLES)}.")
    if options.decimal not in (None, ".", ","):
        raise InputError(f"decimal is {options.decimal!r}. It must be '.' or ','.")
    if options.horizon is not None and options.horizon < 1:
        raise InputError(f"horizon is {options.horizon}. It must be 1 or more.")


def _read(file: IO[bytes], options: ReadOptions, *, is_packed: bool = False) -> Sheet:
    start = file.read(2_048)
    file.seek(0)
    if NAMESPACE in start and re.search(rb"<(\w+:)?Workbook\b", start):
        return read_workbook(file, options)
    for signature, what in REFUSED.items():
        if start.lower().startswith(signature):
            raise InputError(f"it is {what}.")
    if is_packed and start.startswith((ZIP, OLD_WORKBOOK, PARQUET)):
        # These are read out of order, which a packed stream cannot do quickly.
        file = io.BytesIO(file.read(limits.WORKBOOK_BYTES + 1))
        limits.within(len(file.getvalue()), limits.WORKBOOK_BYTES, "unpacked bytes")
    is_zip = start.startswith(ZIP)
    if start.startswith(OLD_WORKBOOK) or (
        is_zip and WORKBOOK_PARTS & set(zipfile.ZipFile(file).namelist())
    ):
        return read_workbook(file, options)
    if start[257:262] == b"ustar" or (is_packed and start.startswith((ZIP, GZIP))):
        raise InputError("it is a tar archive, or an archive inside another. Unpack it.")
    if is_zip:
        return _read_member(zipfile.ZipFile(file), options)
    if start.startswith(GZIP):
        with gzip.open(file) as unpacked:
            return _read(cast("IO[bytes]", unpacked), options, is_packed=True)
    if options.sheet is not None:
        raise InputError("a sheet is named, but the file is no workbook. Leave the sheet out.")
    return read_parquet(file, options) if start.startswith(PARQUET) else read_text(file, options)


def _read_member(archive: zipfile.ZipFile, options: ReadOptions) -> Sheet:
    """The one table in a zip archive. `sheet` chooses among several."""
    names = [name for name in archive.namelist() if not name.endswith("/")]
    names = [name for name in names if not Path(name).name.startswith(".")]
    tables = [name for name in names if not NO_TABLE.search(name)]
    if options.sheet in names:
        tables, options = [options.sheet], replace(options, sheet=None)
    if len(tables) != 1:
        raise InputError(
            f"the archive holds {listed(names) or 'nothing'}, and not one table. "
            f"Choose one with {setting('sheet', 'FILE')}, or unpack it."
        )
    member = archive.getinfo(tables[0])
    limits.within(member.file_size, limits.FILE_BYTES, "unpacked bytes")
    if member.flag_bits & 1:
        raise InputError("the archive has a password. Unpack it.")
    with archive.open(member) as file:
        sheet = _read(file, options, is_packed=True)
    if len(names) == 1:
        return sheet
    message = f"Read {quoted(tables[0])}, and left out {counted(len(names) - 1, 'other file')}."
    return replace(sheet, notes=(*sheet.notes, Note("unused-files", message, len(names) - 1)))
