"""`updown.verify`."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from updown.api.arguments import PathLike
from updown.api.host import as_guest
from updown.api.locating import locate_run, studies_at
from updown.data.errors import CheckFailed, InputError
from updown.reporting.as_of_today import with_removals
from updown.reporting.findings import review
from updown.reporting.pack import PACK_FILE
from updown.reporting.pack_check import compare_pack, unpacked
from updown.reporting.pdf_check import PdfFile, compare_visible
from updown.study.format.run_json import Run
from updown.study.history.index import Newest
from updown.study.ledger.afterwards import afterwards, afterwards_of_paper
from updown.study.ledger.chain import LEDGER_FILE
from updown.study.progress import Progress
from updown.study.store.hashes import check_attachments, check_hashes
from updown.study.store.saved_run import REPORT_FILE, RUN_FILE, DamagedRun, SavedRun, attached_files
from updown.study.verify import integrity
from updown.study.verify.recount import recount, recount_details

_NO_PRICES = "That the calls came from the named files. The PDF holds no prices: verify the run."
ALWAYS_UNPROVED = [
    "That the prices are the market's true ones, or that supplied columns carry the right dates.",
    "That no other settings were tried in another folder.",
    "Who made it: a hash chain is no signature, and someone with all the files can remake them.",
]


@dataclass(frozen=True, repr=False)
class Verification:
    """What a check that passed has shown, and what it could not, in sentences.

    `since` is what the ledger has recorded since the run: its review, and later attempts.
    """

    proved: list[str]
    not_proved: list[str]
    since: list[str]

    def __repr__(self) -> str:
        parts = {
            "Proved:": self.proved,
            "Not proved:": self.not_proved,
            "Since the run:": self.since,
        }
        return "\n".join("\n  - ".join([title, *part]) for title, part in parts.items())


@contextmanager
def _without_pypdf_log() -> Iterator[None]:
    """The faults that pypdf logs come back as errors too."""
    logger = logging.getLogger("pypdf")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)


@contextmanager
def _damage_fails() -> Iterator[None]:
    """Here a file that cannot be parsed is a finding about the run, not a mistake by the user."""
    try:
        yield
    except DamagedRun as error:
        raise CheckFailed(str(error)) from error
    except (ValueError, KeyError) as error:
        raise CheckFailed(f"The run's tables are damaged: {error}") from error


def _verify_attached(record: Run, files: Mapping[str, bytes]) -> list[str]:
    proved = [
        check_attachments(record, files),
        integrity.check_extract(record, files[LEDGER_FILE]),
    ]
    sentences, groups = recount(record, files)
    return [*proved, *sentences, integrity.check_line(record, files, groups)]


def _verify_pdf(pdf: PdfFile) -> Verification:
    record, files = pdf.record, pdf.run_files()
    proved = _verify_attached(record, files)
    compared, not_compared = compare_visible(pdf, files)
    since = review.sentences(record, afterwards_of_paper(record, files[LEDGER_FILE], pdf.path))
    return Verification([*proved, compared], [_NO_PRICES, *not_compared], since)


def _joined(found: Mapping[str, Verification]) -> Verification:
    """Each study's sentences under its name, and those that all share only once."""

    def join(parts: Sequence[list[str]]) -> list[str]:
        shared = [text for text in parts[0] if all(text in part for part in parts)] if parts else []
        named = zip(found, parts, strict=True)
        own = [f"{name}: {text}" for name, part in named for text in part if text not in shared]
        return [*own, *shared]

    return Verification(
        proved=join([each.proved for each in found.values()]),
        not_proved=join([each.not_proved for each in found.values()]),
        since=join([each.since for each in found.values()]),
    )


def _verify_packed(record: Run, files: Mapping[str, bytes], pdf: Path) -> Verification:
    try:
        _verify_attached(record, files)
    except CheckFailed as error:
        raise CheckFailed(f"{record.study}: {error}") from error
    # An approval is of the run's own paper, which the pack does not claim to be.
    later = afterwards_of_paper(record, files[LEDGER_FILE], pdf)
    later = later.model_copy(update={"is_reviewed_report": True})
    proved = (
        f"The attachments are those of run {record.id} and of its line in the ledger, and its "
        "verdicts follow from its calls."
    )
    return Verification([proved], [_NO_PRICES], review.sentences(record, later))


def _verify_pack(pdf: PdfFile) -> Verification:
    pack, files = unpacked(pdf)
    records = [each.record for each in pack.runs if each.record]
    found = _joined({run.study: _verify_packed(run, files[run.study], pdf.path) for run in records})
    compared, not_compared = compare_pack(pdf, pack, files)
    return Verification([*found.proved, compared], [*found.not_proved, *not_compared], found.since)


