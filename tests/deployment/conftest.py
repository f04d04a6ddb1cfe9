"""The manual's nginx examples, set up as it writes them, but on free loopback ports.

These tests need nginx, Firefox and openssl. `make test-deployment` runs them.
"""

import http.client
import re
import ssl
import subprocess
import time
from base64 import b64encode
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.dashboard.viewing import served
from tests.deployment.site import HOST, PASSWORD, VIEWER, free_port
from tests.support import ROOT
from updown.dashboard.access import read_access
from updown.dashboard.app import read_prefix

MANUAL = (ROOT / "docs" / "deployment.md").read_text(encoding="utf-8")
AROUND_THE_SITE = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    include site.conf;
}
"""


@dataclass(frozen=True)
class Proxy:
    port: int
    certificate: Path

    def ask(self, path, password=PASSWORD, host=HOST, body=None, **headers):
        """The response and its content, over TLS that is checked against the certificate."""
        trust = ssl.create_default_context(cafile=self.certificate)
        connection = http.client.HTTPSConnection("127.0.0.1", self.port, context=trust)
        headers["Host"] = f"{host}:{self.port}"
        if password:
            headers["Authorization"] = (
                f"Basic {b64encode(f'{VIEWER}:{password}'.encode()).decode()}"
            )
        try:
            connection.request("POST" if body else "GET", path, body, headers)
            response = connection.getresponse()
            return response, response.read()
        finally:
            connection.close()


def localised(text, folder):
    text = text.replace("updown.example.org", HOST)
    return re.sub(r"/etc/(ssl|updown)/", lambda _: f"{folder}/", text)


def write_secrets(folder):
    (folder / "password").write_text(PASSWORD)
    (folder / "viewers").write_text(f"{VIEWER}:{{PLAIN}}{PASSWORD}\n")
    command = (
        "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -keyout updown.key -out updown.pem "
        f"-subj /CN={HOST} -addext subjectAltName=DNS:{HOST},IP:127.0.0.1"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)


@contextmanager
def nginx(folder, site):
    (folder / "nginx.conf").write_text(AROUND_THE_SITE)
    (folder / "site.conf").write_text(site)
    command = ["nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"]
    with subprocess.Popen(command) as process:
        try:
            # It writes this file once it listens.
            while not (folder / "nginx.pid").exists():
                assert process.poll() is None, (folder / "error.log").read_text()
                time.sleep(0.05)
            yield
        finally:
            process.terminate()


@pytest.fixture(scope="module", params=["updown checks the password", "nginx checks it"])
def proxy(request, tmp_path_factory, price_run):
    folder = tmp_path_factory.mktemp("nginx")
    write_secrets(folder)
    manual = localised(MANUAL, folder).partition("## Behind a TLS proxy")[2].partition("\n## ")[0]
    environment = dict(re.findall(r"^export (\w+)=(.*)", manual, re.M))
    site, sign_in = re.findall(r"^```nginx\n(.*?)^```", manual, re.S | re.M)
    if request.param == "nginx checks it":
        del environment["UPDOWN_PASSWORD_FILE"]
        environment["UPDOWN_PROXY_AUTHENTICATES"] = "true"
        site = site.replace("proxy_pass", f"{sign_in}proxy_pass")
    access, port = read_access(environment, "127.0.0.1"), free_port()
    with served(price_run.folder, access, read_prefix(environment)) as address:
        site, listens = re.subn("listen 443", f"listen 127.0.0.1:{port}", site)
        site, passes = re.subn("127.0.0.1:8050", urlsplit(address).netloc, site)
        assert listens == passes == 1
        with nginx(folder, site):
            yield Proxy(port, folder / "updown.pem")
