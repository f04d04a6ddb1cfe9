"""The question and its answer, for one asset or for all of a run's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from updown.data.notes import counted
from updown.data.targets import OWN_DIRECTION
from updown.models.results import Standing
from updown.models.scoring.scorecard import Scorecard, ranked
from updown.reporting.findings.asset_ranking import by_verdict
from updown.reporting.findings.challenge_words import failed_figure
from updown.reporting.findings.formats import count, listed, percent, signed
from updown.reporting.findings.further_answers import (
    information_sentence,
    outlook_sentence,
    raised_bar,
)
from updown.reporting.findings.verdicts import (
    constant_calls,
    hit_rates,
    kind_of_entrant,
    recent_window,
    verdict_label,
)
from updown.reporting.findings.vocabulary import (
    TOO_LITTLE_DATA,
    TOO_LITTLE_DATA_MEANS,
    VERDICT_LABELS,
    VERDICT_MEANINGS,
    model_name,
)
from updown.reporting.findings.warnings import condition, doubt, what_to_ask
from updown.study.format.run_json import Pool, Run, SavedAsset, Scope

_PERIODS = {"daily": "trading day", "weekly": "week", "monthly": "month"}
_NAMED = 3
_BLIND, _USUAL = "Without seeing the future, ", ", which always guesses the usual direction"
_NO_WIN = {
    "not-significant": "Luck can explain that lead, once every try is counted.",
    "flat-closes": "That lead does not hold on the dates when the price moved.",
    "too-few": "There are too few independent calls to count on that lead.",
}


@dataclass(frozen=True)
class Answer:
    """`sentence` answers the question alone; `detail` gives the figures behind it.

    `label` is the same in a few words, and `meaning` explains those. The `further` answers, on
    skill and on waiting, follow as a paragraph.
    """

    verdict: Standing
    sentence: str
    detail: str
    label: str
    meaning: str
    further: str = ""


def _horizon(asset: SavedAsset) -> str:
    if asset.kind == "table":
        return ""
    unit = _PERIODS[asset.frequency]
    return f" over the next {unit if asset.horizon == 1 else counted(asset.horizon, unit)}"


def _asked(assets: Sequence[SavedAsset]) -> str:
    names = {name for asset in assets for name in asset.models}
    kind = kind_of_entrant(card for asset in assets for card in asset.cards)
    if kind == "caller" and len(names) == 1:
        return f"Does {names.pop()}"
    any_of = "either" if len(names) == 2 else "any"
    return {
        "model": f"{_BLIND}does any model",
        "caller": f"Does {any_of} of {counted(len(names), 'outside caller')}",
        "entrant": f"{_BLIND}does any entrant, an outside caller or a model,",
    }[kind]


def question(run: Run, asset: SavedAsset | None) -> str:
    """What was asked of one asset or, given None, of all of them. It says what "up" means."""
    assets = [asset] if asset else run.assets
    what = asset.name if asset else counted(len(assets), "asset")
    horizons, meanings = {_horizon(one) for one in assets}, {one.up_means for one in assets}
    over = horizons.pop() if len(horizons) == 1 else ""
    meaning = meanings.pop() if len(meanings) == 1 else None
    asked = f"{_asked(assets)} call {what} up or down{over} better than the baseline{_USUAL}?"
    return f"{asked} Up means {meaning.rstrip('.')}." if meaning else asked


def short_question(run: Run) -> str:
    """What a whole run asked, for a list of studies. A plain "up" goes unexplained."""
    asked = question(run, run.assets[0] if len(run.assets) == 1 else None)
    for obvious in (_BLIND, _USUAL, f" Up means {OWN_DIRECTION}."):
        asked = asked.replace(obvious, "", 1)
    return asked[0].upper() + asked[1:]


def _names(cards: Sequence[Scorecard]) -> str:
    return listed([model_name(card.caller) for card in cards], _NAMED)


def _share(cards: Sequence[Scorecard], kind: str) -> str:
    """How many of the ranked scorecards have the leader's verdict."""
    alike = sum(card.standing == cards[0].standing for card in cards)
    if len(cards) == 1:
        return _names(cards)
    if alike == len(cards):
        return f"both {kind}s" if len(cards) == 2 else f"all {len(cards)} {kind}s"
    return f"{alike} of the {len(cards)} {kind}s"


