"""How Labelr speaks to Redis over TLS, and to S3 stores other than Amazon's."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.servers import RedisOverTLS

pytestmark = pytest.mark.processes

SEND = """
from annotations.services.ops import health
from labelr.server import broker
broker.send(1, "imports")
print(not broker.quiet_until, health.readiness()[1]["broker"])
"""


def test_rediss_checks_the_certificate_and_its_name(lab):
    with RedisOverTLS() as redis:
        trusted = f"?ssl_ca_certs={redis.certificate}"
        for host, query, works in [
            ("localhost", "", False),
            ("127.0.0.1", trusted, False),
            ("localhost", trusted, True),
            ("localhost", "?ssl_cert_reqs=CERT_NONE", True),
        ]:
            lab.env["REDIS_URL"] = f"rediss://{host}:{redis.port}/0{query}"
            assert lab.shell(SEND) == f"{works} {works}\n", (host, query)


class PlainStore(BaseHTTPRequestHandler):
    """It has no files, takes no checksums, and lets nobody write to the bucket `closed`."""

    protocol_version = "HTTP/1.1"

    def answer(self, status, code=""):
        body = code and f"<Error><Code>{code}</Code><Message>In its own words</Message></Error>"
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body.encode())

    def do_HEAD(self):
        self.answer(404)

    def do_PUT(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        if "checksum" in str(self.headers).lower():
            self.answer(501, "NotImplemented")
        elif self.path.startswith("/closed/"):
            self.answer(403, "AccessDenied")
        else:
            self.answer(200)


@pytest.fixture
def plain_store(lab):
    with HTTPServer(("127.0.0.1", 0), PlainStore) as store:
        threading.Thread(target=store.serve_forever, daemon=True).start()
        lab.env["LABELR_S3_ENDPOINT"] = f"http://127.0.0.1:{store.server_port}"
        lab.env |= {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test"}
        lab.env["AWS_DEFAULT_REGION"] = "us-east-1"
        yield
        store.shutdown()


def test_a_store_without_checksums_takes_uploads_and_its_errors_are_named(lab, plain_store):
    lab.env["LABELR_S3_BUCKET"] = "open"
    server = lab.serve("--no-worker")
    assert lab.upload(0)
    server.stop()

    lab.env["LABELR_S3_BUCKET"] = "closed"
    server = lab.serve("--no-worker")
    refused = lab.send(1)
    assert refused.status_code == 503 and "AccessDenied" in refused.json()["error"]["message"]
    assert "In its own words" in server.output
