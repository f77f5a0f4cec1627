"""Throwaway PostgreSQL, Redis and S3 servers on this machine, which tests may stop and start."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import uuid
from contextlib import closing, suppress
from pathlib import Path

import boto3
import psycopg2
import pytest
import redis

from tests.processes import ROOT, Process, free_port, is_listening


def program(name):
    """Finds a program, also where Debian keeps PostgreSQL's, or skips the test."""
    debian = map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin", *debian]))
    return found or pytest.skip(f"{name} is not installed")


def compose_command():
    docker = shutil.which("docker")
    if docker and not subprocess.run([docker, "compose"], capture_output=True).returncode:
        return [docker, "compose"]
    return [program("docker-compose")]


class Server:
    options = {}

    def __init__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="labelr-server-")), free_port()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        self.process = Process(self.command(), self.folder / "log", cwd=self.folder, **self.options)
        self.process.wait_until(self.answers, f"{type(self).__name__} to start")

    def stop(self):
        self.process.stop()

    def answers(self):
        return is_listening(self.port)


class Redis(Server):
    def __init__(self, arguments=("--save", "")):
        self.arguments = [program("redis-server"), *arguments]
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [*self.arguments, "--bind", "127.0.0.1", "--port", self.port]

    def client(self):
        return redis.Redis.from_url(self.url)

    def waiting_clients(self):
        return self.client().info("clients")["blocked_clients"]


class PostgreSQL(Server):
    def __init__(self):
        initdb = program("initdb")
        super().__init__()
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # It refuses to run as root.
            self.options = {"user": "nobody"}
            shutil.chown(self.folder, "nobody")
        subprocess.run(
            [initdb, "-D", "data", "-U", "labelr", "-A", "trust", "-E", "UTF8", "--locale=C", "-N"],
            cwd=self.folder,
            check=True,
            stdout=subprocess.DEVNULL,
            **self.options,
        )

    def command(self):
        return [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", ""]

    def url(self, name):
        return f"postgres://labelr@127.0.0.1:{self.port}/{name}"

    def answers(self):
        with suppress(psycopg2.OperationalError), closing(psycopg2.connect(self.url("postgres"))):
            return True
        return False

    def stop(self):
        """As in a crash: no checkpoint, and no waiting for clients."""
        if self.process.poll() is None:
            self.process.send_signal(getattr(signal, "SIGQUIT", signal.SIGTERM))
            self.process.wait(30)

    def new_database(self, name=None):
        name = name or f"db_{uuid.uuid4().hex}"
        with closing(psycopg2.connect(self.url("postgres"))) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE {name}")
        return self.url(name)


def certificate(folder, name):
    """Makes a self-signed certificate for a host name, and returns its file and its key's."""
    files = folder / f"{name}.crt", folder / f"{name}.key"
    command = [program("openssl"), "req", "-x509", "-nodes", "-newkey", "rsa:2048"]
    command += ["-subj", f"/CN={name}", "-addext", f"subjectAltName=DNS:{name}"]
    subprocess.run(
        [*command, "-out", files[0], "-keyout", files[1]], check=True, capture_output=True
    )
    return files


class RedisOverTLS(Redis):
    """Its certificate names localhost, and not 127.0.0.1."""

    def command(self):
        self.certificate, key = certificate(self.folder, "localhost")
        options = ["--tls-cert-file", self.certificate, "--tls-key-file", key]
        options += ["--tls-port", self.port, "--tls-auth-clients", "no"]
        return [*self.arguments, "--bind", "127.0.0.1", "--port", 0, *options]


class Proxy(Server):
    """nginx, which serves `upstream` at https://localhost:PORT/labelr/."""

    def __init__(self, upstream):
        self.nginx, self.upstream = program("nginx"), upstream
        super().__init__()
        self.url = f"https://localhost:{self.port}/labelr/"

    def command(self):
        self.certificate, key = certificate(self.folder, "localhost")
        self.folder.chmod(0o755)  # Its workers are not root.
        folders = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (self.folder / "nginx.conf").write_text(f"""
            daemon off; pid nginx.pid; error_log stderr; events {{}}
            http {{
                access_log off; {" ".join(f"{name}_temp_path {name};" for name in folders)}
                server {{
                    listen 127.0.0.1:{self.port} ssl;
                    ssl_certificate {self.certificate}; ssl_certificate_key {key};
                    location / {{ return 410; }}
                    {self.location()}
                }}
            }}""")
        return [self.nginx, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]

    def location(self):
        """As the manual gives it."""
        manual = (ROOT / "docs" / "deployment.md").read_text(encoding="utf-8")
        block = manual.partition("```nginx")[2].partition("```")[0]
        return block.replace("http://127.0.0.1:8000", self.upstream)


class S3(Server):
    def command(self):
        return [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", self.port]

    def new_bucket(self):
        """Returns the environment that makes Labelr use it."""
        name, url = f"bucket-{uuid.uuid4().hex}", f"http://127.0.0.1:{self.port}"
        keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
        client = boto3.client("s3", "us-east-1", endpoint_url=url, **keys)
        client.create_bucket(Bucket=name)
        return {
            "LABELR_S3_BUCKET": name,
            "LABELR_S3_ENDPOINT": url,
            "AWS_DEFAULT_REGION": "us-east-1",
            **{key.upper(): value for key, value in keys.items()},
        }
