"""A committee's six small studies, with the files as they arrive each month."""

from datetime import date

import pandas as pd

from tests.outside_callers import VOUCHED, calls_of
from tests.support import random_prices, run_file, write_study

MONTHS = [date(2021, 1, 29), date(2021, 2, 26), date(2021, 3, 31)]
INDEX = random_prices(330, seed=5)
MODELS = {"use": ["knn", "ridge"], "knn": {"k": [9]}}
REPORT = {"organisation": "Northfield Trustees", "accent": "#7a1f3d"}
TITLES = {
    "index": "Equity index",
    "yield": "Ten-year yield",
    "currency": "Euro against the dollar",
    "sectors": "Three sectors",
    "acme": "Acme Capital",
    "zenith": "Zenith Partners",
}


def deliver(folder, month, late=(), only=TITLES, rewritten=()):
    """Write the studies with their files up to a month's end. The `late` ones get last month's."""
    markets = {
        "yield": {"yield": random_prices(330, seed=6)[["close"]] / 40},
        "currency": {"eurusd": random_prices(330, seed=7) / 90},
        "sectors": {name: random_prices(330, seed) for seed, name in enumerate(["AA", "BB", "CC"])},
    }
    studies = []
    for name in only:
        end = pd.Timestamp(MONTHS[month - (name in late)])
        frames = {key: each[:end] for key, each in markets.get(name, {"index": INDEX}).items()}
        settings = {"name": name, "title": TITLES[name], "report": REPORT, "models": MODELS}
        if name in ("acme", "zenith"):
            settings |= {"models": {}, "calls": [{"path": f"{name}.csv"} | VOUCHED]}
            calls = calls_of(INDEX, 0.7 if name == "acme" else 0.5, seed=len(name))[:end]
            if name in rewritten:
                calls.iloc[:20] = "up"
            (folder / name).mkdir(exist_ok=True)
            calls.to_csv(folder / name / f"{name}.csv")
        studies.append(write_study(folder / name, frames, stem=name, **settings))
    return studies


def run_month(folder, month, **options):
    """Run the studies one by one, with stand-ins for their PDFs. Returns each run by its study."""
    return {
        each.stem: run_file(each, folder / "runs") for each in deliver(folder, month, **options)
    }
