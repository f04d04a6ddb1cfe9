"""The way from a repair, or from a row that is not in the file, to its dates and its origin."""

import pandas as pd

from tests.dashboard.viewing import Shown, client_of
from tests.support import make_run, random_prices

PRICES = random_prices(340)


def test_every_date_that_the_benchmark_lacks_is_listed_and_counted_among_all_rows(tmp_path):
    lost = PRICES.index[30:330:25]
    random_prices(340, seed=1).drop(lost).to_csv(tmp_path / "index.csv")
    run = make_run(tmp_path, {"walk": PRICES}, target={"benchmark": {"path": "index.csv"}})
    client = client_of(tmp_path / "runs")
    cases = Shown(client, "data").table("repaired")
    listed = [row["Date or row"] for row in cases if row["Repair"] == "not-in-benchmark"]
    assert listed == [str(day.date()) for day in lost]
    block = run.detail(run.record.assets[0]).blocks[-2]
    rows = Shown(client, f"calendar?date={block.first}").table(f"rows-before-{block.name}")
    counts = {row["Use"]: int(row["Rows"]) for row in rows}
    assert counts["All rows"] == (PRICES.index < pd.Timestamp(block.first)).sum()
    assert counts["Nothing to compare with"] == (lost < pd.Timestamp(block.first)).sum()


def test_carried_rows_name_their_run_and_its_file(tmp_path):
    may = make_run(tmp_path, {"may": PRICES[:300]})
    june = make_run(tmp_path, {"june": PRICES[20:320]})
    make_run(tmp_path, {"july": PRICES[40:]})
    client = client_of(tmp_path / "runs")

    def repairs(link):
        return " ".join(
            row["What was found or done"] for row in Shown(client, link).table("repairs")
        )

    origin = f"20 earlier rows were taken from run {may.record.id}, which read them from may.csv."
    assert origin in repairs(f"data?run={june.record.id}")
    start = PRICES.index[20].date()
    origin = f"run {june.record.id}, which read june.csv and carried any rows before {start}."
    assert origin in repairs("data")
