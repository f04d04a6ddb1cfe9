"""What changed since the last approved run, and a restatement's values."""

from datetime import date

from tests.reviewing import decide
from tests.study.old_formats.old_studies import RIDGE
from tests.support import make_run, random_prices
from updown.reporting.findings.review import review_label
from updown.reporting.findings.section import OneAsset, Universe
from updown.reporting.findings.sections import since_approval, since_last_report
from updown.study.history.last_approved import with_todays_approval
from updown.study.ledger.afterwards import afterwards_of_paper
from updown.study.store.saved_run import attached_files

WALK = random_prices(330)


def month(folder, until, frame=WALK, **settings):
    return make_run(folder, {"walk": frame[:until]}, models=RIDGE, **settings)


def parts(section, run):
    record = run.record
    one = len(record.assets) == 1
    return section.SECTION.parts(
        OneAsset(record, record.assets[0], run) if one else Universe(record, run)
    )


def test_a_plain_month_lists_only_its_new_rows_and_blocks(tmp_path):
    january = month(tmp_path, "2021-01-15")
    assert parts(since_approval, month(tmp_path, "2021-01-20")) == []
    decide(january)
    decide(month(tmp_path, "2021-02-26"), "rejected")
    lead, facts = parts(since_approval, month(tmp_path, "2021-03-31"))
    assert lead.text.startswith("A reviewer approved the run as of 15 January 2021")
    assert facts.pairs.pop("Files").startswith("Changed: walk.csv (SHA-256 ")
    assert facts.pairs.pop("Calls").endswith("calls that both runs made are the same.")
    assert facts.pairs == {
        "Calendar": "Longer, with the same training rows: 2021-01. New: 2021-02 and 2021-03.",
        "Verdicts": "No verdict has changed.",
        "Settings": "The settings are the same.",
        "Chosen settings": "No change.",
        "Statements": "No change.",
        "Rows": "53 new rows. No old row changed.",
        "Software": "No change.",
    }


def test_other_settings_statements_and_old_rows_are_listed(tmp_path):
    decide(month(tmp_path, "2021-01-29"))
    edited = WALK.copy()
    edited.loc["2020-10-05"] *= 1.03
    entry = {"closes_checked": "Auction prices"}
    run = month(tmp_path, "2021-02-26", edited, calendar={"gap": 2}, entry=entry)
    facts = parts(since_approval, run)[1].pairs
    assert facts["Calendar"].startswith("Altered or gone: 2020-07, 2020-08")
    assert facts["Settings"].endswith("gap 0 in place of 2.")
    assert facts["Statements"] == "closes_checked is new: “Auction prices”."
    assert facts["Rows"] == "20 new rows. The vendor changed 1 old row, starting on 5 October 2020."


def test_an_approval_is_not_claimed_for_another_pdf_beside_the_run(tmp_path):
    run = month(tmp_path, "2021-01-29")
    decide(run)
    (other := tmp_path / "runs/other.pdf").write_bytes(b"%PDF-1.7")
    labels = [
        review_label(afterwards_of_paper(run.record, run.path("ledger.jsonl").read_bytes(), pdf))
        for pdf in (run.path("report.pdf"), other)
    ]
    assert labels == ["Approved by A reviewer", "Not reviewed"]


def test_a_withdrawn_approval_is_no_base(tmp_path):
    january = month(tmp_path, "2021-01-29")
    decide(january)
    decide(january, "rejected")
    assert month(tmp_path, "2021-02-26").record.since_approval is None


def test_the_base_is_worked_out_from_todays_ledger(tmp_path):
    december, january = month(tmp_path, "2020-12-31"), month(tmp_path, "2021-01-29")
    decide(december)
    february = month(tmp_path, "2021-02-26")

    def base():
        since = with_todays_approval(february).record.since_approval
        return since and (since.run, since.compared["walk"].new_rows)

    assert base() == (december.record.id, 41)
    decide(january)
    assert base() == (january.record.id, 20)
    decide(january, "rejected")
    decide(december, "rejected")
    decide(february)
    assert base() is None


def test_a_universe_says_once_what_holds_for_every_asset(tmp_path):
    frames = {name: random_prices(303, seed) for seed, name in enumerate("ABCD")}
    decide(make_run(tmp_path, {n: frames[n][:-20] for n in "ABC"}, models=RIDGE))
    facts = parts(since_approval, make_run(tmp_path, {n: frames[n] for n in "ABD"}, models=RIDGE))
    assert facts[1].pairs["Assets and callers"].startswith("Left: C (last “No evidence”")
    assert facts[1].pairs["Assets and callers"].endswith("New in this report: D.")
    assert facts[1].pairs["Calendar"] == "New: 2021-02."


def test_a_restatement_gives_old_and_new_values_that_no_attachment_holds(tmp_path):
    month(tmp_path, "2021-01-29", WALK[["close"]])
    edited = WALK[["close"]].drop(WALK.index[210])
    old, edited.loc["2020-10-05", "close"] = edited.loc["2020-10-05", "close"], 123.4567
    run = month(tmp_path, "2021-02-26", edited)
    *_, table = parts(since_last_report, run)
    assert [[cell.value for cell in row] for row in table.rows] == [
        [date(2020, 10, 5), None, old, 123.4567],
        [WALK.index[210].date(), None, WALK["close"].iloc[210], None],
    ]
    for name in attached_files(run.record):
        content = run.path(name).read_bytes()
        assert b"123.4567" not in content
        assert str(old).encode() not in content


def test_only_prices_are_rescaled_and_volume_is_no_restatement(tmp_path):
    bars = WALK.assign(volume=1_000.0 + WALK.index.day, rsi=WALK["high"] / WALK["low"])
    month(tmp_path, "2021-01-29", bars, entry={"features": ["rsi"]})
    split = bars.assign(volume=2 * bars["volume"], **(WALK / 2))
    split.loc["2021-01-29", "volume"] += 500
    run = month(tmp_path, "2021-02-26", split[40:], entry={"features": ["rsi"]})
    asset = run.record.assets[0]
    assert (asset.since.restated.kind, asset.attempts) == ("readjusted", 1)
    first = run.rows(asset).iloc[0]
    assert first[["close", "volume", "x:rsi"]].round(8).tolist() == (
        split.iloc[0][["close", "volume", "rsi"]].round(8).tolist()
    )
