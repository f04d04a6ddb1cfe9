import io

import pytest
from PIL import Image, PngImagePlugin

from updown.data.errors import InputError
from updown.reporting.logo import check_logo, logo_png


def test_only_the_pixels_are_kept(tmp_path):
    details = PngImagePlugin.PngInfo()
    details.add_text("Author", "A private name")
    Image.new("RGB", (2_400, 200), "teal").save(tmp_path / "logo.png", pnginfo=details)
    content = logo_png(tmp_path / "logo.png")
    assert b"A private name" not in content
    assert Image.open(io.BytesIO(content)).size == (1_200, 100)


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("missing", "No such file"),
        ("svg", "not a PNG or JPEG"),
        ("cut short", "truncated"),
        ("large", "6000 by 6000"),
        ("enormous", "pixels"),
    ],
)
def test_an_unusable_logo_is_refused(tmp_path, kind, message, monkeypatch):
    path = tmp_path / "logo.png"
    if kind == "svg":
        path.write_text("<svg/>")
    elif kind != "missing":
        side = {"large": 6_000, "enormous": 10_000}.get(kind, 1_000)
        Image.new("1", (side, side)).save(path)
    if kind == "cut short":
        path.write_bytes(path.read_bytes()[:100])
    monkeypatch.setattr("PIL.ImageFile.LOAD_TRUNCATED_IMAGES", True)  # as WeasyPrint leaves it
    with pytest.raises(InputError, match=f"logo.png.*{message}"):
        check_logo(path)
