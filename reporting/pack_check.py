"""Checking a pack against the evidence that it carries."""

from collections.abc import Mapping
from importlib.metadata import version

from pydantic import ValidationError

from updown.data.errors import CheckFailed
from updown.data.notes import counted
from updown.reporting.findings import review
from updown.reporting.findings.status import newest_data_of
from updown.reporting.findings.vocabulary import BOUNDARY
from updown.reporting.pack import PACK_FILE, Pack, attachment_name, write_pack
from updown.reporting.pack_tables import block_tables
from updown.reporting.pdf_check import PdfFile, check_pages
from updown.reporting.pdf_conclusion import check_in_order
from updown.study.store.saved_run import RUN_FILE, attached_files, parse_run

# By each study's name, the files of its run.
Files = Mapping[str, Mapping[str, bytes]]
_NOT_COMPARED = (
    "The pack's title and small charts, names in scripts other than Latin, and whether an altered "
    "font, or a picture laid over the text, shows something else."
)


def _attached(pdf: PdfFile, name: str) -> bytes:
    if (content := pdf.attached(name)) is None:
        raise CheckFailed(f"{pdf.name} has lost its attachment {name}.")
    return content


def unpacked(pdf: PdfFile) -> tuple[Pack, Files]:
    """The pack that a PDF says it is, with each run's record and files from its attachments."""
    try:
        pack = Pack.model_validate_json(_attached(pdf, PACK_FILE))
    except ValidationError as error:
        raise CheckFailed(f"{pdf.name} has a damaged {PACK_FILE}.") from error
    if pack.release != version("updown"):
        raise CheckFailed(f"Release {pack.release} of updown made this pack. Verify it with that.")
    runs, files = [], {}
    for number, each in enumerate(pack.runs):
        record, name = None, attachment_name(number, RUN_FILE)
        if each.later:
            record = parse_run(_attached(pdf, name), f"The attached {name}")
            if (record.study, record.title) != (each.study, each.title):
                raise CheckFailed(f"The attached {name} is not a run of {each.study}.")
            names = attached_files(record)
            files[each.study] = {n: _attached(pdf, attachment_name(number, n)) for n in names}
        runs.append(each.model_copy(update={"record": record}))
    studies = [each.study for each in runs]
    if len(set(studies)) < len(studies) or pdf.attached(attachment_name(len(runs), RUN_FILE)):
        raise CheckFailed(f"{PACK_FILE} does not list each attached study once.")
    if newest_data_of(runs) > pack.newest_data:
        raise CheckFailed(f"{PACK_FILE} gives the studies' data too early an end.")
    return pack.model_copy(update={"runs": runs}), files


def compare_pack(pdf: PdfFile, pack: Pack, files: Files) -> tuple[str, list[str]]:
    """What was compared with the attachments, and what was not. A difference is `CheckFailed`."""
    printed, blocks, unproved = pdf.text(), {}, [_NOT_COMPARED]
    check_pages(printed, {"the boundary": BOUNDARY, "the pack's date": pack.stamp})
    for each in pack.runs:
        said = [each.damage] if each.damage else []
        if each.record and each.later:
            blocks[each.study] = block_tables(each.record, files[each.study])
            if review.has_news(each.record, each.later):
                said += review.sentences(each.record, each.later)
        if said:
            unproved.append(f"{each.study}: What the pack says of later events: “{' '.join(said)}”")
    check_in_order(printed, write_pack(pack, blocks))
    unproved.append("That the folder held no other study, and no newer run or review of these.")
    if printed.markings:
        unproved.append(f"The {counted(printed.markings, 'annotation')} added to the PDF.")
    proved = (
        "The pack prints what its attachments give, word for word, and the boundary on each of its "
        f"{counted(len(printed.pages), 'page')}."
    )
    return proved, unproved
