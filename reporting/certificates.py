"""Whether a certificate may sign a paper, and whether a trusted one vouches for it."""

import asyncio
import warnings
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from asn1crypto.x509 import Certificate  # type: ignore[import-untyped]
from cryptography.utils import CryptographyDeprecationWarning

from updown.data.errors import InputError

# pyHanko names an algorithm that cryptography has deprecated, and that updown does not choose.
with warnings.catch_warnings(action="ignore", category=CryptographyDeprecationWarning):
    from pyhanko.keys import load_certs_from_pemder_data
    from pyhanko_certvalidator import CertificateValidator, ValidationContext
    from pyhanko_certvalidator.errors import PathBuildingError, ValidationError

MAX_CERTIFICATE_BYTES = 1_000_000
_SIGNING_USES = {"digital_signature", "non_repudiation"}
_SIGNING_PURPOSES = {
    "2.5.29.37.0",  # any
    "1.3.6.1.5.5.7.3.3",  # code
    "1.3.6.1.5.5.7.3.4",  # mail
    "1.3.6.1.5.5.7.3.36",  # documents
    "1.3.6.1.4.1.311.10.3.12",  # documents, by Microsoft's number
    "1.2.840.113583.1.1.5",  # documents, by Adobe's
}


def certificate_bytes(path: Path) -> bytes:
    """The content of a file that should hold certificates."""
    if not path.is_file():
        raise InputError(f"The certificate {path} is not a file. Check the path.")
    if path.stat().st_size > MAX_CERTIFICATE_BYTES:
        raise InputError(
            f"{path} is over {MAX_CERTIFICATE_BYTES:,} bytes, so it is no certificate."
        )
    return path.read_bytes()


def read_trusted(paths: Sequence[Path]) -> list[Certificate]:
    """Every certificate in these PEM or DER files."""
    trusted = []
    for path in paths:
        content = certificate_bytes(path)
        try:
            found = [each for each in load_certs_from_pemder_data(content) if each.subject.native]
        except (ValueError, TypeError):
            found = []
        if not found:
            raise InputError(f"{path.name} holds no certificate in PEM or DER form.")
        trusted += found
    return trusted


def unfitness(certificate: Certificate, *, as_issuer: bool = False) -> str | None:
    """Why it cannot sign a document today, or vouch for one that does. None if it can."""
    first, last = certificate.not_valid_before, certificate.not_valid_after
    uses, purposes = certificate.key_usage_value, certificate.extended_key_usage_value
    if not first <= datetime.now(UTC) <= last:
        return f"is valid from {first:%Y-%m-%d} to {last:%Y-%m-%d}, and not today"
    if as_issuer and not (certificate.ca and (not uses or "key_cert_sign" in uses.native)):
        return "is no authority, so it vouches for no other certificate"
    if not as_issuer and uses and not _SIGNING_USES & uses.native:
        return "was not issued for signing"
    if purposes and not _SIGNING_PURPOSES & {each.dotted for each in purposes}:
        return "was issued only for other purposes, such as TLS, and not for signing documents"
    return None


def distrust(
    signer: Certificate, others: Sequence[Certificate], trusted: Sequence[Certificate]
) -> str | None:
    """Why none of the `trusted` vouches for a signer, or None if one does.

    `others` came with the signature, and may lead from the signer to one of them.
    """
    if reason := unfitness(signer):
        return f"the certificate {reason}"
    if signer.sha256 in {each.sha256 for each in trusted}:
        return None
    reasons = []
    # One at a time, so that a root that has expired does not hide the one that replaced it.
    for root in trusted:
        context = ValidationContext(trust_roots=[root], allow_fetching=False)
        try:
            path = asyncio.run(CertificateValidator(signer, others, context).async_validate_path())
        except PathBuildingError:
            continue
        except ValidationError as error:
            reasons.append(f"the chain to {root.subject.human_friendly} fails ({error})")
            continue
        faults = [
            f"{issuer.subject.human_friendly} {fault}"
            for issuer in [root, *path.iter_certs(include_root=False)]
            if issuer.sha256 != signer.sha256 and (fault := unfitness(issuer, as_issuer=True))
        ]
        if not faults:
            return None
        reasons += faults
    issuer_name = signer.issuer.human_friendly
    return next(iter(reasons), f"its issuer, {issuer_name}, leads to none named with --trust")
