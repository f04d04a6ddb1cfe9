"""The words for the checks on time rules, and on what the study's author vouches for."""

from updown.data.notes import counted
from updown.models.results import Figures
from updown.reporting.findings.flags.challenges import TRUE_CLOSES
from updown.reporting.findings.flags.words import FlagWords, fixed


def _split_holds(figures: Figures) -> str:
    return (
        f"In {counted(figures['fits'], 'fit')}, every row that trained or chose a model had its "
        "outcome known by the first decision. No row was skipped or scored twice."
    )


def _audit_holds(figures: Figures) -> str:
    sentence = (
        f"All that was unknown on {', '.join(figures['cutoffs'])} was rewritten, one date at a "
        f"time, and {figures['refits']} candidates were refitted. No earlier feature, training "
        "date, scaler or call changed."
    )
    if figures["after"]:
        sentence += f" Blocks before {figures['after']} were left to earlier runs."
    return sentence


def _shared_holds(figures: Figures) -> str:
    rewriting = (
        f"Rewriting all {counted(figures['assets'], 'asset')} from {', '.join(figures['cutoffs'])} "
        "on, one date at a time, changed no earlier feature, outcome or fit."
    )
    if not figures.get("models", 1):
        return rewriting
    return f"Every outcome that trained a shared model was known before its block. {rewriting}"


def _revised(figures: Figures) -> str:
    return (
        f"The values of {', '.join(figures['series'])} may have been revised since they were "
        "first published. A win stays suspect until the study supplies the values as first "
        "published, or its author states that they are never revised."
    )


def _correlation(figures: Figures) -> str:
    return (
        f"Successive {figures['frequency']} returns have a rank correlation of "
        f"{figures['correlation']:.2f}"
    )


def _averaged(figures: Figures) -> str:
    return (
        f"Each {figures['frequency']} move tends to continue the one before, as in averaged or "
        f"smoothed prices (a correlation of {figures['correlation']:.2f}). Such prices look "
        "predictable when the market is not."
    )


def _not_averaged(figures: Figures) -> str:
    if "statement" in figures:
        return f"{_correlation(figures)}, and the study states: “{figures['statement']}”"
    return f"{_correlation(figures)}; period averages would give about 0.25."


def _not_pegged(figures: Figures) -> str:
    if "statement" in figures:
        return f"The price stays near one level, and the study states: “{figures['statement']}”"
    return "The price wanders as a free one does."


def _contradicted(figures: Figures) -> str:
    if figures["statement"] == "payouts_checked":
        return (
            "The study states that no payout is left in the prices, but they drop on the payouts "
            "that their own file marks."
        )
    apart = "successive moves" if figures["rows"] == 1 else f"moves {figures['rows']} rows apart"
    return (
        f"The study states that the closes are true prices, but {apart} have a rank correlation "
        f"of {figures['correlation']:.2f}. Freely traded prices do not behave so, and no statement "
        "clears that."
    )


WORDS = {
    "split-check": FlagWords(
        "Split check",
        fixed("A block used a row that was not yet known."),
        _split_holds,
        limit="It trusts the dates in the data.",
    ),
    "future-audit": FlagWords(
        "Future audit",
        fixed("No rewrite of later data took effect, so the audit proved nothing."),
        _audit_holds,
        limit="It samples dates, and cannot see a supplied value that carries the wrong date.",
    ),
    "across-assets": FlagWords(
        "Time rules across assets",
        fixed("The shared model used an outcome that was not yet known."),
        _shared_holds,
        limit="It trusts the dates in the data.",
    ),
    "timing-unverified": FlagWords(
        "Timing of ready-made columns",
        fixed(
            "Some inputs came ready-made, and nobody has stated that each was known on its row's "
            "date. A win stays suspect until the study's author vouches for them."
        ),
        lambda figures: f"The study states: “{figures['statement']}”",
        "No ready-made column was used.",
        limit="It records a statement, and cannot test it.",
        doubt="nobody has confirmed that the inputs were known in time",
        ask="the date on which each input became known, or a test on the prices alone",
        remedy="State that with timing_checked.",
    ),
    "revised-series": FlagWords(
        "Revisions of outside series",
        _revised,
        fixed("Each series has vintages or is stated never to be revised."),
        "No outside series was used.",
        limit="It trusts the stated publication lag and the vintage dates.",
        doubt="an outside series may have been revised after the event",
        ask="the values of the series as they were first published",
        remedy="Supply a file of vintages, or set revised = false.",
    ),
    "averaged-prices": FlagWords(
        "Averages in place of closes",
        _averaged,
        _not_averaged,
        "The input has no prices.",
        limit="A short history can hide averaging, and real momentum can resemble it.",
        doubt="the prices look like period averages, which are easy to predict",
        ask=TRUE_CLOSES,
        remedy="Use true closes. Weekly or monthly ones can be made from daily prices with "
        "frequency. Below a correlation of 0.3, true daily ones can be vouched for with "
        "closes_checked.",
    ),
    "pegged-prices": FlagWords(
        "A price held in place",
        fixed(
            "The price only jitters about a level, as a pegged one or a noisy quote does. Its way "
            "back is easy to call. A win stays suspect until the study's author states that the "
            "closes are true prices."
        ),
        _not_pegged,
        "The input has no prices.",
        limit="A slow pull to a level is a real pattern, and passes.",
        doubt="the price only jitters about a level, as a pegged one does",
        ask=TRUE_CLOSES,
        remedy="State that with closes_checked.",
    ),
    "statement-contradicted": FlagWords(
        "Statements against the prices",
        _contradicted,
        fixed("The prices do not plainly contradict what the study states about them."),
        "The study states nothing about its closes or payouts.",
        limit="A light smoothing, or a payout that the file does not mark, passes.",
        doubt="the prices contradict what the study's author states about them",
        ask=f"{TRUE_CLOSES}, adjusted for payouts",
        remedy="Use other prices. No statement clears this.",
    ),
}
