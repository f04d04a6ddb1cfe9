"""Loading the code that a study names, and saying what identifies it."""

import sys
from collections.abc import Mapping

from updown.data.errors import InputError
from updown.data.own_code import Copy, OwnCode
from updown.study.hashing import bytes_hash, file_hash, value_hash


def load_code(reference: str, saved: Mapping[str, OwnCode]) -> OwnCode:
    """Find the class or function in `file.py:name` or `package.module:name`, running its module.

    `saved` holds the code of a run that is being made again, by reference.
    """
    name = reference.rpartition(":")[2]
    if reference.startswith("__main__:"):
        raise InputError(
            f"{reference} lives only in this Python process, so a run could not keep it. Save it "
            f"in a file, and name it as in ideas.py:{name}."
        )
    try:
        copy = Copy(saved.get(reference) or OwnCode.read(reference))
        if not callable(copy.value):
            raise TypeError(f"{name} is neither a class nor a function")
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{reference} cannot be loaded: {type(error).__name__}: {error}. "
            "Write it as file.py:name, or as package.module:name if Python can import it."
        ) from error
    return copy.seen(was_called=False)


def identity_of(code: OwnCode) -> str:
    """For the ledger. It changes with the quant's own text, and not with a library's version."""
    if code.source is None:
        return code.label
    text = code.source + "".join(code.held).encode()
    return f"{code.name} {bytes_hash(text)[:16]}"


def effect_of(code: OwnCode) -> str:
    """For the ledger too: two texts of the quant's that agree in it are one attempt."""
    return "" if code.source is None else code.digest[:16]


def fingerprint_of(code: OwnCode) -> str:
    """For the cache. It also changes with an installed package's version or its module's text."""
    if code.source is not None:
        return f"{identity_of(code)} {code.uses}"
    home = code.home
    version = getattr(sys.modules[home.name.partition(".")[0]], "__version__", None)
    text = file_hash(home.path) if home.path.is_file() else None
    return value_hash([code.label, str(version), text, code.uses])
