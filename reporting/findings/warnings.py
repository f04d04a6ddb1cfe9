"""The open flags as remarks for a member, those that bear on a verdict first."""

from collections.abc import Sequence

from updown.models.checks.input_checks import DOUBTS, LEAKS
from updown.models.results import Check, Flag, ModelSummary
from updown.models.scoring.verdict import LAST_BAR_FLAG
from updown.reporting.findings.flags import WORDS, flag_sentence, words_of
from updown.reporting.findings.formats import listed
from updown.reporting.findings.parts import Remark
from updown.study.format.run_json import Run, SavedAsset

_ASSETS_NAMED = 3
# These change no verdict, but the test was not untouched, or a record was tampered with.
_NO_DOUBT_BUT_SERIOUS = {"test-reused", "later-dates-scored", "calls-rewritten"}
_IN_FULL_LATER = "Given in full after the contents."
_UNCHALLENGED = Remark(
    "This win was not challenged",
    "Release 0.1.0 made this run, and did not test whether a win comes from how the prices were "
    "recorded. Run the study again before relying on it.",
    is_serious=True,
)


def is_serious(code: str) -> bool:
    """Whether a flag bears on the verdict, or on the trust that its record deserves."""
    return code in LEAKS | DOUBTS | _NO_DOUBT_BUT_SERIOUS or bool(
        code in WORDS and WORDS[code].doubt
    )


def flag_title(found: Flag | Check) -> str:
    """A flag in a few words. A reader's flags bring their own sentences, and share one title."""
    return words_of(found).title if found.code in WORDS else "About the data"


def doubt(model: ModelSummary, flags: Sequence[Flag]) -> str:
    """What makes a suspect model suspect, given the open flags."""
    if model.rule == "last-bar":
        return WORDS[LAST_BAR_FLAG].doubt
    codes = LEAKS if model.rule == "likely-leak" else DOUBTS
    causes = sorted((flag for flag in flags if flag.code in codes), key=lambda flag: flag.code)
    return words_of(causes[0]).doubt if causes else "the timing of the inputs is in doubt"


def _remark(flag: Flag, text: str) -> Remark:
    brief = _IN_FULL_LATER
    if flag.code in WORDS and (words := words_of(flag).doubt):
        brief = f"{words[0].upper()}{words[1:]}."
    return Remark(flag_title(flag), text, is_serious(flag.code), brief)


def _said(asset: SavedAsset) -> list[Flag]:
    """An answer of "too little data" has already said that the test is small."""
    has_said = all(model.verdict == "no-evidence" for model in asset.models.values())
    return [flag for flag in asset.flags if not (has_said and flag.code == "small-sample")]


def _shared(assets: Sequence[SavedAsset], is_pooled: bool) -> list[Remark]:
    """Each kind of flag once, with the assets that have it.

    One asset's test may be small while the pooled one is not, and the answer speaks of that.
    """
    holders: dict[tuple[str, str], dict[str, Flag]] = {}
    for asset in assets:
        for flag in asset.flags:
            if not (is_pooled and flag.code == "small-sample"):
                holders.setdefault((flag.code, flag_title(flag)), {}).setdefault(asset.name, flag)
    remarks = []
    for flags in holders.values():
        names = list(flags)
        who = "Every asset" if len(names) == len(assets) else listed(names, _ASSETS_NAMED)
        if len({flag_sentence(flag) for flag in flags.values()}) > 1:
            who += f". For example, {names[0]}"
        remarks.append(_remark(flags[names[0]], f"{who}: {flag_sentence(flags[names[0]])}"))
    return remarks


def flag_remarks(run: Run, asset: SavedAsset | None) -> list[Remark]:
    """The open flags of one asset or, given None, of the whole run."""
    if asset:
        remarks = [_remark(flag, flag_sentence(flag)) for flag in _said(asset)]
    else:
        pooled = run.pooled.flags if run.pooled else []
        remarks = [_remark(flag, f"Pooled: {flag_sentence(flag)}") for flag in pooled]
        remarks += _shared(run.assets, is_pooled=run.pooled is not None)
    verdicts = {
        model.verdict for one in ([asset] if asset else run.assets) for model in one.models.values()
    }
    if run.format == 1 and verdicts & {"beats-baseline", "faded"}:
        remarks.insert(0, _UNCHALLENGED)
    return sorted(remarks, key=lambda remark: not remark.is_serious)
