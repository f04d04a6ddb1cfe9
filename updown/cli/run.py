"""`updown run`."""

import json
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from updown.cli.terminal import progress_bar, say, show, show_table
from updown.data.errors import InputError
from updown.data.notes import counted
from updown.models.results import Flag
from updown.reporting.findings.flags import flag_sentence
from updown.reporting.findings.vocabulary import BOUNDARY
from updown.study.pipeline.preparation import Request
from updown.study.pipeline.running import Outcome, Reporter, run_study
from updown.study.pipeline.validation import AssetValidation, validate_study
from updown.study.settings.loading import anchored, load_study
from updown.study.settings.loading import validate as validate_settings
from updown.study.settings.schema import Study
from updown.study.store.record import AssetSummary, Skipped
from updown.study.store.saved import REPORT_FILE

ASSETS_NAMED = 5


def study_from(
    files: Sequence[str], reading: Mapping[str, Any], target: Mapping[str, Any], name: str | None
) -> tuple[Study, str]:
    """The study, with the command's options over its own, and the name that its files give it."""
    first = Path(files[0])
    if not any(file.lower().endswith(".toml") for file in files):
        study = validate_settings({"data": [{"path": file} for file in files]}, "The command")
        study = anchored(study, Path())
        others = len(study.data) - 1
        default_name = Path(study.data[0].path).stem + f" and {others} more" * bool(others)
    elif len(files) == 1:
        study, default_name = load_study(first), first.stem
    else:
        raise InputError("Give either one study file or data files. List data under [[data]].")
    settings = study.model_dump()
    settings["data"] = [entry | dict(reading) for entry in settings["data"]]
    settings["target"] |= {key: value for key, value in target.items() if value is not None}
    settings["name"] = study.name if name is None else name
    return validate_settings(settings, "The command"), default_name[:120]


def _warn(flags: Mapping[str, Sequence[Flag]], skipped: Sequence[Skipped]) -> None:
    """Among many assets, each flag is said once, with the assets that have it."""
    by_code: dict[str, list[tuple[str, Flag]]] = {}
    for asset, raised in flags.items():
        for flag in raised:
            by_code.setdefault(flag.code, []).append((asset, flag))
    for code, cases in by_code.items():
        if len(cases) <= ASSETS_NAMED:
            for asset, flag in cases:
                say(f"Flag {code}{f' ({asset})' * (len(flags) > 1)}: {flag_sentence(flag)}")
        else:
            asset, flag = cases[0]
            say(f"Flag {code} on {len(cases)} assets, such as {asset}: {flag_sentence(flag)}")
    for each in skipped:
        say(f"Not evaluated: {each.name}. {each.reason}")


def _show_asset(asset: AssetSummary) -> None:
    test = asset.test
    show(f"{asset.name}: {counted(test.decisions, 'test decision')}, {test.first} to {test.last}\n")
    rows = [["baseline", f"{asset.baseline.error_rate:.1%}", "", "", "", ""]]
    for model, found in asset.models.items():
        figures = [f"{found.error_rate:.1%}", f"{100 * found.edge:+.1f}", f"{found.p_adjusted:.3f}"]
        rows.append([model, *figures, found.verdict, "up" if asset.newest.calls[model] else "down"])
    header = ["Model", "Error", "Edge", "Adjusted p", "Verdict", f"Call on {asset.newest.date}"]
    show_table(header, rows, numeric=(1, 2, 3))


def _show_changes(assets: Sequence[AssetSummary]) -> None:
    compared = [(asset.name, asset.since) for asset in assets if asset.since]
    changes = [
        f"{model}{f' on {name}' * (len(assets) > 1)} from {was} to {now}"
        for name, since in compared
        for model, (was, now) in since.verdicts.items()
    ]
    if compared:
        new = counted(sum(since.new.decisions for _, since in compared), "new decision")
        show(
            f"\nSince the report of {compared[0][1].as_of}: {new}. "
            f"Verdicts changed: {', '.join(changes) or 'none'}."
        )


def _show_assets(assets: Sequence[AssetSummary]) -> None:
    rows = []
    for asset in assets:
        model, best = min(asset.models.items(), key=lambda item: item[1].errors)
        counts = Counter(each.verdict for each in asset.models.values())
        rows.append(
            [
                asset.name,
                f"{asset.test.decisions:,}",
                f"{asset.baseline.error_rate:.1%}",
                f"{best.error_rate:.1%} {model}",
                ", ".join(f"{count} {verdict}" for verdict, count in counts.items()),
            ]
        )
    show_table(["Asset", "Decisions", "Baseline", "Lowest error", "Verdicts"], rows, (1, 2))


def _as_json(outcome: Outcome) -> str:
    record = outcome.run.record
    content = record.model_dump(mode="json") | {"run": str(outcome.run.folder.absolute())}
    if not outcome.is_new:
        content |= {"fits": 0, "fits_reused": record.fits + record.fits_reused}
    return json.dumps(content, indent=1)


def run(request: Request, as_json: bool) -> None:
    from updown.reporting.logo import check_logo
    from updown.reporting.pdf import render_pdf, require_renderer

    require_renderer()
    if request.study.report.logo:
        check_logo(Path(request.study.report.logo))
    # A quant's own model may print, and stdout is kept for the result.
    with redirect_stdout(sys.stderr), progress_bar() as progress:
        outcome = run_study(request, Reporter(render_pdf, flag_sentence), progress)
    saved, record = outcome.run, outcome.run.record
    if not outcome.is_new:
        say(f"Nothing has changed since run {record.id}, so no new run was saved.")
    if len(record.assets) == 1:
        for note in saved.detail(record.assets[0]).notes:
            if not note.is_flag:
                say(f"Note: {note.message}")
    _warn({asset.name: asset.flags for asset in record.assets}, record.skipped)
    if as_json:
        print(_as_json(outcome))
        return
    if len(record.assets) == 1:
        _show_asset(record.assets[0])
    else:
        _show_assets(record.assets)
    _show_changes(record.assets)
    show(f"\n{BOUNDARY}\nReport: {saved.folder / REPORT_FILE}")


def _show_validation(asset: AssetValidation) -> None:
    show(f"{asset.name}: {asset.decisions:,} validation decisions, {asset.first} to {asset.last}\n")
    rows = [["baseline", "", "", f"{asset.baseline_error:.1%}"]]
    for family, candidates in asset.candidates.items():
        best = min(candidates, key=lambda each: each.validation_error or 0)
        errors = [f"{best.training_error:.1%}", f"{best.validation_error:.1%}"]
        rows.append([family, f"{best.name} (of {len(candidates)})", *errors])
    show_table(["Family", "Best candidate", "Training error", "Validation error"], rows, (2, 3))
    show("")


def validate(request: Request, as_json: bool) -> None:
    with redirect_stdout(sys.stderr), progress_bar() as progress:
        validation = validate_study(request, progress)
    _warn({asset.name: asset.flags for asset in validation.assets}, validation.skipped)
    if as_json:
        print(json.dumps(validation.model_dump(mode="json"), indent=1))
        return
    for asset in validation.assets:
        _show_validation(asset)
    show("The test was not opened. The best of several candidates looks better here than it is.")
