"""What a tagged PDF prints, read by its structure, so that fonts and line breaks do not matter.

All white space is dropped: a PDF places words, and a reader can only guess at the spaces.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.generic import DictionaryObject

UNTAGGED = -1


@dataclass(frozen=True)
class Row:
    """The cells of one table row that have text."""

    page: int
    cells: list[str]


@dataclass(frozen=True)
class Printed:
    """`pages` maps each tag on a page to its text. `anchors` are in reading order."""

    pages: list[dict[int, str]]
    rows: list[Row]
    quotations: list[str]
    anchors: list[str]
    markings: int


def squashed(text: str) -> str:
    return "".join(text.split())


def _tagged_text(page: PageObject) -> dict[int, str]:
    texts: dict[int, str] = {}
    open_tags = [UNTAGGED]

    def on_operator(operator: bytes, operands: Any, *_: Any) -> None:
        if operator in (b"BDC", b"BMC"):
            properties = operands[-1] if isinstance(operands[-1], dict) else {}
            open_tags.append(int(properties.get("/MCID", open_tags[-1])))
        elif operator == b"EMC" and len(open_tags) > 1:
            open_tags.pop()

    def on_text(text: str, *_: Any) -> None:
        if text := squashed(text):
            texts[open_tags[-1]] = texts.get(open_tags[-1], "") + text

    page.extract_text(visitor_operand_before=on_operator, visitor_text=on_text)
    return texts


def _children(element: Any) -> list[Any]:
    children = element["/K"] if "/K" in element else []  # noqa: SIM401, `get` does not resolve
    return [
        child.get_object() for child in (children if isinstance(children, list) else [children])
    ]


def _elements(element: Any, kinds: tuple[str, ...]) -> Iterator[Any]:
    """The outermost elements of these kinds."""
    for child in _children(element):
        if isinstance(child, DictionaryObject):
            yield from [child] if child.get("/S") in kinds else _elements(child, kinds)


def read_printed(reader: PdfReader) -> Printed:
    pages = [_tagged_text(page) for page in reader.pages]
    numbers = {page.indirect_reference: number for number, page in enumerate(reader.pages)}

    def text_of(element: Any) -> str:
        return "".join(
            pages[numbers[element.raw_get("/Pg")]].get(child, "")
            if isinstance(child, int)
            else text_of(child)
            for child in _children(element)
        )

    rows, quotations = [], []
    for element in _elements(reader.root_object["/StructTreeRoot"], ("/TR", "/BlockQuote")):
        if element["/S"] == "/TR":
            cells = [text for cell in _children(element) if (text := text_of(cell))]
            rows.append(Row(numbers[element.raw_get("/Pg")] + 1, cells))
        else:
            quotations.append(text_of(element))
    places = {
        name: (reader.get_destination_page_number(place) or 0, -float(place.top or 0))
        for name, place in reader.named_destinations.items()
    }
    markings = sum(
        annotation.get_object()["/Subtype"] != "/Link"
        for page in reader.pages
        for annotation in page.annotations or []
    )
    return Printed(pages, rows, quotations, sorted(places, key=places.__getitem__), markings)
