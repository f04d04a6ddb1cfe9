"""The base of all that is saved as JSON."""

from pydantic import BaseModel, ConfigDict


class Saved(BaseModel):
    """A part of a saved run. It cannot be changed, and every number in it is finite."""

    # Built when first used, since a command needs few of them and each takes milliseconds.
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)
