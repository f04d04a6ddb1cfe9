"""Certificates and keys that are made for a test."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12

PASSWORD = "open sésame"


@dataclass
class Holder:
    """`chain` starts with the holder's own certificate, and ends with the root."""

    key: ec.EllipticCurvePrivateKey
    chain: list[x509.Certificate]

    def pem(self, path):
        path.write_bytes(self.chain[0].public_bytes(serialization.Encoding.PEM))
        return path

    def p12(self, path):
        locked = serialization.BestAvailableEncryption(PASSWORD.encode())
        own, *above = self.chain
        path.write_bytes(pkcs12.serialize_key_and_certificates(b"a", self.key, own, above, locked))
        return path


def holder(name, issuer=None, is_authority=False, days=(-1, 30), purposes=(), key=None):
    key = key or ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    first, last = (datetime.now(UTC) + timedelta(days=each) for each in days)
    above = issuer.chain if issuer else []
    serial = x509.random_serial_number()
    builder = x509.CertificateBuilder(
        above[0].subject if above else subject, subject, key.public_key(), serial, first, last
    ).add_extension(x509.BasicConstraints(ca=is_authority, path_length=None), critical=True)
    if purposes:
        builder = builder.add_extension(x509.ExtendedKeyUsage(purposes), critical=False)
    return Holder(key, [builder.sign(issuer.key if issuer else key, hashes.SHA256()), *above])


def write_keys(folder, days=(-1, 30), purposes=()):
    """A reviewer's .p12 file, and its issuer's certificate."""
    folder.mkdir(exist_ok=True)
    root = holder("Test root", is_authority=True)
    own = holder("Test reviewer", root, days=days, purposes=purposes)
    return own.p12(folder / "reviewer.p12"), root.pem(folder / "root.pem")
