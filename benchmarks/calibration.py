"""How often the verdict is wrong, on simulated markets whose truth is known.

python -m benchmarks.calibration [TABLE...] [--share 0.1] [--jobs 2]
"""

import argparse
import time
from collections.abc import Sequence

import joblib

from benchmarks import (
    callers,
    cross_section,
    information,
    leaks,
    lingering_faults,
    own_code,
    pooled_callers,
    random_walks,
    recording_faults,
    rereading,
    true_edges,
    universes,
)
from benchmarks.simulation import Case, run_case

TABLES: dict[str, Sequence[Case]] = {
    "random-walks": random_walks.CASES,
    "recording-faults": recording_faults.CASES,
    "lingering-faults": lingering_faults.CASES,
    "true-edges": true_edges.CASES,
    "leaks": leaks.CASES,
    "own-code": own_code.CASES,
    "universes": universes.CASES,
    "cross-section": cross_section.CASES,
    "callers": callers.CASES,
    "pooled-callers": pooled_callers.CASES,
    "information": information.CASES,
    "rereading": rereading.CASES,
}


def print_table(cases: Sequence[Case], share: float, jobs: int) -> None:
    """Print a Markdown table, with a column for each event of the first case."""
    columns: list[str] = []
    for case in cases:
        runs = max(1, round(case.runs * share))
        events = run_case(case, runs, jobs)
        if not columns:
            columns = list(events)
            print(f"\n| Case | Runs | {' | '.join(columns)} |\n|---|--:|{'--:|' * len(columns)}")
        cells = [f"{events[name]:.1%}" if name in events else "" for name in columns]
        print(f"| {case.name} | {runs:,} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    """Print the tables that the command line names, or all of them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)}")
    parser.add_argument("--share", type=float, default=1.0, help="of each case's runs to make")
    parser.add_argument("--jobs", type=int, default=-1)
    options, start = parser.parse_args(), time.perf_counter()
    for name in options.tables or TABLES:
        print_table(TABLES[name], options.share, options.jobs)
    print(f"\n{(time.perf_counter() - start) / 60:.0f} minutes on {joblib.cpu_count()} cores")


if __name__ == "__main__":
    main()
