"""Colours. None carries a meaning alone: each verdict also has a mark, each role a lightness."""

from typing import Literal

from updown.models.results import Standing

# A chart names its colours by their job, since each organisation has its own accent.
Tone = (
    Literal["accent", "soft", "tint", "ink", "muted", "grey", "pale", "wash", "warning"] | Standing
)

ACCENT = "#1d4f7c"
INK = "#1b2430"
MUTED = "#566170"
RULE = "#d3d8de"
WASH = "#f2f4f6"
CHANCE = "#e2e6ea"

# Each of these reads as text on white and on its own wash (WCAG AA).
VERDICT_COLOURS: dict[Standing, str] = {
    "beats-baseline": "#0b6b53",
    "conditional": "#5b4394",
    "faded": "#8a5a00",
    "suspect": "#a8321c",
    "no-evidence": "#4a5563",
}
VERDICT_WASHES: dict[Standing, str] = {
    "beats-baseline": "#e4f3ee",
    "conditional": "#f0ecf9",
    "faded": "#fbf1dc",
    "suspect": "#fbe9e5",
    "no-evidence": "#eef0f3",
}
VERDICT_MARKS: dict[Standing, str] = {
    "beats-baseline": "●",
    "conditional": "◆",
    "faded": "◐",
    "suspect": "▲",
    "no-evidence": "○",
}
NEGATIVE = "#b35806"


def _channels(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))


def mix(colour: str, other: str, share: float) -> str:
    """One colour moved toward another by a share of the way.

    >>> mix("#000000", "#ffffff", 0.5)
    '#808080'
    """
    pairs = zip(_channels(colour), _channels(other), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


def contrast_on_white(colour: str) -> float:
    """The WCAG 2 contrast ratio.

    >>> round(contrast_on_white("#000000"))
    21
    """
    shares = [channel / 255 for channel in _channels(colour)]
    red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    return 1.05 / (0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05)


def legible(accent: str) -> str:
    """The accent, darkened until it reads on white, so that no choice of colour hides anything."""
    while contrast_on_white(accent) < 4.5:
        accent = mix(accent, "#000000", 0.1)
    return accent


def tone_colours(accent: str) -> dict[Tone, str]:
    """The colour of each tone, in steps of lightness that survive a greyscale print."""
    colours: dict[Tone, str] = {
        "accent": accent,
        "soft": mix(accent, "#ffffff", 0.5),
        "tint": mix(accent, "#ffffff", 0.82),
        "ink": INK,
        "muted": MUTED,
        "grey": RULE,
        "pale": CHANCE,
        "wash": WASH,
        "warning": NEGATIVE,
    }
    for verdict, colour in VERDICT_COLOURS.items():
        colours[verdict] = colour
    return colours


def shade_colour(shade: float, accent: str) -> str:
    """The tint of a cell in a heat map, pale enough to read text on. `shade` is from -1 to 1."""
    return mix("#ffffff", accent if shade > 0 else NEGATIVE, 0.45 * min(abs(shade), 1))
