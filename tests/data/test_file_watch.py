"""Which files own code is seen to open, by any reader, and which are none of its data."""

import builtins
import os
import pickle
import socket
import sqlite3
import sys
import threading
from contextlib import closing
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

from updown.data import own_modules
from updown.data.file_watch import is_installed
from updown.data.own_code import Copy, OwnCode

HEAD = """
import ctypes, io, json, os, pickle, runpy, sqlite3, subprocess, sys, tempfile, warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
import joblib, numpy as np, pandas as pd, pyarrow as pa
import pyarrow.csv, pyarrow.dataset, pyarrow.feather, pyarrow.parquet as pq
HERE = Path(__file__).parent
w = chr(119)
"""
# `w` keeps the name out of the text, so that only the watch can find it.
READERS = {
    "w.csv": [
        "pd.read_csv(w + '.csv')",
        "pa.csv.read_csv(w + '.csv')",
        "np.loadtxt(w + '.csv', skiprows=1)",
        "open(file=w + '.csv').close()",
        "open(w + '.csv', 'a+').close()",
        "os.close(os.open(w + '.csv', os.O_RDONLY))",
        "(HERE / f'{w}.csv').read_text()",
        "list(ThreadPoolExecutor(1).map(pd.read_csv, [w + '.csv']))",
        "subprocess.run([sys.executable, '-c', '', str(HERE / f'{w}.csv')])",
        "io.FileIO('w.csv').close()",
        "io.FileIO(os.path.join(HERE, w + '.csv')).close()",
        "io.FileIO(os.path.dirname(__file__) + '/w.csv').close()",
        "len(\"select * from 'w.csv'\")",
        "len('cat w.csv')",
        "io.FileIO(b'w.csv').close()",
    ],
    "w.npy": ["np.load(w + '.npy')", "np.load(w + '.npy', mmap_mode='r')"],
    "w.pkl": ["pickle.loads(Path(w + '.pkl').read_bytes())", "pd.read_pickle(w + '.pkl')"],
    "w.joblib": ["joblib.load(w + '.joblib')"],
    "w.parquet": [
        "pd.read_parquet(w + '.parquet')",
        "pq.read_table(w + '.parquet')",
        "pq.ParquetFile(w + '.parquet').close()",
        "pa.memory_map(w + '.parquet').close()",
        "pa.OSFile(w + '.parquet').close()",
    ],
    "w.feather": ["pa.feather.read_table(w + '.feather')"],
    "part-0.parquet": [
        "pd.read_parquet(w)",
        "pa.dataset.dataset(w).to_table()",
        "len('w/*.parquet')",
    ],
    "w.db": [
        "sqlite3.connect(w + '.db').close()",
        "io.FileIO(f'{w}.db').close()",
        "sqlite3.connect(f'file:{w}.db?mode=ro', uri=True).close()",
    ],
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame({"a": [1.0, 2.0]})
    frame.to_csv("w.csv", index=False)
    np.save("w.npy", frame)
    frame.to_pickle("w.pkl")
    joblib.dump(frame, "w.joblib")
    Path("w").mkdir()
    for name in ("w.parquet", "w/part-0.parquet"):
        frame.to_parquet(name)
    frame.to_feather("w.feather")
    with closing(sqlite3.connect("w.db")) as database:
        frame.to_sql("w", database)


def used(call="pass", top=""):
    Path("ideas.py").write_text(f"{HEAD}{top}\ndef f():\n    {call}\n")
    copy = Copy(OwnCode.read("ideas.py:f"))
    with copy.running():
        copy.value()
    return copy.seen()


def names(code):
    return [file.path.name for file in code.files]


@pytest.mark.parametrize(("name", "line"), [(n, e) for n, lines in READERS.items() for e in lines])
def test_a_file_is_seen_at_import_and_in_a_call(name, line):
    assert names(used(top=line)) == names(used(call=line)) == [name]


@pytest.mark.parametrize(
    ("call", "top"),
    [
        ("pd.DataFrame([1]).to_csv('w.csv')", ""),
        ("pd.DataFrame({'a': [3]}).to_parquet('w.parquet')", ""),
        ("open('w.csv', 'a').close()", ""),
        ("w or pd.DataFrame().to_csv(f'{w}.csv')", ""),
        ("fd, name = tempfile.mkstemp(dir='.'); os.close(fd); Path(name).read_text()", ""),
        ("np.save('scratch.npy', [1]); np.load('scratch.npy')", ""),
        ("tempfile.TemporaryFile().close(); os.listdir(HERE); str(HERE / w)", ""),
        ("pd.Timestamp(0, tz='Asia/Kathmandu')", "import scipy.stats, sklearn.svm"),
        ("__import__('inspect').stack(); __import__('traceback').format_stack()", ""),
        ("'''w.csv'''", "PRICES = 'w.csv'\ndef train():\n    pd.read_csv(PRICES)"),
        ("pass", "if __name__ == '__main__':\n    pd.read_csv('w.csv')"),
    ],
)
def test_what_is_written_or_never_opened_is_no_data(call, top):
    assert names(used(call, top)) == []


def test_only_the_file_that_a_pattern_leads_to_counts():
    np.save("other.npy", [1])
    assert names(used("np.load(f'{w}.npy')")) == ["w.npy"]


def test_a_reader_that_imports_more_of_itself_brings_no_files():
    is_installed.cache_clear()
    own_modules._NOT_OWN.clear()
    call = "del sys.modules['pyarrow.dataset']; pq.read_table(w + '.parquet')"
    assert names(used(call)) == ["w.parquet"]


def test_data_that_comes_with_a_library_counts():
    assert names(used("sp500.load()", "from arch.data import sp500")) == ["sp500.csv.gz"]


def test_code_that_is_run_from_a_file_is_hashed_and_is_no_data():
    Path("w.py").write_text("K = 3")
    code = used("exec(Path(w + '.py').read_text())")
    assert (names(code), code.data_files) == (["w.py"], [])


def test_a_server_is_seen():
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = used(f"socket.create_connection({server.getsockname()}).close()", "import socket")
    assert code.servers == ("127.0.0.1",)


def test_another_thread_of_the_host_is_not_watched():
    Path("ideas.py").write_text("def f(): pass")
    copy, go = Copy(OwnCode.read("ideas.py:f")), threading.Event()
    thread = threading.Thread(target=lambda: go.wait() and Path("w.csv").read_text())
    thread.start()
    with copy.running():
        go.set()
        thread.join()
    assert names(copy.seen()) == []


def test_the_process_is_as_it_was_even_after_a_failure(monkeypatch):
    def state():
        wrapped = [builtins.open, os.fspath, os.path.join, Path.__str__, threading.Thread.start]
        return [*wrapped, Path.cwd(), list(sys.path), list(sys.meta_path), "helper" in sys.modules]

    monkeypatch.setattr(sys, "addaudithook", None)
    Path("helper.py").write_text("")
    before = state()
    with pytest.raises(SystemExit):
        used("os.chdir(w); sys.exit(0)", "import helper; sys.path.insert(0, w)")
    assert state() == before
    assert not Path("__pycache__").exists()


def test_a_wrapper_that_the_code_keeps_still_works_and_pickles():
    Path("ideas.py").write_text("from os.path import join as f")
    kept = Copy(OwnCode.read("ideas.py:f")).value
    assert (kept("a", "b"), pickle.loads(pickle.dumps(kept))) == (str(Path("a/b")), os.path.join)
