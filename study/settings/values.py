"""The kinds of value that a study file holds, with their limits and the spellings they accept."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from updown.data.closing_times import closing_time

MAX_CANDIDATES = 2_000


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _folded(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def _written_as_date(value: object) -> object:
    """pydantic would read 2021 as seconds since 1970."""
    if isinstance(value, int | float) or (isinstance(value, str) and "-" not in value):
        raise ValueError("should be a date written as 2021-01-31")
    return value


def _from_percent(value: object) -> object:
    """
    >>> _from_percent("62 %"), _from_percent(0.62), _from_percent("tbill")
    (0.62, 0.62, 'tbill')
    """
    if isinstance(value, str) and re.fullmatch(r"\s*[-+]?\d*[.,]?\d+\s*%\s*", value):
        return float(Decimal(value.replace("%", "").replace(",", ".").strip()) / 100)
    return value


def _accuracy(value: float) -> float:
    if not 0 < value <= 1:
        raise ValueError("should be a share above 0 and at most 1, such as 0.62 for 62%")
    return value


def _hurdle(value: object) -> object:
    value = _from_percent(value)
    if isinstance(value, str) and re.fullmatch(r"\s*[-+]?(0|0?[.,]\d+)\s*", value):
        return float(value.replace(",", "."))
    if isinstance(value, str) or value is None:
        return value
    if isinstance(value, bool) or not isinstance(value, int | float) or not -1 < value < 1:
        raise ValueError(
            "should be a yearly rate between -1 and 1, such as 0.04 for 4%, or a series' name"
        )
    return value


def one_of(words: Sequence[str]) -> AfterValidator:
    """Marks a text that must be one of `words`."""

    def check(word: str) -> str:
        if word not in words:
            raise ValueError(f"should be {', '.join(map(repr, words[:-1]))} or {words[-1]!r}")
        return word

    return AfterValidator(check)


def _closes_at(text: str) -> str:
    closing_time(text)
    return text


def _path_as_entry(value: object) -> object:
    return {"path": value} if isinstance(value, str) else value


Listed = BeforeValidator(_listed)
Folded = BeforeValidator(_folded)
Number = BeforeValidator(_not_boolean)
Day = Annotated[
    date, Field(ge=date(1600, 1, 1), le=date(2999, 1, 1)), BeforeValidator(_written_as_date)
]
Count = Annotated[int, Field(ge=1, le=1_000_000), Number]
Name = Annotated[str, Field(min_length=1, max_length=120)]
Line = Annotated[str, Field(max_length=500)]
FilePath = Annotated[str, Field(min_length=1)]
Reference = Annotated[str, Field(pattern=r"^.+:[A-Za-z_]\w*$")]
Accuracy = Annotated[float, Number, BeforeValidator(_from_percent), AfterValidator(_accuracy)]
ClosesAt = Annotated[str, Field(max_length=80), AfterValidator(_closes_at)]
PeriodMark = Annotated[Literal["start", "end"], Folded]
ReturnUnit = Annotated[Literal["percent", "fraction"], Folded]
Filled = Field(min_length=1, max_length=MAX_CANDIDATES)
Hurdle = Annotated[float | Name | None, BeforeValidator(_hurdle)]
PathAsEntry = BeforeValidator(_path_as_entry)
GridValue = bool | int | float | str | list[int]
