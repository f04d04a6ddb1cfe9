"""Who is let in. No test here opens a socket."""

import runpy

import pytest

from benchmarks.dashboard import page_request
from tests.dashboard.viewing import client_of
from updown.dashboard.access import Access, read_access
from updown.dashboard.app import read_prefix
from updown.data.errors import InputError

PASSWORD = "รหัส: open sesame"


@pytest.mark.parametrize("host", ["127.0.0.1", "127.0.0.2", "::1", "localhost", "LOCALHOST"])
def test_loopback_needs_no_password(host):
    assert not read_access({}, host).is_guarded


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "localhost.example.org", None])
def test_any_other_address_needs_a_password_or_a_proxy(host):
    for environment in ({}, {"UPDOWN_PROXY_AUTHENTICATES": "false"}):
        with pytest.raises(InputError, match="UPDOWN_PASSWORD"):
            read_access(environment, host)
    assert read_access({"UPDOWN_PASSWORD": PASSWORD}, host).password == PASSWORD
    assert read_access({"UPDOWN_PROXY_AUTHENTICATES": "true"}, host).is_guarded


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"UPDOWN_PASSWORD": ""}, "at least 8"),
        ({"UPDOWN_PASSWORD": "two long\nlines"}, "one line"),
        ({"UPDOWN_PASSWORD": PASSWORD, "UPDOWN_PASSWORD_FILE": "x"}, "both set"),
        ({"UPDOWN_PASSWORD_FILE": "no-such-file"}, "no-such-file"),
        ({"UPDOWN_PROXY_AUTHENTICATES": "maybe"}, "true or false"),
        ({"UPDOWN_ALLOWED_HOSTS": "*"}, "wildcard"),
        ({"UPDOWN_ALLOWED_HOSTS": "updown.example.org"}, "which other machines reach"),
    ],
)
def test_a_bad_setting_is_refused_even_on_loopback(environment, message):
    with pytest.raises(InputError, match=message):
        read_access(environment, "127.0.0.1")


def test_a_prefix_must_be_a_plain_path():
    with pytest.raises(InputError, match="plain path"):
        read_prefix({"UPDOWN_URL_PREFIX": "/a/../<b>"})


def test_a_password_file_may_come_from_notepad(tmp_path):
    (tmp_path / "password").write_bytes(f"{PASSWORD}\r\n".encode("utf-8-sig"))
    access = read_access({"UPDOWN_PASSWORD_FILE": str(tmp_path / "password")}, "127.0.0.1")
    assert access.password == PASSWORD
    assert PASSWORD not in repr(access)


@pytest.mark.parametrize(
    ("host", "when_open", "when_guarded"),
    [
        ("localhost:8050", 200, 200),
        ("[::1]:8050", 200, 200),
        ("192.0.2.7:8050", 400, 200),
        ("Updown.Example.org", 400, 200),
        ("other.example.org", 400, 400),
        ("127.0.0.1.example.org", 400, 400),
        ("localhost@example.org", 400, 400),
    ],
)
def test_the_host_header_is_checked(tmp_path, host, when_open, when_guarded):
    guarded = {
        "UPDOWN_PROXY_AUTHENTICATES": "1",
        "UPDOWN_ALLOWED_HOSTS": "a.test, updown.example.org",
    }
    for environment, status in (({}, when_open), (guarded, when_guarded)):
        client = client_of(tmp_path, read_access(environment, "127.0.0.1"))
        assert client.get("/_dash-layout", headers={"Host": host}).status_code == status


def test_the_password_guards_everything_but_health(price_run):
    client = client_of(price_run.folder, Access(PASSWORD))
    paths = ["/", "/blocks", "/_dash-layout", "/assets/base.css", "/table.csv?table=summary"]
    requests = [
        *({"path": path} for path in paths),
        {"path": f"/report.pdf?run={price_run.folder.name}"},
        {"path": "/_dash-update-component", "method": "POST", "json": page_request("/", "")},
    ]
    for request in requests:
        for auth, status in ((None, 401), (("a", "wrong"), 401), (("a", PASSWORD), 200)):
            with client.open(**request, auth=auth) as response:
                assert response.status_code == status, request
    assert client.get("/", headers={"Authorization": "Bearer x"}).status_code == 401
    assert client.get("/health").text == "OK"


def test_the_wsgi_entry_point_needs_a_guard(price_run, monkeypatch):
    monkeypatch.setenv("UPDOWN_RUNS", str(price_run.folder.parent))
    with pytest.raises(InputError, match="WSGI"):
        runpy.run_module("updown.dashboard.wsgi")
    monkeypatch.setenv("UPDOWN_PASSWORD", PASSWORD)
    client = runpy.run_module("updown.dashboard.wsgi")["application"].test_client()
    assert client.get("/").status_code == 401
    assert "Baseline" in client.get("/table.csv?table=summary", auth=("a", PASSWORD)).text


@pytest.mark.parametrize("prefix", ["/", "/updown/"])
def test_health_needs_no_host_and_nothing_else_goes_without_one(tmp_path, prefix):
    client = client_of(tmp_path, Access(PASSWORD), prefix)
    for host in ("", "probe.example.org"):
        assert client.get(f"{prefix}health", environ_overrides={"HTTP_HOST": host}).text == "OK"
        assert client.get(prefix, environ_overrides={"HTTP_HOST": host}).status_code == 400


def test_results_are_not_cached_framed_or_mixed_with_outside_code(client):
    headers = client.get("/table.csv?table=summary&study=planted").headers
    assert headers["Cache-Control"] == "no-store"
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


def test_a_large_or_compressed_request_is_refused(client):
    route = "/_dash-update-component"
    assert client.post(route, json=page_request("/", "x" * 70_000)).status_code == 413
    assert client.post(route, data=b"x", headers={"Content-Encoding": "gzip"}).status_code == 415
