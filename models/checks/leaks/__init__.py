"""The search for leaks, in the inputs whose dates the future audit has to trust."""

from updown.models.checks.leaks.search import check_leak

__all__ = ["check_leak"]
