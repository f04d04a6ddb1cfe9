"""Speed, as ratios measured side by side. Each measure stops if its two sides' calls differ.

python -m benchmarks.speed [MEASURE ...]
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from benchmarks.commands import (
    JOBS,
    UPDOWN,
    Row,
    fastest,
    require,
    timed,
    timed_evaluation,
    timed_run,
    write_study,
)
from benchmarks.earlier_release import second_validation, twenty_years
from benchmarks.every_command import large_commands, small_commands
from benchmarks.large_universe import large_universe
from benchmarks.many_assets import (
    assets,
    large_paper,
    workers,
)
from benchmarks.many_calls import million_calls
from benchmarks.markets import walk
from benchmarks.meeting import six_studies
from benchmarks.peer import grid_search_calls
from benchmarks.skforecast_peer import skforecast
from updown.data.assets import Prices
from updown.data.examples import Examples, Recipe, build_examples
from updown.data.samples import nasdaq
from updown.models.calendar import Calendar
from updown.models.checks.audit import audit_future
from updown.models.evaluation import Evaluation
from updown.models.families.linear_svm import fit_planes, objective
from updown.models.fitting import Preparation, fit_scaler
from updown.study.compute.workers import Fitter, LocalWorkers
from updown.study.plan.default_calendar import resolve_dates
from updown.study.settings.schema import CalendarSettings, Models

ROWS, BLOCK, TEST_BLOCKS, FOLDS = 1_540, 63, 8, 4


def _standard_work(feature_set: str) -> tuple[Examples, Calendar]:
    prices = Prices("nasdaq", "daily", nasdaq()[-ROWS:])
    examples = build_examples(prices, [], Recipe(feature_set=feature_set))
    starts = examples.dates[[-BLOCK * (TEST_BLOCKS + FOLDS), -BLOCK * TEST_BLOCKS]].tolist()
    return examples, Calendar(starts[0], starts[1], BLOCK)


def _peer(ours: Evaluation, kernels: list[str], blocks: int) -> tuple[bool, float]:
    """Whether the peer makes the same calls on the first `blocks` test blocks, and its time."""
    search = partial(grid_search_calls, ours.examples, ours.test_blocks[:blocks], FOLDS)
    search(KNeighborsClassifier(), {"n_neighbors": [1]})  # its processes start off the clock
    grid = Models().grid("svm") | {"kernel": kernels}
    knn, knn_seconds = timed(
        lambda: search(KNeighborsClassifier(), {"n_neighbors": Models().grid("knn")["k"]})
    )
    svm, svm_seconds = timed(lambda: search(SVC(), grid))
    theirs = {"knn": knn, "svm": svm}
    agrees = all(np.array_equal(c, ours.calls[name][: len(c)]) for name, c in theirs.items())
    return agrees, knn_seconds + svm_seconds


def _check_linear_objectives(ours: Evaluation) -> None:
    rows = ours.test_blocks[0].window.rows
    x, y = ours.examples.x[rows], ours.examples.label[rows] == 1
    x = fit_scaler(x, y, Preparation()).apply(x)
    penalties = Models().grid("svm")["C"]
    for c, plane in zip(penalties, fit_planes(x, y, penalties), strict=True):
        theirs = SVC(kernel="linear", C=c).fit(x, y)
        limit = objective(x, y, c, theirs.coef_[0], theirs.intercept_[0]) * (1 + 1e-7)
        require(objective(x, y, c, plane.weights, plane.intercept) <= limit, "linear objective")


def peer(folder: Path) -> Iterator[Row]:
    """The KNN and SVM grids against scikit-learn's grid search."""
    for feature_set in ("levels", "relative"):
        examples, calendar = _standard_work(feature_set)
        for kernels, blocks in (
            (Models().grid("svm")["kernel"], 1),
            (["rbf", "sigmoid"], 8),
        ):
            models = {"use": ["knn", "svm"], "svm": {"kernel": kernels}}
            ours, seconds = timed_evaluation(examples, calendar, **models)
            agrees, theirs = _peer(ours, list(kernels), blocks)
            if "linear" in kernels:
                _check_linear_objectives(ours)
            else:
                require(agrees, "calls")
            dates = {
                key: getattr(calendar, key) for key in ("validation_start", "test_start", "block")
            }
            settings = {"models": models, "calendar": dates, "features": {"set": feature_set}}
            study = write_study(folder, {"nasdaq": nasdaq()[-ROWS:]}, **settings)
            whole = timed_run(study, f"{feature_set}{blocks}").seconds
            theirs *= TEST_BLOCKS / blocks
            yield (
                f"KNN and SVM ({', '.join(kernels)}), `{feature_set}`, against the peer",
                f"{theirs / seconds:.1f} times: {seconds:.1f} s against {theirs:.0f} s; whole "
                f"command {whole:.1f} s; calls {'equal' if agrees else 'differ'}",
            )


def audit_share(folder: Path) -> Iterator[Row]:
    """What the future audit costs."""
    prices = Prices("nasdaq", "daily", nasdaq())
    examples = build_examples(prices, [], Recipe())
    ours, seconds = timed_evaluation(
        examples, Calendar(*resolve_dates(examples, CalendarSettings()))
    )
    with closing(LocalWorkers(JOBS)) as workers:
        _, cost = timed(lambda: audit_future(ours, prices, [], Fitter(workers, None).uncached))
    found = f"{cost / seconds:.1%}: {cost:.1f} s against {seconds:.0f} s"
    yield "The future audit on 20 years, as a share of the evaluation", found


def history(folder: Path) -> Iterator[Row]:
    """Every block trains on a full window, of 500 rows so that ten times as many fit in a run."""
    bars, per_block = walk("clusters", 520 + 160 * BLOCK, np.random.default_rng(0)).bars, []
    for blocks in (16, 160):
        examples = build_examples(Prices("a", "daily", bars[: 519 + blocks * BLOCK]), [], Recipe())
        starts = examples.dates[[500, 500 + FOLDS * BLOCK]].tolist()
        calendar = Calendar(starts[0], starts[1], BLOCK, max_train_rows=500)
        per_block.append(timed_evaluation(examples, calendar)[1] / blocks)
    short, long = per_block
    found = f"{long / short:.2f} times: {long:.2f} s a block against {short:.2f} s"
    yield "160 blocks against 16, past the training cap", found


def start_up(folder: Path) -> Iterator[Row]:
    """How soon the command answers when it needs no library."""
    ours, theirs = (
        fastest([UPDOWN, "--help"]),
        fastest([sys.executable, "-c", "import pandas, sklearn"]),
    )
    found = f"{ours / theirs:.2f}: {ours:.2f} s against {theirs:.2f} s"
    yield "`updown --help` against importing pandas and scikit-learn", found


MEASURES = {
    measure.__name__: measure
    for measure in (
        start_up,
        small_commands,
        large_commands,
        second_validation,
        twenty_years,
        six_studies,
        skforecast,
        peer,
        audit_share,
        workers,
        assets,
        large_paper,
        large_universe,
        million_calls,
        history,
    )
}


def main() -> None:
    """Print the chosen measures as a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", help=f"any of {', '.join(MEASURES)}; default: all")
    chosen = parser.parse_args().measures or MEASURES
    if unknown := set(chosen) - set(MEASURES):
        parser.error(f"no measure is called {min(unknown)}")
    print("| Measure | Found |\n|---|---|")
    for name in chosen:
        with tempfile.TemporaryDirectory() as folder:
            for row in MEASURES[name](Path(folder)):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
