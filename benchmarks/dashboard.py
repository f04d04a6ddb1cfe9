"""The dashboard over 60 runs of 100 assets, beside two runs of 25, and under 30 viewers.

Then the list of 50 studies of 36 runs each, beside one Overview.

python -m benchmarks.dashboard [pages|list]

Real runs are copied out to that size, each with its line in the ledger, since only size matters.
"""

import json
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from benchmarks.commands import UPDOWN
from benchmarks.markets import walk
from updown.dashboard.address import OVERVIEW
from updown.dashboard.pages import PAGES
from updown.reporting.findings.flags import flag_sentence
from updown.study.format.run_json import Run
from updown.study.hashing import file_hash
from updown.study.ledger.binding import results_digest
from updown.study.ledger.chain import LEDGER_FILE, Draft, own_look
from updown.study.ledger.lines import line_text, next_time
from updown.study.progress import Progress
from updown.study.run.setup import Request
from updown.study.run.together import Reporter, run_study
from updown.study.settings.loading import load_study
from updown.study.store.runs_folder import sums_text
from updown.study.store.saved_run import REPORT_FILE, RUN_FILE, SUMS_FILE, SavedRun

RUNS, ASSETS, VIEWERS, ROWS, REPEATS = 60, 100, 30, 1_600, 25
STUDIES, MONTHS = 50, 36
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
def serving(folder: Path, updown: Sequence[str] = (UPDOWN,)) -> Iterator[tuple[str, int]]:
    """The address and the process id of a server of its own."""
    command = [*updown, "serve", str(folder), "--port", "0"]
    start = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        try:
            words = process.stderr.readline().split()
            print(f"The server for “{folder.name}” started in {time.perf_counter() - start:.1f} s")
            yield next(word for word in words if word.startswith("http")), process.pid
        finally:
            process.terminate()


def real_run(folder: Path, name: str = "walk", seed: int = 0, models: str = "") -> SavedRun:
    """A study of one random walk, saved in `folder / name` with a stand-in for its PDF."""
    walk("plain", ROWS, np.random.default_rng(seed)).bars.to_csv(folder / f"{name}.csv")
    (folder / "study.toml").write_text(f'[[data]]\npath = "{name}.csv"\n{models}')
    request = Request(load_study(folder / "study.toml"), name, folder / name, None, 1)
    return run_study(request, Reporter(lambda _: b"%PDF", flag_sentence), Progress()).run


def copy_of(
    run: SavedRun, record: Run, ledger: Draft, out: Path, calls: Path, *, is_newest: bool
) -> None:
    """Save `record` with links to the run's files. Only a newest run gets a whole extract."""
    staged, look = out / ".staged", own_look(run)
    staged.mkdir(parents=True)
    (staged / "predictions.csv").hardlink_to(calls)
    for name in {REPORT_FILE, *record.files} - {"predictions.csv", LEDGER_FILE}:
        (staged / name).parent.mkdir(parents=True, exist_ok=True)
        (staged / name).hardlink_to(run.path(name))
    looks = (line for line in ledger.lines if line.look and line.look.study == record.study)
    first = next((line.line for line in looks), len(ledger.lines) + 1)
    assets = [
        look.assets[0].model_copy(update={"asset": each.name, "attempt": f"{first}.{place}"})
        for place, each in enumerate(record.assets, 1)
    ]
    own = {"assets": assets, "as_of": record.as_of, "opened": next_time(ledger.lines[-1:])}
    record = record.model_copy(
        update={"ledger": record.ledger.model_copy(update={"line": len(ledger.lines) + 1})}
    )
    look = look.model_copy(update=own).with_results(record.id, record.scorecards)
    digest = results_digest(record, record.model_dump_json().encode())
    look = look.model_copy(update={"results": digest})
    text = line_text(ledger.lines, look)
    (staged / LEDGER_FILE).write_bytes(ledger.extract((), text) if is_newest else text + b"\n")
    entered = {
        "ledger": record.ledger.model_copy(update={"hash": ledger.add(look).hash}),
        "files": record.files | {LEDGER_FILE: file_hash(staged / LEDGER_FILE)},
    }
    (staged / RUN_FILE).write_text(record.model_copy(update=entered).model_dump_json())
    (staged / SUMS_FILE).write_text(sums_text(staged))
    staged.rename(out / record.id)


def months_before(record: Run, run_id: str, months: int) -> Run:
    """The record of an earlier month's run."""
    return record.model_copy(update={"id": run_id, "as_of": record.as_of - timedelta(30 * months)})


