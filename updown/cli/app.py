"""The `updown` command: its arguments, and how errors become exit codes."""

import atexit
import gc
import io
import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

import updown
from updown.api.errors import system_error
from updown.data.errors import CheckFailed, InputError

if TYPE_CHECKING:
    from updown.data.assets import ReadOptions

app = typer.Typer(
    help="Test market-direction classifiers walk-forward against a majority-class baseline.\n\n"
    "Direction accuracy does not imply portfolio profit.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _text(metavar: str, help_text: str) -> Any:
    return Option(metavar=metavar, help=help_text)


Sheet = Annotated[str | None, _text("NAME", "The workbook's sheet.")]
Encoding = Annotated[str | None, _text("NAME", "The file's encoding, such as cp874.")]
DateFormat = Annotated[str | None, _text("FORMAT", "How dates are written, such as %d/%m/%Y.")]
Decimal = Annotated[str | None, _text("MARK", "The decimal mark: . or ,")]
Columns = Annotated[list[str] | None, _text("ROLE=HEADER", "Name a column, as in close=Last.")]
Label = Annotated[str | None, _text("COLUMN", "Read a ready-made table with this label column.")]
KnownOn = Annotated[str | None, _text("COLUMN", "The table's column of known-on dates.")]
Dated = Annotated[
    Literal["start", "end"] | None,
    Option(
        case_sensitive=False, help="Whether a weekly or monthly date starts or ends its period."
    ),
]
Returns = Annotated[
    Literal["percent", "fraction"] | None,
    Option(case_sensitive=False, help="The file holds returns in this unit, not prices."),
]
Horizon = Annotated[int | None, Option(min=1, metavar="N", help="Rows ahead to call. [default: 1]")]
AssetName = Annotated[str | None, _text("NAME", "The asset's name. [default: the file's stem]")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Cores to use. [default: all]")]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Port = Annotated[int, Option(min=0, max=65535, metavar="PORT", help="The dashboard's port.")]
Calls = Annotated[list[str] | None, _text("FILE", "A file of calls to judge. May be repeated.")]
Folder = Annotated[Path, Argument(metavar="[DIR]")]
Out = Annotated[Path, _text("DIR", "The folder of runs.")]


def _reading(context: typer.Context) -> dict[str, Any]:
    """The options that say how to read a file, under their study keys."""
    keys = ("sheet", "encoding", "date_format", "decimal", "label", "known_on", "dated", "returns")
    given = {key: context.params[key] for key in keys if context.params[key] is not None}
    for pair in context.params["column"] or []:
        role, equals, header = pair.partition("=")
        if not equals:
            raise InputError(f"--column needs ROLE=HEADER, such as close=Last, and got {pair}.")
        given.setdefault("columns", {})[role.strip().lower()] = header
    return given


def _read_options(context: typer.Context) -> "ReadOptions":
    from updown.data.assets import ReadOptions

    given = context.params
    return ReadOptions(name=given["name"], horizon=given["horizon"], **_reading(context))


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"updown {version('updown')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


@app.command()
def demo(
    out: Out = Path("updown-demo"),
    serve: Annotated[bool, Option(help="Open the dashboard afterwards.")] = True,
    port: Port = 8050,
) -> None:
    """Run two months of a small committee, and serve them."""
    from updown.cli.demo import demo

    demo(out, serve, port)


@app.command()
def run(
    context: typer.Context,
    files: Annotated[list[str], Argument(metavar="FILE... | STUDY.toml...")],
    out: Out = Path("runs"),
    as_of: Annotated[
        datetime | None,
        Option(formats=["%Y-%m-%d"], metavar="DATE", help="Use only what was known on this date."),
    ] = None,
    horizon: Horizon = None,
    frequency: Annotated[
        Literal["daily", "weekly", "monthly"] | None,
        Option(case_sensitive=False, help="Combine daily prices into such bars."),
    ] = None,
    name: Annotated[str | None, _text("NAME", "The history that this run continues.")] = None,
    calls: Calls = None,
    validation_only: Annotated[
        bool, Option("--validation-only", help="Compare settings without opening the test.")
    ] = False,
    jobs: Jobs = None,
    scheduler: Annotated[str | None, _text("ADDRESS", "Fit on this Dask cluster.")] = None,
    as_json: Json = False,
    label: Label = None,
    known_on: KnownOn = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    date_format: DateFormat = None,
    decimal: Decimal = None,
    column: Columns = None,
    dated: Dated = None,
    returns: Returns = None,
) -> None:
    """Evaluate every model, and save the run with its PDF."""
    from updown.api.arguments import is_study_file
    from updown.cli import run

    target = {"horizon": horizon, "frequency": frequency}
    options = _reading(context) | {
        "as_of": as_of,
        "jobs": jobs,
        "scheduler": scheduler,
        "name": name,
        "target": {key: value for key, value in target.items() if value is not None},
        "calls": calls or None,
    }
    if len(files) == 1 or not all(map(is_study_file, files)):
        (run.validate if validation_only else run.run)(files, out, options, as_json)
    elif validation_only:
        raise InputError("--validation-only compares the settings of one study. Give one file.")
    else:
        raise typer.Exit(run.run_all(files, out, options, as_json))


@app.command()
def status(folder: Folder = Path("runs"), as_json: Json = False) -> None:
    """List every study with its answer, its review and what needs attention."""
    from updown.cli.status import status

    status(folder, as_json)


@app.command()
def pack(
    folder: Folder = Path("runs"),
    study: Annotated[list[str] | None, _text("NAME", "Only this study. May be repeated.")] = None,
    title: Annotated[str | None, _text("TEXT", "The title on page 1.")] = None,
    out: Annotated[Path | None, _text("FILE", "Where to write. [default: pack-DATE.pdf]")] = None,
) -> None:
    """Write one PDF of every study's newest run, fitting nothing."""
    from updown.cli.terminal import show

    show(str(updown.pack(folder, study or (), title, out)))


@app.command()
def serve(
    folder: Folder = Path("runs"),
    host: Annotated[str, _text("HOST", "The address to listen on.")] = "127.0.0.1",
    port: Port = 8050,
) -> None:
    """Show the saved runs in a browser."""
    from updown.dashboard.server import serve

    serve(folder, host, port)


@app.command()
def report(
    run: Annotated[
        Path, Argument(metavar="[RUN]", help="A run, or a folder of runs for its newest.")
    ] = Path("runs"),
    out: Annotated[Path | None, _text("DIR", "Where to write. [default: RUN_ID-report]")] = None,
    asset: Annotated[str | None, _text("NAME", "Write this asset's full paper.")] = None,
) -> None:
    """Render a saved run again as PDF, HTML and xlsx, fitting nothing."""
    from updown.cli.report import report
    from updown.cli.terminal import Notes

    report(updown.open_run(run, progress=Notes()).saved, out, asset)


@app.command()
def check(
    context: typer.Context,
    file: Path,
    calls: Calls = None,
    as_json: Json = False,
    as_csv: Annotated[bool, Option("--csv", help="Print the cleaned rows.")] = False,
    name: AssetName = None,
    horizon: Horizon = None,
    label: Label = None,
    known_on: KnownOn = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    date_format: DateFormat = None,
    decimal: Decimal = None,
    column: Columns = None,
    dated: Dated = None,
    returns: Returns = None,
) -> None:
    """Show how a file of prices is read, or the calls of a file or a study."""
    from updown.cli.check import check

    if as_json and as_csv:
        raise InputError("Choose one of --json and --csv.")
    if calls or file.suffix.lower() == ".toml":
        from updown.cli.check_calls import check_calls

        if as_csv:
            raise InputError("--csv prints a file of prices. For calls, use --json.")
        target = {"horizon": horizon} if horizon else {}
        check_calls(file, _reading(context) | {"calls": calls, "target": target}, name, as_json)
        return
    check(file, _read_options(context), "json" if as_json else "csv" if as_csv else "text")


@app.command()
def init(
    context: typer.Context,
    file: Path,
    calls: Calls = None,
    name: AssetName = None,
    horizon: Horizon = None,
    label: Label = None,
    known_on: KnownOn = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    date_format: DateFormat = None,
    decimal: Decimal = None,
    column: Columns = None,
    dated: Dated = None,
    returns: Returns = None,
) -> None:
    """Write a commented study file for a data file, and any calls on it."""
    from updown.cli.init import init

    init(file, _read_options(context), [Path(each) for each in calls or []])


@app.command()
def verify(
    target: Annotated[Path, Argument(metavar="RUN|DIR|PDF")],
    refit: Annotated[bool, Option("--refit", help="Fit again and compare every call.")] = False,
    trust_code: Annotated[
        bool, Option("--trust-code", help="Let --refit execute the run's own models.")
    ] = False,
    trust: Annotated[
        list[Path] | None, _text("FILE", "Trust this certificate, or what it issued, as a signer.")
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Check a run, every study's newest or a PDF, and say what that does and does not prove."""
    from updown.cli.verify import verify

    verify(target, refit, trust_code, trust or [], jobs)


@app.command()
def approve(
    runs: Annotated[list[Path], Argument(metavar="RUN...")],
    by: Annotated[str, _text("NAME", "The reviewer's name.")],
    comment: Annotated[str | None, _text("TEXT", "Recorded with the decision.")] = None,
    reject: Annotated[bool, Option("--reject", help="Record a rejection.")] = False,
    certificate: Annotated[
        Path | None, _text("FILE", "Also write a copy of the PDF, signed with this .p12 file.")
    ] = None,
) -> None:
    """Verify the runs, then record a reviewer's decision on each in the ledger."""
    from updown.cli.approve import approve

    approve(runs, by, comment, reject, certificate)


@app.command()
def mend(
    folder: Annotated[Path, Argument(metavar="DIR")],
    other: Annotated[
        Path | None, Option("--from", metavar="OTHER_DIR", help="Merge this folder's ledger too.")
    ] = None,
) -> None:
    """Rebuild a folder's ledger from all that the folder holds."""
    from updown.cli.terminal import Notes, show

    show(str(updown.mend(folder, other, progress=Notes())))


def _fail(message: str, code: int) -> None:
    from updown.cli.terminal import say

    say(message)
    sys.exit(code)


def _collect_garbage_less() -> None:
    """Imports and PDF layout make a million objects that stay, and Python keeps rereading them."""
    # A server must tidy up as it goes. Any other command will soon end.
    gc.set_threshold(100_000 if sys.argv[1:2] in (["serve"], ["demo"]) else 1_000_000)
    atexit.register(gc.freeze)


def main(arguments: list[str] | None = None) -> None:
    """Run one command, and turn an error into its message and exit code."""
    if arguments is None:  # the process is ours, and not a caller's
        _collect_garbage_less()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="updown")
    except InputError as error:
        _fail(f"Error: {error}", 2)
    except CheckFailed as error:
        _fail(f"Failed: {error}", 1)
    except OSError as error:
        _fail(f"Error: {system_error(error)}", 2)
