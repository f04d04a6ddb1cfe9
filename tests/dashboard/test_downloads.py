import csv
import io

import pytest
from werkzeug.http import parse_options_header

import updown
from tests.dashboard.viewing import FORMULA, MARKUP, Shown, client_of, gather


def rows_of(client, link):
    response = client.get(link.removeprefix("."))
    assert response.status_code == 200, link
    assert response.headers["Content-Disposition"].startswith("attachment")
    return list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"))))


def test_a_table_s_numbers_go_out_unrounded(client, price_run):
    rows = rows_of(client, f"/table.csv?run={price_run.folder.name}&on=models&table=scores")
    models = price_run.record.assets[0].models.values()
    assert [float(row["Error"]) for row in rows[1:]] == [model.error_rate for model in models]
    assert [float(row["Edge"]) for row in rows[1:]] == [100 * model.edge for model in models]


@pytest.mark.parametrize(
    "link",
    [
        "?",
        "blocks?block=2021-01&",
        "calendar?",
        "models?",
        "data?",
        "checks?",
        "history?against={}&",
    ],
)
def test_every_table_has_a_csv_of_its_rows(client, retried_runs, link):
    before, after = (run.folder.name for run in retried_runs)
    shown = Shown(client, f"{link.format(before)}run={after}")
    links = [a["href"] for a in shown.find("A") if a["href"].startswith("./table.csv")]
    sizes = [len(grid["rowData"]) for grid in shown.find("AgGrid")]
    assert [len(rows_of(client, link)) for link in links] == sizes != []


def name_of(client, link):
    return parse_options_header(client.get(link).headers["Content-Disposition"])[1]["filename"]


def test_a_file_is_named_for_what_it_holds(client, many_asset_run):
    run = many_asset_run.folder.name
    block = many_asset_run.detail(many_asset_run.record.assets[1]).blocks[-1].name
    one_block = f"blocks?asset=BBB&model=knn&block={block}&"
    for page, key, name in (
        ("?", "assets", "all assets assets"),
        ("blocks?model=knn&", "blocks", "all assets knn blocks"),
        (one_block, "blocks", "BBB blocks"),
        (one_block, f"calls-{block}", f"BBB knn calls-{block}"),
    ):
        link = Shown(client, f"{page}run={run}").download(key)
        assert name_of(client, link) == f"{run} {name}.csv"


def test_a_link_to_a_validation_block_serves_no_other_block_s_calls(client, price_run):
    first, *_, last = price_run.detail(price_run.record.assets[0]).blocks
    assert (first.role, last.role) == ("validation", "test")
    page = f"blocks?run={price_run.folder.name}&block="
    link = Shown(client, page + last.name).download(f"calls-{last.name}")
    assert rows_of(client, link)[0]["Date"] == str(last.first)
    for asked in (first.name, "absent"):
        assert "Every call" not in Shown(client, page + asked).text
        for changed in (link.replace(last.name, asked), link.replace(last.name, asked, 1)):
            assert client.get(changed).status_code == 404


def test_a_download_is_of_the_run_on_screen_even_after_a_later_one_arrives(tmp_path, monthly_runs):
    client = client_of(gather(tmp_path, monthly_runs[0]))
    link = Shown(client).download("summary")
    before = rows_of(client, link)
    gather(tmp_path, monthly_runs[2])
    assert rows_of(client, link) == before != rows_of(client, Shown(client).download("summary"))


def test_the_pack_of_every_kind_of_run_verifies(client, every_run, tmp_path):
    (tmp_path / "pack.pdf").write_bytes(client.get("/pack.pdf").data)
    studies = {run.record.study for run in every_run}
    assert len(updown.verify(tmp_path / "pack.pdf").proved) == len(studies) + 1


def test_a_formula_in_a_name_stays_text(client, awkward_run):
    rows = rows_of(client, f"/table.csv?run={awkward_run.folder.name}&table=assets")
    assert {row["Asset"] for row in rows} == {f"'{FORMULA}", MARKUP}
    rows = rows_of(
        client, f"/table.csv?run={awkward_run.folder.name}&asset={FORMULA}&on=data&table=features"
    )
    assert rows[1]["Feature"] == f"'{FORMULA}"


def test_no_value_reaches_a_run_outside_the_folder(tmp_path, monthly_runs):
    inside, outside = monthly_runs[:2]
    client = client_of(gather(tmp_path / "runs", inside))
    secret = gather(tmp_path, outside) / outside.folder.name
    (tmp_path / "runs" / "linked").symlink_to(secret)
    for name in (f"../{secret.name}", str(secret), "linked", "..", "%00"):
        assert client.get(f"/report.pdf?run={name}").status_code == 404
        assert client.get(f"/table.csv?table=summary&run={name}").status_code == 404
        assert "29 January 2021" in Shown(client, f"?run={name}").context
    for path in ("/assets/../app.py", f"/{inside.folder.name}/run.json", "/table.csv?table=x"):
        assert client.get(path).status_code == 404

    report = tmp_path / "runs" / inside.folder.name / "report.pdf"
    report.unlink()
    assert "has no report.pdf" in Shown(client).text
    report.symlink_to(secret / "report.pdf")
    assert client.get(f"/report.pdf?run={inside.folder.name}").status_code == 409
