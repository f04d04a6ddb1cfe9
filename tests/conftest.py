"""Real saved runs, shared by all tests. Copy one before changing it. Their PDFs are stand-ins."""

import gc
from datetime import date

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from tests.support import EVERY_MODEL, make_run, random_prices, run_file, signal_table
from tests.two_signal import STUDY, two_signal
from updown.reporting.pdf import render_pdf

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def as_frugal_as_the_command():
    """Tests run side by side, where spare threads and eager garbage searches only waste time."""
    gc.freeze()
    gc.set_threshold(100_000)
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def price_run(tmp_path_factory):
    """One random walk, every model, no-evidence."""
    folder = tmp_path_factory.mktemp("prices")
    entry = {"source": "A random walk"}
    return make_run(folder, {"walk": random_prices(300)}, entry=entry, models=EVERY_MODEL)


@pytest.fixture(scope="session")
def two_signal_run(tmp_path_factory):
    """A frozen KNN on a ready-made table, with the ladder."""
    folder = tmp_path_factory.mktemp("two_signal")
    two_signal().to_csv(folder / "two_signal.csv")
    (folder / "two_signal.toml").write_text(STUDY)
    return run_file(folder / "two_signal.toml", folder / "runs")


@pytest.fixture(scope="session")
def winning_run(tmp_path_factory):
    """A planted signal that beats the baseline."""
    entry = {"label": "up", "timing_checked": "Generated"}
    return make_run(tmp_path_factory.mktemp("win"), {"planted": signal_table()}, entry=entry)


@pytest.fixture(scope="session")
def many_asset_run(tmp_path_factory):
    """Three assets, and a fourth that is too short to evaluate."""
    frames = {name: random_prices(280, seed) for seed, name in enumerate(["AAA", "BBB", "CCC"])}
    return make_run(tmp_path_factory.mktemp("many"), frames | {"SHORT": random_prices(50, 9)})


@pytest.fixture(scope="session")
def monthly_runs(tmp_path_factory):
    """Three monthly runs of one study in one folder, oldest first."""
    folder, frames = tmp_path_factory.mktemp("monthly"), {"walk": random_prices(330, seed=5)}
    month_ends = [date(2021, 1, 29), date(2021, 2, 26), date(2021, 3, 31)]
    return [make_run(folder, frames, as_of=day) for day in month_ends]


@pytest.fixture(scope="session")
def overview_pdf(many_asset_run):
    return render_pdf(many_asset_run)
