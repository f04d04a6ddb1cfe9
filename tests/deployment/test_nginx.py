import gzip
import json
from urllib.parse import urljoin

import pytest

from benchmarks.dashboard import page_request
from tests.deployment.site import HOST


@pytest.mark.parametrize(
    ("typed", "meant"), [("/updown", "/updown/"), ("/updown/history/", "/updown/history")]
)
def test_a_redirect_keeps_tls_and_the_port(proxy, typed, meant):
    origin = f"https://{HOST}:{proxy.port}"
    response, _ = proxy.ask(typed)
    assert urljoin(origin + typed, response.headers["Location"]) == origin + meant
    assert proxy.ask(meant)[0].status == 200


def test_pages_and_downloads_need_the_password(proxy, price_run):
    run = f"run={price_run.folder.name}"
    page = json.dumps(page_request("/updown/blocks", f"?{run}"))
    requests = [
        {"path": "/updown/"},
        {"path": f"/updown/report.pdf?{run}"},
        {
            "path": "/updown/_dash-update-component",
            "body": page,
            "Content-Type": "application/json",
        },
    ]
    for request in requests:
        assert proxy.ask(**request, password=None)[0].status == 401
        assert proxy.ask(**request, password="wrong")[0].status == 401
        assert proxy.ask(**request)[0].status == 200


def test_another_host_name_is_refused(proxy):
    assert proxy.ask("/updown/", host="other.localhost")[0].status == 400


def test_scripts_arrive_compressed(proxy):
    _, content = proxy.ask("/updown/assets/navigation.js", **{"Accept-Encoding": "gzip"})
    assert b"dash_clientside" in gzip.decompress(content)