def _verify_run(run: SavedRun) -> tuple[list[str], list[str]]:
    proved, unproved = [check_hashes(run)], []
    names, compact = attached_files(run.record), None
    if "predictions.csv" in run.record.files:
        names.append("predictions.csv")
    else:
        compact = pd.concat(map(run.predictions, run.record.assets), ignore_index=True)
    files = {name: run.path(name).read_bytes() for name in names}
    proved.append(integrity.check_extract(run.record, files[LEDGER_FILE]))
    if sentence := integrity.check_ledger(run):
        proved.append(sentence)
    else:
        unproved.append("That the ledger is complete: the run's own ledger is not beside it.")
    sentences, groups = recount(run.record, files, compact)
    proved += [
        *sentences,
        recount_details(run, groups),
        integrity.check_line(run.record, files, groups),
    ]
    pdf = PdfFile(run.path(REPORT_FILE))
    for name, content in pdf.run_files().items():
        if files.get(name) != content:
            raise CheckFailed(f"{REPORT_FILE} has another {name} attached than the run holds.")
    compared, not_compared = compare_visible(pdf, files)
    return [*proved, compared], [*unproved, *not_compared]


def _verify_signature(pdf: Path, trust: Sequence[PathLike]) -> tuple[list[str], list[str]]:
    from updown.reporting.signature import check_signature

    signature = check_signature(pdf, [Path(each).expanduser() for each in trust])
    return review.signature_sentences(signature) if signature else ([], [])


def _since_run(run: SavedRun) -> list[str]:
    later = afterwards(run)
    if not later.is_reviewed_report:
        raise CheckFailed(review.review_remark(later).text)
    return review.sentences(run.record, later)


def _verify_file(path: Path, trust: Sequence[PathLike]) -> Verification:
    signed, not_signed = _verify_signature(path, trust)
    with _without_pypdf_log(), _damage_fails():
        pdf = PdfFile(path)
        found = _verify_pack(pdf) if pdf.attached(PACK_FILE) else _verify_pdf(pdf)
    unproved = [*found.not_proved, *not_signed, *ALWAYS_UNPROVED]
    return Verification(found.proved + signed, unproved, found.since)


def _verify_saved(
    path: Path, refit: bool, trust_code: bool, jobs: int | None, progress: Progress
) -> Verification:
    with _without_pypdf_log(), _damage_fails():
        run = locate_run(path, progress)
        (proved, unproved), since = _verify_run(run), _since_run(run)
    if refit:
        from updown.study.verify.refit import refit as refit_run

        proved.append(refit_run(run, trust_code, jobs, progress))
        if any(run.detail(asset).carried_rows for asset in run.record.assets):
            unproved.append("The rows carried over from an earlier run: verify that run too.")
    else:
        unproved.append("That the calls follow from the inputs: add --refit.")
    return Verification(proved, unproved + ALWAYS_UNPROVED, since)


def _verify_studies(
    studies: Sequence[Newest], check: Callable[[Path], Verification], progress: Progress
) -> Verification:
    """One that fails does not hide the state of the others."""
    found, faults = {}, {}
    for study, entry, damage in with_removals(studies):
        if entry is None or damage:
            faults[study] = damage
            continue
        progress.note(f"Using the newest run, {entry.folder}.")
        try:
            found[study] = check(entry.folder)
        except CheckFailed as error:
            faults[study] = str(error)
    if faults:
        passed = [f"The others passed: {', '.join(found)}."] if found else []
        raise CheckFailed("\n".join([*(f"{s}: {fault}" for s, fault in faults.items()), *passed]))
    return _joined(found)


@as_guest()
def verify(
    path: PathLike,
    refit: bool = False,
    trust_code: bool = False,
    *,
    trust: Sequence[PathLike] = (),
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Verification:
    """Check a run, every study's newest in a folder of runs, or a paper or a pack alone.

    Any difference raises `CheckFailed`. With `refit`, every model is fitted again from the run's
    own inputs. If the run names code of its author's, that is executed only with `trust_code`.
    `trust` names the certificates by which a signer is trusted, and then a PDF that no such signer
    has signed fails.
    """
    target, progress = Path(path).expanduser(), progress or Progress()
    if target.is_file() and target.name != RUN_FILE:
        if refit:
            raise InputError("A PDF holds no prices to refit from. Give the run's folder instead.")
        return _verify_file(target, trust)
    if trust:
        raise CheckFailed("A run's own PDF is not signed. Give the signed copy, or omit --trust.")
    check = partial(_verify_saved, refit=refit, trust_code=trust_code, jobs=jobs, progress=progress)
    studies = studies_at(target)
    return _verify_studies(studies, check, progress) if studies else check(target)
