"""Whom `--trust` trusts, and what a signature does to the PDF."""

import io

import pytest
from cryptography.x509 import ExtendedKeyUsageOID as Purpose
from pypdf import PdfReader, PdfWriter

from tests.certificates import PASSWORD, holder
from updown.data.errors import CheckFailed, InputError
from updown.reporting import signature

ROOT = holder("Root", is_authority=True)
OLD_ROOT = holder("Root", is_authority=True, days=(-30, -1), key=ROOT.key)
BRANCH = holder("Branch", ROOT, is_authority=True)
WEB_BRANCH = holder("Web", ROOT, is_authority=True, purposes=[Purpose.SERVER_AUTH])
CLERK = holder("Clerk", ROOT)
ALONE = holder("Alone")
SERVER = holder("Server", ROOT, purposes=[Purpose.SERVER_AUTH, Purpose.CLIENT_AUTH])


@pytest.fixture
def signed_by(tmp_path, monkeypatch):
    """Signs as any other program would, with no regard to what the certificate is for."""

    def signed(who):
        writer, blank = PdfWriter(), io.BytesIO()
        writer.pdf_header = "%PDF-1.7"
        writer.add_blank_page(100, 100)
        writer.write(blank)
        with monkeypatch.context() as patch:
            patch.setattr(signature, "unfitness", lambda certificate: None)
            signer = signature.load_signer(who.p12(tmp_path / "own.p12"), PASSWORD)
        path = tmp_path / "signed.pdf"
        path.write_bytes(signature.signed_copy(blank.getvalue(), signer, "Approved"))
        return path

    return signed


def check(pdf, trusted):
    files = [each.pem(pdf.with_name(f"{number}.pem")) for number, each in enumerate(trusted)]
    return signature.check_signature(pdf, files)


@pytest.mark.parametrize(
    ("signer", "trusted"),
    [
        (CLERK, [ROOT]),
        (CLERK, [CLERK]),
        (ALONE, [ROOT, ALONE]),
        (CLERK, [OLD_ROOT, ROOT]),
        (holder("Ann", BRANCH), [ROOT]),
        (holder("Ann", BRANCH), [BRANCH]),
        (holder("Ann", ROOT, purposes=[Purpose.CLIENT_AUTH, Purpose.EMAIL_PROTECTION]), [ROOT]),
    ],
)
def test_a_signer_is_trusted_by_its_own_certificate_or_an_authoritys(signed_by, signer, trusted):
    pdf = signed_by(signer)
    assert (check(pdf, trusted).is_trusted, check(pdf, []).is_trusted) == (True, False)


@pytest.mark.parametrize(
    ("signer", "trusted", "reason"),
    [
        (ALONE, [ROOT], "is self-signed"),
        (CLERK, [ALONE], "Root, leads to none named"),
        (CLERK, [holder("Root", is_authority=True)], "signature .* could not be verified"),
        (holder("Head of Risk", CLERK), [CLERK], "Clerk is no authority"),
        (holder("Head of Risk", ALONE), [ALONE], "Alone is no authority"),
        (holder("Head of Risk", CLERK), [ROOT], "is not a CA"),
        (holder("Alone", key=ALONE.key), [ALONE], "Alone is no authority"),
        (SERVER, [ROOT], "such as TLS"),
        (SERVER, [SERVER], "such as TLS"),
        (holder("Ann", WEB_BRANCH), [ROOT], "Web was issued only for other purposes"),
        (holder("Ann", ROOT, days=(-30, -1)), [ROOT], "the certificate is valid from .* not today"),
        (holder("Ann", ROOT, days=(1, 30)), [ROOT], "the certificate is valid from .* not today"),
        (CLERK, [OLD_ROOT], "Root is valid from .* not today"),
    ],
)
def test_an_untrusted_signer_fails_with_the_true_reason(signed_by, signer, trusted, reason):
    with pytest.raises(CheckFailed, match=f"who is not trusted: .*{reason}"):
        check(signed_by(signer), trusted)


def test_a_certificate_for_tls_does_not_sign(tmp_path):
    with pytest.raises(InputError, match="such as TLS"):
        signature.load_signer(SERVER.p12(tmp_path / "server.p12"), PASSWORD)


def test_an_elliptic_curve_signature_leaves_the_version_that_pdf_a_3_needs(signed_by):
    reader = PdfReader(signed_by(CLERK))
    assert (reader.pdf_header, reader.root_object.get("/Version")) == ("%PDF-1.7", None)
    assert list(reader.root_object["/Extensions"]) == ["/ESIC"]
