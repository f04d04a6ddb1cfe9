"""Small synthetic markets, and real runs made from them."""

import contextlib
import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import tomli_w

from updown.cli.app import main
from updown.reporting.findings.flags import flag_message
from updown.study.progress import Progress
from updown.study.run.setup import Request
from updown.study.run.together import Reporter, run_study
from updown.study.settings.loading import load_study

ROOT = Path(__file__).parents[1]
QUICK_MODELS = {"use": ["knn", "ridge", "vote", "stack"], "knn": {"k": [3, 9]}}
EVERY_MODEL = {
    "knn": {"k": [3, 9]},
    "svm": {"C": [1, 10], "gamma": [0.1, 0.01]},
    "ridge": {"alpha": [100, 1]},
    "forest": {"min_leaf": [20]},
    "boosting": {"rounds": [5, 15]},
}


def random_prices(rows=300, seed=0, start="2020-01-01", freq="B"):
    """A random walk with open, high, low and close, indexed by date. A longer one extends it."""
    noise = np.random.default_rng(seed).standard_normal((rows, 4))
    close = 100 * np.exp(np.cumsum(0.01 * noise[:, 0]))
    open_ = np.r_[100, close[:-1]] * np.exp(0.003 * noise[:, 1])
    high = np.maximum(open_, close) * np.exp(0.003 * np.abs(noise[:, 2]))
    low = np.minimum(open_, close) * np.exp(-0.003 * np.abs(noise[:, 3]))
    index = pd.date_range(start, periods=rows, freq=freq, name="date", unit="us")
    return pd.DataFrame({"open": open_, "high": high, "low": low, "close": close}, index).round(4)


def signal_table(rows=600, seed=0, accuracy=0.75, start="2015-01-01"):
    """A table whose `signal` has the sign of the label `up` with the given probability."""
    generator = np.random.default_rng(seed)
    signal, noise = generator.standard_normal((2, rows))
    dates = pd.bdate_range(start, periods=rows + 1, name="date")
    up = (signal > 0) == (generator.random(rows) < accuracy)
    columns = {"signal": signal, "noise": noise, "up": up.astype(int), "label_known_on": dates[1:]}
    return pd.DataFrame(columns, dates[:-1])


def write_study(folder, frames, stem="study", entry=None, **settings):
    """Write each frame as NAME.csv and a study over them. `entry` adds keys to each [[data]]."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, frame in frames.items():
        frame.to_csv(folder / f"{name}.csv")
    data = [{"path": f"{name}.csv"} | (entry or {}) for name in frames]
    path = folder / f"{stem}.toml"
    text = tomli_w.dumps({"data": data, "models": QUICK_MODELS} | settings)
    path.write_text(text, encoding="utf-8")
    return path


def run_file(study, out, as_of=None, jobs=1, pdf=False):
    """Run a study file. Rendering takes seconds, so without `pdf` the report is a stand-in."""
    render = stand_in_report
    if pdf:
        from updown.reporting.pdf import render_pdf as render
    request = Request(load_study(study), study.stem, out, as_of, jobs)
    return run_study(request, Reporter(render, flag_message), Progress()).run


def stand_in_report(run):
    return b"%PDF-1.7\n% " + run.record.id.encode()


def make_run(folder, frames, as_of=None, pdf=False, **settings):
    """Write the files under `folder`, and run them into `folder / "runs"`."""
    return run_file(write_study(folder, frames, **settings), folder / "runs", as_of, pdf=pdf)


def flag_codes(run, asset=0):
    return {flag.code for flag in run.record.assets[asset].flags}


@dataclass
class Finished:
    code: int
    out: str
    err: str


def updown(*arguments):
    """The command line, in this process."""
    out, err, code = io.StringIO(), io.StringIO(), 0
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code or 0
    return Finished(code, out.getvalue(), err.getvalue())
