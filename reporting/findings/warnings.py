"""The open flags as remarks for a member, those that bear on a verdict first."""

from collections.abc import Mapping, Sequence

from updown.models.checks.input_checks import DOUBTS, LEAKS
from updown.models.results import Check, Figures, Flag
from updown.models.scoring.challenges import failed
from updown.models.scoring.scorecard import WIN_LEVEL, Information, Scorecard
from updown.models.scoring.verdict import CHALLENGE_FLAGS
from updown.reporting.findings.flags import WORDS, flag_sentence, old_runs, words_of
from updown.reporting.findings.flags.challenges import CONDITIONS
from updown.reporting.findings.flags.words import FlagWords
from updown.reporting.findings.formats import listed
from updown.reporting.findings.parts import Remark
from updown.study.format.run_json import Run, SavedAsset

Result = Scorecard | Information
_ASSETS_NAMED = 3
_MOST_FLAGGED_BY_CHANCE = 0.1
# These change no verdict, but the test was not untouched, a record was tampered with, or an older
# release made the run.
_NO_DOUBT_BUT_SERIOUS = {"test-reused", "later-dates-scored", "calls-rewritten", *old_runs.WORDS}
_BY_CHANCE = "Among so many assets, this can be chance, and it changed no verdict."
_IN_FULL_LATER = "Given in full after the contents."


def can_be_serious(code: str) -> bool:
    """Whether such a flag bears on the verdict, or on the trust that its record deserves."""
    return code in LEAKS | DOUBTS | _NO_DOUBT_BUT_SERIOUS or bool(
        code in WORDS and WORDS[code].doubt
    )


def _may_be_chance(run: Run, flag: Flag) -> bool:
    """Whether a run's flags of this kind are as few and weak as chance gives, and doubt no win."""
    if "chance" not in flag.figures:
        return False
    assets, code = len(run.assets), flag.code
    flags = [each for asset in run.assets for each in asset.flags if each.code == code]
    least_likely = min(each.figures.get("chance", 0.0) for each in [flag, *flags])
    if len(flags) > _MOST_FLAGGED_BY_CHANCE * assets or least_likely * assets < WIN_LEVEL:
        return False
    cards = [card for scope in run.scorecards.values() for card in scope.values()]
    results = [result for card in cards for result in (card, card.information, card.live) if result]
    return not any(each.verdict == "suspect" and code in each.flags for each in results)


def is_serious(run: Run, flag: Flag) -> bool:
    """Whether a flag is a warning in this run, wherever it is shown, and not only a note."""
    return can_be_serious(flag.code) and not _may_be_chance(run, flag)


def flag_title(found: Flag | Check) -> str:
    """A flag in a few words. A reader's flags bring their own sentences, and share one title."""
    return words_of(found).title if found.code in WORDS else "About the data"


def _cause(card: Scorecard, result: Result) -> FlagWords | None:
    if result.rule in CHALLENGE_FLAGS:
        return WORDS[CHALLENGE_FLAGS[result.rule]]
    causes = [code for code in result.flags if (code in LEAKS) == (result.rule == "likely-leak")]
    figures: Figures = {"callers": []} if card.is_outside else {}
    return words_of(Flag(causes[0], figures=figures)) if causes else None


def doubt(card: Scorecard, result: Result | None = None) -> str:
    """What makes a scorecard suspect, or that `result` on it."""
    cause = _cause(card, result or card)
    return cause.doubt if cause else "the timing of the inputs is in doubt"


def what_to_ask(card: Scorecard, result: Result | None = None) -> str:
    """The sentence that tells a member what would settle the doubt, if anything would."""
    cause = _cause(card, result or card)
    return f"Ask for {cause.ask}." if cause and cause.ask else ""


def condition(result: Result) -> str:
    """What must be true for a result to stand that failed a challenge."""
    return listed(list(dict.fromkeys(CONDITIONS[e.cleared_by] for e in failed(result.challenges))))


def _remark(run: Run, flag: Flag, text: str) -> Remark:
    brief = _IN_FULL_LATER
    if _may_be_chance(run, flag):
        text, brief = f"{text} {_BY_CHANCE}", _BY_CHANCE
    elif flag.code in WORDS and (words := words_of(flag).doubt):
        brief = f"{words[0].upper()}{words[1:]}."
    return Remark(flag_title(flag), text, is_serious(run, flag), brief)


def _said(asset: SavedAsset) -> list[Flag]:
    """An answer of "too little data" has already said that the test is small."""
    has_said = all(model.verdict == "no-evidence" for model in asset.models.values())
    return [flag for flag in asset.flags if not (has_said and flag.code == "small-sample")]


def by_kind(flags: Mapping[str, Sequence[Flag]]) -> list[dict[str, Flag]]:
    """From each asset's flags, each kind of flag with the assets that have it, in order of name."""
    holders: dict[tuple[str, str], dict[str, Flag]] = {}
    for name in sorted(flags):
        for flag in flags[name]:
            holders.setdefault((flag.code, flag_title(flag)), {}).setdefault(name, flag)
    return list(holders.values())


def total_sentence(flags: Mapping[str, Flag]) -> str | None:
    """What one kind of flag says over all the assets that have it, if its figures add up."""
    first = next(iter(flags.values()))
    in_total = words_of(first).in_total if first.code in WORDS else None
    return in_total({name: flag.figures for name, flag in flags.items()}) if in_total else None


def _shared(run: Run) -> list[Remark]:
    """Each kind of flag once, with the assets that have it.

    One asset's test may be small while the pooled one is not, and the answer speaks of that.
    """
    remarks = []
    for flags in by_kind({asset.name: asset.flags for asset in run.assets}):
        name, first = next(iter(flags.items()))
        if run.pooled and first.code == "small-sample":
            continue
        is_every = len(flags) == len(run.assets)
        who = "Every asset" if is_every else listed(list(flags), _ASSETS_NAMED)
        if len({flag_sentence(flag) for flag in flags.values()}) > 1:
            who += f". For example, {name}"
        text = total_sentence(flags) or f"{who}: {flag_sentence(first)}"
        remarks.append(_remark(run, first, text))
    return remarks


def _caveats(run: Run, asset: SavedAsset | None) -> list[Flag]:
    """What an old run lacks. On one of several assets, that matters only beside a win."""
    is_aside = asset and len(run.assets) > 1 and (run.pooled or asset.verdict == "no-evidence")
    return [] if is_aside else run.caveats


def flag_remarks(run: Run, asset: SavedAsset | None) -> list[Remark]:
    """The open flags of one asset or, given None, of the whole run."""
    if asset:
        remarks = [_remark(run, flag, flag_sentence(flag)) for flag in _said(asset)]
    else:
        pooled = run.pooled.flags if run.pooled else []
        remarks = [_remark(run, flag, f"Pooled: {flag_sentence(flag)}") for flag in pooled]
        remarks += _shared(run)
    remarks = [
        *(_remark(run, flag, flag_sentence(flag)) for flag in _caveats(run, asset)),
        *remarks,
    ]
    return sorted(remarks, key=lambda remark: not remark.is_serious)
