"""The dashboard over 60 runs of 100 assets, beside one run of one asset, and under 30 viewers.

python -m benchmarks.dashboard

One real run of the default models is copied out to that size, since only its size matters here.
"""

import json
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from benchmarks.markets import walk
from updown.dashboard.address import OVERVIEW
from updown.dashboard.pages import PAGES
from updown.reporting.findings.flags import flag_sentence
from updown.study.hashing import file_hash
from updown.study.progress import Progress
from updown.study.run.setup import Request
from updown.study.run.together import Reporter, run_study
from updown.study.settings.loading import load_study
from updown.study.store.runs_folder import publish
from updown.study.store.saved_run import REPORT_FILE, RUN_FILE, SavedRun

RUNS, ASSETS, VIEWERS, ROWS, REPEATS = 60, 100, 30, 1_600, 25
_SERVE = (
    "import sys, pathlib, updown.dashboard.server as s; "
    "s.serve(pathlib.Path(sys.argv[1]), '127.0.0.1', 0)"
)
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def page_request(path: str, query: str) -> dict[str, Any]:
    """What a browser posts to get a page."""
    outputs = [
        ("content", "children"),
        ("masthead", "children"),
        ("shown", "data"),
        ("runs-shown", "data"),
    ]
    inputs = [("url", "pathname", path), ("url", "search", query), ("runs-changed", "data", None)]
    return {
        "output": f"..{'...'.join(map('.'.join, outputs))}..",
        "outputs": [{"id": key, "property": name} for key, name in outputs],
        "inputs": [{"id": key, "property": name, "value": value} for key, name, value in inputs],
    }


def fetch(address: str, page: str, query: str = "") -> bytes:
    """The server's answer to a request for one page."""
    body = json.dumps(page_request("/" if page == OVERVIEW else f"/{page}", query)).encode()
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(f"{address}_dash-update-component", body, headers)
    with _DIRECT.open(request) as response:
        return bytes(response.read())


def chosen(answer: bytes, key: str) -> str:
    """The label that a page's bar shows in one of its lists."""
    choice = json.loads(answer)["response"]["shown"]["data"]["choices"][key]
    return str(dict(choice["options"])[choice["chosen"]])


@contextmanager
def serving(folder: Path) -> Iterator[tuple[str, int]]:
    """The address and the process id of a server of its own."""
    command = [sys.executable, "-c", _SERVE, str(folder)]
    start = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        try:
            words = process.stderr.readline().split()
            print(f"The server for “{folder.name}” started in {time.perf_counter() - start:.1f} s")
            yield next(word for word in words if word.startswith("http")), process.pid
        finally:
            process.terminate()


def real_run(folder: Path) -> SavedRun:
    """The default study of one random walk, with a stand-in for its PDF."""
    walk("plain", ROWS, np.random.default_rng(0)).bars.to_csv(folder / "walk.csv")
    (folder / "study.toml").write_text('[[data]]\npath = "walk.csv"\n')
    request = Request(load_study(folder / "study.toml"), "walk", folder / "one", None, 1)
    return run_study(request, Reporter(lambda _: b"%PDF", flag_sentence), Progress()).run


def copy_out(run: SavedRun, out: Path, runs: int, size: int) -> None:
    """Every asset shares the real one's folder, and every run links to the same large files."""
    asset, out_file = run.record.assets[0], out.with_suffix(".csv")
    start, stop = asset.prediction_bytes
    calls = run.path("predictions.csv").read_bytes()
    out_file.write_bytes(calls[:start] + calls[start:stop] * size)
    spans = [(start + n * (stop - start), stop + n * (stop - start)) for n in range(size)]
    assets = [
        asset.model_copy(update={"name": f"Asset {n}", "prediction_bytes": span})
        for n, span in enumerate(spans)
    ]
    names = [each.name for each in assets]
    shared = {
        "assets": assets,
        "sources": [run.record.sources[0].model_copy(update={"assets": names})],
        "files": run.record.files | {"predictions.csv": file_hash(out_file)},
    }
    for month in range(runs):
        staged = out / ".staged"
        (staged / asset.folder).mkdir(parents=True)
        for name in (REPORT_FILE, f"{asset.folder}/detail.json", f"{asset.folder}/rows.csv"):
            (staged / name).hardlink_to(run.path(name))
        (staged / "predictions.csv").hardlink_to(out_file)
        dated = {"id": f"run-{month}", "as_of": run.record.as_of + timedelta(30 * month)}
        (staged / RUN_FILE).write_text(
            run.record.model_copy(update=shared | dated).model_dump_json()
        )
        publish(staged, out / f"run-{month}")


def seconds(address: str, page: str, query: str = "") -> float:
    """How long the server takes to answer for one page."""
    start = time.perf_counter()
    fetch(address, page, query)
    return time.perf_counter() - start


def megabytes(process: int) -> float:
    """A process's resident memory."""
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process)])) / 1_024


def compare_pages(small: str, double: str, large: str) -> None:
    """Each request to the large folder is for another asset, so no answer is a repeat.

    History compares two runs, so it is set against a folder of two.
    """
    print(f"{'Page':<22}{'1 x 1':>10}{f'{RUNS} x {ASSETS}':>10}{'ratio':>8}")
    cases = [(page, page, "?asset=Asset+{}") for page in PAGES]
    cases += [(f"{page}, all assets", page, "") for page in (OVERVIEW, "checks", "history")]
    for label, page, query in cases:
        base = double if page == "history" else small
        pairs = [
            (seconds(base, page), seconds(large, page, query.format(n))) for n in range(REPEATS)
        ]
        one, many = (1_000 * median(times) for times in zip(*pairs, strict=True))
        print(f"{label:<22}{one:>7.1f} ms{many:>7.1f} ms{many / one:>8.2f}")


def mistakes_of_viewer(address: str, viewer: int) -> int:
    """Pages that showed another selection than this viewer's. An error stops the benchmark."""
    query = f"?run=run-{viewer}&asset=Asset+{viewer}"
    answers = [fetch(address, page, query) for page in PAGES]
    return sum(
        chosen(answer, "asset") != f"Asset {viewer}" or f"Run run-{viewer},".encode() not in answer
        for answer in answers
    )


def main() -> None:
    """Print each page's time, the result of many viewers at once, and the memory used."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run = real_run(folder)
        copy_out(run, folder / "two", 2, 1)
        copy_out(run, folder / "many", RUNS, ASSETS)
        with serving(folder / "one") as (small, lone), serving(folder / "many") as (large, busy):
            with serving(folder / "two") as (double, _):
                compare_pages(small, double, large)
            start = time.perf_counter()
            with ThreadPoolExecutor(VIEWERS) as pool:
                wrong = sum(pool.map(mistakes_of_viewer, [large] * VIEWERS, range(VIEWERS)))
            print(
                f"{VIEWERS} viewers at once, each on a run of their own: {VIEWERS * len(PAGES)} "
                f"pages in {time.perf_counter() - start:.1f} s, {wrong} with another's selection"
            )
            sizes = []
            for _ in range(2):
                for month in range(RUNS):
                    fetch(large, "history", f"?run=run-{month}")
                sizes.append(megabytes(busy))
            print(
                f"Memory: {megabytes(lone):.0f} MB for one run; {sizes[0]:.0f} MB after opening "
                f"all {RUNS}, and {sizes[1]:.0f} MB after opening them all again"
            )


if __name__ == "__main__":
    main()