def copy_out(run: SavedRun, out: Path, runs: int, size: int) -> None:
    """Every asset shares the real one's folder, and every run links to the same large files."""
    asset, out_file = run.record.assets[0], out.with_suffix(".csv")
    start, stop = asset.prediction_bytes
    calls = run.path("predictions.csv").read_bytes()
    out_file.write_bytes(calls[:start] + calls[start:stop] * size)
    spans = [(start + n * (stop - start), stop + n * (stop - start)) for n in range(size)]
    assets = [
        asset.model_copy(
            update={
                "name": f"Asset {n}",
                "prediction_bytes": span,
                "models": {
                    k: replace(card, asset=f"Asset {n}") for k, card in asset.models.items()
                },
            }
        )
        for n, span in enumerate(spans)
    ]
    names = [each.name for each in assets]
    shared = {
        "assets": assets,
        "sources": [run.record.sources[0].model_copy(update={"assets": names})],
        "files": run.record.files | {"predictions.csv": file_hash(out_file)},
    }
    ledger = Draft(out, [])
    for month in range(runs):
        record = months_before(run.record.model_copy(update=shared), f"run-{month}", runs - month)
        copy_of(run, record, ledger, out, out_file, is_newest=True)
    ledger.write()


def many_studies(folder: Path, out: Path) -> None:
    """Each study is a real run of two models on a market of its own, repeated month by month."""
    models = '[models]\nuse = ["knn", "ridge"]\n'
    runs = [real_run(folder, f"study-{n}", n, models) for n in range(STUDIES)]
    ledger = Draft(out, [])
    for months in reversed(range(MONTHS)):
        for run in runs:
            record = months_before(run.record, f"{run.record.study}-{months}", months)
            copy_of(run, record, ledger, out, run.path("predictions.csv"), is_newest=not months)
    ledger.write()


def seconds(address: str, page: str, query: str = "") -> float:
    """How long the server takes to answer for one page."""
    start = time.perf_counter()
    fetch(address, page, query)
    return time.perf_counter() - start


def megabytes(process: int) -> float:
    """A process's resident memory."""
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process)])) / 1_024


def compare_pages(few: str, many_runs: str) -> None:
    """A page is kept for its next viewer, so each request for one asset names another."""
    print(f"{'Page':<22}{f'2 x {REPEATS}':>10}{f'{RUNS} x {ASSETS}':>10}{'ratio':>8}")
    cases = [(page, page, "?asset=Asset+{}") for page in PAGES]
    cases += [(f"{page}, all assets", page, "") for page in (OVERVIEW, "checks", "history")]
    for label, page, query in cases:
        queries = [query.format(n) for n in range(REPEATS)]
        pairs = [(seconds(few, page, each), seconds(many_runs, page, each)) for each in queries]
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


def list_of_studies() -> None:
    """Print the list's time against one Overview's, and the first time after the ledger changes."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        many_studies(folder, folder / "meeting")
        with serving(folder / "study-0") as (lone, _), serving(folder / "meeting") as (meeting, _):
            listed = fetch(meeting, OVERVIEW).decode()
            if f"{STUDIES} studies" not in listed or "Damaged" in listed:
                raise SystemExit("The list does not show every study whole.")
            pairs = [(seconds(lone, OVERVIEW), seconds(meeting, OVERVIEW)) for _ in range(REPEATS)]
            one, many = (1_000 * median(times) for times in zip(*pairs, strict=True))
            print(
                f"The list of {STUDIES} studies of {MONTHS} runs: {many:.1f} ms, against {one:.1f} "
                f"ms for the Overview of a folder with one run. Ratio {many / one:.2f}"
            )
            (folder / "meeting" / LEDGER_FILE).touch()
            print(f"The first list after the ledger changes: {seconds(meeting, OVERVIEW):.1f} s")


def pages() -> None:
    """Print each page's time, the result of many viewers at once, and the memory used."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run = real_run(folder)
        copy_out(run, folder / "two", 2, REPEATS)
        copy_out(run, folder / "many", RUNS, ASSETS)
        with serving(folder / "walk") as (_, lone), serving(folder / "many") as (large, busy):
            with serving(folder / "two") as (double, _):
                compare_pages(double, large)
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
    MEASURES = {"pages": pages, "list": list_of_studies}
    for measure in sys.argv[1:] or MEASURES:
        MEASURES[measure]()
