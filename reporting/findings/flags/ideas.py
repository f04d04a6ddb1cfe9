"""The words for the checks on a quant's own features and targets."""

from updown.data.notes import counted
from updown.models.results import Figures
from updown.reporting.findings.flags.words import FlagWords


def _coverage(found: Figures) -> str:
    dates = counted(found["dates"], "scored date")
    if found["proved"] < found["dates"]:
        share = 100 * found["proved"] // found["dates"]
        return f"{found['function']} on {found['proved']:,} of {dates} ({share}%)"
    if found["proved_before"]:
        return f"{found['function']} on all {dates}, {found['proved_before']:,} of them earlier"
    return f"{found['function']} on all {dates}"


def _proved(figures: Figures) -> str:
    covered = "; ".join(map(_coverage, figures["functions"]))
    return f"With the data ending on each date in turn, no own feature changed. Proved: {covered}."


def _sampled(figures: Figures) -> str:
    covered = "; ".join(map(_coverage, figures["functions"]))
    return (
        "An own function was too slow to prove on every date, so dates were drawn at random. "
        f"No look-ahead was found in {covered}. The next run goes on with the rest."
    )


def _out_of_step(figures: Figures) -> str:
    rows = counted(abs(figures["rows"]), "row")
    when = f"{rows} later" if figures["rows"] > 0 else f"{rows} earlier"
    return (
        f"The asset's returns go with the benchmark's of {when} (correlation "
        f"{figures['correlation']:.2f}). One of the two is probably misdated, smoothed or stale, "
        "which makes the gap between them easy to call. Check the dates of both files."
    )


WORDS = {
    "proof-sampled": FlagWords(
        "Proof of own features",
        _sampled,
        _proved,
        limit="It proves that no later row is used, and not that the rows are rightly dated.",
    ),
    "benchmark-out-of-step": FlagWords(
        "Benchmark's dates",
        _out_of_step,
        lambda _: "Neither the asset's returns nor the benchmark's echo the other's, rows later.",
        not_applicable="The study has no benchmark.",
        limit="A slip of one row or less is left to the challenge on the last bar.",
        doubt="the asset and its benchmark are out of step",
        ask="both price files with the dates on which each close was taken",
    ),
}
