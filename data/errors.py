"""The two ways a command fails on purpose."""


class InputError(Exception):
    """Bad input or usage (exit 2). Names the file, the row or key, what was found, what to do."""


class CheckFailed(Exception):
    """A verification or an audit found a difference (exit 1)."""
