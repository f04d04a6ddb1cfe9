"""What `run`, `run_all`, `open_run` and `validate` return."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from updown.api.display import as_html, as_text
from updown.api.terminal_summary import (
    Summary,
    run_cautions,
    run_summary,
    validation_cautions,
    validation_summary,
)
from updown.models.scoring.scorecard import Scorecard
from updown.reporting.findings.answer import answer_for
from updown.reporting.findings.flags import flag_message
from updown.study.format.formula_escaping import as_text as as_saved_text
from updown.study.format.run_json import Run
from updown.study.run.validation import Validation
from updown.study.store.checked_files import CheckedRun
from updown.study.store.saved_run import REPORT_FILE, DamagedRun, SavedRun

_FIGURES = ["error_rate", "edge", "p_adjusted", "verdict", "information"]
_ISO_DATE = r"\d{4}-\d\d-\d\d"


def _verdict_rows(models: Mapping[str, Scorecard]) -> list[list[object]]:
    return [
        [
            name,
            c.error_rate,
            c.edge,
            c.p_adjusted,
            c.verdict,
            c.information and c.information.verdict,
        ]
        for name, c in models.items()
    ]


class _Shown:
    """A result that shows its summary at a prompt and in a notebook."""

    def _summary(self) -> Summary:
        raise NotImplementedError

    def __repr__(self) -> str:
        return as_text(self._summary())

    def _repr_html_(self) -> str:
        return as_html(self._summary())


class RunResult(_Shown):
    """A saved run. Its tables are read from its folder when they are asked for.

    `is_new` is true only if the call that returned it also saved it.
    """

    def __init__(self, saved: SavedRun, is_new: bool = False) -> None:
        # Absolute, so that the result still works after the caller changes directory.
        self.saved: SavedRun = CheckedRun(saved.folder.absolute(), saved.record)
        self.is_new = is_new

    @property
    def record(self) -> Run:
        """The content of `run.json`."""
        return self.saved.record

    @property
    def folder(self) -> Path:
        """The run's own folder."""
        return self.saved.folder

    @property
    def report(self) -> Path:
        """The committee paper, a PDF."""
        return self.folder / REPORT_FILE

    @property
    def verdicts(self) -> pd.DataFrame:
        """One row for each asset and model. Rates and edges are fractions."""
        assets = self.record.assets
        rows = [[asset.name, *row] for asset in assets for row in _verdict_rows(asset.models)]
        return pd.DataFrame(rows, columns=["asset", "model", *_FIGURES])

    @property
    def pooled(self) -> pd.DataFrame:
        """One row for each model, judged over all the assets. It is empty for a single asset."""
        models = self.record.pooled.models if self.record.pooled else {}
        return pd.DataFrame(_verdict_rows(models), columns=["model", *_FIGURES])

    @property
    def flags(self) -> pd.DataFrame:
        """One row for each flag: its asset, code and sentence. A pooled flag has no asset."""
        pooled = self.record.pooled.flags if self.record.pooled else []
        raised = [
            *((None, flag) for flag in pooled),
            *((asset.name, flag) for asset in self.record.assets for flag in asset.flags),
        ]
        rows = [[asset, flag.code, flag_message(flag)] for asset, flag in raised]
        return pd.DataFrame(rows, columns=["asset", "code", "message"])

    @property
    def predictions(self) -> pd.DataFrame:
        """`predictions.csv`: every call on every test date, the baseline's included."""
        assets = self.record.assets
        frames = [self.saved.predictions(asset).assign(asset=asset.name) for asset in assets]
        return pd.concat(frames, ignore_index=True)

    @property
    def calls(self) -> pd.DataFrame:
        """`calls.csv`: when each outside call was made, first delivered and settled."""
        frames = [self.saved.calls(asset).assign(asset=asset.name) for asset in self.record.assets]
        return pd.concat([*frames, self.saved.unscored_calls()], ignore_index=True)

    @property
    def calendar(self) -> pd.DataFrame:
        """`calendar.csv`: each block's dates, and those that its models were trained on."""
        try:
            table = pd.read_csv(
                self.saved.path("calendar.csv"),
                dtype={"asset": str, "block": str},
                keep_default_na=False,
                na_values=[""],
            )
        except ValueError as error:
            raise DamagedRun(f"{self.folder.name}/calendar.csv is damaged: {error}") from error
        for name in table.columns.drop(["asset", "block"]):
            if table[name].dropna().astype(str).str.fullmatch(_ISO_DATE).all():
                table[name] = pd.to_datetime(table[name])
        names = {as_saved_text(asset.name): asset.name for asset in self.record.assets}
        return table.assign(asset=table["asset"].map(names))

    def _summary(self) -> Summary:
        return [*run_summary(self.record), *run_cautions(self.record), f"Report: {self.report}"]


class RunResults(_Shown):
    """Several studies' `runs` and `failures`, each under its study file as that was given."""

    def __init__(self, runs: dict[str, RunResult], failures: dict[str, Exception]) -> None:
        self.runs, self.failures = runs, failures

    def _summary(self) -> Summary:
        answers = (f"{k}: {answer_for(each.record).sentence}" for k, each in self.runs.items())
        return [*answers, *(f"{k} failed: {error}" for k, error in self.failures.items())]


class ValidationResult(_Shown):
    """A try on the validation dates. `record` is what `--validation-only --json` prints."""

    def __init__(self, record: Validation) -> None:
        self.record = record

    @property
    def candidates(self) -> pd.DataFrame:
        """One row for each asset, family and candidate, with its errors and the baseline's."""
        rows = [
            [asset.name, family, c.name, c.training_error, c.validation_error, asset.baseline_error]
            for asset in self.record.assets
            for family, candidates in asset.candidates.items()
            for c in candidates
        ]
        errors = ["training_error", "validation_error", "baseline_error"]
        return pd.DataFrame(rows, columns=["asset", "model", "candidate", *errors])

    @property
    def scores(self) -> pd.DataFrame:
        """One row for each asset and model: its edge, and the smallest that the test could find."""
        rows = [
            [asset.name, model, s.error_rate, s.edge, *s.edge_interval, asset.test.detectable_edge]
            for asset in self.record.assets
            for model, s in asset.scores.items()
        ]
        figures = ["error_rate", "edge", "edge_low", "edge_high", "detectable_edge"]
        return pd.DataFrame(rows, columns=["asset", "model", *figures])

    def _summary(self) -> Summary:
        return [*validation_summary(self.record), *validation_cautions(self.record)]