def _why_no_win(cards: Sequence[Scorecard], kind: str) -> str:
    """For a "no" whose figures look like a win, or are plainly bad."""
    if all(card.is_worse for card in cards):
        return f"{f'Every {kind}' if len(cards) > 1 else 'It'} was plainly worse than the baseline."
    lead = cards[0]
    if lead.edge_interval[0] <= 0:
        return ""
    if lead.rule != "constant-call":
        return _NO_WIN[lead.rule]
    missed = f"It did not clearly beat {constant_calls(lead)}."
    if lead.ups is None:
        return missed
    right, way = max((lead.ups, "up"), (lead.decisions - lead.ups, "down"))
    return f"{missed} Always calling {way} was right on {percent(right / lead.decisions)}."


def _range(card: Scorecard) -> str:
    """Nobody can be ahead by more than the baseline's errors."""
    low, high = card.edge_interval
    if high > card.baseline.error_rate or low < card.baseline.error_rate - 1 or low == high:
        return "" if card.is_long_enough else "So few calls say little about its true edge."
    return f"Its true edge plausibly lies between {signed(low)} and {signed(high)} points."


def _no_evidence(cards: Sequence[Scorecard], kind: str, across: str) -> str:
    """The leader's interval chooses the headline. Those to whom it does not apply are named."""
    tested = [card for card in cards if not card.has_too_little_data]
    short = [card for card in cards if card.has_too_little_data]
    anyone = f"any {kind}" if len(cards) > 1 else _names(cards)
    if not cards[0].has_too_little_data:
        but = f" For {_names(short)}, there is too little data to tell." if short else ""
        return f"No: the test found no evidence that {anyone} beats the baseline{across}.{but}"
    # A caller may be clearly ahead of the baseline, and yet not of a constant call.
    is_ahead = cards[0].rule == "constant-call"
    one_way = "each asset one way" if cards[0].assets > 1 else "one way"
    rival = f"both the baseline and always calling {one_way}" if is_ahead else "the baseline"
    if not tested:
        return f"There is too little data to tell whether {anyone} beats {rival}{across}."
    return (
        f"There is too little data to tell whether {_names(short)} "
        f"{'beat' if len(short) > 1 else 'beats'} {rival}{across}. For {_names(tested)}, the "
        "test found no evidence of that."
    )


def _faded_others(cards: Sequence[Scorecard]) -> str:
    faded = [f"{model_name(c.caller)} {recent_window(c)}" for c in cards if c.verdict == "faded"]
    return f" The edge has faded for {listed(faded, _NAMED)}." if faded else ""


