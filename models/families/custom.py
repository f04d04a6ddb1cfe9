"""A quant's own scikit-learn-compatible classifier."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from updown.data.arrays import Bools, Floats
from updown.data.errors import InputError
from updown.data.own_code import Copy, OwnCode, copy_of
from updown.models.conditions import scikit_learn
from updown.models.families.family import SEED, Scores, Settings, candidate_name

TRIAL_SCORES = 20


@dataclass(frozen=True)
class CustomScorer:
    """Fits the class in `code` once for each setting, as scikit-learn would."""

    code: OwnCode

    @staticmethod
    def _score(model: Any, x: Floats, y: Bools, query: Floats) -> Scores:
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
                copy = copy_of(self.code)  # first, so that its thread pools are limited too
                with scikit_learn(check_inputs=True), copy.running():
                    scores.append(self._score(copy.value(**setting), x, y, query))
            except (Exception, SystemExit) as error:
                raise InputError(
                    f"the model {self.code.label} failed with "
                    f"{candidate_name(setting)}: {type(error).__name__}: {error}"
                ) from error
        if names := copy.unforeseen():
            copy_of.cache_clear()
            raise InputError(
                f"the model {self.code.label} used {', '.join(names)} in a fit, but did not in its "
                "trial fit, or found other content then. Import modules and open files at the top "
                "of its file, leave them unchanged during a run, and give every worker the same."
            )
        return scores

    def after_trial(self, x: Floats, y: Bools, settings: Settings) -> OwnCode:
        """The code, with all that it uses when fitted on these rows with each value in the grid.

        The scores are thrown away. A failure is left for the real fits to report.
        """
        try:
            copy = Copy(self.code, afresh=True)
        except Exception:  # an installed module may be unable to run twice
            copy = Copy(self.code)
        tried: set[tuple[str, str]] = set()
        for setting in settings:
            values = {(key, str(value)) for key, value in setting.items()}
            if values <= tried and tried:
                continue
            tried |= values
            with suppress(Exception, SystemExit), scikit_learn(check_inputs=True), copy.running():
                self._score(copy.value(**setting), x, y, x[-TRIAL_SCORES:])
        return copy.seen([value for _, value in tried])


def _iterations(model: Any) -> Any:
    """A solver's iteration count. In boosting, `max_iter` is a size and is meant to be reached."""
    count = None if hasattr(model, "staged_predict") else getattr(model, "n_iter_", None)
    return 0 if count is None else count
