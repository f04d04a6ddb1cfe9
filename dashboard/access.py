"""Who may see the dashboard: the rules, read from UPDOWN_* variables, and their enforcement."""

import hmac
import ipaddress
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from flask import Request, Response

from updown.data.errors import InputError

SHORTEST_PASSWORD = 8
HOW_TO_GUARD = (
    "Set UPDOWN_PASSWORD or UPDOWN_PASSWORD_FILE, or set UPDOWN_PROXY_AUTHENTICATES=true if "
    "a proxy that checks every viewer is the only way in."
)
_HOST_AND_PORT = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d{1,5})?")


@dataclass(frozen=True)
class Access:
    """How viewers are checked, and the host names besides loopback that they may ask for."""

    password: str | None = field(default=None, repr=False)
    proxy_authenticates: bool = False
    hosts: frozenset[str] = frozenset()

    @property
    def is_guarded(self) -> bool:
        """Whether something checks every viewer."""
        return self.password is not None or self.proxy_authenticates


def read_access(environment: Mapping[str, str], host: str | None) -> Access:
    """The rules for a server on `host`. None means that another program chooses the address."""
    hosts = _allowed_hosts(environment)
    access = Access(
        _password(environment),
        _proxy_authenticates(environment),
        frozenset(hosts if host is None else [*hosts, host.lower()]),
    )
    if access.is_guarded:
        return access
    if host is None:
        raise InputError(f"A WSGI server may show the runs to other machines. {HOW_TO_GUARD}")
    if not _is_loopback(host):
        raise InputError(f"Serving on {host!r} would show the runs to others. {HOW_TO_GUARD}")
    if outside := [name for name in hosts if not _is_loopback(name)]:
        raise InputError(
            f"UPDOWN_ALLOWED_HOSTS names {outside[0]}, which other machines reach. {HOW_TO_GUARD}"
        )
    return access


def refusal(access: Access, request: Request) -> Response | None:
    """The answer to a request that may not be served, or None if it may."""
    if not _is_allowed(access, _host_name(request.headers.get("Host", ""))):
        message = "This host name is not allowed. Add it to UPDOWN_ALLOWED_HOSTS."
        return Response(message, 400, mimetype="text/plain")
    if access.password is not None:
        given = (request.authorization.password if request.authorization else None) or ""
        if not hmac.compare_digest(given.encode(), access.password.encode()):
            challenge = {"WWW-Authenticate": 'Basic realm="updown", charset="UTF-8"'}
            message = "Enter the dashboard's password, with any user name."
            return Response(message, 401, challenge, mimetype="text/plain")
    return None


def _is_allowed(access: Access, name: str | None) -> bool:
    """A hostile page can point its own name at this machine, but never a bare address."""
    if name is None:
        return False
    is_address = _address(name) is not None
    return _is_loopback(name) or name in access.hosts or (access.is_guarded and is_address)


def _host_name(header: str) -> str | None:
    match = _HOST_AND_PORT.fullmatch(header.strip().lower())
    return (match[1] or match[2]) if match else None


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _allowed_hosts(environment: Mapping[str, str]) -> list[str]:
    names = []
    for entry in environment.get("UPDOWN_ALLOWED_HOSTS", "").replace(",", " ").split():
        if (name := _host_name(entry)) is None:
            raise InputError(
                f"UPDOWN_ALLOWED_HOSTS holds {entry!r}. List host names, such as "
                "updown.example.org, with no scheme, path or wildcard."
            )
        names.append(name)
    return names


def _proxy_authenticates(environment: Mapping[str, str]) -> bool:
    value = environment.get("UPDOWN_PROXY_AUTHENTICATES", "").strip().lower()
    if value not in ("true", "1", "false", "0", ""):
        raise InputError(f"UPDOWN_PROXY_AUTHENTICATES is {value!r}. Write true or false.")
    return value in ("true", "1")


def _password(environment: Mapping[str, str]) -> str | None:
    password, file = environment.get("UPDOWN_PASSWORD"), environment.get("UPDOWN_PASSWORD_FILE")
    if password is not None and file is not None:
        raise InputError("UPDOWN_PASSWORD and UPDOWN_PASSWORD_FILE are both set. Keep one.")
    if file is not None:
        try:
            password = Path(file).read_text(encoding="utf-8-sig").strip("\r\n")
        except (OSError, UnicodeDecodeError) as error:
            raise InputError(
                f"UPDOWN_PASSWORD_FILE names {file!r}, which is not a readable UTF-8 file. "
                "Correct the path or the file."
            ) from error
    if password is not None and (len(password) < SHORTEST_PASSWORD or not password.isprintable()):
        raise InputError(
            f"The password in {'UPDOWN_PASSWORD' if file is None else file} must be one line of "
            f"at least {SHORTEST_PASSWORD} characters. Choose another."
        )
    return password
