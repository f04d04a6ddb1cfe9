"""One cell as the parts of a date, before the file has shown which part is which."""

import re
import unicodedata
from datetime import datetime, timedelta
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from babel import Locale

LANGUAGES = (
    "en", "de", "es", "pt", "fr", "it", "nl", "pl", "tr", "ru", "sv", "da", "nb", "fi", "el", "id",
    "ms", "th", "ar", "he", "hi",
)  # fmt: skip
# Words that stand between a date's numbers.
FILLERS = frozenset((
    "年", "月", "日", "년", "월", "일", "民國", "de", "of", "st", "nd", "rd", "th", "er", "г", "พศ",
))  # fmt: skip
SPREADSHEET_EPOCH = datetime(1899, 12, 30)
UNIX_EPOCH = datetime(1970, 1, 1)

_CLOCK = re.compile(
    r"(?:^|[T\s,])(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*(?:([AaPp])\.?[Mm]\b\.?)?"
    r"\s*(?:[A-Z][a-z]+/\w+|[A-Z]{1,5})?\s*(?:[+-]\d\d?(?::?\d\d)?)?(?:\s*\(.*\))?"
)
_THREE_NUMBERS = re.compile(r"(\d{1,4}) ?([-/. ]) ?(\d{1,2}) ?\2 ?(\d{1,4})\.?")
_COMPACT = re.compile(
    r"((?:1[89]|2[05])\d\d|1\d\d(?=\d{4}$))([01]\d)([0-3]\d)(?:[T ]?(\d\d)(\d\d)(\d\d)?)?"
)
_WEEK = re.compile(r"\d{4}-\d\d-\d\d/(\d{4})-(\d\d)-(\d\d)")
_MONTH = re.compile(r"(?P<y>\d{4})(?:[-/]| ?[Mm])(?P<m>\d\d?)|(?P<m2>\d\d?)[-/](?P<y2>\d{4})")
_QUARTER = re.compile(r"(?P<y>\d{4})[-:/ ]?Q(?P<q>[1-4])|Q(?P<q2>[1-4])[-/ ]?(?P<y2>\d{4})", re.I)
_YEAR_OR_MONTH = re.compile(r"(1[7-9]\d\d|2[015]\d\d)(?:[.,]?(0[1-9]|1[0-2])|[.,](1))?(?:e0|\.0)?")
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?(?:[eE]\+?\d{1,2})?")


class Stamp(NamedTuple):
    """`orders` are the ways to read the three `fields`. `clock` is seconds after midnight.

    `months` is the length of the period, for a date that names no day. `is_end` marks the
    last day of a range, such as a week that pandas wrote as 2024-01-01/2024-01-07.
    """

    fields: tuple[str, str, str]
    orders: tuple[str, ...]
    clock: int = 0
    has_month_name: bool = False
    months: int = 0
    is_end: bool = False


def split_clock(text: str) -> tuple[str, int]:
    """The text without its time of day, and that time. An offset is dropped, never applied.

    >>> split_clock("2020-02-28 00:00:00+05:30"), split_clock("1/2/2020 4:00 PM")
    (('2020-02-28', 0), ('1/2/2020', 57600))
    """
    found = _CLOCK.search(text)
    if not found:
        return text, 0
    hour, minute, second, half = found.groups()
    hours = int(hour) if half is None else int(hour) % 12 + 12 * (half in "Pp")
    rest = f"{text[: found.start()]} {text[found.end() :]}".strip(" ,")
    return rest, hours * 3600 + int(minute) * 60 + int(second or 0)


def written_date(cell: str) -> Stamp | None:
    """A date in a form that no price has."""
    return _written_date(cell) if 5 <= len(cell) <= 80 else None


@lru_cache(maxsize=20_000)  # the files of a universe hold the same dates
def _written_date(cell: str) -> Stamp | None:
    text, clock = split_clock(unicodedata.normalize("NFKC", cell).strip(" '=\"\u200e\u200f*"))
    text = re.sub(r" ?\(\D{1,9}\)$", "", text)  # A weekday, as in Japan.
    if found := _THREE_NUMBERS.fullmatch(text):
        return _in_digits((found[1], found[3], found[4]), clock)
    if found := _COMPACT.fullmatch(text.removesuffix(".0")):
        hour, minute, second = (int(part or 0) for part in found.groups()[3:])
        clock += hour * 3600 + minute * 60 + second
        return Stamp((found[1], found[2], found[3]), ("ymd",), clock)
    if found := _WEEK.fullmatch(text):
        return Stamp((found[1], found[2], found[3]), ("ymd",), is_end=True)
    if found := _MONTH.fullmatch(text):
        return _period(found["y"] or found["y2"], found["m"] or found["m2"])
    if found := _QUARTER.fullmatch(text):
        month = 3 * int(found["q"] or found["q2"]) - 2
        return _period(found["y"] or found["y2"], str(month), 3)
    return _with_words(text, clock)


def as_number(cell: str) -> float | None:
    """A cell as a plain number, with no thousands marks."""
    return float(cell.replace(",", ".")) if len(cell) < 30 and _NUMBER.fullmatch(cell) else None


