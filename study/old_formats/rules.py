"""What each format's release did differently. Code outside this folder asks here, by format."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, timedelta

from updown.data.notes import Frequency
from updown.models.market import Market
from updown.models.results import BlockDates
from updown.models.scoring.contest import CallerGroup
from updown.models.scoring.judge import Judge
from updown.study.format.csv_tables import CALENDAR_COLUMNS
from updown.study.format.run_json import FORMAT, Run
from updown.study.old_formats.format_1_rows import as_first_counted
from updown.study.old_formats.format_2_challenges import with_old_rules
from updown.study.old_formats.old_judges import Format1Judge, Format2Judge


@dataclass(frozen=True)
class FormatRules:
    """The defaults are today's.

    A bar, or the last of some filled rows, was dated up to `redated_days` later than it is today.
    Today's reader takes it to be over `over_after_days` after that old date. Without
    `series_at_study_pace`, a series' change was taken between its own releases. `as_counted`
    gives a block's rows as that release counted them.
    """

    judge: type[Judge] = Judge
    calendar_columns: tuple[str, ...] = CALENDAR_COLUMNS
    redated_days: dict[Frequency, int] = field(default_factory=dict)
    over_after_days: dict[Frequency, int] = field(default_factory=dict)
    series_at_study_pace: bool = True
    as_counted: Callable[[BlockDates], BlockDates] = lambda block: block
    # Whether a refit can repeat the checks and challenges, and must start from the input files.
    is_refitted_whole: bool = True
    # The flags that `verify` may derive, and that the release did not have.
    later_flags: frozenset[str] = frozenset()
    # A refitted group, with the calls that the release challenged its wins by.
    as_challenged: Callable[[CallerGroup, Market], CallerGroup] = lambda group, _: group
    # Whether that challenge's refit kept each block's settings, and did not choose afresh.
    keeps_choices: bool = True
    # Whether calls on a stock that stopped trading are settled, and files of calls read as today.
    settles_ended_stocks: bool = True
    reads_calls_as_today: bool = True
    # Whether it cleaned prices as today's reader does, and what it took a hurdle's rates to be per.
    reads_prices_as_today: bool = True
    hurdle_per: str | None = None


RULES = {
    1: FormatRules(
        Format1Judge,
        CALENDAR_COLUMNS[: CALENDAR_COLUMNS.index("gap_rows")],
        redated_days={"daily": 6, "weekly": 6, "monthly": 30},
        over_after_days={"daily": 1, "weekly": 6, "monthly": 0},
        series_at_study_pace=False,
        as_counted=as_first_counted,
        is_refitted_whole=False,
        later_flags=frozenset({"later-dates-scored"}),
    ),
    2: FormatRules(
        Format2Judge,
        later_flags=frozenset({"statement-contradicted", "training-unverified"}),
        as_challenged=with_old_rules,
        keeps_choices=False,
        settles_ended_stocks=False,
        reads_calls_as_today=False,
        reads_prices_as_today=False,
        hurdle_per="year",
    ),
    FORMAT: FormatRules(),
}


def as_of_beside(record: Run, as_of: date) -> date:
    """A run's as-of date, to compare with a new run's.

    The file that format 1 took to end on Friday may now end on that week's Monday. The old run
    then has the same date as the new one, and no later one.
    """
    days = RULES[record.format].redated_days
    margin = max(days.get(asset.frequency, 0) for asset in record.assets)
    return as_of if 0 < (record.as_of - as_of).days <= margin else record.as_of


def as_of_to_reread(record: Run) -> date | None:
    """The date as of which today's reader finds the same rows in a run's files."""
    days = RULES[record.format].over_after_days
    if not record.as_of_was_given:
        return None
    return record.as_of + timedelta(min(days.get(asset.frequency, 0) for asset in record.assets))
