"""Every hosted provider is reached over TLS."""

import shutil
import ssl
import subprocess

import pytest

from proofboard.engine.models.calls import Unavailable
from tests.support.asking import ask
from tests.support.provider import Provider


@pytest.fixture
def certificate(tmp_path):
    if not (openssl := shutil.which("openssl")):
        pytest.skip("the certificate is made with openssl, which was not found")
    options = "req -x509 -newkey rsa:2048 -nodes -subj /CN=mock -addext subjectAltName=IP:127.0.0.1"
    files = "-keyout key.pem -out certificate.pem"
    subprocess.run([openssl, *options.split(), *files.split()], cwd=tmp_path, check=True, capture_output=True)
    return tmp_path / "certificate.pem"


@pytest.fixture
def provider(certificate):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, certificate.with_name("key.pem"))
    with Provider(tls) as running:
        yield running


def test_a_key_is_sent_only_once_the_certificate_is_trusted(workspace, provider, any_api, certificate, monkeypatch):
    with pytest.raises(Unavailable, match=r"does not trust.*SSL_CERT_FILE"):
        ask(workspace)
    assert not provider.seen

    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    provider.script = ["Safely"]
    assert ask(workspace).text == "Safely"
