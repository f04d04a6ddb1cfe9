"""The two ways a command fails on purpose."""


class UpdownError(Exception):
    """Any error that updown raises on purpose."""


class InputError(UpdownError):
    """Bad input or usage (exit 2). Names the file, the row or key, what was found, what to do."""


class CheckFailed(UpdownError):
    """A verification or an audit found a difference (exit 1)."""


class PasswordNeeded(InputError):
    """A certificate file did not open with the password given, or with none."""
