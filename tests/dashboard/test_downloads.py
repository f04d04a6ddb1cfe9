import csv
import io

import pytest

from tests.dashboard.conftest import FORMULA, MARKUP
from tests.dashboard.viewing import Shown, client_of, gather


def rows_of(client, link):
    response = client.get(link.removeprefix("."))
    assert response.status_code == 200, link
    assert response.headers["Content-Disposition"].startswith("attachment")
    return list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"))))


def test_a_table_s_numbers_go_out_unrounded(client, price_run):
    rows = rows_of(client, f"/table.csv?run={price_run.folder.name}&table=summary")
    models = price_run.record.assets[0].models.values()
    assert [float(row["Error"]) for row in rows[1:]] == [model.error_rate for model in models]
    assert [float(row["Edge"]) for row in rows[1:]] == [100 * model.edge for model in models]


@pytest.mark.parametrize("link", ["?", "blocks?block=2021-01&", "models?", "history?against={}&"])
def test_every_table_has_a_csv_of_its_rows(client, retried_runs, link):
    before, after = (run.folder.name for run in retried_runs)
    shown = Shown(client, f"{link.format(before)}run={after}")
    links = [a["href"] for a in shown.find("A") if a["href"].startswith("./table.csv")]
    sizes = [len(grid["rowData"]) for grid in shown.find("AgGrid")]
    assert [len(rows_of(client, link)) for link in links] == sizes != []


def test_a_formula_in_a_name_stays_text(client, awkward_run):
    rows = rows_of(client, f"/table.csv?run={awkward_run.folder.name}&table=assets")
    assert {row["Asset"] for row in rows} == {f"'{FORMULA}", MARKUP}
    rows = rows_of(client, f"/table.csv?run={awkward_run.folder.name}&on=data&table=features")
    assert rows[1]["Feature"] == f"'{FORMULA}"


def test_no_value_reaches_a_run_outside_the_folder(tmp_path, monthly_runs):
    inside, outside = monthly_runs[:2]
    client = client_of(gather(tmp_path / "runs", inside))
    secret = gather(tmp_path, outside) / outside.folder.name
    (tmp_path / "runs" / "linked").symlink_to(secret)
    for name in (f"../{secret.name}", str(secret), "linked", "..", "%00"):
        assert client.get(f"/report.pdf?run={name}").status_code == 404
        assert client.get(f"/table.csv?table=summary&run={name}").status_code == 404
        assert Shown(client, f"?run={name}").chosen("run") == "2021-01-29"
    for path in ("/assets/../app.py", f"/{inside.folder.name}/run.json", "/table.csv?table=x"):
        assert client.get(path).status_code == 404

    report = tmp_path / "runs" / inside.folder.name / "report.pdf"
    report.unlink()
    assert "This run has no PDF" in Shown(client).text
    report.symlink_to(secret / "report.pdf")
    assert client.get(f"/report.pdf?run={inside.folder.name}").status_code == 409
