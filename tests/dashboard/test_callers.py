import pandas as pd
import pytest

from tests.dashboard.viewing import Shown, client_of
from tests.outside_callers import calls_of, run_calls
from tests.support import random_prices

PRICES = {name: random_prices(150, seed) for seed, name in enumerate(["AAA", "BBB"])}
CALLS = pd.concat(calls_of(prices).assign(ticker=name) for name, prices in PRICES.items())


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """The second file lacks the call of 3 February on BBB."""
    folder = tmp_path_factory.mktemp("callers")
    run_calls(folder, CALLS, PRICES)
    run_calls(folder, CALLS[(CALLS.index != "2020-02-03") | (CALLS["ticker"] == "AAA")], PRICES)
    return client_of(folder / "runs")


def test_the_table_of_calls_can_be_searched_and_marks_the_rewritten_one(client):
    grids = Shown(client, "calendar").find("AgGrid")
    [grid] = [each for each in grids if each["id"] == "table-every-call"]
    searched = [column["headerName"] for column in grid["columnDefs"] if column.get("filter")]
    marked = [(r["c0"]["text"], r["c1"]["text"]) for r in grid["rowData"] if "aside" in r["c2"]]
    assert (searched, marked) == (["Made on", "Asset"], [("2020-02-03", "BBB")])


@pytest.mark.parametrize(("asset", "assets"), [("", 2), ("AAA", 1)])
def test_a_callers_block_opens_with_its_own_calls(client, asset, assets):
    rows = Shown(client, f"blocks?asset={asset}&block=2020-Q2").table("calls-2020-Q2")
    assert len(rows) == assets * len(PRICES["AAA"].loc["2020-04":"2020-06"])
