"""What can be added to a PDF to make it show something other than its pages print.

updown writes only links that draw nothing and stay within the paper. A signer adds an invisible
signature, and a reader may add a closed sticky note beside the text. Anything else fails.
"""

import math
from collections.abc import Iterator
from typing import Any

from pypdf import PageObject, PdfReader, mult
from pypdf.generic import ArrayObject, DictionaryObject, IndirectObject

from updown.data.errors import CheckFailed

_SCRIPT_KEYS = {"/JS", "/JavaScript", "/AA", "/XFA"}
# Every action of PDF 2.0 but /GoTo, which only turns the page.
_ACTIONS = (
    "/GoToR", "/GoToE", "/GoToDp", "/GoTo3DView", "/Launch", "/Thread", "/URI", "/Sound", "/Movie",
    "/Hide", "/Named", "/SubmitForm", "/ResetForm", "/ImportData", "/SetOCGState", "/Rendition",
    "/Trans", "/RichMediaExecute",
)  # fmt: skip
# In points. A viewer may draw a note's icon this large from its top left, whatever its rectangle.
_ICON, _LARGEST_NOTE, _SIDE_MARGIN = 24, 40, 48


def _dictionaries(reader: PdfReader) -> Iterator[DictionaryObject]:
    """Every dictionary that the document leads to."""
    waiting: list[Any] = [reader.root_object]
    seen = set()
    while waiting:
        item = waiting.pop()
        if isinstance(item, IndirectObject) and item not in seen:
            seen.add(item)
            waiting.append(item.get_object())
        elif isinstance(item, ArrayObject):
            waiting.extend(item)
        elif isinstance(item, DictionaryObject):
            waiting.extend(item.values())
            yield item


def _entry(dictionary: Any, key: str, default: Any = None) -> Any:
    """Unlike `get`, this follows a reference."""
    return dictionary[key] if key in dictionary else default  # noqa: SIM401


def _text_starts(page: PageObject) -> list[tuple[float, float, float]]:
    """Where each stretch of text begins, across and up the page, and the height of its letters."""
    starts, sizes = [], [0.0]

    def on_operator(operator: bytes, operands: Any, page_matrix: Any, text_matrix: Any) -> None:
        if operator == b"Tf":
            sizes.append(float(operands[1]))
        elif operator in (b"Tj", b"TJ"):
            _, _, slant, scale, x, y = mult(text_matrix, page_matrix)
            starts.append((x, y, sizes[-1] * math.hypot(slant, scale)))

    page.extract_text(visitor_operand_before=on_operator)
    return starts


def _is_beside_the_text(note: Any, page: PageObject) -> bool:
    """Whether a note is a mere icon, clear of the text. A line may run to the right margin."""
    corners = [float(each.get_object()) for each in note["/Rect"]]
    (left, right), (bottom, top) = sorted(corners[::2]), sorted(corners[1::2])
    if max(right - left, top - bottom) > _LARGEST_NOTE:
        return False
    if left >= page.mediabox.right - _SIDE_MARGIN:
        return True
    right, bottom = max(right, left + _ICON), min(bottom, top - _ICON)
    return not any(
        x < right and bottom < y + height and y - height / 4 < top
        for x, y, height in _text_starts(page)
    )


def _is_harmless(annotation: Any, page: PageObject) -> bool:
    if _entry(annotation, "/Open", False) == True:  # noqa: E712, pypdf's false is a true object
        return False
    match annotation["/Subtype"]:
        case "/Link":
            # A link that says nothing of its border has one, 1 point wide.
            border = _entry(annotation, "/Border", [0, 0, 0 if "/BS" in annotation else 1])[2]
            styled = _entry(_entry(annotation, "/BS", {"/W": 0}), "/W", 1)
            return "/AP" not in annotation and border == styled == 0
        case "/Widget":
            return _entry(annotation, "/FT") == "/Sig" and not any(annotation["/Rect"])
        case "/Text":
            return _is_beside_the_text(annotation, page)
        case "/Popup":
            return "/AP" not in annotation
    return False


def check_additions(reader: PdfReader) -> int:
    """Fail on a script, or on anything that can cover printed words. Returns the notes added."""
    advice = "Ask for the original report."
    for each in _dictionaries(reader):
        if _SCRIPT_KEYS & each.keys() or _entry(each, "/S") in _ACTIONS:
            raise CheckFailed(f"The PDF carries a script or an action of its own. {advice}")
    if "/OCProperties" in reader.root_object:
        raise CheckFailed(f"The PDF has layers, which can hide printed words. {advice}")
    notes = 0
    for number, page in enumerate(reader.pages, 1):
        for annotation in (each.get_object() for each in page.annotations or []):
            if not _is_harmless(annotation, page):
                raise CheckFailed(
                    f"Page {number} has an annotation that can hide or replace printed words. "
                    + advice
                )
            notes += annotation["/Subtype"] == "/Text"
    return notes
