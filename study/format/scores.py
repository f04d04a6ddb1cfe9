"""What the bench keeps of a try."""

from datetime import date

from pydantic import BaseModel, ConfigDict

from updown.models.results import Interval


class ValidationScore(BaseModel):
    """One family's best candidate on the validation dates from `first` to `last`."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    model: str
    first: date
    last: date
    decisions: int
    baseline_error: float
    error_rate: float
    error_interval: Interval
    edge: float
    edge_interval: Interval
