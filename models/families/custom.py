"""A quant's own scikit-learn-compatible classifier."""

import hashlib
import importlib
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from updown.data.arrays import Bools, Floats
from updown.data.errors import InputError
from updown.models.families.family import SEED, Scores, Settings, candidate_name

_LOADING = threading.Lock()


@dataclass(frozen=True)
class CustomScorer:
    """`source` is the text of the file named `module`, and travels to workers with each task.

    Without it, `module` is an installed module.
    """

    module: str
    class_name: str
    source: bytes | None

    def load(self) -> ModuleType:
        if self.source is None:
            return importlib.import_module(self.module)
        # The file may well be called models.py, so it never gets its own name.
        name = f"_updown_custom_{hashlib.sha256(self.source).hexdigest()[:16]}"
        with _LOADING:
            if name not in sys.modules:
                module = sys.modules[name] = ModuleType(name)
                try:
                    exec(compile(self.source, self.module, "exec"), vars(module))
                except BaseException:
                    del sys.modules[name]
                    raise
            return sys.modules[name]

    def _score(self, x: Floats, y: Bools, query: Floats, setting: Mapping[str, Any]) -> Scores:
        model = getattr(self.load(), self.class_name)(**setting)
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
                scores.append(self._score(x, y, query, setting))
            except Exception as error:
                raise InputError(
                    f"the model {self.module}:{self.class_name} failed with "
                    f"{candidate_name(setting)}: {type(error).__name__}: {error}"
                ) from error
        return scores


def _iterations(model: Any) -> Any:
    """A solver's iteration count. In boosting, `max_iter` is a size and is meant to be reached."""
    count = None if hasattr(model, "staged_predict") else getattr(model, "n_iter_", None)
    return 0 if count is None else count
