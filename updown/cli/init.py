"""`updown init`: a commented study for a data file."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from string import Template

import tomli_w

from updown.cli.terminal import say, show
from updown.data.assets import Asset, ReadOptions
from updown.data.errors import InputError
from updown.data.reading import read_assets
from updown.data.reading.files import name_of
from updown.models.callers.shared_fit import SHARED
from updown.study.plan.default_calendar import shortage
from updown.study.settings.loading import validate
from updown.study.settings.schema import FAMILIES, Study

# Every commented setting works as it stands once its "# " is removed.
STUDY = Template("""\
# An updown study. Only [[data]] is required. Paths are relative to this file.
# To change a setting, remove the "# " before it.

$name
# title = "What the report is called"

[[data]]                      # repeat for more assets
$data
# source = "Who supplied the file, and when"
$timing
# An extra predictor, joined as it was known on each date:
# [[series]]
# path = "cpi.csv"
# lag_days = 15               # from the period's end; required unless the file holds vintages
# revised = false             # only if the series is never restated
# before_close = true         # only if it is published before the close

[target]
$horizon
# frequency = "$frequency"

[features]
# set = "$set"            # or "levels"
# scale = "$scale"          # or "minmax"
# keep = 5                    # choose the best 5 inside each fit

[calendar]                    # by default, counted from the start of the data
# validation_start = $validation_start
# test_start = $test_start
# block = "quarter"           # "month", "year", or a number of rows
# refit = "$refit"        # or "never"
# gap = $gap                     # further rows to leave out before each block
# max_train_rows = $max_train_rows

[models]
$models

[checks]
# ladder = false
""")
TIMING = '# timing_checked = "How each column was shown to be known on its date, and by whom"\n'


def init(path: Path, options: ReadOptions) -> None:
    """Write a study file for a data file into the current folder, unless one has its name."""
    target = Path(f"{path.stem}.toml")
    assets = read_assets(path, options).assets
    if len(assets) == 1:
        # So that the report keeps this name when next month's file has another.
        options = replace(options, name=assets[0].name[:120])
    text = _study_text(path, options, assets)
    try:
        with target.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(
            f"{target} exists already. Edit it, or move it away and try again."
        ) from None
    for asset in assets:
        if lack := shortage(asset):
            say(f"{asset.name}: {lack}")
    argument = f"./{target}" if target.name.startswith("-") else target.name
    show(f"Wrote {target}. Edit it if you wish, then run:\n  updown run {shlex.quote(argument)}")


def _study_text(path: Path, options: ReadOptions, assets: Sequence[Asset]) -> str:
    asset = assets[0]
    given = {key: value for key, value in asdict(options).items() if value and key != "horizon"}
    entry = {"path": _relative(path)} | given
    settings = {"name": options.name or name_of(path)[:120], "data": [entry]}
    study = validate(settings | {"target": {"horizon": options.horizon}}, "the options")
    dates = asset.rows.index
    horizon = _line("horizon", options.horizon) if options.horizon else "# horizon = 1"
    return STUDY.substitute(
        study.features.model_dump() | study.calendar.model_dump(),
        name=f"{_line('name', study.name):29} # the history that a run continues",
        data="\n".join(_line(key, value) for key, value in entry.items()),
        timing=TIMING if asset.kind == "table" else "",
        horizon=f"{horizon:29} # rows ahead",
        frequency=asset.frequency,
        validation_start=dates[len(dates) // 2].date(),
        test_start=dates[len(dates) * 2 // 3].date(),
        models=_model_lines(study, len(assets) > 1),
    )


def _relative(path: Path) -> str:
    try:
        # The folder is resolved because ".." leaves a symbolic link by its real parent.
        relative = Path(os.path.relpath(path.parent.resolve() / path.name)).as_posix()
    except ValueError:  # On Windows, no relative path leads to another drive.
        relative = path.resolve().as_posix()
    return f"./{relative}" if relative.startswith("~") else relative


def _model_lines(study: Study, has_many_assets: bool) -> str:
    use = f"# {_line('use', study.models.use)}"
    if has_many_assets:
        use = "# shared is one model fitted on every asset's rows.\n"
        use += _line("use", [*study.models.use, SHARED])
    return "\n".join([use, *(f"# {_line(name, study.models.grid(name))}" for name in FAMILIES)])


def _line(key: str, value: object) -> str:
    return f"{key} = {_inline(value)}"


def _inline(value: object) -> str:
    """tomli_w would spread a list or a table over several lines."""
    if isinstance(value, dict):
        return f"{{ {', '.join(_line(key, item) for key, item in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return tomli_w.dumps({"v": value}).removeprefix("v = ").rstrip("\n")
