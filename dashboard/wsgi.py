"""The WSGI entry point, `updown.dashboard.wsgi:application`. UPDOWN_RUNS names the runs."""

import os
from pathlib import Path

from updown.dashboard.access import read_access
from updown.dashboard.app import create_app, read_prefix

application = create_app(
    Path(os.environ.get("UPDOWN_RUNS", "runs")),
    read_access(os.environ, host=None),
    read_prefix(os.environ),
)
