"""`updown init`: a commented study for a data file."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from string import Template

import tomli_w

from updown.cli.terminal import say, show
from updown.data.asset_names import AssetFinder
from updown.data.assets import Asset, ReadOptions
from updown.data.errors import InputError
from updown.data.reading import read_assets
from updown.data.reading.files import check_path, name_of
from updown.models.callers.shared_fit import SHARED
from updown.study.plan.default_calendar import shortage
from updown.study.plan.deliveries import latest_today
from updown.study.plan.input_files import read_call_file
from updown.study.settings.loading import validate
from updown.study.settings.schema import FAMILIES, CallsEntry, Study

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
CALLS_STUDY = Template("""\
# An updown study of somebody else's calls. Paths are relative to this file.
# To change a setting, remove the "# " before it. "updown check" on this file shows its effect.

$name
# title = "What the report is called"

[[data]]                      # repeat for more assets
$data
# closes_at = "16:00 America/New_York"   # places calls that carry a time of day

[target]
$horizon
$calls""")
CALLS = Template("""
[[calls]]
$path
# Did each call use only what was known at the close that it starts from? If so, say how you know:
# timing_checked = "Received by email before each close"
# dated = "before-close"      # or "after-close"; or "outcome" if a date is the day being called
# stands = 250                # a view holds until the next, for at most so many rows
# words = { up = ["Top pick"], down = ["Avoid"], neutral = ["Watch"] }
# midpoint = 3                # for ratings; for forecasts of the price, write numbers = "price"
# reversed = true             # bonds against yields, or 1 for the best rating
# claimed_accuracy = 0.62
""")
TIMING = '# timing_checked = "How each column was shown to be known on its date, and by whom"\n'


def init(path: Path, options: ReadOptions, calls: Sequence[Path] = ()) -> None:
    """Write a study file into the current folder, unless one has its name.

    It is named after the first file of `calls`, or else after the data file.
    """
    target = Path(f"{(calls[0] if calls else path).stem}.toml")
    for each in calls:
        check_path(each)
    assets = read_assets(path, options).assets
    if len(assets) == 1:
        # So that the report keeps this name when next month's file has another.
        options = replace(options, name=assets[0].name[:120])
    text = _study_text(path, options, assets, calls)
    try:
        with target.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(
            f"{target} exists already. Edit it, or move it away and try again."
        ) from None
    for each in calls:
        try:
            read_call_file(CallsEntry(path=str(each)), AssetFinder(assets), None, latest_today())
        except InputError as error:
            say(f"Before it can run: {error}")
    for asset in () if calls else assets:
        if lack := shortage(asset):
            say(f"{asset.name}: {lack}")
    argument = f"./{target}" if target.name.startswith("-") else target.name
    show(f"Wrote {target}. Edit it if you wish, then run:\n  updown run {shlex.quote(argument)}")


def _study_text(
    path: Path, options: ReadOptions, assets: Sequence[Asset], calls: Sequence[Path]
) -> str:
    asset = assets[0]
    given = {key: value for key, value in asdict(options).items() if value and key != "horizon"}
    entry = {"path": _relative(path)} | given
    name = name_of(calls[0]) if calls else options.name or name_of(path)
    settings = {"name": name[:120], "data": [entry]}
    study = validate(settings | {"target": {"horizon": options.horizon}}, "the options")
    dates = asset.rows.index
    horizon = _line("horizon", options.horizon) if options.horizon else "# horizon = 1"
    return (CALLS_STUDY if calls else STUDY).substitute(
        study.features.model_dump() | study.calendar.model_dump(),
        name=f"{_line('name', study.name):29} # the history that a run continues",
        data="\n".join(_line(key, value) for key, value in entry.items()),
        timing=TIMING if asset.kind == "table" else "",
        horizon=f"{horizon:29} # rows ahead",
        calls="".join(CALLS.substitute(path=_line("path", _relative(each))) for each in calls),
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
