"""What a tagged PDF prints, read by its structure, so that fonts and line breaks do not matter.

All white space is dropped: a PDF places words, and a reader can only guess at the spaces.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.generic import DictionaryObject

from updown.reporting.pdf_additions import check_additions

UNTAGGED = -1
_PASSAGES = ("/P", "/H1", "/H2", "/H3", "/TR")
_OTHER_SCRIPTS = re.compile("[^!-\u024f−“”’…]")


@dataclass(frozen=True)
class Passage:
    """A heading or a paragraph, as one cell, or the cells of a table's row that have text.

    `as_read` keeps the spaces that a reader guessed at, for a message.
    """

    page: int
    cells: list[str]
    as_read: str

    @property
    def text(self) -> str:
        """All its cells, run together."""
        return "".join(self.cells)


@dataclass(frozen=True)
class PaperText:
    """`pages` maps each tag on a page to its text. `passages` and `anchors` are in reading order.

    `answer` is the text of the shaded box, and `markings` counts sticky notes.
    """

    pages: list[dict[int, str]]
    passages: list[Passage]
    answer: str
    anchors: list[str]
    markings: int


def squashed(text: str) -> str:
    """The text without its white space."""
    return "".join(text.split())


def comparable(text: str) -> str:
    """What can be read back from print: other scripts are joined and reordered there.

    Text beside a right-to-left script may be reordered too, so it is put in a fixed order.

    >>> comparable("○ No evidence"), comparable("ตลาด 50"), comparable("ba א")
    ('Noevidence', '50', 'ab')
    """
    latin = _OTHER_SCRIPTS.sub("", unicodedata.normalize("NFKC", squashed(text))).replace(
        "\xad", ""
    )
    is_reordered = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)
    return "".join(sorted(latin)) if is_reordered else latin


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
        if text.strip():
            texts[open_tags[-1]] = f"{texts.get(open_tags[-1], '')} {text}"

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


def read_text(reader: PdfReader) -> PaperText:
    """All that the PDF prints, by page and by tag. Fails if a viewer could show other words."""
    markings = check_additions(reader)
    pages = [_tagged_text(page) for page in reader.pages]
    numbers = {page.indirect_reference: number for number, page in enumerate(reader.pages)}
    texts = {reference: pages[number] for reference, number in numbers.items()}

    def text_of(element: Any) -> str:
        """An element on a page that has been removed prints nothing."""
        return "".join(
            texts.get(element.raw_get("/Pg"), {}).get(child, "")
            if isinstance(child, int)
            else text_of(child)
            for child in _children(element)
        )

    root, passages = reader.root_object["/StructTreeRoot"], []
    for element in _elements(root, _PASSAGES):
        pieces = _children(element) if element["/S"] == "/TR" else [element]
        if cells := [text for piece in pieces if (text := text_of(piece))]:
            page, as_read = numbers[element.raw_get("/Pg")] + 1, " ".join(" ".join(cells).split())
            passages.append(Passage(page, [squashed(cell) for cell in cells], as_read))
    answer = " ".join("".join(map(text_of, _elements(root, ("/BlockQuote",)))).split())
    places = {
        name: (reader.get_destination_page_number(place) or 0, -float(place.top or 0))
        for name, place in reader.named_destinations.items()
    }
    tagged = [{tag: squashed(text) for tag, text in page.items()} for page in pages]
    return PaperText(tagged, passages, answer, sorted(places, key=places.__getitem__), markings)
