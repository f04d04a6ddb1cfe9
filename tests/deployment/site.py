"""Where the deployed dashboard is, and who may see it."""

import socket

# Firefox resolves this name itself, and updown does not take it for loopback.
HOST = "updown.localhost"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


VIEWER, PASSWORD = "member", "open-sesame"
