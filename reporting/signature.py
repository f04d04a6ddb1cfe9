"""A reviewer's PAdES signature on a copy of the paper. Nothing here uses the network."""

import io
import logging
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from asn1crypto import cms, pkcs12, x509  # type: ignore[import-untyped]
from cryptography.hazmat.primitives.serialization.pkcs12 import load_pkcs12
from cryptography.utils import CryptographyDeprecationWarning

from updown.data.errors import CheckFailed, InputError
from updown.reporting.findings.review import Signature

# pyHanko names an algorithm that cryptography has deprecated, and that updown does not choose.
with warnings.catch_warnings(action="ignore", category=CryptographyDeprecationWarning):
    from pyhanko.keys import load_certs_from_pemder_data
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.pdf_utils.reader import PdfFileReader
    from pyhanko.sign import fields, signers
    from pyhanko.sign.validation import (
        EmbeddedPdfSignature,
        SignatureCoverageLevel,
        validate_pdf_signature,
    )
    from pyhanko.sign.validation.settings import KeyUsageConstraints
    from pyhanko_certvalidator import ValidationContext

MAX_CERTIFICATE_BYTES = 1_000_000
# Every signature has one. It stays in the file even if a later edit hides the signature.
_SIGNED_RANGE = re.compile(rb"/ByteRange\s*\[\s*0\s+\d+\s+\d+\s+\d+")
_SIGNING_USES = {"digital_signature", "non_repudiation"}
Result = TypeVar("Result")


class PasswordNeeded(InputError):
    """A certificate file did not open with the password given, or with none."""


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


def _certificate_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"The certificate {path} is not a file. Check the path.")
    if path.stat().st_size > MAX_CERTIFICATE_BYTES:
        raise InputError(
            f"{path} is over {MAX_CERTIFICATE_BYTES:,} bytes, so it is no certificate."
        )
    return path.read_bytes()


def load_signer(certificate: Path, password: str | None) -> signers.SimpleSigner:
    """The key and certificate in a PKCS#12 file, if they can sign a document today."""
    content = _certificate_bytes(certificate)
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
    own: x509.Certificate = signer.signing_cert
    if not own.not_valid_before <= datetime.now(UTC) <= own.not_valid_after:
        raise InputError(
            f"{certificate.name} is valid from {own.not_valid_before:%Y-%m-%d} to "
            f"{own.not_valid_after:%Y-%m-%d}, and not today. Use a current certificate."
        )
    if own.key_usage_value and not _SIGNING_USES & own.key_usage_value.native:
        raise InputError(f"{certificate.name} was not issued for signing. Use one that was.")
    return signer


def signed_copy(pdf: bytes, signer: signers.SimpleSigner, reason: str) -> bytes:
    """The PDF's own bytes, followed by an invisible PAdES signature over them."""
    about = signers.PdfSignatureMetadata(
        field_name="Review", reason=reason, subfilter=fields.SigSeedSubFilter.PADES
    )
    output = io.BytesIO()
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf))
    _apart(lambda: signers.sign_pdf(writer, about, signer=signer, output=output))
    return output.getvalue()


def _trusted(paths: Sequence[Path]) -> list[x509.Certificate]:
    roots = []
    for path in paths:
        content = _certificate_bytes(path)
        try:
            found = [each for each in load_certs_from_pemder_data(content) if each.subject.native]
        except (ValueError, TypeError):
            found = []
        if not found:
            raise InputError(f"{path.name} holds no certificate in PEM or DER form.")
        roots += found
    return roots


def _checked(embedded: EmbeddedPdfSignature, roots: list[x509.Certificate]) -> Signature | None:
    """None unless the signature is right and covers the whole file."""
    # Without `trust_roots`, the roots of the system's web browser would be taken.
    context = ValidationContext(trust_roots=roots, allow_fetching=False)
    status = validate_pdf_signature(
        embedded,
        signer_validation_context=context,
        ts_validation_context=context,
        key_usage_settings=KeyUsageConstraints(key_usage=set()),
        skip_diff=True,
    )
    # The room left over for the signature is the one part of the file that it cannot cover.
    content = bytes(embedded.pkcs7_content)
    padding = content[len(cms.ContentInfo.load(content).dump()) :]
    is_whole = status.coverage == SignatureCoverageLevel.ENTIRE_FILE and not any(padding)
    if not (status.intact and status.valid and is_whole):
        return None
    return Signature(
        signer=status.signing_cert.subject.human_friendly,
        fingerprint=status.signing_cert.sha256.hex(),
        signed=status.signer_reported_dt,
        reason=str(embedded.sig_object.get("/Reason", "")),
        is_trusted=status.trusted,
    )


def check_signature(pdf: Path, trust: Sequence[Path] = ()) -> Signature | None:
    """The PDF's signature, or None if it has none. Any change after signing raises CheckFailed.

    `trust` names the certificates to trust: the signer's own, or its issuer's.
    """
    content, roots = pdf.read_bytes(), _trusted(trust)
    if not _SIGNED_RANGE.search(content):
        return None
    changed = f"{pdf.name} was changed after it was signed. Ask the signer for their copy."

    def check_each() -> list[Signature | None]:
        reader = PdfFileReader(io.BytesIO(content))
        return [_checked(each, roots) for each in reader.embedded_signatures]

    try:
        found = _apart(check_each)
    # A file whose structure is broken makes pyHanko raise errors of every kind.
    except Exception as error:
        raise CheckFailed(changed) from error
    if len(found) != 1 or found[0] is None:
        raise CheckFailed(changed)
    return found[0]
