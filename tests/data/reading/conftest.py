import pytest

from updown.data.assets import ReadOptions
from updown.data.errors import InputError
from updown.data.reading import read_assets


@pytest.fixture
def read_all(tmp_path):
    """Read text, bytes or a path."""

    def read(content, as_of=None, **options):
        path = content
        if isinstance(content, str | bytes):
            path = tmp_path / "sample.csv"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_assets(path, ReadOptions(**options), as_of)

    return read


@pytest.fixture
def read(read_all):
    def only(content, **options):
        (asset,) = read_all(content, **options).assets
        return asset

    return only


@pytest.fixture
def refusal(read_all):
    def message(content, **options):
        with pytest.raises(InputError) as caught:
            read_all(content, **options)
        return str(caught.value)

    return message
