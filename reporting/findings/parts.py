"""What a section is made of. Each part is plain data, which the paper and the dashboard render."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Literal

from updown.reporting.findings.chart import Chart
from updown.reporting.findings.table import ReportTable


@dataclass(frozen=True)
class Subheading:
    """A heading within a section. Tables and charts bring their own."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    """A `note` is small, a `lead` large, `quoted` keeps its line breaks, a `command` is typed."""

    text: str
    style: Literal["plain", "note", "lead", "quoted", "command"] = "plain"


@dataclass(frozen=True)
class Remark:
    """A sentence or two under a title of a few words. A serious one bears on the verdict.

    `brief` stands in for the text when page 1 is too full. Without one, the text stays.
    """

    title: str
    text: str
    is_serious: bool = False
    brief: str = ""


@dataclass(frozen=True)
class Facts:
    """Short headings, each with its sentence."""

    pairs: Mapping[str, str]


@dataclass(frozen=True)
class SignOff:
    """A statement for a reviewer to sign. Only the paper has lines to sign on."""

    title: str
    statement: str


@dataclass(frozen=True)
class Chooser:
    """A list on the dashboard that sets one part of its address. `options` maps value to label."""

    key: str
    label: str
    options: Mapping[str, str]
    chosen: str


@dataclass(frozen=True)
class DatePicker:
    """The dashboard's date field, with the dates of the calls on either side of `chosen`."""

    chosen: date
    earlier: date | None
    later: date | None


Part = (
    Subheading | Paragraph | Remark | Facts | ReportTable | Chart | SignOff | Chooser | DatePicker
)
