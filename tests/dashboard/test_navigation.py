"""The links to keep, the bar's lists, and whose dashboard it is."""

import io

import pytest
from PIL import Image

from tests.dashboard.viewing import ACCENT, LONG_NAME, Shown, client_of, copy_of, gather
from tests.support import make_run, random_prices
from updown.dashboard.pages import PAGES


def test_every_link_follows_the_latest_run_but_the_one_to_this_report(tmp_path):
    make_run(tmp_path, {"may": random_prices(280)}, name="index")
    client = client_of(tmp_path / "runs")
    may = Shown(client, "blocks")
    make_run(tmp_path, {"june": random_prices(300)}, name="index")
    following = [*map(may.link, ("always the latest", "Models")), may.options("model")["Ridge"]]
    for link in following:
        assert " on june" in Shown(client, link).text
        assert "not here" not in Shown(client, link).text
    kept = Shown(client, may.link("this report"))
    assert " on may" in kept.text
    assert "not the study's latest run" in kept.text
    assert " on may" in Shown(client, kept.link("Models")).text
    assert " on june" in Shown(client, kept.link("always the latest")).text


@pytest.mark.parametrize("study", ["planted", "retried"])
def test_the_logo_leads_to_the_list_of_studies(client, study):
    home = Shown(client, f"blocks?study={study}").link("updown")
    assert Shown(client, home).controls == []
    assert Shown(client, Shown(client, home).link(study)).chosen("study") == study


@pytest.mark.parametrize("page", [page.capitalize() for page in PAGES])
def test_no_page_picks_an_asset_for_the_viewer(client, many_asset_run, page):
    overview = Shown(client, f"?run={many_asset_run.folder.name}")
    shown = Shown(client, overview.link(page))
    assert shown.chosen("asset") == "All assets"
    assert Shown(client, shown.link("Overview")).find("H1") == overview.find("H1")
    assert Shown(client, shown.options("asset")["BBB"]).chosen("asset") == "BBB"


def test_an_asset_that_has_left_gives_all_assets_and_says_so(changing_universe):
    first, _ = changing_universe
    client = client_of(first.folder.parent)
    gone = Shown(client, f"?asset={LONG_NAME}")
    assert gone.chosen("asset") == "All assets"
    assert "which is not here. Showing “All assets”" in gone.text


def test_a_list_of_one_is_hidden(price_run):
    client = client_of(price_run.folder)
    assert Shown(client).controls == []
    assert Shown(client, "blocks").controls == ["model"]


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("asset", ["", "BBB"])
def test_the_model_list_is_there_exactly_where_it_changes_the_page(
    client, many_asset_run, page, asset
):
    link = f"{page}?run={many_asset_run.folder.name}&asset={asset}&model="
    knn, ridge = Shown(client, link + "knn"), Shown(client, link + "ridge")
    assert ("model" in knn.controls) == (knn.text != ridge.text)


def test_the_organisation_s_accent_colours_the_charts(changing_universe):
    shown = Shown(client_of(changing_universe[0].folder), "blocks?model=ridge")
    assert shown.figure("errors")["data"][-1]["marker"]["color"] == ACCENT


def test_a_logo_is_served_only_as_it_was_saved(tmp_path, changing_universe, price_run):
    run = changing_universe[0]
    runs = gather(copy_of(run, tmp_path), price_run)
    client, link = client_of(runs), f"/logo.png?run={run.folder.name}"
    assert Image.open(io.BytesIO(client.get(link).data)).size == (60, 20)
    assert client.get(f"/logo.png?run={price_run.folder.name}").status_code == 404
    (saved_as,) = [source.saved_as for source in run.record.sources if source.role == "logo"]
    Image.new("RGB", (9, 9)).save(runs / run.folder.name / saved_as)
    assert client.get(link).status_code == 409
