"""Names for the array types that the layers share."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Rows = NDArray[np.intp]
Days = NDArray[np.datetime64]


def days(stamps: "pd.Index | pd.Series") -> Days:
    return stamps.to_numpy().astype("datetime64[D]")
