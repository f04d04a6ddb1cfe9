"""What every call of the interface promises to the program that makes it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from updown.api.errors import system_error
from updown.data.own_code import copy_of
from updown.models.conditions import one_thread


@contextmanager
def as_guest() -> Iterator[None]:
    """Leave the process as it was found, and report a failure of the system as an `InputError`."""
    # Importing WeasyPrint makes Pillow accept cut-off images, in the whole process.
    accepts_cut_images = getattr(sys.modules.get("PIL.ImageFile"), "LOAD_TRUNCATED_IMAGES", False)
    try:
        with one_thread():
            yield
    except OSError as error:
        raise system_error(error) from error
    finally:
        copy_of.cache_clear()
        if pillow := sys.modules.get("PIL.ImageFile"):
            vars(pillow)["LOAD_TRUNCATED_IMAGES"] = accepts_cut_images
