"""An outside caller as the verdict takes it: its whole record, and its live record."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from updown.data.arrays import Bools, Rows
from updown.models.callers.outside_caller import overlap_of
from updown.models.market import Market
from updown.models.results import ModelSummary
from updown.models.scoring.contest import Entrants
from updown.models.scoring.last_bar import LastBarCalls, last_bar_alone, last_move_rules
from updown.models.scoring.verdict import judge


def last_bar_rules(market: Market) -> dict[str, Bools]:
    """On every example row, the calls of the rules that know only the last bar.

    A record has no training period, so the straight line is fitted on all rows. That hindsight
    can only make it a harder rival.
    """
    examples = market.examples
    terms = np.column_stack([np.ones(len(examples.dates)), last_bar_alone(market).x])
    known = ~np.isnan(examples.label)
    weights = np.linalg.lstsq(terms[known], examples.label[known])[0]
    return last_move_rules(examples) | {"fitted": terms @ weights >= 0.5}


def on_rows(rules: dict[str, Bools], rows: Rows) -> LastBarCalls:
    """The challenge to a caller whose decisions are on these rows. It cannot be refitted."""
    return LastBarCalls({name: calls[rows] for name, calls in rules.items()}, {})


def live_part(whole: Entrants, is_live: Bools, rows: Rows, span: int) -> Entrants | None:
    """The live calls alone, of a record on `rows`. A label covers `span` rows."""
    if not is_live.any() or whole.last_bar is None:
        return None
    decisions = replace(whole.decisions.part(is_live), span=overlap_of(rows[is_live], span))
    return replace(whole, decisions=decisions, last_bar=whole.last_bar.part(is_live))


def judge_live(groups: Sequence[Entrants], tests: int) -> dict[tuple[str, str], ModelSummary]:
    """The verdict on each live record, by asset and caller, with the run's own correction."""
    return {
        (group.asset, name): summary
        for group, verdicts in zip(groups, judge(groups, tests), strict=True)
        for name, summary in verdicts.items()
    }