def _answer(run: Run, scope: Scope, across: str = "") -> Answer:
    """Every figure is the leader's own. `across` names any pooled assets."""
    cards, kind = ranked(scope.cards), kind_of_entrant(scope.cards)
    lead, share = cards[0], _share(cards, kind)
    is_best = len(cards) > 1 and all(lead.edge >= other.edge for other in cards)
    hindsight = ", the best in hindsight," if is_best else ""
    match lead.standing:
        case "no-evidence":
            sentence = _no_evidence(cards, kind, across)
            more = f"{_range(lead)} {_why_no_win(cards, kind)}"
        case "beats-baseline":
            sentence = (
                f"Yes, for direction only: {share} beat the baseline{across} by more than chance "
                "can explain."
            )
            more = ""
        case "conditional":
            sentence = (
                f"Yes, if {condition(lead)}, as the study's author states: {share} beat the "
                f"baseline{across}, but {failed_figure(lead)}."
            )
            more = "Badly recorded prices would look just the same, and updown cannot tell which."
        case "faded":
            sentence = (
                f"Not any more: {share} beat the baseline{across} over the whole test, but the "
                "edge has faded."
            )
            more = (
                f"Its edge was {signed(lead.edge)} points over the whole test, and "
                f"{signed(lead.recent_edge)} {recent_window(lead)}."
            )
        case "suspect":
            sentence = f"These results cannot be relied on: {doubt(lead)}."
            more = f"Until that is resolved, a good score is no sign of skill. {what_to_ask(lead)}"
    if lead.verdict != "faded":
        more += _faded_others(cards)
    rates = f"{model_name(lead.caller)}{hindsight} was right on {hit_rates(lead)}."
    meaning = TOO_LITTLE_DATA_MEANS if lead.has_too_little_data else VERDICT_MEANINGS[lead.standing]
    further = information_sentence(run, scope), outlook_sentence(lead), raised_bar(run, scope)
    detail = f"{rates} {more.strip()}".strip()
    label = verdict_label(lead)
    return Answer(lead.standing, sentence, detail, label, meaning, " ".join(filter(None, further)))


def _taken_alone(run: Run) -> str:
    """Names the assets whose own verdict is other than no evidence."""
    groups = [
        f"“{VERDICT_LABELS[verdict]}” for {listed(names, _NAMED)}"
        for verdict, names in by_verdict(run).items()
        if verdict != "no-evidence"
    ]
    if not groups:
        return f"No {kind_of_entrant(run.cards)} beat the baseline on any one asset alone."
    return f"Taken one asset at a time, the verdict is {'; '.join(groups)}."


def _unpooled_answer(run: Run) -> Answer:
    """For a run with no pooled verdict, as an old one may be."""
    verdict, names = next(iter(by_verdict(run).items()))
    everything = counted(len(run.assets), "asset")
    share = f"{count(len(names))} of the {everything}"
    sentences: dict[Standing, str] = {
        "beats-baseline": f"Yes, for direction only, on {share}: a model beat the baseline by more "
        "than chance can explain.",
        "conditional": f"Yes, if the author's statements are true: a model beat the baseline on "
        f"{share}.",
        "faded": f"Not any more: a model beat the baseline on {share}, but the edge has faded.",
        "suspect": f"No result that can be relied on beats the baseline: those for {share} are "
        "suspect.",
        "no-evidence": "No: the test found no evidence that any model beats the baseline on any "
        f"of the {everything}.",
    }
    label, meaning = VERDICT_LABELS[verdict], VERDICT_MEANINGS[verdict]
    short = sum(asset.leader.has_too_little_data for asset in run.assets)
    if verdict == "no-evidence" and 2 * short > len(run.assets):
        label, meaning = TOO_LITTLE_DATA, TOO_LITTLE_DATA_MEANS
        sentences[verdict] = (
            "There is too little data to tell whether any model beats the baseline on the "
            f"{everything}."
        )
    return Answer(verdict, sentences[verdict], _taken_alone(run), label, meaning)


def _pooled_answer(run: Run, pool: Scope) -> Answer:
    across = " on the assets called"
    if all(card.assets == len(run.assets) for card in pool.cards):
        across = f" across the {counted(len(run.assets), 'asset')}"
    found = _answer(run, pool, across)
    sentence = found.sentence
    if carrier := pool.leader.carried_by:
        sentence += f" One asset, {carrier}, carries that result."
    elif found.verdict == "no-evidence" and (winners := by_verdict(run).get("beats-baseline")):
        sentence += f" Taken alone, {counted(len(winners), 'asset')} gave a win."
    return replace(found, sentence=sentence, detail=f"{found.detail} {_taken_alone(run)}")


def answer_for(run: Run, asset: SavedAsset | None = None) -> Answer:
    """The answer for one asset or, given None, for the whole run."""
    scope = run.scope(asset)
    if scope is None:
        return _unpooled_answer(run)
    return _pooled_answer(run, scope) if isinstance(scope, Pool) else _answer(run, scope)
