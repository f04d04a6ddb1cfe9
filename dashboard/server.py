"""Serving the dashboard with waitress."""

import contextlib
import errno
import gc
import logging
import os
import socket
import sys
from pathlib import Path
from typing import Any

import waitress
from flask import Flask

from updown.dashboard.access import read_access
from updown.dashboard.app import LARGEST_REQUEST, create_app, read_prefix
from updown.data.errors import InputError

# A browser holds up to six connections open, so waitress's 100 would stall the 17th viewer.
CONNECTIONS = 480
# Past 1 MB waitress would copy an answer to a temporary file, and Plotly's script has 5.
LARGEST_SCRIPT = 8 * 2**20


def serve(folder: Path, host: str, port: int) -> None:
    """Show the runs in `folder` until Ctrl-C."""
    access, prefix = read_access(os.environ, host), read_prefix(os.environ)
    with contextlib.suppress(KeyboardInterrupt), listen(host, port) as listener:
        server = create_server(create_app(folder, access, prefix), listener)
        gc.freeze()  # An early viewer would otherwise wait while all the imports are swept.
        name = f"[{host}]" if ":" in host else host
        address = f"http://{name}:{listener.getsockname()[1]}{prefix}"
        print(f"The dashboard is at {address} (Ctrl-C stops it).", file=sys.stderr, flush=True)
        try:
            server.run()
        finally:
            server.close()


def listen(host: str, port: int) -> socket.socket:
    """A socket that listens at this address. Port 0 takes any free port."""
    if not 0 <= port <= 65_535:
        raise InputError(f"Port {port} does not exist. Give --port a number up to 65535.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use. Stop the program that has it, or choose another "
                "with --port."
            ) from error
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port."
        ) from error


def create_server(app: Flask, listener: socket.socket) -> Any:
    """A waitress server for the app, which its `run` method starts."""
    # Every page load queues a few requests, which waitress would report as a warning.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    return waitress.create_server(
        app,
        sockets=[listener],
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,
        max_request_body_size=LARGEST_REQUEST,
        outbuf_overflow=LARGEST_SCRIPT,
        ident="updown",
    )