def year_or_month(cell: str) -> Stamp | None:
    """2020, 202001 or 2020.01. As a number, October loses its zero: 2020.1."""
    found = _YEAR_OR_MONTH.fullmatch(cell)
    if not found:
        return None
    month = "10" if found[3] else found[2]
    return _period(found[1], month or "1", 1 if month else 12)


def is_date_number(cell: str) -> bool:
    """Whether a plain number could be a year, a month, a serial number or a unix time."""
    number = abs(as_number(cell) or 0.0)
    return bool(year_or_month(cell)) or number >= (1700 if number.is_integer() else 10_000)


def run_of_date_numbers(cells: list[str]) -> bool:
    """Whether cells are such numbers by themselves: valid, in order, and close together."""
    numbers = [as_number(cell) or 0.0 for cell in cells]
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    if not steps or min(steps) < 0 < max(steps):
        return False
    if all(map(year_or_month, cells)):
        return max(map(abs, steps)) < 101
    is_whole = all(number.is_integer() for number in numbers)
    is_serial = (
        all(20_000 < number < 60_000 for number in numbers) and 0 < max(map(abs, steps)) < 32
    )
    return is_whole and (is_serial or min(numbers) > 3e8 or all(map(written_date, cells)))


def run_together(cell: str, order: str) -> Stamp | None:
    """Six or eight digits in an order that the user gave."""
    if not re.fullmatch(r"\d{5,8}", cell):
        return None
    year_digits = 4 if len(cell) > 6 else 2
    # A spreadsheet drops the leading zero of 02012020.
    digits = cell.zfill(4 + year_digits)
    first, second = (year_digits if part == "y" else 2 for part in order[:2])
    return Stamp(
        (digits[:first], digits[first : first + second], digits[first + second :]), (order,)
    )


def since(epoch: datetime, seconds: float) -> Stamp | None:
    """The moment so many seconds after `epoch`."""
    if abs(seconds) > 1e10:
        return None
    moment = epoch + timedelta(seconds=round(seconds))
    clock = moment.hour * 3600 + moment.minute * 60 + moment.second
    return Stamp((str(moment.year), str(moment.month), str(moment.day)), ("ymd",), clock)


def _period(year: str, month: str, months: int = 1) -> Stamp:
    return Stamp((year, month, "1"), ("ymd",), months=months)


def _in_digits(fields: tuple[str, str, str], clock: int) -> Stamp | None:
    first, _, last = map(len, fields)
    if first > 2:
        return Stamp(fields, ("ymd", "ydm"), clock) if last <= 2 else None
    if last > 2:
        return Stamp(fields, ("dmy", "mdy"), clock)
    return Stamp(fields, ("dmy", "mdy", "ymd"), clock)


def _with_words(text: str, clock: int) -> Stamp | None:
    tokens = re.findall(r"\d+|[^\d\s,/'()-]+", text.casefold())
    tokens = [word for token in tokens if (word := token.replace(".", ""))]
    numbers = [token for token in tokens if token.isdecimal()]
    words = [token for token in tokens if not token.isdecimal()]
    if not (1 <= len(numbers) <= 3 and 1 <= len(words) <= 5) or max(map(len, numbers)) > 4:
        return None
    names = [word for word in words if word not in FILLERS]
    if any(len(word) < 2 for word in names):
        return None
    for months, weekdays in map(_calendar_words, LANGUAGES):
        if all(word in months or word in weekdays for word in names):
            # In Spanish "mar" is both March and Tuesday. The weekday comes first.
            named = [word for word in names if word in months][-1:]
            break
    else:
        return None
    if len(numbers) == 3:
        return _in_digits((numbers[0], numbers[1], numbers[2]), clock)
    if not named:
        is_month = len(numbers) == 2 and len(numbers[0]) > 2 and not names
        return _period(numbers[0], numbers[1]) if is_month else None
    month = str(months[named[0]])
    if len(numbers) == 1:
        return _period(numbers[0], month) if len(numbers[0]) > 1 else None
    orders: tuple[str, ...] = ("ymd",) if len(numbers[0]) > 2 else ("dmy",)
    if max(map(len, numbers)) <= 2 and tokens.index(named[0]) > tokens.index(numbers[0]):
        orders = ("dmy", "ymd")
    return Stamp((numbers[0], month, numbers[1]), orders, clock, has_month_name=True)


@cache
def _calendar_words(language: str) -> tuple[dict[str, int], frozenset[str]]:
    """A language's month and weekday names: in full, abbreviated, and cut to 3 or 4 letters."""
    locale = Locale(language)
    styles = [
        (use, width) for use in ("format", "stand-alone") for width in ("wide", "abbreviated")
    ]

    def plain(name: str) -> str:
        return unicodedata.normalize("NFKC", name).casefold().replace(".", "")

    meanings: dict[str, set[int]] = {}
    for use, width in styles:
        for number, name in locale.months[use][width].items():
            for form in (plain(name), plain(name)[:3], plain(name)[:4]):
                meanings.setdefault(form, set()).add(number)
    months = {form: min(numbers) for form, numbers in meanings.items() if len(numbers) == 1}
    if language == "de":
        months["mrz"] = 3  # Windows' own abbreviation
    days = (plain(name) for use, width in styles for name in locale.days[use][width].values())
    return months, frozenset(part for name in days for part in re.split(r"[\s-]", name))
