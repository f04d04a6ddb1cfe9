"""`updown demo`."""

from pathlib import Path

from updown.cli.run import run
from updown.cli.terminal import say, show
from updown.data.sample_calls import simulated_calls
from updown.data.samples import nasdaq, two_signal

NASDAQ_FROM = "2014-01-01"
STUDIES = {
    "two_signal": """\
name = "two_signal"
title = "Two signals, frozen model"

[[data]]
path = "two_signal.csv"
source = "Synthetic; the dates are labels only"
label = "next_positive"
timing_checked = "Generated: each label is drawn after its signals"

[calendar]
validation_start = 2013-05-31
test_start = 2016-09-30
block = 20
refit = "never"

[models]
use = ["knn"]

[checks]
ladder = true
""",
    "simulated_calls": """\
name = "simulated_calls"
title = "A simulated manager's calls on the NASDAQ Composite"

[[data]]
path = "nasdaq_before.csv"
name = "NASDAQ Composite"
source = "Yahoo Finance, as shipped with the arch package"

[[calls]]
path = "simulated_calls.csv"
name = "Simulated manager"
source = "Simulated calls, invented with hindsight"
claimed_accuracy = 0.62
""",
    "nasdaq": """\
name = "nasdaq"
title = "NASDAQ Composite, next day"

[[data]]
path = "nasdaq.csv"
name = "NASDAQ Composite"
source = "Yahoo Finance, as shipped with the arch package"

[checks]
ladder = true
""",
}


def demo(out: Path, should_serve: bool, port: int) -> None:
    """The examples are kept under `out`, to copy and adapt. Files already there are not touched."""
    folder = out / "examples"
    folder.mkdir(parents=True, exist_ok=True)
    before = nasdaq().loc["2010":"2013"]
    frames = {
        "two_signal": two_signal(),
        "nasdaq": nasdaq().loc[NASDAQ_FROM:],
        "nasdaq_before": before,
        "simulated_calls": simulated_calls(before["close"]),
    }
    texts = {f"{name}.csv": frame.to_csv(lineterminator="\n") for name, frame in frames.items()}
    for file, text in (texts | {f"{name}.toml": text for name, text in STUDIES.items()}).items():
        if not (folder / file).exists():
            (folder / file).write_bytes(text.encode())
    for name in STUDIES:
        run([str(folder / f"{name}.toml")], out, {}, as_json=False)
        show("")
    say(f"The data and study files are in {folder}.")
    if should_serve:
        from updown.dashboard.server import serve

        serve(out, "127.0.0.1", port)
