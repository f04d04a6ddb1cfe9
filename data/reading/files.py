"""A path to its cells. The content decides the format, since exports are often misnamed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from updown.data.assets import ReadOptions
from updown.data.errors import InputError
from updown.data.reading import limits
from updown.data.reading.parquet import read_parquet
from updown.data.reading.sheet import Sheet, with_whole_dates
from updown.data.reading.text import read_text
from updown.data.reading.workbook import read_workbook

COLUMN_ROLES = ("date", "ticker", "open", "high", "low", "close", "adjusted", "value", "vintage")
REFUSED = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password. Save it as .xlsx or CSV",
    b"\x1f\x8b": "compressed with gzip. Unpack it",
    b"%PDF": "a PDF. Export the data as CSV",
    b"<!DOCTYPE": "a web page, as a failed download leaves. Download the data again",
    b"<html": "a web page, as a failed download leaves. Download the data again",
}


@contextmanager
def opened(path: Path, options: ReadOptions) -> Iterator[Sheet]:
    """The file's cells. An InputError raised while they are in use gains the file's name."""
    if not path.is_file():
        found = (
            "is a folder" if path.is_dir() else "is no file" if path.exists() else "does not exist"
        )
        raise InputError(f"{path} {found}. Give the path of a CSV, xlsx or Parquet file.")
    try:
        _check(options)
        yield with_whole_dates(_read(path, options))
    except InputError as error:
        raise type(error)(f"{path.name}: {error}") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _check(options: ReadOptions) -> None:
    for role in options.columns:
        if role not in COLUMN_ROLES:
            raise InputError(f"{role!r} is no column role. Use one of {', '.join(COLUMN_ROLES)}.")
    if options.decimal not in (None, ".", ","):
        raise InputError(f"decimal is {options.decimal!r}. It must be '.' or ','.")
    if options.horizon is not None and options.horizon < 1:
        raise InputError(f"horizon is {options.horizon}. It must be 1 or more.")


def _read(path: Path, options: ReadOptions) -> Sheet:
    limits.within(path.stat().st_size, limits.FILE_BYTES, "bytes")
    with path.open("rb") as file:
        start = file.read(16)
    for signature, what in REFUSED.items():
        if start.lower().startswith(signature.lower()):
            raise InputError(f"it is {what}.")
    if start.startswith(b"PK\x03\x04"):
        return read_workbook(path, options)
    if options.sheet is not None:
        raise InputError("a sheet is named, but the file is no workbook. Leave the sheet out.")
    return read_parquet(path, options) if start.startswith(b"PAR1") else read_text(path, options)
