import pandas as pd
import pytest

import updown
from tests.outside_callers import calls_of
from tests.support import make_run, random_prices, signal_table
from updown.data.errors import CheckFailed
from updown.study.store import compact_files
from updown.study.store.saved_run import DamagedRun


def month(folder, rows, restated=False, **options):
    frames = {name: random_prices(rows, seed) for seed, name in enumerate(["=a", "b"])}
    frames["b"].iloc[100] *= 1 + restated / 100
    folder.mkdir(exist_ok=True)
    calls_of(frames["b"]).assign(asset="b").to_csv(folder / "desk.csv")
    settings = {"calls": [{"path": "desk.csv"}], "models": {"use": ["ridge", "shared"]}}
    return make_run(folder, frames, name="pair", **settings, **options)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """A run that keeps its CSV, the same one as if it were large, and a month after the first."""
    plain, other = tmp_path_factory.mktemp("plain"), tmp_path_factory.mktemp("compact")
    first = month(plain, 230)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compact_files, "MOST_CSV_ROWS", 0)
        return first, month(other, 230), month(plain, 250, restated=True, pdf=True)


def test_compact_files_are_read_as_the_plain_ones_are(runs):
    plain, compact, _ = runs
    assert "predictions.csv" in plain.record.files.keys() - compact.record.files.keys()
    for one, other in zip(plain.record.assets, compact.record.assets, strict=True):
        pd.testing.assert_frame_equal(plain.predictions(one), compact.predictions(other))
        pd.testing.assert_frame_equal(plain.rows(one), compact.rows(other))
        assert plain.detail(one).models == compact.detail(other).models


def test_a_table_with_unknown_labels_comes_back_whole(tmp_path):
    rows = signal_table(30).astype({"up": float}).shift(-1)
    (tmp_path / "rows").write_bytes(compact_files.rows_bytes(rows))
    found = compact_files.read_rows(tmp_path / "rows")
    pd.testing.assert_frame_equal(found, rows, check_freq=False, check_index_type=False)


def test_a_study_that_has_grown_large_continues_its_history_and_verifies(runs):
    run = runs[2]
    first, restated = run.record.assets
    assert (first.since.new_rows, first.since.restated, first.attempts) == (20, None, 1)
    assert len(run.detail(restated).restated_values) == 4
    assert any("made the same" in line for line in updown.verify(run.folder, refit=True).proved)
    assert updown.verify(run.folder / "report.pdf").proved


@pytest.mark.parametrize("part", ["predictions", "rows", "detail"])
def test_a_cut_file_is_named(runs, part):
    run = runs[1]
    [path] = (run.folder / "assets/001").glob(f"{part}.*")
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    try:
        with pytest.raises(DamagedRun, match=f"{path.name} is damaged"):
            getattr(run, part)(run.record.assets[0])
        with pytest.raises(CheckFailed, match=path.name):
            updown.verify(run.folder)
    finally:
        path.write_bytes(whole)
