"""The PDF that a member downloads says what the screen says."""

import updown as library
from tests.certificates import PASSWORD, write_keys
from tests.dashboard.viewing import Shown, client_of
from tests.reporting.papers import page_texts
from tests.reviewing import decide
from tests.support import make_run, random_prices

RIDGE = {"use": ["ridge"]}


def test_a_download_follows_the_review_and_still_verifies(tmp_path):
    run = make_run(tmp_path, {"walk": random_prices(220)}, pdf=True, models=RIDGE)
    client, query = client_of(tmp_path / "runs"), f"?run={run.folder.name}"

    def download(name):
        with client.get(f"/{name}{query}") as response:
            (tmp_path / "downloads").mkdir(exist_ok=True)
            (tmp_path / "downloads" / name).write_bytes(response.data)
            return response.status_code, response.data

    def is_signed_copy_offered():
        return f"./signed.pdf{query}" in [link["href"] for link in Shown(client).find("A")]

    assert download("report.pdf")[1] == run.path("report.pdf").read_bytes()
    keys, _ = write_keys(tmp_path / "keys")
    signed = library.approve(run.folder, "Ann", certificate=keys, password=PASSWORD).signed_copy
    assert (is_signed_copy_offered(), download("signed.pdf")[1]) == (True, signed.read_bytes())
    assert "Approved by Ann" in page_texts(download("report.pdf")[1])[0]
    decide(run, "rejected", "Wrong closes")
    assert (is_signed_copy_offered(), download("signed.pdf")[0]) == (False, 404)
    page_one = page_texts(download("report.pdf")[1])[0]
    for said in ("Rejected by A reviewer", "Wrong closes"):
        assert (said in page_one, said in Shown(client).text) == (True, True)
    assert "Wrong closes" in str(library.verify(tmp_path / "downloads/report.pdf"))


def test_history_cites_the_approval_that_stands_today(tmp_path):
    frames = [{n: random_prices(rows, s) for s, n in enumerate("AB")} for rows in (220, 240)]
    earlier, _ = (make_run(tmp_path, each, models=RIDGE) for each in frames)
    client = client_of(tmp_path / "runs")

    def cited():
        return ["has not seen" in Shown(client, f"history?asset={name}").text for name in ("", "A")]

    assert cited() == [False, False]
    decide(earlier)
    assert cited() == [True, True]
    decide(earlier, "rejected")
    assert cited() == [False, False]
