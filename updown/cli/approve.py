"""`updown approve`."""

import os
import sys
from getpass import getpass
from pathlib import Path

from updown.api.approving import Approval
from updown.api.approving import approve as record_decision
from updown.cli.terminal import Notes, show
from updown.data.errors import InputError, PasswordNeeded

# A command line is seen by other users of the machine, and is kept in the shell's history.
PASSWORD_VARIABLE = "UPDOWN_CERTIFICATE_PASSWORD"


def approve(
    runs: list[Path], by: str, comment: str | None, reject: bool, certificate: Path | None
) -> None:
    """Record a decision. A certificate's password comes from the environment, or is asked for."""

    def record(password: str | None) -> list[Approval]:
        return record_decision(runs, by, comment, reject, certificate, password, progress=Notes())

    password = os.environ.get(PASSWORD_VARIABLE)
    try:
        approvals = record(password)
    except PasswordNeeded as error:
        if password or not sys.stdin.isatty():
            advice = f"Set {PASSWORD_VARIABLE} to its password, or unset it and use a terminal."
            raise InputError(f"{error} {advice}") from error
        approvals = record(getpass("The certificate's password: "))
    show("\n".join(map(str, approvals)))
