from updown.reporting.findings.run_by_run import (
    Milestone,
    history_chart,
    history_table,
)
from updown.reporting.findings.table import Cell
from updown.reporting.findings.vocabulary import VERDICT_LABELS
from updown.study.history.index import RunIndex


def milestones(run, verdicts):
    """Ridge's result with each verdict in turn. None is a run without that model."""
    result = RunIndex(run.folder).listing().entries[0].results["walk"]["ridge"]
    results = [v and result._replace(standing=v) for v in verdicts]
    return [
        Milestone("a date", run.record.created, each, each, {}, Cell(""), "", 1, 0, is_pooled=False)
        for each in results
    ]


def test_a_run_without_the_model_is_listed_and_not_counted(price_run):
    runs = milestones(price_run, ["no-evidence", None, "beats-baseline"])
    assert history_chart(runs, "ridge").caption.title == (
        "Ridge was judged “Beats baseline” in 1 and “No evidence” in 1 of 2 runs"
    )
    rows = history_table(runs, "ridge", is_universe=False).rows
    assert [row[1].text for row in rows] == ["Beats baseline", "not tested", "No evidence"]
    assert rows[0][5].value == 1 - price_run.record.assets[0].models["ridge"].error_rate
    assert history_chart(runs[:2], "ridge") is None


def test_verdicts_differ_by_more_than_colour(price_run):
    _, *dots = history_chart(milestones(price_run, VERDICT_LABELS), "ridge").rows[0][0].marks
    assert len({each.shape for each in dots}) == len(VERDICT_LABELS)
