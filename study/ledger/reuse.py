"""What counts as reuse of a test: another try at the same question, after its test was seen.

    2 March   knn at horizons 1 and 5, in one command    together: neither had seen the other
    9 March   a manager's calls on the same market       apart: it asks about somebody else
    16 March  knn at horizon 21                          a retry of the first two, and they of it

Every one of them is corrected for, whichever it is.
"""

from datetime import date

from updown.study.format.attempt_identity import (
    CALLS_FROM,
    OUTSIDE_CALLS,
    AttemptIdentity,
    Choices,
    differences,
)
from updown.study.format.attempt_summary import Relation
from updown.study.format.looks import AssetLook, Look
from updown.study.ledger.attempts import Attempt
from updown.study.plan.caller_names import NOBODY_IN_PARTICULAR

AssetInLook = tuple[Look, AssetLook]
# The settings that bear on an outside caller's score. Any other target shows in the labels.
SCORING_KEYS = ("horizon", "frequency", "dated", "against", "benchmark", "hurdle", CALLS_FROM)


def _outside(asset: AssetLook) -> dict[str, Choices]:
    callers = asset.identity.callers if isinstance(asset.identity, AttemptIdentity) else {}
    return {
        name: each for name, each in callers.items() if each.values.get("code") == OUTSIDE_CALLS
    }


def _with_settings(identity: AttemptIdentity, keys: set[str]) -> AttemptIdentity:
    values = {key: value for key, value in identity.settings.values.items() if key in keys}
    settings = identity.settings.model_copy(update={"values": values})
    return identity.model_copy(update={"settings": settings})


def _of_models(identity: AttemptIdentity, outside: dict[str, Choices]) -> AttemptIdentity:
    """The identity that the attempt would have had without its outside callers."""
    models = {name: each for name, each in identity.callers.items() if name not in outside}
    fitted = _with_settings(identity, identity.settings.values.keys() - {CALLS_FROM})
    return fitted.model_copy(update={"callers": models})


def _of_caller(identity: AttemptIdentity, name: str, keys: set[str]) -> AttemptIdentity:
    """The identity of one outside caller alone, with the settings of these `keys`."""
    alone = {"callers": {"": identity.callers[name]}, "columns": {}, "computed": {}, "series": {}}
    return _with_settings(identity, keys).model_copy(update=alone)


def _same_callers(there: AssetInLook, here: AssetInLook) -> list[tuple[str, str]]:
    """The outside callers of both, by their first calls or by a name that is somebody's."""
    is_one_study = there[0].study == here[0].study
    return [
        (their_name, name)
        for name, ours in _outside(here[1]).items()
        for their_name, theirs in _outside(there[1]).items()
        if theirs.values["calls"] == ours.values["calls"]
        or (
            their_name.casefold() == name.casefold()
            and (is_one_study or name.casefold() not in NOBODY_IN_PARTICULAR)
        )
    ]


def _both_fit(there: AssetInLook, here: AssetInLook) -> bool:
    return all(len(asset.models) > len(_outside(asset)) for _, asset in (there, here))


def have_one_question(there: AssetInLook, here: AssetInLook) -> bool:
    """Whether both fit models, or both score one outside caller."""
    return _both_fit(there, here) or bool(_same_callers(there, here))


def _is_retry(there: AssetInLook, here: AssetInLook) -> bool:
    """Whether both fit models, in two ways, or both score one outside caller, in two ways."""
    one, other = (look.identity_of(asset) for look, asset in (there, here))
    theirs, ours = _outside(there[1]), _outside(here[1])
    both_fit = _both_fit(there, here)
    has_outside = bool(theirs or ours)
    if not (
        has_outside and isinstance(one, AttemptIdentity) and isinstance(other, AttemptIdentity)
    ):
        return both_fit
    if both_fit and differences(_of_models(one, theirs), _of_models(other, ours)):
        return True
    pairs = _same_callers(there, here)
    keys = set(SCORING_KEYS)
    if not len(pairs) == len(theirs) == len(ours):
        keys.discard(CALLS_FROM)  # a caller who joins may bring earlier calls
    scored_alike = {
        name
        for their_name, name in pairs
        if not differences(_of_caller(one, their_name, keys), _of_caller(other, name, keys))
    }
    return any(name not in scored_alike for _, name in pairs)


def relation(other: Attempt, own: Attempt, dates: tuple[date, date]) -> Relation:
    """What another attempt is to this one, by the looks in which each first scored these dates."""
    there, here = (each.looks[each.opening(*dates)] for each in (other, own))
    if other is own:
        return "together"
    if not _is_retry(there, here):
        return "apart"
    return "together" if there[0].entered_with(here[0]) else "retry"


def pooled_relation(there: Look, here: Look, pairs: list[tuple[AssetLook, AssetLook]]) -> Relation:
    """The same for the first looks at two sets of assets, which share the markets in `pairs`.

    Another set of assets is another try, even where each asset is scored as before.
    """

    if there is here:
        return "together"
    is_same_set = len(pairs) == len(there.assets) == len(here.assets)
    test = _is_retry if is_same_set else have_one_question
    is_retry = any(test((there, theirs), (here, ours)) for theirs, ours in pairs)
    if not is_retry:
        return "apart"
    return "together" if there.entered_with(here) else "retry"
