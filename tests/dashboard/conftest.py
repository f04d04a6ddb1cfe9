import shutil
import subprocess
import tomllib
from datetime import date

import pytest
import tomli_w
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.dashboard.browsing import Tab
from tests.dashboard.viewing import ACCENT, FORMULA, LONG_NAME, MARKUP, client_of, gather, served
from tests.support import make_run, random_prices, run_file, signal_table, write_study

PATIENCE_MS = 90_000
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="session")
def awkward_run(tmp_path_factory):
    """Two tables with markup and formulas wherever a user can write, and unvouched timing."""
    folder = tmp_path_factory.mktemp("awkward")
    names = {"signal": "<b>bold</b>", "noise": FORMULA}
    frames = {
        f"t{seed}": signal_table(seed=seed, accuracy=0.75).rename(columns=names) for seed in (0, 1)
    }
    path = write_study(folder, frames, entry={"label": "up", "source": MARKUP}, title=MARKUP)
    study = tomllib.loads(path.read_text(encoding="utf-8")) | {"name": "awkward & co"}
    study["data"][0]["name"], study["data"][1]["name"] = MARKUP, FORMULA
    path.write_text(tomli_w.dumps(study), encoding="utf-8")
    return run_file(path, folder / "runs")


@pytest.fixture(scope="session")
def planted_run(tmp_path_factory):
    """A win, in a study of its own."""
    frames, entry = (
        {"planted": signal_table(accuracy=0.75)},
        {"label": "up", "timing_checked": "Drawn"},
    )
    return make_run(tmp_path_factory.mktemp("planted"), frames, entry=entry, name="planted")


@pytest.fixture(scope="session")
def retried_runs(tmp_path_factory):
    """Five-row labels with a gap and a cap, then the same test again with another scaling."""
    folder, frames = tmp_path_factory.mktemp("retried"), {"walk": random_prices(320, seed=3)}
    shared = {
        "name": "retried",
        "target": {"horizon": 5},
        "calendar": {"gap": 2, "max_train_rows": 130},
    }
    return [
        make_run(folder, frames, features={"scale": scale}, **shared)
        for scale in ("standard", "minmax")
    ]


@pytest.fixture(scope="session")
def changing_universe(tmp_path_factory):
    """Two months of an organisation's study. The asset with the win, listed last, then leaves."""
    folder = tmp_path_factory.mktemp("universe")
    Image.new("RGB", (60, 20), ACCENT).save(folder / "logo.png")
    frames = {
        "AAA": signal_table(500, seed=1, accuracy=0.5),
        "BBB": signal_table(500, seed=2, accuracy=0.5),
        LONG_NAME: signal_table(500, seed=3, accuracy=0.8),
    }
    shared = {
        "name": "universe",
        "entry": {"label": "up", "timing_checked": "Drawn"},
        "models": {"use": ["knn", "ridge"], "knn": {"k": [9]}},
        "report": {"organisation": "Northfield Trustees", "logo": "logo.png", "accent": ACCENT},
    }
    first = make_run(folder, frames, as_of=date(2016, 10, 31), **shared)
    del frames[LONG_NAME]
    return [first, make_run(folder, frames, as_of=date(2016, 11, 30), **shared)]


@pytest.fixture(scope="session")
def caller_run(tmp_path_factory):
    """An outside caller and no model, on two of three assets."""
    folder = tmp_path_factory.mktemp("caller")
    frames = {name: random_prices(280, seed) for seed, name in enumerate("XYZ", 20)}
    rows = [
        f"{day:%Y-%m-%d},{ticker},{('up', 'down')[day.day % 2]}"
        for ticker in "XY"
        for day in frames[ticker].index[100:]
    ]
    (folder / "acme.csv").write_text("\n".join(["date,ticker,call", *rows]))
    return make_run(folder, frames, name="caller", models={}, calls=[{"path": "acme.csv"}])


@pytest.fixture(scope="session")
def every_run(
    price_run, two_signal_run, planted_run, many_asset_run, awkward_run, caller_run, retried_runs
):
    alone = [price_run, two_signal_run, planted_run, many_asset_run, awkward_run, caller_run]
    return [*alone, *retried_runs]


@pytest.fixture(scope="session")
def library(tmp_path_factory, every_run):
    """One folder with every kind of run."""
    return gather(tmp_path_factory.mktemp("library"), *every_run)


@pytest.fixture(scope="session")
def client(library):
    return client_of(library)


@pytest.fixture(scope="module")
def site(library):
    with served(library) as address:
        yield address


def installed_chromium():
    """None leaves it to Playwright. Ubuntu's `chromium-browser` may be a stub that only fails."""
    for path in filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])):
        if subprocess.run([path, "--version"], capture_output=True, check=False).returncode == 0:
            return path
    return None


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=installed_chromium(), args=QUIET)
        yield chromium
        chromium.close()


@pytest.fixture
def new_tab(browser):
    """Opens tabs, and fails the test if one logs an error or asks another site for anything."""
    tabs = []

    def open_tab(site, width=1366, **options):
        context = browser.new_context(viewport={"width": width, "height": 844}, **options)
        context.set_default_timeout(PATIENCE_MS)
        tabs.append(Tab(context.new_page(), site))
        return tabs[-1]

    yield open_tab
    problems = [problem for tab in tabs for problem in tab.problems]
    for tab in tabs:
        tab.page.context.close()
    assert problems == []
