"""The words for the checks on a quant's own features and targets."""

from datetime import date

from updown.data.notes import counted
from updown.models.results import Figures
from updown.reporting.findings.flags.words import FlagWords, fixed
from updown.reporting.findings.formats import day, listed
from updown.reporting.findings.vocabulary import model_name

_FILES_NAMED = 5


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
    return (
        "With the bars ending on each date in turn, no own feature changed. Proved to use no "
        f"later bar: {covered}."
    )


def _sampled(figures: Figures) -> str:
    covered = "; ".join(map(_coverage, figures["functions"]))
    return (
        "An own function was too slow to prove on every date, so dates were drawn at random. "
        f"No look-ahead was found in {covered}. The next run goes on with the rest."
    )


def _opens(found: Figures) -> str:
    return f"{found['code']} opens {listed(found['opens'], _FILES_NAMED) or 'no file'}"


def _until(found: Figures) -> str:
    return day(date.fromisoformat(found["until"]))


def _training_doubt(found: Figures, start: str) -> str:
    if found["later"]:
        rows = f"after {_until(found)}, the stated end of its training" if found["until"] else ""
        files = listed(found["later"], _FILES_NAMED)
        return f"{found['code']} opens {files}, with data from {rows or 'the test period'}."
    if found["until"]:
        return f"{found['code']} was trained until {_until(found)}, and is scored from {start}."
    return f"{_opens(found)}, and nobody has stated where that data ends."


def _untrusted_training(figures: Figures) -> str:
    start = day(date.fromisoformat(figures["start"]))
    sentences = [_training_doubt(found, start) for found in figures["trainings"]]
    sentences.append(
        "Code that has seen the answers can call a market well with no skill. Ask for a version "
        f"that was made only from data before {start}."
    )
    if spared := [model_name(name) for name in figures["spared"]]:
        sentences.append(f"This does not bear on {listed(spared)}.")
    return " ".join(sentences)


def _stated_training(figures: Figures) -> str:
    return " ".join(
        f"{_opens(found)}, and the study states that it holds nothing from after {_until(found)}."
        for found in figures["trainings"]
    )


def _out_of_step(figures: Figures) -> str:
    rows = counted(abs(figures["rows"]), "row")
    when = f"{rows} later" if figures["rows"] > 0 else f"{rows} earlier"
    return (
        f"The asset's returns go with the benchmark's or median's of {when} (correlation "
        f"{figures['correlation']:.2f}). One of the two is probably misdated, smoothed or stale, "
        "which makes the gap between them easy to call. Check the dates of both files."
    )


WORDS = {
    "proof-sampled": FlagWords(
        "Proof of own features",
        _sampled,
        _proved,
        limit="It says nothing of the files that a function opens, or of how the bars are dated.",
    ),
    "training-unverified": FlagWords(
        "Data that own code opens",
        _untrusted_training,
        _stated_training,
        not_applicable="No own code was seen to open a file of data.",
        limit="Fitted numbers do not show which dates made them, in a file or typed into the code.",
        doubt="the study's own code may have seen the test",
        ask="a run in which that code opens only files that end before the test",
        remedy="Give it only files that end before then, and state their last date with "
        "trained_until. Data that goes on belongs under [[series]].",
    ),
    "no-asset-leaves": FlagWords("A list of survivors", fixed("No asset ever leaves the list.")),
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
