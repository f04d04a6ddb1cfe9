import numpy as np
import pandas as pd
import pytest

from benchmarks.callers import record_of
from tests.support import random_prices
from updown.data.assets import ReadOptions
from updown.data.errors import InputError
from updown.data.examples import Recipe
from updown.data.reading import read_assets
from updown.models.callers.call_outcomes import outcomes_only
from updown.models.callers.placing import Timing
from updown.models.callers.price_targets import with_sides

RESTATED = random_prices(300)["close"]
SPLITS = pd.Series(np.where(np.arange(300) == 200, 4.0, 0.0), RESTATED.index)
TRADED = RESTATED * np.where(np.arange(300) < 200, 4, 1)
ADJUSTED = RESTATED * np.where(np.arange(300) < 100, 0.93, 1)
IS_UP = np.random.default_rng(0).random(30) < 0.5
FILES = {
    "raw and adjusted": {"Close": TRADED, "Adj Close": ADJUSTED},
    "Yahoo": {"Close": RESTATED, "Adj Close": ADJUSTED, "Stock Splits": SPLITS},
    "CRSP": {"PRC": TRADED, "CFACPR": TRADED / RESTATED},
}


def sides(folder, columns, basis):
    pd.DataFrame(columns).to_csv(folder / "prices.csv")
    [asset] = read_assets(folder / "prices.csv", ReadOptions()).assets
    targets = basis[::10] * np.where(IS_UP, 1.04, 0.96)
    calls = record_of(targets.index, IS_UP).assign(call="target", target=targets)
    return with_sides(calls, asset, outcomes_only(asset, [], Recipe()), Timing())["call"]


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("basis", [TRADED, RESTATED], ids=["as issued", "restated"])
def test_a_target_is_compared_with_the_close_on_its_own_scale(tmp_path, file, basis):
    assert (sides(tmp_path, FILES[file], basis) == np.where(IS_UP, "up", "down")).all()


def test_forecasts_of_the_adjusted_close_are_compared_with_that(tmp_path):
    assert (sides(tmp_path, FILES["Yahoo"], ADJUSTED) == np.where(IS_UP, "up", "down")).all()


@pytest.mark.parametrize(
    "basis", [TRADED, RESTATED * np.where(np.arange(300) < 50, 1.5, 1), RESTATED / 100]
)
def test_targets_on_a_scale_that_the_prices_lack_are_refused(tmp_path, basis):
    with pytest.raises(InputError, match="times the close"):
        sides(tmp_path, {"Close": RESTATED}, basis)
