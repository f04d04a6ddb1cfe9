"""The app on machines that are set up for other things, and at addresses typed by hand."""

import mimetypes
import os
import re

import pytest

from tests.dashboard.viewing import Shown, client_of


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DASH_COMPRESS", "true"),
        ("dash_compress", "true"),
        ("DASH_APP_NAME", "other"),
        ("DASH_REQUESTS_PATHNAME_PREFIX", "/other/"),
        ("DASH_ROUTES_PATHNAME_PREFIX", "/other/"),
        ("DASH_ASSETS_EXTERNAL_PATH", "https://other.example.org/"),
        ("DASH_MCP_ENABLED", "true"),
        ("DASH_DEBUG", "true"),
        ("FLASK_DEBUG", "true"),
    ],
)
def test_a_variable_meant_for_another_app_changes_nothing(tmp_path, monkeypatch, name, value):
    usual = files_named_by(client_of(tmp_path))
    monkeypatch.setenv(name, value)
    client = client_of(tmp_path)
    assert files_named_by(client) == usual
    assert "no run to show" in Shown(client).text
    assert not client.application.debug
    assert client.get("/_mcp").status_code == 404
    assert os.environ[name] == value


def files_named_by(client):
    return re.findall(r'(?:src|href)="([^"]+)"', client.get("/").text)


def test_scripts_and_styles_keep_their_types_whatever_the_system_says(tmp_path):
    for ending in (".js", ".css", ".svg"):
        mimetypes.add_type("text/plain", ending)
    client, types = client_of(tmp_path), set()
    for address in files_named_by(client):
        with client.get(address) as response:
            types.add(response.mimetype)
    assert types == {"text/javascript", "text/css", "image/svg+xml"}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("/updown", "/updown/"),
        ("/updown?study=a+b", "/updown/?study=a+b"),
        ("/Updown/", "/updown/"),
        ("/updown/history/?run=may", "/updown/history?run=may"),
        ("/updown//History", "/updown/history"),
        ("/updown/overview", "/updown/"),
    ],
)
def test_a_misspelt_page_redirects_without_naming_a_scheme_or_host(tmp_path, typed, meant):
    client = client_of(tmp_path, prefix="/updown/")
    assert client.get(typed).headers["Location"] == meant
    assert client.get(meant).status_code == 200


@pytest.mark.parametrize(
    "typed", ["/", "/updowns", "/updown/histroy", "/updown/a/b/", "/updown/<b>"]
)
def test_an_unknown_address_links_to_the_overview_of_the_same_study(tmp_path, typed):
    response = client_of(tmp_path, prefix="/updown/").get(f'{typed}?study="><b>')
    assert response.status_code == 404
    assert 'href="/updown/?study=%22%3E%3Cb%3E"' in response.text
    assert "does not imply portfolio profit" in response.text
    assert "<b>" not in response.text
