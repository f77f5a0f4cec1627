"""Real Labelr processes on a data folder of their own, for tests and benchmarks.

with Site(folder) as site:
    site.run("user", "add", "ada", "--admin", "--no-password")
    site.serve()
    api = site.client("ada")
    api.get("/api/v1/replays/")
"""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import requests

ROOT = Path(__file__).parent.parent
PATIENCE = int(os.environ.get("LABELR_TEST_PATIENCE", 180))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition, what="a condition", seconds=PATIENCE, pause=0.05):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}.")
        time.sleep(pause)
    return value


def is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Process(psutil.Popen):
    """A process whose output goes to a file."""

    def __init__(self, command, log, **options):
        self.log = Path(log)
        with self.log.open("wb") as out:
            super().__init__(
                [str(part) for part in command],
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=subprocess.STDOUT,
                **options,
            )

    @property
    def output(self):
        return self.log.read_text(encoding="utf-8", errors="replace")

    def family(self):
        with suppress(psutil.Error):
            return [self, *self.children(recursive=True)]
        return []

    def wait_until(self, condition, what):
        def met():
            value = condition()
            if not value and self.poll() is not None:
                raise RuntimeError(f"The process ended before {what}:\n{self.output}")
            return value

        return wait_for(met, what)

    def stop(self):
        family = self.family()
        with suppress(psutil.Error):
            self.terminate()
            self.wait(15)
        for process in family:
            with suppress(psutil.Error):
                process.kill()


class Client(requests.Session):
    """Takes paths, and never hangs."""

    def __init__(self, url, token=None):
        super().__init__()
        self.url, self.trust_env = url, False
        if token:
            self.headers["Authorization"] = f"Token {token}"

    def request(self, method, url, **options):
        whole = self.url + url if url.startswith("/") else url
        return super().request(method, whole, **{"timeout": PATIENCE, **options})


class Site:
    """One installation: embedded, unless `env` gives it DATABASE_URL and the rest."""

    def __init__(self, folder, **env):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.data = self.folder / "data"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        ours = ("LABELR_", "DATABASE_URL", "REDIS_URL", "DJANGO_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.env |= {"LABELR_DATA_DIR": str(self.data), "PYTHONUTF8": "1", **env}
        self.processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in reversed(self.processes):
            process.stop()

    def python(self, *arguments, check=True, input="", cwd=ROOT):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=cwd,
            env=self.env,
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=3600,
        )
        if check and done.returncode:
            raise RuntimeError(f"{arguments} failed:\n{done.stdout}{done.stderr}")
        return done

    def run(self, *arguments, **options):
        """Runs a `labelr` command to its end."""
        return self.python("-m", "labelr", *arguments, **options)

    def shell(self, code):
        """Runs Python with Django started on this site's data, and returns what it printed."""
        return self.python("-c", f"import labelr.boot; labelr.boot.start()\n{code}").stdout

    def start(self, *arguments, **env):
        """Starts a `labelr` command and leaves it running."""
        return self.start_module("labelr", *arguments, **env)

    def start_module(self, *arguments, **env):
        log = self.folder / f"{len(self.processes)}-{arguments[0]}.log"
        command = [sys.executable, "-m", *arguments]
        self.processes.append(Process(command, log, cwd=ROOT, env=self.env | env))
        return self.processes[-1]

    def serve(self, *options):
        """Starts `labelr serve`, always on the same port, and waits until it answers."""
        server = self.start("serve", "--port", self.port, *options)
        server.wait_until(lambda: "is running" in server.output, "the server to start")
        self.client().get("/healthz")
        return server

    def worker(self, *options, **env):
        worker = self.start("worker", *options, LABELR_LOG_LEVEL="info", **env)
        worker.wait_until(lambda: "Worker ready" in worker.output, "the worker to start")
        return worker

    def client(self, user=None):
        return self.client_with(self.run("token", user).stdout if user else "")

    def client_with(self, token):
        return Client(self.url, token.strip())
