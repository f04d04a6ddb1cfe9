"""A reviewer's PAdES signature on a copy of the paper. Nothing here uses the network."""

import io
import logging
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from asn1crypto import cms, pkcs12  # type: ignore[import-untyped]
from cryptography.hazmat.primitives.serialization.pkcs12 import load_pkcs12
from cryptography.utils import CryptographyDeprecationWarning

from updown.data.errors import CheckFailed, InputError, PasswordNeeded
from updown.reporting.certificates import certificate_bytes, distrust, read_trusted, unfitness
from updown.reporting.findings.review import Signature

# pyHanko names an algorithm that cryptography has deprecated, and that updown does not choose.
with warnings.catch_warnings(action="ignore", category=CryptographyDeprecationWarning):
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.pdf_utils.reader import PdfFileReader
    from pyhanko.pdf_utils.writer import BasePdfFileWriter
    from pyhanko.sign import fields, signers
    from pyhanko.sign.signers.constants import ESIC_EXTENSION_1
    from pyhanko.sign.validation import (
        EmbeddedPdfSignature,
        SignatureCoverageLevel,
        validate_pdf_signature,
    )
    from pyhanko_certvalidator import ValidationContext

# Every signature has one. It stays in the file even if a later edit hides the signature.
_SIGNED_RANGE = re.compile(rb"/ByteRange\s*\[\s*0\s+\d+\s+\d+\s+\d+")
Result = TypeVar("Result")


@contextmanager
def _without_library_logs() -> Iterator[None]:
    """pyHanko logs a traceback for each fault that it also reports."""
    loggers = [logging.getLogger(name) for name in ("pyhanko", "pyhanko_certvalidator")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


def _apart(work: Callable[[], Result]) -> Result:
    """pyHanko starts an event loop, which a notebook's own thread does not allow."""
    with _without_library_logs(), ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()


def load_signer(certificate: Path, password: str | None) -> signers.SimpleSigner:
    """The key and certificate in a PKCS#12 file, if they can sign a document today."""
    content = certificate_bytes(certificate)
    try:
        pkcs12.Pfx.load(content, strict=True)["auth_safe"]
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{certificate.name} is not a PKCS#12 file. Export the certificate with its private "
            "key as .p12 or .pfx."
        ) from error
    secret = password.encode() if password else None
    try:
        found = load_pkcs12(content, secret)
    except ValueError as error:
        fault = "does not open with that password" if password else "needs a password"
        raise PasswordNeeded(f"{certificate.name} {fault}.") from error
    if found.key is None or found.cert is None:
        raise InputError(f"{certificate.name} lacks a private key or its certificate. Export both.")
    signer: signers.SimpleSigner = signers.SimpleSigner.load_pkcs12_data(
        content, other_certs=[], passphrase=secret
    )
    if reason := unfitness(signer.signing_cert):
        raise InputError(f"{certificate.name} {reason}. Use a current certificate for signing.")
    return signer


class _ArchivalSigner(signers.PdfSigner):
    """pyHanko would declare PDF 2.0 for an elliptic curve, and PDF/A-3 must stay at 1.7."""

    def register_extensions(self, pdf_out: BasePdfFileWriter, *, md_algorithm: str) -> None:
        pdf_out.register_extension(ESIC_EXTENSION_1)


def signed_copy(pdf: bytes, signer: signers.SimpleSigner, reason: str) -> bytes:
    """The PDF's own bytes, followed by an invisible PAdES signature over them."""
    about = signers.PdfSignatureMetadata(
        field_name="Review", reason=reason, subfilter=fields.SigSeedSubFilter.PADES
    )
    output = io.BytesIO()
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf))
    _apart(lambda: _ArchivalSigner(about, signer).sign_pdf(writer, output=output))
    return output.getvalue()


def _is_unbroken(embedded: EmbeddedPdfSignature) -> bool:
    """Whether the signature is right and covers the whole file, whoever made it."""
    # Without `trust_roots`, the roots of the system's web browser would be taken.
    context = ValidationContext(trust_roots=[], allow_fetching=False)
    status = validate_pdf_signature(
        embedded,
        signer_validation_context=context,
        ts_validation_context=context,
        skip_diff=True,
    )
    # The room left over for the signature is the one part of the file that it cannot cover.
    content = bytes(embedded.pkcs7_content)
    padding = content[len(cms.ContentInfo.load(content).dump()) :]
    is_whole = status.coverage == SignatureCoverageLevel.ENTIRE_FILE and not any(padding)
    return status.intact and status.valid and is_whole


def _only_signature(pdf: Path, content: bytes) -> EmbeddedPdfSignature:
    changed = f"{pdf.name} was changed after it was signed. Ask the signer for their copy."
    try:
        found: list[EmbeddedPdfSignature] = PdfFileReader(io.BytesIO(content)).embedded_signatures
        is_unbroken = len(found) == 1 and _is_unbroken(found[0])
    # A file whose structure is broken makes pyHanko raise errors of every kind.
    except Exception as error:
        raise CheckFailed(changed) from error
    if not is_unbroken:
        raise CheckFailed(changed)
    return found[0]


def check_signature(pdf: Path, trust: Sequence[Path] = ()) -> Signature | None:
    """The PDF's signature, or None if it has none. Any change after signing raises CheckFailed.

    `trust` names the certificates to trust: the signer's own, or an authority above it. If it
    names any, a PDF that none of them vouches for raises CheckFailed too.
    """
    content, trusted = pdf.read_bytes(), read_trusted(trust)
    if not _SIGNED_RANGE.search(content):
        if trusted:
            raise CheckFailed(f"{pdf.name} is not signed. Give the signed copy, or omit --trust.")
        return None
    found = _apart(lambda: _only_signature(pdf, content))
    own, signer = found.signer_cert, found.signer_cert.subject.human_friendly
    if trusted and (reason := _apart(lambda: distrust(own, found.other_embedded_certs, trusted))):
        raise CheckFailed(f"{pdf.name} was signed by {signer}, who is not trusted: {reason}.")
    return Signature(
        signer=signer,
        fingerprint=own.sha256.hex(),
        signed=found.self_reported_timestamp,
        reason=str(found.sig_object.get("/Reason", "")),
        is_trusted=bool(trusted),
    )
