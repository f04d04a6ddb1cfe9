"""`updown demo`: two months of a small committee, on real markets and marked simulations."""

import gc
from pathlib import Path
from typing import Any

import tomli_w

import updown
from updown.cli.terminal import progress_bar, say, show
from updown.data.samples import real_markets
from updown.data.simulations import simulated_files

MONTHS = ("2018-11-30", "2018-12-31")
FIRST_YEAR = "2014"
_YAHOO, _FRED = "Yahoo Finance, through the arch package", "FRED, through the arch package"
_SIMULATED = "Simulated"


def _prices(file: str, name: str, source: str = _SIMULATED) -> dict[str, str]:
    return {"path": f"{file}.csv", "name": name, "source": source}


def _calls(file: str, **more: Any) -> list[dict[str, Any]]:
    pretended = "Pretended, since these calls are simulated"
    return [{"path": f"{file}.csv", "source": _SIMULATED, "timing_checked": pretended, **more}]


STUDIES: dict[str, dict[str, Any]] = {
    "nasdaq": {
        "title": "NASDAQ Composite, next day",
        "data": [_prices("nasdaq", "NASDAQ Composite", _YAHOO)],
    },
    "universe": {
        "title": "Three US markets, next week",
        "data": [
            _prices("sp500", "S&P 500", _YAHOO),
            _prices("nasdaq", "NASDAQ Composite", _YAHOO),
            _prices("wti", "WTI crude", _FRED),
        ],
        "target": {"horizon": 5},
        "models": {"use": ["knn", "ridge", "shared"]},
    },
    "managers": {
        "title": "Simulation: a skilled manager and a coin",
        "data": [_prices("even_market", "an even market")],
        "calls": _calls("managers"),
    },
    "vendor": {
        "title": "Simulation: a vendor whose signal stopped",
        "data": [_prices("other_market", "a second even market")],
        "calls": _calls("vendor", name="Vendor", claimed_accuracy=0.65),
    },
    "timer": {
        "title": "Simulation: a timer in a rising market",
        "data": [_prices("rising_market", "a rising market")],
        "calls": _calls("timer", name="Timer"),
    },
    "fund": {
        "title": "Simulation: a fund with smoothed prices",
        "data": [_prices("smoothed_fund", "a smoothed fund")],
        "models": {"use": ["ridge"]},
    },
}
APPROVED = ("nasdaq", "managers")


def _write_examples(folder: Path) -> list[Path]:
    """Returns the study files. A file that is already there is not touched."""
    frames = {name: frame.loc[FIRST_YEAR:] for name, frame in real_markets().items()}
    texts = {
        f"{n}.csv": f.to_csv(lineterminator="\n") for n, f in (frames | simulated_files()).items()
    }
    texts |= {f"{n}.toml": tomli_w.dumps({"name": n} | study) for n, study in STUDIES.items()}
    folder.mkdir(parents=True, exist_ok=True)
    for file, text in texts.items():
        if not (folder / file).exists():
            (folder / file).write_bytes(text.encode())
    return [folder / f"{name}.toml" for name in STUDIES]


def _meet(studies: list[Path], out: Path, month: str) -> list[updown.RunResult]:
    say(f"Running {len(studies)} studies as of {month}.")
    with progress_bar() as progress:
        results = updown.run_all(studies, out, month, progress=progress)
    for error in results.failures.values():
        raise error
    return list(results.runs.values())


def demo(out: Path, should_serve: bool, port: int) -> None:
    """Run each month, approve two studies and write the pack. Later, run only the last month."""
    is_first_time = not any(out.glob("*/run.json"))
    studies = _write_examples(out / "examples")
    for month in MONTHS if is_first_time else MONTHS[-1:]:
        runs = _meet(studies, out, month)
        if is_first_time:
            chosen = [run.folder for run in runs if run.record.study in APPROVED]
            updown.approve(chosen, by="The demo", comment="An example of an approval.")
    show(f"{updown.status(out)}\n")
    show(f"Pack: {updown.pack(out, title='A demonstration committee', out=out / 'pack.pdf')}")
    say(f"The data and study files are in {out / 'examples'}.")
    if should_serve:
        from updown.dashboard.server import serve

        gc.collect()  # A server never sweeps what it finds in memory when it starts.
        serve(out, "127.0.0.1", port)
