"""Release 0.2.0 found other callers in some files, and started some calls on other dates."""

from collections.abc import Collection

from updown.study.format.attempt_identity import CALLS_FROM, OUTSIDE_CALLS, AttemptIdentity, Choices


def as_read_today(
    old: AttemptIdentity, today: AttemptIdentity, kept: Collection[str]
) -> AttemptIdentity:
    """An old identity with the callers that its files have now, so that the upgrade costs nothing.

    `kept` names today's callers whom those files hold. Their dating still has to be the same.
    """
    outside = {n: c for n, c in old.callers.items() if c.values.get("code") == OUTSIDE_CALLS}
    datings = {caller.values["dated"] for caller in outside.values()}
    callers = {name: caller for name, caller in old.callers.items() if name not in outside}
    for name in kept:
        values = today.callers[name].values
        if values["dated"] in datings:
            callers[name] = Choices(values={key: values[key] for key in ("code", "dated", "calls")})
    start = {key: value for key, value in today.settings.values.items() if key == CALLS_FROM}
    settings = old.settings.model_copy(update={"values": old.settings.values | start})
    return old.model_copy(update={"callers": callers, "settings": settings})
