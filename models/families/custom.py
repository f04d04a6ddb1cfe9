"""A quant's own scikit-learn-compatible classifier."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from updown.data.arrays import Bools, Floats
from updown.data.errors import InputError
from updown.data.own_code import OwnCode
from updown.models.conditions import scikit_learn
from updown.models.families.family import SEED, Scores, Settings, candidate_name


@dataclass(frozen=True)
class CustomScorer:
    """Fits the class in `code` once for each setting, as scikit-learn would."""

    code: OwnCode

    def _score(self, x: Floats, y: Bools, query: Floats, setting: Mapping[str, Any]) -> Scores:
        model = self.code.load()(**setting)
        parameters = model.get_params() if hasattr(model, "get_params") else {}
        for key, value in parameters.items():
            if key.endswith("random_state") and value is None:
                model.set_params(**{key: SEED})
        # Copies, since a model may work in place and the next setting needs the same rows.
        model.fit(x.copy(), y.astype(int))
        limit = parameters.get("max_iter") or 0
        caveat = "not-converged" if 0 < limit <= np.max(_iterations(model)) else None
        is_margin = not hasattr(model, "predict_proba") and hasattr(model, "decision_function")
        if is_margin:
            values = model.decision_function(query.copy())
        elif hasattr(model, "predict_proba"):
            values = np.asarray(model.predict_proba(query.copy()))[:, 1]
        else:
            values = model.predict(query.copy())
        values = np.asarray(values, dtype=float).reshape(len(query))
        if not np.isfinite(values).all():
            raise ValueError("it returned a score that is not a finite number")
        return Scores(values, is_margin, caveat)

    def __call__(self, x: Floats, y: Bools, query: Floats, settings: Settings) -> list[Scores]:
        scores = []
        for setting in settings:
            try:
                self.code.load()  # first, so that any thread pool that it brings is limited too
                with scikit_learn(check_inputs=True):
                    scores.append(self._score(x, y, query, setting))
            except Exception as error:
                raise InputError(
                    f"the model {self.code.label} failed with "
                    f"{candidate_name(setting)}: {type(error).__name__}: {error}"
                ) from error
        return scores


def _iterations(model: Any) -> Any:
    """A solver's iteration count. In boosting, `max_iter` is a size and is meant to be reached."""
    count = None if hasattr(model, "staged_predict") else getattr(model, "n_iter_", None)
    return 0 if count is None else count
