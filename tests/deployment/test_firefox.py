"""A reviewer's visit in the system's Firefox, through nginx. Playwright cannot drive that build."""

import csv
import shutil
import warnings

import pytest

from tests.dashboard.browsing import IS_DRAWN
from tests.deployment.site import HOST, PASSWORD, VIEWER, free_port

# Mozilla's driver leaves files open, and calls much that Python has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    from marionette_driver import By, Wait
    from marionette_driver.errors import NoSuchElementException, StaleElementException
    from marionette_driver.marionette import Marionette

PATIENCE_SECONDS = 120


@pytest.fixture
def firefox(tmp_path, proxy):
    """Signed in to the site. It saves downloads in `tmp_path` and looks up no other host."""
    browser = Marionette(
        bin=shutil.which("firefox-esr") or shutil.which("firefox"),
        port=free_port(),
        headless=True,
        gecko_log=str(tmp_path / "firefox.log"),
        prefs={
            "browser.download.folderList": 2,
            "browser.download.dir": str(tmp_path),
            "network.dns.disabled": True,
            "pdfjs.disabled": True,
        },
    )
    try:
        browser.start_session({"acceptInsecureCerts": True})
        browser.navigate(f"https://{VIEWER}:{PASSWORD}@{HOST}:{proxy.port}/updown/assets/icon.svg")
        yield browser
    finally:
        browser.cleanup()


def wait_for(firefox, condition):
    passing = (NoSuchElementException, StaleElementException)
    return Wait(firefox, PATIENCE_SECONDS, ignored_exceptions=passing).until(lambda _: condition())


def drawn(firefox, address_part):
    wait_for(firefox, lambda: address_part in firefox.get_url())
    wait_for(firefox, lambda: firefox.execute_script(f"return ({IS_DRAWN})()"))


def click(firefox, selector):
    """From the middle of the window, since the boundary's banner covers its top."""
    element = firefox.find_element(By.CSS_SELECTOR, selector)
    firefox.execute_script("arguments[0].scrollIntoView({block: 'center'})", [element])
    element.click()


def download(firefox, selector, folder, pattern):
    click(firefox, selector)
    wait_for(firefox, lambda: any(path.stat().st_size for path in folder.glob(pattern)))
    wait_for(firefox, lambda: not any(folder.glob("*.part")))
    (path,) = folder.glob(pattern)
    return path


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_date_picker_and_the_downloads_work(firefox, proxy, price_run, tmp_path):
    firefox.navigate(f"https://{HOST}:{proxy.port}/updown")
    drawn(firefox, f"https://{HOST}:{proxy.port}/updown/")
    report = download(firefox, "a[href^='./report.pdf']", tmp_path, "*.pdf")
    assert report.name == f"{price_run.folder.name}.pdf"
    assert report.read_bytes() == (price_run.folder / "report.pdf").read_bytes()

    click(firefox, "#to-calendar")
    drawn(firefox, "/calendar")
    call = rows_of(price_run.folder / "predictions.csv")[0]
    field = firefox.find_element(By.CSS_SELECTOR, "input[type=date]")
    field.send_keys(call["date"])
    click(firefox, "form.picker button")
    drawn(firefox, f"date={call['date']}")
    assert call["block"] in firefox.find_element(By.ID, "knowledge").text

    table = download(firefox, "a[href*='table=calendar']", tmp_path, "*.csv")
    saved = [row["train_last"] for row in rows_of(price_run.folder / "calendar.csv")]
    assert [row["Trained to"] for row in rows_of(table)] == saved
