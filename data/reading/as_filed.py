"""What a price file says beyond its clean bars, and somebody else's calls are held against."""

import re

import numpy as np
import pandas as pd

from updown.data.arrays import Floats, floats
from updown.data.assets import AsFiled
from updown.data.price_features import ratio
from updown.data.reading.rows import AssetRows, date_index
from updown.data.reading.vendors import DELISTING_RETURN, SAYS_RATE

# A step of this size between the plain and the adjusted close is a split, and no dividend.
LEAST_SPLIT = np.log(1.15)
HIGHEST_YIELD = 25
# In a file's name, "10y" is more often the length of the download than a maturity.
_NO_RATE = re.compile(r"(?i)(high|div\w*)[ _-]?yield|(?<![a-z\d])\d+[ -]?[a-z]+")


def as_filed(name: str, read: AssetRows, clean: AssetRows, is_rate: bool) -> AsFiled:
    """From an asset's rows as they were `read`, and those that are left once they are `clean`."""
    index, close = date_index(clean.days), clean.values["close"]
    order = np.argsort(read.numbers, kind="stable")
    at = order[np.searchsorted(read.numbers, clean.numbers, sorter=order)]
    stamps = None
    if clean.clock.any():
        stamps = pd.Series(read.days[at] + clean.clock.astype("timedelta64[s]"), index)
    is_named = SAYS_RATE.search(f"{read.title} {_NO_RATE.sub('', name)}")
    is_yield = (
        np.nanmedian(np.abs(close)) < HIGHEST_YIELD
        if is_named
        else is_rate and np.nanmin(close) <= 0
    )
    # CRSP's codes for an unknown return are below -1.
    returns = read.values.get(DELISTING_RETURN, np.full(len(read), np.nan))
    found = returns[(returns >= -1) & (read.days >= clean.days[-1])]
    splits = read.values["split"][at] if "split" in read.values else np.ones(len(clean))
    scales = _scales(ratio(close, clean.values.get("adjusted", close)), splits)
    return AsFiled(
        stamps=stamps,
        scales=pd.DataFrame(scales, index) if scales else None,
        is_yield=bool(is_yield),
        delisting_return=float(found[-1]) if len(found) else None,
    )


def _scales(plain: Floats, splits: Floats) -> dict[str, Floats]:
    """What turns the adjusted close into the plain one, and that with or without its splits."""
    plain = floats(pd.Series(plain).where(plain > 0).ffill().bfill().fillna(1))
    splits = np.where(np.isfinite(splits) & (splits > 0), splits, 1)
    if (plain == 1).all() and (splits == 1).all():
        return {}
    steps = np.r_[1, plain[:-1] / plain[1:]]
    jumps = np.where(np.abs(np.log(steps)) > LEAST_SPLIT, steps, 1)
    restated = plain / _product_after(jumps)
    return {"plain": plain, "restated": restated, "traded": restated * _product_after(splits)}


def _product_after(values: Floats) -> Floats:
    return np.append(np.cumprod(values[::-1])[::-1][1:], 1.0)
