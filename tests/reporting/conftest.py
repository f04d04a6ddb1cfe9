import shutil
from pathlib import Path

import matplotlib
import pytest

from updown.reporting.pdf import render_pdf


@pytest.fixture(scope="session")
def price_pdf(price_run):
    return render_pdf(price_run)


@pytest.fixture
def only_dejavu(tmp_path, monkeypatch):
    """A machine with nothing but DejaVu, which is wider than Noto and has no Thai or Chinese."""
    fonts = tmp_path / "fonts"
    fonts.mkdir()
    for name in ("Sans", "Sans-Bold", "Serif", "Serif-Bold", "SansMono"):
        shutil.copy(Path(matplotlib.get_data_path(), "fonts", "ttf", f"DejaVu{name}.ttf"), fonts)
    config = tmp_path / "fonts.conf"
    config.write_text(f"<fontconfig><dir>{fonts}</dir><cachedir>{fonts}</cachedir></fontconfig>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(config))
