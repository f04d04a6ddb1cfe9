"""Scripts and annotations, added to a paper that a release printed."""

import io

import pytest
from pypdf import PdfReader
from pypdf.generic import read_object

from tests.reporting.papers import edited
from tests.support import ROOT, updown
from updown.data.errors import CheckFailed
from updown.reporting.pdf_additions import check_additions

PAPER = (ROOT / "tests/fixtures/papers/one-asset.pdf").read_bytes()
OVER_THE_ANSWER = "/Rect [48 600 550 720]"
SCRIPT = "<< /S /JavaScript /JS (app.alert\\(1\\)) >>"


def parsed(text):
    return read_object(io.BytesIO(f"<< {text} >>".encode()), None)


def annotated(text):
    """The paper in memory, since writing it out takes long."""
    reader = PdfReader(io.BytesIO(PAPER))
    reader.pages[0].update(parsed(f"/Annots [<< {text} >>]"))
    return reader


@pytest.mark.parametrize(
    "annotation",
    [
        f"/Subtype /Link {OVER_THE_ANSWER} /BS << /W 60 >> /C [1 1 1]",
        f"/Subtype /Link {OVER_THE_ANSWER} /BS << /W 0 >> /Border [0 0 60]",
        f"/Subtype /Link {OVER_THE_ANSWER} /BS << /W 0 >> /AP << >>",
        f"/Subtype /FreeText {OVER_THE_ANSWER} /Contents (Yes)",
        f"/Subtype /Square {OVER_THE_ANSWER} /IC [1 1 1]",
        f"/Subtype /Widget /FT /Sig {OVER_THE_ANSWER}",
        f"/Subtype /Text {OVER_THE_ANSWER}",
        f"/Subtype /Popup {OVER_THE_ANSWER} /Open true",
        "/Subtype /Highlight /Rect [0 0 0 0] /QuadPoints [48 720 550 720 48 600 550 600]",
        "/Subtype /Text /Rect [60 660 80 680]",
        "/Subtype /Text /Rect [300 680 300 680]",
        "/Subtype /Text /Rect [10 660 30 680] /Open true",
    ],
)
def test_an_annotation_that_can_cover_words_fails(annotation):
    with pytest.raises(CheckFailed, match="Page 1 has an annotation"):
        check_additions(annotated(annotation))


@pytest.mark.parametrize("corners", ["10 660 30 680", "560 660 580 680", "300 820 320 840"])
def test_a_closed_note_beside_the_text_is_counted(corners):
    assert check_additions(annotated(f"/Subtype /Text /Rect [{corners}] /Open false")) == 1


@pytest.mark.parametrize(
    "change",
    [
        lambda pdf: pdf.root_object.update(parsed(f"/OpenAction {SCRIPT}")),
        lambda pdf: pdf.root_object["/Names"].update(parsed("/JavaScript << >>")),
        lambda pdf: pdf.root_object.update(parsed("/AcroForm << /XFA [] >>")),
        lambda pdf: pdf.root_object["/Pages"].update(parsed(f"/AA << /O {SCRIPT} >>")),
        lambda pdf: pdf.root_object["/Outlines"]["/First"].update(parsed(f"/A {SCRIPT}")),
        lambda pdf: pdf.root_object.update(parsed("/OpenAction << /S /Launch /F (a) >>")),
        lambda pdf: pdf.root_object.update(parsed("/OCProperties << >>")),
    ],
)
def test_a_script_or_a_layer_fails_wherever_it_is(change):
    reader = PdfReader(io.BytesIO(PAPER))
    change(reader)
    with pytest.raises(CheckFailed, match=r"carries a script|has layers"):
        check_additions(reader)


def test_verify_exits_with_1(tmp_path):
    stamp = parsed(f"/Annots [<< /Subtype /Stamp {OVER_THE_ANSWER} >>]")
    (tmp_path / "paper.pdf").write_bytes(edited(PAPER, lambda pdf: pdf.pages[0].update(stamp)))
    done = updown("verify", tmp_path / "paper.pdf")
    assert (done.code, "annotation" in done.err) == (1, True)
