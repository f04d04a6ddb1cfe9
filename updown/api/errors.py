"""The system's failures, in the words of updown's own errors."""

import errno

from updown.data.errors import InputError


def system_error(error: OSError) -> InputError:
    """Name the file and the cause, and say what to do if the disk is full."""
    where = f"{error.filename}: " if error.filename else ""
    advice = " Free some space and try again." if error.errno == errno.ENOSPC else ""
    return InputError(f"{where}{error.strerror or error}.{advice}")
