"""Real prices from 1999 to 2018. They ship with arch, which takes a second to import."""

import pandas as pd


def _bars(shipped: pd.DataFrame) -> pd.DataFrame:
    return shipped[["Open", "High", "Low", "Close"]].rename(columns=str.lower).rename_axis("date")


def nasdaq() -> pd.DataFrame:
    """Daily NASDAQ Composite prices."""
    from arch.data import nasdaq as shipped

    return _bars(shipped.load())


def real_markets() -> dict[str, pd.DataFrame]:
    """The daily prices of two stock indices and of crude oil, by the name of their file."""
    from arch.data import sp500, wti

    oil = wti.load().dropna().set_axis(["close"], axis=1).rename_axis("date").loc["1999":"2018"]
    return {"nasdaq": nasdaq(), "sp500": _bars(sp500.load()), "wti": oil}
