"""How numbers, dates and lists are written. Rates and edges come in as fractions."""

from collections.abc import Sequence
from datetime import date

from updown.data.notes import counted
from updown.models.results import Interval

MISSING = "n/a"


def count(number: int) -> str:
    """A whole number, with its thousands set apart."""
    return f"{number:,}"


def percent(rate: float | None, digits: int = 1) -> str:
    """A fraction as a percentage.

    >>> percent(0.4976), percent(None)
    ('49.8%', 'n/a')
    """
    return MISSING if rate is None else f"{100 * rate:.{digits}f}%"


def percent_range(interval: Interval) -> str:
    """An interval of fractions as percentages.

    >>> percent_range((0.464, 0.532))
    '46.4% to 53.2%'
    """
    return " to ".join(map(percent, interval))


def signed(edge: float) -> str:
    """An edge in percentage points. What rounds to zero has no sign.

    >>> signed(0.012), signed(-0.012), signed(-0.0001)
    ('+1.2', '−1.2', '0.0')
    """
    size = f"{abs(100 * edge):.1f}"
    return size if size == "0.0" else ("+" if edge > 0 else "−") + size


def signed_range(interval: Interval) -> str:
    """An interval of edges, in percentage points."""
    return " to ".join(map(signed, interval))


def points(edge: float) -> str:
    """The size of an edge, for a sentence that gives its direction in words."""
    return f"{abs(100 * edge):.1f} points"


def p_value(p: float) -> str:
    """Rounded down, so that a p just under the threshold is never printed as the threshold.

    >>> p_value(0.00999), p_value(0.0004), p_value(1.0)
    ('0.009', '<0.001', '1.000')
    """
    return "<0.001" if p < 0.001 else f"{int(round(1000 * p, 9)) / 1000:.3f}"


def ratio(value: float | None) -> str:
    """A ratio to two decimals, or n/a."""
    return MISSING if value is None else f"{value:z.2f}".replace("-", "−")


def quantity(value: float) -> str:
    """A number of any size, to three significant figures or to the unit.

    >>> quantity(0.012345), quantity(-1234.5678)
    ('0.0123', '−1,235')
    """
    text = f"{value:,.0f}" if 1_000 <= abs(value) < 1e12 else f"{value:z.3g}"
    return text.replace("-", "−")


def day(when: date) -> str:
    """A date in a sentence. Tables use ISO dates.

    >>> day(date(2024, 5, 3))
    '3 May 2024'
    """
    return f"{when.day} {when:%B %Y}"


def period(first: date, last: date) -> str:
    """Two dates in a sentence."""
    return f"{day(first)} to {day(last)}"


def listed(names: Sequence[str], most: int | None = None) -> str:
    """Names in a sentence. Past `most`, the rest are counted.

    >>> listed(["a"]), listed(["a", "b", "c"]), listed(["a", "b", "c", "d"], most=2)
    ('a', 'a, b and c', 'a, b and 2 others')
    """
    if most is not None and len(names) > most + 1:
        names = [*names[:most], counted(len(names) - most, "other")]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
